"""A learner's first minutes, in JupyterLab as `abkit learn` opens it."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from abkit.classroom.upgrading.plan import Step, plan_upgrade
from tests.papers import Paper, command

expect.set_options(timeout=60_000)


@contextmanager
def jupyterlab(folder, inside="."):
    """Yield the address that `abkit learn` serves at, when it is run in or below `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    line = [sys.executable, "-m", "abkit", "learn", "--", *options]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(folder / name) for name in homes}
    with subprocess.Popen(line, cwd=folder / inside, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    with jupyterlab(folder) as address:
        yield address, folder / "workbook"


def open_page(browser, url):
    page = browser.new_page(viewport={"width": 1280, "height": 1600})
    page.goto(f"{url}?token=test&reset")
    expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()
    return page


def cell(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first


def run(page, text, new_source=None):
    """Run the cell that holds `text`, after typing over it if asked."""
    target = cell(page, text)
    target.locator(".cm-content").click()
    if new_source:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(new_source)
    page.keyboard.press("Control+Enter")
    return target


def test_a_wrong_answer_is_diagnosed_and_a_right_one_passes(browser, lab):
    page = open_page(browser, f"{lab[0]}/lab/tree/exercises/level2_application.ipynb")
    right = Paper()["ex-2-1-answer"]["source"]
    run(page, "from abkit.workbook import")
    run(page, "rate_a = ...", right.replace("np.sqrt", ""))
    output = run(page, 'check("2.1")').locator(".jp-OutputArea")
    expect(output).to_contain_text("2.1: not yet (3 of 4 parts done).")
    expect(output.locator(".abkit-panel")).to_contain_text("variance")
    expect(output).not_to_contain_text("Traceback")
    run(page, "rate_a = 400", right)
    run(page, 'check("2.1")')
    expect(output).to_contain_text("2.1: right.")
    expect(output).to_contain_text("Why.")
    page.close()


def test_the_opening_lessons_figure_follows_the_slider(browser, lab):
    page = open_page(browser, f"{lab[0]}/lab/tree/lessons/0_how_much_data.ipynb")
    expect(page.get_by_role("heading", name=re.compile("How much data", re.I))).to_be_visible()
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    explorer = cell(page, "explorers.spread(")
    while not explorer.is_visible():  # JupyterLab draws only the cells near the window
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowDown")
    figure = run(page, "explorers.spread(").locator(".abkit-explorer img")
    expect(figure).to_be_visible()
    before, sentence = figure.screenshot(), explorer.locator(".abkit-explorer").inner_text()
    source = figure.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("End")
    expect(figure).not_to_have_attribute("src", source)
    expect(explorer.locator(".abkit-explorer")).not_to_have_text(sentence, use_inner_text=True)
    assert figure.screenshot() != before
    page.close()


@pytest.mark.parametrize(("solved", "verdict"), [(True, "Success!"), (False, "2.1: not attempted")])
def test_the_validate_button_agrees(browser, lab, solved, verdict):
    (lab[1] / f"{solved}.ipynb").write_bytes(Paper(solved=solved).bytes())
    page = open_page(browser, f"{lab[0]}/lab/tree/{solved}.ipynb")
    page.get_by_role("button", name="Validate").click()
    expect(page.locator(".jp-Dialog")).to_contain_text(verdict)
    page.close()


def test_learning_again_keeps_the_learners_work(tmp_path):
    command("abkit", "learn", "--no-open", cwd=tmp_path)
    mine, lost = sorted(tmp_path.glob("workbook/exercises/*.ipynb"))[:2]
    mine.write_text("my work")
    lost.unlink()
    assert "1 files copied" in command("abkit", "learn", "--no-open", cwd=tmp_path).stdout
    assert mine.read_text() == "my work" and lost.exists()
    command("abkit", "learn", "--no-open", cwd=mine.parent)
    command("abkit", "learn", "workbook", "--no-open", cwd=tmp_path / "workbook")
    assert list(tmp_path.rglob("workbook")) == [tmp_path / "workbook"]


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def save(page):
    with page.expect_response(lambda r: r.request.method == "PUT" and "/contents/" in r.url):
        page.keyboard.press("Control+s")


def test_stopping_and_coming_back(browser, tmp_path):
    paper, solved = Paper(solved=False).set("who", 'who = "ada"'), Paper()
    for answer in ("ex-2-1-answer", "ex-2-3-answer", "ex-2-4-answer"):
        paper.set(answer, solved[answer]["source"])
    paper.set("ex-2-2-answer", "z = ...\np_value = 2 * stats.norm.sf(abs(z))")
    notebook = tmp_path / "workbook/exercises/level2_application.ipynb"

    with jupyterlab(tmp_path) as address:
        notebook.write_bytes(paper.bytes())
        page = open_page(browser, f"{address}/")
        expect(page.get_by_role("heading", name=re.compile("How much data", re.I))).to_be_visible()
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        expect(page.get_by_title("nbgrader Create Assignment")).to_have_count(0)
        run(page, "import")
        save(page)
        page.locator(".jp-BreadCrumbs-home").click()
        for name in ("exercises", notebook.name):
            page.locator(".jp-DirListing-item", has_text=name).dblclick()
        expect(page.get_by_role("heading", name=re.compile("^Level 2"))).to_be_visible()
        expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()
        choose(page, "Run", "Run All Cells")
        expect(page.get_by_text("Level 2: 3 of 13 exercises solved")).to_be_attached()
        save(page)
        page.close()

    outputs = {c["id"]: c.get("outputs") for c in json.loads(notebook.read_bytes())["cells"]}
    assert outputs["ex-2-2-answer"][0]["ename"] == "TypeError"
    assert all(shown for name, shown in outputs.items() if name.endswith("-check"))
    # The lesson that JupyterLab saved is not taken for an edited one.
    assert plan_upgrade(tmp_path).files(Step.KEEP) == [f"exercises/{notebook.name}"]

    with jupyterlab(tmp_path, inside="workbook/lessons") as address:
        page = browser.new_page(viewport={"width": 1280, "height": 1600})
        page.goto(f"{address}/?token=test")
        expect(page.get_by_role("heading", name=re.compile(r"^2\.4 "))).to_be_in_viewport()
        expect(page.get_by_text(re.compile(r"Python 3.*\| Idle"))).to_be_visible()
        page.locator(".jp-WindowedPanel-outer:visible").evaluate("pane => pane.scrollTo(0, 0)")
        again = 'from abkit.workbook import summary; summary(); who = "bo"'
        output = run(page, 'who = "', again).locator(".jp-OutputArea")
        expect(output).to_contain_text("Level 2 (level2_application): 3 of 13. Unfinished: 2.2.")
        expect(output).to_contain_text(re.compile("so 2.4, 2.6.* now have other numbers"))
        output.get_by_role("link", name=notebook.name).click()
        expect(page.get_by_role("heading", name=re.compile(r"^2\.2 "))).to_be_in_viewport()
        page.close()
