"""Exercises m4.1 to m4.4: weighting a log by its propensities."""

from functools import cache
from math import hypot, sqrt
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from abkit import data
from abkit.curriculum._dice import Dice
from abkit.exercises import Case, Choice, Exercise, Function, Mistake, Number, Section
from abkit.stats.off_policy import policy_value


def draw_loans(rng: Generator) -> dict[str, float]:
    dice = Dice(rng)
    let_through, sampled = dice.pick([0.02, 0.025, 0.04, 0.05]), dice.integer(40, 130)
    unflagged = round(sampled / let_through * dice.uniform(0.45, 1.4, 3))
    return {
        "let_through": let_through,
        "unflagged": unflagged,
        "unflagged_b": round(unflagged * dice.uniform(0.1, 0.16, 3)),
        "sampled": sampled,
        "sampled_b": round(sampled * dice.uniform(0.5, 0.7, 3)),
    }


RECALL = Exercise(
    "m4.1",
    reread=Section("models4", "Let a random share through"),
    givens=draw_loans,
    public=True,
    hints=[
        "How many of A's flagged applications does each one that was let through stand for?",
        "Weight the second row of the table by one over `let_through`, and the first row by 1.",
        "A flags everything in the second row and nothing in the first. B flags a part of each.",
    ],
    parts=[
        Number(
            "all_defaults",
            "the defaults if all were approved",
            lambda g: g.unflagged + g.sampled / g.let_through,
            mistakes=[
                Mistake(
                    "no weights",
                    lambda g: g.unflagged + g.sampled,
                    "{value} counts the defaults that were seen. Most of A's flags were refused,"
                    " so their defaults are missing.",
                ),
                Mistake(
                    "every row weighted",
                    lambda g: (g.unflagged + g.sampled) / g.let_through,
                    "{value} also weights the loans that A did not flag. All of those were"
                    " approved, so each stands only for itself.",
                ),
                Mistake(
                    "A's misses left out",
                    lambda g: g.sampled / g.let_through,
                    "{value} is the defaults among A's flags. Add those that A did not flag.",
                ),
            ],
        ),
        Number(
            "recall_a",
            "A's recall",
            lambda g: g.sampled / g.let_through / g.all_defaults,
            unit="proportion",
            mistakes=[
                Mistake(
                    "no weights",
                    lambda g: g.sampled / (g.unflagged + g.sampled),
                    "{value} is A's recall on the labelled loans, which are mostly its misses."
                    " Weight the loans that were let through.",
                ),
            ],
        ),
        Number(
            "recall_b",
            "B's recall",
            lambda g: (g.unflagged_b + g.sampled_b / g.let_through) / g.all_defaults,
            unit="proportion",
            mistakes=[
                Mistake(
                    "no weights",
                    lambda g: (g.unflagged_b + g.sampled_b) / (g.unflagged + g.sampled),
                    "{value} is B's recall on the labelled loans, which are mostly the hard cases"
                    " that A missed. Weight the loans that were let through.",
                ),
                Mistake(
                    "random share alone",
                    lambda g: g.sampled_b / g.sampled,
                    "{value} is B's recall on A's flags only. Include the defaults that A missed.",
                ),
            ],
        ),
        Choice(
            "other_labels",
            "whether overruled refusals can serve",
            "abcd",
            "a",
            mistakes={
                "b": (
                    "chosen cases weighted as random",
                    "That weight assumes that every refusal had the same chance of being overruled."
                    " Did it?",
                ),
                "c": (
                    "size taken to remove bias",
                    "More loans reduce noise. They do not make the officers' choices typical of"
                    " all refusals.",
                ),
                "d": (
                    "equal weights required",
                    "Weights may differ from loan to loan, if each propensity is known and above 0."
                    " What do we know about the officers' propensities?",
                ),
            },
        ),
    ],
)


def _estimates(rewards: Any, old: Any, new: Any) -> tuple[float, float, float]:
    ips, snips = policy_value(rewards, old, new), policy_value(rewards, old, new, method="snips")
    return ips.estimate, snips.estimate, ips.effective_size


