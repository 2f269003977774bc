"""The marker, and then the student, see all that was written or pasted, as it was written."""

import base64
import html
import io
import json
import random

import nbformat
import pytest
from nbconvert import HTMLExporter
from nbgrader.api import Gradebook
from PIL import Image

from abkit.classroom.grade_class import grade_class
from abkit.course import Course
from abkit.grading.safe_html import picture_in
from abkit.limits import Limits
from tests.papers import Paper, code, text

NAME, PROSE = "level2_application", "ex-2-2-prose"
WORDS = "The lift was not significant at all"


def png(side=4):
    noise = random.Random(side).randbytes(3 * side**2)
    Image.frombytes("RGB", (side, side), noise).save(content := io.BytesIO(), "png")
    return content.getvalue()


def b64(content):
    return base64.b64encode(content).decode()


def as_formgrader_shows(notebook):
    return HTMLExporter(template_name="basic").from_notebook_node(nbformat.reads(notebook, 4))[0]


@pytest.mark.parametrize(
    "edit",
    [
        lambda p: p.after(PROSE, f"print({WORDS!r})"),
        lambda p: p.after(PROSE, f"answer = {WORDS!r}"),
        lambda p: p.after(PROSE, WORDS),
        lambda p: p.after("ex-2-2-check", text(WORDS)),
        lambda p: p.after("ex-2-2-check", WORDS),
        lambda p: p.set("ex-2-2-prompt-2", "{}\n\n" + WORDS),
        lambda p: p.set("ex-2-2-answer", f"{{}}\n# {WORDS}."),
        lambda p: p.after("summary", text(f"2.2: {WORDS}")),
        lambda p: p.after("summary", f"# {WORDS}"),
        lambda p: p.set(PROSE, f'''"""{WORDS}, and may raise..."""''', cell_type="code"),
        lambda p: p.set("ex-2-2-answer", f'''z = 1\n"""\n{WORDS}\n"""'''),
        lambda p: p.set("ex-2-13-prose", f"2.2: {WORDS}. 2.13: No."),
    ],
)
def test_words_outside_an_empty_box_wait_for_a_person(marked, edit):
    assert WORDS in marked(edit(Paper(solved=False))).work[PROSE]


def test_an_empty_box_points_to_a_document_that_was_handed_in(marked):
    assert "answers.pdf" in marked(Paper(solved=False), {"answers.pdf": b"%PDF"}).work[PROSE]


def test_an_empty_box_beside_ordinary_code_is_no_answer(marked):
    paper = Paper().set(PROSE, "YOUR ANSWER HERE").after("ex-2-2", "n = 8000  # users")
    assert PROSE not in marked(paper).work


@pytest.fixture
def pages(course, runner):
    """Grade a paper. Gives Formgrader's page, the feedback page, and the graded folder."""

    def pages(paper, files=(), comments=()):
        folder = paper.hand_in(course.root, "ada").parent
        for name, content in dict(files).items():
            (folder / name).write_bytes(content)
        assignment = Course(course.root).assignment("2")
        assert not grade_class(assignment, ["ada"], runner, limits=Limits()).problems
        with Gradebook(course.db_url, course.course_id) as book:
            for cell, comment in dict(comments).items():
                book.find_comment(cell, NAME, NAME, "ada").manual_comment = comment
            book.db.commit()
        grade_class(assignment, ["ada"], runner, limits=Limits())
        graded = assignment.folder("autograded", "ada")
        feedback = assignment.folder("feedback", "ada") / f"{NAME}.html"
        page = as_formgrader_shows((graded / f"{NAME}.ipynb").read_text())
        return page, feedback.read_text(), graded

    return pages


@pytest.mark.parametrize("side", [4, 1200], ids=["small", "4 MB"])
@pytest.mark.parametrize("way", ["attached", "inline", "tag", "file"])
def test_a_picture_reaches_the_marker_and_the_feedback(pages, way, side):
    picture = png(side)
    link = {"attached": "attachment:my%20plot.png", "file": "my plot.png"}.get(way)
    link = link or f"data:image/png;base64,{b64(picture)}"
    source = f'<img width="300" src="{link}">' if way == "tag" else f"![plot]({link})"
    attachments = {"my plot.png": {"image/png": b64(picture)}}
    paper = Paper().set(PROSE, f"See: {source}", attachments=attachments)
    page, feedback, graded = pages(paper, {"my plot.png": picture})
    [kept] = (graded / "pictures").iterdir()
    assert kept.read_bytes() == picture and f'src="pictures/{kept.name}"' in page
    assert f'src="data:image/png;base64,{b64(picture)}"' in feedback


def test_a_picture_that_could_hold_a_script_is_not_shown(marked):
    svg = b64(b"<svg onload='evil()'/>")
    result = marked(Paper().set(PROSE, f"![a](data:image/svg+xml;base64,{svg})"))
    assert len(result.files) == 1 and "cannot be shown" in result.work[PROSE]


def test_a_plot_that_the_grader_cannot_draw_is_shown_as_it_was_saved(marked):
    plot = code("import theirs; theirs.plot()", ran=3)
    plot["outputs"] = [{"output_type": "display_data", "data": {"image/png": b64(png())}}]
    assert png() in marked(Paper().after(PROSE, plot)).files.values()


def test_text_is_shown_as_typed_and_money_is_not_math(pages):
    typed = "x[0](1) and [c]: d is worth $12 and a click $0.05"
    comment = f"{typed}\nA **second** line"
    paper = Paper().set(PROSE, f"{typed}\n\nSo $a<b$.")
    page, feedback, _ = pages(paper, comments={PROSE: comment, "who": "Good work overall."})
    assert typed in html.unescape(page) and html.unescape(feedback).count(typed) == 2
    for shown in (page, feedback):
        assert "<mi>a</mi><mo>&lt;</mo><mi>b</mi>" in shown
    assert "0.05<br>\nA <strong>second</strong> line" in feedback
    assert feedback.index("Good work overall.") < feedback.index("<h2>")


def test_pictures_in_a_prompt_are_shown(course, pages):
    master = course.assignment("2").master_path
    notebook = json.loads(master.read_bytes())
    prompt = next(cell for cell in notebook["cells"] if cell["id"] == "ex-2-1")
    prompt["source"] = "".join(prompt["source"]) + "\n\n![a](attachment:a.png) ![b](b.png)"
    prompt["attachments"] = {"a.png": {"image/png": b64(png(5))}}
    master.write_text(json.dumps(notebook))
    master.with_name("b.png").write_bytes(png(6))
    page, feedback, graded = pages(Paper())
    for picture in (png(5), png(6)):
        [path] = [path for path in graded.rglob("*.png") if path.read_bytes() == picture]
        assert f'src="{path.relative_to(graded)}"' in page and b64(picture) in feedback


def test_a_page_embeds_a_graded_folders_pictures_and_no_other_file(tmp_path):
    own, other = f"pictures/{'0' * 16}.png", tmp_path / "gradebook.png"
    for path in (tmp_path / "ada" / own, other):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"abc")
    assert picture_in(tmp_path / "ada", own) == "data:image/png;base64,YWJj"
    for path in ("../gradebook.png", str(other), "pictures/../../gradebook.png"):
        assert picture_in(tmp_path / "ada", path) is None
