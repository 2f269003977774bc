"""A page in the making: its text, the files that go with it, and a cell's outputs as blocks."""

import base64
import hashlib
import io
import os
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from PIL import Image

from abkit.files import zipped
from abkit.site import cache
from abkit.site.kernel import EXPLORER, TABLE, VALUES, as_webp
from abkit.site.markup import piece, title_of

ZIP_ABOVE = 250_000  # bytes
_IMAGES = {"image/svg+xml": "svg", "image/png": "webp", "image/jpeg": "jpg", "image/gif": "gif"}
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Page:
    """`name` is its path in the site, with no suffix. Its links start from `source`.

    `label` stands for it in the menu, where its title would not do. `credits` names the page
    that credits its data, and `piece` makes a block of one of the templates' macros.
    """

    name: str
    source: Path | None = None
    blocks: list[str] = field(default_factory=list)
    files: dict[str, bytes | Path] = field(default_factory=dict)
    label: str = ""
    credits: str = ""
    piece: Callable[..., str] = piece

    @property
    def title(self) -> str:
        """The heading that it opens with, or else its name."""
        return title_of("".join(self.blocks[:1]), posixpath.basename(self.name))

    @property
    def text(self) -> str:
        """The whole page."""
        heading = [] if title_of("".join(self.blocks[:1]), "") else [f"# {self.title}"]
        return "\n\n".join([*heading, *self.blocks]) + "\n"

    def path_to(self, name: str) -> str:
        """The way from this page to another file of the site."""
        return posixpath.relpath(f"/{name}", posixpath.dirname(f"/{self.name}"))

    def outputs(self, outputs: list[Any]) -> list[str]:
        """A cell's outputs. Text that arrived in several writes is one block."""
        blocks, printed = [], ""
        ended: list[Any] = [*outputs, {}]
        for output in ended:
            if output.get("output_type") == "stream":
                printed += output["text"]
                continue
            if printed.strip():
                blocks.append(self.piece("printed", text=_COLOURS.sub("", printed).rstrip()))
            printed = ""
            if "ename" in output:
                blocks.append(self.piece("printed", text=f"{output['ename']}: {output['evalue']}"))
            elif output.get("data"):
                blocks.append(self._display(output["data"], output["metadata"]))
        return blocks

    def _display(self, data: dict[str, Any], metadata: dict[str, Any]) -> str:
        if EXPLORER in data:
            return self._explorer(data[EXPLORER])
        if VALUES in data:
            return self.piece("values", values=data[VALUES])
        if TABLE in data:
            return self._download(**data[TABLE])
        if alt := picture_alt(data):
            return self._figure("image/png", data["image/png"], alt)
        if "text/html" in data:
            return self.piece("rich", html=data["text/html"])
        if text := data.get("text/markdown") or data.get("text/latex"):
            return text
        if kind := next((kind for kind in _IMAGES if kind in data), None):
            alt = metadata.get(kind, {}).get("alt") or "The figure that the code above draws."
            return self._figure(kind, data[kind], alt)
        return self.piece("printed", text=data.get("text/plain", ""))

    def _figure(self, kind: str, text: str, alt: str) -> str:
        content = text.encode() if kind == "image/svg+xml" else base64.b64decode(text)
        file, size = f"figures/{_digest(content)}.{_IMAGES[kind]}", None
        if kind == "image/png":
            image = Image.open(io.BytesIO(content))
            content, size = as_webp(image), image.size
        self.files[file] = content
        return self.piece("figure", src=self.path_to(file), alt=alt, size=size)

    def _download(self, name: str, rows: int, csv: str) -> str:
        content, stem = csv.encode(), re.sub(r"[^\w.]+", "-", name).strip("-")[:80]
        file = f"data/{_digest(content)}/{stem}.csv"
        if len(content) > ZIP_ABOVE:
            file, content = f"{file}.zip", zipped({f"{stem}.csv": content})
        self.files[file] = content
        credits = self.credits and self.path_to(f"{self.credits}.html")
        href = self.path_to(file)
        return self.piece("download", href=href, name=name, rows=rows, credits=credits)

    def _explorer(self, shown: dict[str, Any]) -> str:
        folder = f"frames/{shown['frames']}"
        frames = cache.folder() / shown["frames"]
        os.utime(frames)  # in use, so it stays in the cache as long as its notebook's outputs do
        self.files |= {f"{folder}/{frame.name}": frame for frame in frames.glob("*.webp")}
        return self.piece("explorer", shown=shown, folder=self.path_to(folder))


def picture_alt(data: dict[str, Any]) -> str:
    """The alt text of an output that is one picture, whose HTML is there to describe it."""
    if "image/png" not in data or "text/html" not in data:
        return ""
    image = BeautifulSoup(data["text/html"], "html.parser").img
    return str(image.get("alt", "")) if image else ""


def _digest(content: bytes) -> str:
    """Files are named by their contents, so that two pages share one copy."""
    return hashlib.sha256(content).hexdigest()[:12]
