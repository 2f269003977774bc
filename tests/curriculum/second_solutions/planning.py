"""Power and sample size for two rates, from statsmodels. A size is found by search."""

import math

from scipy.optimize import brentq
from statsmodels.stats.power import normal_power_het


def unpooled_power(p_a, p_b, n, alpha=0.05, above=0, ratio=1):
    """The chance that the interval lies beyond `above`, with `ratio` users in B for each in A."""
    sd = math.sqrt(p_a * (1 - p_a) + p_b * (1 - p_b) / ratio)
    return normal_power_het(abs(p_b - p_a) - above, n, alpha / 2, sd, alternative="larger")


def mean_power(lift, sd, n, alpha=0.05):
    return normal_power_het(lift, n, alpha / 2, sd, alternative="larger")


def reaching(power_at, power=0.8):
    """The positive value at which a rising function reaches `power`."""
    return brentq(lambda x: power_at(x) - power, 1e-9, 1e10, maxiter=500)


def unpooled_size(p_a, p_b, power=0.8, **plan):
    return reaching(lambda n: unpooled_power(p_a, p_b, n, **plan), power)
