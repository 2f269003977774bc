"""What draws each personal exercise's givens. Nothing here solves one."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice
from abkit.workbook.givens import level1, level2, level3, level4, level5

DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {
    **level1.DRAWS,
    **level2.DRAWS,
    **level3.DRAWS,
    **level4.DRAWS,
    **level5.DRAWS,
}
