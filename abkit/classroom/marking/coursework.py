"""An assignment and its graded work, kept in memory between requests and checked on each."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

import sqlalchemy as sa

from abkit.classroom.marking.questions import Question, questions
from abkit.classroom.people import BETWEEN_SECTIONS, Person
from abkit.classroom.reporting.other_numbers import owners_of_texts
from abkit.classroom.roster import Roster
from abkit.classroom.teams import load_teams
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book, Entry
from abkit.grading.result import Result, digest
from abkit.grading.staleness import is_current
from abkit.grading.tables import RESULTS

_MOST_BY_NAME = 500  # databases limit a query's parameters


class Coursework:
    """Results are by the ID that work is filed under, which is a student's or a team's."""

    def __init__(self, root: Path, name: str, book: Book) -> None:
        self._root, self.name, self._book = root, name, book
        self.results: dict[str, Result] = {}
        self._students: dict[str, str] = {}
        self._master_files: object = None
        # Whose result is not of today's work and master, as far as is known so far.
        self.not_graded: set[str] = set()
        self.read_master()
        self.read_class()

    def read_master(self) -> None:
        """Read the masters again, if they or the keys have changed."""
        paths = [*self._root.glob("keys/**/*.py"), *(self._root / "source" / self.name).rglob("*")]
        files = {path: path.stat().st_mtime_ns for path in paths if path.is_file()}
        if files != self._master_files:
            self.assignment = Course(self._root).assignment(self.name)
            self.questions, self._master_files = questions(self.assignment), files
            self.results = {}

    def read_class(self) -> None:
        """Read the roster and the teams again, and see whose work has left `submitted/`."""
        self._roster, self._teams = Roster.load(self._book), load_teams(self.assignment, self._book)
        self._owners = owners_of_texts(self._roster.people.values())
        self._in_scope: dict[str, dict[str, bool]] = {}
        with self._book.transaction() as db:
            self.read_results(db)
        submitted = set(self.assignment.students())
        self.not_graded = {s for s in self.results if s not in submitted or self._is_void(s)}

    def read_results(self, db: sa.Connection, answers: Collection[str] = ()) -> None:
        """Read these answers' results again, and each that grading may have replaced."""
        own = RESULTS.c.assignment == self.name
        stored = dict(
            db.execute(sa.select(RESULTS.c.student, RESULTS.c.fingerprint).where(own)).all()
        )
        self.results = {s: r for s, r in self.results.items() if r.fingerprint == stored.get(s)}
        self.not_graded &= stored.keys()
        wanted = (stored.keys() - self.results.keys()) | self.not_graded
        wanted |= {self._students[answer] for answer in answers if answer in self._students}
        if not wanted:
            return
        query = sa.select(RESULTS.c.student, RESULTS.c.details).where(own)
        query = query.where(RESULTS.c.student.in_(wanted)) if len(wanted) < _MOST_BY_NAME else query
        for student, text in db.execute(query).all():
            if (result := Result.from_json(text)) != self.results.get(student):
                self.results[student] = result
                self._students[self.answer_id(student)] = student
                self._note(student, not self._is_void(student))

    def question(self, cell: str) -> Question:
        """The question with this cell ID."""
        if cell not in self.questions:
            raise UserError(f"The master of {self.name} has no graded cell called {cell!r}.")
        return self.questions[cell]

    def answer_id(self, student: str) -> str:
        """What the page calls a student's work, so that no address shows their name."""
        return digest(self.name, student)

    def student(self, answer: str) -> str:
        """The inverse of `answer_id`, or nothing."""
        return self._students.get(answer, "")

    def confirm_graded(self, student: str) -> bool:
        """Whether a result is of today's master, and of what is in `submitted/` now."""
        entry = Entry(student, self.results[student], None, {}, {})
        return self._note(student, is_current(self.assignment, entry))

    def _is_void(self, student: str) -> bool:
        return not self.results[student].is_graded_by(self.assignment.version)

    def _note(self, student: str, is_graded: bool) -> bool:
        if is_graded:
            self.not_graded.discard(student)
        else:
            self.not_graded.add(student)
        return is_graded

    def people(self, student: str) -> list[Person]:
        """Whose work it is."""
        team = self._teams.get(student)
        return [self._roster.get(member) for member in (team.members if team else [student])]

    def owners(self, text: str) -> set[str]:
        """The students who have this text as an ID or a name."""
        return self._owners[text]

    @property
    def scopes(self) -> list[str]:
        """The parts of the class that a marker can keep to, such as "section B" and "TA Kim"."""
        people = self._roster.people.values()
        whole = {person.section for person in people}
        # Canvas writes "A and B" for a student who is in two.
        joined = {
            s for s in whole if len(p := re.split(BETWEEN_SECTIONS, s)) > 1 and set(p) <= whole
        }
        sections = [f"section {name}" for name in sorted(whole - joined) if name]
        return sections + [f"TA {name}" for name in sorted({p.ta for p in people}) if name]

    def within(self, scope: str, students: Iterable[str]) -> list[str]:
        """Those in a scope. All are in the empty one, and a team is in each member's."""
        if not scope:
            return list(students)
        kind, _, name = scope.partition(" ")
        known, students = self._in_scope.setdefault(scope, {}), list(students)
        for student in set(students) - known.keys():
            known[student] = any(
                person.has_ta(name) if kind == "TA" else person.in_section(name)
                for person in self.people(student)
            )
        return [student for student in students if known[student]]
