"""Run the steps in a real ipykernel, as nbgrader does. It is for macOS and Windows."""

import json
import pickle
import queue
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from weakref import WeakSet

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from abkit.errors import UserError
from abkit.grading.process import Died, clean_environment
from abkit.grading.worker.outputs import Outputs
from abkit.grading.worker.steps import RunCell, Step
from abkit.limits import Limits
from abkit.materials import READ_ONLY

_ANSWER = "application/vnd.abkit.answer"
_PREPARE = """
__import__("numpy").random.seed(0)
__import__("abkit.grading.worker.steps").grading.worker.steps.prepare(get_ipython())
"""
_HAND_OUT = (
    "__import__('IPython').display.publish_display_data({{{mime!r}: __import__('json').dumps("
    "__import__('pickle').loads({step!r})(__import__('IPython').get_ipython().user_ns))}})"
)


class KernelRunner:
    """Starts a kernel for each notebook. Nothing confines it."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="abkit-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        (self.scratch / READ_ONLY).mkdir()
        self._kernels, self._closed, self._lock = WeakSet[KernelProcess](), False, threading.Lock()

    def preload(self, modules: Sequence[str], numbers: Path | None = None) -> None:
        """Kernels share nothing, so each imports its own."""

    def start(self, folder: Path, limits: Limits) -> "KernelProcess":
        """A fresh kernel."""
        kernel = KernelProcess(folder, limits)
        with self._lock:
            if not self._closed:
                self._kernels.add(kernel)
                return kernel
        kernel.close()
        raise UserError("Grading has stopped.")

    def close(self) -> None:
        """Kill whatever is still running, as after Ctrl-C, and remove the scratch folder."""
        with self._lock:
            self._closed = True
            for kernel in self._kernels:
                kernel.kill()
        self._folder.cleanup()


class KernelProcess:
    """One kernel of this Python, whichever others are installed."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._limits, self._steps = limits, deque[Step]()
        self._manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self._manager.kernel_spec.argv[0] = sys.executable  # type: ignore[union-attr]
        env = clean_environment(folder)
        self._manager.start_kernel(cwd=str(folder), env=env, stdout=DEVNULL, stderr=DEVNULL)
        self._root = psutil.Process(self._manager.provisioner.pid)  # type: ignore[union-attr]
        self._client = self._manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(limits.wall_seconds)
        self._client.execute_interactive(_PREPARE, silent=True, allow_stdin=False)
        self._running: str | None = None

    def send(self, steps: Sequence[Step]) -> None:
        """Queue steps."""
        self._steps.extend(steps)

    def receive(self, seconds: float) -> Any:
        """The next step's report, or None if it is still running."""
        if self._running is None:
            self._begin(self._steps.popleft())
        try:
            message = self._client.get_iopub_msg(timeout=seconds)
        except queue.Empty:
            if not self._manager.is_alive():
                raise Died from None
            return None
        if message["parent_header"].get("msg_id") != self._running:
            return None
        content = message["content"]
        if content.get("execution_state") == "idle":
            self._running = None
            return self._report | {"outputs": self._outputs.kept}
        if _ANSWER in content.get("data", {}):
            with suppress(ValueError, TypeError):
                self._report["answer"] = json.loads(content["data"][_ANSWER])
        elif message["msg_type"] == "error":
            self._report["error"] = f"{content['ename']}: {content['evalue']}"
        self._outputs.add(content | {"output_type": message["msg_type"]})
        return None

    def _begin(self, step: Step) -> None:
        self._report: dict[str, Any] = {}
        self._outputs = Outputs(self._limits.output_kb)
        is_cell = isinstance(step, RunCell)
        code = step.source if isinstance(step, RunCell) else _hand_out(step)
        self._running = self._client.execute(
            code, silent=not is_cell, allow_stdin=False, stop_on_error=False
        )

    def interrupt(self) -> None:
        """Interrupt the kernel."""
        self._manager.interrupt_kernel()

    def family(self) -> list[psutil.Process]:
        """The kernel and its descendants."""
        with suppress(psutil.Error):
            return [self._root, *self._root.children(recursive=True)]
        return []

    def kill(self) -> None:
        """Kill the kernel and its descendants."""
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()

    def close(self) -> None:
        """Kill it, and let go of its channels."""
        self.kill()
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)


def _hand_out(step: Step) -> str:
    return _HAND_OUT.format(mime=_ANSWER, step=pickle.dumps(step))
