"""Plain nbgrader assignments, unchanged. The oracle is nbgrader: its guide, and its own steps."""

import json
import shutil
import zipfile
from pathlib import Path

import nbgrader
import pytest
from nbgrader.api import Gradebook

from abkit.course import Course
from tests.classroom.term import write
from tests.course.conftest import cell, hand_in, hidden, solution, write_notebook
from tests.papers import command

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
SQUARE = cell("square", "answer", solution("def square(x):\n    return x * x"))


def copy_guide(*folders):
    for name in folders:
        shutil.copytree(GUIDE / name, name)
    write("nbgrader_config.py", 'c.IncludeHeaderFooter.header = "source/header.ipynb"')


def totals():
    with Gradebook("sqlite:///gradebook.db") as book:
        return {s.student.id: s.score for s in book.assignment_submissions("ps1")}


def sources(path):
    return ["".join(raw["source"]) for raw in json.loads(Path(path).read_bytes())["cells"]]


def test_the_guides_course_gets_its_published_scores(abkit):
    copy_guide("source", "submitted")
    abkit("release", "ps1")
    for name in ("problem1.ipynb", "problem2.ipynb"):
        assert sources(f"release/ps1/{name}") == sources(GUIDE / "release" / "ps1" / name)
    assert "2 graded" in abkit("grade")
    assert totals() == {"bitdiddle": 1.5, "hacker": 3.0}
    abkit("report")
    abkit("feedback", "ps1", "--output", "feedback.zip")
    handed = zipfile.ZipFile("handout/ps1.zip")
    pages = [path.read_bytes() for path in Path("feedback").rglob("*.html")]
    assert len(pages) == 4 and all(b"1.5 of" in page or b"3 of" in page for page in pages)
    assert "ps1/assignment/jupyter.png" in handed.namelist()


def test_nbgraders_own_commands_run_our_steps_in_an_adopted_course(abkit):
    copy_guide("source", "submitted")
    abkit("init", "--existing", ".")
    for step in ("generate_assignment", "autograde"):
        done = command("nbgrader", step, "ps1", cwd=".")
        assert done.returncode == 0, done.stderr
    assert "ps1: 2 graded" in done.stderr and totals() == {"bitdiddle": 1.5, "hacker": 3.0}


def test_autotests_are_written_out_once(abkit):
    copy_guide("source")
    shutil.copy(GUIDE / "autotests.yml", ".")
    Path("source/ps1_autotest/problem2.ipynb").unlink()
    abkit("release", "ps1_autotest")
    assert any("sha1" in source for source in sources("release/ps1_autotest/problem1.ipynb"))
    squares = "def squares(n):\n    if n < 1: raise ValueError\n    return [i * i for i in range(1, n + 1)]"
    hand_in("ada", "ps1_autotest/problem1.ipynb", squares=squares)
    abkit("grade")
    with Gradebook("sqlite:///gradebook.db") as book:
        marks = book.find_submission_notebook("problem1", "ps1_autotest", "ada").grades
        earned = {mark.name for mark in marks if mark.auto_score}
    assert earned == {"correct_squares", "squares_invalid_input"}
    assert len(list(Path(".abkit/autotests").iterdir())) == 1


@pytest.mark.parametrize(
    ("test", "answer", "score"),
    [
        ("assert square(2) == 4", "square = lambda x: x + x", 4),
        (
            f"assert square(2) == 4\n{hidden('assert square(3) == 9')}",
            "square = lambda x: x + x",
            0,
        ),
        ("sum(square(x) == x * x for x in range(4))", "square = lambda x: x + x", 2),
        ("import numpy\nnumpy.float64(square(2))", "square = lambda x: 0", 0),
        ("square(2)", "square = lambda x: 7", "awaiting marks"),
        ("square(9);", "square = lambda x: 1", 4),
        ("'done' if square(1) else None", "square = abs", 4),
        ("assert square(2) == 4", "import warnings\nsquare = lambda x: warnings.warn('w') or 4", 4),
        ("import sys\nif square(2) != 4: print('no', file=sys.stderr)", "square = abs", 0),
        ("assert square(2) == 4", "import sys\nsquare = lambda x: sys.displayhook(4)", 0),
    ],
)
def test_a_test_cell_is_marked_as_nbgrader_documents(abkit, scores, test, answer, score):
    write_notebook("source/hw/a b.ipynb", [SQUARE, cell("t", "test", test, 4)])
    abkit("release")
    hand_in("ada", "hw/a b.ipynb", square=answer)
    abkit("grade")
    assert scores() == {"ada": score}


