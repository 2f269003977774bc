"""Level 4: its answers, its personal numbers, and the figures in its prose."""

import json
import re
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom, bootstrap, norm

from abkit import data, explorers, stats
from abkit.exercises import mark
from abkit.exercises.cells import read_master
from abkit.figures import lesson4
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.reading import collect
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
from tests.curriculum.test_masters import lettered_questions

LESSON, MASTER = LESSONS[4], master_of(4)
EXPECTED_Z = 2.80


def verdict_on(exercise, **values):
    """The verdict on the last of `values`, with every other part right."""
    return verdicts(exercise, WORKED_EXAMPLE, **values)[list(values)[-1]]


def worked(exercise, who=WORKED_EXAMPLE):
    """What the master's cells for one exercise leave behind."""
    namespace = {"who": who}
    for cell in read_master(MASTER):
        own = cell.exercise == exercise and cell.role in ("givens", "answer")
        if own or cell.id == "setup":
            exec(cell.source, namespace)
    return namespace


@pytest.mark.parametrize(
    ("exercise", "part", "value"),
    [
        ("4.1", "all_quiet", 0.7738),
        ("4.1", "any_alarm", 0.2262),
        ("4.1", "any_alarm", 0.23),
        ("4.1", "times_intended", 4.5),
        ("4.2", "conversion_change", 3),
        ("4.2", "latency_change", 225),
        ("4.2", "error_change", 150),
        ("4.2", "ship_b", False),
        ("4.5", "planned_drift", 1.96 + 1.28),
        ("4.6", "significant_at_end", 26),
        ("4.6", "significant_ever", 46),
    ],
)
def test_sound_answers_are_accepted(exercise, part, value):
    assert verdict_on(exercise, **{part: value}).status == "right"


@pytest.mark.parametrize(
    ("exercise", "part", "value", "mistake"),
    [
        ("4.1", "any_alarm", 0.25, "five times α"),
        ("4.1", "any_alarm", 0.142, "overlapping peeks"),
        ("4.1", "any_alarm", 22.6, "percentage for proportion"),
        ("4.2", "conversion_change", 0.15, "points for percent"),
        ("4.2", "latency_change", 2.25, "proportion for percentage"),
        ("4.2", "ship_b", "yes", "ships on significance alone"),
        ("4.6", "significant_ever", 20, "left out those significant at the end"),
        ("4.6", "significant_at_end", 20, "grouped by experiment alone"),
        ("4.6", "significant_ever", 44, "grouped by experiment alone"),
        ("4.7", "bound_day_14", 3.38, "the other O'Brien–Fleming spending function"),
        ("4.7", "bound_day_14", 3.36, "evenly spaced looks"),
        ("4.11", "p99_high", 362, "a bootstrap"),
        ("4.13", "repaired_lift", 1.39, "stages added up"),
        ("4.13", "repaired_lift", -0.363, "inverse-variance weights"),
    ],
)
def test_mistakes_are_named(exercise, part, value, mistake):
    verdict = verdict_on(exercise, **{part: value})
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize("method", ["percentile", "basic"])
@pytest.mark.parametrize("seed", range(3))
def test_a_bootstrap_is_named_or_lands_on_the_answer(method, seed):
    def slowdown(a, b, axis=-1):
        return 100 * (np.quantile(b, 0.99, axis=axis) / np.quantile(a, 0.99, axis=axis) - 1)

    log = worked("4.11")
    arms = log["latency_a"], log["latency_b"]
    result = bootstrap(arms, slowdown, n_resamples=1000, batch=100, method=method, rng=seed)
    verdict = verdict_on("4.11", worst_slowdown=float(result.confidence_interval.high))
    assert verdict.status == "right" or verdict.mistake == "a bootstrap"


@pytest.mark.parametrize(
    "weights", ["equal weights", "weights by traffic", "inverse-variance weights"]
)
def test_the_standard_error_for_other_weights_is_named(weights):
    ramp = worked("4.13")
    variance = ramp["stage_variance"]
    w = {"e": np.ones(3), "w": ramp["users_a"] + ramp["users_b"], "i": 1 / variance}[weights[0]]
    se = 100 * np.sqrt((w / w.sum()) ** 2 @ variance)
    for given in float(se), three(se):
        assert weights in verdict_on("4.13", repaired_se=given).mistake


def test_no_rank_of_length_points_to_the_right_option():
    ranks = Counter(
        sum(length < lengths[right] for length in lengths)
        for right, lengths in lettered_questions(4)
    )
    assert max(ranks.values()) <= np.ceil(ranks.total() / 4)


