"""The functions of models 4, written another way than in the master."""

import numpy as np


def off_policy(rewards, old, new):
    w = new / old
    return np.array(
        [w @ rewards / w.size, np.average(rewards, weights=w), 1 / np.sum((w / w.sum()) ** 2)]
    )


def interleave(ranking_a, ranking_b, a_first):
    left, picks = [list(ranking_a), list(ranking_b)], []
    for turn in range(2 * len(a_first)):
        side = (turn + (not a_first[turn // 2])) % 2
        picks.append((left[side][0], "AB"[side]))
        left = [[item for item in ranking if item != picks[-1][0]] for ranking in left]
    return tuple(zip(*picks, strict=True))
