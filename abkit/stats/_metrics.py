"""Metrics of a model, for many weightings of the same items at once.

A bootstrap resample is a weighting: the number of times that each item was drawn. So a metric does
its sorting once, and gives back a function from weights, a row for each resample, to values.
A value is NaN where the metric is undefined, as recall is with no positives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _checks as check

Floats: TypeAlias = NDArray[np.float64]
Weighted: TypeAlias = Callable[[NDArray[Any]], Floats]

_FLAGS = "0 or 1 (to flag items, apply a threshold: scores >= 0.5)"


def _ratio(numerator: NDArray[Any], denominator: NDArray[Any]) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _running_total(weights: NDArray[Any], order: NDArray[np.intp]) -> NDArray[Any]:
    """Column j is the weight of the first j items in `order`."""
    totals = np.zeros((len(weights), len(order) + 1), weights.dtype)
    np.cumsum(weights.take(order, axis=1), axis=1, out=totals[:, 1:])
    return totals


def _ascending(scores: Floats, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(scores[rows])]


@dataclass(frozen=True)
class _RatioOfSums:
    """A metric that adds up two numbers over the items, and divides one total by the other."""

    numerators: NDArray[Any]
    denominators: NDArray[Any]

    def __call__(self, weights: NDArray[Any]) -> Floats:
        weights = weights.astype(float)  # once, and not in each product
        return _ratio(weights @ self.numerators, weights @ self.denominators)


def by_cluster(metric: Weighted, codes: NDArray[np.intp]) -> Weighted:
    """The same metric, from a weight for each cluster. `codes` has each item's cluster."""
    if isinstance(metric, _RatioOfSums):
        terms = metric.numerators, metric.denominators
        return _RatioOfSums(*(np.bincount(codes, each) for each in terms))
    return lambda weights: metric(weights.take(codes, axis=1))


def mean(scores: Floats) -> Weighted:
    return _RatioOfSums(scores, np.ones(len(scores)))


def auc(labels: Any, scores: Any, name: str) -> Weighted:
    positive, values = check.binary("labels", labels), check.sample(name, scores)
    positives, negatives = _ascending(values, positive), _ascending(values, ~positive)
    below = np.searchsorted(values[negatives], values[positives], "left")
    up_to = np.searchsorted(values[negatives], values[positives], "right")

    def weighted(weights: NDArray[Any]) -> Floats:
        totals, own = _running_total(weights, negatives), weights.take(positives, axis=1)
        twice_beaten = totals.take(below, axis=1) + totals.take(up_to, axis=1)
        return _ratio(np.vecdot(own, twice_beaten), 2 * own.sum(axis=1) * totals[:, -1])

    return weighted


def average_precision(labels: Any, scores: Any, name: str) -> Weighted:
    positive, values = check.binary("labels", labels), -check.sample(name, scores)
    positives, everyone = _ascending(values, positive), np.argsort(values)
    hits = np.searchsorted(values[positives], values[positives], "right")
    flagged = np.searchsorted(values[everyone], values[positives], "right")

    def weighted(weights: NDArray[Any]) -> Floats:
        found, seen = _running_total(weights, positives), _running_total(weights, everyone)
        precision = found.take(hits, axis=1) / np.maximum(seen.take(flagged, axis=1), 1)
        return _ratio(np.vecdot(weights.take(positives, axis=1), precision), found[:, -1])

    return weighted


def _hits_over(recall_weight: float) -> Callable[[Any, Any, str], Weighted]:
    """Precision (0), F1 (½) and recall (1) all divide the hits by a mix of flags and positives."""

    def metric(labels: Any, predictions: Any, name: str) -> Weighted:
        positive, flagged = check.binary("labels", labels), check.binary(name, predictions, _FLAGS)
        hits = 1.0 * (positive & flagged)
        mix = recall_weight * positive + (1 - recall_weight) * flagged
        return _RatioOfSums(hits, mix)

    return metric


def accuracy(labels: Any, predictions: Any, name: str) -> Weighted:
    truth, predicted = check.classes("labels", labels), check.classes(name, predictions)
    check.require(
        (truth.dtype.kind == "U") == (predicted.dtype.kind == "U"),
        f"labels and {name} must both be text, or both be numbers",
    )
    return mean(1.0 * (truth == predicted))


def brier(labels: Any, chances: Any, name: str) -> Weighted:
    values = check.rate(name, check.sample(name, chances))
    return mean((values - check.binary("labels", labels)) ** 2)


def log_loss(labels: Any, chances: Any, name: str) -> Weighted:
    values = check.rate(name, check.sample(name, chances))
    of_truth = np.where(check.binary("labels", labels), values, 1 - values)
    return mean(-np.log(np.maximum(of_truth, np.finfo(float).eps)))


def query_ndcg(relevance: Any, scores: Any, k: int | None, names: tuple[str, str]) -> Floats:
    gains, values = check.non_negative(names[0], relevance), check.finite(names[1], scores)
    table = "must have a row for each query, and a column for each of its results"
    check.require(np.ndim(gains) == 2 and gains.size, f"{names[0]} {table}")
    check.require(np.shape(values) == gains.shape, f"{names[1]} {table}")
    check.single(k=k)
    discount = 1 / np.log2(np.arange(gains.shape[1]) + 2)
    if k is not None:
        discount[int(check.count("k", k, 1)) :] = 0
    order = np.argsort(-values, axis=1)
    ranked = np.take_along_axis(values, order, axis=1)
    # Results that tie share their gains equally, so the order of the columns cannot matter.
    tie = np.cumsum(np.diff(ranked, axis=1, prepend=np.inf) != 0) - 1
    shared = np.bincount(tie, np.take_along_axis(gains, order, axis=1).ravel()) / np.bincount(tie)
    ideal = np.sort(gains, axis=1)[:, ::-1] @ discount
    return shared[tie].reshape(gains.shape) @ discount / np.where(ideal > 0, ideal, 1)


def called(function: Callable[[Any, Any], float], labels: Any, predictions: Any) -> Weighted:
    """Any `function(labels, predictions)`, called on each resample in turn."""
    truth, predicted, rows = np.asarray(labels), np.asarray(predictions), np.arange(len(labels))

    def weighted(weights: NDArray[Any]) -> Floats:
        resamples = (rows.repeat(counts) for counts in weights)
        return np.array([float(function(truth[drawn], predicted[drawn])) for drawn in resamples])

    return weighted


NAMED: dict[str, Callable[[Any, Any, str], Weighted]] = {
    "auc": auc,
    "average_precision": average_precision,
    "accuracy": accuracy,
    "precision": _hits_over(0),
    "recall": _hits_over(1),
    "f1": _hits_over(0.5),
    "brier": brier,
    "log_loss": log_loss,
}
