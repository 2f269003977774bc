"""Pieces of a page, in the Markdown that Sphinx's MyST parser reads."""

import re
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from abkit.exercises.cells import fenced
from abkit.workbook.panel import message_html


def raw(html: str) -> str:
    """HTML that goes on the page as it is."""
    return fenced(f"\n{html}", "{raw} html")


def piece(name: str, /, **values: Any) -> str:
    """One of the macros in `templates/pieces.html.j2`, as a block."""
    return raw(piece_html(name, **values))


def piece_html(name: str, /, **values: Any) -> str:
    """One of those macros, as HTML."""
    return str(getattr(_templates().get_template("pieces.html.j2").module, name)(**values))


def fold(summary: str, blocks: list[str], kind: str) -> list[str]:
    """Blocks that stay hidden until the reader asks for them."""
    opening = Markup('<details class="ab-fold ab-{}"><summary>{}</summary>').format(kind, summary)
    return [raw(opening), *blocks, raw("</details>")] if blocks else []


def title_of(markdown: str, otherwise: str) -> str:
    """The heading that a page opens with."""
    heading = re.match(r"\s*# +(.+)", markdown)
    return heading[1].strip() if heading else otherwise


def without_sentences(markdown: str, pattern: str) -> str:
    """The text without the sentences that match, nor the list items that are left empty."""
    blocks = re.split(r"(\n\n+|\n(?=[-*] ))", markdown)
    for place, block in enumerate(blocks):
        if re.search(pattern, block) and "```" not in block:
            bullet = block[:2] if block.startswith(("- ", "* ")) else ""
            sentences = re.split(r"(?<=[^.]\.)\s+", block.removeprefix(bullet))
            kept = " ".join(text for text in sentences if not re.search(pattern, text))
            blocks[place] = bullet + kept if kept else ""
            if bullet and not kept and blocks[place + 1 : place + 2] == ["\n"]:
                blocks[place + 1] = ""
    return "".join(blocks)


def cells_as_blocks(markdown: str) -> str:
    """The text with "the next cell" and the like reworded for a page, which has no cells."""
    return re.sub(r"\b([Tt]he (?:first|next|last)) cell\b", r"\1 block of code", markdown)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("abkit.site"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["message"] = lambda text: Markup(message_html(text))
    return templates
