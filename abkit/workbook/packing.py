"""A data frame of plain columns, as bytes that compress well and load quickly.

Each column becomes whole numbers: positions in a list of its distinct values, the steps of a column
that mostly rises, or else its own. They are stored one byte plane after another. Reading them runs
no code.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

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
        and not frame.isna().any(axis=None)
    )


def pack(frame: "pd.DataFrame", data: bytearray) -> dict[str, Any]:
    """Add the columns to `data`. Gives what `unpack` needs, which JSON can hold."""
    columns = {}
    for name, column in frame.items():
        about: dict[str, Any] = {}
        whole, (codes, distinct) = column.to_numpy(), column.factorize()
        if whole.dtype != np.int64 or len(distinct) <= 256:
            whole, about["values"] = codes.astype(np.int64), distinct.tolist()
        elif np.mean(whole[1:] >= whole[:-1]) > 0.9:
            whole, about["first"] = np.diff(whole, prepend=whole[0]), int(whole[0])
        planes = whole.astype("<i8").view(np.uint8).reshape(-1, 8).T
        used = np.flatnonzero(planes.any(axis=1))
        columns[name] = about | {"planes": used.tolist(), "at": len(data)}
        data += planes[used].tobytes()
    return {"rows": len(frame), "columns": columns}


def unpack(packed: dict[str, Any], data: bytes) -> "pd.DataFrame":
    """The frame that `pack` was given."""
    import pandas as pd

    rows, columns = packed["rows"], {}
    for name, about in packed["columns"].items():
        used = about["planes"]
        planes = np.zeros((rows, 8), np.uint8)
        stored = np.frombuffer(data, np.uint8, rows * len(used), about["at"])
        planes[:, used] = stored.reshape(len(used), rows).T
        whole = planes.view("<i8").ravel()
        if "first" in about:
            whole = about["first"] + whole.cumsum()
        columns[name] = pd.Index(about["values"]).take(whole) if "values" in about else whole
    return pd.DataFrame(columns)
