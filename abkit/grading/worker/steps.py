"""The steps of a run, as they are carried out inside the student's shell.

The same code serves the forked shell and a real kernel. Nothing that it returns is trusted.
"""

import builtins
import os
import pickle
import sys
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from abkit import workbook
from abkit.workbook import kit
from abkit.workbook.answer import Answer
from abkit.workbook.forms import Field, Form
from abkit.workbook.reading import collect_function, collect_values, try_function
from abkit.workbook.values import to_plain


class Place(NamedTuple):
    """Where a step is in a run: a cell, or what is read after it. Steps run in this order."""

    cell: int
    exercise: str = ""
    function: str = ""
    hidden: bool = False


# Each function's field, the notebook's variables and NumPy's handling of errors, at its example.
_at_example: dict[Place, tuple[Field, dict[str, Any], Any]] = {}


@dataclass(frozen=True)
class RunCell:
    """Run some code."""

    source: str


@dataclass(frozen=True)
class ReadCredit:
    """Hand out the number that the last cell ended in, which is how a test gives partial credit."""

    def __call__(self, namespace: dict[str, Any]) -> Any:
        from IPython import get_ipython  # here, as the grader's own process has no use for it

        value = getattr(get_ipython().last_execution_result, "result", None)
        return to_plain(value) if isinstance(value, Real) else None


@dataclass(frozen=True)
class ReadValues:
    """Hand out an exercise's numbers and choices."""

    form: Form

    def __call__(self, namespace: dict[str, Any]) -> Any:
        return collect_values(self.form, namespace).to_json()


@dataclass(frozen=True)
class TryExample:
    """Hand out a function's result on its worked example."""

    place: Place
    field: Field

    def __call__(self, namespace: dict[str, Any]) -> Any:
        variables = {name: _kept(name, value) for name, value in list(namespace.items())}
        _at_example[self.place] = self.field, variables, np.geterr()
        return Answer({self.field.name: collect_function(self.field, namespace, ())}).to_json()


def _kept(name: str, value: Any) -> Any:
    """A copy of a small container, which a later cell might change in place."""
    is_ipythons = name.startswith("_") or name in ("In", "Out")
    size = len(value) if type(value) in (list, dict, set) else None
    size = value.size if type(value) is np.ndarray else size
    small = size is not None and size <= 10_000
    return value.copy() if small and not is_ipythons else value


@dataclass(frozen=True)
class TryHidden:
    """Hand out a function's results on the pickled hidden cases.

    These steps come last. All that a student is shown has been taken by then, so their code cannot
    pass a hidden case on to them.
    """

    example: Place
    cases: bytes

    def __call__(self, namespace: dict[str, Any]) -> Any:
        field, variables, on_errors = _at_example[self.example]
        # Helpers from further down stay, but not a later `min = 0`.
        for name in namespace.keys() & vars(builtins).keys() - variables.keys():
            del namespace[name]
        namespace.update(variables)
        np.seterr(**on_errors)
        results = try_function(field, variables[field.name], pickle.loads(self.cases))
        return Answer({field.name: results}).to_json()


@dataclass(frozen=True)
class UseNumbers:
    """Say where `numbers` finds the assignment's personal numbers."""

    folder: Path

    def __call__(self, namespace: dict[str, Any]) -> None:
        kit.folder = self.folder


Step = UseNumbers | RunCell | ReadCredit | ReadValues | TryExample | TryHidden


def prepare(shell: Any) -> None:
    """Make a shell fit for grading: it has no keys, cannot be told to exit, and plots inline."""
    sys.modules["abkit.exercises"] = None  # type: ignore[assignment]

    def nothing(*arguments: object, **options: object) -> None:
        """The grader does the checking, so a student's own calls have nothing to do."""

    for name in ("check", "hint", "solution", "summary"):
        setattr(workbook, name, nothing)
    shell.ask_exit = nothing
    os.environ["NBGRADER_EXECUTION"] = "autograde"  # as nbgrader sets it, for tests that ask
    enable = shell.enable_matplotlib
    shell.enable_matplotlib = lambda gui=None: enable("inline")
