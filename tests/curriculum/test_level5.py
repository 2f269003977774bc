"""Level 5: known values, personal draws, the capstone's logs and the figures in the prose."""

import pickle
from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats

import abkit.stats as ab
from abkit import explorers, simulate
from abkit.curriculum.level5.capstone_logs import built_logs, drawn_logs
from abkit.exercises.cells import read_master
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import KEYS, LESSONS, assert_quoted, master_of, verdicts
from tests.curriculum.second_solutions import level5 as second
from tests.curriculum.sittings import lesson_values

DECIDE = KEYS["5.13"].parts[0]
FINDINGS = set(KEYS["5.14"].parts[-1].options)


def verdict_on(exercise, name, value, who="", **earlier):
    return verdicts(exercise, who, **earlier, **{name: value})[name]


@pytest.mark.parametrize("n", [14_749, 14_731, 14_732, 14_751, 14_800])
def test_each_sound_size_for_the_brief_is_accepted(n):
    assert verdict_on("5.1", "brief_n", n).status == "right"
    assert verdict_on("5.1", "brief_days", 0.59, brief_n=n).status == "right"


def test_giving_all_traffic_to_each_arm_is_named():
    assert verdict_on("5.1", "brief_days", 0.29).mistake == "all traffic to each arm"


def test_each_job_has_its_tool():
    assert list(vars(KEYS["5.2"].solved()).values()) == ["bandit", "shadow", "canary"]


def test_the_chances_of_shipping_match_a_simulation():
    g = KEYS["5.3"].solved()

    def lift(p_b, n):
        runs = simulate.ab_runs(g.p_a, p_b, n, runs=40_000, seed=1)
        return ab.lift_interval(runs.x_a, n, runs.x_b, n, method="wald")

    on_the_bar = lift(g.p_a + g.bar, g.n)
    assert (on_the_bar.low > 0).mean() == pytest.approx(g.chance_beats_zero, abs=0.01)
    assert (on_the_bar.estimate > g.bar).mean() == pytest.approx(g.chance_estimate_clears, abs=0.01)
    assert (on_the_bar.low > g.bar).mean() == pytest.approx(g.chance_interval_clears, abs=0.004)
    assert (lift(g.p_b, int(g.n_to_clear)).low > g.bar).mean() == pytest.approx(0.8, abs=0.01)


def test_personal_calendars_make_sense():
    for n in range(1000):
        music, grocer = (KEYS[id].solved(f"student {n}") for id in ("5.4", "5.5"))
        assert music.seen_in_a_week < 2 * music.n_per_arm < music.pool
        assert 1.3 * music.days_if_all_new < music.days_to_fill <= 63
        assert grocer.weekday_lift < grocer.whole_week_lift < 0.95 * grocer.ten_day_lift
        assert grocer.ten_day_lift < grocer.weekend_lift


def test_a_sound_thompson_simulation_fails_under_once_in_ten_thousand():
    part = KEYS["5.8"].parts[-1]
    false_failures = 0
    for x, n, _ in [([12, 18], [200, 200], 0), *(case.arguments for case in part.hidden)]:
        arms = stats.beta(np.add(x, 1), np.subtract(n, x) + 1)
        rate = np.linspace(1e-6, 1 - 1e-6, 8001)[:, None]
        below = np.maximum(arms.cdf(rate), 1e-30)
        others = below.prod(axis=1, keepdims=True) / below
        exact = integrate.trapezoid(arms.pdf(rate) * others, rate, axis=0)
        key = np.array(part.solve(x, n, 0))
        assert key == pytest.approx(exact, abs=0.001)
        wins = stats.binom(10_000, exact)
        low, high = 10_000 * (key - part.within), 10_000 * (key + part.within)
        false_failures += np.sum(wins.cdf(low) + wins.sf(high))
    assert false_failures < 1e-6


def test_hidden_logs_hold_every_finding_and_are_small():
    assert set(DECIDE.results_of(DECIDE.solve)[1:]) == FINDINGS
    assert len(pickle.dumps(KEYS["5.13"].hidden)) < 3_000_000
    assert min(len(case.arguments[0]) for case in DECIDE.hidden) >= 1000


def library_interval(method, rows, column, z):
    (x_a, n_a), (x_b, n_b) = rows.groupby("arm")[column].agg(["sum", "size"]).to_numpy()
    lift = ab.lift_interval(x_a, n_a, x_b, n_b, method=method, alpha=2 * stats.norm.sf(z))
    return lift.low, lift.high


def ranked_p99(log, z, q=0.99):
    a, b = (ms for _, ms in log.groupby("arm")["latency_ms"])
    change = ab.quantile_interval(a, b, q=q, relative=True, alpha=2 * stats.norm.sf(z))
    return change.low, change.high


