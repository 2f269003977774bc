import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.stats import multivariate_normal, norm

from abkit import stats

SPENDING = ["obrien-fleming-spending", "pocock-spending", "linear-spending"]
UNEVEN = np.array([0.05, 0.3, 0.32, 0.8, 1])


def running_z(p_a, p_b, sizes, runs=40_000):
    rng, steps = np.random.default_rng(15), np.diff(sizes, prepend=0)
    x_a, x_b = (rng.binomial(steps, p, (runs, len(steps))).cumsum(axis=1) for p in (p_a, p_b))
    return stats.z_test(x_a, sizes, x_b, sizes).statistic


def test_repeated_looks_against_gsdesign_and_armitage():
    errors = stats.peeking_error([1, 2, 3, 4, 5, 10, 20])
    assert errors == approx([0.05, 0.0831, 0.1073, 0.1262, 0.1417, 0.1934, 0.2479], abs=5e-5)
    assert stats.peeking_error([100, 1000]) == approx([0.374, 0.530], abs=5e-4)
    assert stats.peeking_error(5) == approx(errors[4])


@pytest.mark.parametrize(
    ("looks", "pocock", "last"),
    [
        (2, 2.1783, 1.9774),
        (3, 2.2895, 2.0040),
        (4, 2.3613, 2.0243),
        (5, 2.4132, 2.0401),
        (10, 2.5550, 2.0865),
    ],
)
def test_classic_bounds_against_gsdesign(looks, pocock, last):
    assert stats.boundaries(looks, method="pocock") == approx([pocock] * looks, abs=5e-5)
    expected = last * np.sqrt(looks / np.arange(1, looks + 1))
    assert stats.boundaries(looks, method="obrien-fleming") == approx(expected, rel=2.5e-5)


def test_spending_against_gsdesign():
    late, even = (stats.boundaries(5, method=method) for method in SPENDING[:2])
    assert late == approx([4.8769, 3.3570, 2.6803, 2.2898, 2.0310], abs=5e-5)
    assert even == approx([2.4380, 2.4268, 2.4102, 2.3966, 2.3860], abs=5e-5)


@pytest.mark.parametrize("drift", [0, 2.8, -1])
def test_uneven_looks_against_scipys_multivariate_normal(drift):
    bounds = np.array([3.5, 2.2, 2.6, 2.4, 2.0])
    correlation = np.sqrt(np.minimum.outer(UNEVEN, UNEVEN) / np.maximum.outer(UNEVEN, UNEVEN))
    inside = multivariate_normal(drift * UNEVEN**0.5, correlation, seed=1).cdf(
        bounds, lower_limit=-bounds
    )
    ours = stats.crossing_probability(bounds, fractions=UNEVEN, drift=drift)
    assert ours[-1] == approx(1 - inside, abs=3e-5)


@pytest.mark.parametrize("first", [0.001, 0.5, 0.99995])
def test_two_looks_against_adaptive_quadrature(first):
    z, r, s = norm.isf(0.025), first**0.5, (1 - first) ** 0.5
    upward = quad(lambda x: norm.pdf(x) * norm.sf((z - r * x) / s), -z, z, points=[z - 0.1])[0]
    assert stats.peeking_error(2, fractions=[first, 1]) == approx(0.05 + 2 * upward, abs=1e-8)


def test_looks_that_cannot_stop_change_nothing():
    fractions = [0.5, 0.5001, 0.5002, 0.9, 1]
    crossed = stats.crossing_probability([np.inf] * 4 + [2], fractions=fractions, drift=1)
    assert crossed == approx([0] * 4 + [norm.sf(1) + norm.sf(3)], abs=1e-7)
    assert stats.crossing_probability([2, 2, 2], drift=50).tolist() == [1, 1, 1]


@pytest.mark.parametrize("method", ["pocock", "obrien-fleming", *SPENDING])
def test_every_rule_holds_its_level(method):
    bounds = stats.boundaries(5, method=method, fractions=UNEVEN)
    z = running_z(0.05, 0.05, (20_000 * UNEVEN).round().astype(int))
    assert (abs(z) >= bounds).any(axis=1).mean() == approx(0.05, abs=0.004)


@pytest.mark.parametrize("method", ["pocock", "obrien-fleming", *SPENDING])
@pytest.mark.parametrize(("looks", "alpha"), [(1, 0.05), (100, 0.05), (7, 1e-12), (7, 0.9)])
def test_every_rule_spends_exactly_alpha(method, looks, alpha):
    bounds = stats.boundaries(looks, alpha=alpha, method=method)
    assert stats.crossing_probability(bounds)[-1] == approx(alpha, rel=1e-5, abs=0)


def test_bonferroni_spends_less():
    bounds = stats.boundaries(5, method="bonferroni")
    assert bounds == approx([norm.isf(0.005)] * 5)
    assert stats.crossing_probability(bounds)[-1] < 0.04


@pytest.mark.parametrize("method", SPENDING)
def test_a_spending_bound_does_not_depend_on_later_looks(method):
    so_far = stats.boundaries(3, method=method, fractions=UNEVEN[:3])
    assert so_far == approx(stats.boundaries(5, method=method, fractions=UNEVEN)[:3])
    assert stats.alpha_spent([0, 1], method=method) == approx([0, 0.05])


def test_very_early_looks():
    bounds = stats.boundaries(4, method=SPENDING[0], fractions=[0.001, 0.01, 0.02, 1])
    alone = norm.isf(stats.alpha_spent([0.01, 0.02, 1]) / 2)
    assert bounds == approx([np.inf, *alone])


def test_fractions_may_carry_rounding_error():
    fractions = np.cumsum([0.1] * 3) / 0.3
    assert fractions[-1] > 1
    assert stats.boundaries(3, fractions=fractions) == approx(stats.boundaries(3))


def test_a_caller_cannot_spoil_the_cache():
    stats.boundaries(3)[:] = 0
    assert stats.boundaries(3)[-1] == approx(2.004, abs=1e-3)


def test_the_always_valid_pvalue_against_the_mixture_integral():
    mixture = quad(lambda d: norm.pdf(0.9, d, 0.3) * norm.pdf(d, 0, 0.5), -5, 5)[0]
    assert stats.always_valid_pvalue(0.9, 0.3, tau=0.5) == approx(norm.pdf(0.9, 0, 0.3) / mixture)


def test_the_always_valid_pvalue_survives_constant_peeking():
    se = 1 / np.sqrt(np.arange(1, 501))
    noise = np.random.default_rng(16).normal(size=(4000, 500)).cumsum(axis=1) * se**2
    p = stats.always_valid_pvalue(noise, se, tau=0.3)
    assert (np.diff(p) <= 0).all()
    assert 0.02 < np.mean(p[:, -1] < 0.05) < 0.05
    assert np.mean(stats.always_valid_pvalue(noise + 0.3, se, tau=0.3)[:, -1] < 0.05) > 0.99
