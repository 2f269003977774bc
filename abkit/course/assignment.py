"""An assignment: its masters, their keys, and the folders of those who have handed it in."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from abkit.course.master import Master
from abkit.course.support import files_beside, may_hold_solutions
from abkit.errors import UserError
from abkit.exercises import Exercise
from abkit.exercises.catalogue import key_digest
from abkit.exercises.cells import Cell, checked_in
from abkit.workbook.dataflow import imported_modules

if TYPE_CHECKING:
    from abkit.course.folder import Course


@dataclass(frozen=True)
class Assignment:
    """A folder in `source/`."""

    course: "Course"
    name: str

    @cached_property
    def masters(self) -> list[Master]:
        """Its masters. Beside one that has exercises and the folder's name, the rest are drafts."""
        paths = sorted((self.course.root / "source" / self.name).glob("[!.]*.ipynb"))
        found = [Master(self.course, path) for path in paths]
        return [
            master for master in found if master.name == self.name and master.has_roles
        ] or found

    @property
    def master_path(self) -> Path:
        """Where its first master is."""
        return self.masters[0].path

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells of all its masters."""
        return [cell for master in self.masters for cell in master.cells]

    @cached_property
    def handed_out(self) -> list[Cell]:
        """The cells that students receive."""
        return [cell for master in self.masters for cell in master.handed_out]

    @cached_property
    def keys(self) -> dict[str, Exercise]:
        """The key of each exercise that has a `check` cell, in order."""
        keys: dict[str, Exercise] = {}
        for master in self.masters:
            if twice := keys.keys() & master.keys.keys():
                raise UserError(f"Two notebooks of {self.name} check {min(twice)}.")
            keys |= master.keys
        return keys

    @property
    def checked_in_draft(self) -> list[str]:
        """The exercises that it checks, or none while its master is not even a notebook yet."""
        try:
            return checked_in(self.cells)
        except UserError:
            return []

    @cached_property
    def support_files(self) -> dict[Path, Path]:
        """The files that go with the notebooks, to students and to grading, by relative path."""
        return {name: path for name, path in self._beside.items() if name not in self.held_back}

    @cached_property
    def held_back(self) -> list[Path]:
        """The files beside the masters that may hold their solutions, such as a jupytext pair."""
        code = (m.released[c.id] for m in self.masters for c in m.handed_out if c.kind == "code")
        return self._secret_but_for("\n".join(code))

    @cached_property
    def grading_files(self) -> dict[Path, Path]:
        """The support files, and any held back that a hidden test or a module beside it names."""
        modules = (p.read_text("latin-1") for p in self._beside.values() if p.suffix == ".py")
        secret = self._secret_but_for("\n".join([*(c.source for c in self.cells), *modules]))
        return {name: path for name, path in self._beside.items() if name not in secret}

    def _secret_but_for(self, code: str) -> list[Path]:
        """The files that may hold solutions, given the `code` that has to run with the rest."""
        files = self._beside.items()
        return [name for name, path in files if may_hold_solutions(name, path, self.masters, code)]

    @cached_property
    def _beside(self) -> dict[Path, Path]:
        return files_beside(self.masters)

    @cached_property
    def libraries(self) -> list[str]:
        """The installed modules that its masters import. One beside a master comes before them."""
        own = {Path(name.parts[0]).stem for name in self.grading_files}
        modules = imported_modules(cell.source for cell in self.cells if cell.kind == "code")
        return [name for name in modules if name.partition(".")[0] not in own]

    @cached_property
    def version(self) -> str:
        """Changes with its cells, its data files, and the code of the instructor's keys to it."""
        digest = hashlib.sha256(repr(self.cells).encode("utf-8", "replace"))
        for path in self.grading_files.values():
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        digest.update(key_digest(self.course.root, checked_in(self.cells)).encode())
        return digest.hexdigest()

    def folder(self, step: str, student: str) -> Path:
        """A student's folder in `submitted`, `autograded` or `feedback`."""
        return self.course.root / step / student / self.name

    def students(self) -> list[str]:
        """Whoever has a folder for this assignment in `submitted/`."""
        submitted = self.course.root / "submitted"
        names = sorted(os.listdir(submitted)) if submitted.is_dir() else []  # noqa: PTH208
        visible = (name for name in names if name[0] != ".")
        return [name for name in visible if os.path.lexists(f"{submitted}/{name}/{self.name}")]
