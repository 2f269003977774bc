"""Formgrader itself, in a browser, where the record could mislead."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import pytest

from abkit.cli import main
from tests.classroom import term
from tests.classroom.term import work, write

UNCONFINED = ["--unconfined"] * (sys.platform != "linux")


def abkit(*words):
    assert main([str(word) for word in words]) == 0


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A server on a course in which Ada and Bo are graded. The course is the working folder."""
    root = tmp_path_factory.mktemp("formgrader")
    abkit("init", root / "course")
    with chdir(root / "course"):
        shutil.rmtree("source")
        term.add_quiz(Path())
        with Path("nbgrader_config.py").open("a") as config:
            config.write(f"c.Exchange.root = {str(root / 'exchange')!r}\n")
        write(root / "exchange" / "abkit" / "outbound" / "quiz" / "quiz.ipynb", "")
        abkit("release")
        abkit("roster", write("list.csv", "id,name\nada,Ada Quil\nbo,Bo Marsh\n"))
        files = dict.fromkeys(["ada.ipynb", "bo.ipynb"], work())
        abkit("collect", "quiz", term.zipped("in.zip", files))
        abkit("grade", *UNCONFINED)
        command = [sys.executable, "-m", "jupyter_server", "--allow-root", "--port=0"]
        environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(root), "JUPYTER_TOKEN": "made-up"}
        with subprocess.Popen([*command, "--ip=127.0.0.1"], env=environment) as server:
            try:
                while not any(root.glob("jpserver-*-open.html")):
                    assert server.poll() is None
                    time.sleep(0.1)
                info = json.loads(next(root.glob("jpserver-*.json")).read_text())
                yield f"{info['url']}formgrader"
            finally:
                server.kill()


@pytest.fixture
def page(browser, address):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        context.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        page, failures = context.new_page(), []
        page.on("response", lambda reply: reply.status >= 500 and failures.append(reply.url))
        page.goto(f"{address}/manage_assignments?token=made-up")
        yield page
        assert not failures


def test_a_due_date_that_is_refused_says_why(page):
    page.click("td.edit a")
    page.fill(".modal-duedate", "2027-03-01T23:59")
    page.fill(".modal-timezone", "PST")
    page.click("button.save")
    assert "'PST' may mean several zones" in page.locator(".modal [role=alert]").inner_text()
    page.fill(".modal-timezone", "America/Los_Angeles")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("2027-03-02 07:59:00 UTC").wait_for()


def test_a_corrected_name_reaches_the_export(page, address):
    page.goto(f"{address}/manage_students")
    page.click("tr:has-text('Quil') td.edit a")
    page.fill(".modal-last-name", "Quill")
    with page.expect_response(lambda reply: reply.request.method == "PUT"):
        page.click("button.save")
    abkit("export", "--output", "grades.csv")
    assert term.grades()["ada"]["name"] == "Ada Quill"


def test_collect_keeps_emailed_work_and_release_feedback_is_current(page):
    secret = term.submit("cy", work(), -2)
    term.submit("bo", "an older copy", -2)
    abkit("collect", "quiz", write("bo.ipynb", work(term.PERCENT)), "--student", "bo")
    page.click("td.collect a")
    assert "bo: this is not known to be newer" in page.locator(".modal.in").inner_text()
    assert term.tree("submitted/bo/quiz") == {"bo.ipynb": work(term.PERCENT)}
    abkit("grade", *UNCONFINED)
    term.mark_by_hand("cy", 1, "A later thought.")
    page.reload()
    page.click("td.release-feedback a")
    assert page.locator(".modal.in .modal-title").inner_text() == "Success"
    assert "A later thought." in term.page_text(term.released(secret))


def test_a_resubmission_is_not_shown_as_graded(page, address):
    page.goto(f"{address}/gradebook/quiz/quiz")
    page.locator("tr:has-text('Marsh')").get_by_text("Submission #").click()
    page.locator("#ex-6-1-prose").wait_for()
    opened = page.url.split("?")[0]
    abkit("collect", "quiz", write("ada.ipynb", work(term.PERCENT)))
    write("submitted/bo/quiz/bo.ipynb", "cut short")
    write("submitted/bo/quiz/timestamp.txt", "damaged")

    page.goto(f"{address}/manage_submissions/quiz")
    for student in ("ada", "bo"):
        status = page.locator(f"tr:has(td.student-id:text-is('{student}')) td.status")
        assert status.inner_text() == "needs autograding"
    assert page.goto(opened).status == 404
    page.get_by_text("Next submission").click()
    page.wait_for_url(lambda url: opened not in url)
    for place in ("gradebook", "gradebook/quiz", "manage_students/bo", "manage_students/bo/quiz"):
        page.goto(f"{address}/{place}", wait_until="networkidle")
