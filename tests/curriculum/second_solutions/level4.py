"""Level 4's functions, written another way than in the master."""

from statistics import NormalDist

import numpy as np


def peeking_rate(looks, bound, seed):
    draws, runs = np.random.RandomState(seed), 10_000
    running = np.zeros(runs)
    for look in range(1, looks + 1):
        running = running + draws.randn(len(running))
        running = running[running**2 < look * bound**2]
    return 1 - len(running) / runs


def spending_bounds(fractions, alpha):
    steps = zip([0, *fractions], fractions, strict=False)
    return tuple(-NormalDist().inv_cdf(alpha * (t**3 - before**3) / 2) for before, t in steps)


def holm(pvalues):
    def product(p):
        return p * sum(other >= p for other in pvalues)

    return [min(1, max(product(q) for q in pvalues if q <= p)) for p in pvalues]


def ship_hold_or_stop(lift, minimum_lift, guardrails, srm_pvalue):
    def severity(low, high, line):
        return 0 if high < line else 2 if low > line else 1

    findings = [severity(*rail) for rail in guardrails]
    findings += [severity(-lift[1], -lift[0], -minimum_lift), 2 * (srm_pvalue < 0.001)]
    return ["SHIP", "HOLD", "STOP"][max(findings)]