def test_an_error_is_charged_once():
    assert verdict_on("4.1", any_alarm=0.25, times_intended=5).status == "right"
    assert verdict_on("4.7", fraction_day_14=0.4, bound_day_14=3.36).status == "right"
    assert verdict_on("4.11", rank_low=5925, p99_low=321).status == "right"


@pytest.mark.parametrize("exercise", ["4.8", "4.10", "4.12"])
def test_the_worked_solution_fits_anyone_s_numbers(exercise):
    key = KEYS[exercise]
    for n in range(40):
        assert mark(key, collect(key.form, worked(exercise, f"student {n}"), {})).credit == 1


def three(value):
    return float(f"{value:.3g}")


def rounded_evidence(g):
    noise, spread = three(g.se_1**2), three(g.se_1**2 + g.tau**2)
    exponent = three(g.tau**2 * g.lift_1**2 / (2 * noise * spread))
    return three(three((noise / spread) ** 0.5) * np.exp(exponent))


def rounded_users(g, z_sum=2.8):
    rate = three(g.errors_a / g.n)
    return np.ceil(2 * z_sum**2 * (1 - rate) / (rate * 0.182**2))


@pytest.mark.parametrize(
    ("exercise", "part", "work", "mistake"),
    [
        ("4.8", "evidence_1", rounded_evidence, None),
        ("4.10", "log_ratio_se", lambda g: three((1 / g.errors_a + 1 / g.errors_b) ** 0.5), None),
        ("4.10", "users_to_pass", rounded_users, None),
        ("4.10", "users_to_pass", lambda g: rounded_users(g, 1.645 + 0.84), "one-sided constant"),
        ("4.12", "cuped_users", lambda g: np.ceil(g.n * (three(g.cuped_se) / g.se) ** 2), None),
    ],
)
def test_steps_rounded_to_three_figures_are_recognised(exercise, part, work, mistake):
    key = KEYS[exercise]
    for who in (f"student {n}" for n in range(15)):
        verdict = verdicts(exercise, who, **{part: float(work(key.solved(who)))})[part]
        assert verdict.mistake == mistake if mistake else verdict.status == "right"


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("srm_pvalue < 0.001", "srm_pvalue <= 0.001"),
        ("lift_high < minimum_lift", "lift_high <= minimum_lift"),
        ("lift_low > minimum_lift", "lift_low >= minimum_lift"),
        ("low > margin", "low >= margin"),
        ("high < margin", "high <= margin"),
        ("high < margin", "abs(high) < margin"),
    ],
)
def test_a_decision_with_one_wrong_comparison_is_refused(sound, faulty):
    part, namespace = KEYS["4.14"].parts[0], {}
    cell = next(c for c in read_master(MASTER) if c.id == "ex-4-14-answer")
    exec(cell.source.replace(sound, faulty), namespace)
    assert part.first_difference(part.results_of(namespace[part.name]), part.solve) is not None


def test_a_sound_simulation_fails_less_than_once_in_ten_thousand():
    part, runs = KEYS["4.3"].parts[0], 10_000
    rates = np.array(part.results_of(part.solve))
    too_low = binom.cdf(runs * (rates - part.within), runs, rates)
    too_high = binom.sf(runs * (rates + part.within) - 1, runs, rates)
    assert (too_low + too_high).sum() < 1e-4
    assert part.within >= 5 * np.sqrt(rates * (1 - rates) / runs).max()


def test_dashboards_tempt_in_both_weeks_and_are_clear_cut():
    dashboards = draws("4.8")
    for g in dashboards:
        assert g.se_2 < g.se_1 and g.lift_1 / g.se_1 > g.lift_2 / g.se_2 > 1.96
        assert g.evidence_1 > 1.1 * g.evidence_2 > 1.1
        library = stats.always_valid_pvalue([g.lift_1, g.lift_2], [g.se_1, g.se_2], tau=g.tau)
        assert g.anytime_p == pytest.approx(library[-1])
        assert not 0.045 < g.anytime_p < 0.055
    assert 400 < sum(g.may_declare == "yes" for g in dashboards) < 600


