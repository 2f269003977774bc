"""Investigations to practise on. Each keeps its seed, so that its truth can be revealed."""

import secrets
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

from abkit.investigations.briefs import brief
from abkit.investigations.drawing import draw
from abkit.investigations.solutions import truth, worked_code

if TYPE_CHECKING:
    import pandas as pd


class Seeded(Protocol):
    """What `investigation` gives, and what `numbers` gives for a practice investigation."""

    @property
    def difficulty(self) -> str: ...
    @property
    def seed(self) -> int: ...


@dataclass(frozen=True, repr=False, eq=False)
class Investigation:
    """A brief, and the logs of one test. As a cell's last value, it shows the brief."""

    brief: str
    assignments: "pd.DataFrame"
    requests: "pd.DataFrame"
    labels: "pd.DataFrame"
    difficulty: str
    seed: int

    def __repr__(self) -> str:
        return self.brief

    _repr_markdown_ = __repr__


def investigation(difficulty: str = "medium", seed: int | None = None) -> Investigation:
    """A new investigation: "easy", "medium" or "hard". One seed always gives the same one.

    An easy one has one large fault or none, and a remark that says where to look. A medium one has
    one fault, and a hard one has two.
    """
    seed = secrets.randbits(32) if seed is None else seed
    finding = draw(seed, difficulty)
    text = brief(finding, with_tip=difficulty == "easy")
    return Investigation(text, **finding.test.logs(), difficulty=difficulty, seed=seed)


def reveal(case: Seeded, *, code: bool = True) -> None:
    """Show what was planted, the plot that exposes it, and code that analyses these logs."""
    from IPython.display import Markdown, display

    if not hasattr(case, "seed"):
        print("Only a practice investigation can be revealed.")
    elif not isinstance(case, Investigation) and not find_spec("abkit.exercises"):
        print('In a class, an exercise is not revealed. Practise on `investigation("easy")`.')
    else:
        from abkit.investigations.plots import exposing_plot

        finding = draw(case.seed, case.difficulty)
        display(Markdown(truth(finding)), exposing_plot(finding))
        if code:
            lines = worked_code(finding, "case")
            display(Markdown(f"With the investigation in `case`:\n\n```python\n{lines}\n```"))
