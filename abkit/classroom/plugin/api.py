"""What nbgrader's API, and so Formgrader, says of due dates and of which work is graded."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI

from abkit.classroom.lateness import time_in
from abkit.classroom.plugin.wrapping import Stock, course_of, in_place_of
from abkit.classroom.times import read_time, to_stored
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.staleness import withdraw_stale

_update_assignment = Gradebook.update_or_create_assignment


def _read_due_date_strictly(self: Any, name: str, **columns: Any) -> Any:
    """nbgrader reads the offset in `23:59:00 -0800` as seconds, and `PST` as UTC."""
    if isinstance(due := columns.get("duedate"), str):
        columns["duedate"] = to_stored(read_time(due, UTC)) if due else None
    return _update_assignment(self, name, **columns)


Gradebook.update_or_create_assignment = _read_due_date_strictly


@in_place_of(NbGraderAPI, "get_autograded_students")
@in_place_of(NbGraderAPI, "get_notebooks")
@in_place_of(NbGraderAPI, "get_notebook_submissions")
def _without_stale_scores(api: Any, stock: Stock, assignment_id: str, *args: Any) -> Any:
    """Work may have been put in `submitted/` by hand since it was graded."""
    with suppress(UserError):  # an assignment that is still being written has no scores
        assignment = course_of(api).assignment(assignment_id)
        with Book(assignment.course) as book:
            withdraw_stale(assignment, book)
    return stock(assignment_id, *args)


@in_place_of(NbGraderAPI, "get_submissions")
def _submissions(api: Any, stock: Stock, assignment_id: str) -> list[dict[str, Any]]:
    """nbgrader would list work that has left `submitted/` as graded."""
    there = api.get_submitted_students(assignment_id)
    return [row for row in stock(assignment_id) if row["student"] in there]


@in_place_of(NbGraderAPI, "get_submitted_timestamp")
def _timestamp(api: Any, stock: Stock, assignment_id: str, student_id: str) -> datetime | None:
    """As grading reads it. nbgrader would fail the whole list on one damaged file."""
    return time_in(Path(api.coursedir.root, "submitted", student_id, assignment_id))


@in_place_of(NbGraderAPI, "_filter_existing_notebooks")
def _graded_notebooks(api: Any, stock: Stock, assignment_id: str, notebooks: Any) -> list[Any]:
    """With a strict exchange, nbgrader takes it that every submission has a graded notebook."""
    folder = Path(api.coursedir.root, "autograded")
    paths = ((nb, folder / nb.student.id / assignment_id / f"{nb.name}.ipynb") for nb in notebooks)
    return sorted((nb for nb, path in paths if path.exists()), key=lambda nb: nb.id)
