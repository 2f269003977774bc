"""nbgrader's three converters: release, autograde and feedback.

Its lists of preprocessors come too late: before they run, it has passed over a renamed notebook,
scored it zero, and followed the links in the submission. So each converter's `start` is ours.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException

from abkit.classroom.plugin.wrapping import Stock, course_of, in_place_of, students_asked_for
from abkit.course import Assignment
from abkit.errors import UserError


def _take_over(kind: type, ours: Callable[[Any, Assignment], None]) -> None:
    @in_place_of(kind, "start")
    def start(converter: Any, stock: Stock) -> None:
        try:
            course = course_of(converter)
            wanted = converter.coursedir.assignment_id
            matched = [a for a in course.assignments() if fnmatchcase(a.name, wanted)]
            for assignment in matched or course.assignments(wanted):
                ours(converter, assignment)
        except UserError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error


def _release(converter: Any, assignment: Assignment) -> None:
    from abkit.classroom.lateness import Policy
    from abkit.classroom.releasing.handout import write_handout
    from abkit.classroom.releasing.release import release
    from abkit.classroom.wording import counted
    from abkit.grading.gradebook import Book
    from abkit.grading.runners import open_runner

    course = assignment.course
    course.settings("late", Policy)  # a fault in it should stop this before anything changes
    with open_runner(course.root, unconfined=True) as runner, Book(course) as book:
        for note in release(assignment, book, runner):
            converter.log.warning("%s", note)
        for name in assignment.held_back:
            converter.log.warning("%s was held back, as it may hold solutions.", name)
        if later := write_handout(assignment, book).left_out:
            converter.log.info("The handout leaves out %s.", counted(len(later), "later lesson"))
    converter.log.info("Released %s.", assignment.name)


def _autograde(converter: Any, assignment: Assignment) -> None:
    _grade(converter, assignment, force=converter.force)


def _feedback(converter: Any, assignment: Assignment) -> None:
    # Feedback must be for the work as it stands, so whatever has changed is graded first.
    _grade(converter, assignment, force=False)


def _grade(converter: Any, assignment: Assignment, *, force: bool) -> None:
    from abkit.classroom.grade_class import grade_class
    from abkit.grading.runners import open_runner

    course, wanted = assignment.course, converter.coursedir.student_id
    excluded = converter.coursedir.student_id_exclude.split(",")
    students = [s for s in students_asked_for(converter, assignment) if s not in excluded]
    if not students:
        raise UserError(f"submitted/{wanted}/{assignment.name} does not exist.")
    unconfined = course.config.Abkit.get("unconfined") is True
    with open_runner(course.root, unconfined=unconfined) as runner:
        tally = grade_class(assignment, students, runner, limits=course.limits, force=force)
    for line in tally.lines():
        converter.log.info("%s", line)
    if tally.problems:
        raise UserError(f"Not graded: {', '.join(tally.problems)}.")


_take_over(GenerateAssignment, _release)
_take_over(Autograde, _autograde)
_take_over(GenerateFeedback, _feedback)
