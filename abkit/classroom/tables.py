"""What a term needs on record that nbgrader has no column for. It is kept in the same gradebook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import sqlalchemy as sa

from abkit.grading.gradebook import Book

_TABLES = sa.MetaData()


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


@contextmanager
def transaction(book: Book) -> Iterator[sa.Connection]:
    """A transaction on the gradebook, in which these tables exist and have all their columns."""
    with book.transaction() as db:
        _TABLES.create_all(db)
        for table in (ENROLMENTS, COLLECTED):
            stored = {column["name"] for column in sa.inspect(db).get_columns(table.name)}
            for column in (column for column in table.columns if column.name not in stored):
                definition = sa.schema.CreateColumn(column).compile(db)
                db.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
        yield db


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
