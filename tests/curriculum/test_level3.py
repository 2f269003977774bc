"""Level 3's own values, its draws, and the figures that its prose quotes."""

import ast
import math
import re
from functools import cache

import numpy as np
import pytest
from scipy import stats as sp
from statsmodels.stats.proportion import confint_proportions_2indep

from abkit import data, stats
from abkit.exercises.cells import read_master
from abkit.workbook.reading import collect_function, example_arguments
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    assert_quoted,
    draws,
    master_of,
    prose,
    verdicts,
)
from tests.curriculum.cell_values import in_lesson


def all_right(exercise, **values):
    return all(part.status == "right" for part in verdicts(exercise, **values).values())


@pytest.mark.parametrize(
    ("size", "method"),
    [
        (25_549, "exact z"),
        (25_520, "1.96 and 0.84"),
        (25_519, "1.96 and 0.84"),
        (25_519.2, "1.96 and 0.84"),
        (25_600, "next hundred"),
        (25_551, "`power.prop.test`, although the prompt names the unpooled"),
        (25_553, "the pooled formula, although the prompt names the unpooled"),
        (25_531, "arcsine"),
        (25_950, "continuity"),
    ],
)
def test_each_sound_sample_size_is_accepted_with_its_method(size, method):
    verdict = verdicts("3.1", n_per_arm=size)["n_per_arm"]
    assert verdict.status == "right" and method in verdict.message


@pytest.mark.parametrize(
    ("mistake", "with_exact_z", "with_rounded_z"),
    [
        ("no power term", 12_504, 12_505),
        ("one-sided z", 20_125, 20_101),
        ("sign of the power term", 4_071, 4_084),
        ("each z squared by itself", 14_810, 14_802),
        ("sum of z not squared", 9_120, 9_114),
        ("0.8 used as z", 24_795, 24_796),
        ("one arm's variance", 12_056, 12_043),
        ("both arms' total", 51_097, 51_040),
        ("points read as percent", 15_100_000, 15_088_857),
    ],
)
def test_each_mistaken_sample_size_is_named(mistake, with_exact_z, with_rounded_z):
    for size in (with_exact_z, with_rounded_z):
        verdict = verdicts("3.1", n_per_arm=size)["n_per_arm"]
        assert (verdict.status, verdict.mistake) == ("wrong", mistake)


def test_an_interval_worked_by_hand_is_right():
    assert all_right("3.2", se_diff=0.003542, lift_low=-0.000943, lift_high=0.012943)
    assert all_right("3.2", se_diff=0.00354, lift_low=-0.000938, lift_high=0.0129)
    assert all_right("3.2", se_diff=0.0035, lift_low=-0.0009, lift_high=0.0129)
    assert all_right("3.2", uneven_se=0.0116, uneven_low=-0.0028, uneven_agrees=False)


def test_uneven_arms_expose_a_pooled_standard_error_and_charge_it_once():
    parts = verdicts(
        "3.2", se_diff=0.00354228, uneven_se=0.010077, uneven_low=0.000249, uneven_agrees="yes"
    )
    wrong = {name: part.mistake for name, part in parts.items() if part.status != "right"}
    assert wrong == {"uneven_se": "pooled SE in an interval"}


@pytest.mark.parametrize(("cases", "days"), [(1468, 123), (1470, 123), (1472, 123), (1511, 126)])
def test_the_fraud_example_by_each_formula(cases, days):
    assert all_right(
        "3.3", cases_per_arm=cases, transactions_per_arm=2000 * cases, days_needed=days
    )


def test_cases_are_not_taken_for_transactions():
    parts = verdicts("3.3", cases_per_arm=1470, transactions_per_arm=1470)
    assert parts["transactions_per_arm"].mistake == "cases for transactions"


def test_a_long_test_is_rounded_up_to_the_day():
    def days(cases, given):
        values = {"cases_per_arm": cases, "segment_transactions": 250 * cases}
        return verdicts("3.4", **values, segment_days=given)["segment_days"]

    assert days(1470, 307).status == days(1468, 306).status == "right"
    assert days(1470, 306).mistake == days(1472, 306.7).mistake == "not rounded up"


