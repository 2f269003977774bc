"""Bandits against arithmetic, and canaries against SciPy's binomial test."""

import numpy as np
import pytest
from scipy import integrate, stats

from abkit import simulate


def test_an_even_split_loses_the_mean_gap():
    runs = simulate.bandit([0.1, 0.2, 0.6], policy="even", rounds=30, batch=10, seed=1)
    assert runs.regret[:, -1] == pytest.approx(300 * 0.3)
    assert runs.successes.mean() == pytest.approx(3, rel=0.03)
    assert runs.best_share[:3].tolist() == [0, 0, 1]


def test_thompson_serves_an_arm_as_often_as_its_posterior_says_it_is_best():
    runs = simulate.bandit([0, 1], rounds=2, batch=3, runs=20_000, seed=1)
    expected, _ = integrate.quad(stats.beta(4, 1).sf, 0, 1)
    assert runs.best_share == pytest.approx([0.5, expected], abs=0.012)


def test_thompson_learns_where_greedy_gets_stuck():
    settings = {"rounds": 400, "batch": 20, "runs": 300, "seed": 1}
    thompson = simulate.bandit([0.04, 0.08], **settings)
    greedy = simulate.bandit([0.04, 0.08], policy="greedy", **settings)
    assert thompson.best_share[-1] > 0.97 > greedy.best_share[-1] > 0.5


@pytest.mark.parametrize(("rates", "share"), [([0.1, 0.9], 1), ([0, 0], 0.5)])
def test_committing_ships_the_leader_and_breaks_ties_fairly(rates, share):
    runs = simulate.bandit(rates, policy="even", rounds=9, commit_after=4, runs=2_000, seed=1)
    assert (runs.arm[:, 4:] == runs.arm[:, [4]]).all()
    assert runs.arm[:, -1].mean() == pytest.approx(share, abs=0.04)


def test_a_canary_check_is_a_binomial_test_on_its_stage():
    ramps = simulate.canary(0.002, 0.003, stages=[0.02, 0.5], checks=3, runs=8, alpha=0.1, seed=1)
    for run in range(8):
        pvalues = []
        for check in range(6):
            stage = run, slice(check // 3 * 3, check + 1)
            x_a, x_b = ramps.errors_a[stage].sum(), ramps.errors_b[stage].sum()
            test = stats.binomtest(x_b, x_a + x_b, ramps.share[check], alternative="greater")
            pvalues.append(test.pvalue)
        assert ramps.pvalue[run] == pytest.approx(pvalues)
        failed = next((check for check, p in enumerate(pvalues, 1) if p < 0.1), 0)
        assert ramps.rolled_back_at[run] == failed
        assert ramps.exposed[run] == sum([200, 200, 200, 5000, 5000, 5000][: failed or None])


def test_one_check_holds_its_level_and_many_do_not():
    ramps = simulate.canary(0.002, 0.002, alpha=0.05, runs=5_000, seed=1)
    assert np.all((ramps.pvalue < 0.05).mean(axis=0) < 0.055)
    assert (ramps.rolled_back_at > 0).mean() > 0.2


def test_a_canary_with_no_errors_ships():
    assert not simulate.canary(0, 0, runs=3, seed=1).rolled_back_at.any()
