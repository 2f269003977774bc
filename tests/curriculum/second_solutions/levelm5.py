"""Models 5, answered from its prompts. Each function is written another way than the master's."""

import math

import numpy as np
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.curriculum.second_solutions.planning import mean_power, reaching
from tests.investigations.analyst import careful


def switchback_lift(outcomes, in_b, burn_in):
    arms = {False: [], True: []}
    for block, arm in zip(np.split(outcomes, len(in_b)), in_b, strict=True):
        arms[bool(arm)].append(np.mean(block[burn_in:]))
    lift = np.mean(arms[True]) - np.mean(arms[False])
    return lift, lift / stats.ttest_ind(arms[True], arms[False], equal_var=False).statistic


def cochran_q(lifts, ses):
    q = np.linalg.lstsq((1 / ses)[:, None], lifts / ses)[1][0]
    return q, 1 - stats.gamma.cdf(q / 2, (len(ses) - 1) / 2)


def ex_m5_1(rental):
    def served(share_b):
        """The percentage of each model's users who get a car."""
        asks = np.array([rental.asks_a, rental.asks_b])
        requests = rental.users * asks @ [1 - share_b, share_b]
        return 100 * asks * min(rental.cars, requests) / requests

    return dict(
        test_points=served(0.5) @ [-1, 1], launch_points=served(1)[1] - served(0)[0], more_users="c"
    )


def ex_m5_2(trial):
    """A city's mean has all of the shared variance, and a share of the users' own."""

    def cities(size):
        return trial.users_alone * (trial.rho + (1 - trial.rho) / size)

    return dict(
        cities_needed=math.ceil(cities(trial.city_size) - 1e-9), cities_floor=cities(math.inf)
    )


def ex_m5_3():
    """Each block's arm is a coin toss, so half of the blocks follow one of the other arm."""
    after_a_switch = np.minimum((np.arange(90) + 0.5) / 40, 1).mean()
    in_b, in_a = np.mean([1, after_a_switch]), np.mean([0, 1 - after_a_switch])
    return dict(share_measured=in_b - in_a)


def ex_m5_4():
    return dict(batching="c", news_feed="d", captions="a", team_chat="b")


def ex_m5_5(devices):
    se = math.hypot(devices.phone_margin, devices.desktop_margin) / stats.norm.isf(0.025)
    gap = devices.phone_lift - devices.desktop_lift
    factor = reaching(lambda times: mean_power(abs(gap), se, times))
    claim = "d" if abs(gap / se) < 1.96 else None
    return dict(interaction_z=gap / se, users_factor=factor, device_claim=claim)


def ex_m5_7(by_task):
    pvalues = stats.chi2.sf((by_task["lift"] / by_task["se"]) ** 2, 1)
    adjusted, worse = multipletests(pvalues, method="holm")[1], by_task["lift"] < 0
    return dict(
        worse_alone=sum(pvalues[worse] < 0.05),
        worse_after_holm=sum(adjusted[worse] < 0.05),
        smallest_holm=adjusted[worse].min(),
        routing_gain="a",
    )


def investigated(case, difficulty):
    """The careful analyst's remedies are not the key's, so the estimates differ a little."""
    found = careful(case.brief, case.assignments, case.requests, case.labels)
    found |= {
        "lift": approx(found["lift"], abs=found["se"] / 2),
        "se": approx(found["se"], rel=0.15),
    }
    return {f"{name}_{difficulty}": value for name, value in found.items()}


def ex_m5_8(case_easy):
    return investigated(case_easy, "easy")


def ex_m5_9(case_medium):
    return investigated(case_medium, "medium")


def ex_m5_10(case_hard):
    return investigated(case_hard, "hard")
