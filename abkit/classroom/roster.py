"""The class, as the gradebook has it. A student's ID names their folders, so it never changes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import sqlalchemy as sa

from abkit.classroom.people import Person, pair
from abkit.classroom.tables import ENROLMENTS, TEAMS, transaction
from abkit.classroom.wording import some
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.tables import TABLES

if TYPE_CHECKING:
    from abkit.classroom.lms.lists import ClassList

_STUDENTS = TABLES["student"]


@dataclass(frozen=True)
class Roster:
    """Everyone on record, by ID. Those who have `left` are not missed when they hand nothing in."""

    people: dict[str, Person]
    left: set[str]

    @classmethod
    def load(cls, book: Book) -> "Roster":
        """The roster, with any other students whom nbgrader or grading has added."""
        joined = _STUDENTS.outerjoin(ENROLMENTS, ENROLMENTS.c.student == _STUDENTS.c.id)
        query = sa.select(joined).where(_STUDENTS.c.id.not_in(sa.select(TEAMS.c.team)))
        with transaction(book) as db:
            rows = db.execute(query.order_by(_STUDENTS.c.id)).all()
        listed = {row.id.casefold() for row in rows if row.student}
        people = {r.id: _person(r) for r in rows if r.student or r.id.casefold() not in listed}
        return cls(people, {row.id for row in rows if row.enrolled is False})

    @property
    def enrolled(self) -> list[str]:
        """The IDs of those from whom work is expected."""
        return [student for student in self.people if student not in self.left]

    @property
    def groups(self) -> dict[str, list[str]]:
        """The enrolled students in each group."""
        groups: dict[str, list[str]] = defaultdict(list)
        spellings: dict[str, str] = {}
        for student in self.enrolled:
            if group := self.people[student].group:
                groups[spellings.setdefault(group.casefold(), group)].append(student)
        return dict(groups)

    @cached_property
    def _in_any_case(self) -> dict[str, Person]:
        return {student.casefold(): person for student, person in self.people.items()}

    def get(self, student: str) -> Person:
        """A student, who may be known only by a folder in `submitted/`. Case does not count."""
        found = self.people.get(student) or self._in_any_case.get(student.casefold())
        return found or Person(student)

    def section(self, name: str) -> list[Person]:
        """The students in a section, which must have some."""
        found = [person for person in self.people.values() if person.in_section(name)]
        return found or self._nobody("section", name, [p.section for p in self.people.values()])

    def taught_by(self, ta: str) -> list[Person]:
        """A teaching assistant's students, of whom there must be some."""
        found = [person for person in self.people.values() if person.has_ta(ta)]
        return found or self._nobody("TA", ta, [person.ta for person in self.people.values()])

    def _nobody(self, column: str, wanted: str, values: list[str]) -> NoReturn:
        known = some(sorted(set(values) - {""}))
        advice = f"There are: {known}." if known else f"Read a list with a {column} column."
        raise UserError(f"Nobody on the roster has the {column} {wanted!r}. {advice}")

    def find(self, text: str) -> Person:
        """The student whom an ID or an email address on the command line means."""
        found = [person for person in self.people.values() if text.casefold() in person.ids]
        if text in self.people or len(found) == 1:
            return self.people.get(text) or found[0]
        if found:
            raise UserError(f"{text!r} could mean {' or '.join(p.id for p in found)}. Give the ID.")
        close = get_close_matches(text, self.people)
        advice = f"Did you mean {' or '.join(close)}?" if close else "Add them with `abkit roster`."
        raise UserError(f"No student is called {text!r}. {advice}")

    def in_rows(self, listed: "ClassList") -> dict[int, Person]:
        """The student in each row of an LMS's file, where there is no doubt."""
        rows = list(listed.people)
        pairs = pair(list(listed.people.values()), list(self.people.values()), by_name=True)
        return {rows[index]: person for index, person in pairs.items()}


def _person(row: Any) -> Person:
    """nbgrader's columns hold the name, so Formgrader can correct it. Ours adds its spelling."""
    name, stored = row.name or "", (row.first_name or "", row.last_name or "")
    if name_columns(name) != stored:
        name = ", ".join(stored[::-1]) if "," in name and all(stored) else " ".join(stored).strip()
    return Person(
        row.id,
        name,
        row.email or "",
        row.lms_user_id or "",
        tuple((row.aliases or "").splitlines()),
        row.section or "",
        row.group_name or "",
        row.ta or "",
    )


def without_markup(name: str) -> str:
    """Formgrader puts names in its page unescaped, and an LMS may let students name themselves."""
    return re.sub("[<>]", "", name)


def name_columns(name: str) -> tuple[str, ...]:
    """A name as nbgrader stores it: the first name, and the last."""
    return tuple(map(without_markup, Person("", name).first_and_last))
