"""Mark an answer against a key. Self-study, grading and the site all come here."""

import builtins
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from abkit.exercises.functions import Function
from abkit.exercises.key import Exercise
from abkit.exercises.parts import Band, Choice, Number
from abkit.workbook.answer import Answer, Results
from abkit.workbook.forms import example_fault, form_fault
from abkit.workbook.personal import tidy_who
from abkit.workbook.values import Raised, as_number, spell
from abkit.workbook.verdict import PartVerdict, Verdict

T = TypeVar("T")
CARRIED = "Right, given your earlier answers. Any error in those is charged only once."
UNKNOWN = "This matches no method we know of. Check each step, and the unit that is asked for."


def mark(key: Exercise, answer: Answer) -> Verdict:
    """The verdict on an answer.

    A student may work on the practice numbers, and enter their ID only before handing in. So those
    numbers are the ones marked if they fit at least half of the values, and fit more of them.
    """
    verdict = _mark_for(key, answer, tidy_who(answer.who or "") if key.personal else None)
    if not verdict.who or verdict.passed or key.own_numbers_only:
        return verdict
    practice = _mark_for(key, answer, "")
    numbers = {part.name for part in key.parts if isinstance(part, Number)}
    own, fitting = (
        sum(p.name in numbers and p.status == "right" and p.message != CARRIED for p in v.parts)
        for v in (verdict, practice)
    )
    fits = fitting > own and 2 * fitting >= len(numbers)
    return practice if fits and practice.credit > verdict.credit else verdict


def _mark_for(key: Exercise, answer: Answer, who: str | None) -> Verdict:
    verdicts = dict(_mark_values(key, answer, key.solved(who or "")))
    for part in key.functions:
        given: Any = answer[part.name]
        verdicts[part.name] = form_fault(part.field, given) or _mark_function(part, given)
    parts = tuple(replace(verdicts[part.name], weight=part.weight) for part in key.parts)
    return Verdict(key.id, parts, str(key.reread), who)


def _mark_values(
    key: Exercise, answer: Answer, truth: SimpleNamespace
) -> Iterator[tuple[str, PartVerdict]]:
    """Mark each part on the true values, then on the learner's own earlier ones."""
    theirs = SimpleNamespace(**vars(truth))
    slips: list[Any] = []
    differs = False
    for part in key.value_parts:
        given: Any = answer[part.name]
        if fault := form_fault(part.field, given):
            # A step that was left out still follows from the steps before it.
            if differs and (implied := attempt(part.reference, theirs)) is not None:
                setattr(theirs, part.name, implied)
            yield part.name, fault
            continue
        value = part.option(given.value) if isinstance(part, Choice) else as_number(given.value)
        # Zeros, or one number typed everywhere, follow from each other without showing a method.
        earned = differs and value != 0 and (isinstance(value, str) or value not in slips)
        marker = mark_choice if isinstance(part, Choice) else _mark_number
        verdict = marker(part, value, truth, theirs if earned else None)
        if verdict.message == CARRIED and not slips:
            verdict = replace(verdict, message="")
        if verdict.status != "right":
            slips.append(value)
        if value != getattr(truth, part.name) and value != 0:
            setattr(theirs, part.name, value)
            differs = True
        message = verdict.message.replace("{value}", spell(value))
        yield part.name, replace(verdict, answer=spell(value), message=message)


def attempt(solve: Callable[[Any], T], theirs: SimpleNamespace | None) -> T | None:
    """Run part of a key on a learner's values, which may make no sense to it."""
    if theirs is None:
        return None
    try:
        with np.errstate(all="ignore"):
            return solve(theirs)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _mark_number(part: Any, value: Any, truth: Any, theirs: Any) -> PartVerdict:
    band = next((b for b in bands(part, truth, theirs) if b.low <= value <= b.high), None)
    if band is None:
        return PartVerdict(part.name, "wrong", UNKNOWN)
    status: Any = "right" if band.right else "wrong"
    return PartVerdict(part.name, status, band.message, mistake=band.mistake)


def bands(part: Number, truth: SimpleNamespace, theirs: SimpleNamespace | None) -> Iterator[Band]:
    """Every range that means something for a number, in the order in which they are tried."""
    yield part.exact_band(getattr(truth, part.name))
    yield from part.right_bands(truth)
    yield from (replace(band, message=CARRIED) for band in attempt(part.right_bands, theirs) or ())
    yield from part.wrong_bands(truth)
    yield from attempt(part.wrong_bands, theirs) or ()


def mark_choice(part: Any, value: Any, truth: Any, theirs: Any) -> PartVerdict:
    if value == getattr(truth, part.name):
        return PartVerdict(part.name, "right")
    if value == attempt(part.reference, theirs):
        return PartVerdict(part.name, "right", CARRIED)
    name, message = part.mistakes.get(value, ("", "Read the question again, and each option."))
    return PartVerdict(part.name, "wrong", message, mistake=name)


def _mark_function(part: Function, given: Results) -> PartVerdict:
    results = [given.example, *given.hidden]
    failed = part.first_difference(results, part.solve)
    if failed is None:
        return PartVerdict(part.name, "right")
    for method in part.also:
        if part.first_difference(results, method.solve) is None:
            return PartVerdict(part.name, "right", f"Right, by {method.name}.")
    for mistake in part.mistakes:
        if part.first_difference(results, mistake.solve) is None:
            return PartVerdict(part.name, "wrong", mistake.message, mistake=mistake.name)
    if fault := example_fault(part.field, given.example):
        return fault
    about = part.hidden[failed - 1].about
    # An error's text could spell out the hidden case, so only a built-in error's name is shown.
    result = results[failed] if failed < len(results) else None
    error = result.kind if isinstance(result, Raised) else ""
    if not error:
        message = f"It passes the worked example, but not this kind of case: {about}."
        return PartVerdict(part.name, "wrong", message)
    how = f"stops with `{error}`" if hasattr(builtins, error) else "stops with an error"
    how = "runs until it is stopped" if error == "KeyboardInterrupt" else how
    message = f"It passes the worked example, but {how} on this kind of case: {about}."
    return PartVerdict(part.name, "crashed", message)
