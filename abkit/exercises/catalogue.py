"""Find the keys: the course's own, and an instructor's."""

import runpy
from functools import cache
from pathlib import Path

from abkit.errors import UserError
from abkit.exercises import level1, level2, level3, level4, level5
from abkit.exercises.key import Exercise
from abkit.materials import KEYS_FOLDER, enclosing_course

BUILT_IN: dict[str, Exercise] = {
    key.id: key for level in (level1, level2, level3, level4, level5) for key in level.EXERCISES
}


def load_keys(course: Path | None) -> dict[str, Exercise]:
    """The built-in keys, added to or replaced by those in a course folder's `keys/*.py`."""
    keys = dict(BUILT_IN)
    for path in key_files(course):
        try:
            keys.update({key.id: key for key in runpy.run_path(str(path))["EXERCISES"]})
        except Exception as error:
            raise UserError(
                f"{KEYS_FOLDER}/{path.name} must make a list called EXERCISES, but it failed with"
                f" {type(error).__name__}: {error}"
            ) from error
    return keys


def key_files(course: Path | None) -> list[Path]:
    """An instructor's own key files."""
    return sorted((course / KEYS_FOLDER).glob("[!.]*.py")) if course else []


def local_keys() -> dict[str, Exercise]:
    """The keys for a notebook in the working folder. An edited key file is read again."""
    course = enclosing_course(Path.cwd())
    return _cached_keys(course, tuple(path.read_bytes() for path in key_files(course)))


@cache
def _cached_keys(course: Path | None, contents: tuple[bytes, ...]) -> dict[str, Exercise]:
    return load_keys(course)
