"""A lesson as reveal.js slides, through nbconvert, with the outputs that the site shows."""

import sys
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert import SlidesExporter
from nbformat import NotebookNode, read
from nbformat.v4 import new_code_cell, new_notebook

from abkit.errors import UserError
from abkit.exercises.cells import Cell
from abkit.materials import find_lesson, lessons
from abkit.site.book import THEME, mathjax
from abkit.site.contents import read_cells
from abkit.site.lessons import lesson_words, only_draws
from abkit.site.links import without_links
from abkit.site.markup import piece_html
from abkit.site.page import Page
from abkit.site.publish import check_folder, publish
from abkit.site.running import Outputs, run_all, run_lesson
from abkit.site.settings import read_settings

MANIFEST = ".abkit-slides.json"
TEMPLATES = Path(__file__).with_name("templates")
_REVEAL = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")


def _formula(tex: str, options: dict[str, Any]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


# As on the site. nbconvert's own Markdown would let MathJax pair the dollar signs of two prices.
_MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])
_MARKDOWN.use(dollarmath_plugin, double_inline=True, renderer=_formula)


def build(root: Path, output: Path, wanted: str | None) -> list[Path]:
    """Write the slides, and give each lesson's file. Other lessons' slides in `output` stay."""
    check_folder(output, root, MANIFEST)
    frames = read_settings(root).frames
    notebooks = {path: read_cells(path) for path in _choose(root, wanted)}
    runs = run_all(partial(run_lesson, path, cells, frames) for path, cells in notebooks.items())
    reveal = Path(str(files("sphinx_revealjs") / "_static" / "revealjs"))
    made: dict[str, bytes | Path] = {f"_static/reveal/{name}": reveal / name for name in _REVEAL}
    made |= {"_static/explorers.js": THEME / "static" / "explorers.js", **mathjax()}
    made |= {f"_static/{name}": TEMPLATES / name for name in ("slides.css", "slides.js")}
    for (path, cells), outputs in zip(notebooks.items(), runs, strict=True):
        made |= _deck(path, cells, outputs)
    publish(made, output, MANIFEST, keep=wanted is not None)
    return [output / f"{path.stem}.html" for path in notebooks]


def _choose(root: Path, wanted: str | None) -> list[Path]:
    every = lessons(root)
    if not every:
        raise UserError(f"{root / 'course'} has no lessons.")
    if wanted is None:
        return list(every.values())
    name = Path(wanted).name.removesuffix(".ipynb")
    if path := every.get(name) or find_lesson(root, name):
        return [path]
    raise UserError(f"No lesson is called {wanted!r}. There are: {', '.join(every)}.")


def _deck(path: Path, cells: list[Cell], outputs: Outputs) -> dict[str, bytes | Path]:
    """The files of one lesson's slides."""
    page = Page(path.stem, path, [cell.source for cell in cells[:1]], piece=_html_piece)
    kinds = [raw.metadata.get("slideshow", {}).get("slide_type") for raw in read(path, 4).cells]
    if not any(kinds):
        print(f"{path.name} sets no slide types, so each heading starts a slide.", file=sys.stderr)
        kinds = ["slide" if c.kind == "markdown" and c.source[:1] == "#" else "" for c in cells]
    shown = []
    for place, (cell, kind) in enumerate(zip(cells, kinds, strict=True)):
        if kind != "skip" and cell.kind != "raw":
            shown.append(_slide_cell(cell, outputs.get(place, []), page))
            shown[-1].metadata.slideshow = {"slide_type": kind or "-"}
    if all(cell.metadata.slideshow["slide_type"] == "notes" for cell in shown):
        raise UserError(f"{path.name} has no cell to show: each is a note, or is skipped.")
    exporter = SlidesExporter(template_file=str(TEMPLATES / "slides.html.j2"))
    html, _ = exporter.from_notebook_node(new_notebook(cells=shown, metadata={"title": page.title}))
    return page.files | {f"{path.stem}.html": html.encode()}


def _slide_cell(cell: Cell, outputs: list[Any], page: Page) -> NotebookNode:
    """The code to show, with the cell's text or outputs as HTML in its metadata."""
    assert page.source
    if cell.kind == "markdown":
        code, blocks = "", [without_links(lesson_words(cell.source), page.source)]
    else:
        code = "" if only_draws(cell.source, outputs) else cell.source
        blocks = page.outputs(outputs)
    html = (block if isinstance(block, Markup) else _MARKDOWN.render(block) for block in blocks)
    return new_code_cell(code, metadata={"html": "".join(html)})


def _html_piece(name: str, /, **values: Any) -> str:
    return Markup(piece_html(name, **values))
