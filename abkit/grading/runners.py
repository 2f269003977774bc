"""Choose how notebooks are run. This imports nothing heavy, so the choice can be made first."""

import os
import sys
from contextlib import AbstractContextManager, closing
from pathlib import Path

from abkit.errors import UserError
from abkit.grading.forked import ForkRunner, cannot_start
from abkit.grading.process import Runner


def open_runner(course_root: Path, *, unconfined: bool = False) -> AbstractContextManager[Runner]:
    """The confined fork server, unless told otherwise. With no fork, a kernel for each notebook."""
    if not unconfined and sys.platform != "linux":
        raise UserError(cannot_start(f"this is {sys.platform}", confined=True))
    if hasattr(os, "fork"):
        return closing(ForkRunner(course_root, confined=not unconfined))
    from abkit.grading.kernel import KernelRunner

    return closing(KernelRunner())
