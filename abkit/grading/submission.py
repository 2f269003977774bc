"""Read a submission's folder. Links are never followed, and sizes are checked before reading."""

import hashlib
import json
import os
import re
import stat
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.parser import parse

from abkit.course import Assignment, is_clutter

MOST_FILES = 1000
# nbgrader's exchange writes these, and `release_feedback` wants them beside the feedback.
TIMESTAMP_FILE, SECRET_FILE = RECEIPTS = "timestamp.txt", "submission_secret.txt"


class NotGradable(Exception):
    """A submission that gets no score. The message is the cause."""


@dataclass(frozen=True)
class Submission:
    """The files in a student's folder, by their relative paths."""

    files: dict[Path, bytes]
    passed_over: list[str]
    student: str = ""

    @cached_property
    def digests(self) -> dict[Path, str]:
        """Each file's SHA-256."""
        return {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}

    @property
    def fingerprint(self) -> str:
        """Changes whenever any of the files does."""
        return self.digest_with("")

    def digest_with(self, version: str) -> str:
        """A digest of a text, and of every file's name and content."""
        files = (os.fsencode(name) + bytes.fromhex(own) for name, own in self.digests.items())
        return hashlib.sha256(version.encode() + b"".join(files)).hexdigest()

    def beside(self, notebook: Path) -> dict[Path, bytes]:
        """The files in a notebook's own folder, by their paths from there."""
        folder = notebook.parent
        return {n.relative_to(folder): c for n, c in self.files.items() if n.is_relative_to(folder)}

    @property
    def receipts(self) -> dict[Path, bytes]:
        """Those that it has."""
        return {name: self.files[name] for name in map(Path, RECEIPTS) if name in self.files}

    @property
    def timestamp(self) -> datetime | None:
        """When it was handed in, in UTC, where that is known."""
        return read_timestamp(self.files.get(Path(TIMESTAMP_FILE), b""))


def read_timestamp(content: bytes) -> datetime | None:
    """The time in a timestamp file, in UTC. An empty one has none."""
    text = content.decode("utf-8-sig", "replace").strip()
    if not text:
        return None
    try:
        clock, _, zone = text.rpartition(" ")
        if re.fullmatch(r"[A-Za-z]+/[\w/+-]+", zone):  # such as America/Los_Angeles
            time = parse(clock).replace(tzinfo=ZoneInfo(zone))
        else:
            time = parse(text, tzinfos=_known_offset)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError, LookupError) as error:
        raise NotGradable(
            f"{TIMESTAMP_FILE} holds {text[:60]!r}, not a time such as 2027-03-01 23:59:00 -0800"
        ) from error


def _known_offset(zone: str | None, offset: int | None) -> Any:
    """dateutil would read a name such as PST as UTC, or as this machine's own zone."""
    if zone and offset is None:
        raise ValueError(zone)
    return offset


def read_submission(assignment: Assignment, student: str, file_mb: float) -> Submission:
    """Everything that a student handed in."""
    folder = assignment.folder("submitted", student)
    if folder.is_symlink() or folder.parent.is_symlink() or not folder.is_dir():
        raise NotGradable("its folder is a link or a file")
    files: dict[Path, bytes] = {}
    passed_over, room = [], file_mb * 2**20
    try:
        for path, status in _walk(folder):
            name = path.relative_to(folder)
            if not stat.S_ISREG(status.st_mode):
                passed_over.append(f"{name} is a link or a special file, and was not opened")
            elif status.st_size <= room:
                files[name] = path.read_bytes()
                room -= status.st_size
            elif name.suffix == ".ipynb":
                raise NotGradable(f"{name} takes the submission over its limit of {file_mb:g} MB")
            else:
                passed_over.append(f"{name} was left out, as it is over the {file_mb:g} MB limit")
    except OSError as error:
        raise NotGradable(f"it cannot be read: {error.strerror}") from error
    return Submission(files, passed_over, student)


def solved(assignment: Assignment) -> Submission:
    """The masters, as if a student had handed them in."""
    masters = assignment.masters
    return Submission({Path(m.path.name): json.dumps(m.document).encode() for m in masters}, [])


def _walk(folder: Path) -> list[tuple[Path, os.stat_result]]:
    """The entries that are not folders or clutter, notebooks first and then the smallest."""
    found, folders = [], [folder]
    for parent in folders:
        for path in parent.iterdir():
            if not is_clutter(Path(path.name)):
                status = path.lstat()
                if stat.S_ISDIR(status.st_mode):
                    folders.append(path)
                else:
                    found.append((path, status))
            if len(found) + len(folders) > MOST_FILES:
                raise NotGradable(f"it holds more than {MOST_FILES:,} files")
    return sorted(found, key=lambda item: (item[0].suffix != ".ipynb", item[1].st_size, item[0]))
