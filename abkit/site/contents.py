"""Decide what of each master is published. Nothing else of a master is read after this."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from abkit.course import Course
from abkit.course.master import CODE_STUB
from abkit.exercises import Exercise
from abkit.exercises.cells import SECRET_ROLES, WHO, Cell, read_master
from abkit.materials import MATERIALS, masters
from abkit.workbook.personal import WORKED_EXAMPLE

_SUMMARY = re.compile(r"summary\([^()]*\)\s*")


@dataclass(frozen=True)
class Sheet:
    """One notebook of an assignment, as the site has it. `name` is its page's.

    `cells` are those that run, and `exercises` those that show, each with its key if it has one.
    """

    name: str
    master: Path
    cells: list[Cell]
    exercises: dict[str, Exercise | None]
    solutions: bool

    @property
    def keys(self) -> list[Exercise]:
        """The keys of the exercises that show."""
        return [key for key in self.exercises.values() if key]


def choose_sheets(
    course: Course, without_solutions: Sequence[str], own_exercises: bool
) -> tuple[list[Sheet], list[str]]:
    """The notebooks to publish, and the names of what was left out as the instructor's own."""
    withheld = {course.assignment(wanted).name for wanted in without_solutions}
    sheets, left_out = [], []
    for assignment in course.assignments():
        if not own_exercises and assignment.name not in masters(MATERIALS):
            left_out.append(assignment.name)  # unread, since it may be a draft
            continue
        for notebook in assignment.masters:
            alone = len(assignment.masters) == 1
            name = assignment.name if alone else f"{assignment.name}/{notebook.name}"
            master, packaged = notebook.path, MATERIALS / notebook.path.relative_to(course.root)
            if not own_exercises and not packaged.is_file():
                left_out.append(name)
                continue
            cells = notebook.cells
            ids = list(dict.fromkeys(cell.exercise for cell in cells if cell.exercise))
            if not own_exercises:
                # The packaged master stands in, so that no output can depend on a private cell.
                master, theirs, cells = packaged, cells, read_master(packaged)
                own = _own(ids, theirs, cells, course.keys)
                left_out += own
                ids = [exercise for exercise in ids if exercise not in own]
            solutions = assignment.name not in withheld
            cells = [_as_published(cell, solutions) for cell in _without_summary(cells)]
            keys = {exercise: _without_secret(course.keys.get(exercise)) for exercise in ids}
            sheets.append(Sheet(name, master, cells, keys, solutions))
    return sheets, left_out


def read_cells(path: Path) -> list[Cell]:
    """A lesson's cells, with their pictures."""
    return [_with_pictures(cell) for cell in read_master(path)]


def _with_pictures(cell: Cell) -> Cell:
    """The cell with each pasted image written into its text."""
    source = cell.source
    for name, bundle in cell.attachments.items():
        for kind, data in bundle.items():
            image = f"data:{kind};base64,{''.join(''.join(data).split())}"
            for spelling in (name, quote(name)):
                source = source.replace(f"attachment:{spelling}", image)
    return replace(cell, source=source)


def _own(
    ids: list[str], theirs: list[Cell], packaged: list[Cell], keys: Mapping[str, Exercise]
) -> list[str]:
    """The exercises that were added or changed, and those that build on one that is not shown."""

    def text(cells: list[Cell], exercise: str) -> list[tuple[str, str]]:
        return [(cell.role, cell.source.strip()) for cell in cells if cell.exercise == exercise]

    def is_public(exercise: str) -> bool:
        key = keys.get(exercise)
        return (
            (key is None or key.packaged)
            and text(theirs, exercise) == text(packaged, exercise)
            and not (key and key.follows and not is_public(key.follows_id))
        )

    return [exercise for exercise in ids if not is_public(exercise)]


def _without_secret(key: Exercise | None) -> Exercise | None:
    """The key with a draw that does not rest on the course's secret, so is no student's."""
    return key and replace(key, private=None)


def _without_summary(cells: list[Cell]) -> list[Cell]:
    """The page has its own line of progress, in place of a closing `summary` and its heading."""
    if not (cells and _SUMMARY.fullmatch(cells[-1].source)):
        return cells
    return [cell for cell in cells[:-1] if cell.name != "closing"]


def _as_published(cell: Cell, solutions: bool) -> Cell:
    if cell.name == WHO and cell.kind == "code":
        return replace(cell, source=f"who = {WORKED_EXAMPLE!r}")
    cell = _with_pictures(replace(cell, source=cell.markers.hidden_tests.replaced(cell.source)))
    # A cell's role counts even where its author forgot nbgrader's flag.
    if cell.role in ("answer", "prose"):
        cell = replace(cell, solution=True)
    if solutions:
        return cell
    if cell.role in SECRET_ROLES:
        return replace(cell, source="")
    return replace(cell, source=cell.with_stub(CODE_STUB if cell.kind == "code" else None))
