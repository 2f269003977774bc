"""A reader opens the built site from a folder, with no network."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from abkit import explorers
from tests.conftest import chromium
from tests.site.built import full_site

LEVEL_2 = "exercises/level2_application.html"
RIGHT = {"rate_a": "0.05", "rate_b": "0.056", "pooled_rate": "0.053", "pooled_se": "0.00354"}
DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
UNFOLD = "document.querySelectorAll('article details').forEach(d => d.open = true)"
SETTLE = "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); }"
CUT_WITH_NO_SIGN = """() => [...document.querySelectorAll('div.math')].filter(box =>
    box.querySelector('svg').getBoundingClientRect().width > box.clientWidth + 2
    && !getComputedStyle(box, '::after').content.includes('Scroll')
).map(box => box.textContent)"""
# A page's words, without its code and its typeset formulas.
WORDS = """() => {
    const page = document.querySelector('main').cloneNode(true);
    page.querySelectorAll('pre, code, script, mjx-container').forEach(e => e.remove());
    return page.textContent;
}"""
# A long page can take more than the usual 5 s to typeset while other tests have the cores.
expect.set_options(timeout=30_000)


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
        page.evaluate(SETTLE)
        assert page.evaluate(CUT_WITH_NO_SIGN) == [], path.name
        formulas += page.locator("mjx-container").count()
    assert formulas > 200


def search(page, query):
    page.keyboard.press("Control+k")
    page.keyboard.type(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=*")
    expect(page.locator("#search-results > p")).to_contain_text(query)
    return page.locator(".ab-results li")


@pytest.mark.parametrize(
    ("query", "among_first", "marked"),
    [
        ("4.10", "exercises/level4_synthesis.html", "4.10"),
        ("t-test", "2_application.html", "t-test"),
        ("A/A", "2_application.html", "A/A"),
        ("A/A test", "2_application.html", "A/A"),
        ("McNemar", "2_application.html", "McNemar"),
        ("z_test", "reference/stats.html", "z_test"),
    ],
)
def test_search_lands_on_the_section_with_an_excerpt_and_a_highlight(
    visit, query, among_first, marked
):
    page = visit("index.html")
    results = search(page, query)
    links = [link.get_attribute("href") for link in results.locator("a").all()]
    place = next(place for place, link in enumerate(links) if link.startswith(among_first))
    assert place < 3 and not links[0].startswith("index")
    manual = [link.startswith("manual/") for link in links]
    assert manual == sorted(manual)
    expect(results.nth(place).locator("mark").first).to_be_visible()
    expect(results.nth(place)).to_contain_text(marked)
    assert len(results.nth(place).locator("p").last.inner_text()) > 80
    results.nth(place).locator("a").click()
    expect(page.locator("article mark").first).to_be_in_viewport()
    assert page.evaluate("scrollY") > 1000


def test_search_tells_numbers_apart_spoils_no_solution_and_keeps_a_query_as_text(visit):
    headings = search(visit("index.html"), "4.1").locator("a").all_inner_texts()
    assert headings[0].startswith("4.1 ") and not [h for h in headings if h.startswith("4.10")]
    for query in ("0.003542", "<img src=x> (["):
        expect(search(visit("index.html"), query)).to_have_count(0)


def form(page, exercise):
    return page.locator(f"form[data-exercise='{exercise}']")


def answer(page, exercise, **texts):
    for name, text in texts.items():
        form(page, exercise).locator(f"[name={name}]").fill(text)
    page.keyboard.press("Enter")
    return form(page, exercise).locator(".ab-verdict")


def test_by_keyboard_a_wrong_answer_is_diagnosed_and_what_rests_on_it_waits(visit):
    page = visit(LEVEL_2)
    form(page, "2.1").get_by_label("rate_a").focus()
    for text in ("400/8000", "5.6%", "0,053", "1.25e-5"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    first = form(page, "2.1").locator(".ab-verdict")
    expect(first).to_contain_text(["Right", "% sign", "Use a point for decimals. This box", "Fix"])
    answer(page, "2.1", rate_b="0.056", pooled_rate="(400 + 448) / 16,000")
    expect(first.last).to_contain_text("1.25e-5 is the variance")
    expect(form(page, "2.1").locator("output")).to_have_text("2.1: not yet (3 of 4 parts done).")

    z = answer(page, "2.2", z="480").first
    expect(z).to_contain_text("Fix pooled_se in 2.1 first.")
    form(page, "2.1").get_by_label("pooled_se").fill("0.0035")
    expect(z).to_be_empty()
    expect(first).to_contain_text(["Right", "Right", "Right", ""])
    answer(page, "2.2", z="1.714")
    expect(z).to_have_text("✓ Right.")
    form(page, "2.1").get_by_label("pooled_se").fill("sqrt(0.053 * (1 - 0.053) * 2 / 8000)")
    expect(z).to_be_empty()

    why = page.locator(".ab-why p").first
    expect(why).to_be_hidden()
    page.keyboard.press("Enter")
    expect(form(page, "2.1").locator("output")).to_have_text("2.1: right.")
    expect(why).to_be_visible()


def test_a_reader_who_closes_the_browser_comes_back_to_their_work_and_can_clear_it(
    browser, site, tmp_path
):
    def start():
        profile = browser.browser_type.launch_persistent_context(
            tmp_path, executable_path=chromium()
        )
        profile.pages[0].goto(f"{site.as_uri()}/{LEVEL_2}")
        return profile, profile.pages[0]

    profile, page = start()
    expect(page.locator(".ab-progress")).to_contain_text("so far: 0 of")
    answer(page, "2.1", **RIGHT)
    answer(page, "2.2", z="-1.69")
    page.locator("textarea").first.fill("Half a thought")
    profile.close()

    profile, page = start()
    expect(form(page, "2.1").locator("output")).to_have_text("2.1: right.")
    expect(form(page, "2.2").locator(".ab-verdict").first).to_have_attribute("data-status", "wrong")
    expect(page.locator("textarea").first).to_have_value("Half a thought")
    total = page.locator(".ab-form").count()
    expect(page.locator(".ab-progress")).to_contain_text(re.compile(f" 1 of {total} .* Next: 2.2"))
    page.goto(f"{site.as_uri()}/index.html")
    expect(page.locator(".ab-cards li", has_text=f"1 of {total} checked")).to_have_count(1)

    page.go_back()
    page.get_by_role("button", name="Clear 2.2").click()
    expect(page.locator("[name=z]")).to_have_value("")
    expect(page.locator("[name=rate_a]")).to_have_value("0.05")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear all my answers").click()
    expect(page.locator("textarea").first).to_have_value("")
    expect(page.locator(".ab-verdict:not(:empty)")).to_have_count(0)
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('abkit'))") == []
    profile.close()


def test_two_tabs_lose_nothing_and_answers_stored_by_the_first_release_open(browser, site):
    with browser.new_context() as window:
        one, two = window.new_page(), window.new_page()
        one.goto(f"{site.as_uri()}/{LEVEL_2}")
        one.evaluate("localStorage.setItem(`abkit ${location.pathname} 2.2 reject`, 'no')")
        two.goto(one.url)
        expect(two.locator("[name=reject][value=no]")).to_be_checked()
        one.locator("textarea").first.fill("From one.")
        expect(two.locator("textarea").first).to_have_value("From one.")
        two.locator("textarea").first.press("End")
        two.keyboard.type(" From two.")
        answer(two, "2.1", **RIGHT)
        expect(one.locator("textarea").first).to_have_value("From one. From two.")
        expect(form(one, "2.1").locator("output")).to_have_text("2.1: right.")


def test_where_nothing_can_be_saved_answers_are_still_checked_and_the_page_says_so(visit):
    page = visit(LEVEL_2)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    answer(page, "2.1", **RIGHT)
    expect(form(page, "2.1").locator("output")).to_have_text("2.1: right.")
    expect(page.get_by_role("alert")).to_contain_text("did not save")


def test_by_keyboard_hints_come_one_at_a_time_and_a_solution_unfolds(visit):
    page = visit(LEVEL_2)
    hints, solution = page.locator(".ab-hint > p"), page.locator(".ab-solution").first
    page.get_by_role("button", name="Clear 2.1", exact=True).press("Tab")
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
    expect(page.locator("article h1")).to_contain_text("Glossary")


def test_on_a_phone_the_contents_drawer_closes_on_the_section_that_was_tapped(visit):
    page = visit(LEVEL_2, PHONE)
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name=re.compile(r"^2\.9 ")).click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.get_by_role("heading", name=re.compile(r"^2\.9 "))).to_be_in_viewport()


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
    page.evaluate(SETTLE)
    # To preload, axe would fetch the style sheets, which file:// forbids.
    found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
    serious = [v for v in found.response["violations"] if v["impact"] in ("serious", "critical")]
    assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == []
