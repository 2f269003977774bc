"""The marking page's addresses. Jupyter Server checks the sign-in and the XSRF token of each."""

import base64
import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from jupyter_server.base.handlers import APIHandler, JupyterHandler
from tornado import web

from abkit.classroom.marking.desk import Desk, Place
from abkit.classroom.marking.rubric import Criterion, read_number
from abkit.classroom.marking.stored import FORMGRADER
from abkit.classroom.marking.turn import Draft, Marker
from abkit.classroom.pages import render
from abkit.errors import UserError

MOST_NAME_CHARACTERS = 60
_OUR_STYLES = " ".join(  # the two style attributes that `markdown_html` writes
    f"'sha256-{base64.b64encode(hashlib.sha256(style).digest()).decode()}'"
    for style in (b"max-width:100%", b"white-space:pre-wrap")
)
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; style-src 'self';"
    f" style-src-attr 'unsafe-hashes' {_OUR_STYLES}; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'"
)


class _Handler(JupyterHandler):
    @property
    def desk(self) -> Desk:
        return self.settings["abkit_desk"]

    @property
    def hub_name(self) -> str:
        """Who signed in to the hub. A token is shared, and so names nobody."""
        return self.current_user.username if hasattr(self.current_user, "hub_user") else ""

    @property
    def content_security_policy(self) -> str:
        return POLICY

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")
        # On a hub with one domain, a student's page could otherwise open this one and script it.
        self.set_header("Cross-Origin-Opener-Policy", "noopener-allow-popups")


class PageHandler(_Handler):
    """The list of assignments, one's overview, a question, and the list of its answers."""

    @web.authenticated
    def get(self, page: str) -> None:
        if self.get_argument("token", None) is not None:  # it is in a cookie now
            rest = {n: self.get_argument(n) for n in self.request.query_arguments if n != "token"}
            self.redirect(f"{self.request.path}?{urlencode(rest)}".removesuffix("?"))
            return
        try:
            template, values = self._page(page, self.get_argument("scope", ""))
        except UserError as error:
            self.set_status(404)
            template, values = "error", {"message": str(error)}
        self.finish(render(f"marking/{template}.html.j2", **values))

    def _page(self, page: str, scope: str) -> tuple[str, dict[str, Any]]:
        if not (name := self.get_argument("assignment", "")):
            counts = self.desk.assignments()
            if len(counts) != 1:
                return "assignments", {"counts": counts}
            [name] = counts
        work = self.desk.coursework(name)
        link = partial(_link, assignment=name, scope=scope)
        values = {"work": work, "scope": scope, "link": link}
        if not page:
            return "overview", values | {"rows": self.desk.overview(name, scope)}
        values["question"] = work.question(cell := self.get_argument("cell", ""))
        work.read_class()
        if page == "question":
            return page, values | {"xsrf": self.xsrf_token.decode(), "hub_name": self.hub_name}
        with self.desk.turn(Marker("", scope=scope), Place(name, cell)) as turn:
            marks = {student: turn.sheet.marks[student] for student in turn.students}
        return page, values | {"marks": marks, "names": bool(self.get_argument("names", ""))}


def _link(page: str, **query: str) -> str:
    return f"./{page}?{urlencode({name: value for name, value in query.items() if value})}"


class ActionHandler(_Handler, APIHandler):
    """What the question's page sends. Each reply is the screen to show."""

    @web.authenticated
    def post(self, action: str) -> None:
        try:
            request = self._request(action, self.get_json_body())
            reply = request() or {}
        except (UserError, OSError) as error:
            self.set_status(400)
            reply = {"message": str(error)}
        self.finish(reply)

    def _request(self, action: str, body: Any) -> Callable[[], dict[str, Any] | None]:
        try:
            marker = self._marker(body["marker"])
            place = Place(*(_text(body["place"][n]) for n in ("assignment", "cell", "answer")))
            if action == "leave":
                return partial(self.desk.leave, marker)
            if action == "open":
                return partial(self.desk.open, marker, place, _text(body["move"]))
            if action == "undo":
                return partial(self.desk.undo, marker, place, _text(body["batch"]))
            if action == "save":
                return partial(self.desk.save, marker, place, _draft(body))
            criteria = [
                Criterion(_text(c["id"]), _text(c["text"]).strip(), read_number(_text(c["points"])))
                for c in body["criteria"]
            ]
            version, held = _text(body["rubricVersion"]), bool(body["heldBack"])
            return partial(self.desk.edit_rubric, marker, place, version, criteria, held)
        except (KeyError, TypeError, ValueError) as error:
            raise UserError("The request was not understood. Reload the page.") from error

    def _marker(self, sent: Any) -> Marker:
        name = self.hub_name or " ".join(_text(sent["name"]).split())
        if not 0 < len(name) <= MOST_NAME_CHARACTERS or name == FORMGRADER:
            raise UserError(f"Give your own name, of up to {MOST_NAME_CHARACTERS} characters.")
        switches = (bool(sent[switch]) for switch in ("revisit", "names", "whole"))
        return Marker(name, _text(sent["tab"])[:64], _text(sent["scope"]), *switches)


def _draft(body: Any) -> Draft:
    return Draft(
        {_text(answer): _text(version) for answer, version in body["versions"]},
        _text(body["rubricVersion"]),
        None if body["met"] is None else [_text(name) for name in body["met"]],
        _text(body["score"]),
        _text(body["comment"]),
    )


def _text(value: Any) -> str:
    """JSON can hold half of a character, and a NUL, which a database cannot."""
    return str.encode(value, "utf-8", "replace").decode().replace("\0", "")
