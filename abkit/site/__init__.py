"""The self-study site: a static book, made from the lessons, the masters and the keys."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from abkit.errors import UserError

__all__ = ["build_site"]

_EXTRA = ("myst_parser", "sphinx_book_theme", "sphinx-mathjax-offline", "nbclient", "platformdirs")


def build_site(
    root: Path, output: Path, *, without_solutions: Sequence[str], own_exercises: bool
) -> Path:
    """Build the site of the course in `root`. Gives its front page.

    `without_solutions` names levels by number or by folder. With `own_exercises`, what an
    instructor added or changed is published too.
    """
    if not all(map(find_spec, _EXTRA)):
        raise UserError(
            "The site needs abkit's `site` extra. In the folder that you installed abkit from, run:"
            ' pip install ".[site]"'
        )
    from abkit.site.build import build

    return build(root, output, without_solutions, own_exercises)
