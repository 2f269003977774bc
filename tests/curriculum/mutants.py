"""Mutation testing: copies of a piece of code that each have one small slip in them."""

import ast
import copy
import inspect
import re
from collections import Counter

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
# Words that people mix up, whether as a whole name or as a piece of one, such as the a of n_a.
CONFUSED = (
    "a/b 1/2 min/max minimum/maximum argmin/argmax any/all ceil/floor sum/mean mean/median"
    " std/var cdf/sf ppf/isf low/high log/log2"
)
PAIRS = [pair.split("/") for pair in CONFUSED.split()]
PAIRS += [pair[::-1] for pair in PAIRS]
SYMMETRIC = {"min", "max", "minimum", "maximum", "hypot"}


def mutants(tree, namespace):
    """Each mutant of a module's tree, by a name such as `n_a + n_b -> n_a - n_b`."""
    seen = Counter()
    for parent, node in list(_nodes(tree)):
        leaf = isinstance(node, ast.Constant | ast.Name)
        shown = parent if leaf else node
        before = _first_line(shown)
        for change in _changes(node, namespace):
            if ast.dump(change) == ast.dump(node):
                continue
            # deepcopy takes whatever its memo holds for a node to be that node's copy.
            name = f"{before} -> {_first_line(copy.deepcopy(shown, {id(node): change}))}"
            seen[name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            yield name, ast.fix_missing_locations(copy.deepcopy(tree, {id(node): change}))


def _first_line(node):
    return ast.unparse(node).partition("\n")[0]


def _nodes(parent):
    """Each node with its parent, but for docstrings and the wording of errors."""
    for node in ast.iter_child_nodes(parent):
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield parent, node
            if not isinstance(node, ast.Raise):
                yield from _nodes(node)


def _but(node, **fields):
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _without_one(items):
    return [items[:i] + items[i + 1 :] for i in range(len(items))]


def _confusions(name):
    others = (re.sub(rf"(?<![^_]){word}(?![^_])", other, name) for word, other in PAIRS)
    return [other for other in others if other != name]


def _changes(node, namespace):
    match node:
        case ast.BinOp(left, op, right):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div):
                yield _but(node, left=right, right=left)
        case ast.BoolOp(op, values):
            yield from (_but(node, op=other()) for other in OPERATORS[type(op)])
            for rest in _without_one(values):
                yield _but(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.Compare(left, ops):
            if isinstance(ops[0], ast.Is | ast.IsNot):  # `if day`, which takes 0 for None
                yield left if isinstance(ops[0], ast.IsNot) else ast.UnaryOp(ast.Not(), left)
            for i, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield _but(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.UnaryOp():
            yield node.operand
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.comprehension(ifs=conditions):
            yield from (_but(node, ifs=rest) for rest in _without_one(conditions))
        case ast.Constant(value):
            yield from map(ast.Constant, _other_values(value))
        case ast.Name(name, ast.Load()):
            yield from (_but(node, id=other) for other in _confusions(name))
        case ast.Attribute(_, name, ast.Load()):
            yield from (_but(node, attr=other) for other in _confusions(name))
        case ast.Call():
            yield from _other_calls(node, namespace)
        case ast.AugAssign(_, op):
            yield from (_but(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield ast.Pass()
        case ast.If() | ast.Assign() | ast.Expr() | ast.Raise() | ast.Break() | ast.Continue():
            yield ast.Pass()


def _other_values(value):
    match value:
        case bool():
            return [not value]
        case int() | 0.0:
            return [value + 1, value - 1]
        case float():
            return [value * 2, value / 2]
        case str():
            return [value + "?"]
    return []


def _other_calls(call, namespace):
    """A call left out, an option left out, two arguments swapped, or a default changed."""
    if call.args and not isinstance(call.args[0], ast.Starred):
        yield call.args[0]
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    yield from (_but(call, keywords=rest) for rest in _without_one(call.keywords))
    if len(call.args) > 1 and ast.unparse(call.func).rpartition(".")[2] not in SYMMETRIC:
        yield _but(call, args=[call.args[1], call.args[0], *call.args[2:]])
    for option, default in _library_defaults(call, namespace):
        # A confidence level of 0.95 becomes 0.9 and 0.975, as an α of 0.05 becomes 0.1 and 0.025.
        level = 0.5 < default < 1
        for other in _other_values(1 - default if level else default):
            value = ast.Constant(round(1 - other, 10) if level else other)
            yield _but(call, keywords=[*call.keywords, ast.keyword(option, value)])


def _library_defaults(call, namespace):
    """The numeric options of an abkit function that a call leaves at their defaults."""
    first, *attributes = ast.unparse(call.func).split(".")
    function = namespace.get(first)
    for attribute in attributes:
        function = getattr(function, attribute, None)
    if callable(function) and str(getattr(function, "__module__", "")).startswith("abkit."):
        given = {keyword.arg for keyword in call.keywords}
        for name, option in inspect.signature(function).parameters.items():
            if name not in given and isinstance(option.default, float):
                yield name, option.default
