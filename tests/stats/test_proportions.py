import math
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import xlogy
from scipy.stats import binom, chi2_contingency, norm
from statsmodels.stats import proportion as sm
from statsmodels.stats.contingency_tables import StratifiedTable

from abkit import stats

COURSE = (400, 8000, 448, 8000)
TABLES = [COURSE, (500, 10_000, 35, 500), (3, 10, 9, 10), (48, 80, 56, 70), (7, 900, 1, 1100)]
EDGES = [(0, 10, 0, 20), (0, 29, 5, 56), (10, 10, 20, 20), (3, 10, 7, 7), (9, 9, 2, 30)]


@st.composite
def tables(draw):
    """Arms of up to a billion, in which successes or failures may be rare."""
    table = []
    for _ in "ab":
        n = draw(st.integers(1, 10 ** draw(st.integers(1, 9))))
        x = draw(st.integers(0, n))
        table += [draw(st.sampled_from([x, n - x])), n]
    return tuple(table)


def every_table(n_a, n_b):
    return np.arange(n_a + 1)[:, None], n_a, np.arange(n_b + 1), n_b


def test_the_figures_of_the_course():
    assert stats.pooled_rate(*COURSE) == 0.053
    assert stats.pooled_se(*COURSE) == approx(0.00354228, abs=5e-9)
    assert stats.unpooled_se(*COURSE) == approx(0.00354196, abs=5e-9)
    assert stats.z_test(*COURSE).statistic == approx(1.694, abs=5e-4)
    assert stats.z_test(*COURSE).pvalue == approx(0.0903, abs=5e-5)
    assert stats.z_test(*COURSE, method="continuity").pvalue == approx(0.0972, abs=5e-5)
    assert stats.z_test(*COURSE, alternative="greater").pvalue == approx(0.0451, abs=5e-5)
    assert stats.relative_lift_interval(*COURSE).estimate == approx(0.12)
    wald = stats.lift_interval(*COURSE, method="wald")
    assert (wald.low, wald.high) == approx((-0.000943, 0.012943), abs=1e-6)


def test_wald_can_contradict_the_test_and_the_default_does_not():
    table = 500, 10_000, 35, 500
    wald = stats.lift_interval(*table, method="wald")
    assert stats.z_test(*table).pvalue == approx(0.047, abs=5e-4)
    assert (wald.low, wald.high) == approx((-0.0028, 0.0428), abs=5e-5)
    assert stats.lift_interval(*table).low > 0


@pytest.mark.parametrize(
    ("table", "ends"),
    [
        ((48, 80, 56, 70), (0.0524, 0.3339)),
        ((3, 10, 9, 10), (0.1705, 0.8090)),
        ((0, 29, 5, 56), (-0.0381, 0.1926)),
        ((0, 20, 0, 10), (-0.1611, 0.2775)),
    ],
)
def test_against_newcombes_examples(table, ends):
    interval = stats.lift_interval(*table, method="newcombe")
    assert (interval.low, interval.high) == approx(ends, abs=5e-5)


@pytest.mark.parametrize("table", TABLES)
def test_tests_against_statsmodels_and_scipy(table):
    x_a, n_a, x_b, n_b = table
    for ours, theirs in [("two-sided", "two-sided"), ("greater", "larger"), ("less", "smaller")]:
        result = stats.z_test(*table, alternative=ours)
        expected = sm.proportions_ztest([x_b, x_a], [n_b, n_a], alternative=theirs)
        assert (result.statistic, result.pvalue) == approx(expected)
    wald = sm.test_proportions_2indep(x_b, n_b, x_a, n_a, value=0.01, method="wald")
    assert stats.z_test(*table, method="unpooled", null_lift=0.01).pvalue == approx(wald.pvalue)
    yates = chi2_contingency([[x_a, n_a - x_a], [x_b, n_b - x_b]])
    assert stats.z_test(*table, method="continuity").pvalue == approx(yates.pvalue)


@pytest.mark.parametrize("table", TABLES)
def test_intervals_against_statsmodels(table):
    def theirs(method, compare):
        return sm.confint_proportions_2indep(
            *table[2:], *table[:2], method=method, compare=compare, alpha=0.1, correction=False
        )

    for method, name in [("wald", "wald"), ("newcombe", "newcomb")]:
        ours = stats.lift_interval(*table, method=method, alpha=0.1)
        assert (ours.low, ours.high) == approx(theirs(name, "diff"))
    for method in ["log", "score"]:
        ours = stats.relative_lift_interval(*table, method=method, alpha=0.1)
        assert (ours.low + 1, ours.high + 1) == approx(theirs(method, "ratio"))


