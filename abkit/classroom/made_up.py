"""Made-up students, whose notebooks hold the master's solutions and the keys' known mistakes."""

import json
import random
import re
from collections.abc import Iterator
from typing import Any

from abkit.course import Assignment
from abkit.exercises import Exercise, Function
from abkit.exercises.cells import Cell
from abkit.exercises.samples import mistaken_values, reference_answer
from abkit.files import write_whole
from abkit.workbook.dataflow import binds
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.saved import SavedAnswer

_NAMES = "ada bo cy di eli fay gus hal ivy jo kit lee max nia oz pia quin roy sam tui"
_SLIPS = ((" - ", " + "), ("np.sqrt(", "("), (" / ", " * "))
_GIVING_UP = ("I am not sure.", "I ran out of time for this one.", "See my numbers above.")
_OPENINGS = ("", "", "", "I think this is the main point. ", "**In short.** ", "My answer: ")
_CLOSINGS = (
    *("", "", ""),
    " More data would settle it.",
    " That is good practice.",
    "\n\nThe error of a mean is $s / \\sqrt{n}$, so a larger sample would help.",
    "\n\n- I checked the numbers twice.\n- I am less sure of the last part.",
)


def student_ids(count: int) -> list[str]:
    """IDs that nobody could take for real ones."""
    names = _NAMES.split()
    return [f"made-up-{names[n % len(names)]}{n // len(names) or ''}" for n in range(count)]


def submit(assignment: Assignment, student: str, *, second_thoughts: bool = False) -> None:
    """File a student's notebook under `submitted/`. It is the same on every call.

    With `second_thoughts`, they spoil one answer after it passed its check, so its mark waits.
    """
    released = assignment.course.root / "release" / assignment.name / assignment.master_path.name
    notebook = json.loads(released.read_bytes())
    answers = dict(_answers(assignment, student))
    spoilt, checks = _second_thoughts(assignment, student) if second_thoughts else ({}, {})
    answers |= spoilt
    for raw in notebook["cells"]:
        cell_id = raw["metadata"].get("nbgrader", {}).get("grade_id")
        raw["source"] = answers.get(cell_id, raw["source"])
        if cell_id in checks:
            raw["outputs"] = [checks[cell_id]]
    path = assignment.folder("submitted", student) / assignment.master_path.name
    write_whole(path, json.dumps(notebook, indent=1).encode())


def _answers(assignment: Assignment, student: str) -> Iterator[tuple[str, str]]:
    skill = random.Random(student).uniform(0.55, 0.98)
    rng = random.Random(f"{student} {assignment.name}")
    for cell in assignment.handed_out:
        if not cell.solution:
            continue
        if not cell.exercise:
            yield cell.id, cell.worked.splitlines()[-1].replace(WORKED_EXAMPLE, student)
        elif rng.random() < (1 - skill) / 4:
            continue  # left blank
        elif cell.kind == "markdown":
            yield cell.id, _prose(cell, skill, random.Random(f"{student} {cell.id}"))
        elif rng.random() < skill or cell.exercise not in assignment.keys:
            yield cell.id, cell.worked
        else:
            yield cell.id, _with_a_mistake(cell, assignment.keys[cell.exercise], student, rng)


def _prose(cell: Cell, skill: float, rng: random.Random) -> str:
    """Some of the model answer's sentences, and some padding."""
    sentences = re.split(r"(?<=[.?!])\s+(?=[A-Z*(])", cell.worked)
    kept = [sentence for sentence in sentences if rng.random() < skill - 0.15]
    if not kept or rng.random() > skill + 0.05:
        return rng.choice(_GIVING_UP[: rng.randint(1, len(_GIVING_UP))])
    return rng.choice(_OPENINGS) + " ".join(kept) + rng.choice(_CLOSINGS)


def _second_thoughts(assignment: Assignment, student: str) -> tuple[dict[str, str], dict[str, Any]]:
    """An answer cell with a mistake in it, and the output of a check that saw the right answer."""
    for key in assignment.keys.values():
        cells = {cell.role: cell for cell in assignment.cells if cell.exercise == key.id}
        if _known_mistakes(cells["answer"], key, student):
            right, nothing = reference_answer(key, student), frozenset[str]()
            saved = SavedAnswer(key.id, 1.0, right, nothing, nothing, nothing)
            panel = f"<div class='abkit-panel' {saved.attribute()}>{key.id}: right.</div>"
            output = {"output_type": "display_data", "data": {"text/html": panel}, "metadata": {}}
            spoilt = _with_a_mistake(cells["answer"], key, student, random.Random(student))
            return {cells["answer"].id: spoilt}, {cells["check"].id: output}
    return {}, {}


def _known_mistakes(cell: Cell, key: Exercise, student: str) -> list[tuple[str, Any]]:
    parts = [p for p in key.parts if binds(cell.source, p.name) and not isinstance(p, Function)]
    g = key.solved(student)
    return [(part.name, value) for part in parts for _, value in mistaken_values(part, g)]


def _with_a_mistake(cell: Cell, key: Exercise, student: str, rng: random.Random) -> str:
    if known := _known_mistakes(cell, key, student):
        # The mistakes that a key lists first are the common ones.
        name, value = known[min(rng.randrange(len(known)), rng.randrange(len(known)))]
        return f"{cell.worked}\n{name} = {value!r}"
    right, wrong = rng.choice(_SLIPS)
    return wrong.join(cell.worked.rsplit(right, 1))
