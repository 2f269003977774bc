"""otter-grader as a peer: `otter run`, which needs no Docker, on the notebooks that abkit graded.

Each of its tests calls one exercise's `check`, as stock nbgrader's test cells do. It writes no
gradebook and no feedback page, and it does not confine the student's code.
"""

import json
import subprocess
import sysconfig
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from abkit.grading.gradebook import Book

OTTER = "otter-grader[grading]==7.0.0"
TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = "{exercise}"


@test_case(points={points}, hidden=True)
def test_answer(env):
    exec('check("{exercise}")', env)
"""


def install(folder):
    """The `otter` program, in a venv laid over ours: it needs an older wrapt than our pin."""
    venv.create(folder, with_pip=True, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    ours = sysconfig.get_path("purelib")
    (libraries / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    run(folder / "bin" / "python", "-m", "pip", "install", OTTER)
    return folder / "bin" / "otter"


def run(*line, cwd=None):
    done = subprocess.run(line, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def check_cells(assignment):
    return [cell for cell in assignment.cells if cell.role == "check"]


def prepare(otter, assignment, root, students):
    """Write otter's tests, and each notebook without the cells that those tests replace."""
    (root / "tests").mkdir(parents=True)
    for cell in check_cells(assignment):
        test = TEST.format(exercise=cell.exercise, points=cell.points)
        (root / "tests" / f"{cell.id}.py").write_text(test)
    run(otter, "generate", cwd=root)
    replaced = {"summary", *(cell.id for cell in check_cells(assignment))}
    for student in students:
        notebook = nbformat.read(
            assignment.folder("submitted", student) / assignment.master_path.name, 4
        )
        notebook.cells = [
            cell
            for cell in notebook.cells
            if cell.metadata.get("nbgrader", {}).get("grade_id") not in replaced
        ]
        (root / student).mkdir()
        nbformat.write(notebook, root / student / "work.ipynb")


def time_otter(otter, assignment, root, students, processes):
    """Seconds for each submission. Otter must pass just the exercises with full marks in abkit."""
    prepare(otter, assignment, root, students)
    line = [otter, "run", "--autograder", root / "autograder.zip", "work.ipynb"]
    start = time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda student: run(*line, cwd=root / student), students))
    seconds = time.perf_counter() - start
    with Book(assignment.course) as book:
        entries = book.entries(assignment.name)
    outcomes = set()
    for student in students:
        tests = json.loads((root / student / "results.json").read_text())["tests"]
        scores = {test["name"]: test.get("score") for test in tests}
        for cell in check_cells(assignment):
            right = entries[student].marks[cell.id].score == cell.points
            assert scores[cell.exercise] == right * cell.points, (student, cell.exercise)
            outcomes.add(right)
    assert outcomes == {True, False}
    return seconds / len(students)
