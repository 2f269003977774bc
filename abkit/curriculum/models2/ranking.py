"""Exercises m2.5 and m2.6: NDCG, and two rankers on the same queries."""

from collections.abc import Callable
from functools import cache
from itertools import chain, repeat
from math import hypot, isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtr

from abkit import data, stats
from abkit.exercises import Case, Choice, Exercise, Function, Method, Mistake, Number, Section


def _ndcg(relevance: Any, scores: Any, k: int | None) -> float:
    return stats.ndcg([relevance], [scores], k=k)[0]


def _dcg(gains: NDArray[Any], first_rank: int = 1) -> float:
    return (gains / np.log2(1 + first_rank + np.arange(len(gains)))).sum()


def _over(shown: NDArray[Any], pool: NDArray[Any], k: int | None, first_rank: int = 1) -> float:
    """The DCG of what was shown, over that of the best `k` in `pool`."""
    best = _dcg(np.sort(pool)[::-1][:k], first_rank)
    return _dcg(shown, first_rank) / best if best else 0.0


def _top(relevance: NDArray[Any], scores: NDArray[Any], k: int) -> NDArray[Any]:
    return relevance[np.argsort(-scores)][:k]


def _query(about: str, relevance: list[int], scores: list[float], k: int) -> Case:
    return Case(about, np.array(relevance), np.array(scores), k)


_NDCG_MISTAKES = [
    Mistake(
        "not normalised",
        lambda r, s, k: _dcg(_top(r, s, k)),
        "You return the DCG, so a query with many relevant results would outweigh the"
        " others. Divide by the DCG of the best order.",
    ),
    Mistake(
        "best order of the top k only",
        lambda r, s, k: _over(_top(r, s, k), _top(r, s, k), k),
        "Your best order uses only the k results that were shown, so a ranker loses"
        " nothing for leaving out the best one. Sort all the results.",
    ),
    Mistake(
        "best order not cut at k",
        lambda r, s, k: _over(_top(r, s, k), r, None),
        "Your best order counts results below rank k, so even a perfect ranker scores"
        " below 1. Cut both lists at k.",
    ),
    Mistake(
        "lowest score first",
        lambda r, s, k: _ndcg(r, -s, k),
        "You put the lowest score first, as `np.argsort` does. A ranker shows its"
        " highest score first.",
    ),
    Mistake(
        "k ignored",
        lambda r, s, k: _ndcg(r, s, None),
        "You score the whole list. Only the top k results count.",
    ),
    Mistake(
        "exponential gain",
        lambda r, s, k: _ndcg(2**r - 1, s, k),
        "You use 2^relevance − 1 as the gain. That is a standard definition too, but"
        " this exercise uses the relevance itself.",
    ),
    Mistake(
        "ranks start at 2",
        lambda r, s, k: _over(_top(r, s, k), r, k, 2),
        "Your discounts are one rank too far down. The first result is divided by"
        " log₂(2), which is 1.",
    ),
]

NDCG = Exercise(
    "m2.5",
    reread=Section("models2", "NDCG"),
    hints=[
        "`np.argsort(-scores)` lists the results from the highest score down.",
        "Write a helper that gives the DCG of the first k gains in a list. Ranks start at 1.",
        "The best order sorts all the relevance labels, and only then keeps the first k.",
    ],
    parts=[
        Function(
            "query_ndcg",
            "one query's NDCG",
            _ndcg,
            example="np.array([0, 2, 1]), np.array([0.9, 0.5, 0.1]), 3",
            cases=[
                _query(
                    "the best result is ranked below k",
                    [1, 0, 3, 2, 0, 1],
                    [0.8, 0.7, 0.1, 0.6, 0.3, 0.2],
                    3,
                ),
                _query("k of 1, with one slightly relevant result", [0, 1, 0], [0.2, 0.7, 0.4], 1),
                _query("fewer results than k", [2, 0, 3], [1.5, -0.2, -1.0], 10),
                _query("no relevant result", [0, 0, 0, 0], [0.4, 0.3, 0.9, 0.1], 2),
                _query("scores in no order", [3, 1, 0, 2, 2], [0.3, 0.9, 0.5, 0.1, 0.7], 4),
            ],
            mistakes=_NDCG_MISTAKES,
        )
    ],
)


