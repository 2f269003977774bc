"""Load the keys: those that come with abkit, and then a course folder's `keys/`."""

import ast
import hashlib
import importlib
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from abkit.errors import UserError
from abkit.exercises.key import Exercise
from abkit.exercises.private import PrivateDraw
from abkit.materials import KEYS_FOLDER, PACKAGED_KEYS, enclosing_course

_PACKAGE = f"abkit.{PACKAGED_KEYS.name}"
_QUOTED_NUMBER = re.compile(r'"(\w+\.\w+)"')


class Catalogue(Mapping[str, Exercise]):
    """The packaged keys, added to or replaced by those in a course folder's `keys/*.py`.

    A packaged key is imported only when it is asked for. The course's own are all read at once, so
    that a fault in them is never taken for a missing key.
    """

    def __init__(self, course: Path | None) -> None:
        self._course, self._keys = course, dict[str, Exercise]()
        self._own: dict[str, Exercise] = {}
        if course and (folder := course / KEYS_FOLDER).is_dir():
            self._own = _read_files(tuple(key_files(folder)), _package_for(folder))
        for exercise in self._own:
            self._resolve(exercise, ())

    def __getitem__(self, exercise: str) -> Exercise:
        return self._resolve(exercise, ())

    def __iter__(self) -> Iterator[str]:
        return iter(_read_files(tuple(_packaged_numbers()), _PACKAGE) | self._own)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _resolve(self, exercise: str, later: tuple[str, ...]) -> Exercise:
        if exercise in later:
            raise UserError(f"The keys to {', '.join(later)} follow each other in a circle.")
        if exercise not in self._keys:
            key = self._own.get(exercise) or _packaged(exercise)
            if not key and later:
                raise UserError(f"The key to {later[-1]} follows {exercise}, which has no key.")
            if not key:
                raise KeyError(exercise)
            earlier = self._resolve(key.follows_id, (*later, exercise)) if key.follows else None
            if earlier and earlier.personal:
                raise UserError(
                    f"The key to {exercise} cannot follow {earlier.id}, a personal one."
                )
            private = None
            if self._course and callable(key.givens) and not key.public:
                private = PrivateDraw(self._course, exercise, key.givens)
            self._keys[exercise] = replace(key, follows=earlier, private=private)
        return self._keys[exercise]


def load_keys(course: Path | None) -> Mapping[str, Exercise]:
    """The keys for a course folder, or with None the packaged ones alone."""
    return Catalogue(course)


def _packaged(exercise: str) -> Exercise | None:
    """From the files that have its number in quotes."""
    paths = (path for path, numbers in _packaged_numbers().items() if exercise in numbers)
    found = (_read_files((path,), _PACKAGE).get(exercise) for path in paths)
    return next(filter(None, found), None)


@cache
def _packaged_numbers() -> dict[Path, set[str]]:
    def numbers_in(file: Path) -> list[str]:
        return _QUOTED_NUMBER.findall(file.read_text("utf-8"))

    return {p: set().union(*map(numbers_in, _modules(p))) for p in key_files(PACKAGED_KEYS)}


def _modules(path: Path) -> list[Path]:
    return sorted(path.rglob("*.py")) if path.is_dir() else [path]


def local_keys() -> Mapping[str, Exercise]:
    """The keys for a notebook in the working folder. An edited key file is read again."""
    course = enclosing_course(Path.cwd())
    return _cached_keys(course, _contents(course / KEYS_FOLDER) if course else "")


@cache
def _cached_keys(course: Path | None, contents: str) -> Mapping[str, Exercise]:
    return load_keys(course)


def key_digest(course: Path, exercises: Iterable[str]) -> str:
    """Changes with an instructor's keys to these exercises, and files they name, but no comment."""
    folder = course / KEYS_FOLDER
    keys = load_keys(course) if key_files(folder) else {}
    chains = (keys[exercise].chain for exercise in exercises if exercise in keys)
    todo = sorted({key.file for chain in chains for key in chain if not key.packaged})
    code: dict[Path, str] = {}
    for path in todo:
        for file in _modules(path):
            if file not in code:
                code[file] = ast.unparse(ast.parse(file.read_bytes()))
                imported = " ".join(re.findall(r"^ *from \..*", code[file], re.MULTILINE))
                todo += [other for other in key_files(folder) if other.stem in imported]
    source = "".join(code.values())
    data = (
        path for path in sorted(folder.rglob("[!.]*.*")) if path.name in source and path.is_file()
    )
    return hashlib.sha256(b"".join([source.encode(), *map(Path.read_bytes, data)])).hexdigest()


def key_files(folder: Path) -> list[Path]:
    """The files and packages that set `EXERCISES`. A name that starts with `_` is a helper's."""
    packages = (path.parent for path in folder.glob("[!.]*/__init__.py"))
    return sorted([*folder.glob("[!.]*.py"), *packages])


@cache
def _read_files(paths: tuple[Path, ...], package: str) -> dict[str, Exercise]:
    keys: dict[str, Exercise] = {}
    for path in paths:
        where = f"{path.parent.name}/{path.name}"
        try:
            module = _import(path, package)
            found = getattr(module, "EXERCISES", []) if path.name[0] == "_" else module.EXERCISES
            found = [replace(key, file=path) for key in found]
        except Exception as error:
            raise UserError(
                f"{where} must make a list called EXERCISES, but it failed with"
                f" {type(error).__name__}: {error}"
            ) from error
        for key in found:
            if key.id in keys:
                other = keys[key.id].file.name
                raise UserError(f"{where} has a key to {key.id}, and so has {other}. Keep one.")
            keys[key.id] = key
    return keys


def _package_for(folder: Path) -> str:
    """Make the folder a package, so that its files can import each other. An edit renames it."""
    spec = ModuleSpec(f"abkit_keys_{_contents(folder)}", None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
    return spec.name


def _contents(folder: Path) -> str:
    files = [(str(path), path.read_bytes()) for path in sorted(folder.rglob("[!.]*.py"))]
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16]


def _import(path: Path, package: str) -> ModuleType:
    # A cached .pyc would hide an edit that was made within the same second.
    before, sys.dont_write_bytecode = (
        sys.dont_write_bytecode,
        not path.is_relative_to(PACKAGED_KEYS),
    )
    try:
        importlib.invalidate_caches()
        if "." not in path.stem:
            return importlib.import_module(f"{package}.{path.stem}")
        spec = importlib.util.spec_from_file_location(
            f"{package}.{path.stem.replace('.', ' ')}", path
        )
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    finally:
        sys.dont_write_bytecode = before
