"""Where things are: in the package, and in a course folder."""

import re
import sys
from pathlib import Path

from abkit.errors import UserError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries `course/`, `source/` and `release/` inside the package; a checkout, beside it.
MATERIALS = PACKAGE / "_materials" if (PACKAGE / "_materials").is_dir() else PACKAGE.parent
# What students install.
STUDENT_KIT = (
    *("__init__.py", "stats", "simulate", "data", "explorers", "figures", "investigations"),
    *("readouts", "workbook"),
)
CONFIG_FILE = "nbgrader_config.py"
GUARD_FILE = "nbgrader_config.json"
# Beside the graded notebooks' scratch folders: what all of them may read, and none may write.
READ_ONLY = "read-only"
KEYS_FOLDER = "keys"
PACKAGED_KEYS = PACKAGE / "curriculum"


def enclosing_course(folder: Path) -> Path | None:
    """The course folder that `folder` is in, if any. nbgrader needs no configuration, nor do we."""
    folder = folder.resolve()
    configured = (c for c in (folder, *folder.parents) if (c / CONFIG_FILE).is_file())
    holding = (parent.parent for parent in folder.parents if parent.name == "source")
    return next((c for c in (folder, *configured, *holding) if masters(c)), None)


def course_root(folder: Path) -> Path:
    """The course folder that `folder` is in. There has to be one."""
    if root := enclosing_course(folder):
        return root
    raise UserError(
        f"{folder} is not a course folder: it has no notebook in source/ASSIGNMENT/."
        " Make one with `abkit init DIR`."
    )


def gradebook_url(root: Path) -> str:
    """The address of a course's gradebook, whatever characters its path has."""
    path = root / "gradebook.db"
    if not re.search("[?%#]", str(path)):
        return f"sqlite:///{path}"
    from sqlalchemy import URL

    return URL.create("sqlite", database=path.as_uri(), query={"uri": "true"}).render_as_string()


def private_folder(root: Path) -> Path:
    """Where a course keeps what neither students nor git may see."""
    folder = root / ".abkit"
    if not (folder / ".gitignore").exists():
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)  # a stored course may have it already, open to all
        (folder / ".gitignore").write_text("*\n")
    return folder


def masters(root: Path) -> dict[str, Path]:
    """Each assignment's first master notebook, by the assignment's name."""
    paths = root.glob("source/[!.]*/[!.]*.ipynb")
    found: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (path.parent, path.stem != path.parent.name, path)):
        found.setdefault(path.parent.name, path)
    return found


def lessons(root: Path) -> dict[str, Path]:
    """Each notebook in `course/`, by its name, in the order in which they are read."""
    paths = root.glob("course/[!.]*.ipynb")
    return {path.stem: path for path in sorted(paths, key=lambda path: natural_order(path.stem))}


def find_lesson(root: Path, start: int | str) -> Path | None:
    """The lesson whose name starts with this word, as `3_analysis` does with 3."""
    return next((p for n, p in lessons(root).items() if f"{n}_".startswith(f"{start}_")), None)


def natural_order(name: str) -> list[str]:
    """Sorts `2_a` before `10_a`."""
    return [piece.zfill(9) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def reading(root: Path) -> list[Path]:
    """The lessons, and the pages that go with them, such as the glossary."""
    return [*lessons(root).values(), *sorted(root.glob("course/*.md"))]


def library_folders() -> list[str]:
    """Where this Python's installed libraries are."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
