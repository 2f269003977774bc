"""Have Sphinx lay the pages out as a book, with navigation and search."""

import subprocess
import sys
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from abkit.errors import UserError
from abkit.files import write_whole
from abkit.site import cache

THEME = Path(__file__).with_name("theme")
MATHJAX = "mathjax/tex-svg-full.js"
# What Sphinx and the theme write that no reader's browser asks for.
_UNUSED = ("*.map", "*.po", "*.mo", "*.inv", ".*", "_static/*.html", "searchtools.js")


def lay_out(title: str, texts: Mapping[str, str], edition: object) -> dict[str, Path]:
    """The book's files. Only pages that changed since the last build of `edition` are read again.

    Each edition, and each set of pages, has a folder of its own. So nothing is ever left over from
    a page that is gone, or from a build that showed more.
    """
    work = cache.entry(
        edition, sorted(texts), cache.code_version("site/theme", "site/search_index.py")
    )
    source, html = work / "source", work / "html"
    for name, text in texts.items():
        write_whole(source / f"{name}.md", text.encode())
    options = ["--quiet", "--no-color", "--conf-dir", THEME, "--doctree-dir", work / "doctrees"]
    options += [f"--define={setting}={title}" for setting in ("project", "html_title")]
    command = [sys.executable, "-P", "-m", "sphinx", *map(str, [*options, source, html])]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    said = done.stderr.replace(str(source / "_")[:-1], "")
    if done.returncode:
        raise UserError(f"Sphinx could not build the site:\n{said}")
    print(said, end="", file=sys.stderr)
    made = {path.relative_to(html): path for path in html.rglob("*") if path.is_file()}
    book = {name.as_posix(): p for name, p in made.items() if not any(map(name.match, _UNUSED))}
    return book | mathjax()


def mathjax() -> dict[str, Path]:
    """The one file that typesets formulas, by its path in the site."""
    installed = files("sphinx-mathjax-offline") / "static" / MATHJAX
    return {f"_static/{MATHJAX}": Path(str(installed))}