@pytest.mark.parametrize(
    ("exercise", "part", "value", "mistake"),
    [
        ("3.1", "n_per_arm", 24_576, "rule of 16 where a formula is named"),
        ("3.1", "n_per_arm", 26_044, "rule of 16 where a formula is named"),
        ("3.1", "n_per_arm", 24_539, "Evan Miller's formula where another is named"),
        ("3.1", "n_per_arm", 127.6, "lift not squared"),
        ("3.4", "segment_days", 15.33, "all traffic taken to be in the segment"),
        ("3.10", "power_for_loss", 0.000194, "far tail alone"),
        ("3.11", "impressions_needed", 144.24, "percentages as rates"),
        ("3.12", "reported_percent", 150, "ratio for relative lift"),
        ("3.3", "cases_per_arm", 1536, "rule of 16 where a formula is named"),
        ("3.2", "lift_low", -0.01294, "A minus B"),
        ("3.2", "lift_high", 0.000942, "A minus B"),
        ("3.2", "uneven_low", -0.0428, "A minus B"),
        ("3.10", "lowest_lift_points", -0.866, "A minus B"),
        ("3.12", "bar_percent", 46.1, "sample's rate for the true one"),
        ("3.14", "honest_pvalue", 0.1115, "m for m − 1"),
        ("3.14", "false_alarm_rate", 0.611, "design effect applied to the SE"),
        ("3.14", "false_alarm_rate", 0.159, "one tail"),
        ("3.15", "flagged_tests", 1024, "one degree of freedom for every test"),
    ],
)
def test_a_natural_slip_is_named(exercise, part, value, mistake):
    assert verdicts(exercise, **{part: value})[part].mistake == mistake


@pytest.mark.parametrize(
    ("method", "name"), [("newcomb", "Newcombe"), ("agresti-caffo", "Agresti")]
)
def test_an_interval_that_the_prompt_rules_out_is_named(method, name):
    low, _ = confint_proportions_2indep(35, 500, 500, 10_000, method=method)
    verdict = verdicts("3.2", uneven_low=low)["uneven_low"]
    assert verdict.status == "wrong" and name in verdict.message and "standard" in verdict.message


def mistake_in(exercise, function):
    key = KEYS[exercise]
    part = key.parts[0]
    entry = collect_function(part.field, {part.name: function}, key.hidden[part.name])
    return verdicts(exercise, **{part.name: [entry.example, *entry.hidden]})[part.name].mistake


@pytest.mark.parametrize("test", ["yates", "fisher"])
def test_simulating_a_more_cautious_test_is_named(test):
    def cautious(p_a, p_b, n, alpha, runs, seed):
        a, b = np.random.RandomState(seed).binomial(n, [p_a, p_b], (runs, 2)).T
        if test == "fisher":  # With equal arms, the two tails are mirror images.
            return np.mean(2 * sp.hypergeom.cdf(np.minimum(a, b), 2 * n, a + b, n) < alpha)
        margins = np.maximum((a + b) * (2 * n - a - b), 1)
        return np.mean(2 * n * np.maximum(abs(a - b) - 1, 0) ** 2 / margins > sp.chi2.isf(alpha, 1))

    assert mistake_in("3.9", cautious) == "corrected or exact test where the z-test is asked for"


def test_a_delta_method_with_no_covariance_is_named():
    def independent(clicks, requests):
        y, x = clicks.mean(), requests.mean()
        relative = clicks.var(ddof=1) / y**2 + requests.var(ddof=1) / x**2
        return y / x * math.sqrt(relative / len(clicks))

    assert mistake_in("3.13", independent) == "no covariance term"


def test_simulating_the_unpooled_test_is_refused_and_named():
    def unpooled(p_a, p_b, n, alpha, runs, seed):
        a, b = np.random.RandomState(seed).binomial(n, [p_a, p_b], (runs, 2)).T / n
        se = np.sqrt((a * (1 - a) + b * (1 - b)) / n)
        return np.mean(np.abs(b - a) > sp.norm.isf(alpha / 2) * se)

    assert mistake_in("3.9", unpooled) == "unpooled test where pooled is asked for"


