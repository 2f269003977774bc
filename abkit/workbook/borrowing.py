"""Notice an answer that comes from abkit's own keys or library."""

import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

_IMPORTS_KEYS = re.compile(r"(?m)^[^#\n]*\babkit(\.| import [\w, (]*\b)(exercises|curriculum)\b")
UNWATCHED = "the watch was switched off"


def may_use_keys(source: str) -> bool:
    """A quick test, for whether `uses_keys` could be true."""
    return sys.modules.get("abkit.exercises") is not None or "abkit" in source


def uses_keys(source: str, namespace: Mapping[str, Any]) -> bool:
    """Whether a cell imports the keys, or uses something that came from them."""
    code = re.sub(r"#.*", "", source)
    used = [namespace[word] for word in set(re.findall(r"\w+", code)) & namespace.keys()]
    homes = [
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in used
    ]
    imported = any(str(home).startswith(("abkit.exercises", "abkit.curriculum")) for home in homes)
    return imported or _IMPORTS_KEYS.search(source) is not None


@contextmanager
def watching_for_abkit(may_call: Sequence[str], caller: Callable[..., Any]) -> Iterator[list[str]]:
    """Yield a list that fills with the abkit modules that `caller` reaches, and may not."""
    borrowed: list[str] = []
    allowed = ("abkit.workbook", "abkit.grading", "abkit.data", *may_call)

    def on_call(frame: FrameType, event: str, argument: object) -> None:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith("abkit.") and not module.startswith(allowed):
            callers = (f.f_globals.get("__name__") or "" for f in _callers(frame, caller))
            importing_or_allowed = ("importlib", *may_call)
            if not any(name.startswith(importing_or_allowed) for name in callers):
                borrowed.append(module)

    before, before_in_threads = sys.gettrace(), threading.gettrace()
    sys.settrace(on_call)
    threading.settrace(on_call)
    try:
        yield borrowed
    finally:
        if sys.gettrace() is not on_call:
            borrowed.append(UNWATCHED)
        sys.settrace(before)
        threading.settrace(before_in_threads)


def _callers(frame: FrameType, outermost: Callable[..., Any]) -> Iterator[FrameType]:
    while frame.f_back and frame.f_code is not outermost.__code__:
        frame = frame.f_back
        yield frame
