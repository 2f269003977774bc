"""A made-up class, taken through a term."""

from collections.abc import Iterator
from pathlib import Path

from abkit.classroom import made_up
from abkit.classroom.folders import make_course
from abkit.classroom.marking_run import grade_class
from abkit.classroom.release import release
from abkit.grading.course import Course
from abkit.grading.gradebook import Book
from abkit.grading.runners import open_runner


def run_demo(folder: Path, class_size: int, jobs: int) -> Iterator[str]:
    """Make the course, and yield a line for each thing done."""
    make_course(folder)
    course, students = Course(folder), made_up.student_ids(class_size)
    yield f"Made {folder}, for {class_size} made-up students."
    # These notebooks are abkit's own, so the demo runs where there is no confinement too.
    with open_runner(course.root, unconfined=True) as runner:
        for assignment in course.assignments():
            with Book(course) as book:
                release(assignment, book, runner)
            for student in students:
                made_up.submit(assignment, student)
            yield from grade_class(
                assignment, students, runner, limits=course.limits, jobs=jobs
            ).lines()
    yield f"Graded notebooks are in {folder / 'autograded'}, and feedback in {folder / 'feedback'}."
