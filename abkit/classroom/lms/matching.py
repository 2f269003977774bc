"""Say whose each file in a download is, from its name. Between two students it never guesses."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path

from abkit.classroom.lms.downloads import File
from abkit.classroom.people import Person, name_key, squash, words
from abkit.classroom.teams import Team

# Canvas names a file NAME_USER_SERIAL_FILE, with LATE before or after the name. A text entry or a
# link has no serial number.
_CANVAS = (
    r"(?P<prefix>{name}(?P<late>_(?:LATE|late))?_(?P<user>\d{{1,18}})_"
    r"(?:(?P<serial>\d{{1,18}})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_CANVAS_STUDENT = re.compile(_CANVAS.format(name=r"(?P<late_first>LATE_)?(?P<name>\D*?|[^_]*)"))
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_[A-Za-z\d]{5}_(\d+_|text\.html|link\.html)")
MOODLE = re.compile(r"(?P<prefix>(?P<name>.*)_(?P<user>\d+)_assignsubmission_)[a-z]+_?(?P<file>.*)")
_COPY_NUMBER = re.compile(r"(-\d\d?| ?\(\d+\))$")
_MOST_WORDS = 8


@dataclass(frozen=True)
class Origin:
    """What a path says. `serial` rises with each upload to Canvas; `user` is an LMS's number.

    `students` may be a team's ID. With none, `reason` may say why not.
    """

    students: frozenset[str]
    name: Path
    lms: str = ""
    user: str = ""
    serial: int = 0
    late: bool | None = None
    prefix: str = ""
    reason: str = ""
    note: str = ""


@dataclass
class Matched:
    """Each student's files, and why each of the rest is nobody's."""

    files: dict[str, list[tuple[File, Origin]]] = field(default_factory=dict)
    unmatched: dict[Path, str] = field(default_factory=dict)
    notes: list[tuple[str, str]] = field(default_factory=list)


class Matcher:
    """Knows a class. `participants` gives the student for each of Moodle's numbers, if known.

    An LMS names a team's files after the team. With `in_teams`, a member's are the team's too.
    """

    def __init__(
        self,
        people: Iterable[Person],
        participants: dict[str, Person] | None,
        teams: Iterable[Team] = (),
        in_teams: bool = False,
    ) -> None:
        self._participants = participants
        self._teams: dict[str, list[Team]] = defaultdict(list)
        self._team_of: dict[str, str] = {}
        for team in teams:
            self._teams[squash(team.name)].append(team)
            self._team_of |= dict.fromkeys(team.members if in_teams else (), team.id)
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
                self._sortable[squash(f"{last} {first}")].add(person.id)
        self._on_canvas = set(self._canvas_ids.values())

    def credited(self, student: str) -> str:
        """Whose submission a student's file is: their own, or their team's."""
        return self._team_of.get(student, student)

    def match(self, files: Iterable[File], assignment: str) -> Matched:
        """Sort files among the students and teams."""
        origins = [(file, self._origin(file.path, assignment)) for file in files]
        accounts = defaultdict(set)
        for _, origin in origins:
            if origin.user and len(origin.students) == 1:
                accounts[origin.students, origin.lms].add(origin.user)
        matched = Matched()
        for file, origin in origins:
            owners = frozenset(map(self.credited, origin.students))
            if len(owners) == 1 and len(accounts[origin.students, origin.lms]) > 1:
                matched.unmatched[file.path] = f"two {origin.lms} accounts have this name"
            elif len(owners) == 1:
                matched.files.setdefault(min(owners), []).append((file, origin))
                if origin.note and owners == origin.students:
                    matched.notes.append((min(owners), origin.note))
            elif origin.note and not owners:
                matched.notes.append((file.path.name, origin.note))
            else:
                matched.unmatched[file.path] = origin.reason or self._why_unmatched(origin)
        matched.notes = list(dict.fromkeys(matched.notes))
        return matched

    def _why_unmatched(self, origin: Origin) -> str:
        reason = "no student on the roster fits"
        if origin.students:
            reason = f"it could be {' or '.join(sorted(origin.students))}"
        if origin.lms == "Moodle" and self._participants is None:
            return f"{reason}; give the grading worksheet with --worksheet"
        if origin.lms == "Canvas":
            return f"{reason}; read a fresh Canvas gradebook with `abkit roster`"
        return reason

    def _origin(self, path: Path, assignment: str) -> Origin:
        for depth, part in enumerate(path.parts):
            if match := MOODLE.fullmatch(part):
                return self._moodle(match, path.parts[depth + 1 :])
        if origin := self._canvas_group(path.name):
            return origin
        if (match := _CANVAS_STUDENT.fullmatch(path.name)) and (origin := self._canvas(match)):
            return origin
        if _CANVAS_ANONYMOUS.match(path.name):
            reason = "Canvas hides whose it is; turn off anonymous grading, and download it again"
            return Origin(frozenset(), path, reason=reason)
        parts = [*path.parts[:-1], without_copy_number(path).stem]
        if match:  # its numbers may be Canvas's, which say nothing about a student's ID
            parts[-1] = f"{match['name']} {match['file']}"
        named = [self._named_in(part.replace(assignment, " ")) for part in parts]
        if self._team_of and not any(named):
            named = [self._teams_named_in(part.replace(assignment, " ")) for part in parts]
        students = frozenset().union(*named)
        if not students and match:
            return Origin(students, path, "Canvas")
        depth = next((i + 1 for i, found in enumerate(named[:-1]) if found), len(parts) - 1)
        return Origin(students, Path(*path.parts[depth:]))

    def _moodle(self, match: re.Match[str], rest: tuple[str, ...]) -> Origin:
        """In a team's files, the number is the group's, and may also be some participant's."""
        called, reason = match["name"], ""
        if teams := self._teams.get(squash(called)):
            students = {team.id for team in teams}
        elif self._participants is None:
            students = self._names.get(name_key(called), set())
        elif person := self._participants.get(match["user"]):
            others = self._names.get(name_key(called), {person.id})
            students = {person.id} if person.id in others and alike(called, person.name) else set()
            reason = (
                f"participant {match['user']} in the worksheet is {person.label}; give this"
                " assignment's own worksheet, with its Group column if teams handed in"
            )
        else:
            students = set()
        name = Path(*rest) if rest else _visible(match["file"])
        prefix = f"{match['prefix']}file_"
        return Origin(
            frozenset(students), name, "Moodle", match["user"], prefix=prefix, reason=reason
        )

    def _canvas_group(self, name: str) -> Origin | None:
        """Canvas gives a group's files its name, and the number of one member."""
        for gap in reversed(list(re.finditer("_", name))):
            called = name[: gap.start()]
            teams = self._teams.get(squash(called))
            if teams and (match := re.fullmatch(_CANVAS.format(name=re.escape(called)), name)):
                sender = self._canvas_ids.get(match["user"])
                if sender in self._sortable.get(squash(called), ()):
                    return None
                theirs = {team.id for team in teams if sender in (None, *team.members)}
                found = replace(_from_canvas(match, theirs), user="")
                why = f"{sender} is not in {teams[0].name}; read the groups again, and add --teams"
                return found if theirs else replace(found, reason=why)
        return None

    def _canvas(self, match: re.Match[str]) -> Origin | None:
        called = squash(match["name"])
        namesakes = self._sortable.get(called, set())
        if student := self._canvas_ids.get(match["user"]):
            if student in namesakes or called == "anon":
                return _from_canvas(match, {student})
            origin = _from_canvas(match, {student} | self._named_in(match["name"]))
            note = (
                f"Canvas calls them {match['name']}; if that is a group, read the groups with"
                " `abkit roster`, and collect again"
            )
            return replace(origin, note=note)
        if called in ("studenttest", "teststudent") and not namesakes:
            return Origin(frozenset(), Path(), note="Canvas's test student, so not filed")
        if namesakes or _is_late(match):
            return _from_canvas(match, namesakes - self._on_canvas)
        return None

    def _teams_named_in(self, text: str) -> set[str]:
        """The teams whose name a text begins with: the longest such name."""
        tokens = words(text)
        starts = ("".join(tokens[:end]) for end in range(len(tokens), 0, -1))
        return {team.id for team in next(filter(None, map(self._teams.get, starts)), [])}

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


