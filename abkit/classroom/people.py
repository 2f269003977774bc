"""A person on a class list, and how to tell that two lists mean the same one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

BETWEEN_SECTIONS = ",? and |[,;] ?"


@dataclass(frozen=True)
class Person:
    """Any field may be empty. `aliases` are further IDs, such as a registry's number."""

    id: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    aliases: tuple[str, ...] = ()
    section: str = ""
    group: str = ""
    ta: str = ""

    def in_section(self, name: str) -> bool:
        """Canvas writes "A and B" for a student who is in two."""
        pattern = rf"(^|{BETWEEN_SECTIONS}){re.escape(name)}($|{BETWEEN_SECTIONS})"
        return bool(name and re.search(pattern, self.section, re.IGNORECASE))

    def has_ta(self, name: str) -> bool:
        """However the teaching assistant's name is spelt."""
        return bool(self.ta) and squash(self.ta) == squash(name)

    @property
    def ids(self) -> set[str]:
        """Each text that stands for this person alone, in lower case."""
        return {text.casefold() for text in (self.id, self.email, *self.aliases) if text}

    @property
    def label(self) -> str:
        """The ID and the name, for a message."""
        return f"{self.id} ({self.name})" if self.id and self.name else self.id or self.name

    @property
    def first_and_last(self) -> tuple[str, str]:
        """The name in nbgrader's two columns."""
        if "," in self.name:
            last, _, first = self.name.rpartition(",")
        else:
            first, _, last = self.name.rpartition(" ")
        return first.strip(), last.strip()


def words(text: str) -> tuple[str, ...]:
    """A text's words, without case, accents or apostrophes, which file names lose."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return tuple(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'’]", "", letters)))


def squash(text: str) -> str:
    """The same for "Team 1", "team_1" and "team1"."""
    return "".join(words(text))


def name_key(name: str) -> tuple[str, ...]:
    """The same for "Lovelace, Ada" and "Ada Lovelace"."""
    return tuple(sorted(words(name)))


# The ways to know a person, from the most reliable down. Each gives the keys that stand for them.
Keys = Callable[[Person], Iterable[Hashable]]
_SURE: list[Keys] = [lambda p: [p.canvas_id], lambda p: [p.id.casefold()]]
_LIKELY: list[Keys] = [
    lambda p: p.ids,
    # A spreadsheet may have dropped an ID's leading zeros.
    lambda p: [p.id and p.name and (p.id.lstrip("0"), name_key(p.name))],
]


def pair(listed: Sequence[Person], known: Sequence[Person], *, by_name: bool) -> dict[int, Person]:
    """The known person at each index of `listed`. What two people share decides nothing."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    names: list[Keys] = [lambda p: [name_key(p.name)]] if by_name else []
    for keys in [*_SURE, *_LIKELY, *names]:
        theirs = _sole_holders(known, keys)
        for key, index in _sole_holders(listed, keys).items():
            other = theirs.get(key)
            if other is None or index in pairs or other in taken:
                continue
            if keys in _SURE or not _differ(listed[index], known[other], emails=keys in names):
                pairs[index] = other
                taken.add(other)
    return {index: known[other] for index, other in pairs.items()}


def _sole_holders(people: Sequence[Person], keys: Keys) -> dict[Hashable, int]:
    holders = defaultdict(list)
    for index, person in enumerate(people):
        for key in filter(None, keys(person)):
            holders[key].append(index)
    return {key: found[0] for key, found in holders.items() if len(found) == 1}


def _differ(one: Person, other: Person, *, emails: bool) -> bool:
    both = [(one.canvas_id, other.canvas_id)]
    if emails:
        both.append((one.email, other.email))
    return any(a and b and a.casefold() != b.casefold() for a, b in both)
