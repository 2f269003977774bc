"""Load modules and public draws in the fork server, so that no fork has to."""

import gc
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import numpy as np

from abkit.grading.worker.shell import Shell
from abkit.materials import STUDENT_KIT
from abkit.workbook import kit

# A library's first calls load or compile something, which every fork would otherwise repeat.
_FIRST_CALLS = {
    "numpy.random": "import numpy as np\nnp.random.default_rng(0).random()\n1 / 0",
    "abkit.workbook": """
import pkgutil, zipfile
from abkit.workbook import draws, forms, reading
draws.StableGenerator("").random()
reading.collect_function(forms.Field("f", "", "function", example="1"), {"f": lambda x: x}, ())
""",
    "scipy.stats": """
from scipy import stats
stats.norm.ppf(stats.norm.sf(1)), stats.chisquare([1, 2])
""",
    "pandas": """
import pandas as pd
frame = pd.DataFrame({"a": [1, 1], "b": [0.5, 1.5], "c": ["x", "y"]})
frame.groupby("c").b.agg(["sum", "mean"]), frame.query("a > 0"), pd.crosstab(frame.a, frame.c)
frame
""",
    "matplotlib.pyplot": "import matplotlib_inline.backend_inline",
}


def preload(modules: Sequence[str], shell: Shell, numbers: str | None = None) -> None:
    """Import and warm up those that can be. One that fails here fails again in the notebook."""
    gc.disable()
    for name in modules:
        package, _, rest = name.partition(".")
        if package == "abkit" and rest.partition(".")[0] not in STUDENT_KIT:
            continue  # it may hold a key
        with suppress(Exception, SystemExit):
            module = import_module(name)
            if package == "abkit" and hasattr(module, "warm_up"):
                module.warm_up()
    for source in Path(numbers).glob("*.py") if numbers else ():
        with suppress(Exception):
            kit.public_draw(source)
    for library in sorted(_FIRST_CALLS.keys() & sys.modules.keys()):
        shell.run(_FIRST_CALLS.pop(library), 1)
    shell.reset()
    np.random.seed(0)  # noqa: NPY002 - so that a notebook with no seed gets the same mark each time
    gc.freeze()  # so that a child's collector does not touch, and so copy, the shared pages
    gc.enable()
