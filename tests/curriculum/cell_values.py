"""The variables of a lesson or a master, to compare its results with its prose."""

from functools import cache
from types import SimpleNamespace

from abkit.exercises.cells import read_master
from tests.curriculum.catalogue import LESSONS, master_of
from tests.curriculum.sittings import calculates, lesson_values


def in_lesson(level, cell_id):
    """The variables as one cell of a lesson leaves them."""
    return SimpleNamespace(**lesson_values(level)[cell_id])


@cache
def whole_lesson(level):
    """The variables at the end of a lesson whose sittings build on each other's results."""
    return _run(filter(calculates, read_master(LESSONS[level])))


@cache
def worked(level):
    """The variables that a master's givens and solutions leave."""
    cells = read_master(master_of(level))
    return _run(c for c in cells if c.id in ("setup", "who") or c.role in ("givens", "answer"))


def _run(cells):
    names = {}
    for cell in cells:
        exec(cell.source, names)
    return SimpleNamespace(**names)