def _upside_down(rewards: Any, old: Any, new: Any) -> tuple[float, float, float]:
    with np.errstate(all="ignore"):  # the new policy never takes some actions
        weights = old / new
        total = (weights * rewards).sum()
        return total / len(weights), total / weights.sum(), _effective(weights)


def _logs() -> list[Case]:
    rng = RandomState(42)
    old = rng.uniform(0.05, 0.6, 40)
    return [
        Case("the same policy twice", rng.binomial(1, 0.4, 40), old, old),
        Case(
            "a new policy that never takes some actions",
            rng.binomial(1, 0.5, 40),
            old,
            rng.binomial(1, 0.3, 40),
        ),
        Case("rewards in money, with refunds", rng.normal(8, 10, 40), old, rng.rand(40)),
        Case("one very rare action", np.ones(41), np.append(old, 1e-4), rng.rand(41)),
    ]


ESTIMATORS = Exercise(
    "m4.2",
    reread=Section("models4", "Inverse propensity scoring"),
    hints=[
        "Start with the weights: the new probability over the old one, row by row.",
        "Both estimates start from the sum of weight times reward. They divide it by"
        " different things.",
        "The effective size is the square of the weights' sum, over the sum of their squares.",
    ],
    parts=[
        Function(
            "off_policy",
            "IPS, SNIPS and the effective sample size",
            _estimates,
            example="np.array([1, 0, 1]), np.array([0.5, 0.25, 0.1]), np.array([0.25, 0.5, 0.2])",
            cases=_logs,
            mistakes=[
                Mistake(
                    "weights inverted",
                    _upside_down,
                    "Your weights are upside down. An action that the new policy takes more often"
                    " must count for more, so the policy that made the log goes underneath.",
                ),
                Mistake(
                    "new policy left out",
                    lambda rewards, old, new: _estimates(rewards, old, np.ones(len(old))),
                    "Your weight is one over the old probability. Multiply it by the new policy's"
                    " probability of that action.",
                ),
                Mistake(
                    "rows with weight 0 dropped",
                    lambda rewards, old, new: _estimates(
                        rewards[new > 0], old[new > 0], new[new > 0]
                    ),
                    "You drop the rows whose action the new policy never takes. IPS divides by all"
                    " the rows, including those with weight 0.",
                ),
                Mistake(
                    "IPS and SNIPS swapped",
                    lambda *log: [_estimates(*log)[place] for place in (1, 0, 2)],
                    "Your first two results are in the other order. IPS divides by the"
                    " number of rows.",
                ),
            ],
        )
    ],
)


@cache
def _forward() -> SimpleNamespace:
    rows = data.open_bandit().query("campaign == 'all'")
    log, thompson = rows.query("policy == 'random'"), rows.query("policy == 'bts'")
    shares = thompson.groupby("position")["item_id"].value_counts(normalize=True)
    target = log.join(shares, on=["position", "item_id"])["proportion"].fillna(0)
    clicks, old = log["click"], log["propensity_score"]
    return SimpleNamespace(
        ips=policy_value(clicks, old, target),
        snips=policy_value(clicks, old, target, method="snips"),
        clicks=clicks,
        gains=clicks * (target / old - 1),
        live=thompson["click"].mean(),
        unscaled=(clicks / old).mean(),
    )


