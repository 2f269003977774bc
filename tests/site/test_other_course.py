"""A small made-up course on birds gets its own site, with nothing of ours and no secret in it."""

import json
import re
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from abkit.course import Course
from abkit.errors import UserError
from abkit.materials import CONFIG_FILE, MATERIALS
from abkit.site import build_site
from abkit.site.settings import FILE, Settings, read_settings, site_file
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import LESSONS
from tests.site.built import article, texts

KEY = """
from abkit.exercises import Exercise, Number, Section

def draw(rng):
    return {"nests": int(rng.integers(10**8, 10**9)), "_ring": "ring-of-the-key"}

eggs = Number("eggs", "the eggs", lambda g: 3 * g.nests, within=0)
EXERCISES = [Exercise("b.1", givens=draw, parts=[eggs], reread=Section("nests", "Clutches"))]
"""
HIDDEN = "# HUSH\nprint('cuckoo')\n# ALOUD"
CONFIG = """
c = get_config()
c.CourseDirectory.course_id = "birds101"
c.ClearHiddenTests.begin_test_delimeter = "HUSH"
c.ClearHiddenTests.end_test_delimeter = "ALOUD"
"""


def graded(source, name, **flags):
    return new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **flags}})


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


@pytest.fixture(scope="module")
def birds(tmp_path_factory):
    root = tmp_path_factory.mktemp("birds")
    (root / CONFIG_FILE).write_text(CONFIG)
    write(root / "course" / "nests & eggs.ipynb", new_markdown_cell("# Eggs"))
    write(root / "course" / "nests.ipynb", new_markdown_cell("# Nests\n\n## Clutches\n\nThree."))
    write(
        root / "source" / "quiz" / "quiz.ipynb",
        new_markdown_cell("# Quiz", id="title"),
        new_code_cell("from abkit.workbook import check, numbers", id="setup"),
        new_code_cell('who = ""', id="who"),
        new_markdown_cell("## b.1 Count the eggs", id="ex-b-1"),
        new_code_cell('wood = numbers("b.1", who)\nwood', id="ex-b-1-givens"),
        graded("eggs = 3 * wood.nests", "ex-b-1-answer", solution=True),
        graded('check("b.1")', "ex-b-1-check", grade=True, points=1),
    )
    for name in ("wings", "week 2 legs"):
        answer = "def pairs(n):\n    ### BEGIN SOLUTION\n    return n + n\n    ### END SOLUTION"
        write(
            root / "source" / "ps1" / f"{name}.ipynb",
            new_markdown_cell(f"# Count {name}\n\nFill in each cell."),
            graded(f"{answer}\n{HIDDEN}", "pairs", solution=True),
            graded(f"assert pairs(1) == 2\n{HIDDEN}", "test", grade=True, points=1),
        )
    (root / "keys").mkdir()
    (root / "keys" / "quiz.py").write_text(KEY)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        build_site(root, root / "lessons", without_solutions=[], own_exercises=False)
        (root / "course" / "site").mkdir()
        (root / "course" / "site" / "index.md").write_text("# Birds & <b\n\nLook up.")
        build_site(root, root / "all", without_solutions=[], own_exercises=True)
    return SimpleNamespace(root=root, lessons=root / "lessons", all=root / "all")


def test_by_default_only_its_lessons_are_published_under_the_courses_name(birds):
    pages = {name for name in texts(birds.lessons) if name.endswith(".html")}
    assert pages == {"index.html", "search.html", "nests.html", "nests & eggs.html"}
    assert article(birds.lessons / "index.html").h1.get_text().startswith("birds101")


def test_it_has_its_own_title_and_front_page_and_no_word_of_our_subject(birds):
    files = texts(birds.all)
    assert "<title>Nests &#8212; Birds &amp; &lt;b</title>" in files["nests.html"]
    front = article(birds.all / "index.html")
    assert "Look up." in front.get_text()
    assert [[a["href"] for a in card("a")] for card in front.select(".ab-cards li")] == [
        ["nests.html", "exercises/quiz.html"],
        ["nests%20%26%20eggs.html"],
        ["exercises/ps1/week%202%20legs.html"],
        ["exercises/ps1/wings.html"],
    ]
    own = " ".join(text for name, text in files.items() if not name.startswith("_static"))
    assert re.findall(r"(?i)A/B|abkit\.stats|\blevel \d|ML model", own) == []


def test_a_plain_assignment_shows_its_stub_and_visible_tests_and_never_a_hidden_one(birds):
    page = article(birds.all / "exercises" / "ps1" / "wings.html")
    assert "return n + n" in page.select_one(".ab-solution").extract().get_text()
    for words in ("Fill in each cell.", "your code here", "assert pairs(1) == 2"):
        assert words in page.get_text()
    assert "n + n" not in page.get_text()
    assert [name for name, text in texts(birds.all).items() if "cuckoo" in text] == []


def test_a_private_exercise_is_shown_with_numbers_that_do_not_rest_on_the_secret(birds):
    page = article(birds.all / "exercises" / "quiz.html")
    nests = int(page.find("code", string="nests").find_next("td").get_text())
    assert json.loads(page.find(id="ab-tables").string)["parts"][0]["truth"] == 3 * nests
    assert page.select_one(".ab-solution dd").get_text() == f"{3 * nests:,}"
    assert page.select_one(".ab-reread a")["href"] == "../nests.html#clutches"
    private = Course(birds.root).keys["b.1"].drawn(WORKED_EXAMPLE)["nests"]
    secret = (birds.root / ".abkit" / "secret").read_text()
    everything = " ".join(texts(birds.all).values())
    assert [s for s in (str(private), secret, "ring-of-the-key") if s in everything] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = 'x'", "no setting title"),
        ("reference = 'math'", "reference should look like"),
        ("tracks = {a = 1}", "tracks should look like"),
        ("frames = 'no_such_module'", "no_such_module, which cannot be imported"),
        ("reference = [", "cannot be read"),
    ],
)
def test_a_slip_in_the_settings_is_named(tmp_path, text, cause):
    (tmp_path / FILE).parent.mkdir(parents=True)
    (tmp_path / FILE).write_text(text)
    with pytest.raises(UserError, match=cause):
        read_settings(tmp_path)


def test_a_copy_of_our_course_has_our_settings_and_front_page_until_it_has_its_own(tmp_path):
    write(tmp_path / "course" / LESSONS[1].name, new_markdown_cell("# Edited"))
    assert read_settings(tmp_path) == read_settings(MATERIALS) != Settings()
    assert site_file(tmp_path, "index.ipynb", "index.md").is_relative_to(MATERIALS)
    (tmp_path / FILE).parent.mkdir()
    (own := tmp_path / FILE.with_name("index.md")).write_text("# Mine")
    assert site_file(tmp_path, "index.ipynb", "index.md") == own
    assert read_settings(tmp_path).reference
