"""Decide what an upgrade does to each file, and then do it."""

import os
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from packaging.version import Version

from abkit import __version__
from abkit.classroom.folders import course_files, enclosing_workbook, workbook_files
from abkit.classroom.upgrading.manifest import Kind, Manifest, digest, has_outputs
from abkit.errors import UserError
from abkit.files import write_whole
from abkit.materials import MATERIALS, PACKAGE, enclosing_course

COPIES_FOLDER = "before-upgrade"


class Step(Enum):
    """What happens to one file."""

    CURRENT = auto()
    ADD = auto()
    REPLACE = auto()
    RETIRE = auto()  # this release no longer has it
    KEEP = auto()  # the user changed it, and this release has not
    KEEP_OUTDATED = auto()  # both have changed it
    HOLD = auto()  # a master that students already have, so that marks depend on it
    LEAVE_OUT = auto()  # the user removed it


@dataclass(frozen=True)
class Plan:
    """`copies` are the files that hold something of the user's, and are copied before they go."""

    folder: Path
    kind: Kind
    manifest: Manifest
    installed: dict[str, Path]
    steps: dict[str, Step]
    copies: list[str]

    def files(self, *steps: Step) -> list[str]:
        """The files that one of these happens to."""
        return [name for name, step in self.steps.items() if step in steps]

    @property
    def changes(self) -> list[str]:
        """The files that it writes or removes."""
        return self.files(Step.ADD, Step.REPLACE, Step.RETIRE)


def plan_upgrade(start: Path, take: Collection[Path] = ()) -> Plan:
    """For the folder that `start` is in. The files in `take` get the installed version anyway."""
    folder, kind = _find(start)
    manifest = Manifest.read(folder, kind)
    if Version(manifest.version) > Version(__version__):
        raise UserError(
            f"{folder} has files from abkit {manifest.version}, and this is {__version__}."
            " Install the newer release."
        )
    installed = workbook_files() if kind == "workbook" else course_files()
    taken = {_place(path, folder, installed) for path in take}
    # An instructor who has none of our masters, or none of our lessons, gets no new ones.
    in_use = {_part(name) for name in manifest.digests if (folder / name).exists()}
    steps, copies = {}, []
    for name in sorted({*manifest.digests, *installed}):
        path, given = folder / name, manifest.digests.get(name)
        new = digest(installed[name]) if name in installed else None
        if not os.path.lexists(path):
            is_new = not given and _part(name) in in_use
            if new and (is_new or name in taken or kind == "workbook"):
                steps[name] = Step.ADD
            elif new and _part(name) in in_use:
                steps[name] = Step.LEAVE_OUT
            continue
        now = digest(path) if path.is_file() else ""
        is_edited = now != given or path.is_symlink()
        if now == new:
            steps[name] = Step.CURRENT
        elif name in taken and now:
            steps[name] = Step.REPLACE
        elif is_edited:
            steps[name] = Step.KEEP if new in (given, None) else Step.KEEP_OUTDATED
        elif students_have(folder, name):
            steps[name] = Step.HOLD
        else:
            steps[name] = Step.REPLACE if new else Step.RETIRE
        if steps[name] in (Step.REPLACE, Step.RETIRE) and (name in taken or has_outputs(path)):
            copies.append(name)
    return Plan(folder, kind, manifest, installed, steps, copies)


def carry_out(plan: Plan) -> Path | None:
    """Upgrade the folder. Gives where the copies are. If it is stopped, it can be run again."""
    folder, copies = plan.folder, None
    if plan.copies:
        (folder / COPIES_FOLDER).mkdir(exist_ok=True)
        copies = Path(tempfile.mkdtemp(prefix=f"{date.today()}-", dir=folder / COPIES_FOLDER))
        for name in plan.copies:
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, copies / name)
    for name in plan.files(Step.ADD):
        write_whole(folder / name, plan.installed[name].read_bytes())
    for name in plan.files(Step.REPLACE):
        mode = (folder / name).stat().st_mode
        write_whole(folder / name, plan.installed[name].read_bytes())
        (folder / name).chmod(mode)
    for name in plan.files(Step.RETIRE):
        (folder / name).unlink()
    current = plan.files(Step.CURRENT, Step.ADD, Step.REPLACE)
    plan.manifest.with_files({name: plan.installed[name] for name in current}).write(folder)
    return copies


def students_have(folder: Path, name: str) -> str:
    """If the file is in an assignment that is released or has work, that assignment's name."""
    top, assignment, *_ = [*PurePosixPath(name).parts, ""]
    students = (
        student for step in ("submitted", "autograded") for student in folder.glob(f"{step}/*")
    )
    places = (parent / assignment for parent in (folder / "release", *students))
    return assignment if top == "source" and any(map(os.path.lexists, places)) else ""


def _find(start: Path) -> tuple[Path, Kind]:
    """abkit's own checkout is a course folder too, but `make learn` puts a workbook in it."""
    if not start.is_dir():
        raise UserError(f"{start} is not a folder.")
    if workbook := enclosing_workbook(start):
        return workbook, "workbook"
    course = enclosing_course(start)
    if course and course != MATERIALS and not (course / PACKAGE.name / "materials.py").exists():
        return course, "course"
    if workbook := enclosing_workbook(start / "workbook"):
        return workbook, "workbook"
    raise UserError(
        f"{start.resolve()} is not in a workbook or a course folder that abkit made."
        " Name one: abkit upgrade DIR"
    )


def _place(path: Path, folder: Path, installed: Collection[str]) -> str:
    """A file's place in the folder, from a path that starts there or in the working folder."""
    spellings = [
        path.as_posix(),
        Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix(),
    ]
    if found := next((name for name in spellings if name in installed), None):
        return found
    raise UserError(f"abkit {__version__} has no file for {path}. Name one as the list shows it.")


def _part(name: str) -> str:
    """Whether a file is among the masters, the lessons, the manual or the settings."""
    return "source" if name.startswith("source/") else PurePosixPath(name).parent.as_posix()
