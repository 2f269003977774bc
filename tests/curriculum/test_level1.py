"""Level 1's keys against values worked by hand, and the figures in its prose and lesson 0's."""

import math
import re
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom, norm

from abkit import explorers, stats
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    assert_quoted,
    draws,
    master_of,
    prose,
    verdicts,
)
from tests.curriculum.cell_values import in_lesson
from tests.curriculum.test_masters import lettered_questions


def verdict(exercise, name, value, who=WORKED_EXAMPLE, **others):
    return verdicts(exercise, who, **{name: value}, **others)[name]


@pytest.mark.parametrize(
    ("exercise", "name", "values"),
    [
        ("1.1", "control", ["deployed model", "Deployed_Model"]),
        ("1.1", "treatment", ["candidate model"]),
        ("1.1", "randomisation_unit", ["user"]),
        ("1.1", "alpha", [0.05]),
        ("1.1", "null_hypothesis", ["c", "(C)"]),
        ("1.2", "n_factor", [4]),
        ("1.7", "accuracy_lift", [0.27]),
        ("1.7", "recall_lift", [-7]),
        ("1.10", "simulated_gain", ["false negative", "miss", "Type II error"]),
        ("1.10", "same_weights", ["false positive", "false alarm", "type I error"]),
        ("1.12", "z_alpha", [2.5758, 2.58, 2.6]),
        ("1.12", "z_beta", [1.2816, 1.28]),
        ("1.12", "cost_factor", [1.896, 1.898, 1.9, (2.58 + 1.28) ** 2 / 7.84]),
        ("1.12", "sheet_power", [0.5987, 0.6]),
        ("1.13", "p_value", [0.034, 0.033, 137 / 4001]),
        ("1.15", "intervals_off", [12]),
    ],
)
def test_sound_answers_are_accepted(exercise, name, values):
    assert {verdict(exercise, name, value).status for value in values} == {"right"}


@pytest.mark.parametrize(
    ("exercise", "name", "value", "mistake"),
    [
        ("1.1", "alpha", 5, "percentage for proportion"),
        ("1.1", "alpha", 0.95, "confidence level for α"),
        ("1.2", "n_factor", 2, "n taken as inverse to δ"),
        ("1.2", "n_factor", 0.25, "factor upside down"),
        ("1.5", "mde_points", 0.008, "proportion for percentage"),
        ("1.7", "recall_lift", 7, "wrong sign"),
        ("1.7", "recall_lift", -9.33, "percent for points"),
        ("1.7", "recall_sample", 200_000, "transactions for cases"),
        ("1.12", "z_alpha", 2.33, "one-sided z"),
        ("1.12", "z_beta", 1.645, "β halved"),
        ("1.12", "z_beta", 0.84, "the usual constant by habit"),
        ("1.12", "cost_factor", 1.82, "each z squared by itself"),
        ("1.13", "p_value", 0.0165, "one tail"),
    ],
)
def test_mistakes_are_named(exercise, name, value, mistake):
    marked = verdict(exercise, name, value)
    assert (marked.status, marked.mistake) == ("wrong", mistake)


def test_a_wrong_constant_is_charged_once():
    factor = (2.326 + 1.2816) ** 2 / 7.84
    assert verdict("1.12", "cost_factor", factor).status == "wrong"
    assert verdict("1.12", "cost_factor", factor, z_alpha=2.326).status == "right"


def test_each_interval_in_the_table_has_the_reading_in_the_key():
    text = prose(master_of(1)).replace("−", "-")
    bar = float(re.search(r"worth having if it is (\S+) points", text)[1])
    rows = re.findall(r"\| (\S+) to (\S+) \| `(\w+_reading)`", text)
    assert len(rows) == len(KEYS["1.14"].parts)
    # Each end is below zero (0), between zero and the bar (1), or above the bar (2).
    readings = {(0, 0): "a", (0, 1): "b", (0, 2): "c", (1, 1): "d", (1, 2): "e", (2, 2): "f"}
    for low, high, name in rows:
        ends = tuple(np.searchsorted([0, bar], [float(low), float(high)]))
        assert getattr(KEYS["1.14"].solved(), name) == readings[ends]


def test_the_new_bot_is_better_and_its_three_changes_differ():
    for g in draws("1.6"):
        assert 0 < g.rate_a < g.rate_b < 1 and g.rate_a < g.promised_rate < 1
        assert 1 < g.lift_points < -g.handover_percent < g.lift_percent


