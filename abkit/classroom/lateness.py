"""Due dates, extensions, and how late a submission is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from abkit.classroom.roster import Roster
from abkit.classroom.tables import (
    COLLECTED,
    EXTENSIONS,
    SECTION_EXTENSIONS,
    ZONES,
    transaction,
    upsert,
)
from abkit.classroom.teams import load_teams, submission_ids
from abkit.classroom.times import read_zone, show_time, to_stored
from abkit.classroom.wording import counted
from abkit.course import SETTINGS_FILE, Assignment
from abkit.errors import UserError
from abkit.files import write_whole
from abkit.grading.gradebook import Book
from abkit.grading.submission import TIMESTAMP_FILE, NotGradable, read_timestamp
from abkit.grading.tables import TABLES

_ASSIGNMENTS, _SUBMITTED = TABLES["assignment"], TABLES["submitted_assignment"]


@dataclass(frozen=True)
class Policy:
    """The `[late]` table of a course's `abkit.toml`."""

    grace_minutes: float = 0
    percent_per_day: float = 0  # of the score, for each day or part of one
    most_percent: float = 100

    def __post_init__(self) -> None:
        if max(self.percent_per_day, self.most_percent) > 100:
            raise UserError(f"{SETTINGS_FILE}: a late penalty cannot be more than 100 percent.")


@dataclass(frozen=True)
class Lateness:
    """`days` is 0 for work in time, and None where the LMS says "late" but not how late."""

    due: datetime | None
    days: int | None = 0
    percent: float = 0
    words: str = ""


@dataclass(frozen=True)
class Deadlines:
    """What decides lateness for one assignment. Times are UTC; `zone` is for showing them.

    `extensions` are by student and by folder in `submitted/`. A team has its members' longest.
    """

    policy: Policy
    due: datetime | None
    zone: tzinfo | None
    extensions: dict[str, datetime]
    flagged: set[str]

    @classmethod
    def load(cls, assignment: Assignment, book: Book) -> "Deadlines":
        """From the gradebook, so what was set through Formgrader or nbgrader's API counts too."""
        ours = {"assignment": assignment.name}
        named = _ASSIGNMENTS.c.name == assignment.name
        granted = sa.select(_SUBMITTED.c.student_id, _SUBMITTED.c.extension).join(_ASSIGNMENTS)
        with transaction(book) as db:
            due = db.scalar(sa.select(_ASSIGNMENTS.c.duedate).where(named))
            zone = db.scalar(sa.select(ZONES.c.zone).filter_by(**ours))
            own = {s: due + more for s, more in db.execute(granted.where(named)) if due and more}
            own |= {r.student: r.until for r in db.execute(EXTENSIONS.select().filter_by(**ours))}
            sections = db.execute(SECTION_EXTENSIONS.select().filter_by(**ours)).all()
            flagged = set(db.scalars(sa.select(COLLECTED.c.student).filter_by(**ours, late=True)))
        extensions = (
            _by_student_and_folder(assignment, book, own, sections) if own or sections else {}
        )
        policy = assignment.course.settings("late", Policy)
        return cls(policy, due, read_zone(zone) if zone else None, extensions, flagged)

    def show(self, time: datetime) -> str:
        """A time, in the zone of the due date."""
        return show_time(time, self.zone or UTC)

    def lateness(self, student: str, came: datetime | None) -> Lateness:
        """Days count from the student's due date, but not within the grace period."""
        # An extension never brings a date forward, even if the class's own is later put back.
        due = max(filter(None, [self.due, self.extensions.get(student)]), default=None)
        if came is None or due is None:
            if student in self.flagged:
                return Lateness(due, None, words="marked late by the LMS, which gives no time")
            return Lateness(due)
        # Work that is due at 23:59 is in time until the clock shows 00:00.
        over = (came - due) // timedelta(minutes=1)
        if over <= self.policy.grace_minutes:
            return Lateness(due)
        days = math.ceil(over / (24 * 60))
        percent = min(days * self.policy.percent_per_day, self.policy.most_percent)
        return Lateness(due, days, percent, f"{counted(days, 'day')} late")


def _by_student_and_folder(
    assignment: Assignment, book: Book, own: dict[str, datetime], sections: Sequence[Any]
) -> dict[str, datetime]:
    """The latest date that applies to each: their own, their section's or a teammate's."""
    roster = Roster.load(book)
    given = [*own.items(), *((roster.get(student).id, until) for student, until in own.items())]
    for row in sections:
        given += [(p.id, row.until) for p in roster.people.values() if p.in_section(row.section)]
    folders = submission_ids(assignment, roster, load_teams(assignment, book))
    given += [(folders[student], until) for student, until in given if student in folders]
    return dict(sorted(given, key=lambda item: item[1]))  # so the latest date stays


def set_due(assignment: Assignment, book: Book, due: datetime) -> None:
    """Set the due date of an assignment that has been released."""
    with transaction(book) as db:
        db.execute(
            _ASSIGNMENTS.update().filter_by(name=assignment.name), {"duedate": to_stored(due)}
        )
        upsert(db, ZONES, [{"assignment": assignment.name, "zone": str(due.tzinfo)}])


def extend(assignment: Assignment, book: Book, student: str, until: datetime | None) -> None:
    """Give one student a due date of their own, or with None take it away."""
    _extend(assignment, book, EXTENSIONS, {"student": student}, until)


def extend_section(
    assignment: Assignment, book: Book, section: str, until: datetime | None
) -> None:
    """Give a due date to whoever is in a section, now or later, or with None take it away."""
    _extend(assignment, book, SECTION_EXTENSIONS, {"section": section.lower()}, until)


def section_due(assignment: Assignment, book: Book, section: str) -> datetime | None:
    """A section's own due date, if it has one."""
    row = {"assignment": assignment.name, "section": section.lower()}
    with transaction(book) as db:
        return db.scalar(sa.select(SECTION_EXTENSIONS.c.until).filter_by(**row))


def _extend(
    assignment: Assignment, book: Book, table: sa.Table, who: dict[str, str], until: datetime | None
) -> None:
    deadlines = Deadlines.load(assignment, book)
    if until and deadlines.due is None:
        raise UserError(f"{assignment.name} has no due date. Set one with `abkit release --due`.")
    if until and deadlines.due and to_stored(until) <= deadlines.due:
        raise UserError(f"That is no later than the due date, {deadlines.show(deadlines.due)}.")
    row = {"assignment": assignment.name} | who
    with transaction(book) as db:
        db.execute(table.delete().filter_by(**row))
        if until:
            db.execute(table.insert(), row | {"until": to_stored(until)})


def handed_in(assignment: Assignment, student: str) -> datetime | None:
    """When the work in `submitted/` came, graded or not, if that is known."""
    return time_in(assignment.folder("submitted", student))


def time_in(folder: Path) -> datetime | None:
    """The time of handing in that a submission's folder holds, if it can be read."""
    path = folder / TIMESTAMP_FILE
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return read_timestamp(file.read(200))
    except (OSError, NotGradable):
        return None


def set_handed_in(assignment: Assignment, student: str, time: datetime) -> None:
    """Record when work was handed in, in the file where nbgrader keeps that."""
    folder = assignment.folder("submitted", student)
    if not folder.is_dir():
        raise UserError(f"{student} has handed in nothing for {assignment.name}.")
    write_whole(folder / TIMESTAMP_FILE, f"{to_stored(time):%Y-%m-%d %H:%M:%S} UTC".encode())
