"""Plain data: the only thing that passes from a learner's code to the marker.

It is JSON's types, `Raised` and `Opaque`, so no object of the learner's takes part in a comparison.
"""

import builtins
import dataclasses
import math
import re
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, TypeAlias

Plain: TypeAlias = Any
MOST_ITEMS = 50_000
_OF_THE_MACHINE = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError")
MOST_CHARACTERS = 200
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclasses.dataclass(frozen=True)
class Raised:
    """An error: the name of its class, and its message. One that the grader found has no kind."""

    kind: str
    message: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.kind, self.message]))[:MOST_CHARACTERS]

    @property
    def is_of_the_machine(self) -> bool:
        """Whether it is for want of a package, a file, or something in a package's version."""
        if self.kind == "AttributeError":
            return self.message.startswith(("module ", "`np."))
        return self.kind in _OF_THE_MACHINE

    def is_a(self, kind: str) -> bool:
        """Whether it is of that kind, as a UnicodeError is a ValueError."""
        own = getattr(builtins, self.kind, None)
        return self.kind == kind or kind in (base.__name__ for base in getattr(own, "__mro__", ()))

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        """From an exception."""
        if isinstance(error, KeyboardInterrupt):
            return cls("KeyboardInterrupt", "it ran until it was stopped")
        return cls.parse(f"{type(error).__name__}: {error}")

    @classmethod
    def parse(cls, text: str) -> "Raised":
        """From its one line."""
        kind, _, message = text[:MOST_CHARACTERS].partition(": ")
        return cls(kind, message) if kind.isidentifier() else cls("", text[:MOST_CHARACTERS])


@dataclasses.dataclass(frozen=True)
class Opaque:
    """An object that is not plain data."""

    type_name: str


def to_json(value: Plain) -> Any:
    """A value in JSON's own types. `to_plain` reads it back."""
    match value:
        case Raised():
            return {"$raised": str(value)}
        case Opaque(type_name):
            return {"$type": type_name}
        case list():
            return [item if type(item) is float else to_json(item) for item in value]
        case dict():
            return {name: to_json(item) for name, item in value.items()}
    return value


def to_plain(value: object) -> Plain:
    """Numbers, text, lists and dicts as themselves; anything else as the name of its type."""
    try:
        return _convert(value, iter(range(MOST_ITEMS)), depth=0)
    except Exception:
        return Opaque(type(value).__name__[:40])


def _convert(value: Any, budget: Iterator[int], depth: int) -> Plain:
    next(budget)
    if type(value) is float:
        return value
    if depth > 6:
        raise ValueError("nested too deeply")
    if type(value).__module__.partition(".")[0] in ("numpy", "pandas") and hasattr(value, "tolist"):
        value = value.tolist() if value.size <= MOST_ITEMS else object()
    if value is None or type(value) is bool:
        return value
    if isinstance(value, str):
        return str.__str__(value)[:MOST_CHARACTERS]
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        match value:
            case {"$raised": str(text)}:
                return Raised.parse(text)
            case {"$type": str(name)}:
                return Opaque(name[:40])
        return {str(key): _convert(item, budget, depth + 1) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, Sequence | ValuesView | Iterator):
        return [_convert(item, budget, depth + 1) for item in islice(value, MOST_ITEMS + 1)]
    return float(value)


def as_number(value: Plain) -> float | None:
    """The finite number that an answer spells, or None."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        with suppress(ValueError):
            value = float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    if type(value) in (int, float) and abs(value) < 1e300:
        return float(value)
    return None


def as_word(value: Plain) -> str | None:
    """A choice in its usual spelling: "(B)" is "b", and True is "yes"."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return None if (number := as_number(value)) is None else f"{number:g}"
    return _usual_spelling(value)


@lru_cache(maxsize=1024)
def _usual_spelling(text: str) -> str:
    word = " ".join(
        re.sub(r"_|(?<=\w)-(?=\w)| - ", " ", text.casefold().strip(" \t\n().!")).split()
    )
    return {"true": "yes", "false": "no"}.get(word, word)


def agrees(given: Plain, expected: Plain, rel: float, within: float) -> bool:
    """Whether a function's result is the expected one, number by number."""
    if type(given) is type(expected) and type(given) in (float, str) and given == expected:
        return True
    if isinstance(expected, Raised):
        wanted = "ValueError" if expected.is_a("ValueError") else expected.kind
        return isinstance(given, Raised) and given.is_a(wanted)
    if isinstance(expected, Opaque):
        return False
    if isinstance(expected, dict):
        return (
            isinstance(given, dict)
            and given.keys() == expected.keys()
            and all(agrees(given[key], item, rel, within) for key, item in expected.items())
        )
    if isinstance(expected, list):
        return (
            isinstance(given, list)
            and len(given) == len(expected)
            and all(agrees(a, b, rel, within) for a, b in zip(given, expected, strict=True))
        )
    if expected is None:
        return given is None
    if isinstance(expected, str):
        return as_word(given) == as_word(expected)
    if isinstance(given, list) and len(given) == 1:  # an array of one number
        given = given[0]
    if not isinstance(given, bool | float):
        return False
    if not math.isfinite(expected):
        return repr(given) == repr(expected)
    return abs(given - expected) <= max(within, rel * abs(expected))


def spell(value: Plain) -> str:
    """An answer as it is quoted back to the learner."""
    if isinstance(value, float):
        return f"{value:,.10g}" if 1000 <= abs(value) < 1e10 else f"{value:.5g}"
    if isinstance(value, list):
        return f"({', '.join(map(spell, value[:8]))}{', …' if len(value) > 8 else ''})"
    if isinstance(value, Raised):
        return f"a {value.kind}"
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {spell(v)}" for k, v in islice(value.items(), 8)) + "}"
    return repr(value)[:60]