def name_in(prefix: str) -> str:
    """Whom an LMS's prefix is named after, squashed."""
    return squash(re.sub(r"(_LATE)?_\d+_(\d+|assignsubmission_file)_$", "", prefix))


def without_copy_number(path: Path) -> Path:
    """Canvas calls a second `a.py` `a-1.py`, and a browser calls it `a (1).py`."""
    return path.with_name((_COPY_NUMBER.sub("", path.stem) or path.stem) + path.suffix)


def _visible(name: str) -> Path:
    """What follows an LMS's prefix is the student's choice, and may be `..`."""
    return Path(name.lstrip(".") or "unnamed")


def _is_late(match: re.Match[str]) -> bool:
    return bool(match["late"] or match.groupdict().get("late_first"))


def _from_canvas(match: re.Match[str], students: set[str]) -> Origin:
    serial = int(match["serial"] or 0)
    return Origin(
        frozenset(students),
        _visible(match["file"]),
        lms="Canvas",
        user=match["user"],
        serial=serial,
        late=_is_late(match),
        prefix=match["prefix"] if serial else "",
    )


def alike(in_zip: str, in_worksheet: str) -> bool:
    """Whether two spellings may be one name. Under blind marking, the zip has none."""
    one, other = ("".join(name_key(name)) for name in (in_zip, in_worksheet))
    shorter, longer = sorted((set(words(in_zip)), set(words(in_worksheet))), key=len)
    hidden = one == "participant"
    return (
        hidden or shorter <= longer or one in other or SequenceMatcher(a=one, b=other).ratio() > 0.8
    )
