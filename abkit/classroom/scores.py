"""Where each student stands. Feedback, the report and every export take their scores from here."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, get_args

from abkit.classroom.filing import receipts
from abkit.classroom.lateness import Deadlines, Lateness, handed_in
from abkit.classroom.people import Person
from abkit.classroom.roster import Roster
from abkit.classroom.teams import Team, load_teams, submission_ids
from abkit.classroom.wording import points
from abkit.course import Assignment, Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book, Entry
from abkit.grading.staleness import is_current

Status = Literal["graded", "awaiting marks", "not graded", "missing"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True)
class Score:
    """`earned` has a person's marks and extra credit in it; `final` is after the late penalty."""

    earned: float
    extra: float
    final: float
    waiting: list[str]  # the cells that need a person

    @property
    def penalty(self) -> float:
        """The points that lateness cost."""
        return round(self.earned - self.final, 2)


def possible(assignment: Assignment) -> float:
    """The points on offer."""
    return sum(cell.points for cell in assignment.cells)


def score_of(assignment: Assignment, entry: Entry, lateness: Lateness) -> Score:
    """The one place where marks are added up and a late penalty is taken."""
    marks = {cell.id: entry.marks[cell.id] for cell in assignment.cells if cell.graded}
    earned = to_hundredths(sum(mark.score for mark in marks.values()))
    return Score(
        earned,
        sum(mark.extra or 0 for mark in marks.values() if (mark.auto, mark.manual) != (None, None)),
        to_hundredths(earned - max(earned, 0) * lateness.percent / 100),
        [cell for cell, mark in marks.items() if mark.waiting],
    )


def to_hundredths(number: float) -> float:
    """Rounded as a person would: 2.675 is 2.68, whatever binary makes of it."""
    return float(Decimal(f"{number:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


@dataclass(frozen=True)
class Standing:
    """One student and one assignment. Only current, graded work has an `entry` and a `score`."""

    person: Person
    status: Status
    lateness: Lateness
    note: str = ""
    entry: Entry | None = None
    score: Score | None = None
    team: Team | None = None  # if the work that counts is a team's
    draft: bool = False  # in Moodle, where it was never submitted

    @property
    def final(self) -> Score | None:
        """The score, if it may be passed on as a grade."""
        return self.score if self.status == "graded" else None


def standings(assignment: Assignment, book: Book) -> list[Standing]:
    """Everyone who is enrolled or has handed in, in the order of their IDs."""
    roster, deadlines = Roster.load(book), Deadlines.load(assignment, book)
    entries, teams = book.entries(assignment.name), load_teams(assignment, book)
    submitted, filed = submission_ids(assignment, roster, teams), receipts(assignment, book)
    folders = {roster.get(s).id: s for s in entries if s not in teams} | submitted
    by_folder: dict[str, Standing] = {}  # so that a team's files are read once
    found = []
    for student in sorted({*roster.enrolled, *folders}):
        person, folder = roster.get(student), folders.get(student)
        if folder is None:
            found.append(Standing(person, "missing", deadlines.lateness(student, None)))
            continue
        if folder not in by_folder:
            entry, there = entries.get(folder), student in submitted
            by_folder[folder] = _standing(assignment, deadlines, folder, entry, there)
        draft = folder in filed and bool(filed[folder].draft)
        found.append(replace(by_folder[folder], person=person, team=teams.get(folder), draft=draft))
    return found


def _standing(
    assignment: Assignment, deadlines: Deadlines, folder: str, entry: Entry | None, submitted: bool
) -> Standing:
    cause = _why_not_graded(assignment, entry, submitted)
    if cause or entry is None:
        lateness = deadlines.lateness(folder, handed_in(assignment, folder))
        return Standing(Person(folder), "not graded", lateness, cause)
    lateness = deadlines.lateness(folder, entry.timestamp)
    score = score_of(assignment, entry, lateness)
    if not score.waiting:
        return Standing(Person(folder), "graded", lateness, "", entry, score)
    note = f"{points(score.earned)} so far; to mark: {', '.join(score.waiting)}"
    return Standing(Person(folder), "awaiting marks", lateness, note, entry, score)


def graded_entries(found: list[Standing]) -> list[Entry]:
    """Each piece of graded work, once however many students share it."""
    return list({s.entry.student: s.entry for s in found if s.entry}.values())


def _why_not_graded(assignment: Assignment, entry: Entry | None, submitted: bool) -> str:
    if entry is None:
        return "it has not been through `abkit grade`"
    if not submitted:
        return "it is no longer in submitted/"
    if entry.result.problem:
        return entry.result.problem
    if not is_current(assignment, entry):
        return "the work or its key has changed since `abkit grade`"
    if any(cell.graded and cell.id not in entry.marks for cell in assignment.cells):
        return "the gradebook lacks some of its marks; run `abkit grade --force`"
    return ""


def under_way(course: Course, wanted: str | None) -> list[Assignment]:
    """The assignment that is named, or else each one for which work has come in."""
    found = [a for a in course.assignments(wanted) if wanted or a.students()]
    if not found:
        raise UserError("Nothing has been handed in yet. Start with `abkit collect`.")
    return found


def comments(assignment: Assignment, entry: Entry) -> list[str]:
    """What markers wrote, each comment under its exercise's number."""
    cells = [cell for cell in assignment.cells if cell.id in entry.comments]
    return [f"{cell.exercise or cell.id}: {entry.comments[cell.id]}" for cell in cells]
