"""The paired bootstrap, for a metric that has no formula for its standard error."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from . import _checks as check
from . import _metrics
from ._numeric import divide
from ._two_means import difference
from .results import MetricComparison

_BLOCK = 50_000  # weights held at once, unless one resample has more
_MOST_UNDEFINED = 0.01
_FEWEST_CLUSTERS = 5


def _weights(units: int, items: int, resamples: int, seed: int) -> Iterator[NDArray[np.intp]]:
    """How often each unit is drawn, with a row for each resample, a block of rows at a time."""
    rng, step = np.random.default_rng(seed), max(1, _BLOCK // items)
    for start in range(0, resamples, step):
        drawn = rng.integers(units, size=(min(step, resamples - start), units))
        drawn += units * np.arange(len(drawn))[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)


def _scorer(metric: Any, labels: Any, predictions: Any, name: str, k: Any) -> _metrics.Weighted:
    check.require(k is None or metric == "ndcg", 'k must be left out unless metric is "ndcg"')
    if callable(metric):
        return _metrics.called(metric, labels, predictions)
    check.choice("metric", metric, [*_metrics.NAMED, "ndcg"])
    if metric == "ndcg":
        return _metrics.mean(_metrics.query_ndcg(labels, predictions, k, ("labels", name)))
    return _metrics.NAMED[metric](labels, predictions, name)


def _widened(tail: float, clusters: int) -> float:
    """The percentile that leaves out a true `tail`. Resampling G clusters understates their
    variance by (G − 1) / G, and does not allow, as t does, for that variance being estimated."""
    return ndtr(stdtrit(clusters - 1, tail) * (clusters / (clusters - 1)) ** 0.5)


def _true_tail(percentile: float, clusters: int) -> float:
    """The inverse of `_widened`."""
    return stdtr(clusters - 1, ndtri(percentile) * ((clusters - 1) / clusters) ** 0.5)


def paired_bootstrap(
    labels: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    *,
    metric: str | Callable[[Any, Any], float],
    k: int | None = None,
    clusters: Any = None,
    resamples: int = 2000,
    seed: int = 0,
    alpha: float = 0.05,
) -> MetricComparison:
    """Compare a `metric` of two models' predictions for the same items, as B minus A.

    Each resample draws n of the n items with replacement, and scores both models on them. The
    interval is the middle 1 − α of the resampled lifts, and the p-value is twice the share of them
    on the far side of 0. With `clusters`, an ID for each item, whole clusters are drawn, and
    the percentiles move outwards to allow for their number, as in a t interval. Fewer than five
    clusters are refused.

    - "auc" and "average_precision" take labels of 0 or 1, and scores.
    - "brier" and "log_loss" take labels of 0 or 1, and probabilities. Lower is better.
    - "precision", "recall" and "f1" take labels and predictions of 0 or 1.
    - "accuracy" takes any classes, as whole numbers or text.
    - "ndcg" takes tables with a row for each query, and `k`, as `ndcg` does.
    - A function, such as one of scikit-learn's, is called as `metric(labels, predictions)`.

    The interval is a little too narrow with 30 positives, and much too narrow with under 10.
    Resamples on which the metric is undefined are left out, and if they are over 1% of all, that is
    an error.

    The method is that of `scipy.stats.bootstrap(paired=True, method="percentile")`.

    >>> labels, a, b = [1, 1, 0, 0] * 50, [1, 0, 1, 0] * 50, [1, 1, 1, 0] * 50
    >>> result = paired_bootstrap(labels, a, b, metric="f1")
    >>> result.value_a, result.value_b, round(result.low, 1), round(result.high, 1)
    (0.5, 0.8, 0.2, 0.4)
    """
    items = check.rows(labels=labels, a=a, b=b)
    check.single(resamples=resamples, seed=seed, alpha=alpha)
    tail, draws = check.probability("alpha", alpha) / 2, int(check.count("resamples", resamples))
    check.require((draws + 1) * tail >= 1, "resamples must be at least 2 / alpha")
    score_a, score_b = _scorer(metric, labels, a, "a", k), _scorer(metric, labels, b, "b", k)
    [value_a], [value_b] = (score(np.ones((1, items), np.intp)) for score in (score_a, score_b))
    undefined = "the metric is undefined {}: there are too few positives, negatives or flags"
    check.require(np.isfinite([value_a, value_b]), undefined.format("on these items"))

    units = items
    if clusters is not None:
        codes = check.cluster_codes("clusters", clusters, labels=labels)
        units = int(codes.max()) + 1
        check.require(
            units >= _FEWEST_CLUSTERS, f"clusters must hold {_FEWEST_CLUSTERS} or more IDs"
        )
        tail = _widened(tail, units)
        check.require((draws + 1) * tail >= 1, f"resamples must be at least {1 / tail:.0f} here")
        score_a, score_b = _metrics.by_cluster(score_a, codes), _metrics.by_cluster(score_b, codes)
    blocks = _weights(units, items, draws, int(check.count("seed", seed)))
    lifts = np.concatenate([difference(score_a(weights), score_b(weights)) for weights in blocks])
    lifts = lifts[np.isfinite(lifts)]
    lost = 1 - len(lifts) / draws
    check.require(lost <= _MOST_UNDEFINED, undefined.format(f"on {lost:.1%} of the resamples"))

    lift, se = difference(value_a, value_b), lifts.std(ddof=1)
    beyond = min(np.sum(lifts <= 0), np.sum(lifts >= 0))
    share = min(0.5, (beyond + 1) / (len(lifts) + 1))
    pvalue = 2 * (share if clusters is None else _true_tail(share, units))
    low, high = np.quantile(lifts, [tail, 1 - tail])
    return MetricComparison(lift, low, high, se, divide(lift, se), pvalue, value_a, value_b)
