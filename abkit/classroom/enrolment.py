"""Bring the roster in line with a class list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from abkit.classroom.lms.lists import ClassList
from abkit.classroom.people import Person, pair
from abkit.classroom.roster import Roster, name_columns
from abkit.classroom.tables import ENROLMENTS, EXTENSIONS, TEAMS, transaction, upsert
from abkit.classroom.wording import counted, some
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.tables import TABLES

_STUDENTS = TABLES["student"]
# An ID names a folder, so it is not one of the names that Windows reserves, such as CON.
_SAFE_ID = re.compile(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$))\w[\w.@'+-]{0,79}(?<!\.)")
_KINDS = {"plain": "list", "Canvas": "Canvas gradebook", "Moodle": "Moodle worksheet"}


def enrol(course: Course, book: Book, listed: ClassList, *, whole: bool = False) -> list[str]:
    """Add a list's students, or update them. If it is the `whole` class, the others have left."""
    roster = Roster.load(book)
    rows = _distinct(listed)
    forgotten = _without_records(course, book, roster) if whole else set()
    forgotten -= {person.id for person in rows.values()}
    known = [person for person in roster.people.values() if person.id not in forgotten]
    pairs = pair(list(rows.values()), known, by_name=False)
    people = list(_with_ids(listed, rows, pairs, known))
    ids = {person.id for person in people}
    leavers = [person for person in known if whole and person.id not in ids]
    _store(book, people, leavers, forgotten - ids)
    new = len(ids - roster.people.keys())
    source = f"{_KINDS[listed.kind]} {listed.path.name}"
    lines = [
        f"Read {counted(len(ids), 'student')} from the {source}: {new} new.",
        f"  such as {some([person.label for person in people], 3)}",
    ]
    for field, noun in (("section", "section"), ("group", "group"), ("ta", "TA")):
        if values := sorted({getattr(person, field) for person in rows.values()} - {""}):
            lines.append(f"  {counted(len(values), noun)}: {some(values)}")
    if listed.kind == "plain" and listed.ignored:
        lines.append(f"  columns ignored: {some(listed.ignored)}")
    given = list(rows.values())
    kept = [f"{p.id} for {given[i].id}" for i, p in pairs.items() if given[i].id not in ("", p.id)]
    if kept:
        lines.append(f"Known already under another ID, which stays: {some(kept)}.")
    if others := [student for student in roster.enrolled if student not in ids]:
        fate = "have left the class" if whole else "stay in the class (--replace removes them)"
        lines.append(f"Those not in this file {fate}: {some(others)}.")
    return lines


def _store(book: Book, people: list[Person], leavers: list[Person], forgotten: set[str]) -> None:
    with transaction(book) as db:
        for column in (ENROLMENTS.c.student, _STUDENTS.c.id):
            db.execute(column.table.delete().where(column.in_(forgotten)))
        spelt = dict(db.execute(sa.select(ENROLMENTS.c.student, ENROLMENTS.c.name)).all())
        # A name that was corrected in Formgrader stays, until the list itself has a new one.
        renamed = [p for p in people if p.name and p.name != spelt.get(p.id)]
        spelt |= {person.id: person.name for person in renamed}
        upsert(db, _STUDENTS, [_nbgrader_row(person) for person in people])
        upsert(db, _STUDENTS, [_name_row(person) for person in renamed])
        rows = [_our_row(p, True) for p in people] + [_our_row(p, False) for p in leavers]
        upsert(db, ENROLMENTS, [row | {"name": spelt.get(row["student"], "")} for row in rows])


def _without_records(course: Course, book: Book, roster: Roster) -> set[str]:
    """Those with no work, extension or team, of whom nothing is lost if they are deleted."""
    columns = (TABLES["submitted_assignment"].c.student_id, EXTENSIONS.c.student, TEAMS.c.members)
    with transaction(book) as db:
        texts = [text for column in columns for text in db.scalars(sa.select(column))]
    texts += [path.name for path in course.root.glob("submitted/*")]
    return roster.people.keys() - {roster.get(s).id for text in texts for s in text.splitlines()}


def _distinct(listed: ClassList) -> dict[int, Person]:
    """A student in two sections may have two rows."""
    rows_of = defaultdict(list)
    for row, person in listed.people.items():
        rows_of[replace(person, section="", group="", ta="")].append(row)
    people = {}
    for person, rows in rows_of.items():
        sections, groups, tas = (
            list(dict.fromkeys(filter(None, (getattr(listed.people[row], field) for row in rows))))
            for field in ("section", "group", "ta")
        )
        if len(groups) > 1:
            raise UserError(f"{listed.where(rows[-1])}: {person.label} is in two groups.")
        people[rows[0]] = replace(
            person, section=" and ".join(sections), group="".join(groups), ta="".join(tas[:1])
        )
    return people


def _with_ids(
    listed: ClassList, rows: dict[int, Person], pairs: dict[int, Person], known: list[Person]
) -> Iterator[Person]:
    """Each row's student, joined to what is on record, under an ID that is theirs alone."""
    holders = {person.id.casefold(): f"{person.label}, on the roster" for person in known}
    mailboxes = Counter(p.email.partition("@")[0].casefold() for p in rows.values())
    for index, (row, person) in enumerate(rows.items()):
        if old := pairs.get(index):
            aliases = dict.fromkeys([*old.aliases, person.id, *person.aliases])
            yield Person(
                old.id,
                # Excel's plain CSV has a ? for each letter that it cannot hold.
                "" if "?" in person.name and old.name else person.name,
                person.email or old.email,
                person.canvas_id or old.canvas_id,
                tuple(alias for alias in aliases if alias not in ("", old.id)),
                person.section if "section" in listed.columns else old.section,
                person.group if "group" in listed.columns else old.group,
                person.ta if "ta" in listed.columns else old.ta,
            )
            continue
        student = person.id
        if not student and person.canvas_id:
            student = f"canvas-{person.canvas_id}"
        elif not student and (listed.kind == "Moodle" or not listed.has_ids):
            mailbox = person.email.partition("@")[0].casefold()
            shared = mailboxes[mailbox] > 1 or mailbox in holders
            student = person.email.casefold() if shared else mailbox
        _check_id(student, listed.where(row), holders)
        holders[student.casefold()] = f"row {row + 1}"
        yield replace(person, id=student)


def _check_id(student: str, where: str, holders: dict[str, str]) -> None:
    if not student:
        raise UserError(f"{where} has no ID. (An anonymous worksheet cannot be a roster.)")
    if not _SAFE_ID.fullmatch(student):
        raise UserError(
            f"{where}: {student[:100]!r} cannot be an ID, as it has to name a folder. Use up to 80"
            " letters, digits and . _ @ ' + -, and start with a letter or a digit."
        )
    if holder := holders.get(student.casefold()):
        raise UserError(f"{where}: the ID {student} is also that of {holder}.")


def _name_row(person: Person) -> dict[str, str]:
    first, last = name_columns(person.name)
    return {"id": person.id, "first_name": first, "last_name": last}


def _nbgrader_row(person: Person) -> dict[str, str | None]:
    return {"id": person.id, "email": person.email or None, "lms_user_id": person.canvas_id or None}


def _our_row(person: Person, enrolled: bool) -> dict[str, Any]:
    return {
        "student": person.id,
        "aliases": "\n".join(person.aliases),
        "enrolled": enrolled,
        "section": person.section,
        "group_name": person.group,
        "ta": person.ta,
    }
