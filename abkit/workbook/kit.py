"""Where a notebook's calls get their facts: from the keys, or from what came with the student kit.

A kit has `forms.json`, and for each personal exercise either its public draw (`ID.py`) or its
variants (`ID.zip`).
"""

import importlib
import importlib.util
import runpy
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from abkit.workbook.draws import Draw, public_values
from abkit.workbook.forms import Form, load_forms
from abkit.workbook.variants import read_variant

FORMS = "forms.json"
# The grader points its own process at another folder.
folder = Path(__file__).with_name("handed_out")


def keys_package() -> ModuleType | None:
    """`abkit.exercises`, which the student kit lacks."""
    name = "abkit.exercises"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def forms() -> dict[str, Form]:
    """What each exercise asks for."""
    if keys := keys_package():
        return {name: key.form for name, key in keys.local_keys().items()}
    return load_forms((folder / FORMS).read_bytes())


def drawn(exercise: str, who: str) -> Mapping[str, Any] | None:
    """The values that a text draws, or None if the exercise is not personal."""
    if keys := keys_package():
        key = keys.local_keys().get(exercise)
        return key.drawn(who) if key and key.personal else None
    if (variants := folder / f"{exercise}.zip").is_file():
        return read_variant(variants, who)
    if (source := folder / f"{exercise}.py").is_file():
        return public_values(public_draw(source), exercise, who)
    return None


@cache
def public_draw(source: Path) -> Draw:
    """The draw in a file that was handed out."""
    return runpy.run_path(str(source))["DRAW"]
