"""Exercises m4.7 and m4.8: a prior from earlier tests, and a posterior."""

from functools import cache
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtr

from abkit import data
from abkit.curriculum._dice import Dice
from abkit.exercises import Choice, Exercise, Method, Mistake, Number, Section
from abkit.stats.bayes import Posterior, posterior, prior_sd


@cache
def _past() -> pd.DataFrame:
    looks = data.asos().query("metric_id == 1").sort_values("time_since_start")
    last = looks.groupby(["experiment_id", "variant_id"]).last()
    a, b = last["mean_c"], last["mean_t"]
    se = np.sqrt(b * (1 - b) / last["count_t"] + (b / a) ** 2 * a * (1 - a) / last["count_c"]) / a
    return 100 * pd.DataFrame({"lift": b / a - 1, "se": se})


def _tau(tests: pd.DataFrame) -> float:
    return prior_sd(tests["lift"], tests["se"])


@cache
def _likeliest_tau() -> float:
    from scipy.optimize import minimize_scalar  # slow to import, and seldom needed

    def deviance(tau: float) -> float:
        variance = tau**2 + _past()["se"] ** 2
        return (np.log(variance) + _past()["lift"] ** 2 / variance).sum()

    return minimize_scalar(deviance, bounds=(0, 5)).x


def _small(sd: Any) -> float:
    return np.mean(2 * ndtr(0.2 / sd) - 1)


PRIOR = Exercise(
    "m4.7",
    reread=Section("models4", "A prior from earlier tests"),
    hints=[
        "The mean square of the measured lifts is τ² plus the mean square of the standard errors.",
        "For one test, the chance of a small lift is 2 Φ(0.2 / sd) − 1, where sd is the square root"
        " of τ² + SE². `stats.norm.cdf` takes a whole column.",
        "Look at a histogram of the lifts. Which of them decide the mean square?",
    ],
    parts=[
        Number(
            "prior_tau",
            "the prior's standard deviation",
            lambda g: _tau(_past()),
            also=[Method("maximum likelihood", lambda g: _likeliest_tau())],
            mistakes=[
                Mistake(
                    "noise left in",
                    lambda g: sqrt((_past()["lift"] ** 2).mean()),
                    "{value} is the spread of the measured lifts around 0. Subtract the part that"
                    " is noise.",
                ),
                Mistake(
                    "standard deviation of the lifts",
                    lambda g: _past()["lift"].std(),
                    "{value} is the standard deviation of the measured lifts, which includes"
                    " their noise. Subtract the mean of SE² from the mean of lift².",
                ),
                Mistake(
                    "mean fitted too",
                    lambda g: sqrt(_past()["lift"].var() - (_past()["se"] ** 2).mean()),
                    "{value} is the spread around the mean lift. That suits a prior with a fitted"
                    " mean, but this prior has mean 0.",
                ),
                Mistake(
                    "winners only",
                    lambda g: _tau(_past().query("abs(lift) > 1.96 * se")),
                    "{value} uses only the significant tests. A prior describes all tests.",
                ),
                Mistake(
                    "no square root",
                    lambda g: _tau(_past()) ** 2,
                    "{value} is τ². Take its square root.",
                ),
            ],
        ),
        Number(
            "small_predicted",
            "the share of small lifts that the prior predicts",
            lambda g: _small(np.hypot(g.prior_tau, _past()["se"])),
            unit="proportion",
            mistakes=[
                Mistake(
                    "noise left out",
                    lambda g: _small(g.prior_tau),
                    "{value} is the share of small true lifts. Measured lifts also have noise.",
                ),
                Mistake(
                    "one tail",
                    lambda g: (1 + _small(np.hypot(g.prior_tau, _past()["se"]))) / 2,
                    "{value} is the share below 0.2. Subtract the share below −0.2.",
                ),
            ],
        ),
        Number(
            "small_seen",
            "the share of measured lifts that are small",
            lambda g: (_past()["lift"].abs() < 0.2).mean(),
            unit="proportion",
            mistakes=[
                Mistake(
                    "one tail",
                    lambda g: (_past()["lift"] < 0.2).mean(),
                    "{value} includes the large negative lifts. Use the absolute value.",
                ),
            ],
        ),
        Choice(
            "prior_fault",
            "what the check means for a new result",
            "abcd",
            "c",
            mistakes={
                "a": (
                    "gap read backwards",
                    "Compare your two shares again. Are more lifts near 0 than the prior expects,"
                    " or fewer?",
                ),
                "b": (
                    "fit taken for truth",
                    "The fit matches only the mean square. Your check shows that the shape"
                    " is wrong.",
                ),
                "d": (
                    "no prior taken for safe",
                    "No shrinkage is the same as a flat prior, which expects even fewer"
                    " small lifts.",
                ),
            },
        ),
    ],
)