def test_each_shadow_pilot_favours_b_and_pairing_pays():
    for g in draws("3.5"):
        recall = (g.both + g.only_a) / (g.both + g.only_a + g.only_b + g.neither)
        lead = (g.only_b - g.only_a) / (g.both + g.only_a + g.only_b + g.neither)
        assert 1.5 * g.gain < lead < g.disagreement < 0.35
        assert 200 < g.paired_cases < stats.sample_size(recall, recall + g.gain)
        assert g.shadow_days >= 7


def test_slots_are_enough_about_half_the_time():
    slots = draws("3.7")
    assert 0.35 < np.mean([g.slot_is_enough == "yes" for g in slots]) < 0.65
    for g in slots:
        n = g.users_per_day * g.days / 2
        assert stats.power(g.rate, g.rate + g.mde_points / 100, n) == pytest.approx(0.9, abs=0.04)


def test_an_uneven_split_has_its_power_with_a_little_over_half_an_even_arm():
    for g in draws("3.8"):
        n_a = g.total_users - g.users_in_b
        power = stats.power(g.p_a, g.p_b, n_a, ratio=g.users_in_b / n_a)
        assert power == pytest.approx(0.8, abs=0.001)
        assert 0.5 < g.users_in_b / stats.sample_size(g.p_a, g.p_b) < 0.65


def test_a_sound_power_simulation_fails_under_once_in_ten_thousand():
    part = KEYS["3.9"].parts[0]
    failure = 0
    for plan in [example_arguments(part.example), *(case.arguments for case in part.hidden)]:
        runs, power, slack = plan[4], part.solve(*plan), part.within(*plan)
        rejections = sp.binom(runs, power)
        failure += rejections.cdf(runs * (power - slack)) + rejections.sf(runs * (power + slack))
    assert failure < 1e-4


@pytest.mark.parametrize("outcomes", ["normal", "binomial"])
def test_a_sound_simulation_of_the_curse_is_five_standard_errors_from_failing(outcomes):
    rng, se = np.random.RandomState(1), stats.unpooled_se(51, 10_000, 67, 10_000)
    if outcomes == "normal":
        lifts = rng.normal(0.0016, se, 200_000)
    else:
        lifts = np.diff(rng.binomial(10_000, [0.0051, 0.0067], (200_000, 2))) / 10_000
    ratios = np.abs(lifts[np.abs(lifts) > 1.96 * se]) / 0.0016
    reach = 5 * ratios.std() / math.sqrt(len(ratios) * 10_000 / len(lifts))
    assert all_right("3.12", exaggeration=ratios.mean() - reach)
    assert all_right("3.12", exaggeration=ratios.mean() + reach)


@cache
def upworthy():
    """The counts of tests, and of flagged ones, inside the fault's window and outside it."""
    arms = data.upworthy().groupby("clickability_test_id")
    counts = arms["impressions"].agg(list)
    flagged = np.array([stats.srm_test(split).pvalue < 0.001 for split in counts])
    inside = arms["id_time_utc"].first().between("2013-06-25", "2014-01-11", "left").to_numpy()
    return inside.sum(), flagged[inside].sum(), (~inside).sum(), flagged[~inside].sum()


def test_a_wrong_rule_for_flags_costs_one_part():
    # Both counts come from `chi2.sf(chi_squared, arms)`, with one degree of freedom too many.
    found = verdicts("3.15", flagged_tests=704, flagged_in_window=692)
    assert [name for name, part in found.items() if part.status != "right"] == ["flagged_tests"]
    assert not all_right("3.15", flagged_in_window=692)


def test_the_learner_finds_upworthys_published_window():
    assert upworthy() == (1049, 734, 3824, 19)
    g = KEYS["3.15"].solved()
    assert (g.first_month, g.first_day, g.last_month, g.last_day) == ("2013-06", 25, "2014-01", 10)
    assert (g.flagged_tests, g.flagged_in_window) == (734 + 19, 734)


