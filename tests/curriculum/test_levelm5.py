"""Models 5: its claims, and the figures in its prose."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from statsmodels.stats.power import TTestIndPower

from abkit import stats
from abkit.explorers.markets import interference
from abkit.investigations import RULES
from abkit.simulate.interference import market
from abkit.stats.segments import compare_segments
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    assert_quoted,
    draws,
    master_of,
    prose,
    verdicts,
)
from tests.curriculum.cell_values import in_lesson, worked
from tests.investigations.analyst import careful, joined, lift, read_brief

LESSON, MASTER = LESSONS["m5"], master_of("m5")


def test_the_lessons_claims_about_interference():
    at = in_lesson("m5", "clusters-aa")
    assert at.measured / at.launch == approx(2, abs=0.2)
    by_user, by_city = at.lifts.values()
    assert by_city.mean() == approx(at.launch, abs=0.0007) and by_city.std() > 1.5 * by_user.std()
    assert at.false_positives["users"] == approx(0.3, abs=0.04)
    assert at.false_positives["cities"] == approx(0.05, abs=0.02)
    assert_quoted(LESSON, "3. As $m$ grows", stats.design_effect(1000, 0.002))


@pytest.mark.parametrize(("rooms", "share"), [(80, 0.5), (110, 0.05), (160, 0.5)])
def test_the_explorer_matches_a_simulated_market(rooms, share):
    split, a, b = (
        market(np.full(20_000, w), rooms=rooms / 100, spread=0, seed=1).sum() for w in (share, 0, 1)
    )
    test = split["booked_b"] / split["users_b"] - split["booked_a"] / split["users_a"]
    launch = b["booked_b"] / b["users_b"] - a["booked_a"] / a["users_a"]
    said = re.findall(r"([\d.]+) points", interference.render(rooms=rooms, share=share).sentence)
    assert list(map(float, said)) == approx([100 * test, 100 * launch], abs=0.08)


def test_the_formula_for_clusters_gives_its_power():
    rng, size, rho = np.random.default_rng(1), 500, 0.004
    cities = round(stats.sample_size(0.1, 0.11) * stats.design_effect(size, rho) / size)
    arms = []
    for rate in 0.1, 0.11:
        levels = rng.beta(rate * (1 / rho - 1), (1 - rate) * (1 / rho - 1), (2000, cities))
        seen = rng.binomial(size, levels)
        arms += [seen.mean(axis=1), seen.std(axis=1, ddof=1), cities]
    assert np.mean(stats.welch_test(*arms).pvalue < 0.05) == approx(0.8, abs=0.03)
    for few in 4, 9:
        effect = 2.8016 * np.sqrt(2 / few)
        assert 1 <= np.ceil(TTestIndPower().solve_power(effect, None, 0.05, 0.8)) - few <= 2


def test_the_lessons_claims_about_switchbacks():
    runs = in_lesson("m5", "carryover-sim").runs
    for (burn_in, hours), rows in runs.groupby(["burn_in", "hours"]):
        expected = 2 if burn_in else 2 * (1 - 1 / (2 * hours))
        assert rows["lift"].mean() == approx(expected, abs=3.5 * rows["lift"].sem())
    assert runs.query("burn_in > 0")["covers"].mean() == approx(0.95, abs=0.02)
    assert runs.query("burn_in > 0").groupby("hours")["lift"].std().is_monotonic_increasing


def test_a_shared_log_reverses_the_winner():
    shared, separate = in_lesson("m5", "feedback-sim").rates.values()
    assert (shared[..., 0] >= shared[..., 1]).mean() > 0.95
    assert separate[:, -1, 1].mean() > 1.4 * separate[:, -1, 0].mean()


def test_the_lessons_claims_about_segments():
    at = in_lesson("m5", "pooling-data")
    assert_quoted(LESSON, "46%", stats.familywise_error(12))
    assert at.any_significant == approx(0.46, abs=0.02)
    assert at.q_false_positives == approx(0.05, abs=0.015)
    assert_quoted(
        LESSON, "1.6$", -at.campaigns["lift"].diff().iloc[1] / np.hypot(*at.campaigns["se"])
    )
    live = in_lesson("m4", "live-rates").live
    for campaign in "men", "women":
        assert_quoted(LESSON, "0.16 points", 100 * live.loc[campaign].diff().iloc[1])
    countries, tasks = (compare_segments(t["lift"], t["se"]) for t in at.tables.values())
    assert countries.shrunk.std() < 0.5 * at.lucky.std()
    assert_quoted(LESSON, "22 points", tasks.tau)


def test_the_figures_in_the_explanations():
    at = worked("m5")
    assert_quoted(MASTER, "78% of the lift", at.share_measured)
    assert (at.negative.sum(), at.worse_alone, at.worse_after_holm) == (6, 3, 1)
    kept = at.negative & (stats.adjust_pvalues(at.task_pvalues) < 0.05)
    assert list(at.by_task.index[kept]) == ["word_sorting"]


def test_what_is_said_of_personal_numbers_holds_for_every_draw():
    for g in draws("m5.1"):
        assert g.asks_a < g.cars / g.users < (g.asks_a + g.asks_b) / 2
    assert all(g.cities_needed > 10 for g in draws("m5.2"))
    for g in draws("m5.5"):
        assert g.phone_lift > g.phone_margin and g.desktop_lift < g.desktop_margin
        assert 0 < g.interaction_z < norm.ppf(0.975)


def test_the_lessons_investigation():
    at = in_lesson("m5", "investigate-lift")
    raw = 100 * at.rows.groupby("arm")["value"].mean().diff().iloc[1]
    assert_quoted(LESSON, "raw lift is 5.3", raw)
    assert_quoted(LESSON, "now 12.1", at.result.estimate)
    found = careful(at.case.brief, at.case.assignments, at.case.requests, at.case.labels)
    assert (found["data_fault"], found["analysis_fault"]) == ("bots", "none")
    assert found["decision"] == "stop for guardrail"
    assert raw < read_brief(at.case.brief)["worthwhile"] < at.result.low
    bots = at.rows[~at.rows["user_id"].isin(at.people["user_id"])]
    assert bots["value"].sum() == 0 and (bots["arm"] == "B").mean() > 0.5


def test_the_capstone_has_the_rules_that_an_exam_has():
    assert " ".join(RULES.split()) in prose(MASTER)


@pytest.mark.parametrize("exercise", ["m5.8", "m5.9", "m5.10"])
def test_an_analyst_solves_the_capstone_and_the_published_answers_do_not(exercise):
    key, published = KEYS[exercise], KEYS[exercise].solved("worked example")
    names, copied = [part.name for part in key.parts], []
    for who in "abcdef":
        g = key.solved(who)
        found = careful(g.brief, g.assignments, g.requests, g.labels).values()
        own = verdicts(exercise, who, **dict(zip(names, found, strict=True)))
        assert {part.status for part in own.values()} == {"right"}
        copied += verdicts(exercise, who, **{n: getattr(published, n) for n in names}).values()
    assert (
        np.average([p.status == "right" for p in copied], weights=[p.weight for p in copied]) < 0.35
    )


def test_the_figures_in_the_model_memo():
    g = KEYS["m5.9"].solved("worked example")
    plan = read_brief(g.brief)
    everything = joined(g.assignments, g.requests, g.labels, plan)
    rows = everything.query("models_differ")
    estimate, se = lift(rows)
    assert (g.data_fault_medium, g.decision_medium) == ("none", "stop for lift")
    for words, value in {
        "3.4 more applications": plan["worthwhile"],
        "only 30% of searches": len(rows) / len(everything),
        "a gain of 1.5": lift(everything)[0],
        "the lift is −1.8": estimate,
        "of −5.4": estimate - 1.96 * se,
        "to 1.8.": estimate + 1.96 * se,
        "rose by 0.9": lift(rows, "slow")[0],
        "errors by 0.5": lift(rows, "error")[0],
        "margins of 3": max(plan["slow"], plan["error"]),
    }.items():
        assert_quoted(MASTER, words, value)