@cache
def _queries(ndcg: Callable[..., float] | None = None) -> list[NDArray[Any]]:
    """Each query's NDCG@5 under A and under B: the right one, or that of a mistaken function."""
    table = data.ranker_predictions().pivot(index="query", columns="result")
    labels, a, b = (table[name].to_numpy() for name in ("relevance", "score_a", "score_b"))
    if ndcg is None:
        return [stats.ndcg(labels, scores, k=5) for scores in (a, b)]
    return [np.array(list(map(ndcg, labels, scores, repeat(5)))) for scores in (a, b)]


@cache
def _result(ndcg: Callable[..., float] | None = None) -> stats.Comparison:
    return stats.compare_scores(*_queries(ndcg))


# On these queries, the other two give nearly the right lift, or its negative.
_TELLING = [
    mistake
    for mistake in _NDCG_MISTAKES
    if mistake.name not in ("best order not cut at k", "lowest score first")
]


def _their_result(g: Any) -> stats.Comparison:
    """The comparison that gives `g.ndcg_lift`, so that a mistaken NDCG is charged only once."""
    mistaken = (_result(mistake.solve) for mistake in _TELLING)
    results = chain([_result()], mistaken)
    return next((r for r in results if isclose(r.estimate, g.ndcg_lift, rel_tol=0.005)), _result())


def _from_function(mistake: Mistake) -> Mistake:
    return Mistake(
        mistake.name,
        lambda g: _result(mistake.solve).estimate,
        f"{{value}} comes from a mistake in each query's NDCG. {mistake.message}",
    )


RANKERS = Exercise(
    "m2.6",
    reread=Section("models2", "Comparing two rankers"),
    hints=[
        'Loop over `results.groupby("query")`, and call `query_ndcg` twice for each query.',
        "You now have one difference for each query. The lift is their mean.",
        "Its standard error is their sample standard deviation over the square root of their"
        " number.",
    ],
    parts=[
        Number(
            "ndcg_lift",
            "the lift in mean NDCG@5",
            lambda g: _result().estimate,
            mistakes=[_from_function(mistake) for mistake in _TELLING],
        ),
        Number(
            "ndcg_se",
            "the lift's standard error",
            lambda g: _their_result(g).se,
            mistakes=[
                Mistake(
                    "results counted as items",
                    lambda g: _result().se / 10**0.5,
                    "{value} uses the 2,500 rows as n. Ten rows make one NDCG, so the sample is"
                    " much smaller than that.",
                ),
                Mistake(
                    "pairing ignored",
                    lambda g: hypot(*(x.std(ddof=1) for x in _queries())) / 250**0.5,
                    "{value} treats the rankers as if they had different queries. Subtract query"
                    " by query first, so that a query's difficulty cancels.",
                ),
                Mistake(
                    "standard deviation for standard error",
                    lambda g: _result().se * 250**0.5,
                    "{value} is how much one query's difference varies. The mean of many queries"
                    " varies less.",
                ),
            ],
        ),
        Number(
            "ndcg_p",
            "the two-sided p-value",
            lambda g: 2 * stdtr(249, -abs(g.ndcg_lift / g.ndcg_se)),
            unit="proportion",
            rel=0.02,
            also=[
                Method(
                    "the normal approximation", lambda g: 2 * ndtr(-abs(g.ndcg_lift / g.ndcg_se))
                )
            ],
            mistakes=[
                Mistake(
                    "one tail",
                    lambda g: stdtr(249, -abs(g.ndcg_lift / g.ndcg_se)),
                    "{value} is one tail. B could also have been worse, so count both.",
                ),
            ],
        ),
        Choice(
            "resample_what",
            "what a bootstrap should resample",
            "abcd",
            "b",
            mistakes={
                "a": (
                    "results resampled",
                    "That breaks up the queries: one would get 6 results and another 14. What was"
                    " sampled to make this test set?",
                ),
                "c": (
                    "queries held fixed",
                    "Every resample would have the same 250 queries, so the luck of choosing those"
                    " queries would be left out.",
                ),
                "d": (
                    "separate resamples",
                    "The unit is right, but separate draws throw away the pairing, and the"
                    " interval becomes too wide.",
                ),
            },
        ),
    ],
)

EXERCISES = [NDCG, RANKERS]