def test_figures_in_the_master():
    def size(method="unpooled", **options):
        return stats.sample_size(0.04, 0.045, method=method, **options)

    even, uneven = (400, 8000, 448, 8000), (500, 10_000, 35, 500)
    shop, cautious, tickets = (
        stats.lift_interval(*counts, method="wald")
        for counts in (even, uneven, (1860, 3000, 1812, 3000))
    )
    cases = stats.sample_size(0.60, 0.65, method="pooled")
    curse = stats.winners_curse(0.0016, stats.unpooled_se(51, 10_000, 67, 10_000))
    effect = stats.design_effect(20, 0.15)
    z = stats.z_test(15_000, 60_000, 15_480, 60_000).statistic
    inside, flagged_inside, outside, flagged_outside = upworthy()
    by_hand = 2.8**2 * (0.04 * 0.96 + 0.045 * 0.955) / 0.005**2
    figures = {
        "0.081375": 0.04 * 0.96 + 0.045 * 0.955,
        "25,519.2 users": by_hand,
        "rounds up to 25,520": math.ceil(by_hand),
        "Exact constants give 25,549": size(),
        "pooled formula gives 25,553": size("pooled"),
        "`power.prop.test` 25,551": size("score"),
        "arcsine formula 25,531": size("arcsine"),
        "correction 25,950": size("continuity"),
        "gives 24,576": 16 * 0.04 * 0.96 / 0.005**2,
        "gives 24,539": (sp.norm.ppf([0.975, 0.8]) @ np.sqrt([0.0768, 0.081375]) / 0.005) ** 2,
        "about 78% power": stats.power(0.04, 0.045, 24_576),
        "about 195 days": round(2 * stats.sample_size(0.40 / 2000, 0.35 / 2000) / 48_000 / 5) * 5,
        "p-value of 0.047": stats.z_test(*uneven).pvalue,
        "from −0.00094": shop.low,
        "to 0.01294": shop.high,
        "(0.00354228": stats.pooled_se(*even),
        "0.00354196)": stats.unpooled_se(*even),
        "pooled rate of 5.1%": stats.pooled_rate(*uneven),
        "standard error of 0.0101": stats.pooled_se(*uneven),
        "gets 0.0116": stats.unpooled_se(*uneven),
        "from −0.0028": cautious.low,
        "to 0.0428": cautious.high,
        "1,470 in each arm": 2 * 0.625 * 0.375 * 2.8**2 / 0.05**2,
        "1,472 with exact": cases,
        "2.94 million": cases * 2000 / 1e6,
        "only 24 cases a day": 48_000 / 2000,
        "takes 123 days": math.ceil(cases / 12),
        "has 168 cases": 14 * 12,
        "the power is 16%": stats.power(0.60, 0.65, 168),
        "takes 307 days": math.ceil(2 * cases * 250 / 2400),
        "only 40% of the bank's": 0.05 * 2000 / 250,
        "is `6507`": stats.sample_size(0.20, 0.22),
        "34% more users": size(power=0.9) / size() - 1,
        "49% more": size(alpha=0.01) / size() - 1,
        "3.24 of them": sp.norm.ppf([0.975, 0.9]).sum(),
        "about `0.67`": stats.exact_power(0.10, 0.15, 500),
        "promises 23% power": stats.power(0.002, 0.02, 100),
        "really has 12%": stats.exact_power(0.002, 0.02, 100),
        "p-value of 0.20": stats.z_test(1860, 3000, 1812, 3000).pvalue,
        "1.6 points fewer": -100 * tickets.estimate,
        "4.1 points worse": -100 * tickets.low,
        "0.9 points better": 100 * tickets.high,
        "reaches −4.07 points": 100 * tickets.low,
        "only 36% power": stats.power(0.62, 0.60, 3000),
        "about 9,300 tickets": round(stats.sample_size(0.62, 0.60), -2),
        '31% in "men"': stats.power(0.0051, 0.0067, 10_000),
        '37% in "all"': stats.power(0.0035, 0.0050, 10_000),
        '33% in "women"': stats.power(0.0048, 0.0064, 10_000),
        "35,962 impressions": stats.sample_size(0.0051, 0.0067),
        "true lift is 31%": 67 / 51 - 1,
        "below 42%": 1.96 * stats.unpooled_se(51, 10_000, 67, 10_000) / 0.0051,
        "1.76 times the truth": curse.exaggeration,
        "sample's 50%": 69 / 46 - 1,
        "about `0.1122`": KEYS["3.13"].parts[0].field.expected,
        "about 15,584 independent": 60_000 / effect,
        "design effect of 3.85": effect,
        "p-value is 0.105": 2 * sp.norm.sf(z / effect**0.5),
        "32% of A/A tests": 2 * sp.norm.sf(1.96 / effect**0.5),
        "About 70% of the tests": flagged_inside / inside,
        "0.5% outside": flagged_outside / outside,
        "flag about 5 of": 0.001 * (inside + outside),
        "4,873 tests": inside + outside,
        "753 are flagged": flagged_inside + flagged_outside,
        "734 of the": flagged_inside,
        "1,049 tests": inside,
        "against 19 of": flagged_outside,
        "other 3,824": outside,
    }
    for words, value in figures.items():
        assert_quoted(master_of(3), words, value)


