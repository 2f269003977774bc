"""Level 2's functions, written another way than in the master."""

import hashlib
import math
from fractions import Fraction

import numpy as np
from scipy import stats


def two_proportion_z(x_a, n_a, x_b, n_b):
    """By way of Pearson's chi-squared test on the two-by-two table."""
    if x_a + x_b in (0, n_a + n_b):
        return 0, 1
    test = stats.chi2_contingency([[x_a, n_a - x_a], [x_b, n_b - x_b]], correction=False)
    return math.copysign(test.statistic**0.5, x_b * n_a - x_a * n_b), test.pvalue


def assign_arms(user_ids, salt, share):
    texts = [bytes(salt + ":" + str(user), "utf-8") for user in user_ids]
    places = [Fraction(int(hashlib.sha256(text).hexdigest()[:16], 16), 16**16) for text in texts]
    return ["AB"[place < share] for place in places]


def exact_mcnemar(wins_a, wins_b):
    """Count the ways to toss a split at least as lopsided."""
    n = wins_a + wins_b
    lopsided = (k for k in range(n + 1) if abs(2 * k - n) >= abs(wins_a - wins_b))
    return sum(math.comb(n, k) for k in lopsided) / 2**n


def aa_alarm_rate(rate, n, copies, runs, seed):
    """Draw each user, and scale the healthy pipeline's z."""
    a, b = (np.random.RandomState(seed).rand(2, runs, n) < rate).mean(axis=2)
    pooled = (a + b) / 2
    with np.errstate(invalid="ignore"):
        z = (b - a) / np.sqrt(2 * pooled * (1 - pooled) / n) * math.sqrt(copies)
    return np.count_nonzero(2 * stats.norm.cdf(-abs(z)) < 0.05) / runs