FORWARD = Exercise(
    "m4.3",
    reread=Section("models4", "A check against a live test"),
    hints=[
        "Make a column of click times weight. The weight is `thompson` over `propensity_score`.",
        "IPS is that column's mean. Its standard error is the usual one for a mean: `.sem()`.",
        "For the gain, subtract `click` from that column row by row, and test the mean difference.",
    ],
    parts=[
        Number(
            "thompson_rate",
            "the IPS estimate",
            lambda g: _forward().ips.estimate,
            digits=3,  # to two figures it equals the live rate, which the prompt states
            unit="proportion",
            mistakes=[
                Mistake(
                    "SNIPS for IPS",
                    lambda g: _forward().snips.estimate,
                    "{value} is SNIPS, which is also a standard estimate. This exercise asks for"
                    " IPS, which divides by the number of rows.",
                ),
                Mistake(
                    "no weights",
                    lambda g: _forward().clicks.mean(),
                    "{value} is the random policy's own click rate. Weight each row.",
                ),
                Mistake(
                    "read the other log",
                    lambda g: _forward().live,
                    "{value} is the click rate in the Thompson policy's own log. Use only the"
                    " clicks in `random_log`.",
                ),
                Mistake(
                    "new policy left out",
                    lambda g: _forward().unscaled,
                    "{value} weights by one over the propensity. Multiply by `thompson` too.",
                ),
            ],
        ),
        Number(
            "thompson_se",
            "its standard error",
            lambda g: _forward().ips.se,
            mistakes=[
                Mistake(
                    "standard error of a plain rate",
                    lambda g: sqrt(g.thompson_rate * (1 - g.thompson_rate) / 10_000),
                    "{value} uses p(1 − p), which is the variance of a column of zeros and ones."
                    " Weighted clicks vary more. Use their own standard deviation.",
                ),
            ],
        ),
        Number(
            "gain_z",
            "z for the gain over the random policy",
            lambda g: _forward().gains.mean() / _forward().gains.sem(),
            mistakes=[
                Mistake(
                    "pairing ignored",
                    lambda g: (
                        _forward().gains.mean() / hypot(g.thompson_se, _forward().clicks.sem())
                    ),
                    "{value} treats the two estimates as independent, but they use the same"
                    " clicks. Take the difference in each row.",
                ),
                Mistake(
                    "baseline taken as exact",
                    lambda g: _forward().gains.mean() / g.thompson_se,
                    "{value} treats the random policy's rate as known. It comes from the same"
                    " clicks, so take the difference in each row.",
                ),
            ],
        ),
        Choice(
            "log_shows",
            "what the result shows",
            "abcd",
            "d",
            mistakes={
                "a": (
                    "luck taken for accuracy",
                    "One estimate can be near the truth by chance. What does its standard error"
                    " say about the next sample?",
                ),
                "b": (
                    "not significant taken for equal",
                    "The interval for the gain holds 0, but it also holds large gains.",
                ),
                "c": (
                    "unbiased taken for exact",
                    "Unbiased means right on average over many logs. How large is this gain"
                    " compared with its noise?",
                ),
            },
        ),
    ],
)


@cache
def _reverse() -> Any:
    rows = data.open_bandit().query("campaign == 'women' and policy == 'bts'")
    return 1 / 46 / rows["propensity_score"]


def _effective(weights: Any) -> float:
    return weights.sum() ** 2 / (weights**2).sum()


UPSIDE_DOWN = "{value} has the weights upside down. The policy that made the log goes underneath."

WEIGHTS = Exercise(
    "m4.4",
    reread=Section("models4", "When the weights are heavy"),
    hints=[
        "The new policy is the random one, so its probability is the same in every row.",
        "Divide 1/46 by `propensity_score`. Then sort the weights, and look at the largest.",
    ],
    parts=[
        Number(
            "mean_weight",
            "the mean weight",
            lambda g: _reverse().mean(),
            mistakes=[
                Mistake("weights inverted", lambda g: (1 / _reverse()).mean(), UPSIDE_DOWN),
                Mistake(
                    "new policy left out",
                    lambda g: 46 * _reverse().mean(),
                    "{value} is the mean of one over the propensity. Multiply by the random"
                    " policy's probability.",
                ),
            ],
        ),
        Number(
            "effective_rows",
            "the effective sample size",
            lambda g: _effective(_reverse()),
            mistakes=[
                Mistake("weights inverted", lambda g: _effective(1 / _reverse()), UPSIDE_DOWN),
                Mistake(
                    "share for count",
                    lambda g: _effective(_reverse()) / len(_reverse()),
                    "{value} is the effective share of the rows. Use sums, not means.",
                ),
            ],
        ),
        Number(
            "heaviest_share",
            "the heaviest row's share of the weight",
            lambda g: _reverse().max() / _reverse().sum(),
            unit="proportion",
            mistakes=[
                Mistake(
                    "divided by the rows",
                    lambda g: _reverse().max() / len(_reverse()),
                    "{value} divides by the number of rows. Divide by the sum of the weights.",
                ),
            ],
        ),
    ],
)

EXERCISES = [RECALL, ESTIMATORS, FORWARD, WEIGHTS]
