"""What several commands need."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from abkit.course import Course

Arguments = argparse.Namespace
# Takes the command's function, and "optional" or "required" if it names an assignment.
AddCommand = Callable[..., argparse.ArgumentParser]


def up_to(most: float, kind: type = int) -> Callable[[str], float]:
    """An argument's type: a number above 0, and at most `most`."""

    def number(text: str) -> float:
        if not 0 < kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be above 0 and at most {most:,}")
        return kind(text)

    return number


def say(lines: Iterable[str]) -> None:
    """Print lines that may hold a user's text."""
    from abkit.classroom.wording import printable

    print(*map(printable, lines), sep="\n")


def course_folder() -> Path:
    """The course folder that the command was run in."""
    from abkit.materials import course_root

    return course_root(Path.cwd())


def this_course() -> "Course":
    """The course that the command was run in."""
    from abkit.course import Course

    return Course(course_folder())


def cores() -> int:
    """How many processors this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
