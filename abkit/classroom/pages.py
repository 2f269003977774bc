"""Offline pages. Whatever a person wrote is escaped or cleaned, and math needs no script."""

from functools import cache
from typing import Any

import jinja2
import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from abkit.classroom.wording import points
from abkit.workbook.panel import COLOURS, SIGNS, message_html

# Markdown is slow on some odd texts. Past this length, which no answer needs, it is shown as typed.
MOST_MARKDOWN_CHARACTERS = 20_000
_TAGS = """
    p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 div span table thead tbody tr
    th td math mrow mi mn mo mtext mspace ms msub msup msubsup mfrac msqrt mroot mover munder
    munderover mstyle mtable mtr mtd mpadded menclose
"""
_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "width", "start"}
_CLEANER = nh3.Cleaner(tags=set(_TAGS.split()), attributes={"*": _ATTRIBUTES})


def _math(tex: str, options: dict[str, Any]) -> str:
    try:
        return convert(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter has no base class for its errors
        return f"<code>{escape(tex)}</code>"


_MARKDOWN = MarkdownIt("js-default").disable(["link", "image"])
_MARKDOWN.use(dollarmath_plugin, renderer=_math, allow_labels=False, double_inline=True)


def markdown_html(text: str) -> Markup:
    """Markdown as HTML with MathML. Tags, links and images in it stay text."""
    if len(text) > MOST_MARKDOWN_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(_CLEANER.clean(_MARKDOWN.render(text)))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("abkit.classroom"),
        autoescape=jinja2.select_autoescape(disabled_extensions=["md.j2"], default=True),
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "markdown": markdown_html,
        "message": lambda text: Markup(message_html(text)),
        "points": points,
    }
    templates.globals |= {"COLOURS": COLOURS, "SIGNS": SIGNS}
    return templates


def render(template: str, **values: Any) -> bytes:
    """A page from `templates/`."""
    return _templates().get_template(template).render(values).encode("utf-8", "replace")
