"""Every public function of the library, on a small input and on one 100 times as large.

It gives CPU time and peak memory, and how much each grew. Work in proportion to the input grows at
most 100 times, and a sort somewhat more. Arguments, to run a part: the starts of names.
"""

import inspect
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

from abkit import simulate, stats
from abkit.readouts import Mean, Quantile, Rate, Ratio, readout
from abkit.simulate import decisions, evals, interference, rankers, training

SMALL, LARGE = 10_000, 1_000_000


def closed_forms(n):
    """Each function's arguments, with `n` values in each array."""
    rng = np.random.default_rng(0)
    p = rng.uniform(0.02, 0.4, n)
    x_a, x_b, se = rng.binomial(8000, p), rng.binomial(8000, p), p / 10
    counts = x_a, 8000, x_b, 8000
    on_counts = "lift_interval pooled_rate pooled_se relative_lift_interval stratified_test"
    arguments = dict.fromkeys([*on_counts.split(), "unpooled_se", "z_test"], counts) | {
        "adjust_pvalues": (p,),
        "alpha_spent": (p,),
        "compare_segments": (p, se),
        "design_effect": (x_a + 1, p),
        "duration": (x_a + 1, 5000),
        "eval_sample_size": (se, p),
        "familywise_error": (x_a + 1,),
        "guardrail_sample_size": (p,),
        "mcnemar": (x_a, x_b),
        "mde": (p[: n // 100], 8000),
        "mean_sample_size": (se, p),
        "paired_interval": (x_a[: n // 100], x_b[: n // 100], 8000),
        "paired_power": (se, p, 8000),
        "paired_sample_size": (se, p),
        "posterior": (p, se, 0.1),
        "power": (p, p + 0.01, 8000),
        "prior_sd": (p, se),
        "sample_size": (p, p + 0.01),
        "srm_test": (np.column_stack([x_a, x_b]),),
        "transactions_needed": (x_a + 1, p),
        "welch_test": (p, 1, 8000, se, 1, 8000),
        "winners_curse": (p, se),
        "rate_guardrail": (n // 100, n, n // 99, n),
        "exact_power": (0.01, 0.012, n),
        "boundaries": (n // 10_000,),
        "peeking_error": (n // 10_000,),
        "crossing_probability": (np.full(n // 10_000, 2.5),),
        "verdict": (stats.Interval(0.1, 0.05, 0.15),),
    }
    for name, given in arguments.items():
        yield name, partial(getattr(stats, name), *given)
    yield "always_valid_pvalue", partial(stats.always_valid_pvalue, p, se, tau=0.1)
    yield "guardrail", partial(stats.guardrail, stats.Interval(0.1, 0.05, 0.15), margin=0.1)


def samples(n):
    rng = np.random.default_rng(0)
    labels = rng.random(n) < 0.3
    a, b = labels + rng.normal(size=(2, n))
    spend, chance = rng.lognormal(size=n), rng.uniform(0.1, 1, n)
    tasks, users = rng.integers(100, size=n), pd.Series(rng.integers(n // 3, size=n)).astype(str)
    grades, rounds = rng.integers(4, size=n), n // 200
    classes = pd.Series(["cat", "dog", "bird", "fish"]).take(grades).reset_index(drop=True)
    resampled = partial(stats.paired_bootstrap, resamples=40)
    yield from {
        "assign": partial(stats.assign, users, "test"),
        "bucket": partial(stats.bucket, np.arange(n), "test"),
        "capped_test": partial(stats.capped_test, spend * labels, spend),
        "compare_auc": partial(stats.compare_auc, labels, a, b),
        "compare_auc, ties": partial(stats.compare_auc, labels, a.round(), b.round()),
        "compare_scores": partial(stats.compare_scores, a, b),
        "compare_scores, text clusters": partial(stats.compare_scores, a, b, clusters=users),
        "corrected_mean": partial(stats.corrected_mean, labels, a, b),
        "cuped": partial(stats.cuped, a, b, spend, chance),
        "eval_variance": partial(stats.eval_variance, a.reshape(-1, 4), b.reshape(-1, 4)),
        "ndcg": partial(stats.ndcg, grades.reshape(-1, 10), a.reshape(-1, 10)),
        "ndcg, long lists": partial(stats.ndcg, grades.reshape(10, -1), a.reshape(10, -1), k=10),
        "paired_bootstrap, AUC": partial(resampled, labels, a, b, metric="auc"),
        "paired_bootstrap, text": partial(resampled, classes, classes, classes, metric="accuracy"),
        "paired_bootstrap, 100 clusters": partial(
            stats.paired_bootstrap, labels, a > 0, b > 0, metric="f1", clusters=tasks
        ),
        "placements": partial(stats.placements, labels, a),
        "policy_value": partial(stats.policy_value, labels, chance, chance[::-1]),
        "quantile_interval": partial(stats.quantile_interval, a, b),
        "quantile_interval, clusters": partial(
            stats.quantile_interval, a.round(1), b.round(1), clusters=(users, users)
        ),
        "ratio_test": partial(stats.ratio_test, a, spend, b, spend),
        "switchback_test": partial(stats.switchback_test, a.reshape(-1, 10), labels[::10]),
        "team_draft": partial(
            stats.team_draft, *np.argsort([a.reshape(-1, 10), b.reshape(-1, 10)]), _coins(labels)
        ),
        "team_draft, one long list": partial(
            stats.team_draft, *np.argsort([a[:rounds], b[:rounds]]), labels[: rounds // 2]
        ),
        "triggered_test": partial(stats.triggered_test, a, labels, b, labels),
    }.items()


def _coins(flags):
    return flags[: len(flags) // 2].reshape(-1, 5)


def readouts(n):
    rng = np.random.default_rng(0)
    user = rng.integers(n // 5, size=n)
    log = pd.DataFrame({"request": np.arange(n), "user": user, "time": rng.lognormal(size=n)})
    log = log.assign(click=rng.random(n) < 0.1, arm=user % 2, many=user % 20)
    log = log.assign(text=log["user"].astype(str), name=log["many"].astype(str))
    metrics = Rate("click"), Mean("time"), Ratio("click"), Quantile("time")
    by_request = partial(readout, log, *metrics, request="request")
    yield "readout, requests", by_request
    yield "readout, text IDs", partial(by_request, unit="text")
    yield "readout, 20 arms", partial(by_request, arm="name", control="0")
    columns = [f"metric {i}" for i in range(n // 10_000)]
    wide = pd.DataFrame(rng.random((10_000, len(columns))), columns=columns)
    wide = wide.assign(user=range(10_000), arm=np.arange(10_000) % 2)
    yield "readout, 1 and 100 metrics", partial(readout, wide, *columns)
    yield "readout, those shown", readout(wide, *columns)._repr_html_


def simulations(n):
    for function, arguments, options in [
        (simulate.aa_runs, (0.05, 10_000), {"runs": n // 5, "looks": 5}),
        (simulate.ab_runs, (0.05, 0.06, 10_000), {"runs": n}),
        (simulate.bandit, ([0.04, 0.05],), {"runs": n // 200}),
        (simulate.canary, (0.002, 0.003), {"runs": n // 24}),
        (simulate.drift_log, (), {"per_day": n // 60}),
        (simulate.shadow_log, (n,), {}),
        (simulate.spend_runs, (10_000, 10_000), {"runs": n // 1000}),
        (simulate.user_log, (n // 2,), {}),
        (simulate.World(users=n // 3).log, (), {}),
        (decisions.payment_log, (n,), {}),
        (decisions.routing_log, (n,), {}),
        (evals.eval_scores, (n // 4, 4), {}),
        (interference.market, (np.full(n, 0.5),), {}),
        (interference.retraining, (), {"shared": True, "runs": n // 1000}),
        (interference.switchback, (12,), {"periods": n}),
        (rankers.ranker_log, (n // 50,), {}),
        (training.customers, (n,), {}),
        (training.searches, (n // 10,), {}),
    ]:
        yield function.__qualname__, partial(function, *arguments, **options, seed=1)


def cost(work):
    """Milliseconds, and peak megabytes. A call that a cache answers is timed the first time."""
    start = time.process_time()
    work()
    taken = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([1000 * taken, peak / 1e6])


def main(wanted=()):
    timed = set()
    print(f"{'':32}{'small, ms':>10}{'large, ms':>10}{'growth':>8}{'large, MB':>11}{'growth':>8}")
    for cases in closed_forms, samples, readouts, simulations:
        for (name, warm), (_, small), (_, large) in zip(
            cases(2 * SMALL), cases(SMALL), cases(LARGE), strict=True
        ):
            timed.add(name.partition(",")[0])
            if name.startswith(tuple(wanted) or ""):
                warm()  # so that no import is timed
                few, many = cost(small), cost(large)
                (ms, mb), (slower, larger) = many, many / few
                line = f"{name:32}{few[0]:10.2f}{ms:10.1f}{slower:8.0f}{mb:11.1f}{larger:8.0f}"
                print(line, flush=True)
    public = {name: getattr(home, name) for home in (stats, simulate) for name in home.__all__}
    untimed = {name for name, value in public.items() if inspect.isfunction(value)} - timed
    assert not untimed, f"add a case for {untimed}"


if __name__ == "__main__":
    main(sys.argv[1:])
