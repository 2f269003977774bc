"""An explorer is live while its kernel runs, and is its picture wherever it is reopened."""

import time

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from abkit import explorers
from tests.classroom.test_lab import jupyterlab, open_page, run

SOURCE = "from abkit import explorers\nexplorers.peeking(looks=10)"
SENTENCE = explorers.peeking.render(looks=10).sentence
PAGE = "lab/tree/saved.ipynb"


@pytest.fixture(scope="module")
def saved(browser, tmp_path_factory):
    """A notebook whose explorer was run, used and saved, on a server that has since stopped."""
    folder = tmp_path_factory.mktemp("learner")
    path = folder / "workbook" / "saved.ipynb"
    with jupyterlab(folder) as address:
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(SOURCE)]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
        page = open_page(browser, f"{address}/{PAGE}")
        run(page, "explorers.peeking")
        assert_live(page)
        page.keyboard.press("Control+s")
        for _ in range(300):
            if "image/png" in path.read_text(encoding="utf-8"):
                break
            time.sleep(0.1)
        page.close()
    return path


def assert_live(page):
    output = page.locator(".jp-OutputArea")
    expect(output.locator(".abkit-still")).to_be_attached()
    output.locator(".noUi-handle").first.press("End")
    expect(output).to_contain_text("With 30 looks", use_inner_text=True)
    expect(output.locator("img:visible")).to_have_count(1)
    expect(output).not_to_contain_text(SENTENCE, use_inner_text=True)


def assert_still(page):
    output = page.locator(".jp-OutputArea")
    expect(output).to_contain_text(f"{SENTENCE} Run this cell", use_inner_text=True)
    assert output.inner_text().split("[1]:")[-1].strip().startswith(SENTENCE)
    expect(output.locator("img:visible")).to_have_attribute("alt", explorers.peeking.alt)
    assert output.locator("img:visible").evaluate("image => image.naturalWidth") > 0


def test_jupyterlab_reopens_it_as_its_picture_and_running_it_brings_back_the_sliders(
    browser, saved
):
    with jupyterlab(saved.parents[1]) as address:
        page = open_page(browser, f"{address}/{PAGE}")
        # The widget manager gives up on the saved widget, out of the reader's sight.
        expect(page.get_by_text("model not found")).to_be_attached()
        expect(page.get_by_text("model not found")).to_be_hidden()
        assert_still(page)
        run(page, "explorers.peeking")
        assert_live(page)
        page.close()


def test_nbconvert_shows_its_picture(browser, saved):
    page = browser.new_page()
    page.route("**/*", lambda route: route.abort())
    page.set_content(HTMLExporter().from_filename(saved)[0])
    assert_still(page)
    page.close()


def test_a_viewer_that_runs_no_html_finds_a_png_and_the_sentence(saved):
    panel, still = nbformat.read(saved, 4).cells[0].outputs
    assert panel.data["text/plain"] == ""
    assert still.data["image/png"] and still.data["text/plain"] == SENTENCE
