"""Team-draft interleaving: one list of results made from two rankings.

Reference: Radlinski, Kurup and Joachims (2008), How Does Clickthrough Data Reflect Retrieval
Quality? To test the users' preferences, give each ranker's wins to `mcnemar`.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as check
from ._columns import flags


def team_draft(
    ranking_a: ArrayLike, ranking_b: ArrayLike, a_first: ArrayLike
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The items to show, and for each of them whether B chose it.

    In each round both rankers add their best item that is not yet shown. `a_first` has a fair coin
    for each round, which says whether A chooses first. Items are whole numbers, best first, and a
    ranking needs two for each round. Tables with a row for each search are drafted row by row.

    >>> items, from_b = team_draft([1, 2, 3, 4], [2, 5, 1, 3], [True, False])
    >>> items.tolist(), from_b.tolist()
    ([1, 2, 5, 3], [False, True, True, False])
    """
    coins = np.atleast_1d(flags("a_first", a_first))
    from_b = np.stack([~coins, coins], axis=-1).reshape(*coins.shape[:-1], 2 * coins.shape[-1])
    length = from_b.shape[-1]
    rankings = []
    for name, given in ("ranking_a", ranking_a), ("ranking_b", ranking_b):
        ranking = np.atleast_1d(check.count(name, given)).astype(np.int64)
        check.require(ranking.shape[-1] >= length, f"{name} must have two items for each round")
        check.require(ranking.shape[:-1] == coins.shape[:-1], f"{name} must have a_first's rows")
        check.require(np.diff(np.sort(ranking)) > 0, f"{name} must not repeat an item")
        rankings.append(ranking[..., :length])
    items = np.empty(from_b.shape, np.int64)
    both = np.stack(rankings)
    shown = np.zeros(both.shape, bool)
    for place in range(length):
        best_a, best_b = np.take_along_axis(both, shown.argmin(-1, keepdims=True), -1)[..., 0]
        items[..., place] = np.where(from_b[..., place], best_b, best_a)
        shown |= both == items[..., place, None]
    return items, from_b
