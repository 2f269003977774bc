"""Offline evaluation: two models scored on the same items."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from . import _checks as check
from . import _metrics
from ._numeric import critical_z, divide, normal_pvalue
from ._two_means import difference
from .results import Comparison, MetricComparison


def compare_scores(
    a: ArrayLike, b: ArrayLike, *, clusters: Any = None, alpha: float = 0.05
) -> Comparison:
    """Compare two models' mean scores on the same n items: the paired t-test, for B minus A.

    A score is any number for one item: right or wrong, a loss, a query's NDCG. If items were
    sampled in groups (questions in tasks, requests from users), give each item's group in
    `clusters`. With e = b − a − mean(b − a), and E the sum of e in each of the G clusters,

        SE² = G / (G − 1) · Σ E² / n²,  with G − 1 degrees of freedom.

    Without `clusters`, each item is its own. The interval is too narrow when a few clusters hold
    most of the items. For right-or-wrong scores with only a few disagreements, use `mcnemar`.

    Reference: Miller (2024), Adding Error Bars to Evals, arXiv 2411.00640.

    >>> result = compare_scores([0.2, 0.5, 0.9, 0.4], [0.3, 0.7, 0.9, 0.5])
    >>> round(result.estimate, 3), round(result.se, 4), round(result.pvalue, 3)
    (0.1, 0.0408, 0.092)
    """
    first, second = check.columns(a=a, b=b)
    check.single(alpha=alpha)
    differences = difference(first, second)
    lift = differences.mean()
    totals = differences - lift
    if clusters is not None:
        totals = np.bincount(check.cluster_codes("clusters", clusters, a=a), totals)
    df = len(totals) - 1
    se = (totals @ totals * len(totals) / df) ** 0.5 / len(differences)
    t = divide(lift, se)
    reach = -stdtrit(df, check.probability("alpha", alpha) / 2) * se
    return Comparison(lift, lift - reach, lift + reach, se, t, 2 * stdtr(df, -abs(t)))


def _share_below(values: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each of `values`, the share of `others` below it, with half of those equal to it."""
    ordered, order = np.sort(others), np.argsort(values)
    rising = values[order]  # looked up in order, they stay within the processor's cache
    twice = np.empty(len(values))
    twice[order] = ordered.searchsorted(rising, "left") + ordered.searchsorted(rising, "right")
    return twice / (2 * len(others))


def placements(
    labels: ArrayLike, scores: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The placement values of the positives, and of the negatives. Each set averages to the AUC.

    A positive's is the share of negatives with a lower score, and a negative's is the share of
    positives with a higher score. A tie counts as a half.

    >>> of_positives, of_negatives = placements([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1])
    >>> of_positives.tolist(), of_negatives.tolist()
    ([1.0, 0.75], [0.75, 1.0])
    """
    _, values = check.columns(labels=labels, scores=scores)
    positive = check.binary("labels", labels)
    check.require(0 < positive.sum() < len(positive), "labels must hold both a 0 and a 1")
    positives, negatives = values[positive], values[~positive]
    return _share_below(positives, negatives), 1 - _share_below(negatives, positives)


def compare_auc(
    labels: ArrayLike, scores_a: ArrayLike, scores_b: ArrayLike, *, alpha: float = 0.05
) -> MetricComparison:
    """DeLong's test and interval for B's area under the ROC curve minus A's, on the same items.

    `labels` are 0 or 1, and a higher score means that 1 is more likely. With D an item's
    placement value (see `placements`) under B minus that under A,

        SE² = var(D of the positives) / positives + var(D of the negatives) / negatives

    The items must be independent, and neither model may have been fitted to them. For clusters of
    items, use `paired_bootstrap`. The normal approximation needs about 30 items of each class,
    and hundreds if the AUCs are above 0.95. With fewer, the interval is too narrow.

    Reference: DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837–845.

    >>> result = compare_auc([1, 1, 1, 0, 0, 0], [6, 4, 2, 5, 3, 1], [6, 5, 3, 4, 2, 1])
    >>> round(result.value_a, 3), round(result.value_b, 3), round(result.se, 3)
    (0.667, 0.889, 0.157)
    """
    truth, a, b = check.columns(labels=labels, scores_a=scores_a, scores_b=scores_b)
    check.single(alpha=alpha)
    of_a, of_b = placements(truth, a), placements(truth, b)
    check.require(min(map(len, of_a)) >= 2, "labels must hold 2 or more of each class")
    value_a, value_b = of_a[0].mean(), of_b[0].mean()
    se = sum((y - x).var(ddof=1) / len(x) for x, y in zip(of_a, of_b, strict=True)) ** 0.5
    lift = difference(value_a, value_b)
    z, reach = divide(lift, se), critical_z(alpha) * se
    return MetricComparison(
        lift, lift - reach, lift + reach, se, z, normal_pvalue(z), value_a, value_b
    )


def ndcg(relevance: ArrayLike, scores: ArrayLike, *, k: int | None = None) -> NDArray[np.float64]:
    """Each query's normalised discounted cumulative gain, over its top `k` results or all of them.

        DCG = Σ relevance / log₂(1 + rank),  NDCG = DCG / (the DCG of the best order)

    Both tables have a row for each query and a column for each of its results. Pad a short row
    with a relevance of 0 and a score below the rest. As in scikit-learn, the gain is the relevance
    itself, tied results share their gains, and a query with nothing relevant scores 0. For the
    other common gain, pass `2 ** relevance - 1`. Give two rankers' values to `compare_scores`.

    Reference: Järvelin and Kekäläinen (2002), Cumulated gain-based evaluation of IR techniques.

    >>> ndcg([[2, 0, 1], [0, 1, 0]], [[0.9, 0.5, 0.1], [0.2, 0.8, 0.1]]).round(3).tolist()
    [0.95, 1.0]
    """
    values = _metrics.query_ndcg(relevance, scores, k, ("relevance", "scores"))
    check.matching(relevance=relevance, scores=scores)
    return values
