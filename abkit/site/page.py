"""A page in the making: its text, the files that go with it, and a cell's outputs as blocks."""

import base64
import hashlib
import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from abkit.explorers.definition import HEIGHT, WIDTH
from abkit.site import cache
from abkit.site.kernel import EXPLORER, TABLE, VALUES
from abkit.site.markup import piece, title_of

CREDITS = "reference/credits"
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


@dataclass
class Page:
    """`name` is its path in the site, with no suffix. Its links start from `source`.

    `label` stands for it in the menu, where its title would not do.
    """

    name: str
    source: Path | None = None
    blocks: list[str] = field(default_factory=list)
    files: dict[str, bytes | Path] = field(default_factory=dict)
    label: str = ""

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
                blocks.append(piece("printed", text=_COLOURS.sub("", printed).rstrip()))
            printed = ""
            if "ename" in output:
                blocks.append(piece("printed", text=f"{output['ename']}: {output['evalue']}"))
            elif output.get("data"):
                blocks.append(self._display(output["data"], output["metadata"]))
        return blocks

    def _display(self, data: dict[str, Any], metadata: dict[str, Any]) -> str:
        if EXPLORER in data:
            return self.explorer(data[EXPLORER])
        if VALUES in data:
            return piece("values", values=data[VALUES])
        if TABLE in data:
            return self._download(**data[TABLE])
        if "text/html" in data:
            return piece("rich", html=data["text/html"])
        if "text/markdown" in data:
            return data["text/markdown"]
        if "image/svg+xml" in data:
            data = {"image/svg+xml": base64.b64encode(data["image/svg+xml"].encode()).decode()}
        if kind := next((kind for kind in data if kind.startswith("image/")), None):
            alt = metadata.get(kind, {}).get("alt") or "The figure that the code above draws."
            return piece("figure", src=f"data:{kind};base64,{data[kind].strip()}", alt=alt)
        return piece("printed", text=data.get("text/plain", ""))

    def _download(self, name: str, rows: int, csv: str) -> str:
        # Named by its contents, so that two levels share one copy.
        file = f"data/{hashlib.sha256(csv.encode()).hexdigest()[:12]}/{name}.csv"
        self.files[file] = csv.encode()
        credits = self.path_to(f"{CREDITS}.html")
        return piece("download", href=self.path_to(file), name=name, rows=rows, credits=credits)

    def explorer(self, shown: dict[str, Any]) -> str:
        """An explorer's sliders over its frames."""
        folder = f"frames/{shown['frames']}"
        frames = cache.folder() / shown["frames"]
        os.utime(frames)  # in use, so it stays in the cache as long as its notebook's outputs do
        self.files |= {f"{folder}/{frame.name}": frame for frame in frames.glob("*.webp")}
        return piece("explorer", shown=shown, folder=self.path_to(folder), size=(WIDTH, HEIGHT))
