"""The syllabus, glossary, formula sheet and teaching plan agree with the notebooks and library."""

import inspect
import re
from math import log

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from scipy.stats import norm

import abkit.stats as ab
from abkit import simulate
from abkit.exercises.cells import cell_name, read_master
from abkit.materials import MATERIALS
from abkit.workbook.progress import prompt_anchor
from tests.curriculum.catalogue import LESSONS, MASTERS, prose

PAGES = {
    name: (MATERIALS / "course" / f"{name}.md").read_text(encoding="utf-8")
    for name in ("syllabus", "glossary", "formulas", "manual/teaching")
}
ENTRIES = dict(re.findall(r"^\*\*(.+?)\*\* (\(.*)", PAGES["glossary"], re.M))
SHEET = re.findall(r"^ *- (.*)", PAGES["formulas"], re.M)


def letters(text):
    return re.sub(r"[^a-z0-9]", "", text.lower())


def levels(text):
    """The levels in words such as "lessons 1 and 3; models 2"."""
    named = re.findall(r"(lessons?|models) ((?:\d\b(?:, | and | to )?)+)", text.lower())
    return [
        f"m{number}" if track == "models" else int(number)
        for track, numbers in named
        for number in re.findall(r"\d", numbers)
    ]


def exercises(text):
    return re.findall(r"\bm?\d\.\d+", text)


def sittings(level):
    """Each sitting's number, topic, minutes, and the sentence that names its exercises."""
    for part in prose(LESSONS[level]).split("## Sitting ")[1:]:
        number, topic, minutes = re.match(r"(\d): (.*?) \((\d+) minutes\)", part).groups()
        unlocked = re.search(r"You can now do \[(.*?)\]", part)
        yield int(number), topic, int(minutes), unlocked[1] if unlocked else ""


def table(page, heading):
    """The cells of each row of the first table under a heading."""
    found = re.search(r"^\|-.*\n((?:\|.*\n)+)", PAGES[page].split(f"{heading}\n")[1], re.M)
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in found[1].splitlines()]


@pytest.mark.parametrize("page", PAGES)
def test_what_a_page_names_exists(page):
    text = " ".join(PAGES[page].split())
    known = {cell.exercise for path in MASTERS.values() for cell in read_master(path)}
    for named in re.findall(r"[Ee]xercises? ((?:m?\d\.\d+(?:, | and )?)+)", text):
        assert set(exercises(named)) <= known
    assert set(levels(text)) <= set(LESSONS)
    for target in re.findall(r"\]\(([^#)]+)", text):
        assert ((MATERIALS / "course" / page).parent / target).is_file()


@pytest.mark.parametrize("page", PAGES)
def test_every_dollar_sign_opens_or_closes_a_formula(page):
    html = MarkdownIt().enable("table").use(dollarmath_plugin).render(PAGES[page])
    assert "$" not in html


@pytest.mark.parametrize("level", LESSONS)
def test_the_syllabus_has_each_lessons_sittings_times_and_exercises(level):
    title = read_master(LESSONS[level])[0].source.splitlines()[0]
    listed = [(letters(a), int(b), exercises(c)) for a, b, c in table("syllabus", title)]
    assert listed == [
        (letters(f"{number}{topic}"), minutes, exercises(unlocked))
        for number, topic, minutes, unlocked in sittings(level)
    ]
    totals = {levels(row[0])[0]: int(row[1]) for row in table("syllabus", "## The plan")}
    assert totals[level] == sum(minutes for _, minutes, _ in listed)


@pytest.mark.parametrize("level", LESSONS)
def test_each_sitting_links_to_its_first_exercise(level):
    text = prose(LESSONS[level])
    links = re.findall(r"You can now do \[(.*?)\]\(\.\./exercises/(\w+)\.ipynb#(.*?)\)", text)
    assert len(links) == text.count("You can now do") > 0
    for words, name, anchor in links:
        first = exercises(words)[0]
        assert anchor == prompt_anchor(first)
        assert cell_name(first) in {cell.name for cell in read_master(MASTERS[name])}


