"""A made-up class, taken through a term."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path

from abkit.classroom import made_up
from abkit.classroom.enrolment import enrol
from abkit.classroom.export import export_plain
from abkit.classroom.feedback import write_feedback
from abkit.classroom.folders import make_course
from abkit.classroom.grade_class import grade_class
from abkit.classroom.lateness import set_due, set_handed_in
from abkit.classroom.lms.lists import ClassList
from abkit.classroom.lms.sheets import Sheet, csv_bytes
from abkit.classroom.marking.coursework import Coursework
from abkit.classroom.marking.marks import MarkSheet, now
from abkit.classroom.marking.stored import ManualMark
from abkit.classroom.releasing.handout import write_handout
from abkit.classroom.releasing.release import release
from abkit.classroom.reporting.report import write_report
from abkit.classroom.tables import transaction
from abkit.course import Assignment, Course
from abkit.grading.gradebook import Book
from abkit.grading.runners import open_runner

_FIRST_DUE = datetime(2026, 10, 5, 23, 59, tzinfo=UTC)
_ONE_MISSING_FROM = 10
_MOST_ASSIGNMENTS = 5  # the rest are still to come, which keeps the demo short
_TAS = {"A": "Made-up TA 1", "B": "Made-up TA 2"}  # by section


def run_demo(folder: Path, class_size: int, jobs: int) -> Iterator[str]:
    """Make the course, and yield a line for each thing done."""
    make_course(folder)
    course, students = Course(folder), made_up.student_ids(class_size)
    assignments = course.assignments()[:_MOST_ASSIGNMENTS]
    yield f"Made {folder}, for {class_size} made-up students."
    # These notebooks are abkit's own, so the demo runs where there is no confinement too.
    with open_runner(course.root, unconfined=True) as runner, Book(course) as book:
        yield enrol(course, book, _class_list(folder / "roster.csv", students))[0]
        for number, assignment in enumerate(assignments):
            due = _FIRST_DUE + timedelta(weeks=2 * number)
            release(assignment, book, runner)
            set_due(assignment, book, due)
            write_handout(assignment, book)
            is_last = assignment.name == assignments[-1].name
            _hand_in(assignment, students, due, undecided=students[:2] if is_last else [])
            tally = grade_class(
                assignment, assignment.students(), runner, limits=course.limits, jobs=jobs
            )
            yield from tally.lines()
            if not is_last:
                _mark_prose(assignment, book)
                yield "  Its prose was then given made-up marks."
        report = write_report(assignments, book)
        export_plain(assignments, book, folder / "grades.csv")
    places = {
        "The class report": folder / report.relative_to(course.root),
        "Each student's feedback": folder / "feedback",
        "Graded notebooks": folder / "autograded",
        "Grades": folder / "grades.csv",
        "What students were handed": folder / "handout",
    }
    yield from (f"{f'{what}:':28}{place}" for what, place in places.items())
    yield f"{assignments[-1].name} is left for you to mark. Run `abkit mark` in {folder}."


def _class_list(path: Path, students: list[str]) -> ClassList:
    rows = [
        [student, f"{student.rpartition('-')[2].title()} Made-up", f"{student}@example.edu", *part]
        for student, part in zip(students, cycle(_TAS.items()))
    ]
    path.write_bytes(csv_bytes(Sheet([["id", "name", "email", "section", "TA"], *rows], 0)))
    return ClassList.read(path)


def _hand_in(
    assignment: Assignment, students: list[str], due: datetime, undecided: list[str]
) -> None:
    """Most hand in on time, and a few late. In a class of some size, one does not."""
    rng = random.Random(assignment.name)
    absent = rng.choice(students[1:]) if len(students) >= _ONE_MISSING_FROM else None
    for student in students:
        if student != absent:
            made_up.submit(assignment, student, second_thoughts=student in undecided)
            set_handed_in(assignment, student, due + timedelta(hours=rng.gauss(-30, 24)))


def _mark_prose(assignment: Assignment, book: Book) -> None:
    """As each section's TA would on the marking page, but with ticks drawn at random."""
    work = Coursework(assignment.course.root, assignment.name, book)
    with transaction(book) as db:
        for question in work.questions.values():
            sheet = MarkSheet(db, question, work.results)
            for student in [student for student, mark in sheet.marks.items() if mark.waiting]:
                marker = work.people(student)[0].ta
                sheet.write({student: _made_up_mark(sheet, student, marker)}, marker, "marked")
    entries = book.entries(assignment.name).values()
    write_feedback(assignment, book, [entry for entry in entries if not entry.result.problem])


def _made_up_mark(sheet: MarkSheet, student: str, marker: str) -> ManualMark:
    cell, ticks = sheet.question.cell, None
    rng = random.Random(batch := f"{student} {cell.id}")
    if cell.by_person:
        ticks = {criterion.id: rng.random() < 0.7 for criterion in sheet.rubric.criteria}
        score = sheet.rubric.score([name for name in ticks if ticks[name]], 0, cell.points)
    else:
        score = round(cell.points * sheet.results[student].verdicts[cell.exercise].credit, 6)
    basis = sheet.basis(student)
    return ManualMark(score, ticks=ticks, basis=basis, marker=marker, time=now(), batch=batch)
