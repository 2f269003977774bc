"""An exercise's form: what is asked for, with nothing about what is right.

The student kit carries the forms in place of the keys.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from abkit.workbook.answer import Answer, Borrowed, Crashed, PartAnswer, Results, Value
from abkit.workbook.values import (
    Plain,
    Raised,
    agrees,
    as_number,
    as_word,
    spell,
    to_json,
    to_plain,
)
from abkit.workbook.verdict import PartVerdict, Verdict


@dataclass(frozen=True)
class Field:
    """One variable to set, or one function to write with the worked example from its prompt."""

    name: str
    label: str
    kind: Literal["number", "choice", "function"]
    options: tuple[str, ...] = ()
    example: str = ""
    expected: Plain = None
    rel: float = 0
    within: float = 0
    may_call: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()  # a spelling, and the option that it stands for

    def option(self, value: Plain) -> str | None:
        """The option that a value spells: exactly, or else loosely if that singles one out."""
        spellings = [*((option, option) for option in self.options), *self.synonyms]
        exact = [option for word, option in spellings if word == value]
        alike = {option for word, option in spellings if as_word(word) == as_word(value)}
        return exact[0] if exact else alike.pop() if len(alike) == 1 else None


@dataclass(frozen=True)
class Form:
    """An exercise's fields. `carried` names the earlier answers that it builds on."""

    exercise: str
    reread: str
    fields: tuple[Field, ...]
    carried: tuple[str, ...] = ()
    personal: bool = False


def dump_forms(forms: list[Form]) -> str:
    """The text of the student kit's `forms.json`."""
    fields = [[vars(f) | {"expected": to_json(f.expected)} for f in form.fields] for form in forms]
    rows = [vars(form) | {"fields": own} for form, own in zip(forms, fields, strict=True)]
    return json.dumps(rows, indent=1)


@cache
def load_forms(text: bytes) -> dict[str, Form]:
    """The forms that `dump_forms` wrote."""
    rows = json.loads(text)
    for row in rows:
        row["fields"] = [Field(**f | {"expected": to_plain(f["expected"])}) for f in row["fields"]]
    return {row["exercise"]: Form(**row) for row in rows}


def confirm(form: Form, answer: Answer) -> Verdict:
    """Say whether an answer has the right form, which needs no key."""
    parts = []
    for field in form.fields:
        part = answer[field.name]
        fault = form_fault(field, part)
        if isinstance(part, Results):
            fault = fault or example_fault(field, part.example)
        shown = spell(part.value) if isinstance(part, Value) else ""
        parts.append(fault or PartVerdict(field.name, "ready", answer=shown))
    return Verdict(form.exercise, tuple(parts), form.reread, answer.who)


def form_fault(field: Field, part: PartAnswer) -> PartVerdict | None:
    """Why a part cannot be marked at all."""
    name = field.name
    match part:
        case Crashed(error):
            message = f"Its cell stopped: `{error}`. {_advice(field, str(error))}"
            return PartVerdict(name, "crashed", message.rstrip())
        case Borrowed():
            message = (
                "This uses abkit's own solution, which earns nothing here: the task is to work it"
                " out. You may use NumPy and SciPy."
            )
            return PartVerdict(name, "wrong", message, mistake="used abkit's own solution")
        case Results() if field.kind == "function":
            return None
        case Value() if field.kind == "function":
            return PartVerdict(name, "wrong", f"`{name}` should be a function, made with `def`.")
        case Value(value) if field.kind == "number" and as_number(value) is None:
            return PartVerdict(name, "wrong", _not_a_number(value), spell(value))
        case Value(value) if field.kind == "choice" and field.option(value) is None:
            options = ", ".join(f'`"{option}"`' for option in field.options)
            return PartVerdict(name, "wrong", f"Choose one of {options}.", spell(value))
        case Value():
            return None
    verb = "Write" if field.kind == "function" else "Set"
    return PartVerdict(name, "blank", f"{verb} `{name}` ({field.label}), and run its cell.")


def _advice(field: Field, error: str) -> str:
    """What to do about an error that comes from writing an answer as one would on paper."""
    if "unsupported operand type(s) for ^" in error:
        return "In Python a power is written `**`, and not `^`."
    unknown = re.match(r"NameError: name '(\w+)' is not defined", error)
    if unknown and field.option(unknown[1]):
        return f'Put a choice in quotes: `"{unknown[1]}"`.'
    return ""


def _not_a_number(value: Plain) -> str:
    if isinstance(value, list):
        several = "This is several values, and one is wanted."
        typed = value and isinstance(value[0], float) and value[0].is_integer()
        return f"{several} In Python a comma splits a number in two." if typed else several
    if isinstance(value, str) and "%" in value:
        return "This is a percentage written as text. Give a plain number, in the unit asked for."
    if isinstance(value, str):
        return "This is text, and a number is wanted."
    return "A finite number is wanted here."


def passes_example(field: Field, part: PartAnswer) -> bool:
    """Whether a part is a function that gives its worked example's result."""
    return isinstance(part, Results) and example_fault(field, part.example) is None


def example_fault(field: Field, result: Plain) -> PartVerdict | None:
    """How a function's result on the worked example is wrong."""
    if agrees(result, field.expected, field.rel, field.within):
        return None
    call = f"`{field.name}({field.example})`"
    if isinstance(result, Raised):
        return PartVerdict(field.name, "crashed", f"{call} stopped: `{result}`.")
    got = "nothing (is a `return` missing?)" if result is None else spell(result)[:200]
    message = f"{call} returned {got}, where the worked example has {spell(field.expected)}."
    return PartVerdict(field.name, "wrong", message)
