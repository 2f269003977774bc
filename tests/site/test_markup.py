import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from abkit.exercises.cells import fenced
from abkit.site.lessons import lesson_words
from abkit.site.links import linked_texts
from abkit.site.markup import without_sentences
from abkit.site.page import Page
from abkit.site.search_index import _plain


@settings(derandomize=True)
@given(st.text("`a\n ~", min_size=1))
def test_nothing_breaks_out_of_a_fenced(text):
    (token,) = MarkdownIt().parse(fenced(text, "text"))
    assert token.content == f"{text}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use 0.05. Alone? Run `hint`. Good luck.", "Use 0.05. Good luck."),
        ("- Put `...` in\n  a `hint`.\n- One.\n- `hint`.\n- Two.", "- One.\n- Two."),
        ("No such\nword.\n\n- One.", "No such\nword.\n\n- One."),
    ],
)
def test_sentences_are_dropped_whole(text, expected):
    assert without_sentences(text, "hint") == expected


@pytest.mark.parametrize(
    ("link", "expected", "warns"),
    [
        ("[a](../1_one.ipynb#power)", "[a](/1_one.md#power)", False),
        ("[`a`](../../release/l/l.ipynb)", "[`a`](/exercises/l.md)", False),
        ("[a](../../exercises/l.ipynb#cell-id=ex-1-2)", "[a](#ex-1-2)", False),
        ("[a](../../exercises/l.ipynb#cell-id=ex-1-3)", "[a](/exercises/l.md)", False),
        ("[a](../../lessons/l.ipynb)", "[a](/l.md)", False),
        ("[a](../../README.md)", "[a](/index.md)", False),
        ("[a](../../keys/secret.py)", "a", False),
        ("[a](gone.md)", "a", True),
        ("![a](dot.png)", "![a](data:image/png;base64,ZG90)", False),
        ("[a](https://example.org/a.md) [b](#b)", None, False),
        ("`[a](gone.md)`\n\n```\nf[0](x)\n```", None, False),
    ],
)
def test_links_between_files_become_links_between_pages(tmp_path, capsys, link, expected, warns):
    (manual := tmp_path / "course" / "manual").mkdir(parents=True)
    (manual / "dot.png").write_text("dot")
    pages = [
        Page("manual/m", manual / "m.md", ["# M", link]),
        Page("1_one", tmp_path / "course" / "1_one.ipynb"),
        Page("l", tmp_path / "course" / "l.ipynb"),
        Page("exercises/l", tmp_path / "source" / "l" / "l.ipynb", ["(ex-1-2)="]),
    ]
    assert linked_texts(pages, tmp_path)["manual/m"] == f"# M\n\n{expected or link}\n"
    assert ("WARNING" in capsys.readouterr().err) == warns


def test_a_lesson_does_not_tell_a_reader_to_run_cells():
    text = "After a break, run the next cell. The next cell plots it. Each cell has 5 users."
    assert lesson_words(text) == "The next block of code plots it. Each cell has 5 users."


def test_an_excerpt_never_shows_a_formula_with_a_symbol_missing():
    assert _plain(r"1 + (m-1)\rho") == "1 + (m-1)ρ"
    assert _plain(r"s/\sqrt{n}") == _plain(r"\lvert z \rvert") == _plain(r"\hat p") == "…"
    assert _plain(r"\delta \pm 2\,\text{SE}") == "δ ± 2SE"
