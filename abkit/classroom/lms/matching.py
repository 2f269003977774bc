"""Say whose each file in a download is, from its name. Between two students it never guesses."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from abkit.classroom.lms.downloads import File
from abkit.classroom.people import Person, name_key, words

_CANVAS = re.compile(
    r"(?P<prefix>(?P<early>LATE_)?(?P<name>\D*?|[^_]*)(?P<late>_(?:LATE|late))?"
    r"_(?P<user>\d{1,18})_(?P<serial>\d{1,18})_)(?P<file>.+)"
)
MOODLE = re.compile(r"(?P<prefix>(?P<name>.*)_(?P<user>\d+)_assignsubmission_)[a-z]+_?(?P<file>.*)")
_COPY_NUMBER = re.compile(r"(-\d\d?| ?\(\d+\))$")
_MOST_WORDS = 8


@dataclass(frozen=True)
class Claim:
    """What a path says. `serial` rises with each upload to Canvas; `user` is an LMS's number."""

    students: frozenset[str]
    name: Path
    lms: str = ""
    user: str = ""
    serial: int = 0
    late: bool | None = None
    prefix: str = ""


@dataclass
class Matches:
    """Each student's files, and why each of the rest is nobody's."""

    files: dict[str, list[tuple[File, Claim]]] = field(default_factory=dict)
    unmatched: dict[Path, str] = field(default_factory=dict)


class Matcher:
    """Knows a class. `participants` gives the student for each of Moodle's numbers, if known."""

    def __init__(self, people: Iterable[Person], participants: dict[str, str] | None) -> None:
        self._participants = participants
        self._canvas_ids: dict[str, str] = {}
        self._ids: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._names: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._sortable: dict[str, set[str]] = defaultdict(set)
        for person in people:
            if person.canvas_id:
                self._canvas_ids[person.canvas_id] = person.id
            for text in person.ids:
                self._ids[words(text)].add(person.id)
            if person.name:
                first, last = person.first_and_last
                self._names[name_key(person.name)].add(person.id)
                self._sortable["".join(words(f"{last} {first}"))].add(person.id)
        self._on_canvas = set(self._canvas_ids.values())

    def match(self, files: Iterable[File], assignment: str) -> Matches:
        """Sort files among the students."""
        claims = [(file, self._claim(file.path, assignment)) for file in files]
        accounts = defaultdict(set)
        for _, claim in claims:
            if claim.user and len(claim.students) == 1:
                accounts[claim.students, claim.lms].add(claim.user)
        matches = Matches()
        for file, claim in claims:
            if len(claim.students) != 1:
                matches.unmatched[file.path] = self._doubt(claim)
            elif len(accounts[claim.students, claim.lms]) > 1:
                matches.unmatched[file.path] = f"two {claim.lms} accounts have this name"
            else:
                matches.files.setdefault(min(claim.students), []).append((file, claim))
        return matches

    def _doubt(self, claim: Claim) -> str:
        doubt = "no student on the roster fits"
        if claim.students:
            doubt = f"it could be {' or '.join(sorted(claim.students))}"
        if claim.lms == "Moodle" and self._participants is None:
            return f"{doubt}; give the grading worksheet with --worksheet"
        if claim.lms == "Canvas":
            return f"{doubt}; read a fresh Canvas gradebook with `abkit roster`"
        return doubt

    def _claim(self, path: Path, assignment: str) -> Claim:
        for depth, part in enumerate(path.parts):
            if match := MOODLE.fullmatch(part):
                return self._moodle(match, path.parts[depth + 1 :])
        if (match := _CANVAS.fullmatch(path.name)) and (claim := self._canvas(match)):
            return claim
        parts = [*path.parts[:-1], _COPY_NUMBER.sub("", path.stem)]
        if match:  # its numbers may be Canvas's, which say nothing about a student's ID
            parts[-1] = f"{match['name']} {match['file']}"
        named = [self._named_in(part.replace(assignment, " ")) for part in parts]
        students = frozenset().union(*named)
        if not students and match:
            return Claim(students, path, "Canvas")
        depth = next((i + 1 for i, found in enumerate(named[:-1]) if found), len(parts) - 1)
        return Claim(students, Path(*path.parts[depth:]))

    def _moodle(self, match: re.Match[str], rest: tuple[str, ...]) -> Claim:
        if self._participants is None:
            students = self._names.get(name_key(match["name"]), set())
        else:
            students = {self._participants.get(match["user"], "")} - {""}
        name = Path(*rest) if rest else _visible(match["file"])
        return Claim(
            frozenset(students), name, "Moodle", match["user"], prefix=f"{match['prefix']}file_"
        )

    def _canvas(self, match: re.Match[str]) -> Claim | None:
        namesakes = self._sortable.get("".join(words(match["name"])), set())
        late = bool(match["early"] or match["late"])
        if student := self._canvas_ids.get(match["user"]):
            students = (
                {student} if student in namesakes else {student} | self._named_in(match["name"])
            )
        elif namesakes or late:
            students = namesakes - self._on_canvas
        else:
            return None
        details = (match["user"], int(match["serial"]), late, match["prefix"])
        return Claim(frozenset(students), _visible(match["file"]), "Canvas", *details)

    def _named_in(self, text: str) -> set[str]:
        """Whoever has their ID or their full name in a text, unless inside a longer one."""
        tokens, spans = words(text), {}
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _MOST_WORDS, len(tokens)) + 1):
                run = tokens[start:end]
                if start and len(run) == 1 and run[0].isdigit() and len(run[0]) < 3:
                    continue  # the 2 in "homework 2"
                if found := self._ids.get(run, set()) | self._names.get(tuple(sorted(run)), set()):
                    spans[start, end] = found
        return {
            student
            for (start, end), found in spans.items()
            if not any(s <= start and end <= e and (s, e) != (start, end) for s, e in spans)
            for student in found
        }


def _visible(name: str) -> Path:
    """What follows an LMS's prefix is the student's choice, and may be `..`."""
    return Path(name.lstrip(".") or "unnamed")


def newest_uploads(files: list[tuple[File, Claim]]) -> tuple[list[tuple[File, Claim]], ...]:
    """Split a student's files into the current ones, and those that a later upload replaced.

    Canvas calls a second upload of `work.ipynb` `work-1.ipynb`, and gives it a higher number.
    """

    def slot(claim: Claim) -> str:
        is_notebook = claim.name.suffix == ".ipynb"
        return _COPY_NUMBER.sub("", claim.name.stem) if is_notebook else f"/{claim.name}"

    latest = {slot(c): c.serial for _, c in sorted(files, key=lambda item: item[1].serial)}
    current = [(f, c) for f, c in files if not c.serial or c.serial == latest[slot(c)]]
    return current, [item for item in files if item not in current]
