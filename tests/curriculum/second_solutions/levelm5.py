"""The functions of models 5, written another way than in the master."""

import numpy as np
from scipy import stats


def switchback_lift(outcomes, in_b, burn_in):
    arms = {False: [], True: []}
    for block, arm in zip(np.split(outcomes, len(in_b)), in_b, strict=True):
        arms[bool(arm)].append(np.mean(block[burn_in:]))
    lift = np.mean(arms[True]) - np.mean(arms[False])
    return lift, lift / stats.ttest_ind(arms[True], arms[False], equal_var=False).statistic


def cochran_q(lifts, ses):
    q = np.linalg.lstsq((1 / ses)[:, None], lifts / ses)[1][0]
    return q, 1 - stats.gamma.cdf(q / 2, (len(ses) - 1) / 2)
