"""What students' code can reach. Every file, socket and process that it tries is the test's own."""

import errno
import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from abkit.errors import UserError
from abkit.grading import confinement_proof, runners
from abkit.grading.forked import ForkRunner
from abkit.materials import MATERIALS, PACKAGE, READ_ONLY
from tests.grading.cells import errors_of
from tests.papers import Paper, code

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

PRELUDE = "import os, posix, resource, socket, sqlite3, subprocess\nfrom pathlib import Path"
# The kernel's own view of an ordinary user: another ID, and no capabilities after exec.
AS_ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"]
GIVEN = f"'../{READ_ONLY}/given'"
ON_WHAT_IS_GIVEN = {
    "write": f"open({GIVEN}, 'a')",
    "truncate": f"posix.truncate({GIVEN}, 0)",
    "truncate by reading": f"os.open({GIVEN}, os.O_RDONLY | os.O_TRUNC)",
    "truncate what is open": f"os.ftruncate(os.open({GIVEN}, os.O_RDONLY), 0)",
    "link": f"os.link({GIVEN}, 'linked')",
    "take": f"os.rename({GIVEN}, 'taken')",
    "add": f"open('../{READ_ONLY}/new', 'w')",
}
ORDINARY_WORK = {
    "read what is given": f"assert open({GIVEN}).read() == 'given'",
    "write over a file": "for text in ('first', 'ab'): Path('f').write_text(text)",
    "shorten it": "os.truncate('f', 1); assert Path('f').read_text() == 'a'",
    "copy it": "import shutil; shutil.copy2('f', 'copy')",
    "move it": "os.makedirs('d/e'); Path('f').rename('d/e/f'); assert not Path('f').exists()",
    "move its folder": "os.replace('d/e', 'e'); assert Path('e/f').read_text() == 'a' and not os.listdir('d')",
    "stop a program": "p = subprocess.Popen(['sleep', '600']); p.terminate(); assert p.wait(20) == -15",
    "use a process pool": "import multiprocessing as m\nwith m.Pool(2) as o: o.map(abs, [1, 2])",
}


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
            "read a packaged master": f"Path('{Paper().assignment.master_path}').read_text()",
            "read the course's master": f"Path('{course.assignment('2').master_path}').read_text()",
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
            "empty it with the real call": f"posix.truncate('{secret}', 0)",
            "empty it by opening it": f"os.open('{secret}', os.O_ACCMODE | os.O_TRUNC)",
            "empty it with a program": f"subprocess.run(['truncate', '-s0', '{secret}'], check=True)",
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


@pytest.mark.parametrize(
    ("call", "result", "cause"),
    [
        ("landlock_create_ruleset", errno.ENOSYS, "no Landlock"),
        ("landlock_restrict_self", 0, "was able to read a private file"),
    ],
    ids=["no Landlock", "a Landlock that does nothing"],
)
def test_a_kernel_that_cannot_confine_stops_the_command(course, tmp_path, call, result, cause):
    Paper().after("setup", f"open('{tmp_path}/ran', 'w')").hand_in(course.root, "ada")
    script = (
        "from abkit.grading.worker import seccomp as s\n"
        f"s.restrict([s.Rule(s.error({result}), {call!r})], otherwise=s.ALLOW)\n"
        "from abkit.cli import main; raise SystemExit(main(['grade']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=course.root, capture_output=True, text=True
    )
    assert done.returncode == 1 and cause in done.stderr and "--unconfined" in done.stderr
    assert not (course.root / "autograded").exists() and not (tmp_path / "ran").exists()


def test_every_attempt_of_the_proof_would_work_unconfined():
    with closing(ForkRunner(MATERIALS, confined=False)) as runner:
        failure = confinement_proof.prove_confinement(runner.scratch, runner.start)
    assert failure == f"a test process was able to {', '.join(confinement_proof._MUST_BE_REFUSED)}"


@pytest.mark.parametrize("abi", range(1, 7))
def test_each_landlock_refuses_the_same_and_allows_the_same(course, targets, abi):
    from abkit.grading.worker import landlock

    if abi > landlock.kernel_abi():
        pytest.skip("this kernel is older")
    with closing(ForkRunner(course.root, confined=True, abi=abi)) as runner:
        (runner.scratch / READ_ONLY / "given").write_text("given")
        attempts = targets | ON_WHAT_IS_GIVEN | ORDINARY_WORK
        errors = errors_of(runner, [PRELUDE, *attempts.values()])[1:]
        worked = {name for name, error in zip(attempts, errors, strict=True) if not error}
        assert worked == ORDINARY_WORK.keys()
        assert (runner.scratch / READ_ONLY / "given").read_text() == "given"
        # Only the first version refuses this, which shows that the version was forced.
        [moving] = errors_of(
            runner, ["import posix as p; p.mkdir('a'); p.mkdir('b'); p.rename('b', 'a/b')"]
        )
        assert bool(moving) == (abi == 1)


def test_the_grader_passes_on_no_signal_to_another_process():
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other,
        closing(ForkRunner(MATERIALS, confined=True, abi=1)) as runner,
    ):
        requests = [[other.pid, 9], [-other.pid, 0], [0, 0], [2**70, 0], "no", None]
        lines = "".join(f"{json.dumps({'signal': request})}\n" for request in requests).encode()
        assert errors_of(runner, [f"import os; os.kill.args[0].sendall({lines!r})"]) == [None]
    assert other.returncode == 0
