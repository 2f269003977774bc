"""What runs inside a notebook's kernel, to hand the site more than a notebook would show."""

import ast
import io
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from PIL import Image

from abkit.materials import PACKAGE, STUDENT_KIT
from abkit.site import cache

EXPLORER = "application/vnd.abkit.explorer+json"
VALUES = "application/vnd.abkit.values+json"
TABLE = "application/vnd.abkit.table+json"
MOST_FRAMES = 150
MOST_ROWS = 100_000
_NOT_RUN_ONCE = (
    *(ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.For, ast.While, ast.If, ast.IfExp, ast.Try),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)


class Frames(Protocol):
    """A module that turns a course's interactive figures into sliders over ready-made frames."""

    View: type
    """The type of the value that a cell ends with."""

    def describe(self, view: Any) -> dict[str, Any]:
        """Its `title` and `alt`, the `module` that draws it, its `controls`, and those `fixed`.

        A control has a `label`, its `stops` as text, the index `start`, and whether it is a `menu`.
        A fixed one is a label and a value.
        """

    def draw(self, view: Any) -> Iterable[tuple[bytes, str]]:
        """An image and a sentence for each setting, with the last control changing fastest."""


def start(notebook: str, module: str) -> None:
    """Have each explorer draw its frames. `notebook` changes with the notebook's code."""
    if module:
        frames: Any = import_module(module)
        shell: Any = get_ipython()
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type(frames.View, partial(_bundle, notebook, frames))


def _bundle(notebook: str, frames: Frames, view: object) -> dict[str, Any]:
    shown = frames.describe(view)
    count = math.prod(len(control["stops"]) for control in shown["controls"])
    if count > MOST_FRAMES:
        raise ValueError(
            f"the explorer “{shown['title']}” would take {count:,} frames, and a page has room"
            f" for {MOST_FRAMES}. Give its sliders fewer stops."
        )
    # The frames of abkit's own explorers outlast an edit to the notebook that shows them.
    packaged = Path(getattr(sys.modules[shown["module"]], "__file__", "")).is_relative_to(PACKAGE)
    version = cache.code_version(*STUDENT_KIT, "site/kernel.py") if packaged else notebook
    folder = cache.entry(shown, version, fill=partial(_save_frames, frames, view))
    start = 0
    for control in shown["controls"]:
        start = start * len(control["stops"]) + control["start"]
    drawn = json.loads((folder / "frames.json").read_bytes())
    return {EXPLORER: shown | drawn | {"frames": folder.name, "start": start}}


def _save_frames(frames: Frames, view: object, folder: Path) -> None:
    sentences = []
    for number, (content, sentence) in enumerate(frames.draw(view)):
        image = Image.open(io.BytesIO(content))
        (folder / f"{number}.webp").write_bytes(as_webp(image))
        sentences.append(sentence)
    (folder / "frames.json").write_text(json.dumps({"sentences": sentences, "size": image.size}))


def as_webp(image: Image.Image) -> bytes:
    """The same pixels, in half the size of a PNG or less."""
    image.save(content := io.BytesIO(), "webp", lossless=True, method=1, quality=25)
    return content.getvalue()


def hand_out(encoded: Mapping[str, bytes]) -> None:
    """Have `numbers` give these draws. The kernel never has an instructor's keys or secret."""
    from abkit.workbook import kit, variants

    def drawn(exercise: str, who: str) -> Mapping[str, Any] | None:
        return variants.decode(encoded[exercise]) if exercise in encoded else usual(exercise, who)

    usual, kit.drawn = kit.drawn, drawn


def show_values(asked: Mapping[str, str], namespace: Mapping[str, Any]) -> None:
    """Hand over each variable's value, or each function's result on its worked example."""
    from abkit.workbook.reading import call, example_arguments
    from abkit.workbook.values import spell, to_plain

    values = {}
    for name, example in asked.items():
        if example:
            values[f"{name}({example})"] = spell(call(namespace[name], example_arguments(example)))
        else:
            values[name] = spell(to_plain(namespace[name]))
    publish_display_data({VALUES: values})


def show_tables(names: Sequence[str], namespace: Mapping[str, Any]) -> None:
    """Hand over the data among these variables, for readers who use a spreadsheet.

    Arrays of one length are the columns of one table.
    """
    import numpy as np
    import pandas as pd

    from abkit.workbook.personal import Givens

    found = {name: namespace.get(name) for name in names}
    for name, value in list(found.items()):
        if isinstance(value, Givens):
            found |= {f"{name}.{given}": getattr(value, given) for given in dir(value)}
    tables: dict[str, pd.DataFrame] = {}
    columns: dict[int, dict[str, Any]] = {}
    for name, value in found.items():
        if isinstance(value, np.ndarray) and value.ndim == 1:
            columns.setdefault(len(value), {})[name] = value
        elif isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and value.ndim in (1, 2):
            tables[name] = pd.DataFrame(value)
    tables |= {", ".join(group): pd.DataFrame(group) for group in columns.values()}
    for name, table in tables.items():
        if len(table) <= MOST_ROWS:
            labelled = any(table.index.names) or table.index.dtype.kind != "i"
            csv = table.to_csv(index=labelled, lineterminator="\n")
            publish_display_data({TABLE: {"name": name, "rows": len(table), "csv": csv}})


def show_calls(code: str, library: Sequence[str], namespace: dict[str, Any]) -> None:
    """Hand over the result of each call that a solution, already run, makes to the `library`."""
    from pandas import DataFrame

    def calls(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Call):
            first, *attributes = ast.unparse(node.func).split(".")
            called = reduce(lambda o, a: getattr(o, a, None), attributes, namespace.get(first))
            if str(getattr(called, "__module__", "")).startswith(tuple(library)):
                yield ast.unparse(node)
                return
        if not isinstance(node, _NOT_RUN_ONCE):
            for child in ast.iter_child_nodes(node):
                yield from calls(child)

    shell: Any = get_ipython()
    values = {}
    for call in calls(ast.parse(shell.transform_cell(code))):
        if isinstance(result := eval(call, namespace), DataFrame):
            show_tables([call], {call: result})
        else:
            values[call] = repr(result)
    if values:
        publish_display_data({VALUES: values})
