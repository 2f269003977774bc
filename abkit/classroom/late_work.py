"""What `abkit late` does. Each function takes times as typed, and gives the lines to print."""

from datetime import datetime

from abkit.classroom.lateness import Deadlines, extend, extend_section, section_due, set_handed_in
from abkit.classroom.people import Person
from abkit.classroom.roster import Roster
from abkit.classroom.teams import load_teams, submission_ids
from abkit.classroom.times import read_time, show_reading
from abkit.classroom.wording import counted
from abkit.course import Assignment
from abkit.grading.gradebook import Book


def for_student(
    assignment: Assignment, book: Book, who: str, extend_to: str | None, handed_in: str | None
) -> list[str]:
    """Extend a student's or a team's due date, or record when their work came."""
    roster, teams = Roster.load(book), load_teams(assignment, book)
    person = Person(who, teams[who].name) if who in teams else roster.find(who)
    folder = submission_ids(assignment, roster, teams).get(person.id, person.id)
    before = Deadlines.load(assignment, book)
    came = None if handed_in is None else read_time(handed_in, before.zone)
    lines = []
    if extend_to:
        extend(assignment, book, person.id, _until(extend_to, before))
    if came:
        set_handed_in(assignment, folder, came)
        lines.append(f"{person.label} handed in on {show_reading(came)}.")
    after = Deadlines.load(assignment, book)
    lines.append(_due(assignment, person.label, after, after.lateness(folder, None).due))
    if folder in teams:
        lines.append(f"That holds for all of {folder}: {', '.join(teams[folder].members)}.")
    if (extend_to or came) and folder in assignment.students():
        lines.append(_grade_again(assignment))
    return lines


def for_section(
    assignment: Assignment, book: Book, section: str, extend_to: str | None
) -> list[str]:
    """Extend a section's due date."""
    people, deadlines = Roster.load(book).section(section), Deadlines.load(assignment, book)
    if extend_to:
        extend_section(assignment, book, section, _until(extend_to, deadlines))
    due = max(filter(None, [deadlines.due, section_due(assignment, book, section)]), default=None)
    who = f"section {section} ({counted(len(people), 'student')})"
    lines = [_due(assignment, who, deadlines, due)]
    if extend_to and assignment.students():
        lines.append(_grade_again(assignment))
    return lines


def _until(text: str, deadlines: Deadlines) -> datetime | None:
    return None if text == "none" else read_time(text, deadlines.zone)


def _due(assignment: Assignment, who: str, deadlines: Deadlines, due: datetime | None) -> str:
    when = f"is due on {deadlines.show(due)}" if due else "has no due date"
    return f"For {who}, {assignment.name} {when}."


def _grade_again(assignment: Assignment) -> str:
    return f"Run `abkit grade {assignment.name}` to bring scores and feedback up to date."
