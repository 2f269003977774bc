"""What a class's marks say about the exercises, the teaching and the students' numbers."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist, correlation, fmean

from abkit.course import Assignment
from abkit.exercises.cells import Cell, titles
from abkit.grading.gradebook import Entry

FEWEST_TO_CORRELATE = 5


@dataclass(frozen=True)
class Correlation:
    """Pearson's r, with Fisher's 95% interval."""

    r: float
    low: float
    high: float


@dataclass(frozen=True)
class Item:
    """One graded cell, over the students whose mark for it is settled.

    `share` is their mean mark over the points on offer. `separation` is the correlation of the mark
    with their automatic marks on the *other* cells; counting its own would flatter it.
    """

    label: str
    title: str
    points: float
    marked: int
    blank: int
    share: float | None
    separation: Correlation | None


@dataclass(frozen=True)
class CommonMistake:
    """A known mistake, and how many students made it."""

    exercise: str
    name: str
    students: int
    reread: str


def labels(cells: list[Cell]) -> dict[str, str]:
    """What to call each cell, by its ID: its exercise, and what it holds if a person marks it."""
    return {
        cell.id: f"{cell.exercise}{_kind(cell)}" if cell.exercise else cell.id for cell in cells
    }


def _kind(cell: Cell) -> str:
    if not cell.by_person:
        return ""
    return " task" if not cell.solution else " code" if cell.kind == "code" else " written"


def items(assignment: Assignment, entries: list[Entry]) -> list[Item]:
    """Each graded cell's difficulty, and how well it separates students."""
    cells = [cell for cell in assignment.cells if cell.graded and cell.points]
    automatic = [cell.id for cell in cells if not cell.by_person]
    names, called, found = titles(assignment.cells), labels(assignment.cells), []
    for cell in cells:
        settled = [entry for entry in entries if not entry.marks[cell.id].waiting]
        marks = [_mark(entry, cell.id) for entry in settled]
        rest = [math.fsum(_mark(e, c) for c in automatic if c != cell.id) for e in settled]
        # Until a person starts, the only settled marks are the zeros of blank answers.
        unstarted = cell.by_person and all(e.marks[cell.id].manual is None for e in entries)
        if unstarted and len(settled) < len(entries):
            marks = rest = []
        found.append(
            Item(
                called[cell.id],
                names.get(cell.exercise, ""),
                cell.points,
                len(settled),
                sum(_is_blank(cell, entry) for entry in entries),
                fmean(marks) / cell.points if marks else None,
                _correlation(marks, rest),
            )
        )
    return found


def _mark(entry: Entry, cell: str) -> float:
    """Without extra credit, which says nothing about the exercise."""
    mark = entry.marks[cell]
    return (mark.auto if mark.manual is None else mark.manual) or 0


def _is_blank(cell: Cell, entry: Entry) -> bool:
    if cell.by_person:
        return not (cell.task or entry.result.work.get(cell.id))
    return not cell.is_test and entry.result.verdicts[cell.exercise].status == "blank"


def _correlation(marks: list[float], rest: list[float]) -> Correlation | None:
    varied = all(max(values) - min(values) > 1e-5 for values in (marks, rest) if values)
    if len(marks) < FEWEST_TO_CORRELATE or not varied:
        return None
    r = correlation(marks, rest)
    if abs(r) >= 1:
        return Correlation(r, r, r)
    z, margin = math.atanh(r), NormalDist().inv_cdf(0.975) / math.sqrt(len(marks) - 3)
    return Correlation(r, math.tanh(z - margin), math.tanh(z + margin))


def common_mistakes(entries: list[Entry]) -> list[CommonMistake]:
    """Commonest first. A student who repeats a mistake within an exercise counts once."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for entry in entries:
        for verdict in entry.result.verdicts.values():
            made = dict.fromkeys(part.mistake for part in verdict.parts if part.mistake)
            counts.update((verdict.exercise, name, verdict.reread) for name in made)
    return [
        CommonMistake(e, name, count, reread) for (e, name, reread), count in counts.most_common()
    ]