def test_the_short_version_takes_as_long_as_it_says():
    total = sum(
        minutes
        for lesson, chosen, _ in table("syllabus", "## The short version")
        for number, _, minutes, _ in sittings(levels(lesson)[0])
        if str(number) in chosen
    )
    assert f"about {round(total / 30) / 2:g} hours" in PAGES["syllabus"]


def test_the_teaching_plan_has_every_sitting_once_in_the_syllabuss_weeks():
    plan = table("manual/teaching", "## The weeks")
    for lesson, _, _, weeks in table("syllabus", "## The plan"):
        rows = [row for row in plan if row[1] == lesson]
        taught = re.findall(r"\d", " ".join(cell for row in rows for cell in row[2:]))
        assert sorted(map(int, taught)) == [number for number, *_ in sittings(levels(lesson)[0])]
        assert " and ".join(row[0] for row in rows) == weeks
    assert re.findall(r"### Week (\d+)", PAGES["manual/teaching"]) == list({r[0]: 0 for r in plan})


def test_the_calls_in_the_activities_run():
    calls = re.findall(r"`(simulate\.\w+\(.*?)`", PAGES["manual/teaching"])
    spend, peeking = (eval(call, {"simulate": simulate}) for call in calls)
    assert spend.high.shape == (20,) and peeking.pvalue.size == 10


def test_the_sheets_functions_options_and_lessons_exist():
    assert SHEET
    function = None
    for line in SHEET:
        lesson, call = re.fullmatch(r".* \(([LM]\d)(, `.*)?\)", line).groups("")
        assert (lesson.lower() if lesson[0] == "M" else int(lesson[1])) in LESSONS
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
    texts = {level: letters(prose(path)) for level, path in LESSONS.items()}
    taught = {term: levels(entry.partition(")")[0]) for term, entry in ENTRIES.items()}
    assert {level for named in taught.values() for level in named} == set(LESSONS)
    missing = [
        (term, level)
        for term, named in taught.items()
        for level in named
        if not all(letters(word) in texts[level] for word in term.partition(" (")[0].split())
    ]
    assert all(taught.values()) and not missing


def test_the_glossarys_figures():
    fleming = ab.boundaries(10)
    psi = sum((live - was) * log(live / was) for was, live in [(0.6, 0.7), (0.4, 0.3)])
    figures = {
        "Chi-squared test": f"= {ab.srm_test([5100, 4900]).statistic:g}$",
        "Connor's formula": f"takes {ab.paired_sample_size(0.04, 0.12)} cases",
        "Design effect": f"{ab.design_effect(10, 0.2):g} times",
        "Exact test": f"of {ab.mcnemar(1, 7, method='exact').pvalue:.3f}.",
        "Exaggeration": f"{ab.winners_curse(1, 1).exaggeration:.1f} times",
        "Familywise error rate": f"is {ab.familywise_error(20):.0%}",
        "Holm's correction": "into {:g} and {:g}.".format(*ab.adjust_pvalues([0.02, 0.03])),
        "Minimum detectable effect (MDE)": f"is {100 * ab.mde(0.15, 7000):.1f} points",
        "O'Brien–Fleming rule": f"{fleming[0]:.2f} down to {fleming[-1]:.2f}.",
        "p-value": f"of {2 * norm.sf(2.5):.3f}.",
        "Peeking": f"in {ab.peeking_error(10):.1%}",
        "Pocock's rule": f"is {ab.boundaries(10, method='pocock')[0]:.2f}.",
        "Population stability index (PSI)": f"PSI of {psi:.3f}.",
        "Power": f"{ab.power(0.15, 0.16, 5000):.0%} power",
        "Power calculation": f"takes {ab.sample_size(0.15, 0.16):,} users",
        "Score interval": f"{100 * ab.lift_interval(0, 100, 0, 100).high:.1f} points",
        "Transaction": f"in {ab.transactions_needed(900, 1 / 80):,} transactions",
    }
    assert not {term: words for term, words in figures.items() if words not in ENTRIES[term]}
