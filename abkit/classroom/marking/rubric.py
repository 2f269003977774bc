"""A question's criteria: read from the master, changed while marking, and added up."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from math import isclose
from textwrap import dedent
from typing import Any

from abkit.classroom.wording import points
from abkit.errors import UserError
from abkit.grading.safe_html import markdown_html

MOST_CRITERIA = 30
MOST_CHARACTERS = 5000
LEAST_LIKENESS = 0.6  # of a reworded criterion's words to its earlier ones
_POINTS = r"(?P<points>[-+−]?(?:\d+(?:[.,]\d+)?|\.\d+)) ?(?:points?|pts?|marks?)\b"
_SHAPES = [
    re.compile(rf"[*_(\[]*{_POINTS}[*_)\].:]*\s+(?:[-–—:]\s+)?(?P<text>.+)", re.DOTALL | re.I),
    re.compile(rf"(?P<text>.+?)\s+[*_]*[(\[]{_POINTS}[)\]][*_.]*", re.DOTALL | re.I),
]

# Whether each criterion was met, by its ID. One that was added after the mark is not in it.
Ticks = Mapping[str, bool]
# A criterion's text is the same on every screen and in everyone's feedback.
criterion_html = lru_cache(maxsize=1000)(markdown_html)


@dataclass(frozen=True)
class Criterion:
    """One tick box. With negative points it is a deduction."""

    id: str
    text: str
    points: float


@dataclass(frozen=True)
class Rubric:
    """`from_master` is what the master said when it was last read, before any edit on the page.

    `issued` counts the IDs given so far, so that none is used twice. Marks keep their ticks of the
    criteria that are `removed`, which count again if one is put back.
    """

    criteria: tuple[Criterion, ...] = ()
    from_master: tuple[Criterion, ...] = ()
    issued: int = 0
    held_back: bool = False
    removed: tuple[Criterion, ...] = ()

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> "Rubric":
        """The inverse of `dataclasses.asdict`."""
        criteria, from_master, removed = (
            tuple(Criterion(**c) for c in row.get(name, ()))
            for name in ("criteria", "from_master", "removed")
        )
        return cls(criteria, from_master, row["issued"], row["held_back"], removed)

    def total(self, met: Collection[str]) -> float:
        """The points of the criteria that were met."""
        return round(sum(c.points for c in self.criteria if c.id in met), 6)

    def score(self, met: Collection[str], adjustment: float, most: float) -> float:
        """What ticks earn, which is never below 0 or above the question's points."""
        return round(min(max(self.total(met) + adjustment, 0), most), 6)

    def added_since(self, ticks: Ticks | None) -> bool:
        """Whether it has a criterion that whoever gave these ticks did not see."""
        return ticks is not None and not self._ids <= ticks.keys()

    @cached_property
    def _ids(self) -> set[str]:
        return {criterion.id for criterion in self.criteria}

    def edited(self, criteria: Sequence[Criterion]) -> "Rubric":
        """With these criteria, and the others removed. One whose ID is not ours is new."""
        if len(criteria) > MOST_CRITERIA:
            raise UserError(f"A rubric can have at most {MOST_CRITERIA} criteria.")
        if not all(0 < len(c.text) <= MOST_CHARACTERS for c in criteria):
            raise UserError(
                f"Each criterion needs a text, of up to {MOST_CHARACTERS:,} characters."
            )
        unused = {criterion.id: criterion for criterion in (*self.criteria, *self.removed)}
        rubric = replace(self, criteria=())
        for criterion in criteria:
            rubric = rubric._with(criterion, is_new=criterion.id not in unused)
            unused.pop(criterion.id, None)
        return replace(rubric, removed=tuple(unused.values()))

    def following(self, master: Sequence[Criterion], in_use: Collection[str]) -> "Rubric":
        """With what has changed in the master. Edits on the page to anything else are kept.

        A criterion that has left the master stays while it is `in_use`, or marks would be lost.
        """
        earlier = _pair(master, self.from_master)
        gone = {c.id for c in self.from_master} - {c.id for c in earlier.values()} - set(in_use)
        rubric = replace(self, criteria=tuple(c for c in self.criteria if c.id not in gone))
        from_master = []
        for index, new in enumerate(master):
            if old := earlier.get(index):
                changes = {n: v for n, v in vars(new).items() if n != "id" and v != vars(old)[n]}
                own = (replace(c, **changes) if c.id == old.id else c for c in rubric.criteria)
                rubric = replace(rubric, criteria=tuple(own))
            elif not (old := next((c for c in self._own if c.text == new.text), None)):
                rubric = rubric._with(new, is_new=True)
                old = rubric.criteria[-1]
            from_master.append(replace(new, id=old.id))
        return replace(rubric, from_master=tuple(from_master))

    @property
    def _own(self) -> list[Criterion]:
        """Those added on the page, which the instructor may later copy to the master."""
        return [c for c in self.criteria if all(c.id != other.id for other in self.from_master)]

    def _with(self, criterion: Criterion, *, is_new: bool) -> "Rubric":
        criterion = replace(criterion, id=str(self.issued + 1)) if is_new else criterion
        return replace(self, criteria=(*self.criteria, criterion), issued=self.issued + is_new)


def _pair(new: Sequence[Criterion], old: Sequence[Criterion]) -> dict[int, Criterion]:
    """The earlier criterion at each index of `new`, taking the closest in wording first."""
    likeness = {
        (index, other): SequenceMatcher(None, one.text.split(), other.text.split(), False).ratio()
        for index, one in enumerate(new)
        for other in old
    }
    pairs: dict[int, Criterion] = {}
    for (index, other), ratio in sorted(likeness.items(), key=lambda item: -item[1]):
        if ratio >= LEAST_LIKENESS and index not in pairs and other not in pairs.values():
            pairs[index] = other
    return pairs


def read_rubric(text: str, most: float) -> tuple[list[Criterion], str]:
    """A master's rubric, as its criteria and the rest of its text.

    A list that does not add up to the question's points, such as one of levels, stays text.
    """
    from markdown_it import MarkdownIt

    lines, criteria, used = text.split("\n"), [], set[int]()
    for token in MarkdownIt().parse(text):
        if token.type == "list_item_open" and token.level == 1 and token.map:
            first, *more = lines[slice(*token.map)]
            item = "\n".join([*first.split(None, 1)[1:], dedent("\n".join(more))]).strip()
            if found := next(filter(None, (shape.fullmatch(item) for shape in _SHAPES)), None):
                words = re.sub(r"\n(?![-*+] |\n)", " ", found["text"])
                criteria.append(Criterion("", words, read_number(found["points"])))
                used.update(range(*token.map))
    offered = sum(max(criterion.points, 0) for criterion in criteria)
    if criteria and not isclose(offered, most, abs_tol=0.011):
        why = f"Its list adds up to {points(offered)}, not {points(most)}, so it has no tick boxes."
        return [], f"{text}\n\n*{why}*"
    return criteria, "\n".join(line for n, line in enumerate(lines) if n not in used).strip()


def read_number(text: str) -> float:
    """Points as a person types them, with a decimal point or a comma."""
    text = text.strip().replace(",", ".").replace("−", "-")
    if not re.fullmatch(r"[-+]?(\d{1,6}\.?\d{0,6}|\.\d{1,6})", text):
        raise UserError(f"{text[:20]!r} is not a number of points, such as 2 or 1.5.")
    return float(text)
