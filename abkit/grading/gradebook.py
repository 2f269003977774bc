"""Read and write nbgrader's gradebook, with tables of our own beside nbgrader's.

nbgrader's `Gradebook` commits after every grade, so this goes to its tables directly: one
transaction for each submission.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from abkit.course import Course
from abkit.errors import UserError
from abkit.exercises.cells import NOTEBOOK_ENDING, cell_id
from abkit.grading.result import Result
from abkit.grading.tables import OURS, RESULTS, TABLES

LOCK_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Mark:
    """One graded cell. `waiting` means that it needs a person."""

    auto: float | None
    manual: float | None
    extra: float | None
    waiting: bool

    @property
    def score(self) -> float:
        """As nbgrader counts it: a person's mark overrides the automatic one."""
        mark = self.auto if self.manual is None else self.manual
        return 0 if mark is None else mark + (self.extra or 0)


@dataclass(frozen=True)
class Entry:
    """One student's row for one assignment. Marks and comments are by cell ID; times are UTC."""

    student: str
    result: Result
    timestamp: datetime | None
    marks: dict[str, Mark]
    comments: dict[str, str]


class Book:
    """A course's gradebook, made if it is missing."""

    def __init__(self, course: Course) -> None:
        self.course_id = course.course_id
        self._sqlite = course.db_url.startswith("sqlite")
        options = {"timeout": LOCK_WAIT_SECONDS} if self._sqlite else {}
        self._engine = sa.create_engine(course.db_url, connect_args=options)
        with self.transaction() as db:
            stored = set(sa.inspect(db).get_table_names())
            if not stored >= TABLES.keys():
                _create_nbgrader_tables(db, is_new="assignment" not in stored)
            if not stored >= OURS.tables.keys():
                OURS.create_all(db)
            if db.scalar(sa.select(RESULTS.c.student).limit(1)) is None:
                _refuse_lost_marks(course.root)

    def __enter__(self) -> "Book":
        return self

    def __exit__(self, *error: object) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """All or nothing. It waits for whoever else is writing."""
        try:
            with self._engine.begin() as db:
                if self._sqlite:
                    db.exec_driver_sql("BEGIN IMMEDIATE")
                yield db
        except sa.exc.DatabaseError as error:
            raise UserError(f"The gradebook cannot be used: {error.orig}") from error

    def entries(self, assignment: str, student: str | None = None) -> dict[str, Entry]:
        """What is on record for an assignment: everyone's row, or one student's."""
        with self.transaction() as db:

            def rows(query: sa.Select[Any], who: sa.Column[str]) -> Any:
                query = query if student is None else query.where(who == student)
                return db.execute(query, {"assignment": assignment}).all()

            who = TABLES["submitted_assignment"].c.student_id
            marks: dict[str, dict[str, Mark]] = defaultdict(dict)
            for name, notebook, cell, *columns in rows(_MARKS, who):
                marks[name][cell_id(assignment, notebook, cell)] = Mark(*columns)
            comments: dict[str, dict[str, str]] = defaultdict(dict)
            for name, notebook, cell, comment in rows(_COMMENTS, who):
                comments[name][cell_id(assignment, notebook, cell)] = comment
            times = dict(rows(_TIMES, who))
            results = rows(_RESULTS, RESULTS.c.student)
        return {
            name: Entry(name, Result.from_json(text), times.get(name), marks[name], comments[name])
            for name, text in results
        }


def _refuse_lost_marks(root: Path) -> None:
    """Work that abkit has graded, and a gradebook that knows of none, mean that one was lost."""
    for graded in root.glob("autograded/*/*/*.ipynb"):
        handed_in = root / "submitted" / graded.parent.relative_to(root / "autograded")
        if handed_in.exists() and graded.read_bytes().endswith(NOTEBOOK_ENDING.encode()):
            raise UserError(
                "The gradebook is empty or missing, but autograded/ holds graded work, so marks and"
                " comments may have been lost. Restore gradebook.db from your backup. To start"
                " afresh without them, delete autograded/."
            )


def _create_nbgrader_tables(db: sa.Connection, *, is_new: bool) -> None:
    """With their schema's version, as nbgrader's `Gradebook` records it for `db upgrade`."""
    import nbgrader.api
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    nbgrader.api.Base.metadata.create_all(db)
    if is_new:
        scripts = ScriptDirectory(str(Path(nbgrader.__file__).with_name("alembic")))
        MigrationContext.configure(db).stamp(scripts, "head")


def _per_student(*columns: Any) -> sa.Select[Any]:
    submitted, assignment = TABLES["submitted_assignment"], TABLES["assignment"]
    query = sa.select(submitted.c.student_id, *columns).select_from(submitted.join(assignment))
    return query.where(assignment.c.name == sa.bindparam("assignment"))


def _per_cell(table: str, *columns: str) -> sa.Select[Any]:
    # Joined on cell and notebook together, as that pair is all that nbgrader indexes.
    rows, cells, notebooks = TABLES[table], TABLES["base_cell"], TABLES["submitted_notebook"]
    return (
        _per_student(TABLES["notebook"].c.name, cells.c.name, *(rows.c[name] for name in columns))
        .join(notebooks, notebooks.c.assignment_id == TABLES["submitted_assignment"].c.id)
        .join(TABLES["notebook"], TABLES["notebook"].c.id == notebooks.c.notebook_id)
        .join(cells, cells.c.notebook_id == notebooks.c.notebook_id)
        .join(rows, (rows.c.cell_id == cells.c.id) & (rows.c.notebook_id == notebooks.c.id))
    )


_MARKS = _per_cell("grade", "auto_score", "manual_score", "extra_credit", "needs_manual_grade")
_COMMENTS = _per_cell("comment", "manual_comment").where(TABLES["comment"].c.manual_comment != "")
_TIMES = _per_student(TABLES["submitted_assignment"].c.timestamp)
_RESULTS = (
    sa.select(RESULTS.c.student, RESULTS.c.details)
    .where(RESULTS.c.assignment == sa.bindparam("assignment"))
    .order_by(RESULTS.c.student)
)
