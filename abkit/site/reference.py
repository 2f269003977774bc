"""The library's reference, from its signatures and docstrings."""

import inspect
import re
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import groupby
from types import ModuleType
from typing import Any, Literal, get_args, get_origin

from abkit.materials import PACKAGE
from abkit.site.markup import fence, fold
from abkit.site.page import CREDITS, Page

MODULES = ("abkit.stats", "abkit.simulate", "abkit.data")


def reference_pages() -> list[Page]:
    """A page for each public module, and the credits that go with the data."""
    source = PACKAGE / "data" / "CREDITS.md"
    credits = Page(CREDITS, source, [source.read_text(encoding="utf-8")])
    for licence in source.parent.glob("*.LICENSE"):
        credits.blocks += fold(licence.name, [fence(licence.read_text(), "text")], "aside")
    return [*(_page(import_module(name)) for name in MODULES), credits]


def _page(module: ModuleType) -> Page:
    page = Page(f"reference/{module.__name__.partition('.')[2]}")
    page.blocks += [
        f"# {module.__name__}",
        _prose(module),
        fence("", f"{{py:module}} {module.__name__}"),
    ]
    members = [(name, getattr(module, name)) for name in module.__all__]
    members = [(name, member) for name, member in members if callable(member)]
    members.sort(key=lambda m: (m[1].__module__, inspect.isclass(m[1]), m[0]))
    for home, group in groupby(members, lambda named: named[1].__module__):
        if home != module.__name__:
            page.blocks += [
                f"## {home.rpartition('.')[2].capitalize()}",
                _prose(import_module(home)),
            ]
        page.blocks += [_entry(name, member, "function") for name, member in group]
    return page


def _entry(name: str, member: Any, kind: str) -> str:
    if isinstance(member, property) or not callable(member):
        return fence(f"\n{_prose(member)}", f"{{py:property}} {name}")
    signature, body = inspect.signature(member), [_prose(member)]
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    for parameter in parameters:
        if get_origin(parameter.annotation) is Literal:
            options = ", ".join(f'`"{option}"`' for option in get_args(parameter.annotation))
            body.append(f"`{parameter.name}` is one of {options}.")
    if inspect.isclass(member):
        kind = "class"
        given = {field.name for field in fields(member)} if is_dataclass(member) else set()
        for inner, value in vars(member).items():
            if inner[0] != "_" and inner not in given and inspect.getdoc(value):
                body.append(_entry(inner, value, "method"))
    elif getattr(signature.return_annotation, "__module__", "").startswith("abkit."):
        body.append(f"Gives {{py:class}}`{signature.return_annotation.__name__}`.")
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    return fence("\n" + "\n\n".join(body), f"{{py:{kind}}} {name}{bare}")


def _prose(member: Any) -> str:
    """A docstring, with its examples as code and its indented formulas as they were typed."""
    blocks = []
    for block in re.split(r"\n\n+", inspect.getdoc(member) or ""):
        if block.startswith(">>>"):
            block = fence(block, "pycon")
        elif block.startswith("    "):
            block = fence(inspect.cleandoc(f"\n{block}"), "text")
        blocks.append(block)
    return "\n\n".join(blocks)