def pearson(table, b_given_a, low, high):
    """Pearson's χ² at the likeliest rates under a constraint, found by a general optimiser."""
    x, n = np.array(table[::2]), np.array(table[1::2])

    def misfit(p_a):
        p = np.array([p_a, b_given_a(p_a)])
        return -(xlogy(x, p) + xlogy(n - x, 1 - p)).sum()

    p_a = minimize_scalar(misfit, bounds=(low, high), options={"xatol": 1e-12}).x
    p = np.array([p_a, b_given_a(p_a)])
    return ((x - n * p) ** 2 / (n * p * (1 - p))).sum()


@pytest.mark.parametrize("table", TABLES + EDGES)
def test_score_intervals_against_a_numerical_fit(table):
    critical = approx(norm.isf(0.025) ** 2, rel=1e-4)
    absolute, relative = stats.lift_interval(*table), stats.relative_lift_interval(*table)
    for d in absolute.low, absolute.high:
        assert pearson(table, lambda p, d=d: p + d, max(0, -d), min(1, 1 - d)) == critical
    for r in {relative.low + 1, relative.high + 1} - {0, np.inf}:
        assert pearson(table, lambda p, r=r: p * r, 0, min(1, 1 / r)) == critical


@pytest.mark.parametrize("sizes", [(1, 1), (10, 10), (7, 150), (200, 120)])
@pytest.mark.parametrize("alpha", [0.001, 0.05, 0.3])
def test_default_intervals_agree_with_the_test_on_every_table(sizes, alpha):
    table = every_table(*sizes)
    rejected = stats.z_test(*table).pvalue < alpha
    for method in stats.lift_interval, stats.relative_lift_interval:
        interval = method(*table, alpha=alpha)
        assert (((interval.low > 0) | (interval.high < 0)) == rejected).all()


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(tables())
def test_intervals_are_ordered_symmetric_and_invert_the_test(table):
    lift, swapped = stats.lift_interval(*table), stats.lift_interval(*table[2:], *table[:2])
    assert -1 <= lift.low <= lift.estimate <= lift.high <= 1
    assert lift.low == approx(-swapped.high)
    for end in lift.low, lift.high:
        if abs(end) < 1:
            # An end within 1e-9 of ±1 is itself held to only seven figures of that distance.
            assert stats.z_test(*table, null_lift=end).pvalue == approx(0.05, abs=1e-6)
    relative = stats.relative_lift_interval(*table)
    assert -1 <= relative.low <= relative.estimate <= relative.high
    assert (relative.low > 0) == (lift.low > 0)


def z_in_decimals(x_a, n_a, x_b, n_b, lift):
    """The score statistic, by bisection on the likelihood's slope in 50-digit arithmetic."""
    with localcontext(prec=50):
        lift = Decimal(lift)
        low, high = max(Decimal(0), -lift), min(Decimal(1), 1 - lift)
        for _ in range(110):
            a = (low + high) / 2
            b = a + lift
            rising = x_a / a + x_b / b > (n_a - x_a) / (1 - a) + (n_b - x_b) / (1 - b)
            low, high = (a, high) if rising else (low, a)
        se = (a * (1 - a) / n_a + b * (1 - b) / n_b).sqrt()
        return float((Decimal(x_b) / n_b - Decimal(x_a) / n_a - lift) / se)


@pytest.mark.parametrize("lift", [1e-9, 0.01, 0.5, 0.9, 0.999, 1 - 1e-6, 1 - 1e-9])
def test_any_null_lift_against_long_arithmetic(lift):
    arms = [(0, 1), (1, 1), (3, 7), (0, 10**9), (2, 10**9), (10**9 - 2, 10**9), (10**8, 10**9)]
    cases = [(*a, *b, sign * lift) for a in arms for b in arms for sign in (1, -1)]
    # The observed rates and the lift each carry a float's rounding error.
    slack = 1e-9 + 4 * math.ulp(1) / min(lift, 1 - lift)
    expected = approx([z_in_decimals(*case) for case in cases], rel=slack, abs=1e-6)
    assert [stats.z_test(*case[:4], null_lift=case[4]).statistic for case in cases] == expected
    *table, lifts = np.array(cases).T
    assert stats.z_test(*table, null_lift=lifts).statistic == expected


