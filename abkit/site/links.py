"""Turn links between the course's files into links between the site's pages."""

import base64
import mimetypes
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from abkit.site.page import Page

# Code is matched first, so that what looks like a link in it is passed over.
_LINK = re.compile(
    r"^[ \t]*(?P<fence>`{3,})[\s\S]*?^[ \t]*(?P=fence)|`[^`\n]+`"
    r"|(?P<image>!?)\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?![a-z]+:|/)(?P<path>[^()#\s]+)(?P<anchor>#[^()\s]*)?(?P<title> \"[^\"]*\")?\)",
    re.MULTILINE,
)


def linked_texts(pages: Sequence[Page], root: Path) -> dict[str, str]:
    """Each page's text. A link to a file that the site lacks becomes plain words."""
    by_file = {page.source.resolve(): page.name for page in pages if page.source}
    by_file[(root / "README.md").resolve()] = "index"
    # A notebook is also in release/ and in a workbook, under the same name.
    notebooks = {
        (_is_lesson(path), path.name): name
        for path, name in by_file.items()
        if path.suffix == ".ipynb"
    }
    by_name = {page.name: page for page in pages}
    manual = (root / "course" / "manual").resolve()
    by_file[manual] = "manual"

    def relink(source: Path, link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        target = _target(source, link)
        if name := by_file.get(target) or notebooks.get((_is_lesson(target), target.name)):
            return f"[{link['text']}]({_address(by_name.get(name), name, link['anchor'] or '')})"
        if not target.exists() and (link["image"] or target.is_relative_to(manual.parent)):
            print(f"{source.name}: WARNING: {link['path']} does not exist.", file=sys.stderr)
        return _unlinked(source, link)

    return {
        page.name: _LINK.sub(partial(relink, page.source), page.text) if page.source else page.text
        for page in pages
    }


def without_links(text: str, source: Path) -> str:
    """The text with its images written into it, and its links to other files as plain words."""
    return _LINK.sub(lambda link: _unlinked(source, link) if link["path"] else link[0], text)


def _address(page: Page | None, name: str, anchor: str) -> str:
    """JupyterLab's anchor for an exercise's cell leads to the exercise, if the page shows it."""
    cell = anchor.removeprefix("#cell-id=")
    if cell == anchor:
        return f"/{quote(name)}.md{anchor}"
    return f"#{cell}" if page and f"({cell})=" in page.blocks else f"/{quote(name)}.md"


def _is_lesson(path: Path) -> bool:
    """A lesson and its assignment may have one file name."""
    return path.parent.name in ("course", "lessons")


def _target(source: Path, link: re.Match[str]) -> Path:
    return (source.parent / unquote(link["path"])).resolve()


def _unlinked(source: Path, link: re.Match[str]) -> str:
    target = _target(source, link)
    kind = mimetypes.guess_type(target)[0] or ""
    if link["image"] and kind.startswith("image/") and target.is_file():
        data = base64.b64encode(target.read_bytes()).decode()
        return f"![{link['text']}](data:{kind};base64,{data})"
    return link["text"]
