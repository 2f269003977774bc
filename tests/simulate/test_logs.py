"""Large logs show the moments that were asked for."""

import pytest
from scipy import stats

from abkit import simulate


@pytest.mark.parametrize(
    ("p_a", "p_b", "disagreement"),
    [(0.6, 0.65, 0.15), (0.6, 0.65, 0.05), (0.6, 0.65, 0.75), (0.3, 0.1, 0.25), (0.5, 0.5, 0)],
)
def test_shadow_log(p_a, p_b, disagreement):
    log = simulate.shadow_log(200_000, p_a, p_b, disagreement=disagreement, seed=1)
    seen = [*log.mean(), (log["correct_a"] != log["correct_b"]).mean()]
    assert seen == pytest.approx([p_a, p_b, disagreement], abs=0.004)


@pytest.mark.parametrize("correlation", [0, 0.7, 1])
def test_user_log(correlation):
    log = simulate.user_log(50_000, mean=10, sd=5, lift=1, correlation=correlation, seed=1)
    a, b = (arm for _, arm in log.groupby("arm"))
    for values in (a["before"], a["value"], b["before"], b["value"] - 1):
        assert stats.kstest(values, stats.gamma(4, scale=2.5).cdf).pvalue > 0.001
    assert b["before"].corr(b["value"]) == pytest.approx(correlation, abs=0.015)


def test_feature_drift_moves_the_inputs_and_keeps_the_model_right():
    log = simulate.drift_log(days=4, per_day=50_000, start=2, ramp=2, feature_shift=1, seed=1)
    daily = log.groupby("day").mean()
    assert daily["feature"].tolist() == pytest.approx([0, 0.5, 1, 1], abs=0.02)
    assert daily["outcome"].tolist() == pytest.approx(daily["score"].tolist(), abs=0.008)


def test_concept_drift_hides_from_the_inputs():
    log = simulate.drift_log(days=2, per_day=50_000, start=2, concept_shift=1, seed=1)
    before, after = (day for _, day in log.groupby("day"))
    assert stats.ks_2samp(before["score"], after["score"]).pvalue > 0.001
    assert before["score"].corr(before["outcome"]) > 0.4
    assert after["score"].corr(after["outcome"]) == pytest.approx(0, abs=0.02)