def test_there_are_enough_welds_for_a_bell_curve():
    assert all(g.cases * min(g.recall, 1 - g.recall) >= 5 for g in draws("1.8"))


def test_cases_may_be_solved_for_from_a_rounded_standard_error():
    for n, g in enumerate(draws("1.8")[:300]):
        se = float(f"{g.recall_se:.3g}")
        target = float(f"{se / g.sharper:.3g}") / 100
        cases = math.ceil(g.recall * (1 - g.recall) / target**2)
        assert verdict("1.8", "sharper_cases", cases, f"student {n}").status == "right"
        extra = g.cases * (g.sharper**2 - 1)
        assert verdict("1.8", "sharper_cases", extra, f"student {n}").status == "wrong"


def test_days_rounded_down_are_refused():
    for n, g in enumerate(draws("1.9")[:300]):
        assert verdict("1.9", "test_days", g.test_days - 1, f"student {n}").status == "wrong"


def test_handovers_measured_against_b_are_refused():
    for n, g in enumerate(draws("1.6")[:300]):
        change = float(f"{100 * (g.rate_a - g.rate_b) / (1 - g.rate_b):.3g}")
        assert verdict("1.6", "handover_percent", change, f"student {n}").status == "wrong"


def test_a_fortnight_is_too_short_and_whole_scams_are_accepted():
    for n, g in enumerate(draws("1.9")):
        assert g.cases_in_fortnight < g.cases_per_arm and 14 < g.test_days < 200
        whole = math.floor(g.cases_in_fortnight)
        assert verdict("1.9", "cases_in_fortnight", whole, f"student {n}").status == "right"


def test_the_false_share_is_well_above_alpha():
    assert all(g.duds > g.real and 2 * g.alpha < g.false_share < 0.6 for g in draws("1.11"))


def test_figures_in_lesson_0():
    counts = np.arange(151)
    pooled = 2 * 0.62 * 0.38 * 2.8**2 / 0.04**2
    pairs, per_day = stats.paired_sample_size(0.04, 0.15), 600_000 / 14
    transactions = stats.transactions_needed(pooled, 1 / 2000)
    only_a, only_b = 0.055, 0.095
    for words, value in {
        "2,000 is fraud": 600_000 / 300,
        "scores 99.95%": 1 - 300 / 600_000,
        "just 0.05 points": 100 * 300 / 600_000,
        "it is 2.8 points": 100 * binom.std(300, 0.6) / 300,
        "is 5.6 points": 100 * math.hypot(binom.std(150, 0.6), binom.std(150, 0.64)) / 150,
        "In 22% of tests": binom.pmf(counts, 150, 0.6) @ binom.cdf(counts - 1, 150, 0.64),
        "by chance in 5% of tests": 2 * norm.sf(1.96),
        "about 2,300 fraud cases": round(pooled, -2),
        "about 150 thousand": stats.sample_size(0.6, 0.605, method="pooled") / 1000,
        "4.6 million": transactions / 1e6,
        "216 days": math.ceil(stats.duration(transactions, per_day).days),
        "needs 734 cases": pairs,
        "takes 35 days": math.ceil(pairs / (300 / 14)),
        "43% power": stats.paired_power(0.04, 0.15, 300),
        "seems to catch 14%": 0.055 / 0.40,  # the worse B's own catches, among A's misses
        "about 4 times as many": (only_b + only_a / 0.1 - 0.04**2) / (0.15 - 0.04**2),
    }.items():
        assert_quoted(LESSONS[0], words, value)


def test_lesson_0_breaks_recall_with_selective_labels_and_repairs_it():
    broken, repaired = in_lesson(0, "break-code"), in_lesson(0, "repair-code")
    assert (broken.recall_a, broken.recall_b) == pytest.approx((0, 0.055 / 0.40), abs=0.004)
    assert (repaired.recall_a, repaired.recall_b) == pytest.approx((0.60, 0.56), abs=0.004)


def test_lesson_1s_simulated_p_value_is_close_to_the_formulas():
    assert in_lesson(1, "p-sim").as_large.mean() == pytest.approx(0.023, abs=0.002)