def test_figures_in_the_lesson():
    site = stats.lift_interval(3150, 21_000, 3402, 21_000, method="wald")
    small_se = stats.unpooled_se(750, 5000, 800, 5000)
    large = stats.winners_curse(0.001, stats.unpooled_se(510, 100_000, 610, 100_000))
    keenness = sp.beta(1, 3)
    rho = keenness.var() / (keenness.mean() * (1 - keenness.mean()))
    effect = stats.design_effect(10, rho)
    cases = stats.sample_size(0.60, 0.64, method="pooled")
    uneven, searches = stats.sample_size(0.02, 0.01, ratio=1 / 9, method="unpooled"), sp.geom(0.1)

    def total(share):
        return stats.sample_size(0.15, 0.1501, ratio=share / (1 - share)) / (1 - share)

    figures = {
        "needs 20,557 users": stats.sample_size(0.15, 0.16),
        "within about 1%": stats.sample_size(0.15, 0.16, method="continuity") / 20_556 - 1,
        "detect 1.69 points": 100 * sp.norm.ppf([0.975, 0.8]).sum() * (0.255 / 7000) ** 0.5,
        "gets 1.73 points": 100 * stats.mde(0.15, 7000),
        "lift is 1.2 points": 100 * site.estimate,
        "true lift from 0.5": 100 * site.low,
        "to 1.9.": 100 * site.high,
        "it takes 30 days": math.ceil(stats.paired_sample_size(0.04, 0.15) / 25),
        "takes 185 days": math.ceil(2 * cases / 25),
        "needs 1.6 times": stats.sample_size(0.40 / 2000, 0.36 / 2000) / (2000 * cases),
        "has only 61% power": stats.exact_power(0.02, 0.01, uneven, ratio=1 / 9),
        "took 185 days": math.ceil(2 * cases / 25),
        "effect is 4.6 and": 1 + (searches.moment(2) / searches.mean() - 1) * rho,
        "needs 4% more users": total(0.4) / total(0.5) - 1,
        "needs 2.8 times as many": total(0.1) / total(0.5),
        "had 28% power": stats.power(0.15, 0.16, 5000),
        "lift is 1.42 points": 196 * small_se,
        "average 1.9 times": stats.winners_curse(0.01, small_se).exaggeration,
        "gives 85% power": large.power,
        "still 9% too large": large.exaggeration - 1,
        "is 0.2, so": rho,
        "design effect is 2.8": effect,
        "square root, 1.67": effect**0.5,
        "only 1.17 real": 1.96 / effect**0.5,
    }
    for words, value in figures.items():
        assert_quoted(LESSONS[3], words, value)


