"""A library's reference, from its signatures and docstrings."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args, get_origin

from abkit.exercises.cells import fenced
from abkit.site.markup import fold
from abkit.site.page import Page

CREDITS = "reference/credits"
_EXAMPLE = re.compile(r"^(`{3,})pycon\n.*?^\1$", re.MULTILINE | re.DOTALL)


def reference_pages(names: Sequence[str], *, examples: bool) -> list[Page]:
    """A page for each module, and one for the `CREDITS.md` and licences that are in any of them.

    A docstring's example may be the answer to an exercise, so they can be left out.
    """
    modules = [import_module(name) for name in names]
    pages = [_page(module) for module in modules]
    if not examples:
        for page in pages:
            page.blocks = [_EXAMPLE.sub("", block) for block in page.blocks]
    credits = Page(CREDITS)
    for folder in (Path(path) for module in modules for path in getattr(module, "__path__", ())):
        for source in folder.glob("CREDITS.md"):
            credits.source = source
            credits.blocks.append(source.read_text(encoding="utf-8"))
        for licence in sorted(folder.glob("*.LICENSE")):
            text = fenced(licence.read_text(encoding="utf-8"), "text")
            credits.blocks += fold(licence.name, [text], "aside")
    return pages + [credits] * bool(credits.blocks)


def _page(module: ModuleType) -> Page:
    package = module.__name__.partition(".")[0]
    page = Page(f"reference/{module.__name__.removeprefix(f'{package}.')}")
    page.blocks += [
        f"# {module.__name__}",
        _prose(module),
        fenced("", f"{{py:module}} {module.__name__}"),
    ]
    public = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
    members = [(name, getattr(module, name)) for name in public]
    members = [
        (name, member)
        for name, member in members
        if callable(member) and _package_of(member) == package
    ]
    members.sort(key=lambda m: (m[1].__module__, inspect.isclass(m[1]), m[0]))
    for home, group in groupby(members, lambda named: named[1].__module__):
        if home != module.__name__:
            page.blocks += [
                f"## {home.rpartition('.')[2].replace('_', ' ').strip().capitalize()}",
                _prose(import_module(home)),
            ]
        page.blocks += [_entry(name, member, "function") for name, member in group]
    return page


def _package_of(member: Any) -> str:
    return getattr(member, "__module__", "").partition(".")[0]


def _entry(name: str, member: Any, kind: str) -> str:
    if isinstance(member, property) or not callable(member):
        return fenced(f"\n{_prose(member)}", f"{{py:property}} {name}")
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
    elif _package_of(signature.return_annotation) == _package_of(member):
        body.append(f"Gives {{py:class}}`{signature.return_annotation.__name__}`.")
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    return fenced("\n" + "\n\n".join(body), f"{{py:{kind}}} {name}{bare}")


def _prose(member: Any) -> str:
    """A docstring, with its examples as code and its indented formulas as they were typed."""
    blocks = []
    for block in re.split(r"\n\n+", inspect.getdoc(member) or ""):
        if block.startswith(">>>"):
            block = fenced(block, "pycon")
        elif block.startswith("    "):
            block = fenced(inspect.cleandoc(f"\n{block}"), "text")
        blocks.append(block)
    return "\n\n".join(blocks)
