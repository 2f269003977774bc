"""What is committed in `release/` and `autograded/` is fresh, and `release/` gives nothing away."""

import json
import re

import nbformat
import pytest

from abkit.classroom import made_up
from abkit.classroom.folders import make_course
from abkit.classroom.releasing.blanks import blank_notebook
from abkit.classroom.releasing.release import release, released_files
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.materials import MATERIALS
from tests.curriculum.catalogue import KEYS, each_level, master_of
from tests.curriculum.example import graded_example

COURSE = Course(MATERIALS)


def committed(assignment):
    folder = MATERIALS / "release" / assignment.name
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("level", each_level())
def test_release_is_fresh(level):
    assignment = COURSE.assignment(master_of(level).stem)
    files = released_files(assignment, {m.name: blank_notebook(m) for m in assignment.masters})
    assert committed(assignment) == files, "run `make release`"


@pytest.mark.parametrize("level", each_level())
def test_release_holds_no_solution_rubric_or_explanation(level):
    assignment = COURSE.assignment(master_of(level).stem)
    [content] = committed(assignment).values()
    notebook = json.loads(content)
    text = "\n".join("".join(cell["source"]) for cell in notebook["cells"])
    open_text = "\n".join(cell.blank for cell in assignment.handed_out)
    for cell in assignment.cells:
        if cell.solution or cell not in assignment.handed_out:
            secret = [line for line in cell.worked.splitlines() if line.strip() not in open_text]
            assert secret and not [line for line in secret if line in text], cell.id
    assert set(notebook["metadata"]) == {"kernelspec", "language_info"}
    for cell in notebook["cells"]:
        assert set(cell["metadata"]) <= {"nbgrader", "tags", "deletable", "editable"}
        assert not cell.get("outputs") and "attachments" not in cell


def test_the_course_has_its_coverage():
    parts = [part for key in KEYS.values() for part in key.parts]
    assert len(KEYS) >= 60 and len(parts) >= 160
    assert sum(len(part.mistakes) for part in parts) >= 120


def test_the_graded_example_is_fresh(runner, tmp_path):
    def verdicts(notebook):
        """Each cell's text, and each verdict's first line: other outputs vary between versions."""
        cells = nbformat.reads(notebook, 4).cells
        checks = [c["outputs"][0]["text"] for c in cells if c["id"].endswith("-check")]
        return [cell["source"] for cell in cells], [text.partition("\n")[0] for text in checks]

    fresh = graded_example(runner, tmp_path)
    assert fresh and set(fresh) == set(MATERIALS.glob("autograded/*/*/*.ipynb"))
    for path, notebook in fresh.items():
        assert verdicts(path.read_bytes()) == verdicts(notebook), "run `make release`"
        assert path.parent.parent.name == made_up.student_ids(1)[0]


@pytest.fixture
def release_edited(tmp_path, runner):
    make_course(tmp_path)

    def release_edited(change):
        master = Course(tmp_path).assignment("2").master_path
        notebook = json.loads(master.read_bytes())
        change(notebook, {cell["id"]: cell for cell in notebook["cells"]}, master.parent)
        master.write_text(json.dumps(notebook))
        with Book(course := Course(tmp_path)) as book:
            release(course.assignment("2"), book, runner)
        return {path.name: path.read_text() for path in (tmp_path / "release").rglob("*.*")}

    return release_edited


def test_what_an_editor_leaves_in_or_beside_a_master_is_not_released(release_edited):
    def litter(notebook, cells, folder):
        notebook["metadata"]["widgets"] = {"state": "SECRET"}
        cells["ex-2-1"]["metadata"]["notes"] = "SECRET"
        cells["ex-2-2-prose"]["attachments"] = {"a.png": {"image/png": "SECRET"}}
        cells["ex-2-1-answer"]["outputs"] = [
            {"output_type": "stream", "name": "stdout", "text": "SECRET"}
        ]
        for name in ("level2_application.py", "Untitled.ipynb", "level2_application.html"):
            (folder / name).write_text("SECRET")
        (folder / "draft.py").write_text("### BEGIN SOLUTION\nSECRET")
        (folder / "clicks.csv").write_text("a,b")

    files = release_edited(litter)
    assert set(files) == {"level2_application.ipynb", "clicks.csv"}
    assert "SECRET" not in files["level2_application.ipynb"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("### END SOLUTION", "rate_a = 1\n### END SOLUTION", "does not earn full marks"),
        ("### END SOLUTION", "### END SOLUTION\nrate_a = 0.05", "left blank, 2.1 earns marks"),
        ("### END SOLUTION", "", "no END SOLUTION"),
    ],
)
def test_a_faulty_master_is_not_released(release_edited, tmp_path, old, new, cause):
    def spoil(notebook, cells, folder):
        cell = cells["ex-2-1-answer"]
        cell["source"] = "".join(cell["source"]).replace(old, new)

    with pytest.raises(UserError, match=re.escape(cause)):
        release_edited(spoil)
    assert not (tmp_path / "release").exists()
