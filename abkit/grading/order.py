"""The order to run a notebook in: top to bottom, but for answers that were mended out of order."""

import re
from itertools import takewhile

from abkit.exercises import Exercise
from abkit.grading.restore import Restored, is_stub


def running_order(cells: list[Restored], keys: dict[str, Exercise]) -> tuple[list[int], list[str]]:
    """The positions of the code and of each last check, and the exercises whose order changed."""
    checks = last_checks(cells)
    order = [i for i, cell in enumerate(cells) if _runs(cell) or i in checks.values()]
    changed = []
    for exercise, check in checks.items():
        if sequence := _as_it_ran(cells, check, keys[exercise]):
            for slot, index in zip(sorted(map(order.index, sequence)), sequence, strict=True):
                order[slot] = index
            changed.append(exercise)
    return order, changed


def last_checks(cells: list[Restored]) -> dict[str, int]:
    """The position of the check that counts, for each exercise."""
    return {c.master.exercise: i for i, c in enumerate(cells) if c.master and c.role == "check"}


def work_near(cells: list[Restored], check: int) -> list[int]:
    """The student's code on either side of a check, as far as the next cell of another exercise."""
    master = cells[check].master

    def belongs(index: int) -> bool:
        other = cells[index].master
        return other is None or (master is not None and other.exercise == master.exercise)

    above = takewhile(lambda i: belongs(i) and cells[i].role != "givens", range(check, -1, -1))
    near = sorted([*above, *takewhile(belongs, range(check + 1, len(cells)))])
    return [index for index in near if cells[index].is_students and _runs(cells[index])]


def _runs(cell: Restored) -> bool:
    """An untouched stub is passed over: it would wipe an answer that was given in another cell."""
    return cell.kind == "code" and cell.role != "check" and not is_stub(cell)


def _as_it_ran(cells: list[Restored], check: int, key: Exercise) -> list[int]:
    """The cells and their check by execution count, where that could change the answer.

    Counts start again with each kernel, so they are trusted only within one exercise, and a cell
    whose count is above the check's is no evidence either way.
    """
    near, checked = work_near(cells, check), cells[check].ran or 0
    ran = {index: cells[index].ran or 0 for index in near}
    before = sorted((i for i in near if i < check or 0 < ran[i] <= checked), key=ran.__getitem__)
    names = "|".join(part.name for part in key.parts)
    sets = re.compile(rf"\bdef +(?:{names})\b|\b(?:{names})\b[\w ,)\]]{{0,80}}[-+*/]{{0,2}}=(?!=)")
    setters = [i for i in before if ran[i] <= checked and sets.search(cells[i].source)]
    if not checked or setters == sorted(index for index in setters if index < check):
        return []
    return [*before, check, *(index for index in near if index not in before)]
