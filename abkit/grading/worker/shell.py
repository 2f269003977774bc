"""An IPython shell that stands in for a kernel, and keeps each cell's outputs in a list."""

import base64
import io
import re
import subprocess
import sys
import traceback
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from abkit.grading.worker.outputs import Outputs
from abkit.workbook.values import Raised

# Whatever might be a magic, a command, a question, a pasted prompt or an indented cell. IPython
# also empties a line of spaces, even inside a string.
_IPYTHON = re.compile(
    r"\A\s|^\s*([%?!,;/]|>>>|\.\.\.|In \[|\[\w+\] In)|=[\s\\]*[%!]|\?\s*(#.*)?$|^[ \t]+$",
    re.MULTILINE,
)
_ASSIGNS_OR_CALLS = re.compile(r"[\w.]+( = |\()")


def is_plain_python(source: str) -> bool:
    """Whether it surely has none of IPython's syntax. One line may be a magic without its sign."""
    is_code = "\n" in source.strip() or _ASSIGNS_OR_CALLS.match(source)
    return bool(is_code) and not _IPYTHON.search(source)


class Shell(InteractiveShell):
    """Use `Shell.start()`, then `run` for each cell."""

    outputs = Outputs(0)

    @classmethod
    def start(cls) -> "Shell":
        """The process's one shell."""
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain", "image/png"]
        return cls.instance(config=config, displayhook_class=_Hook, display_pub_class=_Publisher)

    def run(self, source: str, output_kb: float) -> tuple[list[Any], str | None]:
        """Run a cell. Gives its outputs, and the error that stopped it."""
        Shell.outputs = Outputs(output_kb)
        sys.stdout, sys.stderr = _STREAMS
        # With history on, IPython formats every error in full to store it.
        result = self.run_cell(source, store_history=False)
        error = result.error_before_exec or result.error_in_exec
        return Shell.outputs.kept, None if error is None else str(Raised.of(error))

    def transform_cell(self, raw_cell: str) -> str:
        """Leave plain Python as it is: a search for magics takes longer than most cells."""
        return raw_cell + "\n" if is_plain_python(raw_cell) else super().transform_cell(raw_cell)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile every cell one more time to find out."""
        may_await = "await" in raw_cell or "async" in raw_cell
        return may_await and super().should_run_async(raw_cell, **options)

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Show only the notebook's own lines. IPython's traceback takes longer than most cells."""
        error = sys.exception()
        frames = traceback.extract_tb(error.__traceback__ if error else None, limit=20)
        lines = [f"line {f.lineno}: {f.line}" for f in frames if "<ipython-input" in f.filename]
        last = str(Raised.of(error)) if error else ""
        self.outputs.add({"output_type": "error", "traceback": [*lines, last]})

    showsyntaxerror = showtraceback

    def system_piped(self, cmd: str) -> None:
        """Run `!command` on a pipe, as a confined process cannot open a terminal."""
        done = subprocess.run(self.var_expand(cmd, depth=1), shell=True, capture_output=True)
        print((done.stdout + done.stderr).decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = done.returncode

    system = system_piped

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no event loop to start."""


def _show(data: dict[str, Any]) -> None:
    png = data.get("image/png")
    shown = {"text/plain": data.get("text/plain", "")}
    if png:
        shown["image/png"] = base64.b64encode(png).decode() if isinstance(png, bytes) else png
    Shell.outputs.add({"output_type": "display_data", "data": shown})


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        _show(format_dict)


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *arguments: Any, **options: Any) -> None:
        _show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        Shell.outputs.add({"output_type": "stream", "name": self.name, "text": text})
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        pass


_STREAMS: Any = (_Stream("stdout"), _Stream("stderr"))
