"""Power by simulation, and what low power does to a real test of two recommenders."""

import math
from functools import cache, partial
from typing import Any

import numpy as np

from abkit import stats
from abkit.curriculum.level3.planning import (
    NORMAL,
    Z_ALPHA,
    Z_SUM,
    other_formulas,
    power_part,
    shortcuts,
    size_by,
    variance,
)
from abkit.exercises import Case, Choice, Count, Exercise, Function, Mistake, Number, Section

RUNS = 4000
# The click rates of the men's campaign in the full data, and each policy's share of the sample.
MEN = {"p_a": 0.0051, "p_b": 0.0067, "n": 10_000}


def _exact(p_a: float, p_b: float, n: int, alpha: float, *_: int, **options: Any) -> float:
    return stats.exact_power(p_a, p_b, n, alpha=alpha, **options)


def _other_test(p_a: float, p_b: float, n: int, alpha: float, *_: int, yates: bool) -> float:
    """The exact power of the pooled test with Yates's correction, or else of the unpooled test."""
    from scipy.stats import binom

    counts = np.arange(n + 1)
    a, b = np.meshgrid(counts / n, counts / n, indexing="ij", sparse=True)
    variances = 2 * variance((a + b) / 2) if yates else variance(a) + variance(b)
    rejects = np.abs(b - a) - yates / n > NORMAL.inv_cdf(1 - alpha / 2) * np.sqrt(variances / n)
    return float(binom.pmf(counts, n, p_a) @ rejects @ binom.pmf(counts, n, p_b))


def _simulation_noise(p_a: float, p_b: float, n: int, alpha: float, runs: int, seed: int) -> float:
    return 5.5 * math.sqrt(variance(_exact(p_a, p_b, n, alpha)) / runs)


SIMULATED_POWER = Exercise(
    "3.9",
    reread=Section(3, "Power by simulation"),
    parts=[
        Function(
            "simulated_power",
            "the share of simulated tests that reject",
            _exact,
            example=f"0.10, 0.15, 500, 0.05, {RUNS}, 1",
            within=_simulation_noise,
            cases=[
                Case("a fall, with B below A", 0.30, 0.22, 300, 0.05, RUNS, 2),
                Case("two equal rates", 0.1, 0.1, 200, 0.05, RUNS, 3),
                Case("a smaller alpha", 0.10, 0.20, 200, 0.01, RUNS, 4),
                Case("events so rare that some runs have none", 0.002, 0.02, 100, 0.05, RUNS, 5),
                Case("so few users that pooling matters", 0.3, 0.7, 12, 0.01, RUNS, 6),
            ],
            mistakes=[
                Mistake(
                    "only wins for B counted",
                    lambda a, b, n, alpha, *_: _exact(a, b, n, alpha / 2, alternative="greater"),
                    "Your function counts a run only when B comes out ahead, so it never detects a"
                    " fall. A two-sided test looks at the size of z, whatever its sign.",
                ),
                Mistake(
                    "one tail's p-value",
                    lambda a, b, n, alpha, *_: _exact(a, b, n, 2 * alpha),
                    "Your function rejects twice as often as `alpha` allows when the rates are"
                    " equal. Double the tail's area, or give each tail half of `alpha`.",
                ),
                Mistake(
                    "alpha ignored",
                    lambda a, b, n, *_: _exact(a, b, n, 0.05),
                    "Your function always tests at 5%, so it overstates the power of a stricter"
                    " test. Calculate the critical value from `alpha`.",
                ),
                Mistake(
                    "formula for simulation",
                    lambda a, b, n, alpha, *_: stats.power(a, b, n, alpha=alpha),
                    "Your function uses the normal approximation, which is not accurate when"
                    " events are rare. Draw the counts, and test each pair.",
                ),
                Mistake(
                    "unpooled test where pooled is asked for",
                    partial(_other_test, yates=False),
                    "Your function uses the unpooled z-test. That is a standard test, but it"
                    " rejects more often when the arms are small. The prompt asks for the pooled"
                    " z-test.",
                ),
                Mistake(
                    "corrected or exact test where the z-test is asked for",
                    partial(_other_test, yates=True),
                    "Your function simulates a more cautious test: the z-test with Yates's"
                    " correction (the default of `chi2_contingency`), or Fisher's exact test. Both"
                    " are standard, but the prompt asks for the pooled z-test with no correction.",
                ),
                Mistake(
                    "β for power",
                    lambda *plan: 1 - _exact(*plan),
                    "Your function returns the share of runs that miss the lift. Power is the"
                    " share that reject.",
                ),
            ],
        )
    ],
    hints=[
        "`rng.binomial(n, p_a, runs)` draws arm A's successes for every run at once.",
        "The pooled z-test works on whole arrays, so you need no loop. The mean of an array of"
        " True and False is the share that are True.",
        "To avoid dividing 0 by 0, reject where `abs(lift) > z * se`. When both counts are 0, so"
        " are both sides, and the run does not reject.",
    ],
)


