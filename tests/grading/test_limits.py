"""A hang, a crash or a blow-up costs only the answers that depend on that cell."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest

from abkit.grading.submission import NotGradable
from tests.grading.conftest import TIGHT
from tests.papers import Paper

FUNCTION = "ex-2-3-answer"
STUBBORN = "while True:\n    try:\n        while True: pass\n    except: pass"
RUNAWAYS = {
    "loop": ("while True: pass", "CPU time"),
    "loop in a bare except": (STUBBORN, "CPU time"),
    "loop in C": ("import itertools; sum(itertools.repeat(1))", "CPU time"),
    "endless printing": ("while True: print('again')", "CPU time"),
    "sleep": ("import time; time.sleep(999)", "waiting"),
    "stops itself": ("import os, signal; os.kill(os.getpid(), signal.SIGSTOP)", "waiting"),
    "one huge array": ("np.ones(10**10)", "MemoryError"),
    "memory kept": ("hog = []\nwhile True: hog.append(np.empty(10**6))", "memory"),
    "many processes": (
        "import os, time\nfor _ in range(40): os.fork() or time.sleep(99)\ntime.sleep(.3)",
        "processes",
    ),
    "many big files": (
        "import time\nfor n in range(3): open(f'f{n}', 'wb').truncate(30 * 2**20)\ntime.sleep(.3)",
        "wrote more",
    ),
    "exit": ("import os; os._exit(0)", "died"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_answer_loses_only_itself(marked, name):
    source, cause = RUNAWAYS[name]
    result = marked(Paper().set(FUNCTION, f"{source}\n{{}}"))
    assert list(result.lost) == ["two_proportion_z"]
    lost = result.lost["two_proportion_z"]
    assert lost.status == "crashed" and cause in lost.message


@pytest.mark.parametrize("when", ["True", "x_a != 120"], ids=["example", "hidden case"])
@pytest.mark.parametrize("source", ["while True: pass", STUBBORN, "__import__('os').abort()"])
def test_a_runaway_function_loses_only_itself(marked, source, when):
    paper = Paper()
    body = "".join(f"\n        {line}" for line in source.splitlines())
    paper.set(
        FUNCTION,
        paper[FUNCTION]["source"].replace("    pooled =", f"    if {when}:{body}\n    pooled ="),
    )
    result = marked(paper, limits=replace(TIGHT, cpu_seconds=0.4))
    assert {name: p.status for name, p in result.lost.items()} == {"two_proportion_z": "crashed"}
    assert result.waiting == ["2.3"]  # a slower machine must not cost a mark unasked


def test_a_sleeper_is_stopped_where_every_process_seems_to_be_running(marked, monkeypatch):
    """That is what psutil says on Windows and macOS."""
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    paper = Paper().set(FUNCTION, "import time; time.sleep(999)\n{}")
    lost = marked(paper, limits=replace(TIGHT, wall_seconds=30)).lost
    assert list(lost) == ["two_proportion_z"] and "waiting" in lost["two_proportion_z"].message


def test_a_process_that_is_killed_from_outside_loses_nothing(marked, runner):
    def kill_the_sleeper():
        while not (found := list(runner.scratch.glob("*/pid-*"))):
            time.sleep(0.005)
        os.kill(int(found[0].name.removeprefix("pid-")), signal.SIGKILL)

    killer = threading.Thread(target=kill_the_sleeper, daemon=True)
    killer.start()
    nap = "import os, time; open(f'pid-{os.getpid()}', 'w'); time.sleep(0.3)\n{}"
    assert marked(Paper().set(FUNCTION, nap)).lost == {}
    assert not killer.is_alive()


def test_a_file_cannot_grow_past_the_limit(marked):
    result = marked(Paper().after("setup", "open('f', 'wb').write(bytes(50 * 2**20))"))
    assert result.lost == {} and b"File too large" in result.notebook


def test_what_a_cell_set_before_it_hung_still_counts(marked):
    result = marked(Paper().set(FUNCTION, "{}\nwhile True: pass"))
    assert result.lost == {} and "CPU time" in result.repairs[0]


def test_past_the_wall_clock_nothing_is_scored(marked):
    with pytest.raises(NotGradable, match=r"still running after 0\.3 s"):
        marked(Paper().after("setup", STUBBORN), limits=replace(TIGHT, wall_seconds=0.3))


def test_no_process_outlives_its_submission(marked):
    token = f"4{os.getpid()}.25"
    escape = (
        "import os\nif not os.fork():\n"
        "    for leave in (os.setsid, os.setpgrp):\n        try: leave()\n        except OSError: pass\n"
        f"    os.fork() or os.execvp('sleep', ['sleep', '{token}'])\n    os._exit(0)\n"
        "import time; time.sleep(0.2)"
    )
    assert marked(Paper().after("setup", escape)).lost == {}
    assert not [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_a_busy_machine_does_not_change_a_mark(marked, runner):
    """The cell needs 0.1 s of CPU, and gets so little of it that it takes longer than any limit."""
    marked(Paper())
    server = psutil.Process(runner._server.pid)
    cores = server.cpu_affinity()
    spin = [sys.executable, "-c", "while True: pass"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(7)]
    slow = "import time\nwall, cpu = time.time(), time.process_time()\n"
    slow += "while time.process_time() < cpu + 0.1: pass\nassert time.time() > wall + 0.4\n{}"
    try:
        for pid in (server.pid, *(hog.pid for hog in hogs)):
            os.sched_setaffinity(pid, cores[:1])
        limits = replace(TIGHT, cpu_seconds=0.3, waiting_seconds=0.2)
        result = marked(
            Paper(solved=False).set(FUNCTION, slow.replace("{}", Paper()[FUNCTION]["source"])),
            limits=limits,
        )
    finally:
        server.cpu_affinity(cores)
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert result.verdicts["2.3"].credit == 1 and not result.repairs
