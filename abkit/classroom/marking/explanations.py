"""The criteria that each student met and missed, for their feedback."""

from dataclasses import dataclass

from abkit.classroom.marking.rubric import Criterion
from abkit.classroom.marking.stored import ManualMark, logged_marks, stored_rubric
from abkit.classroom.tables import transaction
from abkit.course import Assignment
from abkit.exercises.cells import Cell
from abkit.grading.gradebook import Book, Entry


@dataclass(frozen=True)
class Explanation:
    """Each criterion with whether it was met, and why the score may differ from their sum."""

    criteria: list[tuple[Criterion, bool]]
    adjustment: float
    is_capped: bool


class Explanations:
    """Of one assignment's marks."""

    def __init__(self, assignment: Assignment, book: Book) -> None:
        cells = [cell.id for cell in assignment.cells if cell.by_person]
        with transaction(book) as db:
            self._rubrics = {cell: stored_rubric(db, assignment.name, cell) for cell in cells}
            self._logged = {cell: logged_marks(db, assignment.name, cell) for cell in cells}

    def of(self, entry: Entry, cell: Cell) -> Explanation | None:
        """None if the criteria are held back, or if the score in the gradebook is not from them."""
        rubric, mark = self._rubrics[cell.id], self._mark(entry, cell.id)
        if rubric.held_back or (ticks := mark.ticks) is None:
            return None
        if mark.score != rubric.score(mark.met, mark.adjustment, cell.points):
            return None
        # Not meeting a deduction, or a remark of no points, is nothing to report.
        shown = [c for c in rubric.criteria if c.id in ticks and (ticks[c.id] or c.points > 0)]
        is_capped = not -0.005 < rubric.total(mark.met) + mark.adjustment < cell.points + 0.005
        return Explanation([(c, ticks[c.id]) for c in shown], mark.adjustment, is_capped)

    def to_revisit(self, entry: Entry) -> list[str]:
        """The cells whose marks were given before a criterion was added."""
        rubrics = self._rubrics.items()
        return [c for c, rubric in rubrics if rubric.added_since(self._mark(entry, c).ticks)]

    def _mark(self, entry: Entry, cell: str) -> ManualMark:
        grade, logged = entry.marks[cell], self._logged[cell].get(entry.student)
        if grade.waiting or logged is None:
            return ManualMark()
        return logged.as_it_stands(grade.manual, "", False, entry.result.basis.get(cell, ""))
