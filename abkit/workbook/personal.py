"""Personal numbers: an exercise's givens, drawn from any text."""

from collections.abc import Mapping
from html import escape
from typing import Any

from abkit.workbook import kit
from abkit.workbook.panel import Stop
from abkit.workbook.values import MOST_CHARACTERS
from abkit.workbook.variants import visible

# The text that the masters and the published solutions draw from.
WORKED_EXAMPLE = "worked example"

_last_drawn: dict[str, str] = {}


class Givens:
    """One draw of an exercise's numbers, each read as `given.name` or `given["name"]`."""

    def __init__(self, exercise: str, who: str, values: dict[str, Any]) -> None:
        self._exercise, self._who, self._values = exercise, who, values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            raise AttributeError(f"no given is called {name!r}; they are {', '.join(self._values)}")
        return self._values[name]

    def __getitem__(self, name: str) -> Any:
        return self.__getattr__(name)

    __iter__ = None  # or Python would try `given[0]`

    def __dir__(self) -> list[str]:
        return list(self._values)

    def _title(self) -> str:
        if self._who:
            return f"Numbers for {self._exercise}, drawn from “{self._who}”"
        return f"Practice numbers for {self._exercise}: set who, at the top, to get your own"

    def _rows(self) -> list[tuple[str, str]]:
        return [
            (name, f"{len(value):,} rows" if getattr(value, "ndim", 0) else str(value))
            for name, value in self._values.items()
        ]

    def __repr__(self) -> str:
        return "\n".join([self._title(), *(f"  {name} = {value}" for name, value in self._rows())])

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><th scope='row'><code>{name}</code></th><td>{escape(value)}</td></tr>"
            for name, value in self._rows()
        )
        return f"<p>{escape(self._title())}</p><table style='margin-left:0'>{rows}</table>"


def numbers(exercise: str, who: object) -> Givens:
    """Draw an exercise's givens. Your ID gives your own numbers; any other text, a fresh drill."""
    text = tidy_who(who)
    if (values := kit.drawn(exercise, text)) is None:
        raise Stop(
            f"Exercise {exercise!r} has no personal numbers here. In a class, install the"
            " student kit that came with this assignment, and restart the kernel."
        )
    _last_drawn[exercise] = text
    return Givens(exercise, text, visible(values))


def tidy_who(who: object) -> str:
    """The text as it is drawn from: letter case and spaces at the ends do not count."""
    return "" if who is None or who is ... else str(who).casefold()[:MOST_CHARACTERS].strip()


def drawn_so_far(namespace: Mapping[str, Any]) -> dict[str, str | None]:
    """The text behind the numbers of each exercise that this kernel has drawn."""
    return {exercise: drawn_from(exercise, namespace) for exercise in _last_drawn}


def drawn_from(exercise: str, namespace: Mapping[str, Any]) -> str | None:
    """The text behind the numbers that the learner worked on.

    A drill kept in another variable does not change it: the prompt's own givens are those drawn
    from `who`, or else the first to be made.
    """
    texts = [
        value._who
        for name, value in list(namespace.items())
        if type(value) is Givens and value._exercise == exercise and not name.startswith("_")
    ]
    own = namespace.get("who")
    if isinstance(own, str | int) and tidy_who(own) in texts[1:]:
        return tidy_who(own)
    return texts[0] if texts else _last_drawn.get(exercise)
