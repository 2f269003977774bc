"""Where the lessons and the masters are: in the package, or in a course folder."""

import sys
from pathlib import Path

from abkit.errors import UserError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries `course/`, `source/` and `release/` inside the package; a checkout, beside it.
MATERIALS = PACKAGE / "_materials" if (PACKAGE / "_materials").is_dir() else PACKAGE.parent
# What students install.
STUDENT_KIT = ("__init__.py", "stats", "simulate", "data", "explorers", "workbook")
CONFIG_FILE = "nbgrader_config.py"
GUARD_FILE = "nbgrader_config.json"
KEYS_FOLDER = "keys"


def enclosing_course(folder: Path) -> Path | None:
    """The course folder that `folder` is in, if any."""
    folder = folder.resolve()
    candidates = (folder, *folder.parents)
    return next((c for c in candidates if (c / CONFIG_FILE).is_file() and masters(c)), None)


def course_root(folder: Path) -> Path:
    """The course folder that `folder` is in. There has to be one."""
    if root := enclosing_course(folder):
        return root
    raise UserError(
        f"{folder} is not a course folder: it has no {CONFIG_FILE} and source/."
        " Make one with `abkit init DIR`."
    )


def masters(root: Path) -> dict[str, Path]:
    """Each assignment's master notebook, by the assignment's name."""
    paths = sorted(root.glob("source/[!.]*/*.ipynb"))
    return {path.stem: path for path in paths if path.stem == path.parent.name}


def lessons(root: Path) -> dict[int, Path]:
    """Each lesson's notebook, by its number."""
    return {int(path.name[0]): path for path in sorted(root.glob("course/[0-9]_*.ipynb"))}


def reading(root: Path) -> list[Path]:
    """The lessons, and the pages that go with them, such as the glossary."""
    return [*lessons(root).values(), *sorted(root.glob("course/*.md"))]


def library_folders() -> list[str]:
    """Where this Python's installed libraries are."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
