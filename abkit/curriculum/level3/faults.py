"""Two faults to find: requests counted as if they were users, and Upworthy's broken split."""

import math
from collections import Counter
from functools import cache
from typing import Any

import numpy as np

from abkit import stats
from abkit.curriculum.level3.planning import NORMAL, Z_ALPHA, variance
from abkit.exercises import Case, Choice, Exercise, Function, Mistake, Number, Section

SUGGESTIONS = (15_000, 60_000, 15_480, 60_000)
CHANCE_FLAG = "a chance flag taken for the fault"


def _pvalue(inflation: float) -> float:
    """The report's p-value, with its standard error multiplied by `inflation`."""
    return 2 * NORMAL.cdf(-stats.z_test(*SUGGESTIONS).statistic / inflation)


def _false_positives(spread: float) -> float:
    """How often a z with this standard deviation passes the critical value."""
    return 2 * NORMAL.cdf(-Z_ALPHA / spread)


def _design_effect(g: Any) -> float:
    return stats.design_effect(g.each, g.icc)


TOO_SURE = Exercise(
    "3.14",
    reread=Section(3, "Many requests from one user"),
    givens={"each": 20, "icc": 0.15},
    parts=[
        Choice(
            "analysis_fault",
            "what is wrong with the analysis",
            "abcd",
            "a",
            mistakes={
                "b": (
                    "hashing blamed",
                    "Hashing the user's ID is the usual way to randomise, and it gives each"
                    " person a consistent experience. Does the analysis match that design?",
                ),
                "c": (
                    "pooling blamed",
                    "Pooling is right for a test of equal rates, and with even arms it hardly"
                    " changes the result. What does the formula assume about its n?",
                ),
                "d": (
                    "a large sample blamed",
                    "A correct test gives false positives at the rate α, however large it is."
                    " What does the formula assume about its n?",
                ),
            },
        ),
        Number(
            "honest_pvalue",
            "the p-value once the fault is corrected",
            lambda g: _pvalue(math.sqrt(_design_effect(g))),
            unit="proportion",
            rel=0.01,
            mistakes=[
                Mistake(
                    "requests taken as independent",
                    lambda g: _pvalue(1),
                    "{value} is the team's own p-value, which treats every suggestion as"
                    " independent. One developer's suggestions are a cluster, so the standard"
                    " error must be larger.",
                ),
                Mistake(
                    "design effect applied to the SE",
                    lambda g: _pvalue(_design_effect(g)),
                    "{value} multiplies the standard error by the design effect, which corrects"
                    " too much. It is the variance that grows by that factor.",
                ),
                Mistake(
                    "each user counted once",
                    lambda g: _pvalue(math.sqrt(g.each)),
                    "{value} counts each developer as one observation, as if all their"
                    " suggestions had the same outcome. The outcomes are only partly related: use"
                    " the correlation.",
                ),
                Mistake(
                    "m for m − 1",
                    lambda g: _pvalue(math.sqrt(_design_effect(g) + g.icc)),
                    "{value} has m in the design effect, where m − 1 belongs. A suggestion is"
                    " correlated with each of the developer's other suggestions.",
                ),
                Mistake(
                    "one tail",
                    lambda g: _pvalue(math.sqrt(_design_effect(g))) / 2,
                    "{value} is the area of one tail. The test is two-sided.",
                ),
            ],
        ),
        Number(
            "false_alarm_rate",
            "how often the team's method rejects in an A/A test",
            lambda g: _false_positives(math.sqrt(_design_effect(g))),
            unit="proportion",
            mistakes=[
                Mistake(
                    "α taken on trust",
                    lambda g: 0.05,
                    "{value} is what the test promises, and it keeps that promise only when its"
                    " standard error is right. How widely does this z really vary?",
                ),
                Mistake(
                    "α times the design effect",
                    lambda g: 0.05 * _design_effect(g),
                    "{value} multiplies α by the design effect, but a tail's area is not"
                    " proportional to the variance. How many real standard errors from zero is"
                    " their critical value?",
                ),
                Mistake(
                    "design effect applied to the SE",
                    lambda g: _false_positives(_design_effect(g)),
                    "{value} takes the design effect for the standard deviation of their z. It is"
                    " the variance that grows by that factor.",
                ),
                Mistake(
                    "one tail",
                    lambda g: _false_positives(math.sqrt(_design_effect(g))) / 2,
                    "{value} counts the false wins for one arm only. Their test rejects in both"
                    " directions.",
                ),
            ],
        ),
    ],
    hints=[
        "What was randomised, and what does the code count as n?",
        "The variance of the lift is too small by the design effect, 1 + (m − 1)ρ. Divide z by its"
        " square root.",
        "In an A/A test the team's z has that square root as its standard deviation, not 1. How"
        " often is it beyond ±1.96?",
    ],
)


