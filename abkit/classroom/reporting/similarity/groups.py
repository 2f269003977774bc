"""Among the answers to one question, find groups that share shingles which the others lack.

The solution, and then each distinct answer, is tried as the centre of a group. A shingle counts in
full if only that group has it, and less the more outsiders do. So what is usual for the question
counts for almost nothing, while the members of a group, however large, do not hide each other.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from abkit.classroom.reporting.similarity.shingles import Shingle, View

Indices = NDArray[np.intp]
Numbers = NDArray[np.floating]

# Classmates are found through shingles that are in at most this many distinct answers.
MOST_HOLDERS = 50
# A group has those who share at least this much of what the nearest one shares with its centre.
NEAR_IN_CODE, NEAR_IN_WORDS = 0.7, 0.25
# Long answers share more by chance, so a match must also be this much of the shorter of the two.
LEAST_SHARE = 0.15


@dataclass(frozen=True)
class Group:
    """The positions of the answers that match a solution, or else the answer, at `centre`."""

    centre: int
    is_solution: bool
    answers: list[int]


def find_groups(
    view: View, answers: list[str], solutions: list[str], handed_out: set[Shingle]
) -> Iterator[Group]:
    """Groups may overlap. What classmates share with a solution is not counted between them."""
    own = {text: frozenset(view.shingles(text)) - handed_out for text in {*answers, *solutions}}
    writers: dict[frozenset[Shingle], list[int]] = {}
    for position, text in enumerate(answers):
        writers.setdefault(own[text], []).append(position)
    if max(map(len, writers), default=0) < view.fewest:
        return
    positions = list(writers.values())
    columns = {shingle: n for n, shingle in enumerate(sorted(frozenset().union(*writers)))}
    has = _table(writers, columns)
    question = _Question(view, has, np.array([*map(len, positions)], np.float32))
    published = _table([columns.keys() & own[text] for text in solutions], columns)
    for centre, text in enumerate(solutions):
        if len(rows := question.like_solution(published[centre].indices, len(own[text]))):
            yield Group(centre, True, [p for row in rows for p in positions[row]])
    for rows in question.like_each_other(ignored=published.indices):
        yield Group(positions[rows[0]][0], False, [p for row in rows for p in positions[row]])


def _table(rows: Collection[Collection[Shingle]], columns: dict[Shingle, int]) -> csr_matrix:
    """1 wherever a row has a column's shingle."""
    found = np.fromiter(map(columns.__getitem__, chain.from_iterable(rows)), np.intp)
    ones, starts = np.ones(len(found), np.float32), np.cumsum([0, *map(len, rows)])
    return csr_matrix((ones, found, starts), (len(rows), len(columns))).sorted_indices()


class _Question:
    """`has` has a row for each distinct answer and a column for each shingle.

    `writers` counts the students for each row, and `holders` for each column.
    """

    def __init__(self, view: View, has: csr_matrix, writers: Numbers) -> None:
        self.view, self.has, self.writers = view, has, writers
        self.holders, self.students, self.sizes = writers @ has, writers.sum(), np.diff(has.indptr)

    def like_solution(self, shingles: Indices, size: int) -> Indices:
        """The rows that match a solution. Of its `size` shingles, some answer has these."""
        held = self.has[:, shingles].toarray()
        rows = np.flatnonzero(held.sum(axis=1) >= self.view.fewest / 2)
        held = held[rows]
        shared = held.sum(axis=1)
        if self.view.is_code:
            whole, near = shared == size, shared >= NEAR_IN_CODE * shared.max(initial=0)
            weights = np.maximum(
                self._rarity(shingles, rows[whole], held[whole]),
                self._rarity(shingles, rows[near], held[near]) * self._unusual(shingles),
            )
        else:
            weights = self._rarity(shingles, rows, held)
            weights *= weights.sum() >= self.view.fewest * self._crowding(rows)
        return rows[held @ weights >= self._needed(rows, size)]

    def like_each_other(self, ignored: Indices) -> Iterator[Indices]:
        """The rows of each group, with its centre first."""
        counts = self.holders > 1
        counts[ignored] = False
        rare = self.has[:, counts & (self.has.getnnz(axis=0) <= MOST_HOLDERS)]
        shared = rare @ rare.T
        shared.data[shared.data < self.view.fewest] = 0
        shared.eliminate_zeros()
        near = NEAR_IN_CODE if self.view.is_code else NEAR_IN_WORDS
        has_company = (shared.getnnz(axis=1) > 1) | (self.writers > 1)
        for centre in np.flatnonzero(has_company & (self.has @ counts >= self.view.fewest)):
            rows, common = _row(shared, centre)
            rows, common = rows[rows != centre], common[rows != centre]
            rows = np.append(centre, rows[common >= near * common.max(initial=0)])
            shingles = _row(self.has, centre)[0]
            found = self._like_centre(rows, shingles[counts[shingles]])
            if self.writers[found].sum() > 1:
                yield found

    def _like_centre(self, rows: Indices, shingles: Indices) -> Indices:
        held = self.has[rows][:, shingles].toarray()
        weights = self._rarity(shingles, rows, held) * self._unusual(shingles)
        weights /= self._crowding(rows)
        if self.writers[rows[0]] > 1:
            identical = self._rarity(shingles, rows[:1], held[:1]) / self._crowding(rows[:1])
            weights = np.maximum(weights, identical)
        return rows[held @ weights >= self._needed(rows, self.sizes[rows[0]])]

    def _rarity(self, shingles: Indices, group: Indices, held: Numbers) -> Numbers:
        """For each shingle: 1 if only the group has it, and near 0 if outsiders often do.

        Right code is often alike. So for code one more outsider is taken to have each shingle,
        which leaves little weight where there are few outsiders to compare with.
        """
        holders, inside = self.holders[shingles], self.writers[group] @ held
        prior, outsiders = self.view.is_code, self.students - self.writers[group].sum()
        rate_outside = (holders - inside + prior) / (outsiders + prior + 1)
        return (inside / holders) ** 3 * (1 - rate_outside) ** 4

    def _unusual(self, shingles: Indices) -> Numbers:
        """Less for what much of the class has: a loose group may be just the usual approach."""
        others = (self.holders[shingles] - 2).clip(0) / self.students
        return (1 - others) ** (4 if self.view.is_code else 1)

    def _crowding(self, group: Indices) -> float:
        """A large group needs up to twice the match, as a stock sentence makes one too."""
        return float(np.clip((self.writers[group].sum() / 2) ** 0.15, 1, 2))

    def _needed(self, rows: Indices, size: int) -> Numbers:
        return np.maximum(self.view.fewest, LEAST_SHARE * np.minimum(self.sizes[rows], size))


def _row(matrix: csr_matrix, row: np.integer) -> tuple[Indices, Numbers]:
    """A row's columns and values. `matrix[row]` is too slow to call for every answer."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[span], matrix.data[span]
