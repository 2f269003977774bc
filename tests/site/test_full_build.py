"""What the whole course's site holds."""

import csv
import json
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest

from abkit import data, explorers, stats
from abkit.exercises import Function
from abkit.exercises.cells import read_master
from abkit.materials import MATERIALS, reading
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import (
    KEYS,
    LESSONS,
    MASTERS,
    each_level,
    keys_of,
    level_of,
    master_of,
)
from tests.site.built import article, texts


@cache
def pages(folder):
    return {path: path.read_text() for path in folder.rglob("*.html")}


@cache
def level_page(folder, level):
    return article(folder / "exercises" / f"{master_of(level).stem}.html")


def test_it_builds_with_no_warning_and_is_under_40_mb(site):
    assert site.said == ""
    assert sum(path.stat().st_size for path in site.folder.rglob("*")) < 40e6


def test_every_page_is_there_and_in_the_menu(site):
    names = [path.stem for path in reading(MATERIALS)] + [f"exercises/{name}" for name in MASTERS]
    names += [f"manual/{path.stem}" for path in MATERIALS.glob("course/manual/*.md")]
    assert {"syllabus", "glossary", "formulas", "manual/site"} <= set(names)
    front = (site.folder / "index.html").read_text()
    assert [name for name in names if f'href="{name}.html"' not in front] == []
    reference = article(site.folder / "reference" / "stats.html")
    assert [name for name in stats.__all__ if not reference.find(id=f"abkit.stats.{name}")] == []


def test_every_link_and_anchor_leads_somewhere(site):
    every, broken = pages(site.folder), []
    for path, html in every.items():
        for link in re.findall(r'<\w+ [^>]*?\b(?:href|src)="([^"]*)"', html):
            url = urlsplit(link)
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            anchored = not url.fragment or f'id="{unquote(url.fragment)}"' in every.get(target, "")
            if not url.scheme and not (target.is_file() and anchored):
                broken.append((path.name, link))
    assert broken == []


def test_no_source_cache_or_local_path_is_published(site):
    files = texts(site.folder)
    assert not [name for name in files if name.endswith((".md", ".ipynb", ".pickle", ".doctree"))]
    assert not [name for name, text in files.items() if str(site.folder.parent) in text]


@pytest.mark.parametrize("level", each_level())
def test_no_grading_scaffolding_shows(site, level):
    text = level_page(site.folder, level).get_text()
    scaffolding = r'(BEGIN|END) SOLUTION|\b(check|hint|solution)\("|summary\(\d|who =|, who\)'
    assert re.findall(scaffolding, text) == []
    assert not level_page(site.folder, level).find("code", string=re.compile("^(who|check)$"))


@pytest.mark.parametrize("level", each_level())
def test_each_exercise_asks_first_and_folds_its_answers(site, level):
    page, cells = level_page(site.folder, level), read_master(master_of(level))
    assert not page.select("details[open]")
    for key in keys_of(level):
        section = page.find(id=f"ex-{key.id.replace('.', '-')}")
        section = section if section.name == "section" else section.parent
        assert section.find(["h2", "h3"]).get_text().startswith(key.id)
        assert len(section.select(".ab-hint")) == len(key.hints)
        assert section.select_one(".ab-reread a")
        inputs = {field["name"] for field in section.select("form input")}
        assert inputs == {part.name for part in key.parts if not isinstance(part, Function)}
        roles = {cell.role for cell in cells if cell.exercise == key.id}
        assert bool(section.select(".ab-model")) == ("prose" in roles)
        assert section.select(".ab-why")
        results = [name.get_text() for name in section.select(".ab-solution .ab-values dt")]
        assert [name.partition("(")[0] for name in results] == [part.name for part in key.parts]
        stubs = [pre for pre in section.select("pre") if "# your code here" in pre.get_text()]
        assert len(stubs) == len(key.hidden)
        assert not any(pre.find_parent("details") for pre in stubs)


