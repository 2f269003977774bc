"""Private draws. They rest on the course's secret, and a release stores them for good."""

import secrets
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abkit.errors import UserError
from abkit.files import write_whole
from abkit.materials import private_folder
from abkit.workbook.draws import Draw, StableGenerator
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.variants import SPARE, decode, encode, entry_name, read_variant, visible

MOST_SPARES, FEWEST_SPARES = 1000, 20
SPARE_BYTES = 500_000  # compressed; large draws get fewer spares
MOST_BYTES = 200_000_000


def course_secret(course: Path) -> str:
    """The text that the course's private draws rest on. It is made on first use."""
    path = private_folder(course) / "secret"
    if not path.exists():
        write_whole(path, secrets.token_hex(32).encode())
        path.chmod(0o600)
    return path.read_text()


@dataclass(frozen=True)
class PrivateDraw:
    """One exercise's variants, in one course folder."""

    course: Path
    exercise: str
    draw: Draw

    @property
    def for_key(self) -> Path:
        """The released variants, whole."""
        return private_folder(self.course) / "numbers" / f"{self.exercise}.key.zip"

    @property
    def for_students(self) -> Path:
        """The released variants, without what is kept back for the key."""
        return self.for_key.with_name(f"{self.exercise}.zip")

    @property
    def files(self) -> tuple[Path, Path]:
        """The two files that a release writes."""
        return self.for_key, self.for_students

    @property
    def is_large(self) -> bool:
        """Whether it was released with data, and not just a few numbers, for each student."""
        if not self.for_students.exists():
            return False
        with zipfile.ZipFile(self.for_students) as variants:
            return f"{SPARE}{MOST_SPARES - 1}" not in variants.namelist()

    def variants(self) -> Iterator[Mapping[str, Any]]:
        """Every variant that was released."""
        with zipfile.ZipFile(self.for_key) as variants:
            yield from (decode(variants.read(name)) for name in variants.namelist())

    def values(self, who: str) -> Mapping[str, Any]:
        """What a text was handed; before the release, what it would be."""
        if self.for_key.exists():
            return read_variant(self.for_key, who)
        return decode(encode(self._draw(entry_name(who))))

    def has_changed(self) -> bool:
        """Whether the draw now gives other values than those that were released."""
        with zipfile.ZipFile(self.for_key) as variants:
            names = variants.namelist()[-5:]
            return any(variants.read(name) != encode(self._draw(name)) for name in names)

    def store(self, students: Iterable[str]) -> None:
        """Draw a variant for each student, and the spares."""
        self.for_key.parent.mkdir(exist_ok=True)
        draft = self.for_key.with_suffix(".draft")
        with (
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as whole,
            zipfile.ZipFile(self.for_students, "w", zipfile.ZIP_DEFLATED) as shown,
        ):

            def add(name: str) -> int:
                values = self._draw(name)
                whole.writestr(name, encode(values))
                shown.writestr(name, encode(visible(values)))
                if self.for_students.stat().st_size > MOST_BYTES:
                    raise UserError(f"The numbers of {self.exercise} would take over 200 MB.")
                return shown.getinfo(name).compress_size

            # The practice numbers and the master's must not also be a late student's spare.
            for name in sorted(set(map(entry_name, [*students, "", WORKED_EXAMPLE]))):
                add(name)
            size = 0
            for number in range(MOST_SPARES):
                if number < FEWEST_SPARES or size < SPARE_BYTES:
                    size += add(f"{SPARE}{number}")
        draft.replace(self.for_key)

    def _draw(self, name: str) -> Mapping[str, Any]:
        return self.draw(StableGenerator(f"{course_secret(self.course)} {self.exercise} {name}"))