def test_error_guardrails_are_clear_cut_and_significance_does_not_decide_them():
    tests = draws("4.10")
    for g in tests:
        library = stats.relative_lift_interval(g.errors_a, g.n, g.errors_b, g.n, method="log")
        assert (g.harm_low, g.harm_high) == pytest.approx((100 * library.low, 100 * library.high))
        assert stats.rate_guardrail(g.errors_a, g.n, g.errors_b, g.n, margin=0.2).status == (
            g.error_status
        )
        assert min(abs(g.harm_low - g.margin), abs(g.harm_high - g.margin)) > 1
        assert min(abs(g.harm_low), abs(g.harm_high)) > 1 and g.errors_b / g.n < 0.01
    assert min(Counter(g.error_status for g in tests).values()) > 280
    assert len({(g.error_status, g.harm_low > 0) for g in tests}) == 5


def test_cuped_draws_agree_with_the_library_on_data_with_those_moments():
    podcasts = draws("4.12")
    assert all(0 < g.theta < 1 and g.cuped_lift > 0 and g.cuped_users < g.n for g in podcasts)
    for g in podcasts[:10]:
        noise = np.random.RandomState(0).randn(g.n, 2)
        past, rest = np.linalg.qr(noise - noise.mean(axis=0))[0].T * g.n**0.5
        x = g.sd_before * past
        y = g.sd_during * (g.correlation * past + (1 - g.correlation**2) ** 0.5 * rest)
        result = stats.cuped(y, x, y + g.lift, x + g.gap_before)
        assert (result.theta, result.estimate, result.se) == pytest.approx(
            (g.theta, g.cuped_lift, g.cuped_se), rel=0.003
        )


def stopped_by(method):
    return stats.crossing_probability(stats.boundaries(10, method=method), drift=EXPECTED_Z)


def test_lesson_figures_on_peeking():
    pocock, fleming = stopped_by("pocock"), stopped_by("obrien-fleming")
    rows = data.asos().query("experiment_id == '036afc' and metric_id == 1")
    se = np.sqrt(rows.variance_c / rows.count_c + rows.variance_t / rows.count_t)
    z = (rows.mean_t - rows.mean_c) / se
    anytime = stats.always_valid_pvalue(0.9, 0.35, tau=0.8)
    for words, value in {
        "ten looks that is 40.1%": stats.familywise_error(10),
        "Ten looks give 19.3%": stats.peeking_error(10),
        "it is 37.4%": stats.peeking_error(100),
        "rate of 6.1%": stats.crossing_probability(
            stats.boundaries(5, method="pocock"), fractions=[0.05, 0.1, 0.25, 0.5, 1]
        )[-1],
        "by 0.78 points": 100 * stats.mde(0.08, 20_000),
        "metrics give 64%": stats.familywise_error(20),
        "of 2.17": norm.isf(0.03 / 2),
        "is 2.80 for": norm.ppf(0.975) + norm.ppf(0.8),
        "to 68%, while": pocock[-1],
        "keeps 78% power": fleming[-1],
        "uses 69% of the sample": 1 - pocock[:-1].sum() / 10,
        "uses 77% of it": 1 - fleming[:-1].sum() / 10,
        "2.576 |": norm.isf(0.05 * 0.2 / 2),
        "2.241 |": norm.isf(0.05 * 0.5 / 2),
        "2.432 |": norm.isf(0.05 * 0.3 / 2),
        "z is −2.49": z[rows.time_since_start == 7].item(),
        "it is 0.75": z.iloc[-1],
        "132 looks": len(z),
        "ordinary p-value of 0.010": 2 * norm.sf(0.9 / 0.35),
        "ratio of 6.43": 1 / anytime,
        "always-valid p-value of 0.156": anytime,
    }.items():
        assert_quoted(LESSON, words, value)


def test_results_that_change_between_looks_break_the_exact_bounds_and_not_bonferronis():
    """The same users are in every look, and each day 30% of those left convert."""
    daily = np.diff(1 - 0.7 ** np.arange(11))
    counts = np.random.default_rng(0).multinomial(20_000, [*daily, 0.7**10], (2, 10_000))
    x_a, x_b = counts[..., :10].cumsum(axis=2)
    z = np.abs(stats.z_test(x_a, 20_000, x_b, 20_000).statistic)
    pocock, fleming, bonferroni = (
        (z >= stats.boundaries(10, method=method)).any(axis=1).mean()
        for method in ("pocock", "obrien-fleming", "bonferroni")
    )
    assert bonferroni < 0.05 and min(pocock, fleming) > 0.06


