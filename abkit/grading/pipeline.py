"""Grade the submissions to an assignment whose results do not stand, and record each."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from abkit.course import Assignment
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.history import Change
from abkit.grading.process import Runner
from abkit.grading.record import ASKED_FOR, Graded, Recorder
from abkit.grading.result import Result
from abkit.grading.staleness import why_grade
from abkit.grading.submission import NotGradable, read_submission
from abkit.limits import Limits

if TYPE_CHECKING:
    from abkit.grading.grader import Grader


@dataclass(frozen=True)
class Outcome:
    """What came of one submission. `skipped` means that its recorded result still stands.

    `change` is what grading it again did to its score.
    """

    student: str
    result: Result
    skipped: bool = False
    change: Change | None = None


def grade(
    assignment: Assignment,
    students: Iterable[str],
    book: Book,
    runner: Runner,
    *,
    limits: Limits,
    jobs: int = 1,
    force: bool = False,
) -> Iterator[Outcome]:
    """Grade the students' work, `jobs` at a time. Each outcome is yielded once it is on record."""
    recorded, causes = book.entries(assignment.name), {}
    for student in students:
        before = recorded.get(student)
        if cause := why_grade(assignment, before, limits) or (force and ASKED_FOR):
            causes[student] = cause
        elif before:
            yield Outcome(student, before.result, skipped=True)
    if not causes:
        return
    grader, queue = _prepare(assignment, runner, limits, jobs), iter(causes)
    # Two threads for each job: one restores or marks while the other's notebook runs.
    recorder, pool = Recorder(book, assignment), ThreadPoolExecutor(2 * jobs)
    running: set[Future[Graded]] = set()
    try:
        while True:
            for student in islice(queue, 3 * jobs - len(running)):
                running.add(pool.submit(_grade_one, grader, student, student not in recorded))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for graded in map(Future.result, done):
                change = recorder.record(graded, causes[graded.student])
                yield Outcome(graded.student, graded.result, change=change)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _prepare(assignment: Assignment, runner: Runner, limits: Limits, jobs: int) -> "Grader":
    runner.preload(assignment.libraries)  # first, so that they load while the rest does
    from abkit.exercises.proving import check_reference
    from abkit.grading.grader import Grader

    for key in assignment.keys.values():
        check_reference(key)
    grader = Grader(assignment, runner, limits, jobs)
    grader.find_unsound_tests()
    return grader


def _grade_one(grader: "Grader", student: str, is_first: bool) -> Graded:
    from abkit.grading.stock import changed_since_stock

    assignment = grader.assignment
    try:
        submission = read_submission(assignment, student, grader.limits.file_mb)
        timestamp = submission.timestamp
        result, files = grader.grade(submission)
        changed = changed_since_stock(assignment, student, submission) if is_first else set()
    except UserError:
        raise
    except Exception as error:  # one submission never stops another
        known = isinstance(error, NotGradable)
        problem = str(error) if known else f"grading it failed with {type(error).__name__}: {error}"
        return Graded(student, Result(problem=problem))
    return Graded(student, result, timestamp, submission.receipts | files, changed)
