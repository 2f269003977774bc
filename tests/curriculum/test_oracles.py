"""Every key against a second solution that never calls abkit.

`second_solutions/levelN.py` has `ex_2_4(ramp)` for exercise 2.4. Its parameters name what the
notebook's cells of givens set, so it starts from what a learner sees. It returns each number and
choice by name. A simulated number comes as `approx`, with its own tolerance. A function part is a
function of that name. A conceptual choice is a second reading of the prompt, and is model-labelled.
`second_solutions/other_methods.py` does the same for the other methods that a number may use.
"""

import ast
import importlib
import inspect
from functools import cache
from numbers import Real
from pathlib import Path

import pytest

from abkit.exercises import Choice, Function, Number, mark
from abkit.exercises.cells import read_master
from abkit.exercises.samples import reference_answer
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.reading import collect_function
from tests.curriculum.catalogue import KEYS, each, level_of, master_of
from tests.curriculum.second_solutions import other_methods

STUDENTS = 10


def level(key):
    return level_of(key.id.partition(".")[0])


def second_solutions(key):
    return vars(importlib.import_module(f"tests.curriculum.second_solutions.level{level(key)}"))


def functions_of(key):
    return [part for part in key.parts if isinstance(part, Function)]


@cache
def shown(level):
    """The variables that a master's set-up and givens leave, with no solution run."""
    names = {"who": WORKED_EXAMPLE}
    for cell in read_master(master_of(level)):
        if cell.id == "setup" or cell.role == "givens":
            exec(cell.source, names)
    return names


def shown_to(who, key):
    names = shown(level(key)) | {"who": who}
    for cell in read_master(master_of(level(key))):
        if key.personal and (cell.exercise, cell.role) == (key.id, "givens"):
            exec(cell.source, names)
    return names


def solved_by(solutions, key, who):
    solve, names = solutions.get(f"ex_{key.id.replace('.', '_')}"), shown_to(who, key)
    assert solve, f"{key.id} needs a second solution in {solutions['__name__']}"
    return solve(*(names[name] for name in inspect.signature(solve).parameters))


def comparable(part, value):
    if isinstance(part, Choice):
        return part.option(value if isinstance(value, str) else bool(value))
    # The room is for 1.96 in place of the exact z.
    return pytest.approx(value, rel=1e-4, abs=0) if isinstance(value, Real) else value


@pytest.mark.parametrize("key", each(k for k in KEYS.values() if [*k.parts] != functions_of(k)))
def test_each_number_and_choice_is_that_of_the_second_solution(key):
    parts = {part.name: part for part in key.parts if not isinstance(part, Function)}
    students = [f"student {n}" for n in range(STUDENTS) if key.personal]
    for who in [WORKED_EXAMPLE, *students]:
        second, g = solved_by(second_solutions(key), key, who), key.solved(who)
        expected = {name: comparable(parts[name], value) for name, value in second.items()}
        assert {name: getattr(g, name) for name in parts} == expected, who


def with_other_methods(key):
    return [part for part in key.parts if isinstance(part, Number) and part.also]


@pytest.mark.parametrize("key", each(filter(with_other_methods, KEYS.values())))
def test_each_other_sound_method_gives_what_its_second_solution_gives(key):
    second, g = solved_by(vars(other_methods), key, WORKED_EXAMPLE), key.solved(WORKED_EXAMPLE)
    given = {p.name: [method.solve(g) for method in p.also] for p in with_other_methods(key)}
    assert given == {name: pytest.approx([*values], rel=1e-4) for name, values in second.items()}


@pytest.mark.parametrize("key", each(filter(functions_of, KEYS.values())))
def test_each_functions_second_solution_earns_full_marks(key):
    assert all(len(part.hidden) >= 3 for part in functions_of(key))
    second = {
        part.name: collect_function(part.field, second_solutions(key), key.hidden[part.name])
        for part in functions_of(key)
    }
    assert mark(key, reference_answer(key, WORKED_EXAMPLE).updated(second)).credit == 1


def test_no_second_solution_imports_abkit_even_by_way_of_a_helper():
    root = Path(__file__).parents[2]
    paths = sorted(Path(__file__).with_name("second_solutions").glob("*.py"))
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "abkit" not in ast.unparse(node), path
                helper = root / f"{getattr(node, 'module', '').replace('.', '/')}.py"
                if helper.exists() and helper not in paths:
                    paths.append(helper)
    assert root / "tests/investigations/analyst.py" in paths
