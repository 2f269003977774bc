"""Grades as a plain CSV file: a row for each student and assignment. Only a grade is a number."""

from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from abkit.classroom.lms.moodle import check_filing
from abkit.classroom.lms.sheets import Sheet, as_text, csv_bytes
from abkit.classroom.marking.explanations import Explanations
from abkit.classroom.scores import STATUSES, Standing, comments, possible, standings
from abkit.classroom.wording import points, some
from abkit.course import Assignment
from abkit.files import write_whole
from abkit.grading.gradebook import Book

# Where nbgrader's own export has the same column, it has the same name.
COLUMNS = (
    *("assignment", "student_id", "name", "email", "status", "score", "max_score", "raw_score"),
    *("late_submission_penalty", "lateness", "duedate", "timestamp", "note", "comments"),
    *("section", "ta", "group", "team"),
)
_DRAFT = "a draft, never submitted in Moodle"


def export_plain(
    assignments: list[Assignment], book: Book, output: Path, only: Collection[str] = ()
) -> list[str]:
    """Write everyone's grades, or those of `only` some students. Gives the lines to print."""
    rows = [list(COLUMNS)]
    lines: list[str] = []
    for assignment in assignments:
        check_filing(assignment, book)
        found = [s for s in standings(assignment, book) if not only or s.person.id in only]
        rows += [_row(assignment, standing) for standing in found]
        lines += summary(assignment, book, found)
    # Without the byte-order mark, Excel garbles accents.
    write_whole(output, csv_bytes(Sheet(rows, 0, encoding="utf-8-sig")))
    return lines


def _row(assignment: Assignment, standing: Standing) -> list[str]:
    person, score, entry = standing.person, standing.final, standing.entry
    return [
        *map(as_text, [assignment.name, person.id, person.name, person.email, standing.status]),
        points(score.final) if score else "",
        points(possible(assignment)),
        points(score.earned) if score else "",
        points(score.penalty) if score else "",
        standing.lateness.words,
        _iso(standing.lateness.due),
        _iso(entry.timestamp if entry else None),
        as_text("; ".join(filter(None, [_DRAFT if standing.draft else "", standing.note]))),
        as_text("\n".join(comments(assignment, entry) if entry else [])),
        *map(as_text, [person.section, person.ta, person.group]),
        as_text(standing.team.name if standing.team else ""),
    ]


def _iso(time: datetime | None) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%S}Z" if time else ""


def summary(assignment: Assignment, book: Book, found: list[Standing]) -> Iterator[str]:
    """How many grades there are, and who has none."""
    ids = {status: [s.person.id for s in found if s.status == status] for status in STATUSES}
    yield f"{assignment.name}: {len(ids.pop('graded'))} of {len(found)} students have a grade."
    for status, students in ids.items():
        if students:
            yield f"  {status}, so no score: {some(students)}"
    if drafts := [s.person.id for s in found if s.draft]:
        yield f"  {_DRAFT}: {some(drafts)}"
    if untimed := [s.person.id for s in found if s.final and s.lateness.days is None]:
        yield f"  late with no time, so no penalty: {some(untimed)}"
    explanations = Explanations(assignment, book)
    if early := [s.person.id for s in found if s.entry and explanations.to_revisit(s.entry)]:
        yield f"  marked before a criterion was added, so revisit in `abkit mark`: {some(early)}"
