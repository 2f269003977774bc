"""Read a master notebook. A cell's nbgrader ID says which exercise it is in, and its role there.

`ex-2-1` is the prompt of exercise 2.1. `ex-2-1-answer` is its answer cell, and so on for each of
`ROLES`. A second cell in one role ends in `-2`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abkit.errors import UserError

ROLES = ("prompt", "givens", "answer", "check", "prose", "rubric", "why")
# Cells that students never receive. In a master each is a task cell of 0 points that is all mark
# scheme, so that even an nbgrader with none of our configuration takes the text out.
SECRET_ROLES = ("rubric", "why")
# All that a released or a graded notebook says about itself.
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_CELL_ID = re.compile(rf"ex-(\w+)-(\w+)(?:-({'|'.join(ROLES)})(?:-\d+)?)?")
_MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)
_REGION = re.compile(
    r"^[^\n]*BEGIN (SOLUTION|MARK SCHEME|HIDDEN TESTS).*?END \1[^\n]*\n?", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Cell:
    """A master's cell. Outside an exercise, `exercise` and `role` are empty."""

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

    @property
    def by_person(self) -> bool:
        """Whether a person marks it."""
        return self.graded and (self.solution or self.task)

    @property
    def blank(self) -> str:
        """The source with its solutions and mark schemes taken out."""
        source, regions = _REGION.subn("", self.source)
        return "" if self.solution and not regions else source.strip("\n")

    @property
    def worked(self) -> str:
        """The source without nbgrader's solution markers."""
        return _MARKER.sub("", self.source).strip("\n")


def to_cell(raw: Any) -> Cell:
    """A cell, from the way a notebook file holds it."""
    nbgrader = raw["metadata"].get("nbgrader", {})
    cell_id = nbgrader.get("grade_id") or raw.get("id", "")
    match = _CELL_ID.fullmatch(cell_id)
    exercise, role = (f"{match[1]}.{match[2]}", match[3] or "prompt") if match else ("", "")
    source = "".join(raw["source"])
    if role in SECRET_ROLES:
        source, nbgrader = _MARKER.sub("", source).strip("\n"), {}
    graded = bool(nbgrader.get("grade") or nbgrader.get("task"))
    points = float(nbgrader.get("points", 0)) if graded else 0
    flags = (bool(nbgrader.get(flag)) for flag in ("solution", "task", "locked"))
    return Cell(cell_id, raw["cell_type"], source, points, exercise, role, graded, *flags)


def read_master(path: Path) -> list[Cell]:
    """A master's cells, in order."""
    try:
        return [to_cell(raw) for raw in json.loads(path.read_bytes())["cells"]]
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
