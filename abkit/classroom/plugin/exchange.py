"""nbgrader's collecting, which would delete the work that it replaces, and its feedback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nbgrader.apps import ZipCollectApp
from nbgrader.exchange.abc import ExchangeCollect, ExchangeReleaseFeedback

from abkit.classroom.feedback import write_feedback
from abkit.classroom.filing import Filer, Receipt, Route, open_filer
from abkit.classroom.lateness import time_in
from abkit.classroom.lms.moodle import check_filing
from abkit.classroom.plugin.wrapping import Stock, course_of, in_place_of, students_asked_for
from abkit.classroom.roster import Roster
from abkit.classroom.scores import graded_entries, standings
from abkit.classroom.teams import submission_ids
from abkit.classroom.wording import printable, some
from abkit.course import Assignment
from abkit.errors import UserError
from abkit.grading.gradebook import Book


@in_place_of(ExchangeCollect, "start")
def _collect(app: Any, stock: Stock) -> None:
    # --before-duedate asks for a student's earlier submission in place of a late one.
    go_back = app.before_duedate
    with _filed_by_abkit(app, "exchange", update=app.update or go_back, go_back=go_back):
        stock()


@in_place_of(ZipCollectApp, "process_extracted_files")
def _zip_collect(app: Any, stock: Stock) -> None:
    with _filed_by_abkit(app, "download", update=app.force):
        stock()


@contextmanager
def _filed_by_abkit(
    app: Any, route: Route, *, update: bool, go_back: bool = False
) -> Iterator[None]:
    """nbgrader collects into an empty folder, and the work is filed from there."""
    with _opened(app) as (assignment, book), open_filer(assignment, book) as filer:
        inbox = filer.scratch / "inbox"
        with _setting(app, "submitted_directory", str(inbox)):
            yield
        roster = Roster.load(book)
        folders = submission_ids(assignment, roster, {})
        for unpacked in sorted(inbox.glob("*/*")):
            student = roster.get(unpacked.parent.name).id
            if student in folders and not update:
                filer.notes.append((student, "has work filed already, which stays"))
                continue
            folder = folders.get(student, student)
            insist = go_back and filer.receipt(folder).route == route
            filer.file(
                folder, unpacked, Receipt(route=route, came=time_in(unpacked)), insist=insist
            )
        _tell(app, filer)


def _tell(app: Any, filer: Filer) -> None:
    for student, outcome in filer.outcomes.items():
        app.log.info("%s", printable(f"{student}: {outcome}"))
    for student, note in filer.notes:
        app.log.warning("%s", printable(f"{student}: {note}"))


@in_place_of(ExchangeReleaseFeedback, "start")
def _release_feedback(app: Any, stock: Stock) -> None:
    """Pages are written afresh, and none is sent for work that is not graded as it stands."""
    with _opened(app) as (assignment, book):
        check_filing(assignment, book)
        current = {entry.student: entry for entry in graded_entries(standings(assignment, book))}
        students = students_asked_for(app, assignment)
        write_feedback(assignment, book, [current[s] for s in students if s in current])
    if stale := [student for student in students if student not in current]:
        tell = app.fail if stale == students else app.log.warning
        tell(printable(f"Not graded, so no feedback is released: {some(stale)}."))
    pages = assignment.course.root.glob("feedback/*")
    excluded = [app.coursedir.student_id_exclude, *(p.name for p in pages if p.name not in current)]
    with _setting(app, "student_id_exclude", ",".join(excluded)):
        stock()


@contextmanager
def _setting(app: Any, name: str, value: str) -> Iterator[None]:
    """nbgrader's `temp_attrs` would leave the value in Formgrader for good after a failure."""
    before = getattr(app.coursedir, name)
    setattr(app.coursedir, name, value)
    try:
        yield
    finally:
        setattr(app.coursedir, name, before)


@contextmanager
def _opened(app: Any) -> Iterator[tuple[Assignment, Book]]:
    try:
        assignment = course_of(app).assignment(app.coursedir.assignment_id)
        with Book(assignment.course) as book:
            yield assignment, book
    except UserError as error:
        app.fail(str(error))
