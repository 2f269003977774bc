"""Models 1: its answers against scikit-learn, its claims, and the figures in its prose."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn import metrics

from abkit import data
from abkit.explorers.evaluation import best_of_many, threshold
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    assert_quoted,
    draws,
    master_of,
    prose,
    verdicts,
)
from tests.curriculum.cell_values import whole_lesson

LESSON, MASTER = LESSONS["m1"], master_of("m1")


def test_scikit_learns_metrics_are_right_answers():
    churn = data.churn_predictions()
    left, flagged = churn["left"], churn["score_b"] >= 0.6
    labels, scores = [1] * 4 + [0] * 5, np.array([0.9, 0.7, 0.4, 0.3, 0.8, 0.4, 0.4, 0.2, 0.1])
    answers = {
        "m1.1": {
            "recall_b": metrics.recall_score(left, flagged),
            "precision_b": metrics.precision_score(left, flagged),
            "f1_b": metrics.f1_score(left, flagged),
            "accuracy_b": metrics.accuracy_score(left, flagged),
            "wrong_rate_b": metrics.confusion_matrix(left, flagged, normalize="true")[0, 1],
        },
        "m1.2": {
            "small_auc": metrics.roc_auc_score(labels, scores),
            "flipped_auc": metrics.roc_auc_score(labels, 1 - scores),
        },
        "m1.4": {f"brier_{m}": metrics.brier_score_loss(left, churn[f"score_{m}"]) for m in "bc"},
    }
    for exercise, values in answers.items():
        assert {part.status for part in verdicts(exercise, **values).values()} == {"right"}
    assert "sklearn" not in MASTER.read_text(encoding="utf-8")


def test_a_slip_with_ties_is_charged_once():
    parts = verdicts("m1.2", small_auc=0.65, flipped_auc=0.35)
    assert [name for name, part in parts.items() if part.status != "right"] == ["small_auc"]


def test_the_causes_may_be_given_by_their_full_names():
    found = verdicts("m1.9", taxis_cause="data drift", photos_cause="Selection bias")
    assert {part.status for part in found.values()} == {"right"}


def test_what_the_explanations_say_of_every_draw():
    assert all(g.live_precision < 0.5 < 0.9 < g.balanced_precision for g in draws("m1.3"))
    assert all(g.offer_profit > 0 and g.best_threshold < 0.6 for g in draws("m1.5"))
    assert all(g.parts_needed > g.parts for g in draws("m1.6"))


def test_the_explanations_figures():
    confusion, band, seeds, best = (KEYS[f"m1.{n}"].solved() for n in (1, 4, 7, 8))
    assert confusion.recall_b < 0.5 < confusion.precision_b
    assert 0.02 < confusion.accuracy_b - confusion.accuracy_nobody < 0.06
    assert band.band_left < band.band_score - 0.2
    churn = data.churn_predictions()
    aucs = [metrics.roc_auc_score(churn["left"], churn[name]) for name in ("score_b", "score_c")]
    assert aucs[0] == approx(aucs[1], abs=0.002)
    assert_quoted(MASTER, "a lift of 0.005", seeds.lucky_lift)
    assert_quoted(MASTER, "about 1 standard error", -seeds.layers_lift / seeds.layers_se)
    assert_quoted(MASTER, "Only 22% of", best.real_lead / best.seen_lead)
    assert data.churn_runs()["test_auc"].idxmax() != data.churn_runs()["validation_auc"].idxmax()


def test_the_lessons_figures():
    at = whole_lesson("m1")
    true_b, positives = metrics.roc_auc_score(at.all_left, at.all_b), at.left.sum()
    quoted = {
        "accuracy of 82%": metrics.accuracy_score(at.left, at.flagged),
        "accuracy of 79%": 1 - at.left.mean(),
        "only 33% of those": metrics.recall_score(at.left, at.flagged),
        "= 60%": 0.6 * 2000 / (0.6 * 2000 + 0.1 * 8000),
        "= 11%": 0.6 * 200 / (0.6 * 200 + 0.1 * 9800),
        "is 0.77 on our test set": metrics.roc_auc_score(at.left, at.scores_b),
        "0.80 on the population": true_b,
        "standard error is about 0.01": np.std(at.aucs[2000]),
        "include 425 positives": positives,
        "which is 0.024": (0.25 / positives) ** 0.5,
        "the worst by 0.005": np.ptp(at.true_aucs),
        "about 2 times as large": at.seen_lift / at.true_lift,
        "higher by 0.02": true_b - at.true_a,
        "But 70% of the offers": at.shared,
        "only 0.1 percentage points": 100 * (at.churn_a - at.churn_b),
    }
    for words, value in quoted.items():
        assert_quoted(LESSON, words, value)


def test_the_lessons_claims():
    at = whole_lesson("m1")
    assert at.share_in_order == approx(metrics.roc_auc_score(at.left, at.scores_b))
    assert np.std(at.aucs[500]) / np.std(at.aucs[2000]) == approx(2, abs=0.25)
    assert at.seen_lift > at.true_lift > at.later_lift > 0
    assert at.true_aucs.min() > at.true_a
    cuts, left = np.linspace(0, 1, 51), at.all_left.to_numpy()
    b, c = (np.array([(20 * left - 6) @ (s >= cut) for cut in cuts]) for s in (at.all_b, at.all_c))
    assert cuts[b.argmax()] == approx(0.3, abs=0.03) and "earns the most at about 0.3" in prose(
        LESSON
    )
    assert c.max() == approx(b.max(), rel=0.03) and c[15] < b[15] / 2

    rng, flagged = np.random.default_rng(0), at.all_b >= 0.33
    recalls = [flagged[r][left[r] == 1].mean() for r in rng.integers(100_000, size=(1000, 2000))]
    p = np.mean(recalls)
    assert np.std(recalls) == approx((p * (1 - p) / (2000 * left.mean())) ** 0.5, rel=0.07)


def numbers_in(frame):
    return [float(number) for number in re.findall(r"\d+\.\d+", frame.sentence)]


@pytest.mark.parametrize(("prevalence", "auc"), [(0.2, 0.8), (0.002, 0.95)])
def test_the_threshold_explorer_against_a_simulation(prevalence, auc):
    rng = np.random.default_rng(1)
    negatives, positives = rng.normal([[0], [2**0.5 * norm.ppf(auc)]], size=(2, 2_000_000))
    assert np.mean(positives > negatives) == approx(auc, abs=0.003)
    wrong = np.mean(negatives > np.quantile(positives, 0.4))
    precision = 0.6 * prevalence / (0.6 * prevalence + wrong * (1 - prevalence))
    shown = numbers_in(threshold.render(prevalence=prevalence, auc=auc))
    assert shown[:2] == approx([100 * wrong, 100 * precision], abs=0.3)


@pytest.mark.parametrize(("candidates", "spread"), [(1, 0.002), (20, 0.002), (200, 0), (5, 0.01)])
def test_the_best_of_many_explorer_against_a_simulation(candidates, spread):
    rng = np.random.default_rng(2)
    true = rng.normal(0, 100 * spread, (5000, candidates))
    seen = true + rng.normal(0, 0.5, true.shape)
    expected = [seen.max(axis=1).mean(), true[np.arange(5000), seen.argmax(axis=1)].mean()]
    shown = numbers_in(best_of_many.render(candidates=candidates, spread=spread))
    assert shown == approx(expected, abs=0.03)
