"""An answer, as typed data. It is parsed here, once, where it leaves the student's process."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from abkit.workbook.values import Plain, Raised, to_json, to_plain


@dataclass(frozen=True)
class Blank:
    """Not attempted."""


@dataclass(frozen=True)
class Crashed:
    """The code that sets it stopped with an error."""

    error: Raised


@dataclass(frozen=True)
class Borrowed:
    """Taken from abkit's own solution."""


@dataclass(frozen=True)
class Value:
    """What a variable held."""

    value: Plain


@dataclass(frozen=True)
class Results:
    """What a function gave: on the worked example, and then on each hidden case."""

    example: Plain
    hidden: tuple[Plain, ...] = ()

    @property
    def errors(self) -> list[Raised]:
        """The example's error, and a machine's on hidden cases, whose message could show a case."""
        raised = (result for result in self.hidden if isinstance(result, Raised))
        found = [Raised(error.kind) for error in raised if error.is_of_the_machine]
        return [self.example, *found] if isinstance(self.example, Raised) else found


PartAnswer = Blank | Crashed | Borrowed | Value | Results


@dataclass(frozen=True)
class Answer:
    """One exercise's parts, by name. `who` is the text that drew its personal numbers."""

    parts: Mapping[str, PartAnswer] = field(default_factory=dict)
    who: str | None = None

    def __getitem__(self, name: str) -> PartAnswer:
        return self.parts.get(name, Blank())

    def updated(self, parts: Mapping[str, PartAnswer]) -> "Answer":
        """The same answer, with these parts replaced."""
        return Answer({**self.parts, **parts}, self.who)

    def holds(self, names: Iterable[str]) -> bool:
        """Whether any of these parts is neither blank nor crashed."""
        return any(not isinstance(self[name], Blank | Crashed) for name in names)

    def filled_from(self, other: "Answer") -> "Answer":
        """The same answer, with the other's parts in place of those that it lacks."""
        gaps = {n: other[n] for n in self.parts if n in other.parts and not self.holds([n])}
        return Answer({**self.parts, **gaps}, other.who if self.who is None else self.who)

    def to_json(self) -> Any:
        """What `parse` reads."""
        return {"who": self.who, "parts": {n: _part_json(part) for n, part in self.parts.items()}}

    @classmethod
    def parse(cls, data: Any) -> "Answer":
        """From any JSON whatever. What makes no sense is blank."""
        match data:
            case {"parts": dict(parts)}:
                who = data.get("who")
                parsed = {name: _parse_part(part) for name, part in parts.items()}
                return cls(parsed, to_plain(who) if isinstance(who, str) else None)
        return cls()


def _part_json(part: PartAnswer) -> Any:
    match part:
        case Crashed(error):
            return {"crashed": str(error)}
        case Borrowed():
            return {"borrowed": True}
        case Value(value):
            return {"value": to_json(value)}
        case Results(example, hidden):
            return {"results": to_json([example, *hidden])}
    return {}


def _parse_part(data: Any) -> PartAnswer:
    match data:
        case {"crashed": str(error)}:
            return Crashed(Raised.parse(error))
        case {"borrowed": _}:
            return Borrowed()
        case {"results": [example, *hidden]}:
            return Results(to_plain(example), tuple(map(to_plain, hidden)))
        case {"value": value} if value is not None:
            return Value(to_plain(value))
    return Blank()
