"""Prove an assignment by grading it: the solutions earn every mark, and a blank `check` none."""

from collections.abc import Iterator
from pathlib import Path

from abkit.course import Assignment
from abkit.errors import UserError
from abkit.exercises import load_keys
from abkit.exercises.catalogue import key_files
from abkit.exercises.cells import Cell
from abkit.exercises.proving import check_reference, prove
from abkit.grading.grader import Grader
from abkit.grading.process import Runner
from abkit.grading.result import Result
from abkit.grading.submission import NotGradable, Submission, solved
from abkit.materials import KEYS_FOLDER


def prove_assignment(
    assignment: Assignment, released: dict[Path, bytes], runner: Runner
) -> list[str]:
    """Stop at the first fault. Gives notes on what is odd, but allowed."""
    for affected in (assignment, *_also_affected(assignment)):
        _prove_keys(affected)
        _prove_solutions(affected, runner)
    return _prove_blank(assignment, released, runner)


def _prove_keys(assignment: Assignment) -> None:
    """The packaged keys are proved by abkit's own tests, unless they follow an instructor's."""
    for key in assignment.keys.values():
        check_reference(key)
        if not all(one.packaged for one in key.chain):
            prove(key)


def _prove_solutions(assignment: Assignment, runner: Runner) -> None:
    result = _graded(assignment, solved(assignment).files, runner)
    for cell in assignment.cells:
        if fault := _lost_marks(cell, result):
            held = [f" {n} is held back, as it may hold solutions." for n in assignment.held_back]
            raise UserError(
                f"Nothing was released: in {assignment.name}, its own solution to"
                f" {cell.exercise or cell.id} does not earn full marks. {fault}{''.join(held)}"
            )


def _lost_marks(cell: Cell, result: Result) -> str:
    if cell.role == "check":
        wrong = (part for part in result.verdicts[cell.exercise].parts if part.status != "right")
        return next((f"`{part.name}`: {part.message}" for part in wrong), "")
    if cell.is_test and result.tests[cell.id].points < cell.points:
        return result.tests[cell.id].message or result.reviews[cell.id].reason
    return ""


def _prove_blank(assignment: Assignment, files: dict[Path, bytes], runner: Runner) -> list[str]:
    result = _graded(assignment, files, runner)
    for verdict in result.verdicts.values():
        if verdict.credit:
            raise UserError(
                f"Nothing was released: left blank, {verdict.exercise} earns marks. Put its whole"
                " solution between ### BEGIN SOLUTION and ### END SOLUTION."
            )
    free = {cell: score.points for cell, score in result.tests.items() if score.points}
    return [f"left blank, {cell} earns {points:g}" for cell, points in free.items()]


def _graded(assignment: Assignment, files: dict[Path, bytes], runner: Runner) -> Result:
    try:
        limits = assignment.course.limits
        return Grader(assignment, runner, limits).grade(Submission(files, []))[0]
    except NotGradable as error:
        raise UserError(f"Nothing was released: in {assignment.name}, {error}") from error


def _also_affected(assignment: Assignment) -> Iterator[Assignment]:
    """Other assignments that use the same key files, if they are released or were packaged."""
    course = assignment.course
    if not key_files(course.root / KEYS_FOLDER):
        return
    files = {key.file for key in assignment.keys.values() if not key.packaged}
    for other in course.assignments():
        is_released = (course.root / "release" / other.name).exists()
        keys = filter(None, map(course.keys.get, other.checked_in_draft))
        affected = any(
            key.file in files and (is_released or key.id in load_keys(None)) for key in keys
        )
        if affected and other.name != assignment.name:
            yield other
