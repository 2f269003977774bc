"""A part that is answered by writing a function."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from abkit.exercises.parts import Method, Mistake
from abkit.workbook.forms import Field
from abkit.workbook.reading import Arguments, call, example_arguments
from abkit.workbook.values import MOST_CHARACTERS, Plain, Raised, agrees


class Case:
    """A hidden case. Learners are told `about` ("uneven arms") when it fails, never the values."""

    def __init__(self, about: str, *arguments: Any) -> None:
        self.about, self.arguments = about, arguments


@dataclass(frozen=True, eq=False)
class Function:
    """A function, marked on the prompt's worked example and on hidden cases.

    `solve`, and each method and mistake, takes the same arguments as the learner's function.
    `example` is those arguments as Python source, which may use `np`, `pd`, `simulate` and `data`.
    `cases` may be a function, when they take time to make. Each number of a result is right within
    `rel` or `within`; `within` may be a function of the arguments, as for a simulation. Calling
    abkit earns nothing, but for the modules in `may_call`. Where `solve` raises ValueError, the
    learner's function has to as well.
    """

    name: str
    label: str
    solve: Callable[..., Any]
    _: KW_ONLY
    example: str
    cases: Sequence[Case] | Callable[[], Sequence[Case]]
    also: Sequence[Method] = ()
    mistakes: Sequence[Mistake] = ()
    rel: float = 0.001
    within: float | Callable[..., float] = 1e-9
    may_call: Sequence[str] = ()
    weight: float = 3

    @cached_property
    def hidden(self) -> Sequence[Case]:
        """The hidden cases."""
        return self.cases() if callable(self.cases) else self.cases

    @cached_property
    def field(self) -> Field:
        """What the learner is asked for, with the worked example."""
        arguments = example_arguments(self.example)
        return Field(
            self.name,
            self.label,
            "function",
            example=self.example,
            expected=call(self.solve, arguments),
            rel=self.rel,
            within=self._within(arguments),
            may_call=tuple(self.may_call),
        )

    def results_of(self, solve: Callable[..., Any]) -> list[Plain]:
        """What a method gives on the example and on each hidden case."""
        if solve not in self._results:
            results = [call(solve, arguments) for arguments in self._arguments]
            errors = [r for r in results if isinstance(r, Raised) and not r.is_a("ValueError")]
            if errors and solve is self.solve:
                raise ValueError(f"the reference solution of {self.name} fails: {errors[0]}")
            if solve is self.solve and _has_long_text(results):
                raise ValueError(
                    f"the reference solution of {self.name} returns a text of {MOST_CHARACTERS}"
                    " characters or more, which is too long to compare. Use an assert"
                )
            self._results[solve] = results
        return self._results[solve]

    def first_difference(self, results: list[Plain], solve: Callable[..., Any]) -> int | None:
        """Where results first differ from a method's: 0 is the example, and None is nowhere."""
        for index, expected in enumerate(self.results_of(solve)):
            within = self._tolerances[index]
            if index >= len(results) or not agrees(results[index], expected, self.rel, within):
                return index
        return None

    def _within(self, arguments: Arguments) -> float:
        return float(self.within(*arguments) if callable(self.within) else self.within)

    @cached_property
    def _arguments(self) -> list[Arguments]:
        return [example_arguments(self.example), *(case.arguments for case in self.hidden)]

    @cached_property
    def _tolerances(self) -> list[float]:
        return [self._within(arguments) for arguments in self._arguments]

    @cached_property
    def _results(self) -> dict[Callable[..., Any], list[Plain]]:
        return {}


def _has_long_text(value: Plain) -> bool:
    """Whether a text in it may have been cut, so that a wrong ending would go unseen."""
    if isinstance(value, dict | list):
        return any(map(_has_long_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and len(value) >= MOST_CHARACTERS
