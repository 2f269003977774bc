"""One question's marks and rubric, read and written inside one transaction."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from abkit.classroom.marking.questions import Question, questions
from abkit.classroom.marking.rubric import Rubric
from abkit.classroom.marking.stored import (
    FORMGRADER,
    ManualMark,
    logged_marks,
    read_mark,
    stored_rubric,
)
from abkit.classroom.tables import MARK_LOG, RUBRICS, transaction, upsert
from abkit.course import Assignment
from abkit.exercises.cells import Cell
from abkit.grading.gradebook import Book
from abkit.grading.result import Result, digest
from abkit.grading.tables import TABLES

THE_MASTER = "the master"
_GRADES, _COMMENTS = TABLES["grade"], TABLES["comment"]
_UNMARKED = ManualMark(waiting=True)


@dataclass(frozen=True)
class Event:
    """One line of an answer's history. `action` is marked, rescored, undone or changed."""

    time: str
    actor: str
    action: str
    before: ManualMark
    after: ManualMark


class MarkSheet:
    """Opening it brings the log up to date with Formgrader, and the scores with the master."""

    def __init__(
        self, db: sa.Connection, question: Question, results: Mapping[str, Result]
    ) -> None:
        self.db, self.question, self.results = db, question, results
        self.key = {"assignment": question.assignment.name, "cell": question.cell.id}
        self.rubric = stored_rubric(db, **self.key)
        rows: Any = db.execute(self._query()).all()
        self._rows = {row[0]: row for row in rows if row[0] in results}
        self._score = cache(lambda met, more: self.rubric.score(met, more, question.cell.points))
        self.marks: dict[str, ManualMark] = {}
        logged, outside = logged_marks(db, **self.key), {}
        for student, score, comment, waiting, *_ in self._rows.values():
            ours = logged.get(student, _UNMARKED)
            mark = ours.as_it_stands(score, comment or "", bool(waiting), self.basis(student))
            self.marks[student] = mark
            if student in logged and (mark.score, mark.batch) != (ours.score, ours.batch):
                outside[student] = (ours, mark)
        self._log(outside, FORMGRADER, "changed")
        # A master that has not been graded with may be half edited.
        if any(result.is_graded_by(question.assignment.version) for result in results.values()):
            self._follow_master()

    def basis(self, student: str) -> str:
        """A digest of the work that a mark would be given for."""
        return self.results[student].basis.get(self.question.cell.id, "")

    def version(self, student: str) -> str:
        """Changes with the work and with its mark, so a save can tell that it would hide either."""
        mark = self.marks[student]
        state = digest(repr((mark.score, mark.comment, mark.waiting, mark.batch)))
        return f"{self.basis(student)}.{state}"

    def extra_credit(self, student: str) -> float | None:
        """What Formgrader has added, which marking leaves alone."""
        return self._rows[student].extra_credit

    def write(self, marks: Mapping[str, ManualMark], actor: str, action: str) -> None:
        """Put marks in nbgrader's tables, and in the log with those that they replace."""
        grades = [
            {"row": self._rows[s].grade, "manual_score": m.score, "needs_manual_grade": m.waiting}
            for s, m in marks.items()
        ]
        comments = [
            {"row": self._rows[s].comment, "manual_comment": m.comment or None}
            for s, m in marks.items()
            if m.comment != self.marks[s].comment
        ]
        for table, rows in ((_GRADES, grades), (_COMMENTS, comments)):
            if rows:
                self.db.execute(table.update().filter_by(id=sa.bindparam("row")), rows)
        self._log({s: (self.marks[s], mark) for s, mark in marks.items()}, actor, action)
        self.marks |= marks

    def undo(self, batch: str, actor: str) -> list[str]:
        """Put back what a save replaced, wherever it still stands. Gives those students."""
        students = {
            student for student, mark in self.marks.items() if batch and mark.batch == batch
        }
        saves = MARK_LOG.select().filter_by(**self.key, action="marked")
        earlier = {}
        for row in self.db.execute(saves.where(MARK_LOG.c.after.contains(batch, autoescape=True))):
            if row.student in students:
                before, saved = read_mark(row.before), read_mark(row.after)
                now, auto = self.marks[row.student], self._rows[row.student].auto_score
                # With no earlier score, the grader's counts if it has one. An earlier score waits
                # if it waited then, or if the work has changed since.
                waiting = auto is None if before.score is None else before.waiting or now.waiting
                # A comment that was edited in Formgrader since the save stays.
                comment = before.comment if now.comment == saved.comment else now.comment
                before = replace(before, waiting=waiting, comment=comment)
                earlier[row.student] = self._rescored(row.student, before)
        self.write(earlier, actor, "undone")
        return list(earlier)

    def set_rubric(self, rubric: Rubric, actor: str) -> int:
        """Store it, and rescore the answers that have its ticks. Gives how many scores moved."""
        if rubric != self.rubric:
            upsert(self.db, RUBRICS, [self.key | {"rubric": asdict(rubric)}])
            self.rubric = rubric
            self._score.cache_clear()
        moved = {s: new for s, m in self.marks.items() if (new := self._rescored(s, m)) is not m}
        self.write(moved, actor, "rescored")
        return len(moved)

    def history(self, student: str) -> list[Event]:
        """What has happened to one answer's mark, newest first."""
        query = MARK_LOG.select().filter_by(**self.key, student=student)
        rows = self.db.execute(query.order_by(MARK_LOG.c.id.desc()))
        return [
            Event(r.time, r.actor, r.action, *map(read_mark, (r.before, r.after))) for r in rows
        ]

    def _follow_master(self) -> None:
        rubric, master = self.rubric, self.question.criteria
        if [replace(criterion, id="") for criterion in rubric.from_master] != master:
            in_use = {name for mark in self.marks.values() for name in mark.met}
            rubric = rubric.following(master, in_use)
        self.set_rubric(rubric, THE_MASTER)

    def _rescored(self, student: str, mark: ManualMark) -> ManualMark:
        score = mark.score if mark.ticks is None else self._score(mark.met, mark.adjustment)
        if score == mark.score or mark.basis != self.basis(student):
            return mark
        return replace(mark, score=score)

    def _log(self, pairs: Mapping[str, Collection[ManualMark]], actor: str, action: str) -> None:
        common = self.key | {"time": now(), "actor": actor, "action": action}
        rows = [
            common | {"student": student, "before": before.to_json(), "after": after.to_json()}
            for student, (before, after) in pairs.items()
        ]
        if rows:
            self.db.execute(MARK_LOG.insert(), rows)

    def _query(self) -> sa.Select[Any]:
        notebooks, submitted = TABLES["submitted_notebook"], TABLES["submitted_assignment"]
        grade, comment = _GRADES.c, _COMMENTS.c
        commented = comment.cell_id.in_(self._cell_ids(self.question.comment_cell))
        return (
            sa.select(submitted.c.student_id, grade.manual_score, comment.manual_comment)
            .add_columns(grade.needs_manual_grade, grade.auto_score, grade.extra_credit)
            .add_columns(grade.id.label("grade"), comment.id.label("comment"))
            .select_from(_GRADES.join(notebooks).join(submitted))
            .outerjoin(_COMMENTS, commented & (comment.notebook_id == grade.notebook_id))
            .where(grade.cell_id.in_(self._cell_ids(self.question.cell)))
        )

    def _cell_ids(self, cell: Cell | None) -> list[str]:
        """nbgrader has a row for a cell as something graded, and another for it as an answer."""
        cells, notebooks, assignments = (TABLES[n] for n in ("base_cell", "notebook", "assignment"))
        query = sa.select(cells.c.id).select_from(cells.join(notebooks).join(assignments))
        query = query.where(assignments.c.name == self.key["assignment"])
        query = query.where(notebooks.c.name == self.question.master.name)
        return list(self.db.scalars(query.where(cells.c.name == cell.name))) if cell else []


def follow_masters(assignment: Assignment, book: Book) -> None:
    """After grading: rescore by what has changed in the masters' rubrics, with no page open."""
    with transaction(book) as db:
        cells = set(db.scalars(sa.select(RUBRICS.c.cell).filter_by(assignment=assignment.name)))
    if cells:
        results = {name: entry.result for name, entry in book.entries(assignment.name).items()}
        with transaction(book) as db:
            for question in (q for cell, q in questions(assignment).items() if cell in cells):
                MarkSheet(db, question, results)


def now() -> str:
    """The time in UTC, in a form that sorts."""
    return datetime.now(UTC).isoformat(timespec="microseconds")
