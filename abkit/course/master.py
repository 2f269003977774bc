"""One master notebook of an assignment, with its header, footer and autotests in place."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abkit.course.autotests import with_autotests
from abkit.course.nbgrader_settings import markers_in
from abkit.errors import UserError
from abkit.exercises import Exercise, Function
from abkit.exercises.cells import SECRET_ROLES, Cell, cell_id, checked_in, to_cells
from abkit.workbook.dataflow import binds

if TYPE_CHECKING:
    from abkit.course.folder import Course

CODE_STUB = "...  # your code here"


@dataclass(frozen=True)
class Master:
    """The instructor's copy of a notebook."""

    course: "Course"
    path: Path

    @property
    def name(self) -> str:
        """Its name in the gradebook."""
        return self.path.stem

    @cached_property
    def document(self) -> Any:
        """The notebook's JSON."""
        config, document = self.course.config, _read(self.path)
        metadata = document["metadata"]
        language = metadata.get("kernelspec", {}).get("language")
        language = language or metadata.get("language_info", {}).get("name") or "python"
        if language.casefold() != "python":
            raise UserError(
                f"{self.path.name} is for a {language} kernel, and abkit runs only Python."
                " Keep that assignment in a course folder that nbgrader grades by itself."
            )
        document["cells"] = [*self._added("header"), *document["cells"], *self._added("footer")]
        return with_autotests(document, self.path, self.course.root, config)

    def _added(self, where: str) -> list[Any]:
        name = self.course.config.IncludeHeaderFooter.get(where)
        return _read(self.course.root / name)["cells"] if name else []

    @cached_property
    def cells(self) -> list[Cell]:
        """Its cells."""
        try:
            cells = to_cells(self.document["cells"], markers_in(self.course.config))
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{self.path.name} cannot be used: {error}.") from error
        for cell in cells:
            try:
                cell.with_stub(None)  # fails if a BEGIN and an END do not match
            except ValueError as error:
                raise UserError(f"{self.path.name}: the cell {cell.name} {error}.") from error
        assignment = self.path.parent.name
        return [replace(cell, id=cell_id(assignment, self.name, cell.name)) for cell in cells]

    @cached_property
    def has_roles(self) -> bool:
        """Whether it has abkit's exercises, and is not a plain nbgrader notebook."""
        return any(cell.role for cell in self.cells)

    @cached_property
    def handed_out(self) -> list[Cell]:
        """The cells that students receive."""
        return [cell for cell in self.cells if cell.role not in SECRET_ROLES]

    @cached_property
    def keys(self) -> dict[str, Exercise]:
        """The key of each exercise that has a `check` cell, in order."""
        checked = checked_in(self.cells)
        words = set(re.findall(r"\w+", " ".join(cell.source for cell in self.cells)))
        for exercise in checked:
            key = self.course.keys.get(exercise)
            if not key or not key.parts:
                raise UserError(f"{self.path.name} checks {exercise}, which has no key in keys/.")
            if checked.count(exercise) > 1:
                raise UserError(f"{self.path.name} has two test cells for {exercise}.")
            if absent := [part.name for part in key.parts if part.name not in words]:
                raise UserError(
                    f"The key to {exercise} in {key.file.name} asks for `{absent[0]}`, which is"
                    f" nowhere in {self.path.name}. If that key is for another assignment, give it"
                    " a number of its own."
                )
        return {exercise: self.course.keys[exercise] for exercise in checked}

    @cached_property
    def released(self) -> dict[str, str]:
        """The source of each cell as students receive it, by its ID."""
        return {cell.id: self._released(cell) for cell in self.handed_out}

    def _released(self, cell: Cell) -> str:
        """An exercise's answers get a line each to fill in, in place of a stub that raises."""
        if cell.kind != "code":
            return cell.with_stub(cell.markers.text_stub)
        if not self.has_roles or not cell.solution:
            return cell.with_stub(cell.markers.code_stub)
        key = self.keys.get(cell.exercise)
        parts = [part for part in key.parts if not isinstance(part, Function)] if key else []
        lines = [f"{p.name} = ...  # {p.label}" for p in parts if binds(cell.source, p.name)]
        source = cell.with_stub(CODE_STUB)
        if lines or cell.blank:
            top_level = re.compile(f"^{re.escape(CODE_STUB)}$", re.MULTILINE)
            return top_level.sub(lambda _: "\n".join(lines), source, 1).strip("\n")
        return source


def _read(path: Path) -> Any:
    try:
        document = json.loads(path.read_bytes())
        return document | {"cells": list(document["cells"]), "metadata": dict(document["metadata"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a readable notebook: {error}") from error
