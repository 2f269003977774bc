"""Models 1, answered from its prompts."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom
from sklearn import metrics
from statsmodels.stats.weightstats import CompareMeans


def ex_m1_1(churn):
    left, flagged = churn["left"], churn["score_b"] >= 0.6
    return dict(
        recall_b=metrics.recall_score(left, flagged),
        precision_b=metrics.precision_score(left, flagged),
        f1_b=metrics.f1_score(left, flagged),
        wrong_rate_b=metrics.confusion_matrix(left, flagged, normalize="true")[0, 1],
        accuracy_b=metrics.accuracy_score(left, flagged),
        accuracy_nobody=metrics.accuracy_score(left, 0 * left),
    )


def ex_m1_2():
    left, scores = [1] * 4 + [0] * 5, np.array([0.9, 0.7, 0.4, 0.3, 0.8, 0.4, 0.4, 0.2, 0.1])
    return dict(
        small_auc=metrics.roc_auc_score(left, scores),
        halved_auc="same",
        flipped_auc=metrics.roc_auc_score(left, 1 - scores),
        auc_meaning="c",
    )


def ex_m1_3(fraud):
    def table(prevalence):
        rates = [fraud.recall, 1 - fraud.recall, fraud.wrong_rate, 1 - fraud.wrong_rate]
        return np.repeat([prevalence, 1 - prevalence], 2) * rates

    def precision(shares):
        return metrics.precision_score([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=shares)

    return dict(
        balanced_precision=precision(table(0.5)),
        daily_flags=fraud.payments * table(fraud.prevalence) @ [1, 0, 1, 0],
        live_precision=precision(table(fraud.prevalence)),
        live_auc="same",
    )


def ex_m1_4(churn):
    band = churn[churn["score_c"].between(0.5, 0.7)]
    return dict(
        band_score=band["score_c"].mean(),
        band_left=band["left"].mean(),
        brier_b=metrics.brier_score_loss(churn["left"], churn["score_b"]),
        brier_c=metrics.brier_score_loss(churn["left"], churn["score_c"]),
        safe_use="b",
    )


def ex_m1_5(gym):
    def profit(score):
        staying_with, staying_without = 1 - score * (1 - gym.keep_rate), 1 - score
        return (staying_with - staying_without) * gym.value - gym.cost

    return dict(offer_profit=profit(gym.score), best_threshold=brentq(profit, 0, 1))


def ex_m1_6(factory):
    def se(parts):
        faulty = parts * factory.faulty / factory.parts
        return binom.std(1, factory.recall) / faulty**0.5

    needed = brentq(lambda parts: se(parts) - factory.target_se, 1, 1e9)
    return dict(recall_se=se(factory.parts), parts_needed=math.ceil(needed - 1e-6), cheaper_way="d")


def ex_m1_7(runs):
    a, b = (own.to_numpy() for _, own in runs.groupby("layers")["test_auc"])
    return dict(
        lucky_lift=np.subtract.outer(b, a).max(),
        layers_lift=np.subtract.outer(b, a).mean(),
        layers_se=CompareMeans.from_data(b, a).std_meandiff_separatevar,
        layers_reading="a",
    )


def ex_m1_8(runs):
    aucs = runs[["validation_auc", "test_auc"]]
    seen, real = (aucs - aucs.mean()).sort_values("validation_auc").iloc[-1]
    return dict(seen_lead=seen, real_lead=real, fair_figure="b")


def ex_m1_9():
    return dict(
        loans_cause="leakage",
        search_cause="dilution",
        photos_cause="selection",
        clinic_cause="proxy",
        taxis_cause="drift",
    )
