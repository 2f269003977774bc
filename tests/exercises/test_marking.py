"""Marking, on a key of the tests' own. Each expected verdict is worked out by hand."""

import math
import statistics
from collections import deque
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abkit.exercises import Case, Choice, Count, Exercise, Function, Method, Mistake, Number, mark
from abkit.workbook.answer import Answer, Value
from abkit.workbook.reading import collect

KEY = Exercise(
    "9.1",
    reread="the notes",
    hints=["One.", "Two."],
    givens={"x": 137, "n": 4000},
    parts=[
        Number(
            "rate",
            "the rate",
            lambda g: g.x / g.n,
            unit="proportion",
            mistakes=[Mistake("upside down", lambda g: g.n / g.x, "{value} is n over x.")],
        ),
        Number("se", "its SE", lambda g: math.sqrt(g.rate * (1 - g.rate) / g.n)),
        Choice("big", "is the SE over 0.003?", ["yes", "no"], lambda g: g.se > 0.003),
        Count("users", "users", lambda g: 12_345.2, also=[Method("R's way", lambda g: 12_350.4)]),
        Count("days", "days", lambda g: 4.2),
        Function(
            "mean",
            "the mean",
            lambda xs: math.fsum(xs) / max(len(xs), 1),
            example="[1, 2, 3]",
            cases=[Case("a skewed list", [1, 1, 70]), Case("an empty list", [])],
            mistakes=[Mistake("median", lambda xs: np.median(xs or [0]), "That is the median.")],
        ),
    ],
)


def verdicts(**namespace):
    return {p.name: p for p in mark(KEY, collect(KEY.form, namespace, KEY.hidden)).parts}


@pytest.mark.parametrize(
    "value",
    [
        *(0.03425, 0.0342, 0.0343, 0.034, Fraction(137, 4000), np.float32(0.03425), " 0.03425 "),
        *(np.array([0.03425]), np.array(0.03425), pd.Series([0.03425])),
    ],
    ids=repr,
)
def test_spellings_and_roundings_of_a_right_number(value):
    assert verdicts(rate=value)["rate"].status == "right"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0.03, "no method"),
        (0.0347, "close"),
        (3.425, "percentage"),
        ("3.4%", "percentage"),
        (-0.03425, "wrong sign"),
        (29.2, "29.2 is n over x."),
        ((0, 3425), "comma"),
        *((value, "finite number") for value in (True, math.inf, math.nan, object(), 10**400, 1j)),
    ],
    ids=lambda value: repr(value)[:20] if type(value) is not object else "object",
)
def test_wrong_numbers_are_told_why(value, words):
    verdict = verdicts(rate=value)["rate"]
    assert verdict.status == "wrong" and words in verdict.message


def test_another_method_is_named_only_when_the_digits_show_it():
    part = Number("x", "", lambda g: 0.7912, also=[Method("Poisson", lambda g: 0.79003)])
    key = Exercise("9.2", reread="", hints=[], parts=[part])
    messages = [mark(key, Answer({"x": Value(x)})).parts[0].message for x in (0.791, 0.79003)]
    assert messages == ["", "Right, by Poisson."]


def test_counts_are_rounded_up():
    right = [12_346, 12_345, 12_345.2, 12_400, 12_300, "12,346"]
    assert {verdicts(users=value)["users"].status for value in right} == {"right"}
    assert verdicts(users=12_351)["users"].message == "Right, by R's way."
    assert verdicts(users=12_000)["users"].status == "wrong"
    assert [verdicts(days=n)["days"].status for n in (4, 5, 6)] == ["wrong", "right", "wrong"]
    assert verdicts(days=4.2)["days"].mistake == "not rounded up"


@pytest.mark.parametrize("value", ["no", " No. ", "(NO)", False, np.False_])
def test_spellings_of_a_choice(value):
    assert verdicts(big=value)["big"].status == "right"


