"""Find each written answer, wherever the student put it. Only an empty one scores 0 unread."""

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from abkit.exercises.cells import Cell, fenced
from abkit.grading.restore import Notebook, Restored
from abkit.workbook.dataflow import parse_cell

# A comment, but not the label on a blank.
_COMMENT = re.compile(r"(?<!\.\.\.  )#(.*)")
# Four words, or a phrase in a script that has no spaces.
_PHRASE = re.compile(r"(?:\S+\s+){3}\S|[^\0-\u2e7f]{8}")
_DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|txt|md|tex|pages|html?|png|jpe?g|heic)", re.IGNORECASE
)


def gather_prose(notebook: Notebook, files: Iterable[Path] = ()) -> Notebook:
    """Make each written answer one cell, with its copies and the text that belongs to it.

    `files` are the student's own, beside the notebook. An empty box points to any documents there.
    """
    cells, repairs = notebook.cells, list(notebook.repairs)
    documents = ", ".join(str(name) for name in files if _DOCUMENT.fullmatch(name.suffix))
    boxes: dict[str, list[int]] = {}
    for index, cell in enumerate(cells):
        if cell.given and cell.given.solution and cell.given.by_person:
            boxes.setdefault(cell.given.id, []).append(index)
    gathered: dict[int, Restored | None] = {}
    for places in boxes.values():
        box = cells[places[0]].given
        if box and box.kind != "code":
            own = [i for place in places for i in (place, *_text_below(cells, place))]
            found = [i for i in own if cells[i].is_work] or _elsewhere(notebook, places[0], box)
            if any(cells[index].given is not box for index in found):
                repairs.append(f"text beside {box.name} was taken as part of that answer")
            as_typed = {i for i in found if i in places or cells[i].kind != "code"}
            texts = (cells[i].source if i in as_typed else fenced(cells[i].source) for i in found)
            source = "\n\n".join(dict.fromkeys(texts))
            if not found and documents:
                source = f"The box is empty. The submission also holds: {documents}"
            gathered |= dict.fromkeys(own)
            gathered[places[0]] = Restored("markdown", source, box, untouched=not source)
    kept = [gathered.get(index, cell) for index, cell in enumerate(cells)]
    return replace(notebook, cells=[cell for cell in kept if cell], repairs=repairs)


def added_near(notebook: Notebook, box: Cell) -> list[str]:
    """What the student wrote in cells of their own, between a code answer's neighbours."""
    cells = notebook.cells
    place = next(index for index, cell in enumerate(cells) if cell.given is box)
    return [cells[i].source for i in _span(cells, place) if cells[i].is_work and not cells[i].given]


def _text_below(cells: list[Restored], place: int) -> list[int]:
    end = next((i for i in range(place + 1, len(cells)) if cells[i].given), len(cells))
    return [index for index in range(place + 1, end) if cells[index].kind == "markdown"]


def _span(cells: list[Restored], place: int) -> range:
    """The cells round a box, as far as another exercise or, with none, another graded cell."""
    box = cells[place].given

    def is_edge(cell: Cell | None) -> bool:
        if cell is None or box is None or cell is box:
            return False
        return cell.exercise != box.exercise if box.exercise else cell.graded or cell.solution

    start = next((i + 1 for i in range(place, -1, -1) if is_edge(cells[i].given)), 0)
    end = next((i for i in range(place, len(cells)) if is_edge(cells[i].given)), len(cells))
    return range(start, end)


def _elsewhere(notebook: Notebook, place: int, box: Cell) -> list[int]:
    """For an empty box: words in its exercise, or else words that name it or are near no box."""
    cells, master = notebook.cells, notebook.master
    given = "\n".join(cell.source + master.released[cell.id] for cell in master.handed_out)
    worded = [i for i, cell in enumerate(cells) if cell.is_students and _own_words(cell, given)]
    boxes = [i for i, c in enumerate(cells) if c.given and c.given.by_person and c.given.solution]
    taken = {index for other in boxes for index in (other, *_text_below(cells, other))}
    span = [index for index in _span(cells, place) if index not in taken]
    near = [i for i in span if i in worded or (cells[i].is_work and _is_next_to(cells, i, place))]
    claimed = {index for other in boxes for index in _span(cells, other)}
    number = re.compile(rf"(?<![\w.]){re.escape(box.exercise or box.name)}(?![\w.]\w|\w)")
    return near or [
        index
        for index in worded
        if not (cells[index].given or index in claimed)
        or any(number.search(words) for words in _own_words(cells[index], given))
    ]


def _is_next_to(cells: list[Restored], index: int, place: int) -> bool:
    """Whether it is an added cell below the box, or a note just above it."""
    between = cells[min(index, place) + 1 : max(index, place)]
    added = cells[index].given is None and not any(cell.given for cell in between)
    return added and (index > place or cells[index].source.lstrip()[:1] in "#\"'")


def _own_words(cell: Restored, given: str) -> list[str]:
    """A cell's text or, in code, its comments and strings that are not among those `given`."""
    tree = parse_cell(cell.source) if cell.kind == "code" else None
    if cell.kind != "code" or (tree is None and cell.given is None):
        return [cell.source] if cell.is_work and cell.source.strip() not in given else []
    constants = (
        node.value for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.Constant)
    )
    texts = [*_COMMENT.findall(cell.source), *(text for text in constants if isinstance(text, str))]
    return [text for text in texts if _PHRASE.search(text[:1000]) and text.strip() not in given]
