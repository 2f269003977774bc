"""Level 3's functions, written another way than in the master."""

from statistics import NormalDist

import numpy as np
from scipy import stats


def users_needed(p_a, p_b, alpha, power):
    """Count upwards until the power is reached."""
    if p_a == p_b:
        raise ValueError("no sample tells equal rates apart")
    normal, n = NormalDist(), 1
    bar, spread = normal.inv_cdf(1 - alpha / 2), (p_a - p_a**2 + p_b - p_b**2) ** 0.5
    while normal.cdf(abs(p_b - p_a) * n**0.5 / spread - bar) < power:
        n += 1
    return n


def simulated_power(p_a, p_b, n, alpha, runs, seed):
    """Pearson's χ² on each run's table, with another generator."""
    a, b = np.random.RandomState(seed).binomial(n, [p_a, p_b], (runs, 2)).T
    margins = (a + b) * (2 * n - a - b)
    chi_squared = 2 * n * (a - b) ** 2 / np.maximum(margins, 1)
    return np.count_nonzero(chi_squared > stats.chi2.isf(alpha, 1)) / runs


def ratio_se(clicks, requests):
    """The gradient of the ratio, through the covariance matrix of the two means."""
    y, x = np.mean(clicks), np.mean(requests)
    gradient = np.array([1 / x, -y / x**2])
    return abs(gradient @ np.cov(clicks, requests) @ gradient / len(clicks)) ** 0.5
