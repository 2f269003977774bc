"""Models 2: its answers by other routes, its claims, and the figures in its prose."""

import re

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm, t, ttest_rel
from sklearn.metrics import ndcg_score

from abkit import data, stats
from abkit.explorers.evaluation import clustered_eval
from abkit.workbook.reading import example_arguments
from tests.curriculum.catalogue import KEYS, LESSONS, assert_quoted, draws, master_of, verdicts
from tests.curriculum.cell_values import whole_lesson, worked

LESSON, MASTER = LESSONS["m2"], master_of("m2")


def assert_right(exercise, who="", **values):
    assert {part.status for part in verdicts(exercise, who, **values).values()} == {"right"}


def test_the_rankers_by_scikit_learn_and_scipy():
    queries = [rows for _, rows in data.ranker_predictions().groupby("query")]
    tables = {name: np.array([rows[name] for rows in queries]) for name in queries[0]}
    a, b = (ndcg_score(tables["relevance"], tables[name], k=5) for name in ("score_a", "score_b"))
    test = ttest_rel(worked("m2").query_lifts, np.zeros(250))
    assert_right("m2.6", ndcg_lift=b - a, ndcg_p=test.pvalue)
    assert KEYS["m2.6"].solved().ndcg_lift == approx(b - a)
    assert_quoted(MASTER, "is 2.45 standard errors", test.statistic)
    assert "sklearn" not in MASTER.read_text(encoding="utf-8")


def test_a_mistaken_ndcg_is_named_and_costs_one_part():
    def shown_only(rows, name):
        top = rows.nlargest(5, name)
        return ndcg_score([top["relevance"]], [top[name]])

    queries = [rows for _, rows in data.ranker_predictions().groupby("query")]
    a, b = (np.array([shown_only(rows, n) for rows in queries]) for n in ("score_a", "score_b"))
    test = ttest_rel(b, a)
    lift, se = (b - a).mean(), (b - a).mean() / test.statistic
    found = verdicts("m2.6", ndcg_lift=lift, ndcg_se=se, ndcg_p=test.pvalue)
    assert [part.mistake for part in found.values() if part.status != "right"] == [
        "best order of the top k only"
    ]
    assert verdicts("m2.6", ndcg_se=se)["ndcg_se"].status == "wrong"


@pytest.mark.parametrize("seed", range(1, 9))
def test_any_seed_gives_a_right_bootstrap(seed):
    churn = data.churn_predictions()
    flags = churn["score_a"] >= 0.3, churn["score_b"] >= 0.3
    result = stats.paired_bootstrap(churn["left"], *flags, metric="f1", seed=seed)
    assert result.low < 0 < result.high
    assert_right("m2.4", f1_low=result.low, f1_high=result.high)


def test_every_report_has_overlapping_intervals_and_a_significant_lift():
    for g in draws("m2.1"):
        assert g.auc_b - g.auc_a < 1.96 * (g.se_a + g.se_b) and g.shared_z > 1.96


def test_benchmarks_have_tasks_of_one_size_and_differ_as_the_clustered_error_says():
    drawn, questions = draws("m2.8"), data.bbh()
    assert max(g.per_task for g in drawn) <= questions.groupby("task").size().min()
    assert min(g.eval_clustered_se / g.eval_paired_se for g in drawn) > 1.2
    # Ten of the 27 tasks are drawn without replacement.
    between = np.std([g.eval_lift for g in drawn]) / (1 - 10 / 27) ** 0.5
    assert between == approx(np.mean([g.eval_clustered_se for g in drawn]), rel=0.1)
    g = drawn[0]
    rows = questions.query("task in @g.tasks and item < @g.per_task")
    result = stats.compare_scores(
        rows["correct_direct"], rows["correct_cot"], clusters=rows["task"]
    )
    assert (g.eval_clustered_se, g.eval_margin) == approx((result.se, result.high - g.eval_lift))


def test_the_assignments_figures():
    def example(exercise):
        part = KEYS[exercise].parts[0]
        return part.solve(*example_arguments(part.example))

    assert example("m2.2") == approx([1, 0.5, 1, 0.667, 1], abs=5e-4)
    assert example("m2.4") == approx([0.015, 0.49])
    assert_quoted(MASTER, "about `0.670`", example("m2.5"))
    assert_quoted(MASTER, "about `0.333`", example("m2.7"))
    g, unpaired = KEYS["m2.3"].solved(), KEYS["m2.3"].parts[1].mistakes[0]
    assert_quoted(MASTER, "is 2.24 standard errors", g.auc_lift / g.auc_se)
    assert_quoted(MASTER, "about 3 times as large", unpaired.solve(g) / g.auc_se)
    assert_quoted(MASTER, "critical value is 2.26", t.ppf(0.975, 9))