def _delta_se(clicks: Any, requests: Any) -> float:
    """One arm's standard error: that of a comparison with its own copy, over √2."""
    return stats.ratio_test(clicks, requests, clicks, requests).se / math.sqrt(2)


def _se_of_mean(values: Any) -> float:
    return np.std(values, ddof=1) / math.sqrt(len(values))


def _with_covariance(clicks: Any, requests: Any, weight: float) -> float:
    """The delta method written with variances. It is right when the covariance's weight is −2."""
    ratio = clicks.sum() / requests.sum()
    variances = clicks.var(ddof=1) + ratio**2 * requests.var(ddof=1)
    total = variances + weight * ratio * np.cov(clicks, requests)[0, 1]
    return math.sqrt(abs(total) / len(clicks)) / requests.mean()


def _users() -> list[Case]:
    dice = np.random.RandomState(314)
    requests = dice.geometric(0.08, 300)
    clicks = dice.binomial(requests, dice.beta(1, 4, 300))
    return [
        Case("hundreds of users, some far busier than others", clicks, requests),
        Case("one request from each user", np.array([1, 0, 0, 1, 0, 0]), np.ones(6, int)),
        Case("users who all click at one rate", np.array([1, 2, 5]), np.array([4, 8, 20])),
        Case("a user with no requests", np.array([3, 0, 1, 6]), np.array([9, 0, 12, 10])),
    ]


DELTA_METHOD = Exercise(
    "3.13",
    reread=Section(3, "The delta method"),
    parts=[
        Function(
            "ratio_se",
            "the standard error of clicks per request",
            _delta_se,
            example="np.array([1, 0, 9, 2]), np.array([10, 5, 20, 15])",
            cases=_users,
            within=1e-7,
            mistakes=[
                Mistake(
                    "requests taken as independent",
                    lambda y, x: math.sqrt(variance(y.sum() / x.sum()) / x.sum()),
                    "Your function uses the binomial formula on all the requests, which assumes"
                    " that they are independent. Calculate one residual for each user.",
                ),
                Mistake(
                    "mean of the users' rates",
                    lambda y, x: _se_of_mean(y[x > 0] / x[x > 0]),
                    "Your function averages each user's own rate. That is a different metric, in"
                    " which a user with one request counts as much as a user with a hundred. Use"
                    " residuals from the overall rate.",
                ),
                Mistake(
                    "requests taken as fixed",
                    lambda y, x: _se_of_mean(y) / x.mean(),
                    "Your function uses only the spread of the clicks. A very active user then"
                    " looks like noise, even if they click at the usual rate. First subtract the"
                    " clicks that each user's requests predict.",
                ),
                Mistake(
                    "no covariance term",
                    lambda y, x: _with_covariance(y, x, 0),
                    "Your function adds the variances of clicks and of requests, as if the two were"
                    " independent. Users with more requests also click more, so the covariance"
                    " term is needed. Working from residuals includes it for you.",
                ),
                Mistake(
                    "covariance added",
                    lambda y, x: _with_covariance(y, x, 2),
                    "Your function adds the covariance term. When clicks and requests rise"
                    " together, their ratio changes less. Check the term's sign.",
                ),
                Mistake(
                    "covariance counted once",
                    lambda y, x: _with_covariance(y, x, -1),
                    "Your function subtracts the covariance once. Expand the variance of a"
                    " difference, and check the number in front of that term.",
                ),
                Mistake(
                    "users with no requests dropped",
                    lambda y, x: _delta_se(y[x > 0], x[x > 0]),
                    "Your function leaves out the users with no requests. Some tools do that, but"
                    " the prompt counts them like any other user.",
                ),
                Mistake(
                    "not scaled to a request",
                    lambda y, x: _delta_se(y, x) * x.mean(),
                    "Your function's result is in clicks per user. The metric is clicks per"
                    " request: divide by the mean number of requests.",
                ),
                Mistake(
                    "population standard deviation",
                    lambda y, x: _delta_se(y, x) * math.sqrt(1 - 1 / len(y)),
                    "Your function divides by n inside the standard deviation, as NumPy does by"
                    " default. With few users that is too small: pass `ddof=1`.",
                ),
            ],
        )
    ],
    hints=[
        "The overall rate is the sum of the clicks divided by the sum of the requests.",
        "A user's residual is their clicks, minus the overall rate times their requests. The"
        " residuals sum to 0.",
        "Take the standard error of the residuals' mean, as for any mean of independent users, and"
        " divide it by the mean number of requests.",
    ],
)


