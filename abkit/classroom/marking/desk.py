"""All that the marking page can ask of a course, with no word of HTTP."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from abkit.classroom.marking import claims
from abkit.classroom.marking.coursework import Coursework
from abkit.classroom.marking.marks import MarkSheet
from abkit.classroom.marking.overview import Progress, progress, waiting_counts
from abkit.classroom.marking.queue import Queue
from abkit.classroom.marking.rubric import Criterion
from abkit.classroom.marking.screen import screen
from abkit.classroom.marking.turn import Conflict, Draft, Marker, Turn
from abkit.classroom.tables import transaction
from abkit.classroom.wording import counted, points
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book


@dataclass(frozen=True)
class Place:
    """Where a marker is. `answer` is the ID of the one that they have open, if any."""

    assignment: str
    cell: str
    answer: str = ""


class Desk:
    """With `only`, no other assignment can be seen or marked."""

    def __init__(self, course: Course, book: Book, only: str | None = None) -> None:
        self._course, self._book, self._only = course, book, only
        self._work: dict[str, Coursework] = {}
        self._queues: dict[tuple[str, str], Queue] = {}

    def assignments(self) -> dict[str, int]:
        """How many answers wait in each assignment."""
        names = [assignment.name for assignment in self._course.assignments(self._only)]
        with self._book.transaction() as db:
            return {name: count for name, count in waiting_counts(db).items() if name in names}

    def coursework(self, name: str) -> Coursework:
        """An assignment's work, with its master as it is now."""
        if name not in self._work:
            if name not in (found.name for found in self._course.assignments(self._only)):
                raise UserError(f"There is no assignment called {name!r} to mark here.")
            self._work[name] = Coursework(self._course.root, name, self._book)
        self._work[name].read_master()
        return self._work[name]

    def overview(self, name: str, scope: str = "") -> list[Progress]:
        """Each question that a person marks, and each other one that has needed a person."""
        work = self.coursework(name)
        work.read_class()
        rows = []
        for question in work.questions.values():
            with transaction(self._book) as db:
                work.read_results(db)
                rows.append(progress(work, MarkSheet(db, question, work.results), scope))
        return [row for row in rows if row.total or row.question.cell.by_person]

    @contextmanager
    def turn(self, marker: Marker, place: Place, answers: Collection[str] = ()) -> Iterator[Turn]:
        """A transaction on one question, in which these answers' results are read afresh."""
        work = self.coursework(place.assignment)
        question, key = work.question(place.cell), (place.assignment, place.cell)
        if key not in self._queues or self._queues[key].question is not question:
            self._queues[key] = Queue(question)
        with transaction(self._book) as db:
            work.read_results(db, [place.answer, *answers])
            yield Turn(work, MarkSheet(db, question, work.results), self._queues[key], marker)

    def open(self, marker: Marker, place: Place, move: str = "next") -> dict[str, Any]:
        """Show an answer: see `Turn.find`."""
        with self.turn(marker, place) as turn:
            return _show(turn, turn.work.student(place.answer), move)

    def save(self, marker: Marker, place: Place, draft: Draft) -> dict[str, Any]:
        """Save a mark and show the next answer, or else say what is in its way."""
        with self.turn(marker, place, draft.versions) as turn:
            student = turn.work.student(next(iter(draft.versions), ""))
            try:
                turn.save(draft)
            except Conflict as conflict:
                return _show(turn, student, "here") | {"refusal": str(conflict)}
            score = points(turn.sheet.marks[student].score or 0)
            most, count = points(turn.sheet.question.cell.points), len(draft.versions)
            said = f"Saved the last mark: {score} of {most}, for {counted(count, 'answer')}."
            return _show(turn, student, "next") | {"said": said}

    def undo(self, marker: Marker, place: Place, batch: str) -> dict[str, Any]:
        """Take back a save, and show its answer."""
        with self.turn(marker, place) as turn:
            students = turn.undo(batch)
            said = f"Undid the mark on {counted(len(students), 'answer')}."
            return _show(turn, students[0], "here") | {"said": said}

    def edit_rubric(
        self, marker: Marker, place: Place, version: str, criteria: Sequence[Criterion], held: bool
    ) -> dict[str, Any]:
        """Change a rubric, and rescore the answers that have its ticks."""
        with self.turn(marker, place) as turn:
            moved = turn.edit_rubric(version, criteria, held)
            said = f"Saved the rubric. It changed {counted(moved, 'score')}."
            return _show(turn, turn.work.student(place.answer), "here") | {"said": said}

    def leave(self, marker: Marker) -> None:
        """Let others have the answer that a marker had open."""
        with transaction(self._book) as db:
            claims.give_up(db, marker.tab)


def _show(turn: Turn, student: str, move: str) -> dict[str, Any]:
    student = turn.find(student, move)
    held = turn.together(student) if student else []
    claims.claim(turn.sheet, turn.marker.tab, turn.marker.name, held)
    return screen(turn, student)
