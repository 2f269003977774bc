"""The front page and the manual's contents, which together hold the site's navigation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import quote

from abkit.exercises.cells import fenced
from abkit.site.contents import Sheet
from abkit.site.exercises import lesson_of
from abkit.site.markup import piece
from abkit.site.page import Page

_FIRST = ("manual/student", "manual/instructor", "manual/authoring", "manual/grading")
_SITTING = re.compile(r"^Sitting \d+: | \(\D*\d+ minutes\)$")


@dataclass
class Card:
    """A lesson with the exercises that go with it, or an assignment that has no lesson."""

    lesson: Page | None
    exercises: list[tuple[Sheet, Page]] = field(default_factory=list)

    @property
    def pages(self) -> list[Page]:
        """Its pages, in the order in which they are read."""
        return [page for page in (self.lesson, *(page for _, page in self.exercises)) if page]

    @property
    def topics(self) -> list[str]:
        """The first few headings of its first page, or all its sittings."""
        prose = "\n".join(block for block in self.pages[0].blocks if not block.startswith("```"))
        headings = re.findall(r"^## +([^$`\n]+)$", prose, re.MULTILINE)
        topics = [_SITTING.sub("", text) for text in headings if _SITTING.search(text)]
        return [text[:1].upper() + text[1:] for text in topics or headings[:4]]


def pair_up(lessons: Sequence[Page], sheets: Sequence[tuple[Sheet, Page]]) -> list[Card]:
    """Put each assignment with the lesson that links to it, or that its keys say to reread."""
    cards = {lesson.name: Card(lesson) for lesson in lessons}
    for sheet, page in sheets:
        reread = [lesson_of(key, lessons) for key in sheet.keys]
        links = (f"/{sheet.master.name})", f"/{quote(sheet.master.name)})")
        ties = {
            lesson.name: (
                any(link in lesson.text for link in links),
                sum(other is lesson for other in reread),
            )
            for lesson in lessons
        }
        best = max(ties, key=ties.__getitem__, default=None)
        name = best if best and any(ties[best]) else page.name
        cards.setdefault(name, Card(None)).exercises.append((sheet, page))
        number, _, topic = page.title.partition(": ")
        if topic and name == best and len(cards[name].exercises) == 1:
            page.label = f"{number.partition(',')[0]} exercises"  # the lesson above names the topic
    return list(cards.values())


def add_contents(
    front: Page,
    cards: Sequence[Card],
    tracks: Mapping[str, str],
    reading: Sequence[Page],
    library: Sequence[Page],
) -> None:
    """Give the front page its buttons, its cards under each track's name, and the site's menu."""
    grouped: dict[str, list[Card]] = {name: [] for name in tracks}
    rest = "More" if tracks else "The course"
    for card in cards:
        fits = (name for name in tracks if fnmatchcase(card.pages[0].name, tracks[name]))
        grouped.setdefault(next(fits, rest), []).append(card)
    grouped = {name: group for name, group in grouped.items() if group}
    syllabus = [page for page in reading if page.name == "syllabus"]
    first = [card.lesson for group in grouped.values() for card in group if card.lesson][:1]
    opening, *later = re.split(r"^(?=## )", front.text, maxsplit=1, flags=re.MULTILINE)
    front.blocks = [opening, piece("start", first=first, syllabus=syllabus), *later]
    for name, group in grouped.items():
        front.blocks += [f"## {name}", piece("cards", cards=group)]
    menus = {name: [p for card in group for p in card.pages] for name, group in grouped.items()}
    menus["Look it up"] = [page for page in reading if page not in syllabus]
    menus["Reference"] = list(library)
    front.blocks.append(_contents(syllabus, ":hidden:"))
    front.blocks += [
        _contents(pages, f":hidden:\n:caption: {name}") for name, pages in menus.items()
    ]


def manual_contents(pages: Sequence[Page]) -> Page:
    """The page that lists the manual's pages."""
    pages = sorted(pages, key=lambda page: (*_FIRST, page.name).index(page.name))
    return Page("manual", blocks=["# Manual", _contents(pages, ":maxdepth: 2")])


def _contents(pages: Sequence[Page], options: str) -> str:
    names = "\n".join(f"{p.label} </{p.name}>" if p.label else f"/{p.name}" for p in pages)
    return fenced(f"{options}\n\n{names}", "{toctree}") if pages else ""
