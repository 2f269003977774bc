"""What students are handed for one assignment, as one zip in `handout/`."""

import json
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from abkit.classroom.lateness import Deadlines
from abkit.classroom.pages import render
from abkit.classroom.releasing.kit import write_kit
from abkit.course import Assignment
from abkit.exercises import Section
from abkit.files import write_whole, zipped
from abkit.grading.gradebook import Book
from abkit.materials import lessons, reading

_IMPORTS_KIT = re.compile(rb"\b(import|from) +abkit\b")
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^\s():#]+\.(?:ipynb|md))(#[^\s()]*)?\)")


@dataclass(frozen=True)
class Handout:
    """The zip, and the names of the lessons that are not in it."""

    path: Path
    left_out: list[str]


def write_handout(assignment: Assignment, book: Book) -> Handout:
    """Zip the lessons so far, the released assignment, a how-to and, if it is needed, the kit."""
    root, name = assignment.course.root, assignment.name
    released, left_out = root / "release" / name, _later_lessons(assignment)
    work = [path.relative_to(released) for path in sorted(released.rglob("*")) if path.is_file()]
    files = {f"assignment/{path.as_posix()}": (released / path).read_bytes() for path in work}
    pages = {f"lessons/{path.name}": path for path in reading(root) if path not in left_out}
    files |= {place: _relinked(path, {*files, *pages}) for place, path in pages.items()}
    code = [data for place, data in files.items() if place.endswith((".ipynb", ".py"))]
    wheel = None
    if assignment.keys or any(map(_IMPORTS_KIT.search, code)):
        wheel = write_kit(assignment, root / "handout")
        files[wheel.name] = wheel.read_bytes()
    notebooks = [path for path in work if path.suffix == ".ipynb" and len(path.parts) == 1]
    files["README.md"] = render(
        "handout.md.j2",
        name=name,
        wheel=wheel and wheel.name,
        deadlines=Deadlines.load(assignment, book),
        notebooks=[f"`assignment/{path}`" for path in notebooks],
        has_data=len(work) > len(notebooks),
        has_lessons=bool(pages),
        has_checks=bool(assignment.keys),
    )
    handout = root / "handout" / f"{name}.zip"
    write_whole(handout, zipped({f"{name}/{place}": data for place, data in files.items()}))
    return Handout(handout, [path.name for path in left_out])


def _later_lessons(assignment: Assignment) -> list[Path]:
    """Those past its level, and those of another track: `models2_x` is for `models` assignments."""
    root = assignment.course.root
    if re.match(r"[a-z]+\d+_", assignment.name):
        reached = [_track_and_level(assignment.name)]
    else:  # as far as its keys send students
        rereads = [key.reread for key in assignment.keys.values()]
        reached = [_track_and_level(str(s.lesson)) for s in rereads if isinstance(s, Section)]
    level = max((number for _, number in reached), default=0)
    tracks = {_track_and_level(folder.name)[0] for folder in root.glob("source/*")}
    other_tracks = tracks - {"", *(track for track, _ in reached)}
    places = {path: _track_and_level(name) for name, path in lessons(root).items()}
    return [path for path, (track, n) in places.items() if n > level or track in other_tracks]


def _track_and_level(name: str) -> tuple[str, int]:
    """The track and number in a name's first word. With no number it comes first, in no track."""
    word = re.match(r"([^\W\d_]*)(\d+)", name)
    return (word[1], int(word[2])) if word else ("", 0)


def _relinked(page: Path, places: Collection[str]) -> bytes:
    """A lesson whose links lead to where the handout has each page. The rest become plain text."""

    def relink(link: re.Match[str]) -> str:
        label, target, anchor = link.groups("")
        name = posixpath.basename(target)
        if posixpath.normpath(f"lessons/{unquote(target)}") in places:
            return link[0]
        if f"assignment/{unquote(name)}" in places:
            return f"[{label}](../assignment/{name}{anchor})"
        return label

    content = page.read_bytes()
    text = content.decode("utf-8-sig", "surrogateescape")
    if page.suffix == ".md":
        return _LINK.sub(relink, text).encode("utf-8", "surrogateescape")
    try:
        notebook = json.loads(text)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = _LINK.sub(relink, "".join(cell["source"])).splitlines(True)
    except (ValueError, LookupError, TypeError):
        return content  # it is not a notebook, so it has no links
    return json.dumps(notebook, indent=1).encode()