def test_lesson_figures_on_deciding():
    counts = np.arange(200, 600)
    tripped = binom.pmf(counts, 200_000, 0.002) @ binom.sf(counts * 11 // 10, 200_000, 0.002)
    change = stats.relative_lift_interval(400, 200_000, 424, 200_000, method="log")
    reach = 1.96 * (10_000 * 0.99 * 0.01) ** 0.5
    latency = np.random.default_rng(4).lognormal(3.6, 0.5, size=(5, 10_000))
    tail = stats.quantile_interval(latency[0], latency[1], relative=True)
    holm = stats.adjust_pvalues([0.003, 0.015, 0.03, 0.04])
    for words, value in {
        "0.012 | | 0.015": holm[0],
        "0.045 | | 0.030": holm[1],
        "0.060 | | 0.040": holm[2],
        "0.060 | The library": holm[3],
        "Saves are up 5%": 8.4 / 8 - 1,
        "latency is up 25%": 150 / 120 - 1,
        "in 8.9% of tests": tripped,
        "rise of 6%": change.estimate,
        "from −7.5%": change.low,
        "up to 21.5%": change.high,
        "862,303 users": stats.guardrail_sample_size(0.002),
        "about 33%": 0.8**5,
        "needs 96% power": 1 - 0.2 / 5,
        "75% more users": stats.guardrail_sample_size(0.002, guardrails=5) / 862_303 - 1,
        "rank 9,880": np.floor(9900 - reach),
        "rank 9,920": np.ceil(9900 + reach),
        "differ by 2%": tail.estimate,
        "reaches 7%": tail.high,
        "51% as many": 1 - 0.7**2,
        "91% of them": 1 - 0.3**2,
    }.items():
        assert_quoted(LESSON, words, value)


@pytest.fixture(scope="module")
def lesson():
    """What the lesson's code leaves behind."""
    return whole_lesson(4)


def test_the_lessons_example_crosses_on_day_three_alone_and_no_safe_rule_stops_it(lesson):
    z = abs(lesson.runs.z[lesson.example])
    assert np.flatnonzero(z > 1.96).tolist() == [2]
    assert all((z < bounds).all() for bounds in lesson.rules.values())
    assert lesson.always_valid[lesson.example].min() > 0.2
    assert (lesson.always_valid < 0.05).any(axis=1).mean() < 0.02
    assert lesson.better.lift[lesson.on_day_five, 4].mean() > 1.5 * 0.0078
    added = np.diff(stats.peeking_error([1, 2, 20, 30]))
    assert added[0] == pytest.approx(added[2], abs=0.002)


def test_the_lesson_breaks_and_repairs_several_guardrails(lesson):
    assert lesson.chance_to_pass_all(862_303) == pytest.approx(1 / 3, abs=0.02)
    assert 0.8 < lesson.chance_to_pass_all(lesson.n) < 0.83


def test_the_lesson_breaks_and_repairs_the_interval_for_p99(lesson):
    both = lesson.ignoring_users, lesson.with_users
    narrow, wide = (np.median([each.high - each.low for each in intervals]) for intervals in both)
    assert 0.58 < lesson.coverage(both[0]) < 0.72 and 0.93 < lesson.coverage(both[1]) < 0.98
    assert wide > 2 * narrow


def test_the_lessons_adjustments(lesson):
    assert_quoted(LESSON, "28% smaller", 1 - lesson.adjusted.se / lesson.plain.se)
    assert lesson.ramp.estimate == pytest.approx(0.01)
    assert lesson.x_b.sum() / lesson.n_b.sum() < lesson.x_a.sum() / lesson.n_a.sum()


def test_the_lesson_shows_every_figure_and_its_plan_has_the_sittings_times():
    cells = json.loads(LESSON.read_bytes())["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    assert sorted(re.findall(r"figures\.(\w+)\(", text)) == lesson4.__all__
    assert all(cell["metadata"]["slideshow"]["slide_type"] for cell in cells)
    sittings = re.findall(r"^## Sitting (\d): .* \((\d+) minutes\)$", text, re.MULTILINE)
    assert sittings == re.findall(r"^\| (\d) \| .*\? \| (\d+) \|$", text, re.MULTILINE)
    assert sum(int(minutes) for _, minutes in sittings) == 210
    assert "three and a half hours" in prose(LESSON)


def test_no_docstring_and_no_lesson_text_gives_away_the_first_exercise():
    documented = " ".join(getattr(stats, name).__doc__ or "" for name in stats.__all__)
    assert not re.search(r"0\.226|22\.6%|0\.77[34]", documented + prose(LESSON))


@pytest.mark.parametrize(
    ("changed", "decision"),
    [
        ({}, "Hold"),
        ({"n": 500_000}, "Ship"),
        ({"n": 500_000, "p99_b": 88}, "Hold"),
        ({"n": 500_000, "p99_b": 92, "rate_b": 0.054}, "Stop"),
        ({"n": 10_000}, "Hold"),
    ],
)
def test_the_decision_explorer_shows_what_the_lesson_says(changed, decision):
    values = {"rate_b": 0.052, "p99_b": 84, "errors_b": 0.002} | changed
    assert explorers.ship_or_hold.render(**values).sentence.startswith(decision)


def fading_rate(users):
    """How often equal models are significant at one of these sample sizes, but not at the last."""
    n = np.unique(users)
    steps = np.random.RandomState(len(n)).randn(2000, len(n)) * np.diff(n, prepend=0) ** 0.5
    significant = abs(steps.cumsum(axis=1)) >= 1.96 * n**0.5
    return (significant.any(axis=1) & ~significant[:, -1]).mean()


def test_master_figures_on_peeking():
    peeks, price, counts, replay = (KEYS[f"4.{n}"].solved() for n in (1, 5, 6, 7))
    weekly = worked("4.7")
    rows = worked("4.6")["asos_looks"]
    comparisons = rows.groupby(["experiment_id", "variant_id"])
    looks = comparisons.size()
    faded = [fading_rate(one.count_c + one.count_t) for _, one in comparisons]
    cubic = KEYS["4.4"].parts[0].field.expected
    for words, value in {
        "with chance 0.774": peeks.all_quiet,
        "leaves 22.6%": peeks.any_alarm,
        "4.5 times what": peeks.times_intended,
        "14.2% of A/A tests": stats.peeking_error(5),
        "is about 0.107": stats.peeking_error(3),
        "near 2.51": stats.boundaries(8, method="pocock")[0],
        "[2.734,": cubic[0],
        "2.016]": cubic[1],
        "true rate is 4.6%": stats.crossing_probability(cubic)[-1],
        "only 64% of the sample": price.pocock_sample,
        "power to 84.3%": price.pocock_power,
        "keeps 89.4%": price.fleming_power,
        "published 78": rows.experiment_id.nunique(),
        "there are 99": len(looks),
        "has 61 looks": looks.median(),
        "17% of them": np.mean(faded),
        "report 26": counts.significant_at_end,
        "report 46": counts.significant_ever,
        "extra 20": counts.significant_ever - counts.significant_at_end,
        "z is −3.25": weekly["weekly"].z[1],
        "bound is 3.69": replay.bound_day_14,
        "down to 2.87": weekly["weekly_bounds"][2],
        "So 47%": replay.users_spared,
        "is −0.060 points": weekly["weekly"].lift[2],
        "is −0.045 points": weekly["weekly"].lift[4],
    }.items():
        assert_quoted(MASTER, words, value)


def test_master_figures_on_deciding():
    override, tail, ramp = (KEYS[f"4.{n}"].solved() for n in (2, 11, 13))
    slowdown = worked("4.11")["slowdown"]
    for words, value in {
        "up by 3%": override.conversion_change / 100,
        "up by 225%": override.latency_change / 100,
        "rate by 150%": override.error_change / 100,
        "p-value of 0.031": stats.z_test(10_000, 200_000, 10_300, 200_000).pvalue,
        "is 22.5 times": override.latency_change / 10,
        "errors 15 times": override.error_change / 10,
        "rise of 123%": stats.rate_guardrail(400, 200_000, 1000, 200_000).low,
        "about 470 errors": round(0.003 * stats.guardrail_sample_size(0.003, margin=0.2), -1),
        "about 830 errors": round(
            0.003 * stats.guardrail_sample_size(0.003, margin=0.2, guardrails=5), -1
        ),
        "range of 50 ms": tail.p99_high - tail.p99_low,
        "slowdown is 5.9%": slowdown.estimate,
        "from −2.3%": slowdown.low,
        "up to 14.5%": slowdown.high,
        "73% of B's": ramp.n_b[-1] / ramp.n_b.sum(),
        "27% of A's": ramp.n_a[-1] / ramp.n_a.sum(),
        "lift of 1.39 points": 100 * worked("4.13")["reported_lift"],
        "is −0.40 points": ramp.repaired_lift,
        "error of 0.10 points": ramp.repaired_se,
    }.items():
        assert_quoted(MASTER, words, value)
