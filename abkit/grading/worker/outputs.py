"""A cell's outputs, cut to a limit and to forms that cannot hold a script: text and PNG."""

import re
from typing import Any

CUT_NOTE = "\n[The rest of this cell's output was cut.]\n"
MOST_OUTPUTS = 200
MOST_IMAGE_CHARACTERS = 2_000_000
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


class Outputs:
    """Collects one cell's outputs. What is added may be any plain data whatever."""

    def __init__(self, output_kb: float) -> None:
        self.kept: list[Any] = []
        self._text_room = int(output_kb * 1000)
        self._image_room = MOST_IMAGE_CHARACTERS
        self._cut = False

    def add(self, output: Any) -> None:
        """Keep what there is room for."""
        match output:
            case {"output_type": "error", "traceback": list(lines)} if not self._has("error"):
                lines = [str(line)[:500] for line in lines[-30:]]
                self.kept.append(
                    {"output_type": "error", "ename": "Error", "evalue": "", "traceback": lines}
                )
            case _ if self._cut:
                pass
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                self._add_text(name, text)
            case {"data": {"image/png": str(png)}} if self._fits(png):
                self._image_room -= len(png)
                data = {"image/png": png, "text/plain": "A figure"}
                self.kept.append({"output_type": "display_data", "data": data, "metadata": {}})
            case {"data": {"text/plain": str(text)}}:
                self._add_text("stdout", text + "\n")

    def _has(self, kind: str) -> bool:
        return any(output["output_type"] == kind for output in self.kept)

    def _fits(self, png: str) -> bool:
        room = len(png) <= self._image_room and len(self.kept) < MOST_OUTPUTS
        return room and _BASE64.fullmatch(png) is not None

    def _add_text(self, name: str, text: str) -> None:
        if len(text) > self._text_room or len(self.kept) >= MOST_OUTPUTS:
            text, self._cut = text[: self._text_room] + CUT_NOTE, True
        self._text_room -= len(text)
        if self.kept and self.kept[-1].get("name") == name:
            self.kept[-1]["text"] += text
        else:
            self.kept.append({"output_type": "stream", "name": name, "text": text})
