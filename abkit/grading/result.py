"""What grading found in one submission, and the form in which the gradebook stores it."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from abkit import __version__
from abkit.errors import UserError
from abkit.exercises.cells import Cell
from abkit.workbook.verdict import PartVerdict, Verdict

FORMAT = 2


@dataclass(frozen=True)
class Review:
    """Why an automatic mark waits for a person, and the verdict on each answer that there is."""

    reason: str
    fresh: Verdict | None = None
    saved: Verdict | None = None
    second_try: Verdict | None = None

    @property
    def answers(self) -> dict[str, Verdict]:
        """Each verdict, under the words that introduce it."""
        every = {
            "At the student's last check": self.saved,
            "Run from the top": self.fresh,
            "With the work below its check": self.second_try,
        }
        return {words: verdict for words, verdict in every.items() if verdict}


@dataclass(frozen=True)
class TestScore:
    """What one of nbgrader's own test cells earned. `message` gives no hidden test away."""

    __test__ = False  # for pytest, which goes by the name
    points: float
    message: str = ""


@dataclass(frozen=True)
class Result:
    """With a `problem`, the submission is not graded and has no score.

    `fingerprint` stands for the submission's files, `marked_by` for the assignment's version and
    `abkit` for the grader's. `verdicts` are by exercise, and the other tables by cell ID. `work` is
    the student's text for each answer cell, and `basis` a digest of the work behind each mark.
    `limits` is set if a limit was reached.
    """

    fingerprint: str = ""
    marked_by: str = ""
    problem: str = ""
    repairs: list[str] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    tests: dict[str, TestScore] = field(default_factory=dict)
    reviews: dict[str, Review] = field(default_factory=dict)
    work: dict[str, str] = field(default_factory=dict)
    basis: dict[str, str] = field(default_factory=dict)
    limits: str = ""
    abkit: str = __version__

    def is_graded_by(self, version: str) -> bool:
        """Whether it has marks from this version of the assignment. Format 1 names no version."""
        return not self.problem and self.marked_by in ("", version)

    def automatic_score(self, cell: Cell) -> float | None:
        """A graded cell's score, or None where a person has to give one."""
        if self.problem or cell.id in self.reviews:
            return None
        if cell.by_person:
            return None if not cell.solution or self.work.get(cell.id) else 0.0
        if cell.is_test:
            return self.tests[cell.id].points
        return round(cell.points * self.verdicts[cell.exercise].credit, 6)

    def to_json(self) -> str:
        """The result as it is stored."""
        return json.dumps({"format": FORMAT, **vars(self)}, default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Result":
        """A stored result, of this format or an earlier one."""
        row = json.loads(text)
        if (stored_as := row.pop("format")) > FORMAT:
            raise UserError("The gradebook was written by a newer abkit. Upgrade this one.")
        if stored_as == 1:
            del row["doubts"]  # each is still flagged in nbgrader's own table
            basis = {cell: digest(text) for cell, text in row["work"].items()}
            row |= {"basis": basis, "tests": {}, "reviews": {}, "abkit": "0.1.0"}
        row["verdicts"] = {name: _verdict(v) for name, v in row["verdicts"].items()}
        row["tests"] = {name: TestScore(**score) for name, score in row["tests"].items()}
        row["reviews"] = {
            name: Review(r.pop("reason"), **{answer: _verdict(v) for answer, v in r.items()})
            for name, r in row["reviews"].items()
        }
        return cls(**row)


def digest(*texts: str) -> str:
    """A short text that stands for these."""
    return hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest()[:16]


def _verdict(row: Any) -> Any:
    return row and Verdict(**row | {"parts": tuple(PartVerdict(**part) for part in row["parts"])})