def test_rare_events_in_the_largest_arms():
    table = 3, 10**13, 9, 10**13
    lift = stats.lift_interval(*table)
    z = [z_in_decimals(*table, end) for end in (lift.low, lift.high)]
    assert z == approx(norm.isf([0.025, 0.975]), rel=1e-10)


def test_a_null_lift_that_is_the_observed_one():
    assert stats.z_test(1, 4, 2, 4, null_lift=0.25) == stats.Significance(0, 1)
    assert stats.z_test([0, 5], 5, [0, 5], 5, null_lift=[0, 0]).pvalue.tolist() == [1, 1]


def test_no_events_in_either_arm():
    assert stats.z_test(0, 50, 0, 80) == stats.Significance(0, 1)
    interval = stats.lift_interval(0, 50, 0, 80)
    assert -interval.low == approx(sm.proportion_confint(0, 50, method="wilson")[1])
    assert interval.high == approx(sm.proportion_confint(0, 80, method="wilson")[1])
    assert stats.relative_lift_interval(0, 50, 0, 80) == stats.Interval(0, -1, np.inf)


def coverage(interval, truth, p_a, n_a, p_b, n_b, **options):
    """Exact coverage, over all counts up to 120."""
    x_a, x_b = np.arange(min(n_a, 120) + 1), np.arange(min(n_b, 120) + 1)
    ends = interval(x_a[:, None], n_a, x_b, n_b, **options)
    covered = (ends.low <= truth) & (truth <= ends.high)
    return binom.pmf(x_a, n_a, p_a) @ covered @ binom.pmf(x_b, n_b, p_b)


@pytest.mark.parametrize(
    "world",
    [
        (0.1, 20, 0.2, 20),
        (0.5, 30, 0.5, 30),
        (0.002, 2000, 0.004, 2000),
        (1e-4, 10**5, 2e-4, 10**4),
    ],
)
def test_coverage_at_small_counts(world):
    p_a, _, p_b, _ = world
    assert 0.935 < coverage(stats.lift_interval, p_b - p_a, *world) < 0.98
    assert 0.935 < coverage(stats.lift_interval, p_b - p_a, *world, method="newcombe") < 0.98
    assert 0.935 < coverage(stats.relative_lift_interval, p_b / p_a - 1, *world) < 0.98


def test_wald_covers_only_with_many_events():
    assert coverage(stats.lift_interval, 1e-4, 1e-4, 10**5, 2e-4, 10**4, method="wald") < 0.9
    many = 0.05, 1000, 0.06, 1000
    assert coverage(stats.lift_interval, 0.01, *many, method="wald") == approx(0.95, abs=0.005)


@pytest.mark.parametrize(
    ("p", "n_a", "n_b"), [(0.05, 8000, 8000), (0.0005, 40_000, 40_000), (0.01, 20_000, 1000)]
)
def test_the_z_test_holds_its_level(p, n_a, n_b):
    rng = np.random.default_rng(4)
    test = stats.z_test(rng.binomial(n_a, p, 100_000), n_a, rng.binomial(n_b, p, 100_000), n_b)
    assert np.mean(test.pvalue < 0.05) == approx(0.05, abs=0.005)


def test_strata_undo_simpsons_paradox():
    rng = np.random.default_rng(5)
    n_a, n_b, p = np.array([9900, 5000]), np.array([100, 5000]), np.array([0.10, 0.04])
    x_a, x_b = rng.binomial(n_a, p, (20_000, 2)), rng.binomial(n_b, p + 0.01, (20_000, 2))
    assert np.mean(x_b.sum(1) / n_b.sum() - x_a.sum(1) / n_a.sum()) < 0
    lift = stats.stratified_test(x_a, n_a, x_b, n_b)
    assert np.mean((lift.low < 0.01) & (lift.high > 0.01)) == approx(0.95, abs=0.006)
    # Mantel and Haenszel's variance has n − 1 where Cochran's has n.
    strata = np.array([[x_a[0], n_a - x_a[0]], [x_b[0], n_b - x_b[0]]])
    assert lift.statistic[0] ** 2 == approx(
        StratifiedTable(strata).test_null_odds().statistic, rel=2e-4
    )
