"""Power and sample size for two rates, from statsmodels. A size is found by search."""

import math

from scipy.optimize import brentq
from scipy.stats import norm
from statsmodels.stats.power import normal_power_het
from statsmodels.stats.proportion import (
    proportion_effectsize,
    samplesize_proportions_2indep_onetail,
)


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


def other_sizes(p_a, p_b):
    """The size of each arm, by the pooled, score, arcsine and continuity-corrected formulas."""
    lift, mean = abs(p_b - p_a), (p_a + p_b) / 2
    null, real = math.sqrt(2 * mean * (1 - mean)), math.sqrt(p_a * (1 - p_a) + p_b * (1 - p_b))

    def corrected(n):
        return normal_power_het(lift - 1 / n, n, 0.025, null, real, "larger")

    return [
        reaching(lambda n: mean_power(lift, null, n)),
        samplesize_proportions_2indep_onetail(p_b - p_a, p_a, 0.8),
        reaching(lambda n: mean_power(abs(proportion_effectsize(p_a, p_b)), 2**0.5, n)),
        reaching(corrected),
    ]


def with_rounded_z(size):
    """The size that 1.96 and 0.84 give."""
    return size * (2.8 / (norm.ppf(0.975) + norm.ppf(0.8))) ** 2
