"""What the grader needs from a process that runs a notebook, and the surroundings it gets."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import psutil

from abkit.limits import Limits
from abkit.materials import PACKAGE, library_folders

if TYPE_CHECKING:
    from abkit.grading.worker.steps import Step


class Died(Exception):
    """The process ended, or made no sense, in the middle of a step."""


class Process(Protocol):
    """One run of one notebook."""

    def send(self, steps: Sequence["Step"]) -> None:
        """Queue steps."""

    def receive(self, seconds: float) -> Any:
        """The next step's report, or None if it is still running after `seconds`."""

    def interrupt(self) -> None:
        """Do what Jupyter's stop button does."""

    def family(self) -> list[psutil.Process]:
        """The process and all that it started."""

    def close(self) -> None:
        """End the whole family."""


class Runner(Protocol):
    """Starts processes, each in a folder under `scratch`."""

    scratch: Path

    def preload(self, modules: Sequence[str], numbers: Path | None = None) -> None:
        """Name the modules that notebooks import, and the folder of their draws, to load once."""

    def start(self, folder: Path, limits: Limits) -> Process:
        """A fresh process."""

    def close(self) -> None:
        """Stop, and remove `scratch`."""


def clean_environment(scratch: Path) -> dict[str, str]:
    """Environment variables for students' code: none of the instructor's but where things are."""
    places = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "MPLCONFIGDIR", "SYSTEMROOT")
    libraries = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {name: os.environ[name] for name in (*places, *libraries) if name in os.environ} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *library_folders()]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONBREAKPOINT": "0",
        "USER": "student",
        "IPYTHONDIR": str(scratch),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "ABKIT_EXPLORERS": "off",
        "PIP_NO_INDEX": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "2",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # large arrays then take fewer page faults
    }
