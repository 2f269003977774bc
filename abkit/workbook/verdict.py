"""What marking says about an answer."""

from dataclasses import dataclass
from typing import Literal

# "ready" is the student kit's verdict: the answer has the right form, and is marked later.
Status = Literal["blank", "crashed", "wrong", "right", "ready"]

WORDS: dict[Status, str] = {
    "blank": "not attempted",
    "crashed": "crashed",
    "wrong": "not yet",
    "right": "right",
    "ready": "ready to hand in",
}


@dataclass(frozen=True)
class PartVerdict:
    """One part's result. `mistake` is the name of the known mistake that it shows, if any."""

    name: str
    status: Status
    message: str = ""
    answer: str = ""
    mistake: str = ""
    weight: float = 1


@dataclass(frozen=True)
class Verdict:
    """One exercise's result. `who` is the text that its personal numbers were drawn from."""

    exercise: str
    parts: tuple[PartVerdict, ...]
    reread: str = ""
    who: str | None = None

    @property
    def status(self) -> Status:
        """The parts' common status; where they differ, a crash shows first."""
        statuses = {part.status for part in self.parts}
        if len(statuses) == 1:
            return statuses.pop()
        return "crashed" if "crashed" in statuses else "wrong"

    @property
    def passed(self) -> bool:
        """Whether there is nothing left to fix."""
        return self.status in ("right", "ready")

    @property
    def credit(self) -> float:
        """The share of the exercise's marks that was earned."""
        return self._share("right")

    @property
    def most_credit(self) -> float:
        """The share that it earns if each part that is only known to be ready is right."""
        return self._share("right", "ready")

    def _share(self, *statuses: Status) -> float:
        earned = sum(part.weight for part in self.parts if part.status in statuses)
        return earned / sum(part.weight for part in self.parts)

    @property
    def headline(self) -> str:
        """The verdict in one line."""
        done = sum(part.status in ("right", "ready") for part in self.parts)
        count = f" ({done} of {len(self.parts)} parts done)" if done and not self.passed else ""
        return f"{self.exercise}: {WORDS[self.status]}{count}."


def earns(verdict: Verdict, points: float) -> str:
    """What one of two answers would earn of an exercise's points, in words."""
    least, most = (f"{round(points * s, 2):g}" for s in (verdict.credit, verdict.most_credit))
    more = "" if most == least else f", or {most} if its function is right"
    return f"{least} of {points:g}{more}"
