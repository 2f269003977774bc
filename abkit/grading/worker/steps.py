"""The steps of a run, as they are carried out inside the student's shell.

The same code serves the forked shell and a real kernel. Nothing that it returns is trusted.
"""

import pickle
from dataclasses import dataclass
from typing import Any

from abkit import workbook
from abkit.workbook.answers import collect_function, collect_values
from abkit.workbook.forms import Field, Form
from abkit.workbook.plain import Plain

# The notebook's variables as they stood at each function's check.
_at_check: dict[str, dict[str, Any]] = {}


@dataclass(frozen=True)
class RunCell:
    """Run some code."""

    source: str


@dataclass(frozen=True)
class ReadValues:
    """Hand out an exercise's numbers and choices."""

    form: Form

    def __call__(self, namespace: dict[str, Any]) -> Plain:
        return collect_values(self.form, namespace)


@dataclass(frozen=True)
class TryExample:
    """Hand out a function's result on its worked example."""

    field: Field

    def __call__(self, namespace: dict[str, Any]) -> Plain:
        _at_check[self.field.name] = dict(namespace)
        return collect_function(self.field, namespace, {})


@dataclass(frozen=True)
class TryHidden:
    """Hand out a function's results on the pickled hidden cases.

    These steps come last. All that a student is shown has been taken by then, so their code cannot
    pass a hidden case on to them.
    """

    field: Field
    cases: bytes

    def __call__(self, namespace: dict[str, Any]) -> Plain:
        namespace.update(_at_check[self.field.name])
        return collect_function(self.field, namespace, {self.field.name: pickle.loads(self.cases)})


Step = RunCell | ReadValues | TryExample | TryHidden


def prepare(shell: Any) -> None:
    """Make a shell fit for grading: it cannot be told to exit, and draws figures inline."""

    def nothing(*arguments: object, **options: object) -> None:
        """The grader does the checking, so a student's own calls have nothing to do."""

    for name in ("check", "hint", "solution", "summary"):
        setattr(workbook, name, nothing)
    shell.ask_exit = nothing
    enable = shell.enable_matplotlib
    shell.enable_matplotlib = lambda gui=None: enable("inline")
