import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import xlogy
from scipy.stats import binomtest, norm
from statsmodels.stats.contingency_tables import mcnemar

from abkit import stats


def shadow_tests(difference, disagreement, n):
    cells = [(disagreement - difference) / 2, (disagreement + difference) / 2, 1 - disagreement]
    return np.random.default_rng(6).multinomial(n, cells, 20_000).T[:2]


def test_the_fraud_example():
    assert stats.paired_sample_size(0.05, [0.10, 0.15, 0.20]).tolist() == [312, 469, 626]
    assert stats.paired_power(0.05, 0.15, 468) < 0.8 < stats.paired_power(0.05, 0.15, 469)
    assert stats.paired_power(0, 0.15, 469) == approx(0.05)


@pytest.mark.parametrize(("a", "b"), [(15, 30), (9, 2), (0, 6), (700, 640), (4, 5)])
def test_against_statsmodels_and_scipy(a, b):
    for method, correction in [("normal", False), ("continuity", True)]:
        theirs = mcnemar([[0, a], [b, 0]], exact=False, correction=correction)
        ours = stats.mcnemar(a, b, method=method)
        assert (ours.statistic**2, ours.pvalue) == approx((theirs.statistic, theirs.pvalue))
    assert (stats.mcnemar(a, b).statistic > 0) == (b > a)
    for side in "two-sided", "greater", "less":
        theirs = binomtest(b, a + b, alternative=side).pvalue
        assert stats.mcnemar(a, b, method="exact", alternative=side).pvalue == approx(theirs)


@pytest.mark.parametrize("method", ["normal", "continuity", "exact"])
@pytest.mark.parametrize("count", [0, 7])
def test_a_tie_is_no_evidence(method, count):
    assert stats.mcnemar(count, count, method=method) == stats.Significance(0, 1)


@pytest.mark.parametrize(("a", "b", "n"), [(15, 30, 300), (0, 0, 50), (0, 6, 20), (9, 2, 11)])
def test_the_interval_against_a_numerical_fit(a, b, n):
    interval, seen = stats.paired_interval(a, b, n), np.array([a, b, n - a - b])
    for d in interval.low, interval.high:

        def cells(psi, d=d):
            return np.array([(psi - d) / 2, (psi + d) / 2, 1 - psi])

        fit = minimize_scalar(
            lambda psi: -xlogy(seen, cells(psi)).sum(), bounds=(abs(d), 1), options={"xatol": 1e-12}
        )
        expected = n * cells(fit.x)
        assert ((seen - expected) ** 2 / expected).sum() == approx(norm.isf(0.025) ** 2, rel=1e-4)


def test_the_interval_agrees_with_the_test():
    a, b = np.arange(31)[:, None], np.arange(31)
    interval = stats.paired_interval(a, b, 60)
    assert (((interval.low > 0) | (interval.high < 0)) == (stats.mcnemar(a, b).pvalue < 0.05)).all()


@pytest.mark.parametrize(("difference", "disagreement"), [(0.05, 0.15), (-0.001, 0.004)])
def test_level_power_and_coverage(difference, disagreement):
    n = stats.paired_sample_size(difference, disagreement)
    null, real = shadow_tests(0, disagreement, n), shadow_tests(difference, disagreement, n)
    assert np.mean(stats.mcnemar(*null).pvalue < 0.05) == approx(0.05, abs=0.005)
    assert np.mean(stats.mcnemar(*null, method="exact").pvalue < 0.05) < 0.05
    assert np.mean(stats.mcnemar(*real).pvalue < 0.05) == approx(0.8, abs=0.015)
    interval = stats.paired_interval(*real, n)
    covered = (interval.low < difference) & (difference < interval.high)
    assert covered.mean() == approx(0.95, abs=0.006)
