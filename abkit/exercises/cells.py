"""Read a master notebook. A cell's nbgrader ID says which exercise it is in, and its role there.

`ex-2-1` is the prompt of exercise 2.1. `ex-2-1-answer` is its answer cell, and so on for each of
`ROLES`. A second cell in one role ends in `-2`. In a plain nbgrader notebook no cell has a role.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from abkit.errors import UserError
from abkit.exercises.regions import NBGRADER_MARKERS, Markers

ROLES = ("prompt", "givens", "answer", "check", "prose", "rubric", "why")
# Cells that students never receive. In a master each is a task cell of 0 points that is all mark
# scheme, so that even an nbgrader with none of our configuration takes the text out.
SECRET_ROLES = ("rubric", "why")
# All that a graded notebook, or a released one that has exercises, says about itself.
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
# The last characters of a notebook that abkit has graded. Stock nbgrader's never end like this.
NOTEBOOK_ENDING = json.dumps(
    {"metadata": NOTEBOOK_METADATA, "nbformat": 4, "nbformat_minor": 5}
).removeprefix("{")
# The name of the cell in which a student enters their ID.
WHO = "who"
CHECK_CALL = re.compile(r"""(?:^|; ?)check\( *["'](\w+\.\w+)["']""", re.MULTILINE)
_CELL_ID = re.compile(rf"ex-(\w+)-(\w+)(?:-({'|'.join(ROLES)})(?:-\d+)?)?")


@dataclass(frozen=True)
class Cell:
    """A master's cell. Outside an exercise, `exercise` and `role` are empty.

    `name` is its ID in its notebook, and `id` its ID in the whole assignment: see `cell_id`.
    """

    id: str
    kind: str
    source: str
    points: float
    exercise: str
    role: str
    graded: bool
    solution: bool
    task: bool
    locked: bool
    name: str = ""
    attachments: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    markers: Markers = field(default=NBGRADER_MARKERS, repr=False)

    @property
    def by_person(self) -> bool:
        """Whether a person marks it."""
        return self.graded and (self.solution or self.task or self.kind != "code")

    @property
    def is_test(self) -> bool:
        """Whether it is one of nbgrader's own test cells, which earns its marks by running."""
        return self.graded and not self.by_person and self.role != "check"

    def with_stub(self, stub: str | None) -> str:
        """The source as students get it, with this in place of each solution."""
        markers = self.markers
        if self.solution and markers.solution.begin not in self.source:
            return stub or ""
        source = markers.solution.replaced(self.source, stub)
        return markers.mark_scheme.replaced(markers.hidden_tests.replaced(source))

    @cached_property
    def blank(self) -> str:
        """The source with its solutions, hidden tests and mark schemes taken out."""
        return self.with_stub(None).strip("\n")

    @property
    def worked(self) -> str:
        """The source without the lines that mark a solution or a mark scheme."""
        markers = self.markers
        return markers.mark_scheme.unmarked(markers.solution.unmarked(self.source)).strip("\n")


def cell_id(assignment: str, notebook: str, name: str) -> str:
    """A cell's ID in an assignment: `problem1/squares`, or only its name if the two are one."""
    return name if notebook == assignment else f"{notebook}/{name}"


def cell_name(exercise: str, role: str = "") -> str:
    """The name of an exercise's prompt, `ex-2-1`, or of its cell in another role."""
    return f"ex-{exercise.replace('.', '-')}-{role}".removesuffix("-")


def checked_in(cells: list[Cell]) -> list[str]:
    """The exercise of each `check` cell, in order."""
    return [cell.exercise for cell in cells if cell.role == "check"]


def to_cells(raw_cells: list[Any], markers: Markers = NBGRADER_MARKERS) -> list[Cell]:
    """Cells, from the way a notebook file holds them."""
    grade_ids = list(map(_grade_id, raw_cells))
    if twice := [name for name, count in Counter(grade_ids).items() if name and count > 1]:
        raise ValueError(f"it has two cells with the ID {twice[0]!r}")
    names: dict[str, None] = {}
    for place, (raw, grade_id) in enumerate(zip(raw_cells, grade_ids, strict=True), 1):
        own = raw.get("id") if raw.get("id") not in {*names, *grade_ids} else None
        names[grade_id or own or f"number {place}"] = None
    pairs = list(zip(raw_cells, names, strict=True))
    has_roles = any(_shows_roles(name, "".join(raw["source"])) for raw, name in pairs)
    return [_to_cell(raw, name, has_roles, markers) for raw, name in pairs]


def _grade_id(raw: Any) -> str:
    """nbgrader's panel leaves an ID on a cell that is made ordinary again, and then ignores it."""
    nbgrader = raw["metadata"].get("nbgrader", {})
    name = nbgrader.get("grade_id") or ""
    used = any(map(nbgrader.get, ("grade", "solution", "task", "locked")))
    return name if used or _CELL_ID.fullmatch(name) else ""


def _shows_roles(name: str, source: str) -> bool:
    """A plain nbgrader notebook may have an ID such as `ex-1-2` too, and mean nothing by it."""
    match = _CELL_ID.fullmatch(name)
    has_our_role = match is not None and match[3] in ("prose", *SECRET_ROLES)
    is_check = name.startswith("ex-") and source.startswith("check(")
    return has_our_role or "abkit.workbook" in source or is_check


def _to_cell(raw: Any, name: str, has_roles: bool, markers: Markers) -> Cell:
    nbgrader = raw["metadata"].get("nbgrader", {})
    match = _CELL_ID.fullmatch(name) if has_roles else None
    exercise, role = (f"{match[1]}.{match[2]}", match[3] or "prompt") if match else ("", "")
    source = "".join(raw["source"])
    if role in SECRET_ROLES:
        source, nbgrader = markers.mark_scheme.unmarked(source).strip("\n"), {}
    graded = bool(nbgrader.get("grade") or nbgrader.get("task"))
    return Cell(
        id=name,
        kind=raw["cell_type"],
        source=source,
        points=float(nbgrader.get("points", 0)) if graded else 0,
        exercise=exercise,
        role=role,
        graded=graded,
        solution=bool(nbgrader.get("solution")),
        task=bool(nbgrader.get("task")),
        locked=bool(nbgrader.get("locked")),
        name=name,
        attachments=raw.get("attachments") or {},
        markers=markers,
    )


def read_master(path: Path) -> list[Cell]:
    """A master's cells, in order."""
    try:
        return to_cells(json.loads(path.read_bytes())["cells"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error}") from error


def titles(cells: list[Cell]) -> dict[str, str]:
    """Each exercise's title, from the heading that opens its prompt."""
    found: dict[str, str] = {}
    for cell in cells:
        if cell.role == "prompt":
            heading = cell.source.partition("\n")[0].lstrip("# ")
            found.setdefault(cell.exercise, heading.removeprefix(cell.exercise).strip())
    return found


def fenced(text: str, language: str = "") -> str:
    """Code or a directive, as a block of Markdown that nothing in `text` can close."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{ticks}{language}\n{text}\n{ticks}"