def observed_p99(log, z, q=0.99):
    a, b = log.groupby("arm")["latency_ms"].quantile(q)
    return b / a - 1, b / a - 1


@pytest.mark.parametrize(
    ("cases", "z"), [(drawn_logs, 1.28), (drawn_logs, 2.81), (built_logs, 1.8), (built_logs, 2.12)]
)
@pytest.mark.parametrize(
    ("rate_interval", "p99_interval"),
    [
        (second.wald, second.bootstrap_p99),
        (partial(library_interval, "score"), ranked_p99),
        (partial(library_interval, "newcombe"), ranked_p99),
    ],
)
def test_no_hidden_log_is_a_close_call(cases, z, rate_interval, p99_interval):
    """Any method gives the same findings, with z well to either side of 1.96."""
    logs = [case.arguments[0] for case in cases()]
    findings = [second.decide(log, z, rate_interval, p99_interval).lower() for log in logs]
    assert findings == [DECIDE.solve(log) for log in logs]


@pytest.mark.parametrize("z", [1.28, 2.81])
def test_no_guardrail_of_a_built_log_is_a_close_call(z):
    def rates(rows, column, _):
        return second.wald(rows, column, z if column == "error" else 1.96)

    for log in (case.arguments[0] for case in built_logs()):
        assert second.decide(log, z, rates).lower() == DECIDE.solve(log)


def pooled_interval(rows, column, z):
    (x_a, n_a), (x_b, n_b) = rows.groupby("arm")[column].agg(["sum", "size"]).to_numpy()
    lift, reach = x_b / n_b - x_a / n_a, z * ab.pooled_se(x_a, n_a, x_b, n_b)
    return lift - reach, lift + reach


def bootstrap_interval(seed, rows, column, z):
    (x_a, n_a), (x_b, n_b) = rows.groupby("arm")[column].agg(["sum", "size"]).to_numpy()
    rng = np.random.default_rng(seed)
    lifts = rng.binomial(n_b, x_b / n_b, 2000) / n_b - rng.binomial(n_a, x_a / n_a, 2000) / n_a
    return np.percentile(lifts, [2.5, 97.5])


@pytest.mark.parametrize(
    "rate_interval", [pooled_interval, *(partial(bootstrap_interval, seed) for seed in range(3))]
)
def test_pooled_and_bootstrap_intervals_pass(rate_interval):
    assert verdict_on_rule(rate_interval).status == "right"


def test_90_percent_intervals_are_refused_and_named():
    results = DECIDE.results_of(lambda log: second.decide(log, 1.645))
    verdict = verdict_on("5.13", "decide", results)
    assert (verdict.status, verdict.mistake) == ("wrong", "90% intervals")


def test_day_0_taken_for_no_conversion_is_refused_and_named():
    def rate(started, converted_on, today, window):
        return second.matured_rate(started, [day or None for day in converted_on], today, window)

    verdict = verdict_on("5.7", "matured_rate", KEYS["5.7"].parts[-1].results_of(rate))
    assert (verdict.status, verdict.mistake) == ("wrong", "day 0 taken as no conversion")


@pytest.mark.parametrize(("n", "method"), [(14_400, "16σ²"), (15_036, "16σ²"), (14_313, "Miller")])
def test_a_standard_size_that_the_prompt_rules_out_is_named(n, method):
    verdict = verdict_on("5.1", "brief_n", n)
    assert verdict.status == "wrong" and method in verdict.message and "standard" in verdict.message


def observed_errors(rows, column, z):
    return second.wald(rows, column, 0 if column == "error" else z)


def errors_of_week_2(rows, column, z):
    return second.wald(rows[rows["day"] > 7] if column == "error" else rows, column, z)


def verdict_on_rule(rate_interval=second.wald, p99_interval=ranked_p99, days_late=0):
    def decide(log):
        log = log.assign(day=log["day"] + days_late)
        return second.decide(log, 1.96, rate_interval, p99_interval).lower()

    return verdict_on("5.13", "decide", DECIDE.results_of(decide))


@pytest.mark.parametrize(
    "slip",
    [
        {"rate_interval": observed_errors},
        {"p99_interval": observed_p99},
        {"rate_interval": errors_of_week_2},
        {"p99_interval": lambda log, z: ranked_p99(log[log["day"] > 7], z)},
        {"p99_interval": partial(ranked_p99, q=0.95)},
        {"days_late": 1},
    ],
)
def test_a_rule_with_one_slip_is_refused(slip):
    assert verdict_on_rule(**slip).status == "wrong"


