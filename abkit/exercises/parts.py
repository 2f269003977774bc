"""Parts that are answered with a number or a choice.

Each `solve` takes `g`, whose attributes are the givens and the values of the earlier parts. A part
that reads an earlier one through `g` is also marked on the learner's own value for it, so an error
carried forward is charged once.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

from abkit.workbook.forms import Field

# A band's rank says how loosely it fits a value, and lower ranks are tried first. 0 is the exact
# value, 1 to 3 are its roundings to six, five and four figures, `_COARSE` is three figures, and
# `_LOOSE` is a tolerance.
_COARSE, _LOOSE = 4, 9


@dataclass(frozen=True)
class Method:
    """Another sound way to the answer. `name` completes "Right, by …"."""

    name: str
    solve: Callable[..., Any]


@dataclass(frozen=True)
class Mistake:
    """A wrong method, and what to tell a learner who used it.

    `name` is a few words for the class report. `{value}` in the message is the learner's answer.
    """

    name: str
    solve: Callable[..., Any]
    message: str


@dataclass(frozen=True)
class Band:
    """What a number from `low` to `high` means. The first band that holds it decides."""

    low: float
    high: float
    right: bool
    message: str = ""
    mistake: str = ""


@dataclass(frozen=True)
class Number:
    """A value. It is right within `rel` of a sound result, or rounded to `digits` or more figures.

    `within` replaces both with an absolute tolerance, as for a simulated value. `method` names
    `solve`'s own method in the verdict, where that is worth saying.
    """

    name: str
    label: str
    solve: Callable[[Any], Any]
    _: KW_ONLY
    method: str = ""
    also: Sequence[Method] = ()
    mistakes: Sequence[Mistake] = ()
    unit: Literal["proportion", "percent", "points"] | None = None
    rel: float = 0.005
    digits: int = 2
    within: float | None = None
    weight: float = 1

    @cached_property
    def field(self) -> Field:
        """What the learner is asked for."""
        return Field(self.name, self.label, "number")

    def reference(self, g: Any) -> float:
        """The right answer."""
        return float(self.solve(g))

    def exact_band(self, answer: float) -> Band:
        """The first of `right_bands`, from the right answer alone. Most answers need no other."""
        return Band(*_around(answer, 0), True, _right_by(self.method))

    def right_bands(self, g: Any) -> list[Band]:
        """The accepted ranges. Another method is named only when the digits single it out."""
        methods = [Method(self.method, self.solve), *self.also]
        ranked: list[tuple[int, Band]] = []
        for method in methods:
            ranked += self._bands(method.solve(g), True, _right_by(method.name))
        return [band for _, band in sorted(ranked, key=lambda pair: min(pair[0], _COARSE))]

    def wrong_bands(self, g: Any) -> list[Band]:
        """The known mistakes' ranges, nearest first, then the slips that any number is open to."""
        known = [
            b for m in self.mistakes for b in self._bands(m.solve(g), False, m.message, m.name)
        ]
        ranked = [*sorted(known, key=lambda pair: pair[0]), *self._slips(float(self.solve(g)))]
        return [band for _, band in ranked]

    def _bands(
        self, target: float, right: bool, message: str, mistake: str = "", scale: float = 1
    ) -> Iterator[tuple[int, Band]]:
        if math.isfinite(target):
            for rank, ends in self._ranges(float(target)):
                low, high = sorted(end * scale for end in ends)
                yield rank, Band(low, high, right, message, mistake)

    def _ranges(self, target: float) -> Iterator[tuple[int, tuple[float, float]]]:
        """The ranges that stand for a value, each with its rank."""
        yield 0, _around(target, 0)
        if self.within is not None:
            yield _LOOSE, _around(target, self.within)
            return
        for digits in range(self.digits, 7):
            rank = _COARSE + 3 - digits
            yield from ((rank, _around(r, 0)) for r in _roundings(target, digits))
        yield _LOOSE, _around(target, self.rel * abs(target))

    def _slips(self, target: float) -> Iterator[tuple[int, Band]]:
        if not target:
            return
        if self.unit == "proportion":
            message = "{value} reads as a percentage. Give the proportion: 12% is 0.12."
            yield from self._bands(target, False, message, "percentage for proportion", 100)
        elif self.unit:
            unit = "percent" if self.unit == "percent" else "percentage points"
            message = f"{{value}} reads as a proportion. Give it in {unit}: 0.12 is 12."
            yield from self._bands(target, False, message, "proportion for percentage", 0.01)
        if self.within != 0:
            near = "{value} is close. Keep more digits, above all in the steps on the way."
            yield _LOOSE, Band(*_around(target, 0.02 * abs(target)), False, near)
        sign = "{value} has the right size and the wrong sign. Check which way you subtract."
        yield from self._bands(target, False, sign, "wrong sign", -1)


