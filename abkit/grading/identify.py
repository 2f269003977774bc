"""Tell, by their content, which of a submission's files are the assignment's notebooks."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from abkit.course import Assignment, Master
from abkit.grading.pictures import Pictures
from abkit.grading.restore import Notebook, exercises_set_by, restore
from abkit.grading.saved_notebook import SavedCell, parse_notebook
from abkit.grading.submission import NotGradable, Submission

# A browser or an LMS may add an ending of its own.
_NOTEBOOK_NAME = re.compile(r".*(\.ipynb(\.txt)?|\.json)", re.IGNORECASE)


@dataclass(frozen=True)
class Identified:
    """The student's copy of each master, restored, with the path of its file."""

    notebooks: list[tuple[Path, Notebook]]
    pictures: Pictures
    repairs: list[str]


def identify(assignment: Assignment, submission: Submission) -> Identified:
    """Find and restore the notebooks. One of several that was not handed in counts as blank."""
    pictures, masters = Pictures(), assignment.masters
    copies: dict[Master, dict[Path, Notebook]] = {master: {} for master in masters}
    faults: dict[Path, str] = {}
    strangers: list[str] = []
    for name, content in submission.files.items():
        if _NOTEBOOK_NAME.fullmatch(name.name) and name not in assignment.support_files:
            try:
                saved = parse_notebook(content, submission.beside(name), pictures)
                if notebook := _closest(name, saved, assignment):
                    copies[notebook.master][name] = notebook
                else:
                    strangers.append(f"{name} is not a copy of {assignment.name}")
            except NotGradable as fault:
                if name.suffix != ".json":
                    faults[name] = f"{name} {fault}"
    # A damaged file may be the real work, so nothing else must be scored in its place.
    asked = [master for master in masters if any(cell.solution for cell in master.cells)]
    unwritten = [m for m in asked if not any(copy.written for copy in copies[m].values())]
    may_be_the_work = unwritten or any(m.name in name.name for name in faults for m in masters)
    work_is_missing = not all(copies.values()) or unwritten == asked
    if (faults and may_be_the_work) or (strangers and work_is_missing) or not any(copies.values()):
        files = ", ".join(map(str, list(submission.files)[:5])) or "nothing"
        causes = [*faults.values(), *strangers, *submission.passed_over]
        raise NotGradable("; ".join(causes) or f"it has no notebook, only {files}")
    repairs = list(submission.passed_over)
    notebooks = [_fullest(master, copies[master], repairs) for master in masters]
    if not any(_attempted(notebook) for _, notebook in notebooks):
        repairs.append("no answer was attempted, so this may be the wrong file")
    return Identified(notebooks, pictures, repairs)


def _closest(name: Path, saved: list[SavedCell], assignment: Assignment) -> Notebook | None:
    """The file, restored as the master that it is most like."""
    restored = [restore(master, saved) for master in assignment.masters]
    best = max(restored, key=lambda one: (_likeness(one), one.master.name == name.stem))
    has_its_name = name.name == best.master.path.name and not best.master.has_roles
    return best if has_its_name or _likeness(best) else None


def _likeness(notebook: Notebook) -> int:
    """How many of its master's cells it has, by ID and by text, or else answers that it sets."""
    master = notebook.master
    own = {c.name for c in master.handed_out if (c.role if master.has_roles else c.graded)}
    saved = [(cell.given, cell.saved) for cell in notebook.cells if cell.saved]
    by_id = len(own & {cell.id for _, cell in saved})
    by_text = sum(
        cell.original.split() == master.released[given.id].split()
        for given, cell in saved
        if given and given.name in own and not given.solution
    )
    if by_id or by_text:
        return by_id + by_text
    named = len(exercises_set_by((cell.source for _, cell in saved), master))
    return named if named > 1 else 0


def _fullest(
    master: Master, copies: dict[Path, Notebook], repairs: list[str]
) -> tuple[Path, Notebook]:
    expected = Path(master.path.name)
    if not copies:
        repairs.append(f"{expected} was not handed in, and counts as blank")
        return expected, replace(restore(master, []), repairs=[])
    fullest = list(copies)
    if not master.has_roles and expected in copies and copies[expected].written:
        fullest = [expected]  # the one that nbgrader would grade
    elif len(copies) > 1:
        most = max(map(_attempted, copies.values()))
        fullest = [name for name, notebook in copies.items() if _attempted(notebook) == most]
    if any(copies[name].written != copies[fullest[0]].written for name in fullest):
        names = " and ".join(map(str, fullest))
        raise NotGradable(f"{names} hold different answers; remove all but the one to grade")
    name = expected if expected in fullest else fullest[0]
    if name != expected:
        repairs.append(f"{name} was recognised by its content")
    if others := [str(other) for other in copies if other != name]:
        repairs.append(f"{name} was graded, and not {', '.join(others)}")
    return name, copies[name]


def _attempted(notebook: Notebook) -> int:
    """How many exercises have work in their answer cells, or have a name set in some other cell."""
    master = notebook.master
    boxes = [cell for cell in master.cells if cell.id in notebook.work]
    added = (cell.source for cell in notebook.cells if cell.is_work and cell.given is None)
    answered = {cell.exercise or cell.id for cell in boxes if cell.role or not master.has_roles}
    return len(answered | exercises_set_by(added, master))
