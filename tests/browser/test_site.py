"""A reader opens the built site from a folder, with no network."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from abkit import explorers
from abkit.exercises.marking import CARRIED
from tests.site.built import full_site

LEVEL_2 = "exercises/level2_application.html"
DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
UNFOLD = "document.querySelectorAll('article details').forEach(d => d.open = true)"
# A page's words, without its code and its typeset formulas.
WORDS = """() => {
    const page = document.querySelector('main').cloneNode(true);
    page.querySelectorAll('pre, code, script, mjx-container').forEach(e => e.remove());
    return page.textContent;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return full_site(tmp_path_factory).folder


@pytest.fixture
def visit(browser, site):
    """Opens pages in one tab. The test fails on any error, or any request beyond the site."""
    page, faults = browser.new_page(offline=True, reduced_motion="reduce"), []
    page.on("console", lambda m: m.type == "error" and faults.append((page.url, m.text)))
    page.on("pageerror", lambda error: faults.append((page.url, error)))
    page.on("request", lambda r: r.url.startswith(site.as_uri()) or faults.append(r.url))

    def visit(name, size=DESKTOP, scheme="light"):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.goto(f"{site.as_uri()}/{name}")
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield visit
    page.close()
    assert faults == []


def test_no_page_has_an_error_raw_tex_or_a_sideways_scroll_on_a_phone(visit, site):
    formulas = 0
    for path in sorted(site.rglob("*.html")):
        page = visit(path.relative_to(site), PHONE)
        page.evaluate(UNFOLD)
        assert (
            re.findall(r".{0,20}(?:\\[a-zA-Z(\[]|\$\$|\$\S*[_^]).{0,20}", page.evaluate(WORDS))
            == []
        )
        assert page.locator("[data-mjx-error], mjx-container [fill=red]").count() == 0, path.name
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path.name
        formulas += page.locator("mjx-container").count()
    assert formulas > 200


def test_search_leads_to_a_lesson(visit):
    page = visit("index.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("McNemar")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=McNemar")
    expect(page.locator("#search-results a[href*='abkit.stats.mcnemar']")).to_be_visible()
    page.locator("#search-results a[href^='2_application']").first.click()
    expect(page.locator("article h1").last).to_contain_text("Lesson 2")


def test_by_keyboard_a_wrong_answer_is_diagnosed_carried_forward_and_mended(visit):
    page = visit(LEVEL_2)
    first, second = (page.locator(f"section:has(> form[data-exercise='2.{n}'])") for n in (1, 2))
    first.get_by_label("rate_a").focus()
    for text in ("400/8000", "5.6%", "0.053", "1.25e-5"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    verdicts = first.locator(".ab-verdict")
    expect(verdicts).to_contain_text(["Right", "percentage", "Right", "1.25e-5 is the variance"])
    expect(first.locator("output")).to_have_text("2.1: not yet (2 of 4 parts done).")

    first.get_by_label("rate_b").fill("0.056")
    for se, z, verdict in [
        ("1.25e-5", "480", CARRIED),
        ("0.00417", "1.439", "Mend pooled_se first"),
        ("0.0035", "1.714", "Right."),
    ]:
        first.get_by_label("pooled_se").fill(se)
        second.locator("[name=z]").fill(z)
        page.keyboard.press("Enter")
        expect(second.locator(".ab-verdict").first).to_contain_text(verdict)

    expect(first.locator(".ab-why p")).to_be_hidden()
    page.reload()
    first.get_by_role("button").press("Enter")
    expect(first.locator("output")).to_have_text("2.1: right.")
    expect(first.locator(".ab-why p")).to_be_visible()


def test_by_keyboard_hints_come_one_at_a_time_and_a_solution_unfolds(visit):
    page = visit(LEVEL_2)
    hints, solution = page.locator(".ab-hint > p"), page.locator(".ab-solution").first
    page.get_by_role("button", name="Check 2.1", exact=True).press("Tab")
    expect(hints.first).to_be_hidden()
    page.keyboard.press("Enter")
    expect(hints.first).to_be_visible()
    expect(hints.nth(1)).to_be_hidden()
    expect(solution.get_by_text("0.0035423")).to_be_hidden()
    solution.locator("summary").press("Enter")
    expect(solution.get_by_text("0.0035423")).to_be_visible()


def test_sliders_show_the_frame_for_their_values_and_load_no_other(visit):
    page, loaded = visit("index.html"), []
    page.on("request", lambda request: loaded.append(request.url))
    opening = page.locator(".ab-frame img").screenshot()
    page.get_by_role("slider").first.press("End")
    page.get_by_role("slider").last.press("Home")
    (first, many), *_, (last, few) = explorers.power.site.items()
    sentence = explorers.power.render(**{first: many[-1], last: few[0]}).sentence
    expect(page.locator(".ab-sentence")).to_have_text(sentence)
    page.evaluate("document.querySelector('.ab-frame img').decode()")
    assert page.locator(".ab-frame img").screenshot() != opening
    assert len(set(loaded)) <= 3


def test_the_menu_opens_on_a_phone(visit):
    page = visit("index.html", PHONE)
    page.locator(".primary-toggle:visible").press("Enter")
    page.locator("dialog[open]").get_by_role("link", name="Glossary").press("Enter")
    page.wait_for_url("**/glossary.html")


@pytest.mark.parametrize(
    ("name", "size", "scheme"),
    [
        ("index.html", DESKTOP, "light"),
        ("3_analysis.html", PHONE, "dark"),
        ("reference/simulate.html", DESKTOP, "dark"),
        (LEVEL_2, PHONE, "light"),
    ],
)
def test_axe_finds_nothing_serious(visit, name, size, scheme):
    page = visit(name, size, scheme)
    if name == LEVEL_2:
        page.fill("[name=rate_a]", "5")
        page.keyboard.press("Enter")
        expect(page.locator("output").first).to_contain_text("not yet")
    page.evaluate(UNFOLD)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    # To preload, axe would fetch the style sheets, which file:// forbids.
    found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
    serious = [v for v in found.response["violations"] if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
