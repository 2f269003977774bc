"""Run a lesson as a reader does who comes back for each sitting with a new kernel."""

from functools import cache

from abkit.exercises.cells import read_master
from tests.curriculum.catalogue import LESSONS


def calculates(cell):
    """Whether it is a code cell that does more than show a figure or an explorer."""
    return cell.kind == "code" and not cell.source.startswith(("figures.", "explorers."))


@cache
def lesson_values(level):
    """What each code cell leaves in its variables. Figures and explorers are not drawn."""
    cells = read_master(LESSONS[level])
    setup = next(cell.source for cell in cells if cell.kind == "code")
    names, after = {}, {}
    for cell in cells:
        if cell.source.startswith("## Sitting"):
            exec(setup, names := {})
        elif calculates(cell):
            exec(cell.source, names)
            after[cell.id] = dict(names)
    return after
