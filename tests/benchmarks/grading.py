"""`abkit grade` against stock nbgrader, on made-up submissions. Start-up and feedback are included.

Arguments, to run a part: levels (1 to 5, models1 to models5), `ps1` for nbgrader's own sample,
`large` for the class of 2,000, and `small` for one submission. Level 2 also runs otter-grader.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbgrader
import psutil
from nbgrader.api import Gradebook

from abkit.classroom import made_up
from abkit.classroom.folders import make_course
from abkit.course import Course
from abkit.materials import MATERIALS
from tests.benchmarks import _otter
from tests.benchmarks._own_cells import own_seconds

CLASS, SAMPLE, LARGE_CLASS = 200, 10, 2000
ABKIT, NBGRADER = ([sys.executable, "-m", name] for name in ("abkit", "nbgrader"))
GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def make_sample_class(root, size):
    """The two submissions of nbgrader's user guide, in turn, each with a comment of its own."""
    shutil.copytree(GUIDE / "source" / "ps1", root / "source" / "ps1")
    subprocess.run([*ABKIT, "release"], cwd=root, check=True, **QUIET)
    for number, student in enumerate(made_up.student_ids(size)):
        theirs = GUIDE / "submitted" / ("hacker", "bitdiddle")[number % 2] / "ps1"
        for path in shutil.copytree(theirs, root / "submitted" / student / "ps1").glob("*.ipynb"):
            path.write_text(path.read_text().replace("(n):\\n", f"(n):  # {student}\\n"))
    return Course(root).assignment("ps1")


def make_class(root, level, size):
    if level == "ps1":
        return make_sample_class(root, size)
    make_course(root)
    shutil.copytree(MATERIALS / "release", root / "release")
    assignment = Course(root).assignment(level)
    subprocess.run([*ABKIT, "release", level], cwd=root, check=True, **QUIET)
    for student in made_up.student_ids(size):
        made_up.submit(assignment, student)
    return assignment


def time_abkit(assignment, look_every=None):
    """Seconds; and, if it is looked at, the peak MB of the grader and of all its processes."""
    start, own, everything = time.perf_counter(), 0, 0
    grader = psutil.Popen([*ABKIT, "grade", "--jobs", "2"], cwd=assignment.course.root, **QUIET)
    while True:
        with suppress(psutil.TimeoutExpired):
            assert grader.wait(look_every) == 0
            break
        with suppress(psutil.Error):
            own = max(own, grader.memory_info().rss)
            family = [grader, *grader.children(recursive=True)]
            everything = max(everything, sum(p.memory_full_info().pss for p in family))
    seconds = time.perf_counter() - start
    assert len(list(assignment.course.root.glob("feedback/*/*"))) == len(assignment.students())
    return seconds, own / 2**20, everything / 2**20


def time_stock(assignment, root, processes):
    """Seconds for `autograde` and `generate_feedback` on a sample, in a folder with no settings."""
    name, students = assignment.name, made_up.student_ids(SAMPLE)
    shutil.copytree(assignment.master_path.parent, root / "source" / name)
    for student in students:
        shutil.copytree(
            assignment.folder("submitted", student), root / "submitted" / student / name
        )
    subprocess.run([*NBGRADER, "generate_assignment", name], cwd=root, check=True, **QUIET)
    start = time.perf_counter()
    for step in ("autograde", "generate_feedback"):
        others = [set(students) - set(students[n::processes]) for n in range(processes)]
        lines = [
            [*NBGRADER, step, name, f"--CourseDirectory.student_id_exclude={','.join(skip)}"]
            for skip in others
        ]
        for process in [subprocess.Popen(line, cwd=root, **QUIET) for line in lines]:
            assert process.wait() == 0
    seconds = time.perf_counter() - start
    with Gradebook(f"sqlite:///{root}/gradebook.db", "") as book:
        assert all(book.find_submission(name, student).score > 0 for student in students)
    return seconds


def stock_start_up(root):
    """Seconds that stock's two commands take on nobody, which a whole class would pay only once."""
    start = time.perf_counter()
    name = next(root.glob("source/*")).name
    for step in ("autograde", "generate_feedback"):  # all the work is done, so each skips it
        subprocess.run([*NBGRADER, step, name], cwd=root, check=True, **QUIET)
    return time.perf_counter() - start


def otter_seconds(assignment, root):
    """Seconds for the class, by one process and by two. Otter starts afresh for each submission."""
    otter, students = _otter.install(root / "venv"), made_up.student_ids(SAMPLE)
    return [
        CLASS * _otter.time_otter(otter, assignment, root / str(n), students, n) for n in (1, 2)
    ]


def _children_cpu():
    times = os.times()
    return times.children_user + times.children_system


def print_row(level, ours, peer, one, two):
    times = "".join(f" {seconds:12.0f} {seconds / ours:5.0f}x" for seconds in (one, two))
    print(f"{level:>7} {ours:7.1f} {peer:>6}{times}", flush=True)


def main(arguments=()):
    parts = list(arguments) or [*"12345", *(f"models{n}" for n in "12345"), "ps1", "large", "small"]
    print(f"Seconds for a class of {CLASS}. A peer's are scaled from {SAMPLE} submissions.")
    print("  level   abkit   peer    1 process  ratio  2 processes  ratio")
    for level in (part for part in parts if part not in ("large", "small")):
        with tempfile.TemporaryDirectory() as folder:
            assignment = make_class(Path(folder, "ours"), level, CLASS)
            before = _children_cpu()
            ours = time_abkit(assignment)[0]
            cpu = _children_cpu() - before
            samples = [time_stock(assignment, Path(folder, f"stock{n}"), n) for n in (1, 2)]
            start_up = stock_start_up(Path(folder, "stock1"))
            stock = (start_up + (s - start_up) * CLASS / SAMPLE for s in samples)
            print_row(level, ours, "stock", *stock)
            own = CLASS * own_seconds(assignment)
            print(
                f"{'':15} own cells {own:.1f} s of {cpu:.1f} s of CPU, {own / cpu:.0%}", flush=True
            )
            if level == "2":
                print_row(level, ours, "otter", *otter_seconds(assignment, Path(folder, "otter")))
    if "large" in parts:
        for size in (CLASS, LARGE_CLASS):
            with tempfile.TemporaryDirectory() as folder:
                assignment = make_class(Path(folder), "2", size)
                seconds, own, everything = time_abkit(assignment, look_every=1)
                again = time_abkit(assignment)[0]
            print(
                f"Level 2, {size:,} students: {seconds:.1f} s, {1000 * seconds / size:.0f} ms each;"
                f" grader {own:.0f} MB, all {everything:.0f} MB; again, unchanged, {again:.1f} s"
            )
    if "small" in parts:
        with tempfile.TemporaryDirectory() as folder:
            assignment = make_class(Path(folder), "2", 1)
            print(f"Level 2, one submission: {time_abkit(assignment)[0]:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
