"""List the files in a zip or a folder, within limits, and copy them out."""

import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from abkit.course import is_clutter
from abkit.errors import UserError

MOST_MB = 4096  # unpacked
MOST_ENTRIES = 100_000
_WINDOWS_CLUTTER = ("thumbs.db", "desktop.ini")
# What zipfile raises for a damaged or encrypted entry, and a disk for a name that it cannot hold.
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


@dataclass(frozen=True)
class File:
    """A file in a download. A link has no `open`, as links are never followed."""

    path: Path
    size: int
    open: Callable[[], IO[Any]] | None

    def copy_to(self, target: Path) -> None:
        """Write it out, beside any file that already has the name."""
        assert self.open
        target.parent.mkdir(parents=True, exist_ok=True)
        while target.exists():
            target = target.with_name(f"another-{target.name}")
        with self.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


@contextmanager
def open_download(
    path: Path, most_mb: float = MOST_MB, most_entries: int = MOST_ENTRIES
) -> Iterator[list[File]]:
    """The files in a folder or a zip, or a single file, without what an operating system adds."""
    if path.is_dir():
        yield _checked(path, _in_folder(path), most_mb, most_entries)
    elif path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        file = File(Path(path.name), path.stat().st_size, partial(path.open, "rb"))
        yield _checked(path, iter([file]), most_mb, most_entries)
    else:
        try:
            archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise UserError(f"{path.name} is cut short, damaged or not a zip.") from error
        except UnicodeError as error:
            raise UserError(f"The names in {path.name} are not UTF-8. Unzip it first.") from error
        with archive:
            yield _checked(path, _in_zip(path, archive), most_mb, most_entries)


def _checked(source: Path, files: Iterator[File], most_mb: float, most_entries: int) -> list[File]:
    kept, size = [], 0
    for count, file in enumerate(files, 1):
        size += file.size
        if count > most_entries or size > most_mb * 2**20:
            raise UserError(
                f"{source.name} is over the limit of {most_entries:,} files or {most_mb:,g} MB"
                " unpacked."
            )
        if not is_clutter(file.path) and file.path.name.casefold() not in _WINDOWS_CLUTTER:
            kept.append(file)
    return sorted(kept, key=lambda file: file.path.parts)


def _in_folder(folder: Path) -> Iterator[File]:
    folders = [folder]
    for parent in folders:
        for path in parent.iterdir():
            status, name = path.lstat(), path.relative_to(folder)
            if not stat.S_ISDIR(status.st_mode):
                opener = partial(path.open, "rb") if stat.S_ISREG(status.st_mode) else None
                yield File(name, status.st_size, opener)
            elif not is_clutter(name):
                folders.append(path)


def _in_zip(source: Path, archive: zipfile.ZipFile) -> Iterator[File]:
    for info in archive.infolist():
        name = unicodedata.normalize("NFC", info.filename).replace("\\", "/")
        if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
            raise UserError(f"{source.name} holds {name[:200]!r}, a path that leaves its folder.")
        if Path(name).name and not name.endswith("/"):
            opener = None if stat.S_ISLNK(info.external_attr >> 16) else partial(archive.open, info)
            # On Windows a colon would name a drive or a hidden stream.
            yield File(Path(name.replace(":", "_")), info.file_size, opener)
