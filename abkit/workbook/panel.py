"""How verdicts, hints and summaries look in a notebook."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from urllib.parse import quote

from abkit.workbook.verdict import WORDS, PartVerdict, Status, Verdict

# Okabe and Ito's colours, used only for the rule and a tint, so text follows the theme.
COLOURS: dict[Status, str] = {
    "blank": "#888888",
    "crashed": "#D55E00",
    "wrong": "#E69F00",
    "right": "#009E73",
    "ready": "#0072B2",
}
SIGNS: dict[Status, str] = {"blank": "○", "crashed": "!", "wrong": "✗", "right": "✓", "ready": "•"}


class Stop(Exception):
    """Fails a cell with one plain message. IPython shows it in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@lru_cache(1024)
def message_html(text: str) -> str:
    """Text made safe for a page, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def show(
    title: str, lines: Iterable[str], status: Status = "ready", saved: str = "", link: str = ""
) -> None:
    """Display a short panel, with the attribute `saved`. The file in `link` becomes a link."""
    from IPython.display import publish_display_data

    lines, colour = list(lines), COLOURS[status]
    body = "".join(f"<div style='margin-top:.35em'>{message_html(line)}</div>" for line in lines)
    if link:
        path, _, place = link.rpartition("#")
        anchor = f"<a href='{quote(path)}#{escape(place)}'>{escape(path)}</a>"
        body = body.replace(f"<code>{escape(path)}</code>", anchor)
    html = (
        f"<div class='abkit-panel mathjax_ignore' {saved} style='border-left:4px solid {colour};"
        f"background:{colour}1a;padding:.6em .9em;max-width:52em;line-height:1.45'>"
        f"<strong>{escape(title)}</strong>{body}</div>"
    )
    publish_display_data({"text/html": html, "text/plain": "\n".join([title, *lines])})


def show_markdown(text: str) -> None:
    """Display the course's own Markdown."""
    from IPython.display import Markdown, display

    display(Markdown(text))


def show_verdict(verdict: Verdict, saved: str, *, hints: bool) -> None:
    """Display a verdict, and fail the cell unless it passed: that is what nbgrader scores."""
    lines = [part_line(part) for part in verdict.parts]
    if verdict.status == "ready":
        lines.append("The form is right. Whether the answer is right is marked after you hand in.")
    elif not verdict.passed:
        ask = f'Run `hint("{verdict.exercise}")` in a new cell, or reread' if hints else "Reread"
        lines.append(f"Stuck? {ask} {verdict.reread}.")
    show(verdict.headline, lines, verdict.status, saved)
    if not verdict.passed:
        # nbgrader's Validate dialog shows the error alone, so there the error says it all.
        details = lines if os.environ.get("NBGRADER_VALIDATING") else []
        raise Stop("\n".join([verdict.headline, *details]))


def part_line(part: PartVerdict) -> str:
    """One part's verdict as a line of text."""
    message = part.message or f"{WORDS[part.status].capitalize()}."
    answer = "" if message.startswith(part.answer) else f" = {part.answer}"
    return f"{SIGNS[part.status]} `{part.name}{answer}` · {message}"
