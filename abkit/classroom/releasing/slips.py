"""Slips in a master that would leak a solution, mislead a student or lose a mark."""

import math
import re
from collections.abc import Iterable, Iterator
from numbers import Real

from abkit.course import Assignment, Master
from abkit.errors import UserError
from abkit.exercises import Exercise
from abkit.exercises.cells import CHECK_CALL, ROLES, Cell, cell_name, checked_in
from abkit.exercises.proving import check_reference
from abkit.workbook.dataflow import binds

_NUMBER = re.compile(r"(?<![\w.])(\d{1,3}(?:,\d{3})+|\d*\.?\d+(?:e-?\d+)?)(?:[\w.]*?\b)( ?%)?")


def check_masters(assignment: Assignment) -> None:
    """Stop at the first slip."""
    _check_numbering(assignment)
    for master in assignment.masters:
        slips = [f"the cell {c.name} {slip}" for c in master.cells for slip in _in_cell(c, master)]
        if slip := next(iter(slips), None) or next(_in_exercises(master), None):
            raise UserError(f"{master.path.name}: {slip}.")


def _check_numbering(assignment: Assignment) -> None:
    """One number has one key, which would mark both of two different exercises."""
    own = _answer_code(assignment.cells)
    for other in assignment.course.assignments() if own else ():
        is_readable = other.name != assignment.name and other.checked_in_draft
        theirs = _answer_code(other.cells) if is_readable else {}
        for exercise in own.keys() & theirs.keys():
            key = assignment.course.keys.get(exercise)
            if key and not key.packaged and own[exercise] != theirs[exercise]:
                raise UserError(
                    f"{other.name} has an exercise {exercise} too, and the key in {key.file.name}"
                    " would mark both. Give yours a number of its own, such as 6.1."
                )


def _answer_code(cells: list[Cell]) -> dict[str, list[str]]:
    answers = [cell for cell in cells if cell.role == "answer"]
    return {e: [cell.worked for cell in answers if cell.exercise == e] for e in checked_in(cells)}


def _in_cell(cell: Cell, master: Master) -> Iterator[str]:
    markers, config = cell.markers, master.course.config
    if master.has_roles and cell.name.startswith("ex-") and not cell.role and not cell.is_test:
        yield f"should have an ID like ex-6-1, or one that ends in one of {', '.join(ROLES)}"
    if cell.role in ("answer", "prose") and not cell.solution:
        yield "would be handed out with its answer. Make it an answer cell in Create Assignment"
    for step, region, allowed, kind in (
        ("ClearSolutions", markers.solution, cell.solution, "an answer cell"),
        ("ClearHiddenTests", markers.hidden_tests, cell.graded, "a test cell"),
        ("ClearMarkScheme", markers.mark_scheme, cell.task, "a task cell"),
    ):
        if (
            region.begin in cell.source
            and not allowed
            and config[step].get("enforce_metadata", True)
        ):
            yield f"has {region.begin}, and is not {kind}"
    if cell.role == "check":
        code = [line for line in cell.source.splitlines() if line.strip()[:1] not in ("", "#")]
        if not cell.graded or cell.by_person:
            yield "should be of the type Autograder tests"
        elif len(code) != 1 or CHECK_CALL.findall(code[0]) != [cell.exercise]:
            yield (
                f'should hold check("{cell.exercise}") and nothing else. Put asserts and hidden'
                " tests in a test cell of their own, or hidden cases in the key"
            )
    elif cell.is_test and master.has_roles and (call := CHECK_CALL.search(cell.source)):
        yield f"calls check, so its ID should be {cell_name(call[1], 'check')}"
    if master.has_roles and cell.task and not cell.points:
        yield "is a task of 0 points. If it is a rubric, give it an ID like ex-6-1-rubric"


def _in_exercises(master: Master) -> Iterator[str]:
    code = [cell for cell in master.handed_out if cell.kind == "code"]
    for key in master.keys.values():
        check = next(i for i, c in enumerate(code) if (c.exercise, c.role) == (key.id, "check"))
        above = [master.released[cell.id] for cell in code[:check]]
        if not any(
            binds(source, "check") or "abkit.workbook import *" in source for source in above
        ):
            yield "no cell above the first check has `from abkit.workbook import check`"
        draws = any(re.search(rf"""numbers\(\s*["']{key.id}["']""", source) for source in above)
        if key.personal and not draws:
            yield f'{key.id} has personal numbers, but no cell calls numbers("{key.id}", who)'
        if draws and not key.personal:
            yield f'a cell calls numbers("{key.id}", who), but that key\'s givens are fixed'
        if key.follows and key.follows_id not in master.keys:
            yield f"the key to {key.id} follows {key.follows_id}, which is not in this notebook"
        yield from _misquoted_givens(key, master)


def _misquoted_givens(key: Exercise, master: Master) -> Iterator[str]:
    """A given that students are never told, while their prompt has another number much like it."""
    if callable(key.givens):
        return
    asked = [cell for cell in master.handed_out if cell.exercise == key.id and not cell.solution]
    prompt = [number for number in _numbers(asked) if str(number) != key.id]
    told = _numbers(master.handed_out)
    check_reference(key)
    known = [float(v) for v in vars(key.solved()).values() if isinstance(v, Real)]
    unexplained = [number for number in prompt if not any(_same(number, value) for value in known)]
    for name, value in key.givens.items():
        is_round = isinstance(value, Real) and value and float(f"{value:.6g}") == value  # not 1/3
        if is_round and not any(_same(n, float(value)) for n in told):
            for number in unexplained:
                alike = number.is_integer() == float(value).is_integer()
                if alike and 0.5 <= number / abs(float(value)) <= 2:
                    yield (
                        f"the key to {key.id} has {name} = {value}, which no cell states, and the"
                        f" prompt has {number:g}. Make the two agree, or state both"
                    )


def _numbers(cells: Iterable[Cell]) -> list[float]:
    text = " ".join(cell.blank for cell in cells).replace("{,}", ",").replace("\\%", "%")
    found = _NUMBER.findall(re.sub(r"(?<=\d)_(?=\d)", "", text))
    return [float(digits.replace(",", "")) / (100 if percent else 1) for digits, percent in found]


def _same(stated: float, value: float) -> bool:
    """Allowing for a sign, for percentage points, and for "3 million"."""
    return any(math.isclose(stated * scale, abs(value)) for scale in (1, 0.01, 100, 1e3, 1e6))
