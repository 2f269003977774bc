"""Read the exchange's inbound folder, in which any student can write anything.

nbgrader believes the name and the time that a submission gives, and follows its links with the
instructor's rights. Here the file system says whose it is and when it was last changed.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseAssignment
from nbgrader.utils import find_owner

from abkit.classroom.lateness import time_in
from abkit.classroom.plugin.wrapping import Stock, in_place_of
from abkit.classroom.wording import printable, some
from abkit.grading.submission import TIMESTAMP_FILE

SECONDS_TO_SUBMIT = 60  # nbgrader takes the time first, and then copies the files


@in_place_of(ExchangeCollect, "_path_to_record")
def _record(app: Any, stock: Stock, path: str) -> dict[str, Any]:
    """What cannot be collected gets no student, so it is never taken for anyone's newest work."""
    source = Path(path)
    try:
        record = stock(path)
        if source.is_symlink() or not source.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            problem = "it is not a folder that you can read"
        elif _is_checked(app, source) and (owner := find_owner(path)) != record["username"]:
            problem = f"it was put there by {owner}"
        else:
            return record
    except KeyError:
        problem = "its owner has no account here"
    except (ValueError, OverflowError):
        problem = "its name has no time in it"
    _warn(app, source, f"not collected, as {problem}")
    return {"username": None, "timestamp": datetime.min}


@in_place_of(ExchangeCollect, "init_src")
def _choose_submissions(app: Any, stock: Stock) -> None:
    stock()
    app.src_records = [record for record in app.src_records if record["username"] is not None]


@in_place_of(ExchangeCollect, "do_copy")
def _do_copy(app: Any, stock: Stock, path: str, target: str) -> None:
    """nbgrader applies its own rules to a copy that has only the ordinary files."""
    source, room, left_out = Path(path), 1000 * app.coursedir.max_dir_size, []
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "submission")
        for name, file in _files(path):
            if file is None:
                left_out.append(name.as_posix())
            elif (room := room - os.fstat(file.fileno()).st_size) < 0:
                _warn(app, source, "not collected, as it is over CourseDirectory.max_dir_size")
                return
            else:
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                with (copy / name).open("wb") as written:
                    shutil.copyfileobj(file, written)
        if left_out:
            names = some(sorted(left_out))
            _warn(app, source, f"links, special or unreadable files are left out: {names}")
        if not copy.exists():
            _warn(app, source, "not collected, as it holds no file")
            return
        if _is_checked(app, source):
            _correct_time(app, source, copy)
        stock(str(copy), target)


def _is_checked(app: Any, source: Path) -> bool:
    """The file system tells nothing where students share the instructor's account."""
    return app.check_owner and source.lstat().st_uid != os.getuid()


def _correct_time(app: Any, source: Path, copy: Path) -> None:
    """A student can edit what they submitted, and its timestamp, but cannot set a file's ctime."""
    changed = source.lstat().st_ctime
    for _, folders, names, descriptor in os.fwalk(source):
        times = (os.lstat(name, dir_fd=descriptor).st_ctime for name in folders + names)
        changed = max([changed, *times])
    # Moving or restoring the exchange changes every ctime, and the course's folder's too.
    explained = Path(app.course_path).stat().st_ctime
    if claimed := time_in(copy):
        explained = max(explained, claimed.replace(tzinfo=UTC).timestamp())
    if not claimed or changed > explained + SECONDS_TO_SUBMIT:
        time = f"{datetime.fromtimestamp(changed, UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
        shutil.rmtree(copy / TIMESTAMP_FILE, ignore_errors=True)  # it may be a folder
        (copy / TIMESTAMP_FILE).write_text(time)
        _warn(app, source, f"its timestamp is replaced by {time}, when it last changed")


@in_place_of(ExchangeReleaseAssignment, "init_dest")
def _make_course_folder(app: Any, stock: Stock) -> None:
    """Made later, `feedback/` would change the course folder's ctime, as a restored backup does."""
    stock()
    mode = 0o2771 if app.coursedir.groupshared else 0o711  # as `release_feedback` makes it
    app.ensure_directory(str(Path(app.course_path, "feedback")), mode)


def _warn(app: Any, source: Path, problem: str) -> None:
    app.log.warning("%s", printable(f"{source.name}: {problem}"))


def _files(source: str) -> Iterator[tuple[Path, IO[bytes] | None]]:
    """Each file, open if it is an ordinary one. Its owner can swap it for a link at any moment, so
    it is opened first, through its folder's descriptor, and looked at afterwards."""
    for folder, folders, names, descriptor in os.fwalk(source):
        place = Path(folder).relative_to(source)
        yield from ((place / name, None) for name in folders if Path(folder, name).is_symlink())
        for name in names:
            try:
                file = open(name, "rb", opener=partial(_open, descriptor))  # noqa: SIM115
            except OSError:
                yield place / name, None
                continue
            with file:
                yield place / name, file if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None


def _open(folder: int, name: str, flags: int) -> int:
    return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
