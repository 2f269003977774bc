"""Time the commands that run a class, for 200 students and for 2,000, from start-up to exit.

Usage: python -m tests.benchmarks.classroom [STUDENTS ...]

Grading is measured elsewhere. Here 40 made-up notebooks are graded, and their results are recorded
for the rest of the class, who hand in copies of them. For the report's close matches, each student
is recorded with answers of their own in every cell. One in ten has the solution, half of them
disguised, and one in twenty is in a ring of five.
"""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path

from abkit.classroom import made_up
from abkit.classroom.feedback import write_feedback
from abkit.classroom.folders import make_course
from abkit.classroom.scores import possible
from abkit.course import Course
from abkit.grading.gradebook import Book
from abkit.grading.pipeline import grade
from abkit.grading.record import Graded, Recorder
from abkit.grading.runners import open_runner
from tests.classroom import answers

LIMIT_SECONDS = 15
DISTINCT = 40
# Stock nbgrader, on the same gradebook, without the course's configuration.
PEER_ROSTER = "db student import peer.csv --CourseDirectory.db_url=sqlite:///peer.db"
PEER_EXPORT = "export --to peer-grades.csv --db=sqlite:///{} --course=abkit"
PEER_PATIENCE = 120
BEFORE_GRADING = {
    "roster": "roster canvas.csv",
    "collect": "collect 2 submissions.zip",
    "collect again": "collect 2 submissions.zip",
}
AFTER_GRADING = {
    "late": "late 2 made-up-bo --extend-to 2027-03-08T23:59Z",
    "late, a section": "late 2 --section A --extend-to 2027-03-02T23:59Z",
    "history": "history 2",
    "report": "report 2",
    "export": "export --output grades.csv",
    "export to Canvas": "export --template canvas.csv --output filled.csv",
    "feedback": "feedback 2 --output feedback.zip",
    "feedback again": "feedback 2 --output feedback.zip",
    "upgrade": "upgrade",
    "exam": "exam final",
}


def timed(program, words, folder, patience=None):
    start = time.perf_counter()
    command = [sys.executable, "-m", program, *words.split()]
    try:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return float("inf")
    return time.perf_counter() - start


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_downloads(assignment, students):
    """Canvas's gradebook, and its zip of submissions."""
    root = assignment.course.root
    rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Level 2 (77)"]]
    rows.append(["Points Possible", "", "", "", "", possible(assignment)])
    rows += [[f"Made-up, {s}", 1000 + n, f"{n:07}", s, "A", ""] for n, s in enumerate(students)]
    write_csv(root / "canvas.csv", rows)
    notebooks = []
    for student in students[:DISTINCT]:
        made_up.submit(assignment, student)
        notebooks.append(assignment.folder("submitted", student) / assignment.masters[0].path.name)
    with zipfile.ZipFile(root / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(len(students)):
            name = f"madeup_{1000 + n}_{90_000 + n}_{assignment.masters[0].path.name}"
            archive.write(notebooks[n % DISTINCT], name)
    shutil.rmtree(root / "submitted")


def written_answers(assignment, count):
    """Each student's. The made-up answers to a few questions stand in for all of their kind."""
    luck, cells = random.Random(0), [c for c in assignment.handed_out if c.solution and c.exercise]
    solution = {cell.id: cell.worked for cell in cells}
    code = [answers.FUNCTION, answers.WELCH]

    def like(source):
        kinds = [code[n % 2] if c.kind == "code" else answers.PROSE for n, c in enumerate(cells)]
        return {c.id: source().get(kind, "") for c, kind in zip(cells, kinds, strict=True)}

    work = [like(lambda: answers.honest(luck)) for _ in range(count)]
    for n in range(count // 10):
        work[n] = answers.disguised(solution, luck) if n % 2 else solution
    for n in range(count // 20):
        if n % 5 == 0:
            shuffled = {c: luck.sample(t.split(" "), t.count(" ")) for c, t in solution.items()}
            original = {cell: " ".join(pieces) for cell, pieces in shuffled.items()}
        work[-1 - n] = answers.disguised(original, luck)
    return work


def record_results(assignment, students):
    """Gives the milliseconds that a feedback page takes."""
    course = assignment.course
    with open_runner(course.root, unconfined=True) as runner, Book(course) as book:
        outcomes = grade(assignment, students[:DISTINCT], book, runner, limits=course.limits)
        results = {outcome.student: outcome.result for outcome in outcomes}
        recorder = Recorder(book, assignment)
        for n, work in enumerate(written_answers(assignment, len(students))):
            result = replace(results[students[n % DISTINCT]], work=work)
            recorder.record(Graded(students[n], result), "it was graded")
        with book.transaction() as db:  # as if a person had marked the prose
            db.exec_driver_sql(
                "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE needs_manual_grade"
            )
        entries = book.entries(assignment.name).values()
        start = time.perf_counter()
        write_feedback(assignment, book, entries)
        return 1000 * (time.perf_counter() - start) / len(students)


def time_class(size):
    students, seconds, peers = made_up.student_ids(size), {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        make_course(root)
        assignment = Course(root).assignment("2")
        seconds["release"] = timed("abkit", "release 2 --due 2027-03-01T23:59Z", root)
        write_downloads(assignment, students)
        seconds |= {name: timed("abkit", words, root) for name, words in BEFORE_GRADING.items()}
        page_ms = record_results(assignment, students)
        seconds |= {name: timed("abkit", words, root) for name, words in AFTER_GRADING.items()}
        assert (root / "grades.csv").read_text(encoding="utf-8").count(",graded,") == size

        write_csv(Path(scratch, "peer.csv"), [["id"], *([student] for student in students)])
        peers["roster"] = timed("nbgrader", PEER_ROSTER, scratch, PEER_PATIENCE)
        export = PEER_EXPORT.format(root / "gradebook.db")
        peers["export"] = timed("nbgrader", export, scratch, PEER_PATIENCE)

    print(f"{size:,} students; the target is {LIMIT_SECONDS} s for each command")
    print(f"{'':18}{'abkit, s':>10}{'nbgrader, s':>13}{'ratio':>8}")
    for name, ours in seconds.items():
        peer = f"{peers[name]:13.1f}{peers[name] / ours:8.1f}" if name in peers else ""
        peer = f"{f'over {PEER_PATIENCE}':>13}" if peers.get(name) == float("inf") else peer
        print(f"{name:18}{ours:10.2f}{peer}")
    print(f"A feedback page takes {page_ms:.1f} ms.")
    return max(seconds.values())


if __name__ == "__main__":
    sizes = [*map(int, sys.argv[1:])] or [200, 2000]
    sys.exit(max(map(time_class, sizes)) >= LIMIT_SECONDS)