def test_a_solution_shows_what_it_gave_on_the_worked_example_draw(site):
    page, g = level_page(site.folder, 2), KEYS["2.4"].solved(WORKED_EXAMPLE)
    shown = {dt.get_text(): dt.find_next("dd").get_text() for dt in page.select(".ab-solution dt")}
    assert float(shown["p_value"]) == pytest.approx(0.0903, abs=5e-5)
    assert float(shown["ramp_z"]) == pytest.approx(g.ramp_z, rel=1e-4)
    assert page.find("code", string="n_b").find_next("td").get_text() == str(g.n_b)


def test_an_exercise_on_a_log_can_be_worked_from_its_download(site):
    link = level_page(site.folder, 2).select_one("a[href$='tickets.csv']")["href"]
    rows = csv.DictReader((site.folder / "exercises" / link).read_text().splitlines())
    assert sum(row["pred_a"] == row["truth"] != row["pred_b"] for row in rows) == 38


@pytest.mark.parametrize("level", each_level())
def test_a_levels_answers_stand_on_its_own_page_alone(site, level):
    """So leaving its solutions out leaves no copy in a lesson or the manual."""
    cells = read_master(master_of(level))
    secret = " | ".join(c.source for c in cells if c.role in ("why", "rubric", "prose"))
    phrases = set(re.findall(r"[A-Za-z ,]{80,}", secret))
    own = site.folder / "exercises" / f"{master_of(level).stem}.html"
    assert len(phrases) > 5
    for path, html in pages(site.folder).items():
        found = [phrase for phrase in phrases if phrase in html]
        assert bool(found) == (path == own), (path.name, found)


def test_each_explorer_has_at_most_110_frames_and_opens_where_its_lesson_does(site):
    seen = set()
    for path in site.folder.glob("*_*.html"):
        for explorer in article(path).select(".ab-explorer"):
            frames = list((site.folder / explorer["data-folder"]).iterdir())
            assert 1 < len(frames) == len(json.loads(explorer["data-sentences"])) <= 110
            seen.add(explorer.select_one(".ab-sentence").get_text())
    assert explorers.power.render(lift=0.04).sentence in seen
    assert explorers.p_value.render(rate_b=0.058, n=6000).sentence in seen


# The settings that each lesson's questions ask for, as the reader sees them on the controls.
ASKED = {
    "spread": [["30", "300", "3,000"], ["50%", "60%"]],
    "power": [["150", "300", "500", "1,500"], ["1 point", "4 points"], ["5%", "60%"]],
    "two_errors": [["300", "3,000"], ["2 points", "4 points"], ["1%", "20%"]],
    "p_value": [["4.2%", "5%", "5.8%"], ["6,000", "24,000"]],
    "sample_size": [["1 point"], ["50%", "80%", "95%"], ["1%", "5%"]],
    "coverage": [
        ["20", "2,000", "20,000"],
        ["0.5%", "10%"],
        ["95%", "99%"],
        ["Wald", "Score"],
        ["set 2"],
    ],
    "rare_events": [["10,000"], ["2 points", "4 points"], ["15%", "50%"]],
    "winners_curse": [["3,000", "20,000", "100,000"], ["0.03 points", "0.1 points"]],
    "peeking": [["1", "2", "10", "20", "30"], ["Pocock", "O'Brien–Fleming"], ["1 point"]],
    "ship_or_hold": [["5.4%"], ["10,000", "500,000"], ["84 ms", "88 ms", "90 ms"]],
    "planner": [["5,000", "200,000"], ["50%", "100%"], ["0.5 points"], ["10%", "50%"]],
    "bandit": [["2", "8"], ["0.1 points"], ["10,000", "40,000"]],
    "threshold": [["60%"], ["0.2%"], ["0.95"]],
    "best_of_many": [["200"], ["0.5 points", "1 point"], ["0 points"]],
    "overlap": [["0%", "1%"], ["50,000"], ["10%"]],
    "interference": [["80", "110"], ["5%"], []],
    "canary": [["0.22%", "0.5%"], ["0.001", "0.01"]],
    "clustered_eval": [["250", "1,000"], ["30", "100"], ["0 points"]],
    "eval_budget": [["1", "8", "24"], ["0"], ["0.0"]],
    "shrinkage": [["+0.2", "+2.0"], ["0.1", "1.0"], ["0.1", "2.0"]],
}


