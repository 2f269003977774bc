"""Read an answer from a notebook's variables."""

import copy
import dis
import importlib
import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from importlib.util import find_spec
from typing import Any

from abkit.workbook import cell_log
from abkit.workbook.answer import Answer, Blank, Borrowed, Crashed, PartAnswer, Results, Value
from abkit.workbook.borrowing import UNWATCHED, may_use_keys, uses_keys, watching_for_abkit
from abkit.workbook.dataflow import binds
from abkit.workbook.forms import Field, Form
from abkit.workbook.personal import drawn_from
from abkit.workbook.values import Plain, Raised, to_plain

Arguments = tuple[Any, ...]
HiddenCases = Mapping[str, Sequence[Arguments]]
_ALIASES = {"np": "numpy", "pd": "pandas"}
_STUB_OPCODES = {"RESUME", "NOP", "LOAD_CONST", "POP_TOP", "RETURN_VALUE", "RETURN_CONST"}


def collect(form: Form, namespace: Mapping[str, Any], hidden: HiddenCases) -> Answer:
    """The whole answer to one exercise."""
    functions = [field for field in form.fields if field.kind == "function"]
    results = {f.name: collect_function(f, namespace, hidden.get(f.name, ())) for f in functions}
    return collect_values(form, namespace).updated(results)


def collect_values(form: Form, namespace: Mapping[str, Any]) -> Answer:
    """The part of an answer that can be read without running the learner's code."""
    names = [*form.carried, *(field.name for field in form.fields if field.kind != "function")]
    parts = {name: _unusable(name, namespace) or Value(to_plain(namespace[name])) for name in names}
    return Answer(parts, drawn_from(form.exercise, namespace) if form.personal else None)


def collect_function(
    field: Field, namespace: Mapping[str, Any], hidden: Sequence[Arguments]
) -> PartAnswer:
    """What a function gives on its worked example, and on any hidden cases."""
    return _unusable(field.name, namespace) or try_function(field, namespace[field.name], hidden)


def try_function(field: Field, function: object, hidden: Sequence[Arguments]) -> PartAnswer:
    """The same, for a function in hand, whatever cells have run since it was defined."""
    if not callable(function):
        return Value("not a function")
    cases = [example_arguments(field.example), *hidden]
    results: list[Plain] = []
    with _silenced(), watching_for_abkit(field.may_call, call) as borrowed:
        for arguments in cases:
            results.append(call(function, arguments))
            if _is_error(results[-1], "KeyboardInterrupt"):
                break
    # An error inside the watch, such as a RecursionError, ends it too, and is the better message.
    if borrowed and (borrowed != [UNWATCHED] or not any(isinstance(r, Raised) for r in results)):
        return Borrowed()
    example, *others = results
    if _is_error(example, "NotImplementedError") or (example is None and _is_empty(function)):
        return Blank()
    return Results(example, tuple(others))


def _is_error(result: Plain, kind: str) -> bool:
    return isinstance(result, Raised) and result.kind == kind


def call(function: Callable[..., Any], arguments: Arguments) -> Plain:
    """One result. The function gets its own copy of the arguments, and may raise anything."""
    try:
        return to_plain(function(*copy.deepcopy(arguments)))
    except BaseException as error:
        # A prompt may ask for a ValueError, and a library's own subclass of it will do.
        raised = Raised.of(error)
        hides_it = isinstance(error, ValueError) and not raised.is_a("ValueError")
        return Raised("ValueError", str(raised)) if hides_it else raised


@cache
def example_arguments(example: str) -> Arguments:
    """The arguments that a key spells out as Python source, with `np`, `pd` or abkit's modules."""
    code = compile(f"({example},)", "<example>", "eval")
    modules = {name: _ALIASES.get(name, f"abkit.{name}") for name in code.co_names}
    used = {n: importlib.import_module(m) for n, m in modules.items() if find_spec(m)}
    return eval(code, used)


def _unusable(name: str, namespace: Mapping[str, Any]) -> PartAnswer | None:
    """Why a variable holds no answer. After a crash, the value that it still has is an old one."""
    # Finding the cell that set it means parsing cells, so it is done only where it could matter.
    runs = cell_log.mentioning(name)
    matters = any(run.error or may_use_keys(run.source) for run in runs)
    run = next((run for run in runs if binds(run.source, name)), None) if matters else None
    value = namespace.get(name)
    if run and uses_keys(run.source, namespace):
        return Borrowed()
    unset = value is None or value is ...
    if run and run.error and (unset or run.stopped_before(name)):
        return Crashed(run.error)
    return Blank() if unset else None


def _is_empty(function: Callable[..., Any]) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and {op.opname for op in dis.get_instructions(code)} <= _STUB_OPCODES


@contextmanager
def _silenced() -> Iterator[None]:
    """Hide what a function prints: nbgrader scores it, and it could show a hidden case."""
    from IPython.utils.capture import capture_output

    with (
        capture_output(stdout=False, stderr=False),
        redirect_stdout(_Discard()),
        redirect_stderr(_Discard()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)
