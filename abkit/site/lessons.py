"""A lesson's page."""

import re
from pathlib import Path
from typing import Any

from abkit.exercises.cells import Cell, fenced
from abkit.site.kernel import EXPLORER
from abkit.site.markup import cells_as_blocks, without_sentences
from abkit.site.page import Page, picture_alt
from abkit.site.running import Outputs

_ONE_CALL = re.compile(r"((from|import) .*\n+)*[\w.]+\([^()]*\)")


def lesson_page(path: Path, cells: list[Cell], outputs: Outputs) -> Page:
    """The lesson with its code and what the code gave."""
    page = Page(path.stem, path)
    for place, cell in enumerate(cells):
        if cell.kind == "markdown":
            page.blocks.append(lesson_words(cell.source))
        elif cell.kind == "code" and cell.source.strip():
            if not only_draws(cell.source, outputs[place]):
                page.blocks.append(fenced(cell.source, "ipython3"))
            page.blocks += page.outputs(outputs[place])
    return page


def lesson_words(markdown: str) -> str:
    """A cell's text, for a reader who has no cells to run."""
    text = without_sentences(markdown, r"Shift\W+Enter|\b[Rr]un(ning)?\b[^.]*\bcells?\b")
    return cells_as_blocks(text)


def only_draws(code: str, outputs: list[Any]) -> bool:
    """Whether a cell is just the call for a ready-made figure or explorer."""
    shown = [output.get("data", {}) for output in outputs]
    drawn = any(EXPLORER in data or picture_alt(data) for data in shown)
    return drawn and bool(_ONE_CALL.fullmatch(code.strip()))
