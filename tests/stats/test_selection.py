import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from abkit import stats


def test_against_retrodesigns_example():
    assert stats.winners_curse(1, 3.3).wrong_sign == approx(0.195, abs=5e-4)
    assert stats.winners_curse(3, 3.3).exaggeration == approx(2.72, abs=5e-3)


@pytest.mark.parametrize("effect", [0.3, -1.5, 6])
def test_against_simulation(effect):
    estimates = np.random.default_rng(17).normal(effect, 2, 400_000)
    winners = estimates[abs(estimates) > 2 * norm.isf(0.05)]
    curse = stats.winners_curse(effect, 2, alpha=0.1)
    assert curse.power == approx(len(winners) / len(estimates), abs=0.002)
    assert curse.wrong_sign == approx(np.mean(winners * effect < 0), abs=0.006)
    assert curse.exaggeration == approx(np.mean(abs(winners / effect)), rel=0.005)


def test_no_effect():
    curse = stats.winners_curse(0, 1)
    assert (curse.power, curse.wrong_sign, curse.exaggeration) == approx((0.05, 0.5, np.inf))
