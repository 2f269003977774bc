"""A person's marks and a question's rubric, as the gradebook stores them."""

import json
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

import sqlalchemy as sa

from abkit.classroom.marking.rubric import Rubric
from abkit.classroom.tables import MARK_LOG, RUBRICS

FORMGRADER = "Formgrader"


@dataclass(frozen=True)
class ManualMark:
    """A person's mark. nbgrader holds its first three fields, and has the last word on them.

    A typed score has no `ticks`. With both, `adjustment` is what it adds to them. `basis` stands
    for the work that was marked, and `batch` for the save, which identical answers share.
    """

    score: float | None = None
    comment: str = ""
    waiting: bool = False
    ticks: dict[str, bool] | None = None
    adjustment: float = 0
    basis: str = ""
    marker: str = ""
    time: str = ""
    batch: str = ""

    @cached_property
    def met(self) -> tuple[str, ...]:
        """The IDs of the criteria that are ticked."""
        return tuple(name for name, is_met in (self.ticks or {}).items() if is_met)

    def as_it_stands(
        self, score: float | None, comment: str, waiting: bool, basis: str
    ) -> "ManualMark":
        """This logged mark, given what nbgrader holds now. If that is another, it has no ticks."""
        # Formgrader was given the same score again after a resubmission: the ticks are of old work.
        confirmed_for_new_work = self.ticks is not None and basis != self.basis and not waiting
        if score != self.score or confirmed_for_new_work:
            return ManualMark(score, comment, waiting, marker="" if score is None else FORMGRADER)
        if (comment, waiting) == (self.comment, self.waiting):
            return self
        return replace(self, comment=comment, waiting=waiting)

    def to_json(self) -> str:
        """As it is logged."""
        return json.dumps({field.name: getattr(self, field.name) for field in fields(self)})


@lru_cache(maxsize=50_000)
def read_mark(text: str) -> ManualMark:
    """A logged mark."""
    return ManualMark(**json.loads(text))


def stored_rubric(db: sa.Connection, assignment: str, cell: str) -> Rubric:
    """A question's rubric, which is empty until the page has opened the question."""
    row = db.scalar(sa.select(RUBRICS.c.rubric).filter_by(assignment=assignment, cell=cell))
    return Rubric.from_dict(row) if row else Rubric()


def logged_marks(db: sa.Connection, assignment: str, cell: str) -> dict[str, ManualMark]:
    """Each student's latest mark in the log."""
    latest = sa.select(sa.func.max(MARK_LOG.c.id)).filter_by(assignment=assignment, cell=cell)
    latest = latest.group_by(MARK_LOG.c.student)
    query = sa.select(MARK_LOG.c.student, MARK_LOG.c.after).where(MARK_LOG.c.id.in_(latest))
    return {student: read_mark(after) for student, after in db.execute(query).all()}