def draw_result(rng: Generator) -> dict[str, float]:
    dice = Dice(rng)
    se = dice.uniform(0.8, 2.4, 2)
    ranges = {"lift": (2.1, 2.3), "tau": (0.55, 0.62), "worthwhile": (0.7, 0.85)}
    return {"se": se} | {name: round(se * dice.uniform(*r, 3), 2) for name, r in ranges.items()}


def _posterior(g: Any) -> Posterior:
    return posterior(g.lift, g.se, g.tau)


READOUT = Exercise(
    "m4.8",
    reread=Section("models4", "The posterior"),
    givens=draw_result,
    public=True,
    hints=[
        "Start with S, the share of the measured lift's variance that comes from the prior.",
        "The posterior is normal. Its mean is S times the lift, and its sd is SE times the"
        " root of S.",
        "`stats.norm.sf(x, mean, sd)` is the area above x.",
    ],
    parts=[
        Number(
            "expected_lift",
            "the posterior mean",
            lambda g: _posterior(g).estimate,
            mistakes=[
                Mistake(
                    "no shrinkage",
                    lambda g: g.lift,
                    "{value} is the measured lift. Combine it with the prior.",
                ),
                Mistake(
                    "weights swapped",
                    lambda g: g.lift - _posterior(g).estimate,
                    "{value} has SE² on top of the fraction. A noisier test should keep less of"
                    " its lift.",
                ),
                Mistake(
                    "standard deviations for variances",
                    lambda g: g.lift * g.tau / (g.tau + g.se),
                    "{value} uses τ and SE without squaring them. S is a share of the variance.",
                ),
            ],
        ),
        Number(
            "posterior_sd",
            "the posterior standard deviation",
            lambda g: _posterior(g).sd,
            mistakes=[
                Mistake(
                    "prior ignored",
                    lambda g: g.se,
                    "{value} is the test's standard error. The prior adds information, so the"
                    " posterior is narrower.",
                ),
                Mistake(
                    "no square root of S",
                    lambda g: _posterior(g).sd ** 2 / g.se,
                    "{value} multiplies the standard error by S. It is the variance that is"
                    " multiplied by S.",
                ),
            ],
        ),
        Number(
            "chance_worthwhile",
            "the probability of a worthwhile lift",
            lambda g: ndtr((g.expected_lift - g.worthwhile) / g.posterior_sd),
            unit="proportion",
            mistakes=[
                Mistake(
                    "better taken for worthwhile",
                    lambda g: ndtr(g.expected_lift / g.posterior_sd),
                    "{value} is the probability that the lift is above 0. The model has to do more"
                    " than that to pay for itself.",
                ),
                Mistake(
                    "wrong tail",
                    lambda g: ndtr((g.worthwhile - g.expected_lift) / g.posterior_sd),
                    "{value} is the probability that the lift is below `worthwhile`. Take the"
                    " other side.",
                ),
            ],
        ),
        Choice(
            "daily_rule",
            "how often daily looks with a flat prior ship a model with no effect",
            "abcd",
            "b",
            mistakes={
                "a": (
                    "flat prior taken to shrink",
                    "A flat prior has a very large τ. What is S then?",
                ),
                "c": (
                    "posterior taken for an error rate",
                    "A posterior is right for tests whose lifts follow its prior. It does not"
                    " limit false positives when the lift is 0.",
                ),
                "d": (
                    "looks ignored",
                    "Even one look at this threshold ships 5% of such models. What do more"
                    " looks do?",
                ),
            },
        ),
    ],
)

EXERCISES = [PRIOR, READOUT]
