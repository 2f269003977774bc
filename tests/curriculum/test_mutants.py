"""No function that is one slip away from a master's solution passes the hidden cases.

A mutant that passes needs a new hidden case, unless it is a right answer too. Then it is listed
in `equivalent_mutants/levelN.toml`, with the reason:

    [[aa_alarm_rate]]
    reason = "Only the absolute value of the difference is used."
    mutants = ["x_b - x_a -> x_a - x_b"]
"""

import ast
import json
import signal
import tomllib
import warnings
from pathlib import Path

import pytest

from abkit.exercises import Function
from abkit.exercises.cells import read_master
from abkit.workbook.reading import call, example_arguments
from tests.curriculum.catalogue import KEYS, each, level_of, master_of
from tests.curriculum.mutants import mutants

CPU_SECONDS = 2


def functions_of(key):
    return [part for part in key.parts if isinstance(part, Function)]


def solution_of(key, part):
    """The master's function with its cell's helpers, and the names that they may use."""
    namespace = {}
    other_parts = {other.name for other in key.parts} - {part.name}
    for cell in read_master(master_of(level_of(key.id.partition(".")[0]))):
        if cell.kind != "code":
            continue
        body = [node for node in ast.parse(cell.source).body if cell.id == "setup" or defines(node)]
        exec(compile(ast.Module(body, []), cell.id, "exec"), namespace)
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        if part.name in {function.name for function in functions}:
            return ast.Module([f for f in functions if f.name not in other_parts], []), namespace
    raise LookupError(f"the master does not define {part.name}")


def defines(node):
    """Whether a statement is an import, a function or an upper-case constant."""
    constant = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper()
    return constant or isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)


def passes(part, tree, namespace):
    """Whether the code gives an accepted method's results. It stops at the first failure."""
    namespace = dict(namespace)
    exec(compile(tree, "<mutant>", "exec"), namespace)
    methods, results = [part.solve, *(method.solve for method in part.also)], []
    for arguments in [example_arguments(part.example), *(c.arguments for c in part.hidden)]:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        results.append(call(namespace[part.name], arguments))
        signal.setitimer(signal.ITIMER_PROF, 0)
        methods = [m for m in methods if part.first_difference(results, m) in (None, len(results))]
        if not methods:
            return False
    return True


@pytest.fixture
def endless_loops_stopped():
    def stop(*_):
        raise TimeoutError

    before = signal.signal(signal.SIGPROF, stop)
    yield
    signal.signal(signal.SIGPROF, before)


def equivalent_mutants(key, part):
    path = Path(__file__).with_name("equivalent_mutants") / f"level{key.id.partition('.')[0]}.toml"
    groups = tomllib.loads(path.read_text("utf-8")).get(part.name, []) if path.exists() else []
    assert all(group["reason"].strip() for group in groups)
    return {name for group in groups for name in group["mutants"]}


@pytest.mark.usefixtures("endless_loops_stopped")
@pytest.mark.parametrize("key", each(key for key in KEYS.values() if functions_of(key)))
def test_no_wrong_mutant_passes(key):
    faults = []
    for part in functions_of(key):
        tree, namespace = solution_of(key, part)
        with warnings.catch_warnings(action="ignore"):
            assert passes(part, tree, namespace), f"the master's own {part.name} fails"
            tried = {name: passes(part, m, namespace) for name, m in mutants(tree, namespace)}
        assert not all(tried.values()), f"no mutant of {part.name} fails"
        passing, listed = {name for name in tried if tried[name]}, equivalent_mutants(key, part)
        for fault, names in ("passes", passing - listed), ("is listed in vain", listed - passing):
            faults += [f"{part.name} {fault}: {json.dumps(name)}" for name in sorted(names)]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_the_usual_slips_are_among_the_mutants():
    from abkit.stats import lift_interval

    source = "def f(n_a, n_b):\n if n_a < 1:\n  return abs(n_a - n_b)\n return ci(1, 9, 2, 9)"
    names = {name for name, _ in mutants(ast.parse(source), {"ci": lift_interval})}
    assert names >= {
        "if n_a < 1: -> pass",
        "n_a < 1 -> n_a <= 1",
        "n_a < 1 -> n_a < 2",
        "n_a - n_b -> n_b - n_a",
        "n_a - n_b -> n_b - n_b",
        "abs(n_a - n_b) -> n_a - n_b",
        "ci(1, 9, 2, 9) -> ci(1, 9, 2, 9, alpha=0.1)",
    }
