"""The syllabus, the glossary and the formula sheet agree with the notebooks and the library."""

import inspect
import re
from math import log

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from scipy.stats import norm, t

import abkit.stats as ab
from abkit.exercises.master import read_master
from abkit.materials import MATERIALS
from tests.course.catalogue import LESSONS, MASTERS, prose

PAGES = {
    name: (MATERIALS / "course" / f"{name}.md").read_text(encoding="utf-8")
    for name in ("syllabus", "glossary", "formulas")
}
ENTRIES = dict(re.findall(r"^\*\*(.+?)\*\* (\(lesson.*)", PAGES["glossary"], re.M))
SHEET = re.findall(r"^ *- (.*)", PAGES["formulas"], re.M)


def letters(text):
    return re.sub(r"[^a-z0-9]", "", text.lower())


@pytest.mark.parametrize("page", PAGES)
def test_what_a_page_names_exists(page):
    text = " ".join(PAGES[page].split())
    exercises = {cell.exercise for path in MASTERS.values() for cell in read_master(path)}
    for named in re.findall(r"[Ee]xercises? ((?:\d\.\d+(?:, | and )?)+)", text):
        assert set(re.findall(r"\d\.\d+", named)) <= exercises
    for named in re.findall(r"[Ll]essons? ((?:\d(?:, | and | to )?)+)", text):
        assert set(map(int, re.findall(r"\d", named))) <= set(LESSONS)
    for target in re.findall(r"\]\((.+?)\)", text):
        assert target in {f"{name}.md" for name in PAGES}


@pytest.mark.parametrize("page", PAGES)
def test_every_dollar_sign_opens_or_closes_a_formula(page):
    html = MarkdownIt().enable("table").use(dollarmath_plugin).render(PAGES[page])
    assert "$" not in html


def test_the_short_version_names_real_sections():
    rows = re.findall(r'^\| Lesson (\d)(.*".*)', PAGES["syllabus"], re.M)
    assert rows
    for lesson, row in rows:
        for heading in re.findall(r'"(.+?)"', row):
            assert f"## {heading} " in prose(LESSONS[int(lesson)])


def test_the_sheets_functions_options_and_lessons_exist():
    assert SHEET
    function = None
    for line in SHEET:
        lesson, call = re.fullmatch(r".* \(L(\d)(, `.*)?\)", line).groups("")
        assert int(lesson) in LESSONS
        for name in re.findall(r"`(\w+)`", call):
            function = getattr(ab, name)
        for option, value in re.findall(r'`(\w+)=("\w+")?`', call):
            parameter = inspect.signature(function).parameters[option]
            assert value.replace('"', "'") in str(parameter.annotation)


def test_the_sheets_constants():
    assert rf"z_{{1-\alpha/2}} \approx {norm.ppf(0.975):.2f}}}" in PAGES["formulas"]
    assert rf"z_{{1-\beta}} \approx {norm.ppf(0.8):.2f}}}" in PAGES["formulas"]


def test_the_glossary_is_alphabetical():
    assert list(ENTRIES) == sorted(ENTRIES, key=letters)
    assert len(ENTRIES) == PAGES["glossary"].count("\n**")


def test_a_terms_lessons_use_it():
    texts = {str(number): letters(prose(path)) for number, path in LESSONS.items()}
    missing = [
        (term, lesson)
        for term, entry in ENTRIES.items()
        for lesson in re.findall(r"\d", entry.partition(")")[0])
        if not any(letters(word) in texts[lesson] for word in term.split() if len(word) > 2)
    ]
    assert not missing


def test_the_glossarys_figures():
    books = ab.lift_interval(3150, 21_000, 3318, 21_000)
    newcombe = ab.lift_interval(48, 80, 56, 70, method="newcombe")
    podcast, uneven, fleming = (300, 6000, 348, 6000), (600, 20_000, 20, 400), ab.boundaries(10)
    psi = sum((live - was) * log(live / was) for was, live in [(0.6, 0.7), (0.4, 0.3)])
    figures = {
        "Chi-squared test": f"= {ab.srm_test([5100, 4900]).statistic:g}$",
        "Confidence interval": f"{100 * books.low:.1f} points to {100 * books.high:.1f} points",
        "Connor's formula": f"takes {ab.paired_sample_size(0.04, 0.12)} cases",
        "Continuity correction": f"to {ab.z_test(*podcast, method='continuity').pvalue:.4f}.",
        "Design effect": f"{ab.design_effect(10, 0.2):g} times",
        "Exact test": f"of {ab.mcnemar(1, 7, method='exact').pvalue:.3f}.",
        "Exaggeration": f"{ab.winners_curse(1, 1).exaggeration:.1f} times",
        "Family-wise error rate": f"is {ab.familywise_error(20):.0%}",
        "Holm's rule": "into {:g} and {:g}.".format(*ab.adjust_pvalues([0.02, 0.03])),
        "McNemar's test": f"z of {ab.mcnemar(20, 40).statistic:.2f}.",
        "Minimum detectable effect (MDE)": f"is {100 * ab.mde(0.15, 7000):.1f} points",
        "Newcombe's interval": f"{100 * newcombe.low:.1f} points to {100 * newcombe.high:.1f} ",
        "O'Brien and Fleming's rule": f"{fleming[0]:.2f} down to {fleming[-1]:.2f}.",
        "p-value": f"of {2 * norm.sf(2.5):.3f}.",
        "Peeking": f"in {ab.peeking_error(10):.1%}",
        "Pocock's rule": f"is {ab.boundaries(10, method='pocock')[0]:.2f}.",
        "Pooled": f"is {ab.pooled_rate(30, 1000, 50, 1000):g};",
        "Population stability index (PSI)": f"PSI of {psi:.3f}.",
        "Power": f"{ab.power(0.15, 0.16, 5000):.0%} power",
        "Power calculation": f"takes {ab.sample_size(0.15, 0.16):,} users",
        "Score interval": f"{100 * ab.lift_interval(0, 100, 0, 100).high:.1f} points",
        "Spending function": f"allows {ab.alpha_spent(0.2, method='linear-spending'):g} at",
        "t distribution": f"of {2 * t.sf(2.2, 10):.3f}.",
        "Transaction": f"in {ab.transactions_needed(900, 1 / 80):,} transactions",
        "Two-proportion z-test": f"of {ab.z_test(*podcast).pvalue:.4f}.",
        "Unpooled": f"{ab.unpooled_se(*uneven):.4f} and the pooled one is "
        f"{ab.pooled_se(*uneven):.4f}.",
    }
    assert not {term: words for term, words in figures.items() if words not in ENTRIES[term]}