def test_guardrails_judged_without_intervals_are_named():
    assert verdict_on_rule().status == "right"
    verdict = verdict_on_rule(observed_errors, observed_p99)
    assert verdict.mistake == "guardrails judged by their estimates"


@pytest.mark.parametrize(
    ("exercise", "name", "value", "mistake"),
    [
        ("5.3", "n_to_clear", 47_528, "sized to detect the minimum"),
        ("5.3", "chance_interval_clears", 0.5, "estimate for interval"),
        ("5.12", "plan_n", 1770, "the minimum for the distance"),
        ("5.12", "plan_n", 1680, "sized to detect the minimum"),
        ("5.12", "plan_power", 0.863, "the minimum for the distance"),
    ],
)
def test_misreadings_of_the_minimum_worthwhile_effect_are_named(exercise, name, value, mistake):
    assert verdict_on(exercise, name, value).mistake == mistake


@pytest.mark.parametrize(
    ("exercise", "name", "value"), [("5.9", "catch_chance", 0.79), ("5.11", "sound_pvalue", 0.009)]
)
def test_a_rounded_answer_is_not_put_down_to_another_method(exercise, name, value):
    verdict = verdict_on(exercise, name, value)
    assert (verdict.status, verdict.message) == ("right", "")


@pytest.mark.parametrize("cause", ["data drift", "input drift", "Covariate shift"])
def test_each_name_for_data_drift_is_the_same_answer(cause):
    assert verdict_on("5.10", "cause_of_creep", cause).status == "right"
    assert verdict_on("5.10", "cause_of_jump", cause).mistake == "a fault read as new customers"


def test_psi_may_be_rounded_like_its_example():
    results = KEYS["5.10"].parts[0].results_of(lambda *counts: round(second.psi(*counts), 4))
    assert verdict_on("5.10", "psi", results).status == "right"


def test_a_personal_log_never_changes():
    """It is drawn on a laptop and again on the grader, perhaps with another version of NumPy."""
    log = KEYS["5.14"].drawn(WORKED_EXAMPLE)["log"]
    assert list(log) == ["user", "arm", "day", "converted", "latency_ms", "error"]
    checksums = log.drop(columns="arm").mul(log["user"], axis=0).sum().tolist()
    assert checksums == pytest.approx(
        [197532721400, 272215249, 6567227, 1481435750, 297743], rel=1e-9
    )


def test_personal_logs_cover_every_finding_and_agree_with_the_rule():
    solved = [KEYS["5.14"].solved(f"student {n}") for n in range(120)]
    assert all(g.log["user"].is_unique and g.finding == DECIDE.solve(g.log) for g in solved)
    seen = Counter(g.finding for g in solved)
    assert set(seen) == FINDINGS and max(seen.values()) < 45


def test_a_vanishing_pvalue_may_be_rounded_to_zero():
    students = (f"student {n}" for n in range(120))
    who = next(who for who in students if KEYS["5.14"].solved(who).split_pvalue < 1e-9)
    assert verdict_on("5.14", "split_pvalue", 0.0, who).status == "right"


def test_figures_in_the_lesson():
    quoted, after = partial(assert_quoted, LESSONS[5]), lesson_values(5)
    n, rules = after["size"]["n"], list(after["rules"]["rules"].values())
    quoted("31,231 users in each arm", n)
    quoted("12.5 days", n / 2500)
    quoted("about 6 tests out of 10", 10 * rules[0].mean())
    quoted("about 3 out of 10", 10 * rules[1].mean())
    quoted("89,073 users", ab.sample_size(0.05, 0.058, null_lift=0.005))
    quoted("about 49,000 people", round((after["return-sim"]["first_visit"] <= 13).sum(), -3))
    quoted("We need 62,462", 2 * n)
    quoted("needs 20 days", np.ceil(np.log(1 - 2 * n / 100_000) / np.log(0.95)))
    quoted("0.48 points", np.average(after["week"]["points"], weights=after["week"]["traffic"]))
    for words, start in ("Monday measure 0.44", 0), ("Saturday measure 0.52", 5):
        visits, lifts = (
            np.roll(np.tile(after["week"][k], 3), -start) for k in ("traffic", "points")
        )
        first_visits = -np.diff(np.cumprod(1 - visits / 100_000), prepend=1)
        quoted(words, np.average(lifts, weights=first_visits))
    quoted("rate of 3.1%", after["one-check"]["alarm"])
    quoted("32% of healthy", 1 - (1 - after["one-check"]["alarm"]) ** 12)
    quoted("would give 21%", ab.familywise_error(24, alpha=0.01))
    false_rollbacks = 1 - stats.binom.cdf(np.arange(30) - 1, 1000, 0.005) ** 12
    quoted("a limit of 13", np.argmax(false_rollbacks < 0.05))
    quoted("65,000 visits", 13 * 5000)
    quoted("lost 100 saves", -after["openers"]["arms"]["saved"].diff()["B"])


