"""Submissions that are graded at the same time do not disturb each other, or outlast the runner."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest

from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.grader import Grader
from abkit.grading.kernel import KernelRunner
from abkit.grading.process import Died
from abkit.grading.submission import Submission
from abkit.grading.worker.steps import RunCell
from abkit.limits import Limits
from abkit.workbook.dataflow import parse_cell

SEEDING_KEY = """
import time
import numpy as np
from abkit.exercises import Exercise, Number

def draw(rng):
    return {"n": int(rng.integers(100, 200))}

def simulate(g):
    np.random.seed(1)
    time.sleep(0.05)  # stands for a long simulation
    return np.random.normal(size=g.n).sum()

EXERCISES = [Exercise("7.1", givens=draw, public=True, parts=[Number("total", "a sum", simulate)])]
"""
ANSWER = "import numpy as np\nnp.random.seed(1)\ntotal = np.random.normal(size=g.n).sum()"


def notebook(who):
    cells = []
    for name, source, role in [
        ("setup", "from abkit.workbook import check, numbers", {"locked": True}),
        ("who", f"who = {who!r}", {"solution": True}),
        ("ex-7-1-givens", 'g = numbers("7.1", who)', {"locked": True}),
        ("ex-7-1-answer", ANSWER, {"solution": True}),
        ("ex-7-1-check", 'check("7.1")', {"grade": True, "points": 1}),
    ]:
        metadata = {"nbgrader": {"grade_id": name, **role}}
        cells.append(nbformat.v4.new_code_cell(source, id=name, metadata=metadata))
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()


def test_a_key_may_seed_numpys_own_generator(course, runner):
    files = {"keys/seeding.py": SEEDING_KEY.encode(), "source/quiz/quiz.ipynb": notebook("")}
    for name, content in files.items():
        (course.root / name).parent.mkdir(exist_ok=True)
        (course.root / name).write_bytes(content)
    grader = Grader(Course(course.root).assignment("quiz"), runner, Limits(), jobs=4)
    work = [Submission({Path("quiz.ipynb"): notebook(who)}, []) for who in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        credits = [result.verdicts["7.1"].credit for result, _ in pool.map(grader.grade, work)]
    assert credits == [1] * 4


class Litter:
    """Lets another thread run when the garbage collector finds it."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(0.001)


def test_cells_can_be_parsed_in_several_threads():
    def parse(number):
        Litter()
        return parse_cell(f"x = [{number}, [[a + b * c]]]\n" * 100)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(parse, range(24)))


def test_closing_the_runner_ends_its_kernels_and_starts_no_more(tmp_path):
    kernels = KernelRunner()
    process = kernels.start(tmp_path, Limits())
    try:
        process.send([RunCell("import time; time.sleep(60)")])
        process.receive(0.05)
        kernels.close()
        with pytest.raises(Died):
            for _ in range(100):
                process.receive(0.05)
    finally:
        process.close()
    with pytest.raises(UserError, match="stopped"):
        kernels.start(tmp_path, Limits())
