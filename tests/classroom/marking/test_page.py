"""The marking page in a browser: `abkit mark` itself, on loopback, on a small made-up class."""

import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe

from abkit.grading.result import digest
from tests.classroom import term
from tests.classroom.marking import made_up_course
from tests.classroom.marking.made_up_course import ANSWERS, CHECK, PROSE, grade, hand_in, stored
from tests.classroom.plugin.test_hub import free_ports
from tests.conftest import need


class Server:
    """`abkit mark`, in the working folder."""

    def __init__(self):
        self.port = 0
        self.start()

    def start(self):
        command = [sys.executable, "-m", "abkit", "mark", "--no-browser", f"--port={self.port}"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        found = re.search(r"(http://127.0.0.1:(\d+))/mark/\?(\S+)", self.process.stdout.readline())
        self.origin, self.port, self.token = found.groups()

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module")
def graded(tmp_path_factory, runner):
    return made_up_course.make(tmp_path_factory.mktemp("marking"), runner)


@pytest.fixture(scope="module")
def shared(graded, tmp_path_factory):
    with chdir(shutil.copytree(graded, tmp_path_factory.mktemp("served") / "course")):
        server = Server()
        yield server
        server.kill()


@pytest.fixture
def server(shared, graded):
    """The one server, with its course put back as it was."""
    for folder in ("submitted", "autograded"):
        shutil.copytree(graded / folder, folder, dirs_exist_ok=True)
    with closing(sqlite3.connect(graded / "gradebook.db")) as fresh, gradebook() as served:
        fresh.backup(served)
    return shared


def gradebook():
    return closing(sqlite3.connect("gradebook.db", isolation_level=None, timeout=60))


@contextmanager
def tab(browser, origin, **options):
    """A browser of its own, which must ask no other host for anything, and meet no fault."""
    with browser.new_context(viewport={"width": 1366, "height": 768}, **options) as context:
        context.set_default_timeout(60_000)
        page, faults = context.new_page(), []

        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        context.route(lambda url: not url.startswith(origin), refuse)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on("response", lambda reply: reply.status >= 500 and faults.append(reply.url))
        yield page
        assert not faults


@pytest.fixture
def page(browser, server):
    with tab(browser, server.origin) as opened:
        yield opened


def visit(page, server, student="", name="Kim", assignment="quiz", cell=PROSE):
    """Open a question, at a student's answer or at the first that is free."""
    page.goto("about:blank")
    answer = digest(assignment, student) if student else ""
    query = f"assignment={assignment}&cell={cell}&{server.token}"
    page.goto(f"{server.origin}/mark/question?{query}#{answer}")
    if page.evaluate("localStorage.getItem('abkit marker')") is None:
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
    return press(page, "")


def press(page, keys):
    for key in ["", *keys.split()]:
        if key:
            page.keyboard.press(key)
        page.locator("#page[aria-busy=false]").wait_for()
    return page


def text(page, part):
    return page.locator(f"#{part}").inner_text()


def test_marking_by_keyboard(page, server):
    keys = {"since a bare": "a", "I do": "0", "often": "2", "Both, with": "1", "says:": "1 2"}
    visit(page, server)
    assert "token" not in page.url and text(page, "progress") == "0 of 7 marked"
    assert "Tick a criterion first" in text(press(page, "Enter"), "problem")
    for _ in keys:
        answer = text(page, "answer")
        assert "Made-up" not in answer and "lift = " in answer
        press(page, next(own for words, own in keys.items() if words in answer) + " Enter")
    assert page.locator("#finished").is_visible() and text(page, "progress") == "7 of 7 marked"
    assert [stored(student) for student in ANSWERS] == [2, 0, 0, 1, 1, None, 2, 0]

    press(visit(page, server, "ada"), "i 2 c")
    assert "Ada Made-up" in text(page, "answer")
    page.keyboard.type("Give 1 reason.")
    press(visit(press(page, "Enter"), server, "bo"), "o 1 s Period 5 c ArrowDown Enter")
    assert [stored(student) for student in ("ada", "bo", "cy")] == [1, 0.5, 0]
    assert "Marked by Kim" in text(visit(page, server, "bo"), "standing")
    assert page.input_value("#comment") == "Give 1 reason." and page.input_value("#score") == "0.5"
    assert "Undid the mark on 1 answer" in text(press(page, "u"), "said") and stored("bo") == 0
    here = page.url
    assert press(page, "ArrowRight").url != here and press(page, "ArrowLeft")
    assert "I do" in text(page, "answer")


def test_a_waiting_exercise_code_and_a_task(page, server):
    visit(page, server, cell=CHECK)
    assert "it earns 8 of 8" in text(page, "answer") and "it earns 6 of 8" in text(page, "answer")
    press(page, "1 Enter")
    assert "[0, 1, 4]" in text(visit(page, server, "ada", "Kim", "ps", "one/show"), "answer")
    assert "from 0 to 2" in text(press(page, "7 Enter"), "problem")
    press(page, "Backspace 1 Period 5 Enter")
    press(visit(page, server, "ada", "Kim", "ps", "two/report"), "w 3 Enter")
    assert (stored("ivy", CHECK), stored("bo", "show", "ps", "one")) == (8, 1.5)
    assert stored("ada", "report", "ps", "two") == 3


def test_two_markers_at_once(browser, page, server):
    with tab(browser, server.origin) as lee:
        kim, lee = visit(page, server), visit(lee, server, name="Lee")
        assert kim.url != lee.url
        visit(kim, server, "ada"), visit(lee, server, "ada")
        assert "Kim has this answer open too" in text(lee, "answer")
        press(kim, "a Enter"), press(lee, "1 c N o Enter")
        assert "Not saved. Meanwhile, Kim has given this answer 2 of 2" in text(lee, "problem")
        assert "Marked by Kim" in text(lee, "standing") and lee.input_value("#comment") == "No"
        assert press(lee, "Enter") and stored("ada") == 2
        assert press(lee, "y") and stored("ada") == 1
        history = visit(lee, server, "ada").locator("#history").text_content()
        assert "by Lee: 1 of 2 (ticked: 1), “No”, in place of 2 of 2 (ticked: 1, 2)" in history
        press(visit(kim, server, "di"), "a Enter").click("header a")
        assert kim.locator("table").inner_text().split()[-4:] == ["2", "(1)", "1", "(1)"]
        assert kim.locator("thead").inner_text().split()[-2:] == ["Kim", "Lee"]


def test_another_page_of_the_same_origin_gets_no_hold_on_it(page, server):
    address = visit(page, server).url
    page.route("**/other", lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto(f"{server.origin}/other")
    with page.context.expect_page() as opening:
        page.evaluate("address => { window.opened = open(address) }", address)
    press(opening.value, "")
    assert page.evaluate("opened.closed")


def test_a_rubric_changed_midway(browser, page, server):
    with tab(browser, server.origin) as lee:
        press(visit(page, server, "ada"), "a Enter")
        press(visit(lee, server, "di", "Lee"), "1")
        press(visit(page, server, "eli"), "e")
        page.get_by_label("Criterion").first.fill("names *the* unit.")
        page.get_by_label("Points").first.fill("half")
        page.get_by_role("button", name="Add a criterion").click()
        page.keyboard.type("is brief.")
        page.get_by_label("Points").last.fill("0.5")
        page.keyboard.press("Enter")
        page.get_by_text("Not saved. 'half' is not a number").wait_for()
        page.get_by_label("Points").first.fill("0.5")
        page.keyboard.press("Enter")
        page.get_by_text("It changed 1 score").wait_for()
        assert stored("ada") == 1.5
        assert "The rubric has changed" in text(press(lee, "Enter"), "problem")
        assert stored("di") == "waiting" and "is brief" in text(lee, "options")
        assert press(lee, "3 y") and stored("di") == 1
    assert "since a bare" in text(press(page, "r"), "answer")
    assert press(page, "3 Enter").locator("#finished").is_visible() and stored("ada") == 2
    for score in 1.5, 2:  # remove the first criterion, and then put it back
        press(page, "e").get_by_label("Remove").first.click()
        page.get_by_role("button", name="Save the rubric").click()
        page.locator("#editor").wait_for(state="hidden")
        assert stored("ada") == score


def test_a_resubmission_during_marking(page, server, runner):
    press(visit(page, server, "ada"), "a")
    hand_in("ada", "Newer words.")
    grade(runner, students=["ada"])
    assert "New work was handed in" in text(press(page, "Enter"), "problem")
    assert "Newer words." in text(page, "answer") and stored("ada") == "waiting"
    assert press(page, "k 1 Enter") and stored("ada") == 1

    press(visit(page, server, "di"), "a c O k")
    hand_in("di", "Not graded yet.")
    assert "comes back after" in text(press(page, "Enter"), "problem")
    assert stored("di") == "waiting" and text(page, "progress") == "1 of 6 marked"
    grade(runner, students=["di"])
    assert visit(page, server, "di").input_value("#comment") == "Ok"
    assert "changed since you entered" in text(page, "problem")


def test_a_server_killed_during_a_save(page, server):
    press(visit(page, server, "bo"), "2 c W h y")
    with gradebook() as reader:  # it lets the save be written, and holds up its commit
        reader.executescript("BEGIN; SELECT count(*) FROM grade;")
        page.keyboard.press("Enter")
        while not Path("gradebook.db-journal").exists():
            assert page.get_attribute("#page", "aria-busy") == "true"
        server.kill()
    assert "Not saved" in text(press(page, ""), "problem")
    assert page.input_value("#comment") == "Why" and page.locator("#options :checked").count() == 1
    assert [stored(student) for student in ("bo", "cy", "hal")] == ["waiting"] * 3
    server.start()
    assert "no longer signed in" in text(press(page, "Enter"), "problem")
    assert visit(page, server, "bo").input_value("#comment") == "Why"
    assert press(page, "Enter") and [stored(student) for student in ("bo", "cy", "hal")] == [1] * 3


def test_a_request_with_no_token(page, server):
    def status(path, **options):
        return page.request.fetch(server.origin + path, max_redirects=0, **options).status

    question = f"?assignment=quiz&cell={PROSE}"
    for path in ("", "?token=wrong", f"question{question}", f"answers{question}"):
        page.goto(f"{server.origin}/mark/{path}")
        assert "/login" in page.url and "quiz" not in page.inner_text("body")
    actions = [f"/mark/api/{name}" for name in ("open", "save", "undo", "rubric", "leave")]
    assert {status(path, method="POST", data={}) for path in actions} == {403}

    visit(page, server)  # signed in now, but these lack the XSRF token
    assert {status(path, method="POST", data={}) for path in actions} == {403}
    assert {status(f"{path}?{server.token}", method="POST", data={}) for path in actions} == {400}
    others = "api/kernels api/contents api/terminals files/gradebook.db lab formgrader"
    assert {status(f"/{path}?{server.token}") for path in others.split()} == {404}
    assert status("/mark/?assignment=other") == 404
    listening = psutil.Process(server.process.pid).net_connections()
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_students_text_is_inert_and_their_pictures_and_math_are_shown(page, server):
    press(visit(page, server, "eli"), "w")
    assert text(page, "answer").count("<script>window.ran = 1</script>") == 2
    assert page.locator("#planted, [onerror], #answer a, #answer script").count() == 0
    assert page.evaluate("window.ran") is None
    policy = page.request.get(page.url).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';") and "inline" not in policy
    press(visit(page, server, "gus"), "w")
    assert page.locator("#answer mfrac").count() == 2 and "[name hidden]" in text(page, "answer")
    assert page.locator("#answer img").evaluate_all("all => all.map(i => i.naturalWidth)") == [
        40,
        40,
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, server, scheme):
    def check():
        found = Axe().run(page, options={"preload": False}).response["violations"]
        assert not [v for v in found if v["impact"] in ("serious", "critical")]

    page.emulate_media(color_scheme=scheme)
    press(visit(page, server, "ada"), "1 c O k Enter")
    press(visit(page, server, "bo"), "Enter 1"), check()
    press(page, "e"), check()
    visit(page, server, cell=CHECK), check()
    for place in ("", "?assignment=quiz", f"answers?assignment=quiz&cell={PROSE}"):
        page.goto(f"{server.origin}/mark/{place}"), check()


ON_LOOPBACK = """
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.bind_url = "http://127.0.0.1:{0}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
del marking["user"]
marking["command"][:1] = [{python!r}, "-m", "abkit"]
marking |= dict(url="http://127.0.0.1:{3}", cwd={course!r})
marking["environment"] = dict(PYTHONPATH={code!r})
"""


@pytest.fixture
def hub(graded, tmp_path, monkeypatch):
    """A JupyterHub with the manual's settings, as whoever runs the tests."""
    need("configurable-http-proxy")
    monkeypatch.chdir(course := shutil.copytree(graded, tmp_path / "course"))
    ports, log = free_ports(4), tmp_path / "hub.log"
    places = {"python": sys.executable, "course": str(course), "code": str(term.MATERIALS)}
    config = term.python_blocks("jupyterhub.md")[2] + ON_LOOPBACK.format(*ports, **places)
    term.write(tmp_path / "jupyterhub_config.py", config)
    with log.open("w") as file:
        process = psutil.Popen([need("jupyterhub")], cwd=tmp_path, stdout=file, stderr=file)
    try:
        while not all(s in log.read_text() for s in ("is now running", "The marking page is at")):
            assert process.poll() is None and "Traceback" not in log.read_text()
            time.sleep(0.1)
        yield SimpleNamespace(origin=f"http://127.0.0.1:{ports[0]}")
    finally:
        for started in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                started.kill()
        print(log.read_text()[-6000:])


def test_a_hub_lets_in_its_markers_under_their_own_names_and_no_student(browser, hub):
    def sign_in(page, user):
        page.goto(f"{hub.origin}/services/marking/")
        page.fill("#username_input", user)
        page.click("#login_submit")

    with tab(browser, hub.origin) as page:
        sign_in(page, "ada")
        page.get_by_text("403").first.wait_for()
    with tab(browser, hub.origin) as page:
        sign_in(page, "kim")
        page.get_by_role("link", name="quiz").click()
        page.locator("tbody th a").last.click()
        assert "Marked by kim" in text(press(page, "a Enter ArrowLeft"), "standing")
        assert page.request.get(f"{hub.origin}/services/marking/files/gradebook.db").status != 200
    assert 2 in map(stored, ANSWERS)