def test_comparisons_in_the_lesson():
    n = stats.sample_size(0.15, 0.16)
    split_cases = 2 * stats.sample_size(0.60, 0.64)
    ratios = {
        "nearly four times the users": (stats.sample_size(0.15, 0.155) / n, 4),
        "about two thirds more": (stats.sample_size(0.15, 0.16, power=0.95) / n, 5 / 3),
        "the size halves": (stats.sample_size(0.15, 0.16, power=0.5) / n, 1 / 2),
        "The power halves": (stats.exact_power(0.15, 0.16, 36_900, ratio=1 / 9) / 0.8, 1 / 2),
        "about two thirds of the variance": (1 - (0.15 - 0.04**2) / 0.4704, 2 / 3),
        "little more than half the time": (stats.paired_sample_size(0.04, 0.5) / split_cases, 0.53),
    }
    for words, (ratio, stated) in ratios.items():
        assert words in prose(LESSONS[3]) and ratio == pytest.approx(stated, rel=0.03)


def test_the_score_method_sizes_the_uneven_test_that_the_lessons_formula_does_not():
    n = stats.sample_size(0.02, 0.01, ratio=1 / 9, method="score")
    assert stats.exact_power(0.02, 0.01, n, ratio=1 / 9) == pytest.approx(0.8, abs=0.01)


def test_the_lessons_uneven_test_and_interval_disagree():
    counts = 600, 20_000, 20, 400
    assert stats.z_test(*counts).pvalue < 0.05
    assert stats.lift_interval(*counts, method="wald").low < 0 < stats.lift_interval(*counts).low


def test_the_lesson_breaks_a_shadow_test_with_selective_labels_and_repairs_it():
    assert np.all(in_lesson(3, "labels-break").test.pvalue < 0.05)
    repaired = in_lesson(3, "labels-repair")

    def exact_wins(only_a, only_b):
        """The repaired test's chance of a win for B, summed over both labelled counts."""
        a, b = np.arange(60)[:, None], np.arange(1, 450)
        chance = sp.binom.pmf(a, repaired.needed, only_a / 10)
        chance = chance * sp.binom.pmf(b, repaired.needed - a, only_b / (1 - only_a / 10))
        return chance[b - 10 * a > 1.96 * np.sqrt(b + 100 * a)].sum()

    null, real = exact_wins(0.075, 0.075), exact_wins(0.055, 0.095)
    assert np.mean(repaired.z > 1.96) == pytest.approx(real, abs=0.01)
    for words, value in {
        "wins about 4% of tests": null,
        "power is about 77%": real,
        "about 20 get a label": round(repaired.needed * 0.075 / 10, -1),
        "takes 127 days": math.ceil(repaired.needed / 25),
        "about 190 extra": round(repaired.needed * 0.6 / 10, -1),
    }.items():
        assert_quoted(LESSONS[3], words, value)


def test_labels_for_a_tenth_of_blocked_payments_make_each_pilots_test_several_times_as_long():
    assert all(3 < (g.only_b + 10 * g.only_a) / (g.only_b + g.only_a) < 6 for g in draws("3.5"))


@pytest.mark.parametrize("lesson", [0, 1, 3])
def test_no_lesson_prints_an_answer_to_level_3(lesson, capsys):
    """Neither in its prose, nor in a cell's output, an explorer's first view or a figure's text."""
    names, shown = {}, [prose(LESSONS[lesson])]
    for cell in read_master(LESSONS[lesson]):
        if cell.kind == "code":
            *steps, last = ast.parse(cell.source).body
            gives_value = isinstance(last, ast.Expr)
            exec(ast.unparse(ast.Module(steps if gives_value else [*steps, last], [])), names)
            value = eval(ast.unparse(last), names) if gives_value else None
            if cell.source.startswith("explorers."):
                value = value.explorer.render(**value.values).sentence
            shown.append(getattr(value, "alt", str(value)))
    text = " ".join([*shown, capsys.readouterr().out])
    answers = (
        r"\b(1,?4(6[89]|7[0-2])|2\.94 million|2,94\d,000|25,?5\d\d|(123|307) days|1\.76 times)\b"
    )
    assert not re.findall(answers, text)
