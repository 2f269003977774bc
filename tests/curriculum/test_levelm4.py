"""Models 4: its claims, and the figures in its prose."""

import numpy as np
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import binom, norm

from abkit.exercises import mark
from abkit.explorers.reweighting import overlap, shrinkage
from abkit.simulate.decisions import payment_log
from abkit.stats.bayes import posterior
from abkit.stats.off_policy import policy_value
from abkit.workbook.answer import Answer
from abkit.workbook.reading import collect_function
from tests.curriculum.catalogue import KEYS, LESSONS, assert_quoted, draws, master_of, verdicts
from tests.curriculum.cell_values import in_lesson, worked

LESSON, MASTER = LESSONS["m4"], master_of("m4")


def test_selective_labels_reverse_the_order_and_weights_restore_it():
    at = in_lesson("m4", "weights-repair")
    assert np.sign(at.recall.diff().iloc[1]).tolist() == [1, -1, -1]
    assert at.recall["weighted"].tolist() == approx(at.recall["all frauds"].tolist(), abs=0.05)
    honest = at.log[~at.log["fraud"]]
    assert honest["flag_a"].mean() == approx(honest["flag_b"].mean(), rel=0.12)


def test_the_interval_for_a_lift_in_recall_covers():
    frauds = payment_log(2_000_000, let_through=0.5, seed=1).query("label == 1")
    gain = (frauds["flag_b"].astype(int) - frauds["flag_a"]).to_numpy()
    logged, truth = frauds["propensity"].to_numpy(), norm.sf(-0.25) - norm.sf(-0.5)
    found = [
        policy_value(gain[rows], logged[rows], np.ones(len(rows)), method="snips")
        for rows in np.array_split(np.arange(len(gain)), 200)
    ]
    assert np.mean([f.low < truth < f.high for f in found]) == approx(0.95, abs=0.04)


def test_the_lessons_claims_about_open_bandit():
    at = in_lesson("m4", "heavy-estimate")
    for campaign, value in at.values.items():
        assert value.low < at.live.loc[campaign].min() < at.live.loc[campaign].max() < value.high
        assert at.logs[campaign, "random"]["click"].sum() < 50
    assert (at.logs["men", "random"]["propensity_score"] * 34).to_numpy() == approx(1)
    for words, value in {
        "0.57%, and": at.values["men"].estimate,
        "0.67%. Both": at.live.loc["men", "bts"],
        "0.15% to": at.reverse.low,
        "0.45%, and misses": at.reverse.high,
        "0.51%. One miss": at.live.loc["men", "random"],
        "656. At": at.reverse.effective_size,
        "3 clicks": at.reverse.effective_size * at.live.loc["men", "random"],
    }.items():
        assert_quoted(LESSON, words, value)


def test_weights_that_are_upside_down_are_named():
    def off_policy(rewards, old, new):
        with np.errstate(all="ignore"):
            w = old / new
            return np.mean(w * rewards), (w @ rewards) / w.sum(), w.sum() ** 2 / (w @ w)

    key = KEYS["m4.2"]
    entry = collect_function(
        key.parts[0].field, {"off_policy": off_policy}, key.hidden["off_policy"]
    )
    assert mark(key, Answer({"off_policy": entry})).parts[0].mistake == "weights inverted"


def test_the_explorers():
    # With all traffic moved, an interval covers only if the rare item got a click.
    frame = overlap.render(explore=0.01, moved=1)
    covered = float(frame.sentence.split("% of the 95%")[0].rpartition(" ")[2]) / 100
    assert covered == approx(binom.sf(0, 5000, 0.001 * 0.06), abs=0.025)
    assert "is 5.8%. The mean estimate is 0.4%" in overlap.render(explore=0).sentence
    assert f"better is {norm.cdf(2**0.5):.0%}" in shrinkage.render().sentence


def test_the_lessons_claims_about_interleaving():
    at = in_lesson("m4", "sign-size")
    assert at.fairness["A always starts"]["z"] < -10 and abs(at.fairness["a coin decides"]["z"]) < 3
    assert at.needed["A/B test"] / at.needed["Interleaving"] == approx(10, rel=0.25)


def test_the_lessons_claims_about_priors():
    at = in_lesson("m4", "peeking-sim")
    assert at.readout.estimate == approx(0.5, abs=0.05)
    simulated = at.similar.mean(), at.similar.std(), np.mean(at.similar > 0)
    assert simulated == approx((at.readout.estimate, at.readout.sd, at.readout.chance), abs=0.015)
    assert_quoted(LESSON, "1.1 points on average", at.gains["measured"])
    assert_quoted(LESSON, "0.6 in fresh data", at.gains["held_out"])
    assert at.gains["posterior"] == approx(at.gains["held_out"], abs=0.05)
    assert at.peeks.loc["right prior", "of those, not better"] < 0.05
    assert at.peeks.loc["flat prior, no effects", "shipped"] == approx(1 / 5, abs=0.025)


def test_the_figures_in_the_explanations():
    at = worked("m4")
    heaviest, clicks = at.row_weights.idxmax(), at.women_log["click"]
    ips = (at.row_weights * clicks).mean()
    assert (clicks[heaviest], at.women_log["propensity_score"][heaviest]) == (0, approx(1e-6))
    for words, value in {
        "0.504%": at.thompson_rate,
        "0.128 points": 100 * at.thompson_se,
        "38 clicks": at.random_log["click"].sum(),
        "1.22": at.gain_z,
        "0.74%": ips,
        "0.46% in the same": clicks.mean(),
        "3.13 when": at.mean_weight,
        "69% of all": at.heaviest_share,
        "2 of 10,000": at.effective_rows,
        "0.24%": ips / at.mean_weight,
        "21,739": at.row_weights.max(),
        "218%": ips + at.row_weights.max() / len(clicks),
        "99 comparisons": len(at.past),
        "0.57$": at.prior_tau,
        "25% of measured": at.small_predicted,
        "54% are": at.small_seen,
        "0.15, this prior": at.past["se"].median(),
        "94% of a": posterior(1, at.past["se"].median(), at.prior_tau).estimate,
    }.items():
        assert_quoted(MASTER, words, value)
    assert verdicts("m4.3", thompson_rate=0.005)["thompson_rate"].status == "wrong"


def test_a_mixture_fitted_to_asos_keeps_much_less_of_a_borderline_lift():
    past = worked("m4").past

    def parts(p, lift, se):
        return [
            expit(s * p[0]) * norm.pdf(lift, 0, np.hypot(t, se)) for s, t in ((1, p[1]), (-1, p[2]))
        ]

    lift, se = past.to_numpy().T
    fit = minimize(lambda p: -np.log(sum(parts(p, lift, se))).sum(), [1, 0.1, 1]).x
    kept = np.average(fit[1:] ** 2 / (fit[1:] ** 2 + 0.15**2), weights=parts(fit, 0.3, 0.15))
    assert kept < 0.65


def test_what_is_said_of_personal_numbers_holds_for_every_draw():
    for g in draws("m4.1"):
        assert g.recall_a > g.recall_b and g.sampled < g.unflagged_b + g.sampled_b
    for g in draws("m4.6"):
        assert round(g.clicks_b / g.clicks_a, 2) == 1.1 and g.preference_z > 1.96
    for g in draws("m4.8"):
        assert g.lift > max(1.96 * g.se, g.worthwhile, 2 * g.expected_lift)
        assert g.chance_worthwhile < 0.5
