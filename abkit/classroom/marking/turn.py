"""One marker's request about one question: find an answer, save a mark, undo, change the rubric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import uuid4

from abkit.classroom.marking import claims
from abkit.classroom.marking.coursework import Coursework
from abkit.classroom.marking.marks import MarkSheet, now
from abkit.classroom.marking.queue import Queue
from abkit.classroom.marking.rubric import MOST_CHARACTERS, Criterion, read_number
from abkit.classroom.marking.stored import ManualMark
from abkit.classroom.wording import points
from abkit.errors import UserError
from abkit.grading.result import digest


class Conflict(Exception):
    """A write that would hide something which its marker has not seen. Nothing was written."""


@dataclass(frozen=True)
class Marker:
    """A person in one browser tab, and how they have set the page."""

    name: str
    tab: str = ""
    scope: str = ""
    revisit: bool = False  # the answers marked before a criterion was added, and not the unmarked
    names: bool = False
    whole: bool = False  # all of the notebook


@dataclass(frozen=True)
class Draft:
    """A mark as it was entered. `versions` has one for each answer that it is meant for."""

    versions: Mapping[str, str]
    rubric_version: str
    met: Sequence[str] | None = None
    score: str = ""
    comment: str = ""


@dataclass
class Turn:
    """It lasts for one transaction."""

    work: Coursework
    sheet: MarkSheet
    queue: Queue
    marker: Marker

    @cached_property
    def _updated_queue(self) -> Queue:
        self.queue.update({student: self.work.results[student] for student in to_mark(self.sheet)})
        return self.queue

    @cached_property
    def _in_order(self) -> list[str]:
        return self.work.within(self.marker.scope, self._updated_queue.order)

    @property
    def students(self) -> list[str]:
        """Whose answers this marker can open, in order."""
        not_graded = self.work.not_graded
        return [s for s in self._in_order if s not in not_graded] if not_graded else self._in_order

    @cached_property
    def claimed(self) -> dict[str, str]:
        """The other marker who has each student's answer open."""
        return claims.claimed(self.sheet, self.marker.tab)

    @property
    def rubric_version(self) -> str:
        """Changes with anything in the rubric that a marker sees."""
        rubric = self.sheet.rubric
        return digest(repr((rubric.criteria, rubric.held_back, self.sheet.question.cell.points)))

    def needs_revisit(self, student: str) -> bool:
        """Whether it was marked before a criterion was added."""
        mark = self.sheet.marks[student]
        return not mark.waiting and self.sheet.rubric.added_since(mark.ticks)

    def identical(self, student: str) -> list[str]:
        """The others whose answer is the same, in any part of the class."""
        return [other for other in self._updated_queue.identical[student] if other != student]

    def together(self, student: str) -> list[str]:
        """The student, and those who would be marked with them: the same answer, the same mark."""
        own = self._state(student)
        others = self.work.within(self.marker.scope, self.identical(student))
        others = [s for s in others if s not in self.work.not_graded and self._state(s) == own]
        return [student, *(s for s in others if self.claimed.get(s) == self.claimed.get(student))]

    def _state(self, student: str) -> object:
        mark = self.sheet.marks[student]
        return mark.score, mark.comment, mark.waiting, mark.ticks

    def find(self, student: str, move: str) -> str:
        """The answer to show: `here`, the `previous`, the `following`, or the `next` to mark."""
        students = self.students
        place = students.index(student) if student in students else None
        if place is not None and move == "here" and self.work.confirm_graded(student):
            return student
        if place is not None:
            group = set(self.together(student))
            rest = [s for s in students[place:] + students[:place] if s not in group]
            students = [*(rest[::-1] if move == "previous" else rest), student]
        if move not in ("previous", "following"):
            marks = self.sheet.marks
            is_due = self.needs_revisit if self.marker.revisit else lambda s: marks[s].waiting
            due = list(filter(is_due, students))
            students = [s for s in due if s not in self.claimed]
            # Last come those under the marker's own name, as from a tab that crashed.
            students += [s for s in due if self.claimed.get(s) == self.marker.name]
        return next(filter(self.work.confirm_graded, students), "")

    def save(self, draft: Draft) -> None:
        """Give the mark to all of its answers, or to none."""
        seen = {self.work.student(answer): version for answer, version in draft.versions.items()}
        if not seen or not seen.keys() <= self.sheet.marks.keys():
            raise Conflict("This answer is no longer in the gradebook.")
        if not self.work.confirm_graded(next(iter(seen))) or seen.keys() & self.work.not_graded:
            raise Conflict(
                "The work or the master has changed since it was graded. This answer comes back"
                " after `abkit grade`, with what you entered."
            )
        if draft.rubric_version != self.rubric_version:
            raise Conflict("The rubric has changed since you opened this answer.")
        mark = self._mark(draft)
        marks = {student: replace(mark, basis=self.sheet.basis(student)) for student in seen}
        if all(_same(self.sheet.marks[student], marks[student]) for student in seen):
            return  # saved already, by a request whose reply was lost
        for place, (student, version) in enumerate(seen.items()):
            if version != self.sheet.version(student):
                raise Conflict(self._what_changed(student, version, is_shown=place == 0))
        self.sheet.write(marks, self.marker.name, "marked")

    def _mark(self, draft: Draft) -> ManualMark:
        rubric, question = self.sheet.rubric, self.sheet.question
        most, comment = question.cell.points, draft.comment.strip()
        if len(comment) > MOST_CHARACTERS:
            raise UserError(f"A comment can have up to {MOST_CHARACTERS:,} characters.")
        if comment and question.comment_cell is None:
            raise UserError("nbgrader keeps no comment for this kind of cell.")
        met, ticks, adjustment = draft.met or (), None, 0.0
        if draft.met is not None and rubric.criteria:
            ticks = {criterion.id: criterion.id in met for criterion in rubric.criteria}
        if draft.score.strip():
            score = read_number(draft.score)
            if not 0 <= score <= most:
                raise UserError(f"The score must be from 0 to {points(most)}.")
            if ticks is not None and score != rubric.score(met, 0, most):
                adjustment = round(score - rubric.total(met), 6)
        elif ticks is None:
            raise UserError("It has no mark yet.")
        else:
            score = rubric.score(met, 0, most)
        mark = ManualMark(score, comment, False, ticks, adjustment)
        return replace(mark, marker=self.marker.name, time=now(), batch=uuid4().hex)

    def _what_changed(self, student: str, version: str, *, is_shown: bool) -> str:
        mark = self.sheet.marks[student]
        which = "this answer" if is_shown else "one of the identical answers"
        if version.partition(".")[0] != self.sheet.basis(student):
            return f"New work was handed in for {which} while you had it open."
        if mark.score is None:
            return f"Someone changed the mark or the comment on {which} while you had it open."
        said = f", with the comment “{mark.comment}”" if mark.comment else ""
        score = f"{points(mark.score)} of {points(self.sheet.question.cell.points)}"
        return f"Meanwhile, {mark.marker} has given {which} {score}{said}."

    def undo(self, batch: str) -> list[str]:
        """Take back a save. Gives whose marks were put back."""
        if not (students := self.sheet.undo(batch, self.marker.name)):
            raise UserError("That mark has been changed since, so it was not undone.")
        return students

    def edit_rubric(self, version: str, criteria: Sequence[Criterion], held_back: bool) -> int:
        """Change the rubric. Gives how many scores moved."""
        if not self.sheet.question.cell.by_person:
            raise UserError("An automatic mark has no rubric.")
        if version != self.rubric_version:
            raise UserError("Someone else has changed the rubric. Close this, and open it again.")
        rubric = replace(self.sheet.rubric.edited(criteria), held_back=held_back)
        return self.sheet.set_rubric(rubric, self.marker.name)


def to_mark(sheet: MarkSheet) -> list[str]:
    """Whose answers a person marks, or has marked. A blank one has its 0 without them."""
    return [
        student
        for student, mark in sheet.marks.items()
        if (mark.waiting or mark.score is not None) and not sheet.results[student].problem
    ]


def _same(one: ManualMark, other: ManualMark) -> bool:
    return replace(one, time="", batch="") == replace(other, time="", batch="")
