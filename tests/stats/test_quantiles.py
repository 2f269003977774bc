import numpy as np
import pytest
from pytest import approx
from scipy.stats import bootstrap, norm

from abkit import stats


@pytest.mark.parametrize(
    ("q", "n", "relative"),
    [(0.99, 600, False), (0.99, 4000, False), (0.99, 2000, True), (0.5, 60, False)],
)
def test_coverage_on_skewed_latencies(q, n, relative):
    rng = np.random.default_rng(13)
    truth = 0.2 if relative else 0.2 * np.exp(3 + 0.6 * norm.ppf(q))
    covered = []
    for _ in range(1500):
        a, b = rng.lognormal(3, 0.6, n), 1.2 * rng.lognormal(3, 0.6, n)
        interval = stats.quantile_interval(a, b, q=q, relative=relative)
        covered.append(interval.low < truth < interval.high)
    handful_in_the_tail = n * (1 - q) < 10
    assert 0.935 < np.mean(covered) < (0.99 if handful_in_the_tail else 0.975)


def test_against_scipys_bootstrap():
    rng = np.random.default_rng(14)
    a, b = rng.lognormal(3, 0.6, 5000), rng.lognormal(3.1, 0.6, 5000)

    def change(a, b, axis=-1):
        return np.quantile(b, 0.9, axis=axis) - np.quantile(a, 0.9, axis=axis)

    theirs = bootstrap((a, b), change, n_resamples=1000, method="percentile", rng=rng)
    ours = stats.quantile_interval(a, b, q=0.9)
    assert ours.estimate == approx(change(a, b))
    assert (ours.low, ours.high) == approx(
        tuple(theirs.confidence_interval), abs=0.4 * theirs.standard_error
    )


def test_too_few_observations_bound_nothing():
    a = np.arange(1.0, 301.0)
    absolute, relative = stats.quantile_interval(a, a), stats.quantile_interval(a, a, relative=True)
    assert absolute == stats.Interval(0, -np.inf, np.inf)
    assert relative == stats.Interval(0, -1, np.inf)
    assert stats.guardrail(relative, margin=0.1).status == "inconclusive"