def test_the_lessons_questions_can_be_answered_with_the_sites_controls(site):
    offered = {
        explorer["aria-label"]: [
            json.loads(control["data-stops"]) for control in explorer.select("[data-stops]")
        ]
        for path in site.folder.glob("*_*.html")
        for explorer in article(path).select(".ab-explorer")
    }
    for name, asked in ASKED.items():
        controls = offered[f"Explorer: {explorers.ALL[name].title}"]
        for wanted, stops in zip(asked, controls, strict=True):
            assert set(wanted) <= set(stops), name


@pytest.mark.parametrize("level", each_level())
def test_a_lesson_leads_to_its_exercises_and_neither_points_to_a_cell(site, level):
    lesson = article(site.folder / f"{LESSONS[level].stem}.html")
    assert lesson.select_one(f"a[href^='exercises/{master_of(level).stem}.html']")
    text = lesson.get_text() + level_page(site.folder, level).get_text()
    assert re.findall(r"\b(?:next|first|last|the)\s+cell\b", text, re.IGNORECASE) == []


def test_latencies_can_be_downloaded_and_the_librarys_result_is_on_the_page(site):
    section = level_page(site.folder, 4).select_one("form[data-exercise='4.11']").parent
    g = KEYS["4.11"].solved(WORKED_EXAMPLE)
    text = (site.folder / "exercises" / section.select_one("a[download]")["href"]).read_text()
    latencies = sorted(float(row["latency_b"]) for row in csv.DictReader(text.splitlines()))
    assert latencies[int(g.rank_high) - 1] == g.p99_high
    high = re.search(r"high=([\d.]+)", section.select_one(".ab-library dd").get_text())
    assert 100 * float(high[1]) == pytest.approx(g.worst_slowdown, rel=1e-3)


@pytest.mark.parametrize("level", each_level())
def test_every_table_that_a_form_is_about_can_be_downloaded(site, level):
    for form in level_page(site.folder, level).select("form"):
        drawn = form.parent.select(".ab-rich td")
        sizes = {td.get_text() for td in drawn if re.fullmatch(r"[\d,]+ rows", td.get_text())}
        offered = " ".join(a.parent.get_text() for a in form.parent.select("a[download]"))
        assert [size for size in sizes if size not in offered] == [], form["data-exercise"]
    assert level_page(site.folder, level).select("form")


def test_each_track_has_its_lessons_in_order_and_each_card_its_own_exercises(site):
    links = [
        [a["href"] for a in card.select("a")]
        for card in article(site.folder / "index.html").select(".ab-cards li")
    ]
    levels = {level_of(name): [f"exercises/{name}.html"] for name in MASTERS}
    assert links == [[f"{path.stem}.html", *levels.get(n, [])] for n, path in LESSONS.items()]
    tracks = article(site.folder / "index.html").select("section:has(> .ab-cards) > h2")
    assert len(tracks) == len({type(level) for level in LESSONS})


def test_each_figure_is_a_file_with_its_own_alt_text_and_its_call_is_not_shown(site):
    for path in LESSONS.values():
        page = article(site.folder / f"{path.stem}.html")
        calls = [c for c in read_master(path) if re.fullmatch(r"figures\.\w+\([^()]*\)", c.source)]
        alts = [image["alt"] for image in page.select("img.ab-figure")]
        assert len([alt for alt in alts if "the code above" not in alt]) >= len(calls)
        assert not {c.source for c in calls} & {pre.get_text().strip() for pre in page("pre")}
        assert not page.select("img[src^='data:']")


def test_a_large_table_comes_whole_in_a_zip(site):
    link = level_page(site.folder, 2).select_one("a[href$='zozo.csv.zip']")["href"]
    assert pd.read_csv(site.folder / "exercises" / link).shape == data.open_bandit().shape
