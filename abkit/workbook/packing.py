"""A data frame of plain columns, as bytes that compress well and load quickly.

Each column becomes whole numbers: positions in a list of its distinct values, the steps of a column
that mostly rises, or else its own. They are stored one byte plane after another. Reading them runs
no code.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd


def can_pack(frame: "pd.DataFrame") -> bool:
    """Whether it has only named columns of numbers or text, with no gaps and a default index."""
    import pandas as pd

    return (
        len(frame) > 0
        and frame.index.name is None
        and frame.index.equals(pd.RangeIndex(len(frame)))
        and frame.columns.is_unique
        and frame.columns.name is None
        and frame.columns.inferred_type == "string"
        and all(str(kind) in ("int64", "float64", "bool", "str") for kind in frame.dtypes)
        and not any(column.hasnans for _, column in frame.items())
    )


def pack(frame: "pd.DataFrame", data: bytearray) -> dict[str, Any]:
    """Add the columns to `data`. Gives what `unpack` needs, which JSON can hold."""
    columns = {}
    for name, column in frame.items():
        about: dict[str, Any] = {}
        codes, distinct = column.factorize()
        whole = column.to_numpy() if column.dtype == "int64" and len(distinct) > 256 else codes
        if whole is codes:
            about["values"] = distinct.tolist()
        elif np.mean(whole[1:] >= whole[:-1]) > 0.9:
            whole, about["first"] = np.diff(whole, prepend=whole[0]), int(whole[0])
        used = np.flatnonzero(_planes(np.bitwise_or.reduce(whole, keepdims=True))).tolist()
        columns[name] = about | {"planes": used, "at": len(data)}
        planes = _planes(whole)
        data += b"".join(planes[plane].tobytes() for plane in used)
    return {"rows": len(frame), "columns": columns}


def _planes(whole: NDArray[Any]) -> NDArray[np.uint8]:
    """A row for each of the numbers' eight bytes, the least significant first."""
    return np.ascontiguousarray(whole, "<i8").view(np.uint8).reshape(-1, 8).T


def unpack(packed: dict[str, Any], data: bytes) -> "pd.DataFrame":
    """The frame that `pack` was given."""
    import pandas as pd

    rows, columns = packed["rows"], {}
    for name, about in packed["columns"].items():
        used = about["planes"]
        whole = np.zeros(rows, "<i8")
        stored = np.frombuffer(data, np.uint8, rows * len(used), about["at"])
        _planes(whole)[used] = stored.reshape(len(used), rows)
        if "first" in about:
            whole = about["first"] + whole.cumsum()
        columns[name] = pd.Index(about["values"]).take(whole) if "values" in about else whole
    return pd.DataFrame(columns, copy=False)
