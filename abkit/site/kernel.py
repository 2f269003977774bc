"""What runs inside a notebook's kernel, to hand the site more than a notebook would show."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from abkit.site import cache

if TYPE_CHECKING:
    from abkit.explorers.definition import Explorer, View

EXPLORER = "application/vnd.abkit.explorer+json"
VALUES = "application/vnd.abkit.values+json"
TABLE = "application/vnd.abkit.table+json"
MOST_FRAMES = 150
MOST_ROWS = 100_000
DRAWING_CODE = ("stats", "simulate", "data", "explorers", "site/kernel.py")


def start(notebook: str) -> None:
    """Have each explorer draw its frames. `notebook` changes with the notebook's code."""
    shell: Any = get_ipython()
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type_by_name("abkit.explorers.definition", "View", partial(_bundle, notebook))


def _bundle(notebook: str, view: "View") -> dict[str, Any]:
    from abkit.explorers import ALL

    controls = view.explorer.controls
    opened = {name: replace(controls[name], start=value) for name, value in view.values.items()}
    explorer = replace(view.explorer, controls=opened)
    defined_in = "" if view.explorer in ALL.values() else notebook
    key = (explorer.name, dict(view.values), defined_in, cache.code_version(*DRAWING_CODE))
    frames = cache.entry(*key, fill=partial(_draw, explorer))
    sliders = [
        {
            "label": controls[name].label,
            "stops": [controls[name].text(stop) for stop in stops],
            "start": stops.index(view.values[name]),
            "menu": isinstance(stops[0], str),
        }
        for name, stops in explorer.site.items()
    ]
    fixed = {name: value for name, value in view.values.items() if name not in explorer.site}
    return {
        EXPLORER: {
            "name": explorer.name,
            "frames": frames.name,
            "title": explorer.title,
            "alt": explorer.alt,
            "sliders": sliders,
            "fixed": [[controls[name].label, controls[name].text(v)] for name, v in fixed.items()],
            "start": explorer.site_values().index({n: view.values[n] for n in explorer.site}),
            "sentences": json.loads((frames / "sentences.json").read_bytes()),
        }
    }


def _draw(explorer: "Explorer", folder: Path) -> None:
    from PIL import Image

    every = explorer.site_values()
    if len(every) > MOST_FRAMES:
        raise ValueError(
            f"the explorer {explorer.name} would take {len(every):,} frames, and a page has room"
            f" for {MOST_FRAMES}. Thin its sliders with `site=`."
        )
    sentences = []
    for number, values in enumerate(every):
        frame = explorer.render(**values)
        image = Image.open(io.BytesIO(frame.image))
        image.save(folder / f"{number}.webp", lossless=True, method=1, quality=25)  # half the size
        sentences.append(frame.sentence)
    (folder / "sentences.json").write_text(json.dumps(sentences))


def show_values(asked: Mapping[str, str], namespace: Mapping[str, Any]) -> None:
    """Hand over each variable's value, or each function's result on its worked example."""
    from abkit.workbook.answers import call, example_arguments
    from abkit.workbook.plain import spell, to_plain

    values = {}
    for name, example in asked.items():
        if example:
            values[f"{name}({example})"] = spell(call(namespace[name], example_arguments(example)))
        else:
            values[name] = spell(to_plain(namespace[name]))
    publish_display_data({VALUES: values})


def show_tables(names: Sequence[str], namespace: Mapping[str, Any]) -> None:
    """Hand over the data frames among these variables, for readers who use a spreadsheet."""
    from pandas import DataFrame

    from abkit.workbook.personal import Givens

    found = {name: namespace.get(name) for name in names}
    for name, value in list(found.items()):
        if isinstance(value, Givens):
            found |= {f"{name}.{given}": getattr(value, given) for given in dir(value)}
    for name, value in found.items():
        if isinstance(value, DataFrame) and len(value) <= MOST_ROWS:
            csv = value.to_csv(index=any(value.index.names), lineterminator="\n")
            publish_display_data({TABLE: {"name": name, "rows": len(value), "csv": csv}})
