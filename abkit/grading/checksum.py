"""nbgrader's checksum of a cell. Its own takes a second to import; a test holds this one to it."""

import hashlib
from typing import Any


def checksum(source: str, kind: str, about: dict[str, Any]) -> str:
    """`about` is the cell's `nbgrader` metadata."""
    graded, solution = about.get("grade", False), about.get("solution", False)
    locked = not solution and (graded or about.get("locked", False))
    points = [float(about["points"])] if graded else []
    text = "".join(map(str, [source, kind, graded, solution, locked, about["grade_id"], *points]))
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
