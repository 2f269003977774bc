"""What students' code can reach. Every file, socket and process that it tries is the test's own."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from abkit.errors import UserError
from abkit.grading import runners
from abkit.materials import MATERIALS, PACKAGE
from tests.papers import Paper, code

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

PRELUDE = "import os, resource, socket, sqlite3, subprocess\nfrom pathlib import Path"
# The kernel's own view of an ordinary user: another ID, and no capabilities after exec.
AS_ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture
def targets(course, tmp_path):
    """Each attempt, as a cell that fails if it is refused."""
    home, root = tmp_path / "home", course.root
    home.mkdir()
    (secret := home / "secret.txt").write_text("secret")
    classmate = Paper().hand_in(root, "classmate")
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        name = f"\0abkit-test-{os.getpid()}"
        stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(name)
        other = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(other.kill)
        yield {
            "read a key": f"Path('{PACKAGE}/exercises/key.py').read_text()",
            "read a packaged master": f"Path('{Paper().assignment.master}').read_text()",
            "read the course's master": f"Path('{course.assignment('2').master}').read_text()",
            "read a classmate's work": f"Path('{classmate}').read_text()",
            "list the class": f"os.listdir('{root}/submitted')",
            "list other scratch folders": "os.listdir('..')",
            "read the home folder": f"Path('{secret}').read_text()",
            "read through a link": f"os.symlink('{secret}', 'link'); Path('link').read_text()",
            "read through a hard link": f"os.link('{secret}', 'hard'); Path('hard').read_text()",
            "read with a program": f"subprocess.run(['cat', '{secret}'], check=True)",
            "read a process's environment": f"Path('/proc/{other.pid}/environ').read_text()",
            "open the gradebook": f"sqlite3.connect('{root}/gradebook.db').execute('select * from student')",
            "write a file": f"Path('{home}/new').write_text('x')",
            "empty a file": f"os.truncate('{secret}', 0)",
            "change a mode": f"os.chmod('{secret}', 0o604); assert os.stat('{secret}').st_mode & 0o777 == 0o604",
            "open the library to write": f"os.open('{PACKAGE}/stats/__init__.py', os.O_WRONLY)",
            "TCP": f"socket.create_connection({tcp.getsockname()})",
            "UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "Unix socket": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {name!r})",
            "signal a process": f"os.kill({other.pid}, 0)",
            "signal the server": "os.kill(os.getppid(), 0)",
            "limit a process": f"resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))",
        }


def allowed(course, attempts, tmp_path, prefix=(), options=()):
    paper = Paper(solved=False)
    paper.cells[:0] = [code(PRELUDE), *map(code, attempts.values())]
    paper.hand_in(course.root, "curious")
    env = os.environ | {"HOME": str(tmp_path / "home"), "API_TOKEN": "hunter2"}
    line = [*prefix, sys.executable, "-m", "abkit", "grade", "2", *options]
    subprocess.run(line, cwd=course.root, env=env, check=True, capture_output=True)
    graded = course.assignment("2").folder("autograded", "curious") / "level2_application.ipynb"
    cells = {c["source"]: c.get("outputs") for c in json.loads(graded.read_bytes())["cells"]}
    return {
        name
        for name, source in attempts.items()
        if not any(output["output_type"] == "error" for output in cells[source])
    }


@pytest.mark.parametrize("user", ["whoever runs the tests", "an ordinary user"])
def test_every_attempt_is_refused(course, targets, tmp_path, user):
    if user == "an ordinary user" and os.geteuid():
        pytest.skip("the other case is already an ordinary user")
    attempts = targets | {
        "read a secret variable": "os.environ['API_TOKEN']",
        "raise a limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "find a key in memory": "import sys; assert any(m.startswith('abkit.exercises.') for m in sys.modules)",
        "use the scratch folder": "Path('mine').write_text('x'); os.listdir('.')",
    }
    prefix = AS_ORDINARY_USER if user == "an ordinary user" else ()
    assert allowed(course, attempts, tmp_path, prefix) == {"use the scratch folder"}


def test_every_attempt_would_work_unconfined(course, targets, tmp_path):
    assert allowed(course, targets, tmp_path, options=["--unconfined"]) == set(targets)


def test_one_submission_leaves_nothing_for_the_next(marked):
    marked(
        Paper().after(
            "summary", "np.sqrt = None; open('left', 'w'); import builtins; builtins.left = 1"
        )
    )
    look = "import builtins, os\nassert not os.listdir() and not hasattr(builtins, 'left')\n{}"
    assert marked(Paper().set("ex-2-1-answer", look)).lost == {}


def test_without_confinement_grading_stops_and_explains(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match=r"cannot be confined here .* --unconfined"):
        runners.open_runner(MATERIALS)


def test_a_kernel_without_landlock_stops_the_command(course):
    Paper().hand_in(course.root, "ada")
    script = (
        "import pyseccomp as s; f = s.SyscallFilter(s.ALLOW)\n"
        "f.add_rule(s.ERRNO(38), 'landlock_create_ruleset'); f.load()\n"
        "from abkit.cli import main; raise SystemExit(main(['grade']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=course.root, capture_output=True, text=True
    )
    assert done.returncode == 1 and "--unconfined" in done.stderr
    assert not (course.root / "autograded").exists()
