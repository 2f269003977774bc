"""The paired bootstrap. The oracles are scikit-learn's metrics and SciPy's bootstrap."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import bootstrap, norm
from sklearn import metrics

from abkit import stats


def scored(rng, n):
    """Labels, and two models' correlated scores, which are normal with a variance of 1."""
    labels = (rng.random(n) < 0.3).astype(int)
    shared, a, b = rng.normal(size=(3, n)) * 0.5**0.5
    return labels, labels + shared + a, 1.3 * labels + shared + b


def chances(scores):
    return norm.cdf(scores).round(1).clip(0.05, 0.95)  # with many ties


@pytest.mark.parametrize(
    ("name", "oracle", "predict"),
    [
        ("auc", metrics.roc_auc_score, chances),
        ("average_precision", metrics.average_precision_score, chances),
        ("brier", metrics.brier_score_loss, chances),
        ("log_loss", metrics.log_loss, chances),
        ("accuracy", metrics.accuracy_score, lambda scores: scores > 0.5),
        ("precision", metrics.precision_score, lambda scores: scores > 0.5),
        ("recall", metrics.recall_score, lambda scores: scores > 0.5),
        ("f1", metrics.f1_score, lambda scores: scores > 0.5),
    ],
)
def test_each_metric_equals_scikit_learns_on_every_resample(name, oracle, predict):
    labels, a, b = scored(np.random.default_rng(0), 150)
    run = partial(stats.paired_bootstrap, labels, predict(a), predict(b), resamples=20, alpha=0.2)
    assert vars(run(metric=name)) == approx(vars(run(metric=oracle)))
    run = partial(run, clusters=np.arange(150) ** 2 % 71)
    assert vars(run(metric=name)) == approx(vars(run(metric=oracle)))


def test_ndcg_resamples_queries():
    relevance, a, b = np.random.default_rng(1).integers(4, size=(3, 30, 8))
    run = partial(stats.paired_bootstrap, relevance, a, b, resamples=20, alpha=0.2)
    theirs = run(metric=partial(metrics.ndcg_score, k=3))
    assert vars(run(metric="ndcg", k=3)) == approx(vars(theirs))


def test_the_interval_agrees_with_scipys():
    labels, a, b = scored(np.random.default_rng(2), 300)

    def lift(y, a, b, axis):
        f1_a, f1_b = (2 * (y * flags).sum(axis) / (y + flags).sum(axis) for flags in (a, b))
        return f1_b - f1_a

    sample = labels, a > 0.5, b > 0.5
    theirs = bootstrap(sample, lift, paired=True, method="percentile", rng=0)
    ours = stats.paired_bootstrap(*sample, metric="f1", resamples=9999)
    assert (ours.low, ours.high) == approx(theirs.confidence_interval, abs=0.004)
    assert ours.se == approx(theirs.standard_error, rel=0.03)


def test_the_interval_covers_and_the_p_value_agrees_with_it():
    rng, truth = np.random.default_rng(3), norm.cdf(1.3 / 2**0.5) - norm.cdf(1 / 2**0.5)
    results = [
        stats.paired_bootstrap(*scored(rng, 150), metric="auc", resamples=400, seed=seed)
        for seed in range(500)
    ]
    assert np.mean([r.low < truth < r.high for r in results]) == approx(0.95, abs=0.025)
    assert np.mean([(r.pvalue < 0.05) == (r.low > 0 or r.high < 0) for r in results]) > 0.97


def test_copies_of_an_item_add_nothing_when_they_are_one_cluster():
    sample = scored(np.random.default_rng(4), 200)
    copied = (column.repeat(5) for column in sample)
    clustered = stats.paired_bootstrap(*copied, metric="auc", clusters=np.arange(200).repeat(5))
    single = stats.paired_bootstrap(*sample, metric="auc")
    assert (clustered.estimate, clustered.se) == approx((single.estimate, single.se))
    assert (clustered.low, clustered.high) == approx((single.low, single.high), abs=single.se / 10)


def test_few_clusters_keep_their_coverage():
    rng, ids, labels = np.random.default_rng(6), np.arange(6).repeat(10), np.zeros(60)
    results = [
        stats.paired_bootstrap(labels, *forecasts, metric="brier", clusters=ids)
        for forecasts in rng.uniform(0.2, 0.8, (600, 2, 6)).repeat(10, axis=2)
    ]
    covered = np.array([r.low < 0 < r.high for r in results])
    assert covered.mean() == approx(0.94, abs=0.03)  # plain percentiles cover about 85%
    assert np.mean(covered == [r.pvalue > 0.05 for r in results]) > 0.97
    with pytest.raises(ValueError, match="5 or more"):
        stats.paired_bootstrap(labels, labels, labels, metric="brier", clusters=ids % 4)


def test_memory_does_not_grow_with_the_resamples():
    sample = scored(np.random.default_rng(5), 20_000)
    tracemalloc.start()
    stats.paired_bootstrap(*sample, metric="auc", resamples=300)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6  # all the weights at once would take 48e6


def test_classes_may_be_text_and_equal_models_tie():
    labels, guesses = pd.Series(["cat", "dog", "owl"] * 9), ["cat", "dog", "dog"] * 9
    result = stats.paired_bootstrap(labels, guesses, guesses, metric="accuracy")
    assert (result.value_a, result.low, result.high, result.pvalue) == (2 / 3, 0, 0, 1)


@pytest.mark.parametrize(
    ("labels", "predictions", "options", "message"),
    [
        ([0, 1, 1], [0.2, 0.7, 0.9], {"metric": "f1"}, "apply a threshold"),
        ([0, 1, 1], [0.2, 0.7, 0.9], {"metric": "accuracy"}, "apply a threshold"),
        ([0, 1, 1], ["0", "1", "1"], {"metric": "accuracy"}, "both be text"),
        ([0, 1, 1], [0.2, 0.7, 3.0], {"metric": "brier"}, "a must be from 0 to 1"),
        ([0, 0, 0], [0.2, 0.7, 0.9], {"metric": "auc"}, "undefined on these items"),
        ([0, 1, 1], [0.2, 0.7, 0.9], {"metric": "auc"}, "of the resamples"),
        ([0, 1, 1], [0.2, 0.7], {"metric": "auc"}, "the same length"),
        ([0, 1, 1], [0, 1, 1], {"metric": "ndcg"}, "a row for each query"),
        ([0, 1, 1], [0, 1, 1], {"metric": "recall", "k": 2}, "k must be left out"),
        ([0, 1, 1], [0, 1, 1], {"metric": "f1", "resamples": 10}, "at least 2 / alpha"),
    ],
)
def test_what_cannot_be_scored_is_refused(labels, predictions, options, message):
    with pytest.raises(ValueError, match=message):
        stats.paired_bootstrap(labels, predictions, predictions, **options)
