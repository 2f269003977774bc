"""Markdown as HTML that cannot act in a browser. Math becomes MathML, which needs no script."""

import base64
import re
import secrets
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from abkit.grading.pictures import LINK, PATH

# Markdown is slow on some odd texts. Past this length, which no answer needs, it is shown as typed.
MOST_MARKDOWN_CHARACTERS = 20_000
SAFE_TAGS = """
    p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 div span table thead tbody tr
    th td math mrow mi mn mo mtext mspace ms msub msup msubsup mfrac msqrt mroot mover munder
    munderover mstyle mtable mtr mtd mpadded menclose
"""
SAFE_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "width", "start"}
_PLACE = f"picture{secrets.token_hex(8)}n"  # no text can hold it


def markdown_html(text: str, address: Callable[[str], str | None] = lambda path: None) -> Markup:
    """The text as it was typed, line for line. Its tags and links stay text.

    `address` gives the URL of a picture from its path, or None if there is no such picture.
    """
    images: list[str] = []

    def set_aside(link: re.Match[str]) -> str:
        if (url := address(link[2])) is None:
            return link[0]
        tag = Markup('<img src="{}" alt="{}" style="max-width:100%">')
        images.append(tag.format(url, link[1] or "A pasted picture"))
        return f"{_PLACE}{len(images) - 1}n"

    text = LINK.sub(set_aside, text)
    if len(text) > MOST_MARKDOWN_CHARACTERS:
        page = f'<pre style="white-space:pre-wrap">{escape(text)}</pre>'
    else:
        page = _renderer()(text)
    return Markup(re.sub(rf"{_PLACE}(\d+)n", lambda place: images[int(place[1])], page))


def data_url(path: str, content: bytes) -> str:
    """A picture's address in a page that stands alone."""
    return f"data:image/{path.rpartition('.')[2]};base64,{base64.b64encode(content).decode()}"


def picture_in(folder: Path, path: str) -> str | None:
    """The same for one of a graded folder's pictures. No other path is opened."""
    is_there = PATH.fullmatch(path) and (folder / path).is_file()
    return data_url(path, (folder / path).read_bytes()) if is_there else None


@cache
def _renderer() -> Callable[[str], str]:
    import nh3
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("js-default", {"breaks": True})
    markdown.disable(["link", "image", "autolink", "reference"])
    # Pandoc's rule, under which "$12 and a click $0.05" is money and not math.
    rule = {"allow_space": False, "allow_digits": False}
    markdown.use(dollarmath_plugin, renderer=_math, allow_labels=False, double_inline=True, **rule)
    cleaner = nh3.Cleaner(tags=set(SAFE_TAGS.split()), attributes={"*": SAFE_ATTRIBUTES})
    # An answer is shown in the graded notebook, and again in its feedback.
    return lru_cache(1024)(lambda text: cleaner.clean(markdown.render(text)))


def _math(tex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert

    try:
        return convert(tex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter has no base class for its errors
        return f"<code>{escape(tex)}</code>"
