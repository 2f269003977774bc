"""A student and an instructor on a real JupyterHub, configured as the manual says."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import chdir, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest

from abkit.classroom.folders import HERE
from abkit.cli import main
from tests.classroom import student_environment, term
from tests.conftest import need

# The hub runs on loopback, as whoever runs the tests, with each person's home in a scratch folder.
ON_LOOPBACK = """
c.JupyterHub.authenticator_class = "dummy"
c.JupyterHub.spawner_class = "simple"
c.JupyterHub.bind_url = "http://127.0.0.1:{0}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
c.SimpleLocalProcessSpawner.home_dir_template = "{root}/home/{{username}}"
c.Spawner.http_timeout = 120
c.Spawner.args += ["--allow-root", "--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
c.Spawner.args += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
c.Spawner.args += ["--LabApp.app_settings_dir={no_news}"]
"""
MARKUP = r"""Both, with units. <script>window.ran = 1</script> <img src=x onerror="window.ran = 1">
<a href="javascript:window.ran = 1">one</a> [two](javascript:window.ran=1) <javascript:window.ran=1>
$\href{javascript:window.ran=1}{three}$ <b id="planted">bold</b>"""
OUTPUTS = f"""from IPython.display import HTML, SVG, Javascript, Latex, Markdown, display
markup = {MARKUP!r}
display(HTML(markup), Markdown(markup), Latex(markup), Javascript("window.ran = 1"))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg" id="planted" onload="window.ran = 1"/>'))
print(markup)
raise ValueError(markup)"""

KERNEL_SETTINGS = """import ipykernel, shutil
shutil.copy(ipykernel.get_connection_file(), "kernel.json")"""


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [s.getsockname()[1] for s in sockets]
    for s in sockets:
        s.close()
    return ports


def make_course(folder):
    main(["init", str(folder)])
    shutil.rmtree(folder / "source")
    term.add_quiz(folder)
    with chdir(folder):
        term.write("roster.csv", "id,name\nada,Ada <b/id=planted>Lovelace</b>\nbo,Bo Öst\n")
        assert main(["roster", "roster.csv"]) == 0
        assert main(["release", "--due", "2100-01-01 12:00 UTC"]) == 0
        # Work that came by email has none of the exchange's receipts.
        term.write("mail.ipynb", term.work())
        assert main(["collect", "quiz", "mail.ipynb", "--student", "bo"]) == 0


@pytest.fixture
def hub(tmp_path):
    need("configurable-http-proxy")
    program, course = need("jupyterhub"), tmp_path / "home" / "grace" / "course"
    make_course(course)
    wheel = next(course.glob("handout/*.whl"))
    python = student_environment.make(tmp_path / "student", wheel, "hub", ["jupyterhub"])
    launcher = python.with_name("jupyterhub-singleuser")
    launcher.write_text(f"#!{python}\nfrom jupyterhub.singleuser import main\nmain()\n")
    launcher.chmod(0o755)

    settings, shared, _ = term.python_blocks("jupyterhub.md")
    ports = free_ports(3)
    url = f"http://hub.localhost:{ports[0]}"  # Chromium takes any such name to be loopback
    places = {"/opt/abkit/instructor": sys.prefix, "/opt/abkit/student": tmp_path / "student"}
    places |= {"/home/grace/course": course, "https://hub.example.edu": url}
    for documented, actual in places.items():
        settings = settings.replace(documented, str(actual))
    (no_news := tmp_path / "lab_settings").mkdir()
    shutil.copy(HERE / "lab_settings" / "overrides.json", no_news)
    config = settings + ON_LOOPBACK.format(*ports, root=tmp_path, no_news=no_news)
    term.write(tmp_path / "jupyterhub_config.py", config)
    (tmp_path / "exchange").mkdir()
    shared = shared.replace("/srv/exchange", str(tmp_path / "exchange"))
    # nbgrader names a student after their account, and here everyone shares one.
    for user, more in {"ada": 'c.CourseDirectory.student_id = "ada"', "grace": ""}.items():
        term.write(tmp_path / "home" / user / ".jupyter" / "nbgrader_config.py", shared + more)

    with (tmp_path / "hub.log").open("w") as log:
        process = psutil.Popen([program], cwd=tmp_path, stdout=log, stderr=log)
    try:
        as_grace = os.environ | {"HOME": str(course.parent)}
        command = ["nbgrader", "release_assignment", "quiz"]
        subprocess.run(command, cwd=course, env=as_grace, check=True)
        while "JupyterHub is now running" not in (tmp_path / "hub.log").read_text():
            assert process.poll() is None
            time.sleep(0.1)
        yield SimpleNamespace(url=url, root=tmp_path, course=course)
    finally:
        for started in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                started.kill()
        print((tmp_path / "hub.log").read_text()[-6000:])


def sign_in(browser, hub, user):
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(60_000)
    context.route(re.compile(r"^https?://(?![\w.]*hub\.localhost:)"), lambda route: route.abort())
    page = context.new_page()
    page.goto(f"{hub.url}/hub/login")
    page.fill("#username_input", user)
    page.click("#login_submit")
    return page


def open_from_menu(page, item):
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name=item).click()


def press(formgrader, button):
    """Press a button in Formgrader, and see that it worked."""
    formgrader.locator(button).click()
    dialog = formgrader.locator(".modal.in")
    assert dialog.locator(".modal-title").inner_text() == "Success", dialog.inner_text()
    dialog.get_by_role("button", name="Close").click()
    dialog.wait_for(state="detached")


def assert_inert(frame):
    assert "Both, with units." in frame.locator("body").inner_text()
    assert frame.evaluate("window.ran") is None
    assert frame.locator("#planted, [onerror], [onload], [href*='window.ran']").count() == 0


def typeset_text(frame):
    """What MathJax, which would make a link of \\href, works on: everything but code."""
    return frame.evaluate("""() => {
        const body = document.body.cloneNode(true);
        body.querySelectorAll("pre, code, script, textarea").forEach(node => node.remove());
        return body.textContent;
    }""")


def test_from_fetch_to_feedback(browser, hub):
    from playwright.sync_api import expect

    ada, grace = sign_in(browser, hub, "ada"), sign_in(browser, hub, "grace")
    open_from_menu(ada, "Assignment List")
    ada.get_by_role("button", name="Fetch", exact=True).click()
    ada.locator("#fetched_assignments_list").get_by_text("quiz").first.click()

    # She has a wrong lift, in the right form. Only the keys could tell, and she has none.
    path = hub.root / "home" / "ada" / "quiz" / "quiz.ipynb"
    answers = {"ex-6-1-answer": term.PERCENT, "ex-6-1-prose": MARKUP}
    notebook = nbformat.reads(term.filled_in(path.read_bytes(), answers).decode(), 4)
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in (KERNEL_SETTINGS, OUTPUTS)]
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(MARKUP))
    nbformat.write(notebook, path)
    ada.get_by_role("button", name="Validate").click()
    dialog = ada.locator(".jp-Dialog")
    assert "Success! Your notebook passes all the tests." in dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()
    assert "curve_secretkey" in path.with_name("kernel.json").read_text()
    ada.get_by_role("button", name="Submit").click()
    ada.locator("#submitted_assignments_list").get_by_text("quiz").first.wait_for()

    open_from_menu(grace, "Formgrader")
    formgrader = f"{hub.url.replace('//', '//grace.')}/user/grace/formgrader"
    assert urlsplit(ada.url).hostname != urlsplit(grace.url).hostname
    assert {home.stat().st_mode & 0o777 for home in hub.root.glob("home/*")} == {0o700}
    press(grace.frame_locator("iframe"), "td.collect a")
    grace.goto(f"{formgrader}/manage_submissions/quiz")
    press(grace, "tr:has(td.student-id:text-is('ada')) td.autograde a")
    grace.goto(f"{formgrader}/gradebook/quiz/quiz")
    grace.get_by_text("Submission #1").click()
    grace.locator("#ex-6-1-prose").wait_for()
    assert_inert(grace)
    assert r"\href" not in typeset_text(grace)
    answer = grace.locator(".cell", has=grace.locator("#ex-6-1-prose"))
    below = answer.locator("xpath=following::div[contains(@class, 'text_cell')][1]")
    assert "1 point for naming the unit" in below.inner_text()
    expect(grace.locator("#ex-6-1-check")).to_have_attribute("placeholder", "6", timeout=60_000)
    for field, text in (("#ex-6-1-prose", "1.5"), ("#ex-6-1-prose-comment", "Say *why* too.")):
        with grace.expect_response(lambda response: response.request.method == "PUT"):
            grace.fill(field, text)
            grace.locator(field).blur()

    grace.goto(f"{formgrader}/manage_assignments")
    press(grace, "td.generate-feedback a")
    press(grace, "td.release-feedback a")
    grace.context.close()

    ada.get_by_role("button", name="Fetch Feedback").click()
    ada.get_by_text("view feedback").click()
    ada.locator(".jp-FileBrowser").get_by_text("quiz.html").dblclick()
    feedback = ada.frame_locator(".jp-HTMLViewer iframe")
    text = feedback.locator("main").inner_text()
    for words in ("7.5 of 10", "25 is the lift in percent", "Say why too."):
        assert words in text

    # JupyterLab's frame runs no script, so the page is also tried with nothing around it.
    ada.goto(next(Path(path.parent).glob("feedback/*/quiz.html")).as_uri())
    assert_inert(ada)
    assert ada.locator("a, script").count() == 0
    ada.context.close()

    with chdir(hub.course):
        assert main(["export", "--output", "grades.csv"]) == 0
        assert {s: row["score"] for s, row in term.grades().items()} == {"ada": "7.5", "bo": "8"}
