"""Let a cell go on past a statement that worked on the student's machine and cannot work here.

Each statement outside a function is put in a `with` block that swallows such an error. The cell
still ends by raising the first one, so that it shows, and so that a missing answer has a cause.
"""

import ast
import builtins
from subprocess import CalledProcessError
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError

_NAME = "__abkit_passing_over__"
_OF_THE_PLACE = (
    ImportError,
    OSError,
    EOFError,
    StdinNotImplementedError,
    UsageError,
    CalledProcessError,
)


class _PassingOver:
    def __init__(self) -> None:
        # Set for a cell that, as it was saved, ran without an error for the student.
        self.anything = False
        self._names_may_be_missing = False
        self._first: BaseException | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None:
            return False
        self._names_may_be_missing |= isinstance(error, _OF_THE_PLACE)
        excused = (
            isinstance(error, _OF_THE_PLACE)
            or (self._names_may_be_missing and isinstance(error, NameError))
            or (self.anything and isinstance(error, Exception))
        )
        self._first = (self._first or error) if excused else None
        return excused

    def finish(self) -> None:
        first, self._first = self._first, None
        if first:
            raise first


class _Wrap(ast.NodeTransformer):
    def visit_Module(self, node: ast.Module) -> ast.Module:
        # A last expression stays last, as its value is the cell's output.
        split = len(node.body) - (bool(node.body) and isinstance(node.body[-1], ast.Expr))
        if split:
            name = ast.Name(_NAME, ast.Load())
            finish = ast.Expr(ast.Call(ast.Attribute(name, "finish", ast.Load()), [], []))
            ast.copy_location(finish, node.body[-1])
            node.body[:split] = [*map(_wrapped, node.body[:split]), finish]
        return node


def _wrapped(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    # Not inside `try` or `with`, which handle errors themselves, or `while`, which might not end.
    if isinstance(statement, ast.If | ast.For):
        statement.body = list(map(_wrapped, statement.body))
        statement.orelse = list(map(_wrapped, statement.orelse))
    block = ast.With([ast.withitem(ast.Name(_NAME, ast.Load()))], [statement])
    return ast.copy_location(block, statement)


PASSING_OVER = _PassingOver()


def install(shell: Any) -> None:
    """From now on, treat the shell's cells this way."""
    setattr(builtins, _NAME, PASSING_OVER)
    shell.ast_transformers.append(_Wrap())
