"""Every lesson and assignment runs in a real kernel, with only what a student is handed."""

import re
import shutil
import subprocess
from contextlib import chdir, contextmanager, nullcontext
from types import SimpleNamespace

import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

from abkit.cli import main
from abkit.exercises.cells import read_master
from abkit.grading import runners
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.classroom import student_environment, term
from tests.classroom.conftest import abkit, warm_runner  # noqa: F401
from tests.curriculum.catalogue import LESSONS, MASTERS


@pytest.fixture(scope="module")
def handed(tmp_path_factory, warm_runner):  # noqa: F811
    """The released course, a student's home with every handout, and a Python with the last kit."""
    root = tmp_path_factory.mktemp("handed")
    course, home = root / "course", root / "home"
    assert main(["init", str(course)]) == 0
    with chdir(course), pytest.MonkeyPatch.context() as patch:
        patch.setattr(runners, "open_runner", lambda *_, **__: nullcontext(warm_runner))
        assert main(["roster", str(term.write("list.csv", "id\nada\n"))]) == 0
        assert main(["release"]) == 0
    for handout in course.glob("handout/*.zip"):
        shutil.unpack_archive(handout, home)
    last = home / list(MASTERS)[-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        python = student_environment.make(root / "env", next(last.glob("*.whl")))
        yield SimpleNamespace(course=course, home=home, lessons=last / "lessons", python=python)


@contextmanager
def kernel(handed):
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(handed.python)
    manager.start_kernel(cwd=str(handed.home))
    try:
        yield manager
    finally:
        manager.shutdown_kernel(now=True)


def run(notebook, manager):
    client = NotebookClient(notebook, km=manager, force_raise_errors=True)
    client.execute()
    client.kc.stop_channels()


@pytest.mark.parametrize("module", ["abkit.exercises", "abkit.cli", "nbgrader"])
def test_the_student_has_nothing_of_the_instructors(handed, module):
    line = [handed.python, "-c", f"import {module}"]
    assert (
        b"ModuleNotFoundError" in subprocess.run(line, cwd=handed.home, capture_output=True).stderr
    )


@pytest.mark.parametrize("number", [pytest.param(n, id=f"level{n}") for n in LESSONS])
def test_lesson_runs_without_errors_warnings_or_type_noise(handed, number):
    assert len(list(handed.lessons.glob("*.ipynb"))) == len(LESSONS)
    notebook = nbformat.read(handed.lessons / LESSONS[number].name, 4)
    with kernel(handed) as manager:
        run(notebook, manager)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in outputs)
    shown = " ".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    assert not re.findall(r"np\.\w+\(|dtype:", shown)


def test_the_handouts_alone_are_enough_for_full_marks(handed, abkit, monkeypatch):  # noqa: F811
    monkeypatch.chdir(handed.course)
    with kernel(handed) as manager:  # one serves every notebook, as starting it is most of the cost
        for name, master in MASTERS.items():
            cells = [cell for cell in read_master(master) if cell.solution]
            # An investigation's published solution fits only the worked example's logs.
            who = WORKED_EXAMPLE if name == "models5_mastery" else "ada"
            answers = {cell.id: cell.worked.replace(WORKED_EXAMPLE, who) for cell in cells}
            path = handed.home / name / "assignment" / master.name
            notebook = nbformat.reads(term.filled_in(path.read_bytes(), answers).decode(), 4)
            notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
            run(notebook, manager)
            del notebook.cells[0]
            term.write(path, finished := nbformat.writes(notebook))
            assert "ready to hand in" in finished and "abkit-panel" in finished
            abkit("collect", name, path, "--student", "ada")

    abkit("grade")
    abkit("export", "--output", "grades.csv")
    for master, row in zip(MASTERS.values(), term.rows_of("grades.csv")[1:], strict=True):
        automatic = sum(cell.points for cell in read_master(master) if not cell.by_person)
        assert row[5] == f"{automatic:g}" or row[12].startswith(f"{automatic:g} so far")
