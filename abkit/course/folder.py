"""A course folder, in nbgrader's standard layout."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from traitlets.config import Config

from abkit.course.abkit_toml import SETTINGS_FILE, read_settings
from abkit.course.assignment import Assignment
from abkit.course.nbgrader_settings import read_nbgrader_config
from abkit.errors import UserError
from abkit.exercises import Exercise, load_keys
from abkit.exercises.cells import read_master
from abkit.limits import Limits
from abkit.materials import course_root, gradebook_url, masters

T = TypeVar("T")


class Course:
    """Its settings, keys and assignments."""

    def __init__(self, folder: Path) -> None:
        self.root = course_root(folder)

    @cached_property
    def config(self) -> Config:
        """What `nbgrader_config.py` sets."""
        return read_nbgrader_config(self.root)

    @property
    def db_url(self) -> str:
        """Where the gradebook is."""
        return self.config.CourseDirectory.get("db_url") or gradebook_url(self.root)

    @property
    def course_id(self) -> str:
        """The course's name in the gradebook and in nbgrader's exchange."""
        return self.config.CourseDirectory.get("course_id", "")

    @cached_property
    def keys(self) -> Mapping[str, Exercise]:
        """The keys, the instructor's own among them."""
        return load_keys(self.root)

    def keys_for_kit(self) -> list[Exercise]:
        """The packaged keys, so that one kit lasts the term, and the others once released."""
        keys: dict[str, Exercise] = {}
        for name, master in masters(self.root).items():
            released = sorted((self.root / "release" / name).glob("*.ipynb"))
            for path in released or [master]:
                with suppress(UserError):  # a draft may not even be a notebook yet
                    known = self.keys if released else load_keys(None)
                    exercises = (cell.exercise for cell in read_master(path))
                    keys |= {e: known[e] for e in exercises if e in known}
        return list(keys.values())

    @cached_property
    def limits(self) -> Limits:
        """What one submission may use."""
        limits = self.settings("limits", Limits)
        # A course that has told nbgrader to allow longer for a cell keeps that by default.
        allowed = [
            self.config[step].get("timeout", 0) for step in ("ExecutePreprocessor", "Execute")
        ]
        longest = max(limits.wall_seconds if t is None or t < 0 else t for t in allowed)
        for name in ("cpu_seconds", "waiting_seconds"):
            if getattr(limits, name) == getattr(Limits, name) < longest:
                limits = replace(limits, **{name: longest})
        for name, value in vars(limits).items():
            if not value:
                raise UserError(f"{SETTINGS_FILE}: limits.{name} must be above 0.")
        return limits

    def settings(self, table: str, kind: type[T]) -> T:
        """One table of `abkit.toml`."""
        return read_settings(self.root, table, kind)

    def assignments(self, wanted: str | None = None) -> list[Assignment]:
        """Every assignment, or the one named by its folder, its first word or its level."""
        names = list(masters(self.root))
        if wanted is not None:
            word = Path(wanted).name.casefold()
            found = [name for name in names if name.casefold() == word] or [
                name for name in names if name.casefold().startswith((f"{word}_", f"level{word}_"))
            ]
            if not found:
                known = ", ".join(names)
                raise UserError(f"No assignment is called {wanted!r}. There are: {known}.")
            if len(found) > 1:
                raise UserError(f"{wanted!r} could mean {' or '.join(found)}. Give the full name.")
            names = found
        return [Assignment(self, name) for name in names]

    def assignment(self, wanted: str) -> Assignment:
        """The assignment named by its folder, its first word or its level."""
        return self.assignments(wanted)[0]
