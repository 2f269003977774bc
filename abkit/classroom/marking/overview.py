"""How far marking has come, and how each marker's scores compare."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import sqlalchemy as sa

from abkit.classroom.marking.coursework import Coursework
from abkit.classroom.marking.marks import MarkSheet
from abkit.classroom.marking.questions import Question
from abkit.classroom.marking.turn import to_mark
from abkit.grading.tables import RESULTS, TABLES


@dataclass(frozen=True)
class Progress:
    """One question. `scores` has those that each marker gave."""

    question: Question
    total: int
    revisit: int
    held_back: bool
    scores: dict[str, list[float]]

    @property
    def marked(self) -> int:
        """How many answers are done."""
        return sum(map(len, self.scores.values()))

    def mean(self, marker: str = "") -> float:
        """One marker's mean score, or everyone's."""
        return fmean(s for name, own in self.scores.items() if marker in ("", name) for s in own)


def progress(work: Coursework, sheet: MarkSheet, scope: str) -> Progress:
    """Of the graded work in a part of the class."""
    students = work.within(scope, set(to_mark(sheet)) - work.not_graded)
    done = [mark for student in students if not (mark := sheet.marks[student]).waiting]
    scores = defaultdict(list)
    for mark in done:
        scores[mark.marker].append(mark.score or 0)
    revisit = sum(sheet.rubric.added_since(mark.ticks) for mark in done)
    return Progress(sheet.question, len(students), revisit, sheet.rubric.held_back, dict(scores))


def waiting_counts(db: sa.Connection) -> dict[str, int]:
    """How many answers wait, in each assignment that has graded work."""
    grades, submitted, names = (TABLES[n] for n in ("grade", "submitted_assignment", "assignment"))
    own = (RESULTS.c.assignment == names.c.name) & (RESULTS.c.student == submitted.c.student_id)
    rows = grades.join(TABLES["submitted_notebook"]).join(submitted).join(names).join(RESULTS, own)
    count = sa.func.sum(sa.cast(grades.c.needs_manual_grade, sa.Integer))
    query = sa.select(names.c.name, count).select_from(rows).where(RESULTS.c.fingerprint != "")
    return dict(db.execute(query.group_by(names.c.name).order_by(names.c.name)).all())
