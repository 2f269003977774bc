"""Repeated tests against SciPy's binomial, statsmodels, and published error rates."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportions_ztest

from abkit import simulate


def test_counts_are_binomial_at_uneven_looks_and_arms():
    runs = simulate.ab_runs(0.2, 0.3, 100, n_b=50, looks=3, runs=40_000, seed=1)
    assert (runs.n_a.tolist(), runs.n_b.tolist()) == ([33, 66, 100], [16, 33, 50])
    for x, truth in [
        (runs.x_a, stats.binom(runs.n_a, 0.2)),
        (runs.x_b, stats.binom(runs.n_b, 0.3)),
    ]:
        assert x.mean(axis=0) == pytest.approx(truth.mean(), rel=0.01)
        assert x.var(axis=0) == pytest.approx(truth.var(), rel=0.03)
        assert (np.diff(x) >= 0).all()
    assert runs.lift.mean() == pytest.approx(0.1, abs=0.002)


def test_each_look_is_tested_as_statsmodels_does():
    runs = simulate.ab_runs(0.1, 0.12, 900, n_b=600, looks=3, runs=4, seed=2)
    for run, look in np.ndindex(4, 3):
        x = [runs.x_b[run, look], runs.x_a[run, look]]
        expected = proportions_ztest(x, [runs.n_b[look], runs.n_a[look]])
        assert (runs.z[run, look], runs.pvalue[run, look]) == pytest.approx(expected)


@pytest.mark.parametrize(("bound", "error"), [(1.96, 0.1417), (2.4132, 0.05)])
def test_five_looks_give_gsdesigns_error(bound, error):
    runs = simulate.aa_runs(0.1, 20_000, looks=5, runs=60_000, seed=3)
    assert (runs.stopped_at(bound) > 0).mean() == pytest.approx(error, abs=0.005)


def test_a_run_stops_at_its_first_crossing():
    n = np.array([100, 200])
    runs = simulate.Runs(
        np.array([[50, 100]] * 3), n, np.array([[50, 100], [20, 40], [50, 150]]), n
    )
    assert runs.stopped_at([2, 2]).tolist() == [0, 1, 2]
    assert runs.stopped_at([np.inf, 2]).tolist() == [0, 2, 2]


def test_runs_with_no_events_raise_no_alarm():
    assert not simulate.aa_runs(0, 10, runs=5, seed=1).stopped_at(1.96).any()