def test_the_lessons_simulations_show_what_it_says():
    after = lesson_values(5)
    weeks = [week for _, week in after["novelty"]["log"].groupby("week")]
    intervals = [second.wald(week, "converted", 1.96) for week in weeks]
    assert intervals[0][0] > 0.005 and all(low < 0 < high for low, high in intervals[1:])
    known = after["delay"]["log"].groupby("arm")["known"].mean()
    assert known["B"] - known["A"] == pytest.approx(-0.02, abs=0.004)
    delayed = after["delay"]["log"]
    wait = (delayed["label_day"] - delayed["day"]).groupby(delayed["arm"])
    assert_quoted(LESSONS[5], "miss 9% of B's", (wait.get_group("B") > 10).mean())
    assert (wait.get_group("A") > 10).mean() < 0.001 < (wait.get_group("B") > 21).mean() < 0.01
    assert (np.subtract(*after["thompson"]["draws"].values()) < 0).any()
    assert ab.guardrail(after["pieces-guardrail"]["slower"], margin=0.15).status == "pass"
    assert second.wald(after["pieces-lift"]["log"], "converted", 1.96)[0] > 0.005


def test_the_lesson_names_controls_that_the_explorers_have():
    named = [
        (cell.id.removesuffix("-try"), name)
        for cell in read_master(LESSONS[5])
        if cell.id.endswith("-try")
        for name in " ".join(cell.source.split("\n\n")[0].split()).split("**")[1::2]
    ]
    assert named
    for explorer, name in named:
        assert any(c.label.startswith(name) for c in explorers.ALL[explorer].controls.values()), (
            name
        )


def test_figures_in_the_master():
    quoted = partial(assert_quoted, master_of(5))
    brief, bar, novelty, late, bandit, canary, readout, plan = (
        KEYS[f"5.{n}"].solved() for n in (1, 3, 6, 7, 8, 9, 11, 12)
    )
    quoted("14,749 users", brief.brief_n)
    quoted("about 14,731", 2.8**2 * 0.1879 / 0.01**2)
    quoted("0.59 days", brief.brief_days)
    quoted("zero in 88%", bar.chance_beats_zero)
    quoted("2.5% of tests", bar.chance_interval_clears)
    quoted("300,281 users", bar.n_to_clear)
    quoted("about 12 times", bar.n_to_clear / ab.sample_size(bar.p_a, bar.p_b))
    quoted("1.73 points", novelty.week_one_lift)
    quoted("z is −1.54", novelty.fade_z)
    quoted("about −0.5 to", novelty.late - 1.96 * novelty.late_se)
    quoted("to 1.9 points, which", novelty.late + 1.96 * novelty.late_se)
    quoted("1.02 points worse", -late.apparent_lift)
    quoted("loses 420 clicks", bandit.split_regret)
    quoted("the bandit 82", bandit.bandit_regret)
    quoted("about `[0.13,", KEYS["5.8"].parts[-1].field.expected[0])
    quoted("returns `0.25`", KEYS["5.7"].parts[-1].field.expected)
    quoted("rate of 3.4%", canary.alarm_per_check)
    quoted("56% of healthy", canary.false_rollback)
    quoted("A limit of 18", canary.safe_limit)
    quoted("caught 79%", canary.catch_chance)
    quoted("about `0.2282`", KEYS["5.10"].parts[0].field.expected)
    quoted("−0.50 points", readout.sound_lift)
    quoted("p = 0.0087", readout.sound_pvalue)
    quoted("1,961 users", plan.plan_n)
    quoted("power of 83%", plan.plan_power)


def test_figures_in_the_model_memo():
    quoted, g = partial(assert_quoted, master_of(5)), KEYS["5.14"].solved(WORKED_EXAMPLE)
    assert (g.finding, g.readout.guardrails) == ("no useful effect", ["pass", "pass"])
    errors = g.readout.interval("errors")
    quoted("8,400 customers", len(g.log))
    quoted("(p = 0.37)", g.split_pvalue)
    quoted("2.8 points lower", -100 * g.readout.interval("late").estimate)
    quoted("from −5.1 to", 100 * g.week_2_low)
    quoted("to −0.4 points", 100 * g.week_2_high)
    quoted("between −7%", g.readout.p99.low)
    quoted("and +5%", g.readout.p99.high)
    quoted("between −0.3", 100 * errors.low)
    quoted("and +0.6 points", 100 * errors.high)
