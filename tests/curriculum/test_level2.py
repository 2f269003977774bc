"""Level 2's own values, its draws, and the figures that its prose quotes."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats as sp

from abkit import data, simulate, stats
from abkit.curriculum.level2.tails import fisher_pvalue
from abkit.exercises import Number
from abkit.exercises.cells import read_master
from abkit.exercises.marking import bands
from abkit.exercises.samples import mistaken_values
from abkit.workbook.givens.level2 import ticket_log
from abkit.workbook.reading import example_arguments
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    assert_quoted,
    draws,
    master_of,
    prose,
    verdicts,
)
from tests.curriculum.sittings import lesson_values

SIMULATION = KEYS["2.12"].parts[0]


def alarm_chance(rate, n, copies):
    return SIMULATION.solve(rate, n, copies, runs=1, seed=1)


@pytest.mark.parametrize(
    ("exercise", "name", "value"),
    [
        ("2.1", "rate_a", 0.05),
        ("2.1", "rate_b", 0.056),
        ("2.1", "pooled_rate", 0.053),
        ("2.1", "pooled_se", 0.003542),
        ("2.1", "pooled_se", 0.0035),
        ("2.2", "z", 1.694),
        ("2.2", "z", 1.69),
        ("2.2", "p_value", 0.0902),
        ("2.2", "p_value", 0.0903),
        ("2.2", "p_value", 0.091),
        ("2.2", "reject", "No"),
        ("2.2", "reject", False),
        ("2.9", "latency_df", 4),
        ("2.9", "latency_df", 5),
        ("2.9", "latency_p", 0.105),
        ("2.9", "latency_p", 0.0912),
        ("2.13", "p_all", 0.6541),
        ("2.13", "p_men", 0.0315),
        ("2.13", "p_women", 1),
        ("2.13", "men_lift", 50),
    ],
)
def test_sound_answers_are_accepted(exercise, name, value):
    assert verdicts(exercise, **{name: value})[name].status == "right"


def test_a_continuity_correction_is_accepted_and_named():
    verdict = verdicts("2.2", p_value=0.0972)["p_value"]
    assert verdict.status == "right" and "continuity" in verdict.message


@pytest.mark.parametrize(
    ("exercise", "name", "value", "mistake"),
    [
        ("2.1", "pooled_se", 1.25e-5, "no square root"),
        ("2.1", "rate_b", 5.6, "percentage for proportion"),
        ("2.2", "p_value", 0.0451, "one tail"),
        ("2.2", "z", -1.694, "arms swapped"),
        ("2.2", "p_value", 1.91, "the larger side doubled"),
        ("2.7", "split_p", 0, "p rounded to 0"),
        ("2.8", "headline_chi2", 27.234, "click rates tested for the split"),
        ("2.8", "headline_p", 0, "p rounded to 0"),
        ("2.9", "latency_p", 1.905, "the larger side doubled"),
        ("2.9", "latency_p", 0.0176, "Student's test"),
        ("2.9", "latency_t", -2.72, "Student's test"),
        ("2.9", "latency_t", 2.72, "Student's test, of A minus B"),
        ("2.9", "latency_df", 13, "Student's degrees of freedom"),
        ("2.13", "men_lift", 0.5, "proportion for percentage"),
    ],
)
def test_mistakes_are_named(exercise, name, value, mistake):
    verdict = verdicts(exercise, **{name: value})[name]
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize("digits", [3, 4, 16])
@pytest.mark.parametrize(
    ("exercise", "name", "table"),
    [
        ("2.2", "p_value", [[400, 7600], [448, 7552]]),
        ("2.13", "p_all", [[38, 9962], [42, 9958]]),
        ("2.13", "p_men", [[46, 9954], [69, 9931]]),
        ("5.11", "sound_pvalue", [[1800, 28_200], [1656, 28_444]]),
    ],
)
def test_fishers_exact_test_is_accepted_and_named(exercise, name, table, digits):
    pvalue = float(f"{sp.fisher_exact(table).pvalue:.{digits}g}")
    verdict = verdicts(exercise, **{name: pvalue})[name]
    assert verdict.status == "right" and "Fisher" in verdict.message


def test_fishers_p_value_is_scipys():
    rng = np.random.default_rng(0)
    for rate in [0, 0.002, 0.05, 0.5, 1] * 20:
        n_a, n_b = rng.choice([1, 8, 30, 8000, 100_000], 2).tolist()
        x_a, x_b = rng.binomial([n_a, n_b], rate).tolist()
        theirs = sp.fisher_exact([[x_a, n_a - x_a], [x_b, n_b - x_b]]).pvalue
        assert fisher_pvalue(x_a, n_a, x_b, n_b) == pytest.approx(theirs, rel=1e-8)


def test_a_wrong_standard_error_is_not_charged_again_in_the_test():
    marked = verdicts("2.2", pooled_se=0.002505, z=2.395, p_value=0.0166, reject="yes")
    assert {part.status for part in marked.values()} == {"right"}


def test_one_tail_costs_the_p_value_but_not_the_decision_that_follows():
    marked = verdicts("2.2", p_value=0.0451, reject="yes")
    assert (marked["p_value"].status, marked["reject"].status) == ("wrong", "right")


def test_welch_key_agrees_with_scipy_on_the_masters_servers():
    givens = next(c for c in read_master(master_of(2)) if c.id == "ex-2-9-givens")
    shown = {"np": np}
    exec(givens.source, shown)
    test = sp.ttest_ind(shown["servers_b"], shown["servers_a"], equal_var=False)
    g = KEYS["2.9"].solved()
    assert (g.latency_t, g.latency_df, g.latency_p) == pytest.approx(
        (test.statistic, test.df, test.pvalue)
    )


def test_uneven_arms_suit_the_normal_curve_and_give_every_verdict():
    for g in draws("2.4"):
        assert g.n_a >= 5 * g.n_b and min(g.x_b, g.n_b - g.x_b) >= 50
        assert g.ramp_p == pytest.approx(stats.z_test(g.x_a, g.n_a, g.x_b, g.n_b).pvalue)
    calls = Counter(g.ramp_call for g in draws("2.4"))
    assert len(calls) == 3 and min(calls.values()) > 250


@pytest.mark.parametrize("digits", [3, 4])
def test_uneven_arms_may_be_worked_in_rounded_steps_with_a_table(digits):
    def rounded(value):
        return float(f"{value:.{digits}g}")

    for n, g in enumerate(draws("2.4")[:100]):
        pooled = rounded((g.x_a + g.x_b) / (g.n_a + g.n_b))
        se = rounded((pooled * (1 - pooled) * (1 / g.n_a + 1 / g.n_b)) ** 0.5)
        z = rounded((rounded(g.x_b / g.n_b) - rounded(g.x_a / g.n_a)) / se)
        p = rounded(2 * sp.norm.sf(round(abs(z), 2)))
        marked = verdicts("2.4", f"student {n}", ramp_pooled=pooled, ramp_se=se, ramp_z=z, ramp_p=p)
        assert {part.status for part in marked.values()} == {"right"}, n


def test_an_uncapped_exact_test_is_named_though_it_handles_no_disagreements():
    def uncapped(a, b):
        return 2 * sp.binom.cdf(min(a, b), a + b, 0.5) if a + b else 1.0

    marked = verdicts("2.11", exact_mcnemar=KEYS["2.11"].parts[0].results_of(uncapped))
    assert marked["exact_mcnemar"].mistake == "not capped at 1"


def test_shares_are_ordered_and_give_whole_users():
    for g in draws("2.6"):
        assert 0 < g.ranker_share < g.search_share <= 0.5 < g.later_share < 1
        assert g.moved_back != pytest.approx(g.both_own_salts, rel=0.03)
        for users in (g.both_own_salts, g.both_one_salt, g.moved_to_b, g.moved_back):
            assert users == pytest.approx(round(users))


def test_reasoning_about_salts_matches_real_hashing():
    g, users = draws("2.6")[0], range(20_000)
    ranker = stats.bucket(users, "ranker")
    other, in_b = stats.bucket(users, "search"), ranker < g.ranker_share
    for expected, hashed in [
        (g.both_own_salts, in_b & (other < g.search_share)),
        (g.both_one_salt, in_b & (ranker < g.search_share)),
        (g.moved_to_b, ~in_b & (ranker < g.later_share)),
        (g.moved_back, in_b & (other >= g.later_share)),
    ]:
        assert sp.binomtest(hashed.sum(), len(users), expected / g.users).pvalue > 1e-4


def test_splits_look_innocent_and_about_half_raise_the_alarm():
    for g in draws("2.7"):
        assert abs(g.n_b / (g.n_a + g.n_b) - g.planned_share) < 0.012
        assert g.split_p > 1e-7
    assert 400 < sum(g.split_alarm == "yes" for g in draws("2.7")) < 600


@pytest.mark.parametrize("exercise", ["2.4", "2.6", "2.7"])
def test_a_drawn_mistake_does_not_pass_once_rounded_to_three_figures(exercise):
    for g in draws(exercise)[:300]:
        for part in KEYS[exercise].parts:
            if isinstance(part, Number):
                right = [band for band in bands(part, g, None) if band.right]
                for name, value in mistaken_values(part, g):
                    typed = float(f"{value:.3g}")
                    assert not any(band.low <= typed <= band.high for band in right), name


def test_a_sound_simulation_fails_under_once_in_ten_thousand():
    failure = 0
    for arguments in [example_arguments(SIMULATION.example), *KEYS["2.12"].hidden[SIMULATION.name]]:
        chance, runs = SIMULATION.solve(*arguments), arguments[3]
        alarms = np.arange(runs + 1)
        refused = abs(alarms / runs - chance) > SIMULATION.within(*arguments)
        failure += sp.binom.pmf(alarms[refused], runs, chance).sum()
    assert 0 < failure < 1e-4


def test_the_normal_curve_cannot_stand_in_for_the_simulation():
    def formula(rate, n, copies, runs, seed):
        return 2 * sp.norm.sf(1.96 / copies**0.5)

    marked = verdicts("2.12", aa_alarm_rate=SIMULATION.results_of(formula))
    assert marked["aa_alarm_rate"].status == "wrong"


def test_figures_in_the_lesson():
    counts = 300, 6000, 348, 6000
    test, se = stats.z_test(*counts), stats.pooled_se(*counts)
    for words, value in [
        ("ahead by 0.8 percentage points", 100 * (348 - 300) / 6000),
        ("about 0.4 points", 100 * se),
        ("470 standard errors", 0.008 / se**2),
        ("rate is 4.2%", stats.pooled_rate(360, 9000, 60, 1000)),
        ("48 more conversions", 348 - 300),
        ("Our p-value is 0.0525", test.pvalue),
        ("it gives 0.0576", sp.fisher_exact([[300, 5700], [348, 5652]]).pvalue),
        ("gives 0.0577", stats.z_test(*counts, method="continuity").pvalue),
        ("about 0.0001", stats.z_test(1200, 24_000, 1392, 24_000).pvalue),
        ("the p-value is 0.036", stats.z_test(300, 6000, 252, 6000).pvalue),
        ("relative lift of 16", 100 * (348 / 300 - 1)),
        ("converted 5.8%", 348 / 6000),
        ("p-value 0.053)", test.pvalue),
        ("convert at 5.5%", 9900 / 180_000),
        ("p-value of 0.16", stats.z_test(670, 800, 690, 800).pvalue),
        ("gives 0.0098", stats.mcnemar(20, 40).pvalue),
        ("= 9.7$", sp.binom.std(2000, 0.05)),
        ("30,000 rows", len(rows := data.open_bandit().query("policy == 'random'"))),
        ("only 130 clicks", rows["click"].sum()),
    ]:
        assert_quoted(LESSONS[2], words, value)


def test_claims_in_the_lesson():
    arm = sp.binom(6000, 0.054)
    shuffled = lesson_values(2)["shuffle-code"]
    observed = shuffled["b"].mean() - shuffled["a"].mean()
    null_share = 2 * arm.pmf(np.arange(600)) @ arm.sf(np.arange(600) + 47)
    for words, holds in [
        ("Here almost none do", np.mean(np.abs(shuffled["differences"]) >= observed) < 0.002),
        ("a little below the simulated share", 0.0525 < null_share < 0.06),
        ("B is clearly better", stats.z_test(10_100, 200_000, 9980, 188_000).pvalue < 0.001),
        ("less than once in a thousand", 2 * sp.binom.cdf(9700, 50_000, 0.2) < 0.001),
        (
            "calls this result significant",
            stats.mcnemar(1, 7).pvalue < 0.05 < sp.binomtest(1, 8).pvalue,
        ),
        ("About a quarter of the runs", 0.24 < alarm_chance(0.05, 6000, 3) < 0.27),
    ]:
        assert words in prose(LESSONS[2]) and holds, words


def test_the_lesson_breaks_and_repairs_welchs_test():
    broken, even, capped = (
        simulate.spend_runs(n_a, 20_000 - n_a, cap=cap, seed=1)
        for n_a, cap in [(18_000, None), (10_000, None), (18_000, 70)]
    )
    assert_quoted(LESSONS[2], "in 9.8% of the tests", np.mean(broken.high < 0))
    assert_quoted(LESSONS[2], "to 3.7%", np.mean(capped.high < 0))
    assert (np.mean(even.high < 0), np.mean(even.low > 0)) == pytest.approx((0.025,) * 2, abs=0.002)
    small = lesson_values(2)["welch-check"]
    welch, student = (
        np.mean(sp.ttest_ind(small["small_b"], small["small_a"], equal_var=equal).pvalue < 0.05)
        for equal in (False, True)
    )
    assert_quoted(LESSONS[2], "gives about 6%", welch)
    assert_quoted(LESSONS[2], "gives about 22%", student)


def test_an_even_split_does_not_repair_welchs_test_when_only_one_arm_has_a_long_tail():
    rng, size = np.random.default_rng(0), (1000, 2000)
    a, b = ((rng.random(size) < 0.05) * rng.lognormal(-(s**2) / 2, s, size) for s in (1.5, 0.7))
    better = sp.ttest_ind(b, a, axis=1, equal_var=False, alternative="greater").pvalue < 0.025
    assert "one tail can again be much too large" in prose(LESSONS[2]) and better.mean() > 0.06


def test_the_lessons_skewnesses():
    buyer = sp.lognorm(1.5, scale=20)

    def skewness(m1, m2, m3):
        return (m3 - 3 * m1 * m2 + 2 * m1**3) / (m2 - m1**2) ** 1.5

    whole = [0.05 * buyer.moment(k) for k in (1, 2, 3)]
    below = [buyer.expect(lambda x, k=k: x**k, ub=70) + 70**k * buyer.sf(70) for k in (1, 2, 3)]
    capped, minutes = 0.05 * np.array(below), sp.gamma((30 / 20) ** 2).stats("s")
    for words, value in [
        ("skewness of 1.3", minutes),
        ("about 630 users", round(355 * minutes**2, -1)),
        ("skewness of 132", skewness(*whole)),
        ("about 6 million", 355e-6 * skewness(*whole) ** 2),
        ("skewness is 6.8", skewness(*capped)),
        ("about 16,000", round(355 * skewness(*capped) ** 2, -3)),
        ("99th percentile", 100 * (1 - 0.05 * buyer.sf(70))),
    ]:
        assert_quoted(LESSONS[2], words, value)
    assert "about half of all the money" in prose(LESSONS[2]) and 0.45 < capped[0] / whole[0] < 0.55


def test_the_lessons_rehearsal_raises_no_alarm():
    rows = data.open_bandit().query("policy == 'random'")
    table = rows.groupby(stats.assign(rows.index, "rehearsal"))["click"].agg(["sum", "size"])
    assert stats.srm_test(table["size"]).pvalue > 0.05
    assert stats.z_test(*table.loc["A"], *table.loc["B"]).pvalue > 0.05


def test_figures_in_the_master():
    first, headlines, servers, shadow, zozo = (
        KEYS[exercise].solved() for exercise in ("2.2", "2.8", "2.9", "2.10", "2.13")
    )
    example, log = stats.z_test(120, 1000, 150, 1000), ticket_log()
    for words, value in [
        ("estimate it at 0.053", first.pooled_rate),
        ("a rate: 0.003542", first.pooled_se),
        ("about 0.35 points", 100 * first.pooled_se),
        ("0.6 percentage points", 100 * (first.rate_b - first.rate_a)),
        ("12% in relative terms", first.rate_b / first.rate_a - 1),
        ("about 9% of such tests", first.p_value),
        ("1.694 standard errors", first.z),
        ("0.0451 of the normal curve", first.p_value / 2),
        ("p = 0.0903", first.p_value),
        ("R's 0.0972", stats.z_test(400, 8000, 448, 8000, method="continuity").pvalue),
        ("`(1.963,", example.statistic),
        ("0.04964)`", example.pvalue),
        ("at 3.53%", headlines.best_click_rate),
        ("33.8$ on three", headlines.headline_chi2),
        ("4.6 million", 1e-6 / headlines.headline_p),
        ("7.1 ms faster", np.mean(servers.servers_a) - np.mean(servers.servers_b)),
        ("92% of the variance", servers.latency_sd_b**2 / 5 / servers.latency_se**2),
        ("4.7 degrees of freedom", servers.latency_df),
        ("p = 0.095", servers.latency_p),
        ("curve gives 0.037", 2 * sp.norm.cdf(servers.latency_t)),
        ("gives 0.018", sp.ttest_ind(servers.servers_a, servers.servers_b).pvalue),
        ("245 tickets", (log["pred_a"] != log["pred_b"]).sum()),
        ("101 tickets", shadow.only_a + shadow.only_b),
        ("split 63 to", shadow.only_b),
        ("to 38 for B", shadow.only_a),
        ("p = 0.013", shadow.paired_p),
        ("1.7 points", 100 * (shadow.only_b - shadow.only_a) / len(log)),
        ("p = 0.24", shadow.unpaired_p),
        ("`0.06543`", sp.binomtest(2, 11).pvalue),
        ("it gives 0.035", stats.mcnemar(2, 9).pvalue),
        ("p is 0.0625", sp.binomtest(0, 5).pvalue),
        ("is about `0.05`", SIMULATION.field.expected),
        ("about 17%", alarm_chance(0.1, 1000, 2)),
        ("deviation of 6.9", sp.binom.std(1000, 0.05)),
        ("p = 0.0315", zozo.p_men),
        ("relative lift of 50%", zozo.men_lift / 100),
    ]:
        assert_quoted(master_of(2), words, value)


def test_claims_in_the_master():
    arms = str(KEYS["2.5"].parts[0].field.expected).replace("'", '"')
    clicks = data.open_bandit().groupby(["campaign", "policy"])["click"].sum()
    for words, holds in [
        (f"is `{arms}`", arms.count("B") == 2),
        ("a `rate` of 0.002 and an `n` of 500", alarm_chance(0.002, 500, 1) < 0.02),
        ('38 against 42 in "all"', clicks["all"].to_dict() == {"random": 38, "bts": 42}),
        ('46 against 69 in "men"', clicks["men"].to_dict() == {"random": 46, "bts": 69}),
        ('46 each in "women"', set(clicks["women"]) == {46}),
        ("would usually be missed", stats.power(0.0046, 0.0046 * 1.3, 10_000) < 0.5),
    ]:
        assert words in prose(master_of(2)) and holds, words
