"""Personal numbers for level 2."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice

DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {}