def test_an_error_is_charged_once_even_across_a_blank_step():
    found = verdicts(rate=0.5, se=0.0079057, big="yes")
    assert [found[name].status for name in ("rate", "se", "big")] == ["wrong", "right", "right"]
    assert verdicts(rate=0.5, big="yes")["big"].status == "right"
    assert verdicts(rate=0.03425, big="yes")["big"].status == "wrong"


@pytest.mark.parametrize(("rate", "se"), [(0, 0), (1, 0), (7, 7), (1 / 4001, 1 / 4001)])
def test_nothing_is_carried_from_a_filler(rate, se):
    assert verdicts(rate=rate, se=se)["se"].status == "wrong"


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        (lambda xs: np.mean(xs) if xs else 0, "right", ""),
        (lambda xs: (sum(xs) / max(len(xs), 1), xs.clear())[0], "right", ""),
        (lambda xs: sorted(xs)[1] if xs else 0, "wrong", "That is the median."),
        (lambda xs: deque([np.mean(xs or [0])]), "right", ""),
        (lambda xs: {"mean": np.mean(xs or [0])}.values(), "right", ""),
        (lambda xs: 2, "wrong", "a skewed list"),
        (lambda xs: sum(xs), "wrong", "returned 6, where the worked example has 2"),
        (lambda xs: print(2), "wrong", "`return` missing"),
        (lambda xs: sum(xs) / len(xs), "crashed", "`ZeroDivisionError` on this kind of case"),
        (lambda xs: "é".encode("ascii"), "crashed", "stopped: `UnicodeEncodeError"),
        (lambda: 2, "crashed", "TypeError"),
        (lambda xs: None, "blank", "Write `mean`"),
        (2.0, "wrong", "should be a function"),
    ],
)
def test_functions(function, status, words):
    verdict = verdicts(mean=function)["mean"]
    assert verdict.status == status and words in verdict.message


def test_a_count_from_rounded_constants_may_be_rounded_again():
    key = Exercise("9.5", parts=[Count("n", "", lambda g: 22_155)])  # 22,130 with 1.96 and 0.84
    assert [mark(key, Answer({"n": Value(n)})).credit for n in (22_100.0, 22_000.0)] == [1, 0]


def test_any_kind_of_value_error_is_a_value_error():
    part = Function("f", "", statistics.fmean, example="[1]", cases=[Case("nothing", [])])
    key = Exercise("9.3", reread="", hints=[], parts=[part])
    answers = [collect(key.form, {"f": f}, key.hidden) for f in (max, lambda xs: xs[0])]
    assert [mark(key, answer).credit for answer in answers] == [1, 0]


def test_credit_is_by_weight():
    answer = collect(KEY.form, {"days": 5, "mean": lambda xs: np.mean(xs or [0])}, KEY.hidden)
    assert mark(KEY, answer).credit == 4 / 8


WORDS = (
    st.sampled_from(["value", "results", "crashed", "borrowed", "$raised", "$type", "yes"])
    | st.text()
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=6,
)
ENTRIES = st.dictionaries(
    st.sampled_from([part.name for part in KEY.parts]),
    JSON | st.fixed_dictionaries({"value": JSON}),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(JSON | st.fixed_dictionaries({"who": JSON, "parts": ENTRIES}))
def test_any_plain_data_can_be_marked(answer):
    assert 0 <= mark(KEY, Answer.parse(answer)).credit < 1


@pytest.mark.parametrize("options", [["-1", "1"], ["A", "A-"], ["Aa", "aa"], ["O(n)", "O(n!)"]])
def test_options_that_are_spelt_alike_stay_apart(options):
    key = Exercise("9.4", parts=[Choice("c", "", options, options[0])])
    assert [mark(key, Answer({"c": Value(option)})).credit for option in options] == [1, 0]


def test_a_reference_whose_text_is_too_long_to_compare_is_refused():
    part = Function("f", "", lambda n: {"text": "a" * n}, example="199", cases=[Case("long", 200)])
    with pytest.raises(ValueError, match="too long to compare"):
        part.results_of(part.solve)