@cache
def _clicks() -> dict[str, tuple[int, int]]:
    """Each campaign's clicks under the random policy, then under Thompson sampling."""
    from abkit import data

    totals = data.open_bandit().groupby(["campaign", "policy"])["click"].sum()
    campaigns = ("all", "men", "women")
    return {name: (int(totals[name, "random"]), int(totals[name, "bts"])) for name in campaigns}


def _sample_rates(g: Any) -> tuple[float, float]:
    a, b = _clicks()["men"]
    return a / g.n, b / g.n


def _significant_campaigns(g: Any) -> int:
    return sum(stats.z_test(a, g.n, b, g.n).pvalue < 0.05 for a, b in _clicks().values())


BANDIT_POWER = Exercise(
    "3.11",
    reread=Section(3, "Accepting lower power"),
    givens=MEN,
    parts=[
        Number(
            "campaigns_detected",
            "the campaigns with a significant difference",
            _significant_campaigns,
            within=0,
            mistakes=[
                Mistake(
                    "true winners for detected ones",
                    lambda g: len(_clicks()),
                    "{value} is how many campaigns have a real difference. A test sees only its"
                    " sample: run the z-test on each campaign's clicks.",
                )
            ],
        ),
        power_part(
            "men_power",
            "the sample's power in the men's campaign",
            lambda g: g.n,
            Mistake(
                "observed power",
                lambda g: stats.power(*_sample_rates(g), g.n),
                "{value} is the power at the sample's own click rates, which are noisy, and it"
                " only restates the p-value. Use the rates from the full data.",
            ),
        ),
        Count(
            "impressions_needed",
            "the impressions for each policy",
            lambda g: size_by("unpooled", g),
            also=other_formulas("unpooled"),
            mistakes=[
                Mistake(
                    "sized on the measured lift",
                    lambda g: stats.sample_size(*_sample_rates(g)),
                    "{value} is sized on the sample's click rates. A test planned on a lucky"
                    " estimate comes out too small. Use the rates from the full data.",
                ),
                Mistake(
                    "percentages as rates",
                    lambda g: stats.sample_size(100 * g.p_a, 100 * g.p_b, round_up=False),
                    "{value} is the size for click rates of 51% and 67%. The table's rates are"
                    " percentages: divide them by 100 first.",
                ),
                Mistake(
                    "power taken to grow in proportion to n",
                    lambda g: g.n * 0.8 / g.men_power,
                    "{value} scales the sample by the power that is missing, but power does not"
                    " grow in a straight line. Go back to the sample-size formula.",
                ),
                *shortcuts("unpooled"),
            ],
        ),
    ],
    hints=[
        "Run the pooled z-test on each row of `clicks`, with 10,000 impressions in each arm.",
        "Power and sample size are about the true rates, so they come from the table in the"
        " prompt. As a proportion, 0.51% is 0.0051.",
        "Power is Φ(δ/SE − 1.96), with the unpooled standard error at n = 10,000.",
    ],
)


def _true_se(g: Any) -> float:
    return stats.unpooled_se(round(g.p_a * g.n), g.n, round(g.p_b * g.n), g.n)


