"""Which names a cell's code sets and reads, and so which cells an answer rests on."""

import ast
import hashlib
import re
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# A cell magic's own line, or `%time` before a statement.
_TIMING = re.compile(r"\A\s*%%.*\n|^%time +", re.MULTILINE)
_IMPORT = re.compile(r"^(?:import ([\w.]+)|from ([\w.]+) import ([\w, ]+))", re.MULTILINE)
_MOST_NESTED_CALLS = 8
_CHANGING_CALL = re.compile(
    "append|extend|insert|pop|remove|clear|sort|reverse|update|add|discard|setdefault|fill|fit|seed"
)
_SEEMS_TO_SET = re.compile(r"^ *(?:def +(\w+)|([\w, ]{1,200}?) *=(?!=))", re.MULTILINE)
# Python 3.11.7's `ast.parse` can raise a SystemError when two threads are in it.
_PARSING = threading.Lock()


@dataclass
class Names:
    """`sets` has the last line that sets each name. `imports` are among them, and
    `changes` are altered in place.

    `reads` are needed as the cell runs, and `reads_later` when one of its functions is called.
    """

    sets: dict[str, int] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)

    @property
    def writes(self) -> set[str]:
        """The names, but for imports, that may stand for something else once the cell has run."""
        return (self.sets.keys() - self.imports) | self.changes


def binds(source: str, name: str) -> bool:
    """Whether the code sets `name`, or would but for a syntax error."""
    return name in source and name in names_in(source).sets


def cells_behind(names: Iterable[str], sources: Sequence[str]) -> list[int]:
    """The positions of the cells that give these names their values, if all run in this order."""
    wanted = set(names)
    for _ in range(_MOST_NESTED_CALLS):
        needed, later, found = set(wanted), set(), []
        for index in reversed(range(len(sources))):
            if any(name in sources[index] for name in needed):
                cell = names_in(sources[index])
                if needed & (cell.sets.keys() | cell.changes):
                    found.append(index)
                    needed = (needed - cell.sets.keys()) | cell.reads
                    later |= cell.reads_later
        if later <= wanted:
            break
        wanted |= later
    return found[::-1]


def imported_modules(sources: Iterable[str]) -> list[str]:
    """The modules that this code imports outside any block. Some may be names inside a module."""
    modules = []
    for plain, package, names in _IMPORT.findall("\n".join(sources)):
        inside = [f"{package}.{name.split()[0]}" for name in names.split(",") if name.strip()]
        modules += [plain or package, *inside]
    return list(dict.fromkeys(modules))


def code_digest(source: str) -> str:
    """A few characters that stand for a cell's code, however an editor ends its lines."""
    lines = filter(None, map(str.rstrip, source.splitlines()))
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:6]


@lru_cache(maxsize=2048)
def parse_cell(source: str) -> ast.Module | None:
    """The cell's syntax tree, with IPython's magics allowed for. None if it has a syntax error."""
    source = re.sub(r"\A\s*\n", "", _TIMING.sub("", source))
    if tree := _parse(source):
        return tree
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return _parse(TransformerManager().transform_cell(source[:100_000]))
    except Exception:  # it raises several kinds on text that is not code
        return None


def _parse(source: str) -> ast.Module | None:
    try:
        with _PARSING:
            return ast.parse(source, "<cell>")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


# The warnings that parsing gives, as for "\d", were shown when the cell ran.
warnings.filterwarnings("ignore", module="<cell>")


@lru_cache(maxsize=2048)
def names_in(source: str) -> Names:
    """What a cell sets and reads."""
    names = Names()
    if not (tree := parse_cell(source)):
        targets = " ".join(map("".join, _SEEMS_TO_SET.findall(source)))
        return Names(dict.fromkeys(re.findall(r"\w+", targets), sys.maxsize))
    for statement in tree.body:
        earlier = set(names.sets)
        for node, line in _in_own_scope(statement):
            _note(node, line, names, earlier)
    return names


def _in_own_scope(statement: ast.stmt) -> Iterator[tuple[ast.AST, int]]:
    """Each node outside a function or a comprehension, with its own statement's last line."""
    todo: list[tuple[ast.AST, int]] = [(statement, 0)]
    while todo:
        node, line = todo.pop()
        line = (node.end_lineno or 0) if isinstance(node, ast.stmt) else line
        yield node, line
        if not isinstance(node, _FUNCTIONS + _COMPREHENSIONS):
            todo += [(child, line) for child in ast.iter_child_nodes(node)]


def _note(node: ast.AST, line: int, names: Names, earlier: set[str]) -> None:
    if isinstance(node, _FUNCTIONS + _COMPREHENSIONS):
        free = _free_names(node)
        names.reads |= free - earlier
        names.reads_later |= free if isinstance(node, _FUNCTIONS) else set()
    match node:
        case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in earlier:
            names.reads.add(name)
        case (
            ast.Name(name, ast.Store())
            | ast.FunctionDef(name)
            | ast.AsyncFunctionDef(name)
            | ast.ClassDef(name)
        ):
            names.sets[name] = max(line, names.sets.get(name, 0))
        case ast.alias(name, alias):
            names.sets[imported := alias or name.partition(".")[0]] = line
            names.imports.add(imported)
        case ast.Subscript(owner, _, ast.Store() | ast.Del()) | ast.Attribute(
            owner, _, ast.Store()
        ):
            names.changes |= _root_name(owner)
        case ast.Call(ast.Attribute(owner, method), _, keywords):
            if _CHANGING_CALL.fullmatch(method) or any(k.arg == "inplace" for k in keywords):
                names.changes |= _root_name(owner)


def _root_name(node: ast.expr) -> set[str]:
    """`a`, from `a.b[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _free_names(scope: ast.AST) -> set[str]:
    read, own = set[str](), set[str]()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
    return read - own