def test_the_lessons_figures():
    at = whole_lesson("m2")
    tasks = (at.thought - at.direct).groupby(at.questions["task"]).mean()
    quoted = {
        "leads by 0.02": at.auc_b - at.auc_a,
        "about 0.01 at this size": at.se_b,
        "is about 0.9": at.rho,
        "almost 3 times": np.hypot(at.se_a, at.se_b) / at.paired_se,
        "which is 0.79": ndcg_score([[1, 3, 0, 2, 0]], [[5, 4, 3, 2, 1]]),
        "is 3.75 /": 1 + 3 / np.log2(3) + 2 / np.log2(5),
        "/ 4.76": 3 + 2 / np.log2(3) + 1 / 2,
        "is 21.6 points": 100 * at.paired.estimate,
        "of 0.73 points": 100 * at.paired.se,
        "worse on 6 of": (tasks < 0).sum(),
        "only 8 of these": tasks.between(at.clustered.low, at.clustered.high).sum(),
        "as 71 points": 100 * tasks.max(),
        "is 6 times as large": at.clustered.se / at.paired.se,
    }
    for words, value in quoted.items():
        assert_quoted(LESSON, words, value)
    positives, negatives = stats.placements([1, 1, 0, 0, 0], [0.9, 0.4, 0.1, 0.4, 0.7])
    assert (positives.tolist(), negatives.tolist()) == ([1, 0.5], [1, 0.75, 0.5])


def test_the_lessons_claims():
    at = whole_lesson("m2")
    delong = stats.compare_auc(at.left, at.scores_a, at.scores_b)
    assert delong.se == approx(at.delong_se) and delong.low > 0
    assert at.paired_se == approx(np.std(at.aucs_b - at.aucs_a))
    assert [at.delong_coverage, at.f1_coverage, at.clustered_coverage] == approx(
        [0.95] * 3, abs=0.03
    )
    assert at.paired_coverage < 0.35 and at.clustered_se == approx(at.clustered.se)
    assert np.std(at.separate) > 1.5 * np.std(at.f1_lifts)
    ends = [at.by_bootstrap.low, at.by_bootstrap.high]
    assert ends == approx([at.by_formula.low, at.by_formula.high], abs=0.0015)
    assert at.by_formula.low == approx(0, abs=0.003)
    # For a fixed mix of tasks, only the variance within them counts.
    tasks = (at.thought - at.direct).groupby(at.questions["task"])
    fixed_mix = (tasks.var() @ tasks.size()) ** 0.5 / len(at.questions)
    assert 1 < at.paired.se / fixed_mix < 1.15


@pytest.mark.parametrize(
    ("gap", "positives", "least", "most"),
    [(1, 30, 0.92, 0.97), (2.5, 30, 0.8, 0.915), (2.5, 300, 0.92, 0.97)],
    ids=["AUC 0.76, 30 positives", "AUC 0.96, 30 positives", "AUC 0.96, 300 positives"],
)
def test_delong_needs_more_items_for_a_high_auc(gap, positives, least, most):
    rng, labels = np.random.default_rng(0), np.arange(positives + 300) < positives
    truth, covered = norm.cdf(1.15 * gap / 2**0.5) - norm.cdf(gap / 2**0.5), []
    for shared, a, b in rng.normal(0, np.sqrt([[0.8], [0.2], [0.2]]), (1500, 3, len(labels))):
        found = stats.compare_auc(
            labels, shared + a + gap * labels, shared + b + 1.15 * gap * labels
        )
        covered.append(found.low < truth < found.high)
    assert least < np.mean(covered) < most


@pytest.mark.parametrize(("questions", "spread"), [(1, 0.2), (10, 0.2), (50, 0.1), (50, 0)])
def test_the_explorer_against_a_simulation(questions, spread):
    rng = np.random.default_rng(0)
    lifts = rng.normal(0, spread, (2000, 30, 1)) + rng.normal(0, 0.55, (2000, 30, questions))
    means, naive = lifts.mean(axis=(1, 2)), lifts.std(axis=(1, 2)) / (30 * questions) ** 0.5
    sentence = clustered_eval.render(questions=questions, spread=spread).sentence
    shown = [float(number) for number in re.findall(r"\d+\.\d+", sentence)]
    assert shown == approx([100 * means.std(), 100 * naive.mean()], rel=0.05)
    covered = int(re.search(r"about (\d+)%", sentence)[1])
    assert covered == approx(100 * np.mean(abs(means) < 1.96 * naive), abs=3)
