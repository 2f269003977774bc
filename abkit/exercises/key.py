"""An exercise's key."""

import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from abkit.exercises.functions import Function
from abkit.exercises.parts import Choice, Number
from abkit.exercises.private import PrivateDraw
from abkit.materials import PACKAGED_KEYS
from abkit.workbook.draws import Draw, public_values
from abkit.workbook.forms import Form
from abkit.workbook.reading import HiddenCases

Part = Number | Choice | Function


class Section(NamedTuple):
    """A heading in a lesson. `lesson` is how the lesson's file name starts: 3, or "models3"."""

    lesson: int | str
    heading: str

    def __str__(self) -> str:
        track = re.fullmatch(r"([a-z]+)(\d+)", str(self.lesson))
        lesson = f"{track[1].title()} lesson {track[2]}" if track else f"lesson {self.lesson}"
        return f"{lesson}, “{self.heading}”"


@dataclass(frozen=True)
class Exercise:
    """The key to one exercise. One that is all prose has no parts.

    `givens` is a dict, or for personal numbers a function that takes a NumPy `Generator` and
    returns one. Students never receive a drawn value whose name starts with `_`. With `public`, the
    kit carries that function's code, and not values that were drawn from the course's secret.
    With `own_numbers_only`, an answer is never tried on the practice numbers, and if the draw is
    private, work on any text but the student's ID waits for a person.
    `follows` is an earlier exercise, or its number, whose givens and answers this one builds on.
    """

    id: str
    _: KW_ONLY
    parts: Sequence[Part] = ()
    givens: Mapping[str, Any] | Draw = field(default_factory=dict)
    public: bool = False
    own_numbers_only: bool = False
    follows: "Exercise | str | None" = None
    reread: Section | str = ""
    hints: Sequence[str] = ()
    # `load_keys` sets these two.
    file: Path = field(default=Path(), repr=False)
    private: PrivateDraw | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if len(self.names) < len(self.parts):
            raise ValueError(f"exercise {self.id} has two parts with one name")
        if not isinstance(self.id, str) or not re.fullmatch(r"\w+\.\w+", self.id):
            raise ValueError(f'{self.id!r} should be a number in quotes, such as "6.1"')

    @property
    def personal(self) -> bool:
        """Whether each student has numbers of their own."""
        return callable(self.givens)

    @property
    def packaged(self) -> bool:
        """Whether it came with abkit, and is not an instructor's own."""
        return self.file.is_relative_to(PACKAGED_KEYS)

    @property
    def follows_id(self) -> str:
        """The number of the exercise that it builds on, if any."""
        return self.follows.id if isinstance(self.follows, Exercise) else self.follows or ""

    @property
    def earlier(self) -> "Exercise | None":
        """The key of the exercise that it builds on, once `load_keys` has found it."""
        return self.follows if isinstance(self.follows, Exercise) else None

    @property
    def chain(self) -> list["Exercise"]:
        """The keys that it builds on, earliest first, and then itself."""
        return [*(self.earlier.chain if self.earlier else []), self]

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of its parts."""
        return frozenset(part.name for part in self.parts)

    @cached_property
    def functions(self) -> list[Function]:
        """The parts that are functions."""
        return [part for part in self.parts if isinstance(part, Function)]

    @cached_property
    def value_parts(self) -> list[Number | Choice]:
        """The numbers and choices that `g` holds, in order, those of earlier exercises first."""
        return [p for key in self.chain for p in key.parts if not isinstance(p, Function)]

    @cached_property
    def form(self) -> Form:
        """What is asked for."""
        carried = tuple(part.name for part in self.earlier.value_parts) if self.earlier else ()
        fields = tuple(part.field for part in self.parts)
        return Form(self.id, str(self.reread), fields, carried, self.personal)

    @cached_property
    def hidden(self) -> HiddenCases:
        """Each function's hidden arguments."""
        return {part.name: [case.arguments for case in part.hidden] for part in self.functions}

    @cached_property
    def pickled_cases(self) -> dict[str, bytes]:
        """The same, as they are sent to a student's process."""
        return {name: pickle.dumps(cases) for name, cases in self.hidden.items()}

    def drawn(self, who: str) -> Mapping[str, Any]:
        """The givens that `who` has, with any that are kept back."""
        if not callable(self.givens):
            return self.givens
        return (
            self.private.values(who) if self.private else public_values(self.givens, self.id, who)
        )

    def solved(self, who: str = "") -> SimpleNamespace:
        """The givens that `who` saw, with the right value of each number and choice."""
        return self._solved(who if self.personal else "")

    @cached_property
    def _solved(self) -> Callable[[str], SimpleNamespace]:
        """Those who are being graded at one time are each drawn and solved once."""
        return lru_cache(32)(lambda who: self.solved_for(self.drawn(who)))

    def solved_for(self, givens: Mapping[str, Any]) -> SimpleNamespace:
        """These givens, with the right value of each number and choice."""
        earlier = vars(self.earlier.solved()) if self.earlier else {}
        g = SimpleNamespace(**{**earlier, **givens})
        for part in self.parts:
            if not isinstance(part, Function):
                setattr(g, part.name, part.reference(g))
        return g
