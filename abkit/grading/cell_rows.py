"""Bring the gradebook's rows for an assignment's cells in line with its masters.

nbgrader refuses to do that once there are submissions.
"""

import json
from functools import cache
from typing import Any

import sqlalchemy as sa

from abkit.course import Assignment
from abkit.exercises.cells import Cell
from abkit.grading.tables import SET_ASIDE, TABLES, new_id

# For the tables `grade` and `comment`: the row in `base_cell` that each cell's name stands for.
CellRows = dict[str, dict[str, str]]
_CELLS, _SOURCES = TABLES["base_cell"], TABLES["source_cell"]
_KINDS = {"GradeCell": "grade_cells", "TaskCell": "task_cells", "SolutionCell": "solution_cells"}
_BY_PERSON = {"grade": ("manual_score", "extra_credit"), "comment": ("manual_comment",)}


@cache
def select_by(table: sa.Table, *columns: str, among: str = "") -> sa.Select[Any]:
    """Rows by their columns, with `among` one of `cells`.

    Build the statement once: compiling it is slower than executing it.
    """
    query = table.select().filter_by(**{name: sa.bindparam(name) for name in columns})
    return query.where(table.c[among].in_(sa.bindparam("cells"))) if among else query


def find_or_add(db: sa.Connection, table: str, row: dict[str, str], **if_new: Any) -> str:
    """The ID of the row that has these columns."""
    if found := db.execute(select_by(TABLES[table], *row), row).first():
        return found.id
    row = {"id": new_id()} | row
    db.execute(TABLES[table].insert(), row | if_new)
    return row["id"]


def match_masters(
    db: sa.Connection, course_id: str, assignment: Assignment
) -> tuple[str, dict[str, tuple[str, CellRows]]]:
    """Gives the assignment's row and, by each master's name, its own row and those of its cells."""
    if course_id:
        find_or_add(db, "course", {"id": course_id})
    own = find_or_add(db, "assignment", {"name": assignment.name}, course_id=course_id)
    cells = {master.name: master.handed_out for master in assignment.masters}
    for name in cells:
        find_or_add(db, "notebook", {"name": name, "assignment_id": own}, kernelspec="{}")
    notebooks = db.execute(TABLES["notebook"].select().filter_by(assignment_id=own)).all()
    return own, {n.name: (n.id, _match(db, n.id, cells.get(n.name, []))) for n in notebooks}


def cell_type(cell: Cell) -> str:
    """nbgrader's tables have no raw cells."""
    return "code" if cell.kind == "code" else "markdown"


def _match(db: sa.Connection, notebook: str, cells: list[Cell]) -> CellRows:
    wanted: dict[tuple[str, str], dict[str, Any]] = {}
    for cell in cells:
        if cell.graded:
            kind = "TaskCell" if cell.task else "GradeCell"
            wanted[kind, cell.name] = {"max_score": cell.points, "cell_type": cell_type(cell)}
        if cell.solution:
            wanted["SolutionCell", cell.name] = {}
    for row in db.execute(_CELLS.select().filter_by(notebook_id=notebook)).all():
        if (row.type, row.name) not in wanted:
            _set_aside(db, row)
    rows: CellRows = {"grade": {}, "comment": {}}
    for (kind, name), columns in wanted.items():
        own = find_or_add(db, "base_cell", {"name": name, "notebook_id": notebook, "type": kind})
        find_or_add(db, _KINDS[kind], {"id": own}, **columns)
        if columns:
            db.execute(TABLES[_KINDS[kind]].update().filter_by(id=own), columns)
            rows["grade"][name] = own
        if kind != "GradeCell":
            rows["comment"][name] = own
    kept = [cell for cell in cells if cell.graded or cell.solution or cell.locked]
    gone = _SOURCES.c.name.not_in([cell.name for cell in kept])
    db.execute(_SOURCES.delete().filter_by(notebook_id=notebook).where(gone))
    for cell in kept:
        columns = {"cell_type": cell_type(cell), "locked": not cell.solution}
        find_or_add(db, "source_cell", {"name": cell.name, "notebook_id": notebook}, **columns)
    return rows


def _set_aside(db: sa.Connection, cell: Any) -> None:
    """Drop a cell, and keep people's marks and comments on it until it comes back."""
    for kind, columns in _BY_PERSON.items():
        table = TABLES[kind]
        for row in db.execute(table.select().filter_by(cell_id=cell.id)).mappings().all():
            kept = {name: row[name] for name in columns if row[name] is not None}
            if kept:
                where = {"notebook_id": row["notebook_id"], "cell": cell.name, "kind": kind}
                db.execute(SET_ASIDE.insert(), where | {"columns": json.dumps(kept)})
        db.execute(table.delete().filter_by(cell_id=cell.id))
    for table in (TABLES[_KINDS[cell.type]], _CELLS):
        db.execute(table.delete().filter_by(id=cell.id))
