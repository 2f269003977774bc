"""Whether a recorded result still stands. This imports nothing that runs a notebook."""

from abkit.course import Assignment
from abkit.grading.format1 import is_unchanged
from abkit.grading.gradebook import Book, Entry
from abkit.grading.record import Graded, Recorder
from abkit.grading.result import Result
from abkit.grading.submission import NotGradable, read_submission
from abkit.limits import Limits

NEW_WORK, NEW_KEY = "new work was handed in", "the master or a key changed"
_EITHER = f"{NEW_WORK}, or {NEW_KEY}"


def why_grade(assignment: Assignment, before: Entry | None, limits: Limits) -> str:
    """The cause of grading a submission, or nothing if its result stands."""
    if before is None or before.result.problem:
        return "it was graded"
    if changed := _what_changed(assignment, before):
        return changed
    if before.result.limits not in ("", repr(limits)):
        return "a limit changed"
    folder = assignment.folder("autograded", before.student)
    has_files = all((folder / master.path.name).is_file() for master in assignment.masters)
    has_marks = all(cell.id in before.marks for cell in assignment.cells if cell.graded)
    return "" if has_files and has_marks else "its record was incomplete"


def is_current(assignment: Assignment, entry: Entry) -> bool:
    """Whether a recorded result is for the work that is in `submitted/` now, and today's keys."""
    return not entry.result.problem and not _what_changed(assignment, entry)


def withdraw_stale(assignment: Assignment, book: Book) -> None:
    """Take the score off each submission that has changed since it was graded.

    People's marks stay on record, and so does the earlier score.
    """
    entries = [e for e in book.entries(assignment.name).values() if not e.result.problem]
    if stale := [e.student for e in entries if _what_changed(assignment, e) in (NEW_WORK, _EITHER)]:
        recorder = Recorder(book, assignment)
        for student in stale:
            result = Result(problem="the work has changed since `abkit grade`")
            recorder.record(Graded(student, result), NEW_WORK)


def _what_changed(assignment: Assignment, entry: Entry) -> str:
    result = entry.result
    try:
        submission = read_submission(assignment, entry.student, assignment.course.limits.file_mb)
    except NotGradable:
        return NEW_WORK
    if not result.marked_by:  # format 1 has one fingerprint for the two
        return "" if is_unchanged(assignment, submission, result.fingerprint) else _EITHER
    if submission.fingerprint != result.fingerprint:
        return NEW_WORK
    return "" if assignment.version == result.marked_by else NEW_KEY