@cache
def _tests() -> list[tuple[str, int, float]]:
    """Each Upworthy test's day (as 2013-03-15), its arms, and the χ² of its split."""
    from abkit import data

    arms = data.upworthy().groupby("clickability_test_id")
    tests = arms["impressions"].agg(["size", "mean", "var"])
    chi_squared = tests["var"] * (tests["size"] - 1) / tests["mean"]
    days = arms["id_time_utc"].first().to_numpy().astype("datetime64[D]").astype(str)
    return list(zip(days.tolist(), tests["size"], chi_squared, strict=True))


@cache
def _flagged(alpha: float = 0.001, lost_df: int = 1, df: int | None = None) -> Counter[str]:
    """The tests on each day whose split is rejected."""
    from scipy.special import chdtrc

    days, arms, chi_squared = map(np.array, zip(*_tests(), strict=True))
    return Counter(days[chdtrc(df or arms - lost_df, chi_squared) < alpha].tolist())


def _their_flags(g: Any) -> Counter[str]:
    """The flags that add up to `g.flagged_tests`, so that a wrong rule is charged only once."""
    rules: list[dict[str, Any]] = [{}, {"alpha": 0.05}, {"lost_df": 0}, {"df": 1}]
    found = (_flagged(**rule) for rule in rules)
    return next((flags for flags in found if flags.total() == g.flagged_tests), _flagged())


@cache
def _tests_by_month() -> Counter[str]:
    return Counter(day[:7] for day, *_ in _tests())


def _bad_months(g: Any) -> list[str]:
    tests, flagged = _tests_by_month(), Counter(day[:7] for day in _their_flags(g).elements())
    return sorted(month for month in tests if flagged[month] > 0.1 * tests[month])


def _days(g: Any, month: str, least: int) -> list[int]:
    return [int(day[8:]) for day, n in _their_flags(g).items() if day[:7] == month and n >= least]


def _flagged_between(g: Any, last_day_counts: bool = True) -> int:
    first, last = f"{g.first_month}-{g.first_day:02.0f}", f"{g.last_month}-{g.last_day:02.0f}"
    left_out = () if last_day_counts else (last,)
    flags = _their_flags(g)
    return sum(n for day, n in flags.items() if first <= day <= last and day not in left_out)


