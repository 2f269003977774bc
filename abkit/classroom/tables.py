"""What a term needs on record that nbgrader has no column for. It is kept in the same gradebook."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from typing import Any
from weakref import WeakSet

import sqlalchemy as sa

from abkit.grading.gradebook import Book

_TABLES = sa.MetaData()
_prepared: WeakSet[Book] = WeakSet()


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(128), primary_key=True)


# A column that is added to a table must allow null: `transaction` adds it to stored gradebooks.

# A name as the roster spelt it, and the other IDs that the student goes by, one a line.
ENROLMENTS = sa.Table(
    "abkit_enrolment",
    _TABLES,
    _key("student"),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("aliases", sa.Text, nullable=False),
    sa.Column("enrolled", sa.Boolean, nullable=False),
    sa.Column("section", sa.Text),
    sa.Column("group_name", sa.Text),
    sa.Column("ta", sa.Text),
)
# The zone that a due date was given in. The date itself is nbgrader's, in UTC.
ZONES = sa.Table("abkit_zone", _TABLES, _key("assignment"), sa.Column("zone", sa.Text))
# nbgrader can only extend a submission that exists.
EXTENSIONS = sa.Table(
    "abkit_extension", _TABLES, _key("assignment"), _key("student"), sa.Column("until", sa.DateTime)
)
SECTION_EXTENSIONS = sa.Table(
    "abkit_section_extension",
    _TABLES,
    _key("assignment"),
    _key("section"),
    sa.Column("until", sa.DateTime),
)
# The members of each team that handed in, one a line.
TEAMS = sa.Table(
    "abkit_team",
    _TABLES,
    _key("assignment"),
    _key("team"),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("members", sa.Text, nullable=False),
    sa.Column("prefixes", sa.JSON, nullable=False),
)
# What exports have sent to the LMS, to tell it later from what a teacher typed there.
EXPORTED = sa.Table(
    "abkit_exported",
    _TABLES,
    _key("assignment"),
    _key("student"),
    sa.Column("grades", sa.JSON, nullable=False),
    sa.Column("lines", sa.JSON, nullable=False),
)
# What was last filed in `submitted/`: a `filing.Receipt`.
COLLECTED = sa.Table(
    "abkit_collected",
    _TABLES,
    _key("assignment"),
    _key("student"),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("serial", sa.BigInteger, nullable=False),
    sa.Column("late", sa.Boolean, nullable=False),
    sa.Column("prefix", sa.Text, nullable=False),
    sa.Column("route", sa.String(16)),
    sa.Column("draft", sa.Boolean),
    sa.Column("upload", sa.Text),
    sa.Column("came", sa.DateTime),
    sa.Column("filed", sa.DateTime),
    sa.Column("names", sa.String(64)),
)


def _question(*, primary_key: bool = False) -> list[sa.Column[str]]:
    names = {"assignment": 128, "cell": 260}
    options = {"primary_key": primary_key, "nullable": False}
    return [sa.Column(name, sa.String(size), **options) for name, size in names.items()]  # type: ignore[arg-type]


# The marking page's rows name a cell and a student, and no row of nbgrader's. So they outlast a
# regrade, and a cell that leaves the master and comes back.
RUBRICS = sa.Table(
    "abkit_rubric",
    _TABLES,
    *_question(primary_key=True),
    sa.Column("rubric", sa.JSON, nullable=False),
)
# Every change to a person's mark. `before` and `after` are each a `ManualMark`.
MARK_LOG = sa.Table(
    "abkit_mark_log",
    _TABLES,
    sa.Column("id", sa.Integer, primary_key=True),
    *_question(),
    sa.Column("student", sa.String(128), nullable=False),
    sa.Column("time", sa.String(32), nullable=False),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("action", sa.String(16), nullable=False),
    sa.Column("before", sa.Text, nullable=False),
    sa.Column("after", sa.Text, nullable=False),
    sa.Index("abkit_mark_log_answer", "assignment", "cell", "student"),
)
# The answers that each browser tab has open, so that no other is offered them.
CLAIMS = sa.Table(
    "abkit_claim",
    _TABLES,
    sa.Column("tab", sa.String(64), primary_key=True),
    *_question(),
    sa.Column("marker", sa.Text, nullable=False),
    sa.Column("students", sa.JSON, nullable=False),
    sa.Column("until", sa.Double, nullable=False),
)


def transaction(book: Book) -> AbstractContextManager[sa.Connection]:
    """A transaction on the gradebook, in which these tables exist and have all their columns."""
    if book not in _prepared:
        with book.transaction() as db:
            _TABLES.create_all(db)
            for table in (ENROLMENTS, COLLECTED):
                stored = {column["name"] for column in sa.inspect(db).get_columns(table.name)}
                for column in (column for column in table.columns if column.name not in stored):
                    definition = sa.schema.CreateColumn(column).compile(db)
                    db.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
        _prepared.add(book)
    return book.transaction()


def upsert(db: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert rows, or update those whose primary key is there already."""
    if not rows:
        return
    dialect = db.dialect.name.replace("mariadb", "mysql")
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if dialect == "mysql":
        db.execute(insert.on_duplicate_key_update({c: insert.inserted[c] for c in rows[0]}), rows)
    else:
        changes = {column: insert.excluded[column] for column in rows[0]}
        db.execute(
            insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows
        )