def test_several_notebooks_are_told_apart_by_content_and_repaired(abkit, scores):
    cube = cell("square", "answer", solution("cube = lambda x: x**3"))
    unlocked = {"cell_type": "code", "metadata": {}, "source": "n = 2", "outputs": []}
    unlocked["execution_count"] = None
    write_notebook("source/hw/one.ipynb", [SQUARE, cell("t", "test", "assert square(3) == 9", 1)])
    test = cell("t", "test", "assert cube(n) == int(open('answers.txt').read())", 2)
    write_notebook("source/hw/two.ipynb", [unlocked, cube, test])
    write("source/hw/answers.txt", "8")
    write("source/hw/solutions.pdf", "")
    said = abkit("release")
    assert "with answers.txt" in said and "held back solutions.pdf" in said
    hand_in("ada", "hw/one.ipynb", "two (1).ipynb", square="square = lambda x: x * x")
    hand_in("ada", "hw/two.ipynb", "mine.ipynb", square="cube = lambda x: x**3")
    hand_in("bo", "hw/two.ipynb", square="cube = abs", t="pass")
    hand_in("cy", "hw/two.ipynb", square="cube = lambda x: 8")
    write("submitted/cy/hw/one.ipynb", "{")
    assert "one.ipynb was not handed in" in abkit("grade", status=1)
    assert scores() == {"ada": 3, "bo": 0, "cy": "not graded"}


def test_hidden_tests_reach_neither_the_handout_nor_the_feedback(abkit):
    test = cell("t", "test", hidden("assert square(31337) == 982007569, 'SECRET'"), 1)
    write_notebook("source/hw/hw.ipynb", [SQUARE, test])
    abkit("release")
    hand_in(
        "ada", "hw/hw.ipynb", square="def square(x):\n    raise type(f'E{x}', (Exception,), {})(x)"
    )
    abkit("grade")
    handout = zipfile.ZipFile("handout/hw.zip")
    seen = b"".join(
        [*map(handout.read, handout.namelist()), Path("feedback/ada/hw/hw.html").read_bytes()]
    )
    assert b"It raised an error. It has hidden tests too." in seen
    assert b"31337" not in seen and b"SECRET" not in seen
    assert b"31337" in Path("autograded/ada/hw/hw.ipynb").read_bytes()


def test_a_package_that_only_the_student_has_goes_to_a_person(abkit, scores):
    write_notebook("source/hw/hw.ipynb", [SQUARE, cell("t", "test", "assert square(3) == 9", 1)])
    abkit("release")
    hand_in("ada", "hw/hw.ipynb", square="from theirs import square")
    notebook = json.loads((path := Path("submitted/ada/hw/hw.ipynb")).read_bytes())
    notebook["cells"][0]["execution_count"] = 1
    path.write_text(json.dumps(notebook))
    abkit("grade")
    assert scores() == {"ada": "awaiting marks"}


def test_code_and_tasks_that_a_person_marks(abkit):
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    cells = [
        cell("plot", "manual", solution("x = 1"), 2),
        cell("do", "task", scheme, 3, "markdown"),
    ]
    write_notebook("source/hw/hw.ipynb", cells)
    abkit("release")
    hand_in("ada", "hw/hw.ipynb", plot="print('drawn' * 2)")
    hand_in("bo", "hw/hw.ipynb")
    abkit("grade")
    with Gradebook("sqlite:///gradebook.db") as book:
        marks = [book.find_grade(c, "hw", "hw", s) for s in ("ada", "bo") for c in ("plot", "do")]
        assert [mark.needs_manual_grade for mark in marks] == [True, True, False, True]
    graded = Path("autograded/ada/hw/hw.ipynb").read_text()
    assert "drawndrawn" in graded and "SECRET" in graded
    assert "SECRET" not in Path("release/hw/hw.ipynb").read_text()
    assert "SECRET" not in Path("feedback/ada/hw/hw.html").read_text()


def test_a_courses_own_delimiters_and_old_metadata(abkit):
    answer = cell("ex-1-1", "answer", "# <<\nx = 31337\n# >>")
    answer["metadata"]["nbgrader"]["schema_version"] = 1
    write_notebook("source/hw/hw.ipynb", [answer, cell("ex-1-1-check", "test", "assert x", 1)])
    settings = {"begin_solution_delimeter": "<<", "end_solution_delimeter": ">>"}
    settings["code_stub"] = {"python": "pass"}
    write(
        "nbgrader_config.py",
        "\n".join(f"c.ClearSolutions.{k} = {v!r}" for k, v in settings.items()),
    )
    abkit("release")
    assert sources("release/hw/hw.ipynb") == ["pass", "assert x"]


