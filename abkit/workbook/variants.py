"""A private exercise's numbers, drawn in advance and kept in a zip.

Each student on the roster has a variant of their own. Any other text gets one of the spares, so a
student who joins late needs no new handout.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from abkit.workbook import packing

SPARE = "spare-"


def entry_name(who: str) -> str:
    """What a student's variant is called in the zip, which does not list the class."""
    return hashlib.sha256(who.encode("utf-8", "replace")).hexdigest()[:16]


def read_variant(path: Path, who: str) -> dict[str, Any]:
    """The values that a text gets."""
    with zipfile.ZipFile(path) as variants:
        names, name = variants.namelist(), entry_name(who)
        if name not in names:
            spares = [other for other in names if other.startswith(SPARE)]
            name = spares[int(name, 16) % len(spares)]
        return decode(variants.read(name))


def visible(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that students see. A name that starts with `_` is for the key alone."""
    return {name: value for name, value in values.items() if not name.startswith("_")}


def encode(values: Mapping[str, Any]) -> bytes:
    """Numbers, text, lists, arrays and data frames: a line of JSON, and then any packed frames."""
    data = bytearray()
    line = json.dumps(dict(values), default=partial(_encode_one, data), separators=(",", ":"))
    return line.encode() + (b"\n" + data if data else b"")


def decode(content: bytes) -> dict[str, Any]:
    """The values that `encode` wrote."""
    line, _, data = content.partition(b"\n")
    return json.loads(line, object_hook=partial(_decode_one, data))


def _encode_one(data: bytearray, value: Any) -> Any:
    import pandas as pd

    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return {"$array": value.tolist()}
    if isinstance(value, pd.DataFrame):
        if packing.can_pack(value):
            return {"$packed": packing.pack(value, data)}
        return {"$frame": value.to_json(orient="table", double_precision=15, date_unit="us")}
    raise TypeError(f"a draw gives numbers, text, arrays or data frames, not {type(value)}")


def _decode_one(data: bytes, value: dict[str, Any]) -> Any:
    if "$packed" in value:
        return packing.unpack(value["$packed"], data)
    if "$frame" in value:
        import pandas as pd

        return pd.read_json(io.StringIO(value["$frame"]), orient="table")
    return np.array(value["$array"]) if "$array" in value else value
