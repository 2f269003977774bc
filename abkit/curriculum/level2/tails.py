"""Two-sided p-values, and the slips that all of them are open to."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.special import gammaln, ndtr

from abkit import stats
from abkit.exercises import Method, Mistake

Counts = tuple[int, int, int, int]


def two_sided(z: float) -> float:
    """The normal distribution's two tails beyond ±z."""
    return 2 * float(ndtr(-abs(z)))


@cache
def fisher_pvalue(x_a: int, n_a: int, x_b: int, n_b: int) -> float:
    """The two-sided p-value of Fisher's exact test: the chance of a table no likelier than this.

    SciPy's would import `scipy.stats`, which takes longer than marking a whole class.
    """
    total = x_a + x_b
    in_a = np.arange(max(0, total - n_b), min(total, n_a) + 1)
    cells = np.array([in_a, n_a - in_a, total - in_a, n_b - total + in_a])
    log_chance = -gammaln(cells + 1).sum(axis=0)
    chance = np.exp(log_chance - log_chance.max())
    no_likelier = log_chance <= log_chance[in_a == x_a] + 1e-7  # a tie may differ by rounding
    return float(chance[no_likelier].sum() / chance.sum())


def corrected_tests(counts: Callable[[Any], Counts]) -> list[Method]:
    """The two tests that allow for whole counts. Rounded, their p-values cannot be told apart."""
    return [
        Method(
            "a continuity correction (R's default) or Fisher's exact test, which nearly agree here",
            lambda g: stats.z_test(*counts(g), method="continuity").pvalue,
        ),
        Method("Fisher's exact test", lambda g: fisher_pvalue(*counts(g))),
    ]


def ruled_out(method: str, solve: Callable[..., Any], asked: str) -> Mistake:
    """A standard method that is not the one that the prompt asks for."""
    message = f"This result comes from {method}. It is a standard method, but the exercise asks for"
    return Mistake(f"used {method}", solve, f"{message} {asked}.")


def tail_mistakes(pvalue: Callable[[Any], float]) -> list[Mistake]:
    """The wrong areas that a learner may take, where `pvalue` gives the right one."""
    return [
        Mistake(
            "one tail",
            lambda g: pvalue(g) / 2,
            "{value} is the area of one tail. An equally large difference in the other direction"
            " is equally surprising, and ignoring it doubles the false positive rate. Count both"
            " tails.",
        ),
        Mistake(
            "area between the tails",
            lambda g: 1 - pvalue(g),
            "{value} is the area between the tails: the probability of a smaller difference than"
            " this one. A p-value is the probability of a difference at least as large.",
        ),
        Mistake(
            "the larger side doubled",
            lambda g: 2 - pvalue(g),
            "{value} is above 1, so it cannot be a probability. You doubled the larger side of the"
            " curve. A tail starts at the statistic and goes away from zero.",
        ),
    ]
