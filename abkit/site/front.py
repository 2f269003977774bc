"""The front page and the manual's contents, which together hold the site's navigation."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from abkit.site.contents import Level
from abkit.site.markup import fence, piece
from abkit.site.page import Page

_FIRST = ("manual/student", "manual/instructor", "manual/authoring", "manual/grading")
_OPENING = """# A/B testing for ML models

:::{container} ab-lead
Your new model scores higher. Is it better, or did it get lucky? Learn to size a test, read its
result, and decide whether to ship.
:::"""
_TASTE = """## Could your test even tell?

A test that finds no difference may just be too small. Here the new model really is better. Move the
sliders, and see how often a test notices."""
_AT_HOME = """## With Python

Everything here works in a browser, with or without a network. To run and change the code, move
every slider and have your functions marked, install abkit and run `abkit learn`, which opens the
same lessons and exercises in JupyterLab."""


def front_page(
    *,
    lessons: Mapping[int, Page],
    levels: Sequence[tuple[Level, Page]],
    reading: Sequence[Page],
    reference: Sequence[Page],
    manual: Sequence[Page],
    explorer: dict[str, Any] | None,
) -> Page:
    """An invitation, one explorer to play with, and a card for each level."""
    page = Page("index")
    syllabus = [other for other in reading if other.name == "syllabus"]
    cards: dict[object, dict[str, Any]] = {
        number: {"lesson": lesson, "exercises": None} for number, lesson in lessons.items()
    }
    for level, exercises in levels:
        number = re.match(r"level(\d)_", level.name)
        card = cards.get(int(number[1])) if number else None
        if card is None or card["exercises"]:
            card = cards[level.name] = {"lesson": None}
        card |= {"exercises": exercises, "count": len(level.exercises)}
    course = [p for card in cards.values() for p in (card["lesson"], card["exercises"]) if p]
    for card in cards.values():
        card["topics"] = _topics(card["lesson"] or card["exercises"])
    page.blocks += [_OPENING, piece("start", first=course[:1], syllabus=syllabus)]
    page.blocks += [_TASTE, page.explorer(explorer)] if explorer else []
    page.blocks += ["## The course", piece("cards", cards=list(cards.values())), _AT_HOME]
    page.blocks += [
        _contents(syllabus, ":hidden:"),
        _contents(course, ":hidden:\n:caption: The course"),
        _contents([p for p in reading if p not in syllabus], ":hidden:\n:caption: Look it up"),
        _contents([*reference, *manual], ":hidden:\n:caption: Library and manual"),
    ]
    return page


def manual_contents(pages: Sequence[Page]) -> Page:
    """The page that lists the manual's pages."""
    about = "How to study with abkit, teach with it, and use its library."
    pages = sorted(pages, key=lambda page: (*_FIRST, page.name).index(page.name))
    return Page("manual", blocks=["# Manual", about, _contents(pages, ":maxdepth: 2")])


def _topics(page: Page) -> list[str]:
    """A page's first few headings."""
    prose = "\n".join(block for block in page.blocks if not block.startswith("```"))
    return re.findall(r"^## +([^$`\n]+)$", prose, re.MULTILINE)[:4]


def _contents(pages: Sequence[Page], options: str) -> str:
    names = "\n".join(f"{p.label} </{p.name}>" if p.label else f"/{p.name}" for p in pages)
    return fence(f"{options}\n\n{names}", "{toctree}") if pages else ""
