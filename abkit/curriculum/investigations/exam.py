"""The text of an exam's two files: its key file, and its master."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbformat.v4 import new_notebook

from abkit.curriculum.investigations.cells import MEMO_POINTS, cell, exercise_cells, memo_cells
from abkit.investigations import RULES
from abkit.investigations.drawing import fault_sets
from abkit.investigations.faults import FAULTS
from abkit.investigations.settings import SETTINGS

POINTS = 10
MINUTES = {"easy": 30, "medium": 40, "hard": 50}
# The grader loads what a master imports once, and not once for each student.
_SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy import stats

import abkit.stats as ab
from abkit.workbook import check, numbers"""
_WHO = """\
who = ""  # Your student ID, between the quotes.
### BEGIN SOLUTION
who = "worked example"
### END SOLUTION"""


@dataclass(frozen=True)
class Exam:
    """`difficulties` has one entry for each investigation. `topics` are faults and settings."""

    name: str
    difficulties: Sequence[str]
    topics: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := [topic for topic in self.topics if topic not in (*FAULTS, *SETTINGS)]:
            raise ValueError(
                f"there is no topic {unknown[0]!r}. The faults are {', '.join(FAULTS)}."
                f" The settings are {', '.join(SETTINGS)}"
            )
        for difficulty in self.difficulties:
            fault_sets(difficulty, self.chosen(FAULTS), self.chosen(SETTINGS))

    def chosen(self, every: Mapping[str, Any]) -> list[str]:
        """The topics of one kind. If none was named, all of them."""
        return [name for name in every if name in self.topics] or list(every)

    @property
    def exercises(self) -> dict[str, str]:
        """Each exercise's difficulty, by its number."""
        word = self.name.replace("-", "_")
        return {f"{word}.{n}": difficulty for n, difficulty in enumerate(self.difficulties, 1)}

    @property
    def minutes(self) -> int:
        """An estimate of how long it takes, with the memos."""
        return sum(MINUTES[difficulty] for difficulty in self.difficulties)

    def key_file(self) -> str:
        """It holds no answer: those are drawn from the course's secret."""
        lists = {"FAULTS": self.chosen(FAULTS), "SETTINGS": self.chosen(SETTINGS)}
        lines = [
            f'"""The keys to {self.name}. Each student\'s logs are drawn from .abkit/secret."""',
            "",
            "from abkit.curriculum.investigations import exam_draw, investigation_key",
            "",
        ]
        for name, topics in lists.items():
            lines += [f"{name} = [", *(f'    "{topic}",' for topic in topics), "]"]
        lines += ["", "EXERCISES = ["]
        for n, (exercise, difficulty) in enumerate(self.exercises.items(), 1):
            draw = f'exam_draw("{difficulty}", FAULTS, SETTINGS)'
            lines.append(f'    investigation_key("{exercise}", "{n}", {draw}),')
        return "\n".join([*lines, "]", ""])

    def master(self, examples: Mapping[str, Mapping[str, Any]]) -> Any:
        """`examples` has each exercise's worked example, which no student is given."""
        count = len(self.exercises)
        title = f"""\
# Exam: {self.name}

This exam has {count} investigation{"s" * (count > 1)}. Allow about {self.minutes} minutes. Each \
earns up to {POINTS} points for its five answers, and {MEMO_POINTS} for its memo.

**Enter your student ID below, before anything else.** Your logs depend on it, and differ from \
everyone else's. You may use pandas, NumPy, SciPy and `abkit.stats`. `check` confirms that your \
answers have the right form. It does not say whether they are right."""
        cells = [
            cell("title", title),
            cell("setup", _SETUP, code=True),
            cell("who", _WHO, code=True, answer=True),
            cell("rules", f"## The rules of an investigation\n\n{RULES}"),
        ]
        for n, (exercise, difficulty) in enumerate(self.exercises.items(), 1):
            example = examples[exercise]
            heading = f"{'An' if difficulty == 'easy' else 'A'} {difficulty} investigation"
            cells += exercise_cells(exercise, heading, str(n), difficulty, example, POINTS)
            cells += memo_cells(exercise)
        return new_notebook(cells=cells)