def test_another_kernel_is_refused(abkit):
    write_notebook("source/hw/hw.ipynb", [SQUARE], language="R")
    assert "abkit runs only Python" in abkit("release", status=1)


def edit_submission(path, change):
    notebook = json.loads(Path(path).read_bytes())
    change(notebook["cells"])
    Path(path).write_text(json.dumps(notebook))


def test_added_and_edited_cells_and_stray_files_change_no_mark(abkit, scores):
    answer = cell("cell-1", "answer", solution("x = n // 1000"))
    cells = [cell("n", "given", "n = 1000"), answer, cell("t", "test", hidden("assert x == 1"), 1)]
    cells += [cell("raw", "given", "A note", kind="raw"), cell("later", "given", "x = 2")]
    write_notebook("source/hw/hw.ipynb", cells)
    abkit("release")
    hand_in("ada", "hw/hw.ipynb", cell_1="x = n // 1000", n="n = 10")
    edit_submission(
        "submitted/ada/hw/hw.ipynb", lambda c: c.append(c[0] | {"metadata": {}, "source": ""})
    )
    hand_in("ada", "hw/hw.ipynb", "hw-Copy1.ipynb", cell_1="x = 5")
    write_notebook("submitted/ada/hw/Untitled.ipynb", [])
    assert "restored: n" in abkit("grade")
    assert scores() == {"ada": 1} and "n = 10" in Path("autograded/ada/hw/hw.ipynb").read_text()


def test_files_and_settings_that_tests_rely_on(abkit, scores):
    gated = "import os, checker, solution, mine\nif os.environ.get('NBGRADER_EXECUTION'):\n    checker.expect(mine.x == solution.x)"
    write_notebook(
        "source/hw/hw.ipynb", [SQUARE, cell("t", "test", hidden(f"{gated}\n0.5;  # quiet"), 2)]
    )
    write(
        "source/hw/checker.py", "import sys\nexpect = lambda ok: ok or print('no', file=sys.stderr)"
    )
    write("source/hw/solution.py", "x = 7")
    write("source/hw/mine.py", "x = 7")
    write(
        "nbgrader_config.py",
        "c.Autograde.exclude_overwriting = {'hw': ['mine.py']}\nc.Execute.timeout = 600",
    )
    assert "held back solution.py" in abkit("release")
    for student, x in (("ada", 7), ("bo", 8)):
        hand_in(student, "hw/hw.ipynb", square="pass")
        write(f"submitted/{student}/hw/mine.py", f"x = {x}")
    abkit("grade")
    assert scores() == {"ada": 2, "bo": 0} and Course(Path()).limits.cpu_seconds == 600


def test_a_test_that_the_master_fails_here_costs_no_mark_unasked(abkit, scores):
    test = cell("t", "test", hidden("import not_on_this_machine"), 1)
    write_notebook("source/hw/hw.ipynb", [SQUARE, test])
    write_notebook("submitted/ada/hw/hw.ipynb", [SQUARE, test | {"source": ""}])
    abkit("grade")
    assert scores() == {"ada": "awaiting marks"}


def test_marks_given_under_stock_nbgrader_stay_with_their_work(abkit, scores):
    write_notebook("source/hw/hw.ipynb", [cell("why", "manual", "MODEL", 2, "markdown")])
    abkit("release")
    for student in ("ada", "bo"):
        hand_in(student, "hw/hw.ipynb", why="Because.")
    assert command("nbgrader", "autograde", "hw", cwd=".").returncode == 0
    with Gradebook("sqlite:///gradebook.db") as book:
        for student in ("ada", "bo"):
            mark = book.find_grade("why", "hw", "hw", student)
            mark.manual_score, mark.needs_manual_grade = 2, False
        book.db.commit()
    hand_in("bo", "hw/hw.ipynb", why="No idea.")
    abkit("grade")
    assert scores() == {"ada": 2, "bo": "awaiting marks"}
    # With no plug-in, stock nbgrader could print this notebook as the student's feedback.
    assert "MODEL" not in Path("autograded/ada/hw/hw.ipynb").read_text()