@pytest.mark.parametrize("level", [1, 3])
def test_the_right_option_has_each_rank_of_length_equally_often(level):
    questions = list(lettered_questions(level))
    chance = math.ceil(sum(1 / len(lengths) for _, lengths in questions))
    for longest_first in True, False:
        ranks = Counter(sorted(ls, reverse=longest_first).index(ls[i]) for i, ls in questions)
        assert max(ranks.values()) <= chance


def test_figures_in_lesson_1():
    n, size = 21_000, stats.sample_size(0.15, 0.16)
    test, lift = stats.z_test(3150, n, 3318, n), stats.lift_interval(3150, n, 3318, n)
    for words, value in {
        "15.0% in control": 3150 / n,
        "15.8% in treatment": 3318 / n,
        "168 more buyers": 3318 - 3150,
        "p-value is 0.023": test.pvalue,
        "only 2.3% of tests": test.pvalue,
        "97.7% chance": 1 - test.pvalue,
        "as little as 0.1 points": 100 * lift.low,
        "as much as 1.5": 100 * lift.high,
        "detected in 30% of tests": stats.power(0.15, 0.155, n),
        "is 5.3 percent": 100 * (3318 / 3150 - 1),
        "about 43 times": stats.sample_size(0.15, 0.1515) / size,
        "rises by 2.1 percent": 100 * (0.98 / 0.96 - 1),
        "−50 percent": 100 * (0.02 / 0.04 - 1),
        "36% of the significant": 900 * 0.05 / (900 * 0.05 + 100 * 0.8),
        "constant is 1.64": norm.ppf(0.95),
        "rounded 20,557": size,
        "about 9 times": stats.sample_size(0.15, 0.15 + 0.01 / 3) / size,
        "72,000 reviews": stats.transactions_needed(900, 1 / 80),
        "and 24 days": stats.duration(900, 6000, event_rate=1 / 80).days,
        "it is 62%": stats.power(0.15, 0.158, n),
    }.items():
        assert_quoted(LESSONS[1], words, value)


def test_figures_in_the_assignment():
    size, strict = stats.sample_size(0.2, 0.22), KEYS["1.12"].solved()
    readout = 480, 6000, 516, 6000
    for words, value in {
        "falls to 34%": stats.sample_size(0.05, 0.07) / size,
        "grows 4.8 times": stats.sample_size(0.05, 0.055) / size,
        "rises by 0.27 points": KEYS["1.7"].solved().accuracy_lift,
        "falls by 7 points": -KEYS["1.7"].solved().recall_lift,
        "out to 2.58": strict.z_alpha,
        "must be 1.28": strict.z_beta,
        "needs 1.9 times": stats.sample_size(0.2, 0.22, alpha=0.01, power=0.9) / size,
        "have 60% power": strict.sheet_power,
        "3.4% of the time": KEYS["1.13"].solved().p_value,
        "about 12 of": KEYS["1.15"].solved().intervals_off,
        "| 0.23 |": stats.z_test(*readout).pvalue,
        "| −0.4 to 1.6 points": 100 * stats.lift_interval(*readout).low,
        "gain of 1.6": 100 * stats.lift_interval(*readout).high,
        "is 7.5 percent": 100 * (516 / 480 - 1),
        "had 17% power": stats.power(0.08, 0.085, 6000),
        "about 48 thousand": stats.sample_size(0.08, 0.085) / 1000,
    }.items():
        assert_quoted(master_of(1), words, value)


@pytest.mark.parametrize(
    ("lesson", "words", "name", "changes", "shown"),
    [
        (0, "falls to 0.89 points", "spread", {"n": 3000}, "0.89 points"),
        (0, "starting values: 17%", "power", {"lift": 0.04}, "detected 17%"),
        (0, "power is 11%", "power", {"lift": 0.04, "n": 150}, "detected 11%"),
        (0, "and then 26%", "power", {"lift": 0.04, "n": 500}, "detected 26%"),
        (1, "missed 83%", "two_errors", {"lift": 0.04}, "missed 83%"),
        (1, "rise to 94%", "two_errors", {"lift": 0.04, "alpha": 0.01}, "missed 94%"),
        (1, "fall to 60%", "two_errors", {"lift": 0.04, "alpha": 0.2}, "missed 60%"),
    ],
)
def test_a_lesson_quotes_what_its_explorer_shows(lesson, words, name, changes, shown):
    assert words in prose(LESSONS[lesson])
    assert shown in explorers.ALL[name].render(**changes).sentence
