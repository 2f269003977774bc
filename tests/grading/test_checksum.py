"""Our checksum of a cell, against nbgrader's."""

from itertools import product

import nbformat
from nbgrader.utils import compute_checksum

from abkit.grading.checksum import checksum


def test_it_is_nbgraders():
    for flags in product([False, True, None], repeat=3):
        given = zip(["grade", "solution", "locked"], flags, strict=True)
        about = {"grade_id": "é", "points": 2} | {k: v for k, v in given if v is not None}
        cell = nbformat.v4.new_code_cell("π = 3\n", metadata={"nbgrader": about})
        assert checksum(cell.source, "code", about) == compute_checksum(cell)
