"""The cells and outputs round an answer in a graded notebook, and the files handed in with it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from abkit.classroom.marking.questions import Question
from abkit.exercises.cells import WHO
from abkit.grading.pictures import Pictures
from abkit.grading.safe_html import data_url
from abkit.grading.submission import RECEIPTS, read_submission

MOST_FILES = 20
MOST_FILE_CHARACTERS = 20_000
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Piece:
    """Something to show. `kind` is markdown, code, output, picture (a URL) or file (its name)."""

    kind: str
    text: str
    is_answer: bool = False


def context(question: Question, student: str, *, whole: bool = False) -> list[Piece]:
    """What the student did for a question, or in the `whole` notebook, without their ID's cell."""
    cells = _cells(question, student)
    if not whole:
        cells = _exercise(question, cells) if question.cell.exercise else _near(question, cells)
    return [
        piece
        for cell in cells
        if _name(cell) != WHO and not cell.get("id", "").startswith("rubric-")
        for piece in _pieces(cell, is_answer=_name(cell) == question.cell.name)
    ]


def outputs(question: Question, student: str) -> list[Piece]:
    """What the question's own cell gave when it was graded, or else the figures saved with it."""
    cells = _cells(question, student)
    if (index := _place(question, cells)) is None:
        return []
    saved = [c for c in cells[index + 1 : index + 2] if c.get("id", "").startswith("figures-")]
    return [piece for cell in (cells[index], *saved) for piece in _pieces(cell)][1:]


def other_files(question: Question, student: str) -> list[Piece]:
    """Each file that is not a notebook: its name, and its content if it is text or a picture."""
    assignment, pieces = question.assignment, []
    files = read_submission(assignment, student, assignment.course.limits.file_mb).files
    own = (n for n in files if n.suffix != ".ipynb" and n.name not in RECEIPTS)
    for name in islice((n for n in own if n not in assignment.support_files), MOST_FILES):
        pieces.append(Piece("file", name.as_posix()))
        if path := Pictures().add(files[name]):
            pieces.append(Piece("picture", data_url(path, files[name])))
        elif b"\0" not in files[name]:
            with suppress(UnicodeDecodeError):
                pieces.append(Piece("output", files[name].decode()[:MOST_FILE_CHARACTERS]))
    return pieces


def _cells(question: Question, student: str) -> list[Any]:
    path = question.assignment.folder("autograded", student) / question.master.path.name
    try:
        return json.loads(path.read_bytes())["cells"]
    except FileNotFoundError:  # grading writes it just after the marks
        return []


def _nbgrader(cell: Any) -> Any:
    return cell["metadata"].get("nbgrader", {})


def _name(cell: Any) -> str:
    return _nbgrader(cell).get("grade_id") or cell.get("id", "")


def _place(question: Question, cells: list[Any]) -> int | None:
    return next((i for i, cell in enumerate(cells) if _name(cell) == question.cell.name), None)


def _exercise(question: Question, cells: list[Any]) -> list[Any]:
    """The exercise's code, and whatever the student added to it."""
    roles = {cell.name: cell.role for cell in question.cells}
    places = [index for index, cell in enumerate(cells) if _name(cell) in roles]
    within = cells[places[0] : places[-1] + 1] if places else []
    return [cell for cell in within if roles.get(_name(cell)) in (None, "givens", "answer")]


def _near(question: Question, cells: list[Any]) -> list[Any]:
    """From the graded cell before to the next. A test or a task takes in the answer above it."""
    if (place := _place(question, cells)) is None:
        return []
    graded = [index for index, cell in enumerate(cells) if "points" in _nbgrader(cell)]
    answers = [i for i, cell in enumerate(cells[: place + 1]) if _nbgrader(cell).get("solution")]
    start = min([max([-1, *(i for i in graded if i < place)]) + 1, *answers[-1:]])
    return cells[start : min([len(cells), *(i for i in graded if i > place)])]


def _pieces(cell: Any, *, is_answer: bool = False) -> list[Piece]:
    kind = "code" if cell["cell_type"] == "code" else "markdown"
    pieces = [Piece(kind, "".join(cell["source"]), is_answer)]
    for output in cell.get("outputs", ()):
        if png := output.get("data", {}).get("image/png"):
            pieces.append(Piece("picture", f"data:image/png;base64,{''.join(png)}"))
        else:
            text = "".join(output.get("text", "")) or "\n".join(output.get("traceback", ()))
            pieces.append(Piece("output", _COLOUR_CODE.sub("", text)))
    return pieces
