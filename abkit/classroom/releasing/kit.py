"""The student kit, as a wheel. It is written directly, so releasing needs no network or builder."""

import hashlib
import tempfile
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from wheel.wheelfile import WheelFile

from abkit import __version__
from abkit.course import Assignment, is_clutter
from abkit.exercises.handed_out import handed_out_files
from abkit.files import write_whole
from abkit.materials import PACKAGE, STUDENT_KIT
from abkit.workbook import kit

DISTRIBUTION = "abkit_student"
# Colab has all of these, and its kernel breaks if IPython, ipykernel or ipywidgets is upgraded.
_NEEDS = """
    ipykernel>=6.17 ipython>=7.34 ipywidgets>=7.7 matplotlib>=3.9 numpy>=2.0 pandas>=2.2.2
    scikit-learn>=1.6 scipy>=1.15
"""
_LAB = ("jupyterlab>=4.4,<5", "ipywidgets>=8.1")
_WHEEL = "Wheel-Version: 1.0\nGenerator: abkit\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_kit(assignment: Assignment, folder: Path) -> Path:
    """The wheel in `folder`. It is replaced, under a higher version, only when its content is."""
    files, requirements = _files(assignment), _requirements()
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    digest = hashlib.sha256(f"{hashes}{requirements}".encode()).hexdigest().encode()
    stamp = int(f"{datetime.now(UTC):%Y%m%d%H%M%S}")
    earlier = list(folder.glob(f"{DISTRIBUTION}-*.post*-py3-none-any.whl"))
    for path in earlier:
        if path.read_bytes().endswith(digest):  # a zip ends with its comment
            return path
        stamp = max(stamp, int(path.name.split("-")[1].rpartition("post")[2]) + 1)
    version = f"{__version__}.post{stamp}"
    wheel = folder / f"{DISTRIBUTION}-{version}-py3-none-any.whl"
    heading = f"Metadata-Version: 2.1\nName: {DISTRIBUTION}\nVersion: {version}\n"
    with tempfile.TemporaryDirectory() as scratch:
        with WheelFile(draft := Path(scratch, wheel.name), "w") as archive:
            archive.comment = digest
            for name, data in files.items():
                archive.writestr(name, data)
            archive.writestr(f"{archive.dist_info_path}/METADATA", heading + requirements)
            archive.writestr(f"{archive.dist_info_path}/WHEEL", _WHEEL)
        write_whole(wheel, draft.read_bytes())
    for path in earlier:
        path.unlink()
    return wheel


def _files(assignment: Assignment) -> dict[str, bytes]:
    parts = [PACKAGE / part for part in STUDENT_KIT]
    paths = [path for part in parts for path in (part, *sorted(part.rglob("*"))) if path.is_file()]
    files = {path: path.read_bytes() for path in paths if not is_clutter(path.relative_to(PACKAGE))}
    handed_out = handed_out_files(assignment.course.keys_for_kit(), own=assignment.keys)
    files |= {kit.folder / name: content for name, content in handed_out.items()}
    return {f"abkit/{path.relative_to(PACKAGE).as_posix()}": data for path, data in files.items()}


def _requirements() -> str:
    extras = {"lab": _LAB, "hub": (*_LAB, f"nbgrader=={metadata.version('nbgrader')}")}
    lines = [
        "Summary: What a student needs for the abkit course",
        f"Requires-Python: {metadata.metadata('abkit-course')['Requires-Python']}",
        *(f"Requires-Dist: {need}" for need in _NEEDS.split()),
    ]
    for extra, needs in extras.items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {need}; extra == "{extra}"' for need in needs]
    return "\n".join(lines) + "\n"