def _day(name: str, label: str, month: str, pick: Any) -> Number:
    return Number(
        name,
        label,
        lambda g: pick(_days(g, getattr(g, month), 3)),
        within=0,
        mistakes=[
            Mistake(
                CHANCE_FLAG,
                lambda g: pick(_days(g, getattr(g, month), 1)),
                "Day {value} has a flagged test, but healthy months also have one or two flags."
                " Look for days with three or more.",
            )
        ],
    )


UPWORTHY = Exercise(
    "3.15",
    reread=Section(3, "Finding the dates of a fault"),
    parts=[
        Number(
            "flagged_tests",
            "the tests whose split is rejected",
            lambda g: _flagged().total(),
            within=0,
            mistakes=[
                Mistake(
                    "flagged at 5%",
                    lambda g: _flagged(alpha=0.05).total(),
                    "{value} are flagged at p < 0.05, where chance alone would flag hundreds of"
                    " healthy tests. Use the smaller limit in the prompt.",
                ),
                Mistake(
                    "one degree of freedom too many",
                    lambda g: _flagged(lost_df=0).total(),
                    "{value} comes from as many degrees of freedom as arms, which misses some"
                    " broken splits. Once the total is known, the last arm's count is fixed.",
                ),
                Mistake(
                    "one degree of freedom for every test",
                    lambda g: _flagged(df=1).total(),
                    "{value} gives every test one degree of freedom, which is right for two arms."
                    " Most of these have more, and each arm adds to χ² even when the split is"
                    " fair.",
                ),
            ],
        ),
        Choice(
            "first_month",
            "the fault's first month",
            ["2013-03", "2013-05", "2013-06", "2013-07"],
            lambda g: _bad_months(g)[0],
            mistakes={
                "2013-03": (
                    CHANCE_FLAG,
                    "That month has a few flagged tests, but so do several healthy ones."
                    " Calculate the share of each month's tests that are flagged.",
                ),
                "2013-05": (
                    "a healthy month",
                    "No more than a tenth of that month's tests are flagged. Print the share for"
                    " each month, and read the labels beside them.",
                ),
                "2013-07": (
                    "only whole bad months counted",
                    "Most of that month's tests are flagged, but a fault can begin part-way"
                    " through a month. Compare every month's share with 10%.",
                ),
            },
        ),
        Choice(
            "last_month",
            "the fault's last month",
            ["2013-12", "2014-01", "2014-02", "2015-03"],
            lambda g: _bad_months(g)[-1],
            mistakes={
                "2013-12": (
                    "only whole bad months counted",
                    "Most of that month's tests are flagged, but a fault can end part-way through"
                    " a month. Compare every month's share with 10%.",
                ),
                "2014-02": (
                    "a healthy month",
                    "No more than a tenth of that month's tests are flagged. Print the share for"
                    " each month, and read the labels beside them.",
                ),
                "2015-03": (
                    CHANCE_FLAG,
                    "That month has a flagged test, but among thousands of healthy tests chance"
                    " flags a few. Calculate the share of each month's tests that are flagged.",
                ),
            },
        ),
        _day("first_day", "the day of the month on which it began", "first_month", min),
        _day("last_day", "the day of the month on which it ended", "last_month", max),
        Number(
            "flagged_in_window",
            "the flagged tests from the first day to the last",
            _flagged_between,
            within=0,
            mistakes=[
                Mistake(
                    "last day left out",
                    lambda g: _flagged_between(g, last_day_counts=False),
                    "{value} leaves out the last day. A date with no time means the start of that"
                    " day, so compare whole days.",
                )
            ],
        ),
    ],
    hints=[
        "`tests` has one row for each test. `stats.chi2.sf` takes whole columns, and the degrees of"
        " freedom are one fewer than the arms.",
        "Make a column of True and False. Its mean within each month is that month's share:"
        ' `flagged.groupby(tests["month"]).mean()`.',
        'Its sum within each day is that day\'s count. The days are text, such as "2013-03-15",'
        " so they sort and compare in the order of time.",
    ],
)

EXERCISES = [DELTA_METHOD, TOO_SURE, UPWORTHY]
