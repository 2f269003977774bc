"""Parts that are answered with a number or a choice.

Each `solve` takes `g`, whose attributes are the givens and the values of the earlier parts. A part
that reads an earlier one through `g` is also marked on the learner's own value for it, so an error
carried forward is charged once.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from abkit.workbook.forms import Field
from abkit.workbook.plain import as_word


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

    `within` replaces both with an absolute tolerance, as for a simulated value.
    """

    name: str
    label: str
    solve: Callable[[Any], Any]
    _: KW_ONLY
    also: Sequence[Method] = ()
    mistakes: Sequence[Mistake] = ()
    unit: Literal["proportion", "percent", "points"] | None = None
    rel: float = 0.005
    digits: int = 2
    within: float | None = None
    weight: float = 1

    @property
    def field(self) -> Field:
        """What the learner is asked for."""
        return Field(self.name, self.label, "number")

    def reference(self, g: Any) -> float:
        """The right answer."""
        return float(self.solve(g))

    def right_bands(self, g: Any) -> list[Band]:
        """The accepted ranges, nearest first, so that close methods are told apart."""
        methods = [(self.solve, ""), *((m.solve, f"Right, by {m.name}.") for m in self.also)]
        return self._bands([(float(solve(g)), True, text, "") for solve, text in methods])

    def wrong_bands(self, g: Any) -> list[Band]:
        """The known mistakes' ranges, then the slips that any number is open to."""
        known = [(float(m.solve(g)), False, m.message, m.name) for m in self.mistakes]
        return self._bands(known) + list(self._slips(float(self.solve(g))))

    def _bands(self, targets: list[tuple[float, bool, str, str]]) -> list[Band]:
        ranked = [
            (rank, Band(low, high, right, message, mistake))
            for target, right, message, mistake in targets
            if math.isfinite(target)
            for rank, (low, high) in self._ranges(target)
        ]
        return [band for _, band in sorted(ranked, key=lambda pair: pair[0])]

    def _ranges(self, target: float) -> Iterator[tuple[int, tuple[float, float]]]:
        yield 0, _around(target, 0)
        if self.within is not None:
            yield 9, _around(target, self.within)
            return
        for digits in range(self.digits, 7):
            yield from ((8 - digits, _around(r, 0)) for r in _roundings(target, digits))
        yield 9, _around(target, self.rel * abs(target))

    def _slips(self, target: float) -> Iterator[Band]:
        if not target:
            return
        if self.unit == "proportion":
            message = "{value} reads as a percentage. Give the proportion: 12% is 0.12."
            yield from self._bands([(target * 100, False, message, "percentage for proportion")])
        elif self.unit:
            unit = "percent" if self.unit == "percent" else "percentage points"
            message = f"{{value}} reads as a proportion. Give it in {unit}: 0.12 is 12."
            yield from self._bands([(target / 100, False, message, "proportion for percentage")])
        near = "{value} is close. Keep more digits, above all in the steps on the way."
        yield Band(*_around(target, 0.02 * abs(target)), False, near)
        sign = "{value} has the right size and the wrong sign. A lift is always B minus A."
        yield from self._bands([(-target, False, sign, "wrong sign")])


@dataclass(frozen=True)
class Count(Number):
    """A size that is rounded up, such as users or days. `solve` may leave it unrounded.

    Below 200 only the next whole number is right. From there on `rel` applies, which covers
    1.96 and 0.84 for the exact z, and so does rounding to `digits` figures.
    """

    _: KW_ONLY
    rel: float = 0.0015
    digits: int = 3

    def reference(self, g: Any) -> float:
        """The right answer, rounded up."""
        return _ceil(float(self.solve(g)))

    def _ranges(self, target: float) -> Iterator[tuple[int, tuple[float, float]]]:
        yield 0, _around(_ceil(target), 0)
        if self.within is not None:
            yield 9, _around(target, self.within)
        elif target >= 200:
            yield 1, (_ceil(target) - 1, _ceil(target))
            step = _step(target, self.digits)
            rounded = [*_roundings(target, self.digits), _ceil(target / step) * step]
            yield from ((2, _around(r, 0)) for r in rounded)
            yield 9, _around(target, self.rel * target + 1)

    def _slips(self, target: float) -> Iterator[Band]:
        if target < _ceil(target) - 1e-9:
            message = "{value} falls just short. Round up to a whole number."
            yield Band(math.floor(target), _ceil(target), False, message, "not rounded up")
        if target >= 200:
            yield from super()._slips(target)


@dataclass(frozen=True)
class Choice:
    """One of a few options: letters, as in `"abcd"`, or a list of words.

    `solve` is the right option, or a function of `g` that gives it. `mistakes` has, for each option
    that can be wrong, the mistake's name and its message.
    """

    name: str
    label: str
    options: Sequence[str]
    solve: str | Callable[[Any], Any]
    _: KW_ONLY
    mistakes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    weight: float = 1

    @property
    def field(self) -> Field:
        """What the learner is asked for."""
        return Field(self.name, self.label, "choice", tuple(self.options))

    def reference(self, g: Any) -> str:
        """The right option. True and False stand for "yes" and "no"."""
        right = self.solve if isinstance(self.solve, str) else self.solve(g)
        return self.option(right if isinstance(right, str) else bool(right))

    def option(self, value: Any) -> str:
        """The option that a value spells."""
        for option in self.options:
            if as_word(option) == as_word(value):
                return option
        raise ValueError(f"{value!r} is not among the options of {self.name}")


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
