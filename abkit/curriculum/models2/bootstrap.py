"""Exercise m2.4: the paired bootstrap for F1."""

from collections.abc import Callable
from functools import cache
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from abkit import data, stats
from abkit.exercises import Case, Choice, Exercise, Function, Mistake, Number, Section


def _f1(labels: NDArray[Any], flags: NDArray[Any]) -> float:
    return 2 * (labels * flags).sum() / (labels.sum() + flags.sum())


def _lifts(
    labels: Any, a: Any, b: Any, resamples: Any, metric: Callable[..., float] = _f1
) -> NDArray[Any]:
    return np.array([metric(labels[r], b[r]) - metric(labels[r], a[r]) for r in resamples])


def _middle(lifts: NDArray[Any], tail: float = 0.025) -> NDArray[Any]:
    return np.quantile(lifts, [tail, 1 - tail])


def _cases() -> list[Case]:
    rng = np.random.RandomState(4)

    def case(
        about: str, n: int, prevalence: float, errors: tuple[float, float], draws: int
    ) -> Case:
        labels = rng.rand(n) < prevalence
        a, b = (labels ^ (rng.rand(n) < rate) for rate in errors)
        return Case(about, 1 * labels, 1 * a, 1 * b, rng.randint(n, size=(draws, n)))

    return [
        case("B better than A", 120, 0.4, (0.3, 0.1), 200),
        case("B worse than A", 90, 0.5, (0.1, 0.35), 150),
        case("few positives", 300, 0.08, (0.1, 0.06), 100),
    ]


@cache
def _churn(*models: str) -> stats.MetricComparison:
    """The bootstrap of one model against another. "" flags nobody, and so has an F1 of 0."""
    rows = data.churn_predictions()
    a, b = (rows[f"score_{m}"] >= 0.3 if m else np.zeros(len(rows)) for m in models)
    return stats.paired_bootstrap(rows["left"], a, b, metric="f1", resamples=5000)


def _end(name: str, side: int) -> Number:
    def separate(g: Any) -> float:
        return _churn("a", "b").estimate + side * 1.96 * hypot(
            _churn("", "a").se, _churn("", "b").se
        )

    return Number(
        f"f1_{name}",
        f"the interval's {name} end",
        lambda g: getattr(_churn("a", "b"), name),
        within=0.003,  # more than four standard deviations of an end from 2,000 resamples
        mistakes=[
            Mistake(
                "90% interval",
                lambda g: _churn("a", "b").estimate + side * 1.645 * _churn("a", "b").se,
                "{value} is about the end of a 90% interval. Leave out 2.5% on each side.",
            ),
            Mistake(
                "separate resamples",
                separate,
                "{value} is too far from the lift, as it is when A and B get separate resamples."
                " Check that both models are scored on the same rows, and check the percentiles.",
            ),
            Mistake(
                "no replacement",
                lambda g: _churn("a", "b").estimate,
                "{value} is about the lift itself. If each resample holds every row once, all the"
                " lifts are equal. Draw with replacement, and take percentiles of the lifts.",
            ),
        ],
    )


BOOTSTRAP = Exercise(
    "m2.4",
    reread=Section("models2", "The paired bootstrap"),
    hints=[
        "For one resample, `labels[rows]` and `flags_a[rows]` are the drawn items, with repeats.",
        "F1 is 2 × found / (flagged + positives). Collect B's F1 minus A's for each resample.",
        "For the real data, `np.random.default_rng(0).integers(3000, size=(2000, 3000))` makes the"
        " resamples.",
    ],
    parts=[
        Function(
            "f1_interval",
            "the 95% percentile interval for the lift in F1",
            lambda *sample: _middle(_lifts(*sample)),
            example="np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0]), np.array([1, 1, 1, 0]),"
            " np.array([[0, 1, 2, 3], [0, 0, 2, 3], [1, 1, 0, 3]])",
            cases=_cases,
            mistakes=[
                Mistake(
                    "90% interval",
                    lambda *sample: _middle(_lifts(*sample), 0.05),
                    "You leave out 5% at each end, which makes a 90% interval. The two ends share"
                    " the 5%.",
                ),
                Mistake(
                    "proportions as percentiles",
                    lambda *sample: np.percentile(_lifts(*sample), [0.025, 0.975]),
                    "Both of your ends are near the lowest lift. `np.percentile` takes 2.5 and"
                    " 97.5, and it is `np.quantile` that takes 0.025 and 0.975.",
                ),
                Mistake(
                    "A minus B",
                    lambda *sample: _middle(-_lifts(*sample)),
                    "You take A's F1 minus B's, so a better B looks worse. A lift is B minus A.",
                ),
                Mistake(
                    "repeats dropped",
                    lambda y, a, b, drawn: _middle(_lifts(y, a, b, map(np.unique, drawn))),
                    "You count an item once even if it was drawn twice. The repeats are part of"
                    " the resample: index with the rows as they are.",
                ),
                Mistake(
                    "accuracy for F1",
                    lambda y, a, b, drawn: _middle(
                        _lifts(y, a, b, drawn, lambda y, f: np.mean(y == f))
                    ),
                    "You compare accuracies. F1 gives no credit for a negative that is not"
                    " flagged.",
                ),
                Mistake(
                    "percentiles subtracted",
                    lambda y, a, b, drawn: (
                        _middle(_lifts(y, 0 * a, b, drawn)) - _middle(_lifts(y, 0 * a, a, drawn))
                    ),
                    "You take each model's percentiles, and then subtract. That loses which F1"
                    " came from which resample. Subtract first.",
                ),
            ],
        ),
        _end("low", -1),
        _end("high", 1),
        Choice(
            "more_resamples",
            "what more resamples would do",
            "abcd",
            "c",
            mistakes={
                "a": (
                    "resamples taken as data",
                    "That would take 100 times as many subscribers. Resamples reuse the same ones,"
                    " so they add no information.",
                ),
                "b": (
                    "resamples thought to add spread",
                    "The most extreme lifts would be further out, but the interval uses"
                    " percentiles, and those settle down.",
                ),
                "d": (
                    "resamples thought to find the truth",
                    "The resamples come from the test set, so they centre on its lift. They cannot"
                    " remove its luck.",
                ),
            },
        ),
    ],
)

EXERCISES = [BOOTSTRAP]
