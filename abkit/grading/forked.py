"""The grader's end of the fork server."""

import json
import os
import pickle
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from abkit.errors import UserError
from abkit.grading.confinement_proof import prove_confinement
from abkit.grading.process import Died, clean_environment
from abkit.limits import Limits
from abkit.materials import READ_ONLY

if TYPE_CHECKING:
    from abkit.grading.worker.steps import Step

MOST_REPORT_BYTES = 16 * 2**20


class ForkRunner:
    """Starts the server at once, so that it warms up while the grader does."""

    def __init__(self, course_root: Path, *, confined: bool, abi: int | None = None) -> None:
        """`abi` holds Landlock to an older version than the kernel's, so that it can be tested."""
        self._folder = tempfile.TemporaryDirectory(prefix="abkit-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name).resolve()
        (self.scratch / READ_ONLY).mkdir()
        self._confined, self._lock = confined, threading.Lock()
        self._unproven, self._proving = confined, threading.Lock()
        self._greeting: dict[str, str] | None = None
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        secrets = [str(course_root), str(Path.home())]
        settings = {
            "confined": confined,
            "abi": abi,
            "scratch": str(self.scratch),
            "secrets": secrets,
        }
        command = [sys.executable, "-P", "-m", "abkit.grading.worker.server"]
        with theirs:
            self._server = subprocess.Popen(
                [*command, str(theirs.fileno()), json.dumps(settings)],
                pass_fds=[theirs.fileno()],
                env=clean_environment(self.scratch) | _matplotlib_settings(self.scratch),
                cwd=self.scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def preload(self, modules: Sequence[str], numbers: Path | None = None) -> None:
        """Have the server load these before its next fork. This does not wait for it."""
        request = {"preload": list(modules), "numbers": numbers and str(numbers)}
        with self._lock, suppress(OSError):  # `start` says why a server has stopped
            self._control.sendall(json.dumps(request).encode())

    def start(self, folder: Path, limits: Limits) -> "ForkedProcess":
        """A fresh fork. There is none until one has shown that confinement holds."""
        with self._proving:
            if self._unproven and (failure := prove_confinement(self.scratch, self._fork)):
                raise UserError(cannot_start(failure, confined=True))
            self._unproven = False
        return self._fork(folder, limits)

    def _fork(self, folder: Path, limits: Limits) -> "ForkedProcess":
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self.ask({"scratch": str(folder), "limits": vars(limits)}, theirs.fileno())["pid"]
        return ForkedProcess(self, pid, ours)

    def ask(self, request: dict[str, Any], *sockets: int) -> Any:
        """One exchange with the server."""
        with self._lock:
            try:
                if self._greeting is None:
                    self._greeting = dict(json.loads(self._control.recv(65536)))
                if error := self._greeting.get("error"):
                    raise UserError(cannot_start(error, confined=self._confined))
                socket.send_fds(self._control, [json.dumps(request).encode()], sockets)
                return json.loads(self._control.recv(65536))
            except (OSError, ValueError) as error:
                raise UserError("The process that runs notebooks stopped. Grade again.") from error

    def close(self) -> None:
        """Stop the server, which ends whatever is still running."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if self._greeting is None:
            self._server.kill()
        self._server.wait()
        self._control.close()
        with suppress(RecursionError):  # a notebook may have nested its folders very deeply
            self._folder.cleanup()


def _matplotlib_settings(scratch: Path) -> dict[str, str]:
    """Give Matplotlib a folder that it can read, with the list of fonts that is slow to rebuild."""
    (folder := scratch / READ_ONLY / "matplotlib").mkdir()
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    for fonts in Path(os.environ.get("MPLCONFIGDIR") or caches / "matplotlib").glob("font*.json"):
        shutil.copy(fonts, folder)
    return {"MPLCONFIGDIR": str(folder)}


def cannot_start(cause: str, *, confined: bool) -> str:
    """Why grading stops, and the ways on."""
    if not confined:
        return f"The process that runs notebooks could not start ({cause})."
    return (
        f"Students' code cannot be confined here ({cause}). That needs Linux 5.13 or later, with"
        " Landlock and libseccomp. To run it with all your own rights instead, pass --unconfined."
    )


class ForkedProcess:
    """One child of the server. Steps go to it pickled; only JSON comes back."""

    def __init__(self, runner: ForkRunner, pid: int, channel: socket.socket) -> None:
        self._runner, self._pid, self._channel = runner, pid, channel
        self._unsent, self._unread = memoryview(b""), bytearray()
        if channel.recv(3, socket.MSG_WAITALL) != b"{}\n":
            self.close()
            raise UserError("A process for a notebook could not be set up. Check the [limits].")
        channel.setblocking(False)

    def send(self, steps: Sequence["Step"]) -> None:
        """Queue steps. They are written as the child reads them, so it cannot stall the grader."""
        self._unsent = memoryview(pickle.dumps(list(steps)))

    def receive(self, seconds: float) -> Any:
        """The next step's report, or None if it is still running."""
        try:
            while (end := self._unread.find(b"\n")) < 0:
                if not self._exchange(seconds):
                    return None
            report = json.loads(self._unread[:end])
        except (OSError, ValueError, RecursionError) as error:
            raise Died from error
        del self._unread[: end + 1]
        if isinstance(report, dict) and "signal" in report:
            self._pass_on(report["signal"])
            return None
        return report if isinstance(report, dict) else {}

    def _pass_on(self, request: Any) -> None:
        """Signal one of its own processes for it, as before Linux 6.12 it cannot."""
        with suppress(OSError, TypeError, ValueError, OverflowError):
            pid, number = request
            if os.getpgid(pid) == self._pid:
                os.kill(pid, number)

    def _exchange(self, seconds: float) -> bool:
        """Move some bytes. False means that it is time to look at the process again."""
        poll = select.poll()
        poll.register(self._channel, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        ready = sum(events for _, events in poll.poll(seconds * 1000))
        if ready & select.POLLOUT:
            self._unsent = self._unsent[self._channel.send(self._unsent) :]
            return True
        if not ready:
            return False
        chunk = self._channel.recv(65536)
        self._unread += chunk
        if not chunk or len(self._unread) > MOST_REPORT_BYTES:
            raise Died
        return b"\n" in chunk

    def interrupt(self) -> None:
        """Send SIGINT."""
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGINT)

    def family(self) -> list[psutil.Process]:
        """Its process group, which a confined process cannot leave."""
        members = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self._pid:
                    members.append(psutil.Process(pid))
        return members

    def close(self) -> None:
        """Have the server kill the group, and wait for that."""
        with self._channel:
            self._runner.ask({"end": self._pid})
