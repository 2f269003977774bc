"""Put each submission's marks in the gradebook, and its graded files in `autograded/`."""

import json
import shutil
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from abkit.course import Assignment
from abkit.exercises.cells import Cell
from abkit.files import write_whole
from abkit.grading.cell_rows import find_or_add, match_masters, select_by
from abkit.grading.gradebook import Book, Mark
from abkit.grading.history import Change, Scores, keep_change
from abkit.grading.result import Result
from abkit.grading.tables import RESULTS, SET_ASIDE, TABLES, new_id

ASKED_FOR = "a regrade was asked for"
_GRADES, _COMMENTS = TABLES["grade"], TABLES["comment"]
_SET_TIME = TABLES["submitted_assignment"].update().filter_by(id=sa.bindparam("submission"))


@dataclass(frozen=True)
class Graded:
    """A submission that is ready to record.

    `changed_since_stock` are the cells whose work has changed since stock nbgrader graded it.
    """

    student: str
    result: Result
    timestamp: datetime | None = None
    files: dict[Path, bytes] = field(default_factory=dict)
    changed_since_stock: set[str] = field(default_factory=set)


class Recorder:
    """The one writer. Making it brings the gradebook's cells in line with the masters."""

    def __init__(self, book: Book, assignment: Assignment) -> None:
        self._book, self._assignment = book, assignment
        with book.transaction() as db:
            self._assignment_id, self._notebooks = match_masters(db, book.course_id, assignment)

    def record(self, graded: Graded, cause: str) -> Change | None:
        """Store a submission's result and files. A person's marks are never changed.

        The old files go first and the new ones last, so that a killed run never leaves a graded
        notebook beside another's marks.
        """
        folder = self._assignment.folder("autograded", graded.student)
        shutil.rmtree(folder, ignore_errors=True)
        if graded.result.problem:
            shutil.rmtree(self._assignment.folder("feedback", graded.student), ignore_errors=True)
        change = self._store(graded, cause)
        # The notebooks come last, as they are taken to show that the folder is whole.
        for name in sorted(graded.files, key=lambda name: name.suffix == ".ipynb"):
            write_whole(folder / name, graded.files[name])
        return change

    def _store(self, graded: Graded, cause: str) -> Change | None:
        student, result = graded.student, graded.result
        with self._book.transaction() as db:
            before = self._replace_result(db, student, result)
            if before and cause == ASKED_FOR:  # the work is the same, however it is digested now
                before = replace(before, basis=result.basis)
            if changed := graded.changed_since_stock:
                before = Result(basis={c: d for c, d in result.basis.items() if c not in changed})
            find_or_add(db, "student", {"id": student})
            row = {"assignment_id": self._assignment_id, "student_id": student}
            submission = find_or_add(db, "submitted_assignment", row)
            db.execute(_SET_TIME, {"submission": submission, "timestamp": graded.timestamp})
            old: Scores = {}
            new: Scores = {}
            for master in self._assignment.masters:
                notebook_id, ids = self._notebooks[master.name]
                row = {"assignment_id": submission, "notebook_id": notebook_id}
                notebook = find_or_add(db, "submitted_notebook", row, flagged=False)
                grades = self._rows(db, _GRADES, notebook, ids["grade"])
                comments = self._rows(db, _COMMENTS, notebook, ids["comment"])
                for cell in master.handed_out:
                    if grade := grades.get(cell.name):
                        if grade["needs_manual_grade"] is not None:
                            old |= _score(cell, grade)
                        grade |= _grade(cell, grade, result, before)
                        new |= _score(cell, grade)
                    if cell.name in comments:
                        blank = not (result.problem or cell.task or result.work.get(cell.id))
                        comments[cell.name]["auto_comment"] = "No response." if blank else None
                for table, rows in ((_GRADES, grades), (_COMMENTS, comments)):
                    if rows:
                        db.execute(table.insert(), list(rows.values()))
            old = {} if before and before.problem else old
            new = {} if result.problem else new
            if old or before:
                return keep_change(db, self._assignment.name, student, cause, old, new)
        return None

    def _replace_result(self, db: sa.Connection, student: str, result: Result) -> Result | None:
        row = {"assignment": self._assignment.name, "student": student}
        stored = db.execute(select_by(RESULTS, *row), row).first()
        before = Result.from_json(stored.details) if stored else None
        if before:
            db.execute(RESULTS.delete().filter_by(**row))
            # Keep what a person's marks were given for, where this result says nothing of the cell.
            graded = () if result.problem else {cell.id for cell in self._assignment.cells}
            kept = {cell: digest for cell, digest in before.basis.items() if cell not in graded}
            result = replace(result, basis=kept | result.basis)
        details = {"fingerprint": result.fingerprint, "details": result.to_json()}
        db.execute(RESULTS.insert(), row | details)
        return before

    def _rows(
        self, db: sa.Connection, table: sa.Table, notebook: str, cell_ids: dict[str, str]
    ) -> dict[str, dict[str, Any]]:
        """Take a submission's rows out of a table, with new ones for the cells that had none."""
        own = {"notebook_id": notebook, "cells": list(cell_ids.values())}
        rows = db.execute(select_by(table, "notebook_id", among="cell_id"), own).mappings()
        stored = {row["cell_id"]: dict(row) for row in rows}
        if stored:
            db.execute(table.delete().where(table.c.id.in_(row["id"] for row in stored.values())))
        aside = {"notebook_id": notebook, "kind": table.name}
        back = {}
        for row in db.execute(select_by(SET_ASIDE, *aside), aside).all():
            if row.cell in cell_ids:
                back[row.cell] = json.loads(row.columns)
                db.execute(SET_ASIDE.delete().filter_by(**aside, cell=row.cell))
        empty = dict.fromkeys(table.c.keys()) | {"notebook_id": notebook}
        return {
            name: stored.get(cell_id)
            or empty | {"id": new_id(), "cell_id": cell_id} | back.get(name, {})
            for name, cell_id in cell_ids.items()
        }


def _grade(
    cell: Cell, row: dict[str, Any], result: Result, before: Result | None
) -> dict[str, Any]:
    """A person's mark stays, and waits for another look if it was given for other work."""
    auto = result.automatic_score(cell)
    if (row["manual_score"], row["extra_credit"]) == (None, None):
        return {"auto_score": auto, "needs_manual_grade": auto is None}
    waits = bool(row["needs_manual_grade"]) or (auto, row["manual_score"]) == (None, None)
    if not result.problem:
        other_work = before is not None and before.basis.get(cell.id) != result.basis.get(cell.id)
        other_key = not cell.by_person and row["auto_score"] not in (None, auto)
        waits |= other_work or other_key or (row["manual_score"] or 0) > cell.points
    return {"auto_score": auto, "needs_manual_grade": waits}


def _score(cell: Cell, row: dict[str, Any]) -> Scores:
    mark = Mark(row["auto_score"], row["manual_score"], row["extra_credit"], False)
    return {cell.id: None if row["needs_manual_grade"] else mark.score}
