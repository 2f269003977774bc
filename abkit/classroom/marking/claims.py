"""Who has which answers open. Claims are in the gradebook, so that several servers share them."""

import time

import sqlalchemy as sa

from abkit.classroom.marking.marks import MarkSheet
from abkit.classroom.tables import CLAIMS, upsert

CLAIM_SECONDS = 600


def claimed(sheet: MarkSheet, tab: str) -> dict[str, str]:
    """The marker who has each student's answer open in another tab."""
    query = CLAIMS.select().filter_by(**sheet.key)
    rows = sheet.db.execute(query.where(CLAIMS.c.tab != tab, CLAIMS.c.until > time.time()))
    return {student: row.marker for row in rows for student in row.students}


def claim(sheet: MarkSheet, tab: str, marker: str, students: list[str]) -> None:
    """Hold these answers, in place of those that the tab had."""
    held = {"tab": tab, "marker": marker, "students": students}
    upsert(sheet.db, CLAIMS, [sheet.key | held | {"until": time.time() + CLAIM_SECONDS}])


def give_up(db: sa.Connection, tab: str) -> None:
    """Give up a tab's answers, and forget the claims that have run out."""
    db.execute(CLAIMS.delete().where((CLAIMS.c.tab == tab) | (CLAIMS.c.until < time.time())))
