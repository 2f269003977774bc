"""Put work in `submitted/`. Newer work is never replaced by older, and none is ever deleted."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from abkit.classroom.lateness import handed_in, set_handed_in
from abkit.classroom.lms.matching import without_copy_number
from abkit.classroom.tables import COLLECTED, transaction, upsert
from abkit.classroom.times import to_stored
from abkit.course import Assignment
from abkit.grading.gradebook import Book
from abkit.grading.result import digest
from abkit.grading.staleness import withdraw_stale
from abkit.grading.submission import SECRET_FILE, TIMESTAMP_FILE
from abkit.materials import private_folder

FilingOutcome = Literal["new", "resubmitted", "unchanged", "older", "unreadable"]
Route = Literal["download", "exchange", "by hand"]


@dataclass(frozen=True)
class Receipt:
    """What is known of a submission from the way that it came. Times are UTC."""

    digest: str = ""
    route: Route = "download"
    serial: int = 0  # rises with each upload to Canvas
    late: bool | None = None
    draft: bool | None = None
    prefix: str = ""  # how the LMS began the name of the file that holds the work
    upload: str = ""  # the rest of that name
    came: datetime | None = None  # by the LMS or the exchange; `--handed-in` does not change it
    filed: datetime | None = None
    names: str = ""  # a digest of the names that its files came under


def receipts(assignment: Assignment, book: Book) -> dict[str, Receipt]:
    """The receipt for each folder in `submitted/` that has one."""
    names = [column.name for column in fields(Receipt)]
    with transaction(book) as db:
        rows = db.execute(COLLECTED.select().filter_by(assignment=assignment.name)).mappings()
        return {
            row["student"]: Receipt(**{n: row[n] for n in names if row[n] is not None})
            for row in rows
        }


@contextmanager
def open_filer(assignment: Assignment, book: Book) -> Iterator["Filer"]:
    """However the collection ends, it is recorded, and work that was replaced loses its score."""
    with tempfile.TemporaryDirectory(dir=private_folder(assignment.course.root)) as scratch:
        filer = Filer(assignment, receipts(assignment, book), Path(scratch))
        try:
            yield filer
        finally:
            rows = [
                asdict(r) | {"assignment": assignment.name, "student": s, "late": bool(r.late)}
                for s, r in filer.receipts.items()
            ]
            with transaction(book) as db:
                upsert(db, COLLECTED, rows)
            withdraw_stale(assignment, book)


@dataclass
class Filer:
    """Work is unpacked in `scratch` first, and then moved whole. `notes` are by student."""

    assignment: Assignment
    receipts: dict[str, Receipt]
    scratch: Path
    outcomes: dict[str, FilingOutcome] = field(default_factory=dict)
    notes: list[tuple[str, str]] = field(default_factory=list)

    def file(
        self, student: str, unpacked: Path, new: Receipt, *, insist: bool = False
    ) -> FilingOutcome:
        """File a folder, unless newer work is there. With `insist`, it counts as the newest."""
        folder = self.assignment.folder("submitted", student)
        now = to_stored(datetime.now(UTC))
        new = replace(
            new, digest=_content_digest(unpacked), names=_names_digest(unpacked), filed=now
        )
        old = self.receipt(student)
        outcome: FilingOutcome
        if not folder.exists():
            outcome = "new"
        elif new.digest == old.digest and old.names in ("", new.names):
            outcome = "unchanged"
        elif insist or self._is_newer(student, new, old):
            outcome = "resubmitted"
            self.notes.append((student, f"earlier work is kept in {self.set_aside(student)}"))
        else:
            outcome = "older"
        if outcome == "unchanged":
            shutil.rmtree(unpacked)
            self._refresh(student, new, old)
        elif outcome == "older":
            kept = self._kept(student, new.digest) or self._keep(student, unpacked, new.digest)
            note = f"this is not known to be newer than what is filed, so it is kept in {kept}"
            self.notes.append((student, note))
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            unpacked.rename(folder)
            # Feedback goes back to the LMS under the names that the LMS last gave.
            named = new if new.prefix else old
            self.receipts[student] = replace(
                new, serial=max(new.serial, old.serial), prefix=named.prefix, upload=named.upload
            )
            if new.came and new.route != "exchange":
                set_handed_in(self.assignment, student, new.came.replace(tzinfo=UTC))
        self.outcomes[student] = outcome
        return outcome

    def receipt(self, student: str) -> Receipt:
        """For what is filed now. Where the record says nothing, the folder's own files do."""
        folder = self.assignment.folder("submitted", student)
        known = self.receipts.get(student, Receipt())
        if known.filed or not folder.is_dir():
            return known
        changed = max(path.lstat().st_mtime for path in [*folder.iterdir()] or [folder])
        known = replace(known, filed=to_stored(datetime.fromtimestamp(changed, UTC)))
        if (folder / SECRET_FILE).exists():
            return replace(known, digest=_content_digest(folder), route="exchange")
        return replace(known, digest=known.digest or _content_digest(folder))

    def set_aside(self, student: str) -> Path:
        """Take a student's work out of `submitted/`. Gives where it is kept."""
        for made_from_it in ("autograded", "feedback"):
            shutil.rmtree(self.assignment.folder(made_from_it, student), ignore_errors=True)
        folder = self.assignment.folder("submitted", student)
        return self._keep(student, folder, self.receipt(student).digest)

    def _is_newer(self, student: str, new: Receipt, old: Receipt) -> bool:
        recorded, seen = handed_in(self.assignment, student), self._kept(student, new.digest)
        if new.route != old.route:
            # The routes share no order, so the new work must have come after the old was filed.
            since = old.came or max(filter(None, [old.filed, recorded]))
            return not seen and new.came is not None and new.came > since
        if new.came and (before := old.came or recorded) and new.came != before:
            return new.came > before
        if new.serial and old.serial not in (0, new.serial):
            return new.serial > old.serial
        return not seen

    def _refresh(self, student: str, new: Receipt, old: Receipt) -> None:
        """The same work again, of which the LMS may now say more."""
        if 0 < new.serial < old.serial or new.route == "by hand":
            return
        news = {name: value for name, value in vars(new).items() if value not in (None, "")}
        news |= {"serial": max(new.serial, old.serial), "filed": old.filed}
        self.receipts[student] = replace(old, **news)
        given_by_a_person = handed_in(self.assignment, student) not in (None, old.came)
        if new.came and new.route != "exchange" and not given_by_a_person:
            set_handed_in(self.assignment, student, new.came.replace(tzinfo=UTC))

    def _kept(self, student: str, digest: str) -> Path | None:
        copies = self._earlier(student).glob(f"*-{digest}")
        return next((copy.relative_to(self.assignment.course.root) for copy in copies), None)

    def _earlier(self, student: str) -> Path:
        root = self.assignment.course.root
        return private_folder(root) / "earlier" / student / self.assignment.name

    def _keep(self, student: str, folder: Path, digest: str) -> Path:
        root, earlier = self.assignment.course.root, self._earlier(student)
        earlier.mkdir(parents=True, exist_ok=True)
        number = 1 + max((int(p.name[:3]) for p in earlier.glob("[0-9]" * 3 + "-*")), default=0)
        return folder.rename(earlier / f"{number:03}-{digest}").relative_to(root)


def _files(folder: Path) -> list[Path]:
    return [
        path for path in folder.rglob("*") if path.is_file() and path != folder / TIMESTAMP_FILE
    ]


def _content_digest(folder: Path) -> str:
    """Tells one submission's contents from another's, whatever its files are called."""
    digests = []
    for path in _files(folder):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def _names_digest(folder: Path) -> str:
    """Changes with a name that matters to grading. A notebook's does not, nor a copy's number."""
    others = (path for path in _files(folder) if path.suffix != ".ipynb")
    return digest(*sorted(without_copy_number(path).name for path in others))
