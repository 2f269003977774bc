"""A Sphinx extension that lists each section's words for `theme/static/search.js`.

Sphinx's own search finds whole pages, splits "4.10" and "A/A" apart, and has no excerpts on file://.
"""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from docutils import nodes
from IPython.core.latex_symbols import latex_symbols
from sphinx import addnodes
from sphinx.application import Sphinx

# The course comes first, then the library's reference, and then the manual.
TIERS = {"reference": 1, "manual": 2}
_SECTIONS = (nodes.section, addnodes.desc)
_WORDLESS = (nodes.system_message, addnodes.toctree, nodes.image, nodes.comment)
_SYMBOLS = {command: sign for command, sign in latex_symbols.items() if sign.isalpha()}
_SYMBOLS |= {r"\times": "×", r"\pm": "±", r"\approx": "≈", r"\text": ""}


def setup(app: Sphinx) -> dict[str, Any]:
    """Take the place of Sphinx's search."""
    app.connect("builder-inited", lambda app: setattr(app.builder, "search", False))
    app.connect("doctree-read", _read_page)
    app.connect("build-finished", _write_index)
    return {}


def _read_page(app: Sphinx, page: nodes.document) -> None:
    name, folds, sections = app.env.docname, 0, []

    def words(node: Any) -> Iterator[str]:
        nonlocal folds
        if isinstance(node, nodes.raw):  # what is folded away would spoil an exercise
            folds += node.astext().count("<details") - node.astext().count("</details>")
        elif isinstance(node, _SECTIONS):
            add(node)
        elif isinstance(node, nodes.math_block):
            yield "" if folds > 0 else "… "
        elif isinstance(node, nodes.Text | nodes.math):
            text = _plain(node.astext()) if isinstance(node, nodes.math) else node.astext()
            yield "" if folds > 0 else text
        elif not isinstance(node, _WORDLESS):
            for child in node.children:
                yield from words(child)
            yield "" if isinstance(node, nodes.Inline) else " "

    def add(node: Any) -> None:
        section = {"url": f"{quote(name)}.html", "tier": TIERS.get(name.partition("/")[0], 0)}
        anchors = node["ids"] or node[0]["ids"]
        if folds <= 0 and anchors:
            sections.append(section)
        heading, *body = (" ".join("".join(words(child)).split()) for child in node.children)
        if isinstance(node, addnodes.desc):
            heading = node[0].get("fullname", heading)
        section |= {"anchor": "".join(anchors[:1]), "heading": heading}
        section["text"] = " ".join(filter(None, body))

    list(words(page))
    # Sphinx keeps a page's metadata for as long as the page is unchanged.
    titled = [section | {"page": sections[0]["heading"]} for section in sections]
    app.env.metadata[name]["sections"] = titled


def _plain(tex: str) -> str:
    """A short formula as text. One that would be untrue without its typesetting is left out."""
    text = re.sub(r"\\[a-zA-Z]+", lambda command: _SYMBOLS.get(command[0], command[0]), tex)
    return "…" if re.search(r"\\[a-zA-Z]", text) else re.sub(r"\\[,;!]|[\\{}]", "", text)


def _write_index(app: Sphinx, error: Exception | None) -> None:
    if not error:
        pages = [app.env.metadata[name] for name in sorted(app.env.found_docs)]
        sections = [section for page in pages for section in page["sections"]]
        index = json.dumps(sections, separators=(",", ":"))
        (app.outdir / "searchindex.js").write_text(f"var abkitSections={index};")
