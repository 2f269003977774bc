"""Keep slow results between builds, in the user's cache folder and never in the site."""

import hashlib
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from abkit.materials import PACKAGE

KEPT_DAYS = 14
_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "sphinx", "sphinx-book-theme")


def folder() -> Path:
    """Where the cache is. It holds solutions, so only its owner may read it."""
    path = user_cache_path("abkit") / "site"
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def entry(*key: object, fill: Callable[[Path], object] = lambda _: None) -> Path:
    """The folder for a key. A new one is filled first, and appears whole or not at all."""
    path = folder() / hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()[:20]
    if not path.is_dir():
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            fill(draft)
            try:
                draft.rename(path)
            except OSError:
                if not path.is_dir():  # otherwise another process has just made the same
                    raise
    path.touch()
    return path


def prune() -> None:
    """Remove the entries that no build has used for a while."""
    for path in folder().iterdir():
        if path.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
            shutil.rmtree(path, ignore_errors=True)


def digest(paths: Iterable[Path]) -> str:
    """Changes with the contents of these files, and of the files in these folders."""
    files = (file for path in paths for file in (path, *sorted(path.rglob("*"))))
    kept = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
    return hashlib.sha256(
        b"".join(hashlib.sha256(f.read_bytes()).digest() for f in kept)
    ).hexdigest()


@cache
def code_version(*parts: str) -> str:
    """Changes with these parts of the package, and with the libraries that they stand on."""
    return " ".join([digest(PACKAGE / p for p in parts), sys.version, *map(version, _LIBRARIES)])