def _sample_gain(base: int) -> float:
    a, b = _clicks()["men"]
    return 100 * (b - a) / (a, b)[base]


WINNERS_CURSE = Exercise(
    "3.12",
    reread=Section(3, "The winner's curse"),
    givens=MEN,
    parts=[
        Number(
            "reported_percent",
            "the sample's relative lift",
            lambda g: _sample_gain(base=0),
            unit="percent",
            mistakes=[
                Mistake(
                    "lift relative to B",
                    lambda g: _sample_gain(base=1),
                    "{value} divides by the new policy's rate. A relative lift is measured from"
                    " the control's.",
                ),
                Mistake(
                    "ratio for relative lift",
                    lambda g: 100 + _sample_gain(base=0),
                    "{value} is B's rate as a percentage of A's, so equal arms would give 100."
                    " A relative lift is B/A − 1.",
                ),
                Mistake(
                    "true lift for the reported one",
                    lambda g: 100 * (g.p_b / g.p_a - 1),
                    "{value} is the lift in the full data, which the team cannot see. They would"
                    " report what is in `clicks`.",
                ),
            ],
        ),
        Number(
            "bar_percent",
            "the smallest significant lift",
            lambda g: 100 * Z_ALPHA * _true_se(g) / g.p_a,
            unit="percent",
            mistakes=[
                Mistake(
                    "MDE for the smallest significant lift",
                    lambda g: 100 * Z_SUM * _true_se(g) / g.p_a,
                    "{value} is the MDE: the true lift that is detected 80% of the time. To be"
                    " significant, a measured lift only has to pass the critical value.",
                ),
                Mistake(
                    "points for percent",
                    lambda g: 100 * Z_ALPHA * _true_se(g),
                    "{value} is in percentage points. To compare it with a relative lift, divide"
                    " it by the control's true rate.",
                ),
                Mistake(
                    "sample's rate for the true one",
                    lambda g: 100 * Z_ALPHA * _true_se(g) / _sample_rates(g)[0],
                    "{value} divides by A's rate in the sample. The prompt asks for a percentage"
                    " of A's true rate.",
                ),
            ],
        ),
        Number(
            "exaggeration",
            "how many times a significant lift overstates the truth",
            lambda g: stats.winners_curse(g.p_b - g.p_a, _true_se(g)).exaggeration,
            within=0.05,
            mistakes=[
                Mistake(
                    "every run averaged",
                    lambda g: 1,
                    "{value} is the result for all the tests together, which have no bias. The"
                    " winner's curse comes from selecting results. Keep only the significant ones.",
                ),
                Mistake(
                    "one result for the average",
                    lambda g: g.reported_percent / (100 * (g.p_b / g.p_a - 1)),
                    "{value} is about how far this one sample overstates the truth. The question"
                    " is about the average of all significant results, so simulate many.",
                ),
            ],
        ),
        Choice(
            "forecast_from",
            "where a forecast should come from",
            "abcd",
            "b",
            mistakes={
                "a": (
                    "significance taken to vouch for the size",
                    "A significant result is evidence against a lift of 0. But selecting"
                    " significant results makes the lift too large. Which estimate is not selected"
                    " in that way?",
                ),
                "c": (
                    "stricter α taken for a cure",
                    "A smaller α raises the critical value, so the results that pass it are even"
                    " more exaggerated. Which estimate is used whatever its value?",
                ),
                "d": (
                    "winners averaged",
                    "Averaging removes noise, but the remaining repeats are all biased in the"
                    " same direction. Which estimate is not selected by its value?",
                ),
            },
        ),
    ],
    hints=[
        "The standard error is the unpooled one, at the full data's rates and n = 10,000. A lift is"
        " significant beyond 1.96 of those.",
        "`rng.normal(true_lift, se, 20_000)` gives the lifts that 20,000 such tests would measure.",
        "Keep the simulated lifts whose absolute value is above 1.96 standard errors. Divide the"
        " mean of those absolute values by the true lift.",
    ],
)

EXERCISES = [SIMULATED_POWER, BANDIT_POWER, WINNERS_CURSE]
