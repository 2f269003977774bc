"""The fork server: import the libraries once, then fork a fresh process for each submission.

A fork inherits memory, so this process never holds a key or anyone's work. The grader sends it
only sockets and what to preload, and talks to each child over its socket.
"""

import ctypes
import gc
import json
import mmap
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from abkit.grading.worker import child, confine, landlock, stand_ins, steps
from abkit.grading.worker.preload import preload
from abkit.grading.worker.shell import Shell
from abkit.limits import Limits
from abkit.workbook import cell_log

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    """Arguments: the control socket's number, and the settings as JSON."""
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = json.loads(sys.argv[2])
    memory_use = os.open("/proc/self/statm", os.O_RDONLY)  # /proc is closed once it is confined
    try:
        abi = (
            min(landlock.kernel_abi(), settings["abi"] or landlock.NEWEST)
            if settings["confined"]
            else None
        )
        shell = _start(settings, abi)
    except Exception as error:
        control.sendall(json.dumps({"error": f"{type(error).__name__}: {error}"}).encode())
        while control.recv(65536):  # closing with a request unread would lose that message
            pass
        return
    running: set[int] = set()
    try:
        control.sendall(b"{}")
        while (message := socket.recv_fds(control, 65536, 1))[0]:
            request, sockets = json.loads(message[0]), message[1]
            if "preload" in request:
                preload(request["preload"], shell, request["numbers"])
                continue
            if "end" in request:
                running.remove(request["end"])
                _end(request["end"])
                reply = {}
            else:
                in_use = int(os.pread(memory_use, 100, 0).split()[0]) * mmap.PAGESIZE
                if (pid := os.fork()) == 0:
                    control.close()
                    os.close(memory_use)
                    _be_child(sockets[0], shell, in_use, request, abi)
                with suppress(OSError):  # whichever of the two gets there first
                    os.setpgid(pid, pid)
                os.close(sockets[0])
                running.add(pid)
                reply = {"pid": pid}
            control.sendall(json.dumps(reply).encode())
    finally:  # the grader has gone, perhaps killed
        for pid in running:
            _end(pid)
        shutil.rmtree(settings["scratch"], ignore_errors=True)
        os._exit(0)


def _start(settings: dict[str, Any], abi: int | None) -> Shell:
    gc.disable()
    shell = Shell.start()
    steps.prepare(shell)
    cell_log.start()
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    os.nice(5)  # the grader has to stay ahead of what it watches
    if abi:
        stand_ins.use_unnamed_semaphores()
        confine.confine_server(Path(settings["scratch"]), [*map(Path, settings["secrets"])], abi)
    preload(["numpy.random"], shell)
    return shell


def _be_child(fd: int, shell: Shell, in_use: int, request: dict[str, Any], abi: int | None) -> None:
    try:
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        scratch, limits = Path(request["scratch"]), Limits(**request["limits"])
        child.limit_memory(in_use, limits)
        channel = socket.socket(fileno=fd)
        channel.set_inheritable(False)
        if abi:
            confine.confine_submission(scratch, abi)
            stand_ins.make_up_for_old_landlock(abi, channel)
        channel.sendall(b"{}\n")
        child.serve(channel, shell, scratch, limits)
    finally:
        os._exit(1)


def _end(pid: int) -> None:
    """Kill a submission's whole process group, and wait until all of it is gone."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


if __name__ == "__main__":
    main()
