"""Models 3: its claims, and the figures in its prose."""

import numpy as np
import pytest
from pytest import approx

from abkit import stats
from abkit.explorers.evals import eval_budget, gold_labels
from abkit.simulate.decisions import routing_log
from abkit.stats.judges import corrected_mean
from tests.curriculum.catalogue import KEYS, LESSONS, assert_quoted, draws, master_of, verdicts
from tests.curriculum.cell_values import in_lesson, worked

LESSON, MASTER = LESSONS["m3"], master_of("m3")


def test_the_lessons_claims_about_sizes():
    sized = in_lesson("m3", "items-sim")
    for task, lifts in sized.tasks.items():
        assert lifts.mean() == approx(0.06, abs=0.005)
        exact = stats.paired_power(lifts.mean(), (lifts != 0).mean(), 250)
        assert sized.power[task] == approx(exact, abs=0.03)
    rates = in_lesson("m3", "samples-break").false_positives
    assert rates["2,000 samples"] > 0.2 and rates["100 item means"] == approx(0.05, abs=0.015)
    parts, pairs = in_lesson("m3", "samples-pilot").parts, in_lesson("m3", "samples-break").pairs
    se = np.sqrt((parts.between + parts.within / 20) / 100)
    assert pairs.mean(axis=(1, 2)).std() == approx(se, rel=0.08)
    assert f"has {np.sqrt(0.32 / 0.04 * 20):.0f} samples" in eval_budget.render().sentence


def test_the_lessons_claims_about_judges():
    at = in_lesson("m3", "both-rates")
    for words, value in {
        "419 pairs of outputs": len(at.chatgpt),
        "133 pairs it chose output 1": at.orders.loc[1, 2],
        "10 pairs did it take": at.orders.loc[2, 1],
        "38% or": at.b_wins["B second"].mean(),
        "67%, so the order": at.b_wins["B first"].mean(),
        "27% of these pairs": at.gold.mean(),
        "37%, and four": at.scores["GPT-4"].mean(),
    }.items():
        assert_quoted(LESSON, words, value)
    assert len(at.gold) == 419 - 2 and (at.scores.mean() > 0.5).sum() == 4
    at = in_lesson("m3", "weak-table")
    assert at.results["covers"].mean() == approx(0.95, abs=0.02)
    assert at.results["Corrected"].std() == approx(at.weak.loc["GPT-4", "θ = 1"], rel=0.08)
    assert (at.weak["θ = 1"] > at.weak["gold alone"]).sum() == 5


def test_the_gold_label_explorer_matches_a_simulation():
    rng, estimates = np.random.default_rng(1), []
    for _ in range(1500):
        gold = rng.random(600) < 0.5
        judge = gold ^ (rng.random(600) < 0.15)  # a correlation of 0.7
        estimates.append(corrected_mean(gold[:200], judge[:200], judge[200:]).estimate)
    assert "they give ±5.7 points" in gold_labels.render(gold=200, judged=400).sentence
    assert 196 * np.std(estimates) == approx(5.7, rel=0.05)


def test_the_lessons_claims_about_triggers():
    at = in_lesson("m3", "broken-sim")
    assert at.found["power"].tolist() == approx([0.19, 0.89], abs=0.07)
    assert max(at.broken.pvalue, at.broken.share_pvalue) < 0.001 < at.broken.estimate
    log = routing_log(400_000, seed=1)
    assert_quoted(LESSON, "67%$", log.loc[log["arm"] == "A", "solved"].mean())
    assert_quoted(LESSON, "70% of their tickets", log.loc[~log["triggered"], "solved"].mean())
    assert_quoted(LESSON, "0.75%", 0.1 * 0.05 / 0.67)
    assert_quoted(LESSON, "12.5%", 0.05 / 0.4)


@pytest.mark.parametrize(
    ("exercise", "name"),
    [("m3.7", "users_if_triggered"), ("m3.7", "users_if_all"), ("m4.6", "users_next")],
)
def test_a_size_from_rounded_z_values_may_be_given_to_three_figures(exercise, name):
    for who in map(str, range(40)):
        size = getattr(KEYS[exercise].solved(who), name) * 2.8**2 / 7.84888
        assert verdicts(exercise, who, **{name: float(f"{size:.3g}")})[name].status == "right"


def test_the_figures_in_the_explanations():
    pilot, palm, audit = (KEYS[f"m3.{n}"].solved() for n in (1, 4, 8))
    rows = worked("m3").pilot
    lifts = rows["correct_cot"] - rows["correct_direct"]
    for words, value in {
        "42% of the items": (lifts != 0).mean(),
        "10 points. Do not": 100 * lifts.mean(),
        "11.4 points": 100 * pilot.pilot_mde,
        "3,600 items": round(pilot.eval_items, -2),
        "83 pairs": palm.first_twice,
        "32. Noise": palm.second_twice,
        "4.76": palm.position_z,
        "3.6 points more": 100 * (3261 / 7480 - 3248 / 8120),
        "−5.3": audit.trigger_z,
        "0.05 points": audit.all_tickets_points,
        "0.4, so": 196 * stats.unpooled_se(67_560, 100_000, 67_610, 100_000),
        "640 fewer": 8120 - 7480,
    }.items():
        assert_quoted(MASTER, words, value)


def test_what_is_said_of_personal_numbers_holds_for_every_draw():
    for g in draws("m3.6"):
        judge = g.judge_passes / g.unlabelled
        assert g.judge_only > g.gold_only > 0 and g.judge_only + g.gold_only >= 10
        assert judge * (1 - judge) / g.unlabelled < g.corrected_se**2 / 2
    assert all(g.users_if_all > g.users_if_triggered for g in draws("m3.7"))


@pytest.mark.parametrize(
    ("exercise", "part", "value"),
    [
        ("m3.1", "eval_items", (1.96 + 0.84) ** 2 * 0.642**2 / 0.03**2),
        ("m3.1", "pilot_mde", 0.114),
        ("m3.8", "trigger_z", -5.34),
    ],
)
def test_rounded_work_is_accepted(exercise, part, value):
    assert verdicts(exercise, **{part: value})[part].status == "right"
