"""An exercise's key."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

from abkit.exercises.functions import Function
from abkit.exercises.parts import Choice, Number
from abkit.workbook.answers import HiddenCases
from abkit.workbook.forms import Form
from abkit.workbook.givens import DRAWS
from abkit.workbook.personal import draw

Part = Number | Choice | Function


class Section(NamedTuple):
    """A heading in a lesson. Lesson 0 is the opening one."""

    lesson: int
    heading: str

    def __str__(self) -> str:
        return f"lesson {self.lesson}, “{self.heading}”"


@dataclass(frozen=True)
class Exercise:
    """The key to one exercise. One that is all prose has no parts.

    A personal exercise's `givens` are joined by the drawn ones. `follows` is an earlier exercise
    whose givens and answers this one builds on.
    """

    id: str
    _: KW_ONLY
    reread: Section | str
    hints: Sequence[str]
    parts: Sequence[Part] = ()
    givens: Mapping[str, Any] = field(default_factory=dict)
    follows: "Exercise | None" = None
    personal: bool = False

    def __post_init__(self) -> None:
        names = [part.name for part in self.parts]
        if len(set(names)) < len(names):
            raise ValueError(f"exercise {self.id} has two parts with one name")
        if self.personal and self.id not in DRAWS:
            raise ValueError(f"exercise {self.id} is personal, but nothing draws its numbers")
        if self.follows and self.follows.personal:
            raise ValueError(f"exercise {self.id} cannot follow a personal exercise")

    @cached_property
    def value_parts(self) -> list[Number | Choice]:
        """The numbers and choices that `g` holds, in order, those of earlier exercises first."""
        earlier = self.follows.value_parts if self.follows else []
        return [*earlier, *(part for part in self.parts if not isinstance(part, Function))]

    @cached_property
    def form(self) -> Form:
        """What is asked for."""
        carried = tuple(part.name for part in self.follows.value_parts) if self.follows else ()
        return Form(self.id, str(self.reread), tuple(part.field for part in self.parts), carried)

    @cached_property
    def hidden(self) -> HiddenCases:
        """Each function's hidden arguments."""
        functions = [part for part in self.parts if isinstance(part, Function)]
        return {part.name: [case.arguments for case in part.hidden] for part in functions}

    def solved(self, who: str = "") -> SimpleNamespace:
        """The givens that `who` saw, with the right value of each number and choice."""
        return self._solve(draw(self.id, who)) if self.personal else self._solved_once

    @cached_property
    def _solved_once(self) -> SimpleNamespace:
        return self._solve({})

    def _solve(self, drawn: Mapping[str, Any]) -> SimpleNamespace:
        earlier = vars(self.follows.solved()) if self.follows else {}
        g = SimpleNamespace(**{**earlier, **self.givens, **drawn})
        for part in self.parts:
            if not isinstance(part, Function):
                setattr(g, part.name, part.reference(g))
        return g
