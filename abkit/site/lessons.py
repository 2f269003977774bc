"""A lesson's page."""

import re
from pathlib import Path

from abkit.exercises.master import Cell
from abkit.site.markup import fence, without_sentences
from abkit.site.page import Page
from abkit.site.running import Outputs

_ONLY_AN_EXPLORER = re.compile(r"explorers\.\w+\([^()]*\)")


def lesson_page(path: Path, cells: list[Cell], outputs: Outputs) -> Page:
    """The lesson with its code and what the code gave."""
    page = Page(path.stem, path)
    for place, cell in enumerate(cells):
        if cell.kind == "markdown":
            page.blocks.append(without_sentences(cell.source, r"Shift\W+Enter"))
        elif cell.kind == "code" and cell.source.strip():
            if not _ONLY_AN_EXPLORER.fullmatch(cell.source.strip()):
                page.blocks.append(fence(cell.source, "ipython3"))
            page.blocks += page.outputs(outputs[place])
    return page