@dataclass(frozen=True)
class Count(Number):
    """A size that is rounded up, such as users or days. `solve` may leave it unrounded.

    Below 200, or with `within=0`, only the next whole number is right. Otherwise `rel` applies,
    which covers 1.96 and 0.84 for the exact z, and so does rounding to `digits` figures.
    """

    _: KW_ONLY
    rel: float = 0.0015
    digits: int = 3

    def reference(self, g: Any) -> float:
        """The right answer, rounded up."""
        return _ceil(float(self.solve(g)))

    def wrong_bands(self, g: Any) -> list[Band]:
        """A known mistake is named even if its result was not rounded up."""
        results = [(mistake, float(mistake.solve(g))) for mistake in self.mistakes]
        unrounded = [
            Band(*_around(result, Number.rel * abs(result)), False, mistake.message, mistake.name)
            for mistake, result in results
            if math.isfinite(result)
        ]
        return [*super().wrong_bands(g), *unrounded]

    def _ranges(self, target: float) -> Iterator[tuple[int, tuple[float, float]]]:
        yield 0, _around(_ceil(target), 0)
        if self.within:
            yield _LOOSE, _around(target, self.within)
        elif self.within is None and target >= 200:
            yield 1, (_ceil(target) - 1, _ceil(target))
            step = _step(target, self.digits)
            # Working that is a little off, as with 1.96 and 0.84, may be rounded too.
            near = (target * (1 - self.rel), target, target * (1 + self.rel))
            rounded = {r for value in near for r in _roundings(value, self.digits)}
            rounded.add(_ceil(target / step) * step)
            yield from ((_COARSE, _around(r, 0)) for r in rounded)
            yield _LOOSE, _around(target, self.rel * target + 1)

    def _slips(self, target: float) -> Iterator[tuple[int, Band]]:
        if target < _ceil(target) - 1e-9:
            message = "{value} falls just short. Round up to a whole number."
            yield 0, Band(math.floor(target), _ceil(target), False, message, "not rounded up")
        if target >= 200:
            yield from super()._slips(target)


@dataclass(frozen=True)
class Choice:
    """One of a few options: letters, as in `"abcd"`, or a list of words.

    `solve` is the right option, or a function of `g` that gives it. `mistakes` has, for each option
    that can be wrong, the mistake's name and its message. `synonyms` has, for any option, other
    words that are taken to mean it.
    """

    name: str
    label: str
    options: Sequence[str]
    solve: str | Callable[[Any], Any]
    _: KW_ONLY
    mistakes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    weight: float = 1

    @cached_property
    def field(self) -> Field:
        """What the learner is asked for."""
        others = tuple((word, option) for option, words in self.synonyms.items() for word in words)
        return Field(self.name, self.label, "choice", tuple(self.options), synonyms=others)

    def reference(self, g: Any) -> str:
        """The right option. True and False stand for "yes" and "no"."""
        right = self.solve if isinstance(self.solve, str) else self.solve(g)
        return self.option(right if isinstance(right, str) else bool(right))

    def option(self, value: Any) -> str:
        """The option that a value spells."""
        if (option := self.field.option(value)) is None:
            raise ValueError(f"{value!r} is not among the options of {self.name}")
        return option


def _right_by(method: str) -> str:
    return f"Right, by {method}." if method else ""


def _around(target: float, tolerance: float) -> tuple[float, float]:
    slack = tolerance + 1e-9 * abs(target) + (0 if target else 1e-12)
    return target - slack, target + slack


def _ceil(value: float) -> float:
    return float(math.ceil(round(value, 9)))


def _step(value: float, digits: int) -> float:
    return 10.0 ** (math.floor(math.log10(abs(value))) - digits + 1)


def _roundings(value: float, digits: int) -> set[float]:
    """`value` to so many significant figures. A half may go either way."""
    if not value:
        return set()
    step = _step(value, digits)
    return {round(value / step + nudge) * step for nudge in (-1e-9, 1e-9)}
