"""Pictures in Markdown: pasted in, written inline, or in a file beside the notebook.

Each is kept as a file that is named by its content. None is decoded here, and only kinds that
cannot hold a script are kept.
"""

import base64
import binascii
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

# How a picture stands in a text, once it has been taken out.
PATH = re.compile(r"pictures/[0-9a-f]{16}\.(png|jpeg|gif|webp)")
LINK = re.compile(rf"!\[([^\]\n]{{0,200}})\]\(({PATH.pattern})\)")
_SIGNATURES = {
    "png": re.compile(rb"\x89PNG\r\n"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_PICTURE = re.compile(
    r"""!\[(?P<alt>[^\]\n]{0,200})\]\(<?(?P<link>(?:[^()"<>\n]|\(\d{1,3}\))++)>?(?:"[^"\n]{0,200}")?\)"""
    r"""|<img\s[^<>]{0,200}?src=["'](?P<src>[^"'<>]++)["'][^<>]{0,200}>"""
)


class Pictures(dict[str, bytes]):
    """Pictures, by their paths beside the graded notebook."""

    def take_from(self, text: str, attachments: Any, files: Mapping[Path, bytes]) -> str:
        """The text with each picture that can be found made into a `LINK`. Others stay as typed."""

        def take(found: re.Match[str]) -> str:
            target = (found["link"] or found["src"]).strip()
            if path := self.add(_content(target, attachments, files)):
                return f"![{found['alt'] or ''}]({path})"
            return "[a picture that cannot be shown]" if target.startswith("data:") else found[0]

        return _PICTURE.sub(take, text) if "![" in text or "<img" in text else text

    def add(self, content: bytes) -> str | None:
        """Keep a picture, and give its path. None if it is not one."""
        for kind, signature in _SIGNATURES.items():
            if signature.match(content):
                path = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}.{kind}"
                self[path] = content
                return path
        return None


def _content(target: str, attachments: Any, files: Mapping[Path, bytes]) -> bytes:
    try:
        if target.startswith("data:"):
            return base64.b64decode(target.partition(",")[2])
        if (name := target.removeprefix("attachment:")) != target:
            bundle = attachments.get(name) or attachments[unquote(name)]
            return base64.b64decode("".join(next(iter(bundle.values()))))
        return files[Path(unquote(target))]
    except (AttributeError, LookupError, StopIteration, TypeError, ValueError, binascii.Error):
        return b""
