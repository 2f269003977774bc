"""Every key, tried with the answers that it describes. A new exercise needs no new test."""

import json
import math
from pathlib import Path

import pytest

from abkit.exercises import Choice, Function, Number, mark
from abkit.exercises.marking import bands
from abkit.exercises.public import public_source
from abkit.exercises.samples import mistaken_values, reference_answer, value_by
from abkit.workbook.answer import Answer, PartAnswer
from abkit.workbook.draws import public_values
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.reading import collect_function
from abkit.workbook.variants import encode
from tests.curriculum.catalogue import KEYS, each, verdicts

CHECKED = [key for key in KEYS.values() if key.parts]
PERSONAL = [key for key in CHECKED if key.personal]
WITH_FUNCTIONS = [key for key in CHECKED if key.hidden]


def verdict_with(key, part, entry):
    """`entry` is a part of an answer, or a plain value."""
    if isinstance(entry, PartAnswer):
        answer = reference_answer(key, WORKED_EXAMPLE).updated({part.name: entry})
    else:
        answer = reference_answer(key, WORKED_EXAMPLE, **{part.name: entry})
    return next(p for p in mark(key, answer).parts if p.name == part.name)


@pytest.mark.parametrize("key", each(CHECKED))
def test_reference_earns_everything_and_a_blank_nothing(key):
    assert mark(key, reference_answer(key, WORKED_EXAMPLE)).credit == 1
    blank = mark(key, Answer())
    assert (blank.status, blank.credit) == ("blank", 0)


@pytest.mark.parametrize("key", each(CHECKED))
def test_each_sound_method_is_accepted(key):
    g = key.solved(WORKED_EXAMPLE)
    for part in key.parts:
        for solve in [part.solve, *(method.solve for method in getattr(part, "also", ()))]:
            assert verdict_with(key, part, value_by(part, solve, g)).status == "right"


@pytest.mark.parametrize("key", each(CHECKED))
def test_each_mistake_loses_its_marks_and_is_named(key):
    g = key.solved(WORKED_EXAMPLE)
    for part in key.parts:
        messages = []
        for name, value in mistaken_values(part, g):
            verdict = verdict_with(key, part, value)
            assert (verdict.status, verdict.mistake) == ("wrong", name), (part.name, value)
            messages.append(verdict.message)
        assert len(set(messages)) == len(messages), f"{part.name} repeats a message"
        assert not any("$" in text or "ncorrect" in text for text in messages)


@pytest.mark.parametrize("key", each(KEYS.values()))
def test_hints_come_in_steps_and_wrong_options_are_explained(key):
    assert len(key.hints) >= 2
    solved = [key.solved(f"student {n}") for n in range(20 if key.own_numbers_only else 60)]
    for part in key.parts:
        if isinstance(part, Choice):
            right = {getattr(g, part.name) for g in solved}
            can_be_wrong = set(part.options) - (right if len(right) == 1 else set())
            assert can_be_wrong <= set(part.mistakes), part.name


@pytest.mark.parametrize("key", each(key for key in PERSONAL if not key.own_numbers_only))
def test_a_thousand_draws_keep_right_and_wrong_apart(key):
    numbers = [part for part in key.parts if isinstance(part, Number)]
    published = classmate = key.solved(WORKED_EXAMPLE)
    fits = tries = 0
    for n in range(1000):
        g = key.solved(f"student {n}")
        for part in numbers:
            table = list(bands(part, g, None))

            def meaning(value, table=table):
                band = next((b for b in table if b.low <= value <= b.high), None)
                return band and (band.right or band.mistake)

            right = getattr(g, part.name)
            assert math.isfinite(right) and meaning(right) is True
            assert part.unit != "proportion" or -1 <= right <= 1
            for name, value in mistaken_values(part, g):
                assert meaning(value) == name, (n, part.name, value, right)
            fits += sum(meaning(getattr(o, part.name)) is True for o in (published, classmate))
            tries += 2
        classmate = g
    assert fits / tries < 0.03, "copied numbers fit too often"


@pytest.mark.parametrize("key", each(WITH_FUNCTIONS))
def test_returning_the_worked_example_or_the_reference_earns_nothing(key):
    for part in key.parts:
        if isinstance(part, Function):
            for cheat in (lambda *_, part=part: part.field.expected, part.solve):
                entry = collect_function(part.field, {part.name: cheat}, key.hidden[part.name])
                assert verdict_with(key, part, entry).status == "wrong"


STORED = json.loads((Path(__file__).parents[1] / "stored" / "answers_format1.json").read_bytes())


@pytest.mark.parametrize("key", each(KEYS[exercise] for exercise in STORED))
def test_a_right_answer_in_a_stored_notebook_stays_right(key):
    for who, values in STORED[key.id].items():
        found = verdicts(key.id, who, **values)
        assert {part.name for part in key.value_parts} == set(values)
        assert {part.status for part in found.values()} == {"right"}


@pytest.mark.parametrize("key", each(PERSONAL))
def test_the_kits_copy_of_a_draw_gives_the_keys_numbers(key):
    source, module = public_source(key), {}
    exec(source, module)
    assert "abkit.curriculum" not in source and "abkit.exercises" not in source
    assert encode(public_values(module["DRAW"], key.id, "ada")) == encode(key.drawn("ada"))
