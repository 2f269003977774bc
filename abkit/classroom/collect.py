"""File a download under `submitted/`: say whose each file is, unpack it, and tell what happened."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from abkit.classroom.filing import Filer, FilingOutcome, Receipt, open_filer
from abkit.classroom.lateness import Deadlines
from abkit.classroom.lms.downloads import UNREADABLE, File, open_download
from abkit.classroom.lms.lists import ClassList
from abkit.classroom.lms.matching import Matched, Matcher, Origin, name_in, without_copy_number
from abkit.classroom.lms.worksheet import MoodleStatus, Worksheet
from abkit.classroom.people import squash
from abkit.classroom.roster import Roster
from abkit.classroom.teams import Team, load_teams, possible_teams, save_teams, submission_ids
from abkit.classroom.wording import some
from abkit.course import Assignment
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.submission import MOST_FILES, RECEIPTS

Files = list[tuple[File, Origin]]


@dataclass
class Collection:
    """How collecting went. `outcomes` and `notes` are by student or team."""

    assignment: str
    outcomes: dict[str, FilingOutcome]
    notes: list[tuple[str, str]]
    unmatched: dict[Path, str] = field(default_factory=dict)
    teams: list[Team] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        """Whether every file found its place."""
        return not self.unmatched

    def lines(self) -> Iterator[str]:
        """What to tell the instructor."""
        outcomes: list[str] = list(self.outcomes.values())
        kinds = ("resubmitted", "unchanged", "older", "unreadable")
        counts = {kind: outcomes.count(kind) for kind in kinds} | {"missing": len(self.missing)}
        rest = "".join(f", {count} {kind}" for kind, count in counts.items() if count)
        yield f"{self.assignment}: {outcomes.count('new')} new{rest}."
        yield from (f"  team        {t.id}: {', '.join(t.members)}" for t in self.teams)
        yield from (f"  note        {student}: {note}" for student, note in self.notes)
        yield from (f"  draft       {s}: filed, but not submitted in Moodle" for s in self.drafts)
        yield from (f"  missing     {student}" for student in self.missing)
        yield from (f"  NOT FILED   {path}: {why}" for path, why in self.unmatched.items())
        if self.unmatched:
            yield f"To file one, unzip it: abkit collect {self.assignment} FILE --student ID"
        if "older" in outcomes:
            yield f"To use work that is kept: abkit collect {self.assignment} FOLDER --student ID"


def collect(
    assignment: Assignment,
    book: Book,
    source: Path,
    *,
    student: str | None = None,
    worksheet: ClassList | None = None,
    zone: tzinfo | None = None,
    in_teams: bool = False,
) -> Collection:
    """File everything in `source`.

    With `student`, all of it is that student's or team's newest work. With `in_teams`, a student's
    work is their group's, as the roster has the groups now.
    """
    roster, course = Roster.load(book), assignment.course
    if not roster.people:
        raise UserError("There is no roster to match files to. Run `abkit roster FILE` first.")
    if (course.root / "submitted" / "_").resolve().is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the course's own submitted/. Name the download itself.")
    moodle = Worksheet(worksheet, roster, zone) if worksheet else None
    moodle_groups, statuses = (moodle.groups, moodle.statuses) if moodle else ({}, {})
    if in_teams and not (moodle_groups or roster.groups):
        raise UserError("The roster has no groups. Read a list with a group column first.")
    teams = possible_teams(
        moodle_groups or roster.groups,
        load_teams(assignment, book),
        roster,
        regroup=in_teams or bool(moodle_groups),
    )
    matcher = Matcher(
        roster.people.values(), moodle.participants if moodle else None, teams.values(), in_teams
    )
    folders = submission_ids(assignment, roster, {})
    with open_download(source) as files, open_filer(assignment, book) as filer:
        if not files:
            raise UserError(f"{source} holds no files.")
        sole_owner = student and matcher.credited(_find(student, roster, teams))
        matched = _match(files, assignment, matcher, sole_owner)
        done = Collection(assignment.name, filer.outcomes, filer.notes, matched.unmatched)
        done.notes += matched.notes
        done.teams = [teams[owner] for owner in sorted(matched.files) if owner in teams]
        save_teams(assignment, book, map(moodle.addressed, done.teams) if moodle else done.teams)
        for owner, theirs in sorted(matched.files.items()):
            members = teams[owner].members if owner in teams else [owner]
            status = _team_status([statuses[member] for member in members if member in statuses])
            _file(filer, done, folders.get(owner, owner), theirs, status, by_hand=bool(student))
        _withdraw_copies(filer, done.teams)
    _add_notes(assignment, book, roster, done, statuses)
    if student:
        done.missing = []
    return done


def _find(text: str, roster: Roster, teams: dict[str, Team]) -> str:
    named = [
        team.id for team in teams.values() if squash(text) in map(squash, (team.id, team.name))
    ]
    return named[0] if len(named) == 1 and text not in roster.people else roster.find(text).id


def _match(
    files: list[File], assignment: Assignment, matcher: Matcher, owner: str | None
) -> Matched:
    links = {file.path: "it is a link, which is never followed" for file in files if not file.open}
    files = [file for file in files if file.open]
    if owner:
        theirs = [(file, Origin(frozenset([owner]), file.path)) for file in files]
        matched = Matched({owner: theirs} if theirs else {})
    else:
        matched = matcher.match(files, assignment.name)
    matched.unmatched |= links
    return matched


def _team_status(statuses: list[MoodleStatus]) -> MoodleStatus:
    """A team is late only if all its members are, as one may have an extension."""
    return min(statuses, key=lambda status: bool(status.late), default=MoodleStatus())


def _file(
    filer: Filer, done: Collection, owner: str, files: Files, status: MoodleStatus, *, by_hand: bool
) -> None:
    try:
        unpacked = _unpack(filer, owner, files)
    except UNREADABLE as error:
        done.outcomes[owner] = "unreadable"
        done.unmatched[files[0][0].path] = f"{owner}'s files cannot be copied: {error}"
        return
    notebooks = sorted(path.name for path in unpacked.rglob("*.ipynb"))
    origins = [origin for _, origin in files]
    main = max(
        origins, key=lambda o: (o.name.suffix == ".ipynb", o.name.suffix == ".zip", o.serial)
    )
    receipt = Receipt(
        route="by hand" if by_hand else "download",
        serial=max(origin.serial for origin in origins),
        late=main.late if status.late is None else status.late,
        draft=status.draft,
        prefix=main.prefix,
        upload=main.name.name if main.prefix else "",
        came=status.came,
    )
    if filer.file(owner, unpacked, receipt, insist=by_hand) in ("new", "resubmitted"):
        if not notebooks:
            done.notes.append((owner, f"no notebook, only {some([o.name.name for o in origins])}"))
        elif len(notebooks) != len(filer.assignment.masters):
            done.notes.append((owner, f"its notebooks are: {some(notebooks)}"))
        if receipt.late:
            done.notes.append((owner, "the LMS says that it is late"))
    if filer.receipt(owner).draft:
        done.drafts.append(owner)


def _withdraw_copies(filer: Filer, teams: list[Team]) -> None:
    """A team's work may have been filed as one student's, before the groups were known."""
    if not teams:
        return
    by_name = {squash(team.name): team.id for team in teams}
    team_of = {member: team.id for team in teams for member in team.members}
    for student in sorted({*filer.assignment.students()} - {*filer.outcomes}):
        own = filer.receipt(student)
        named_after = by_name.get(name_in(own.prefix)) if own.route == "download" else None
        is_teams_upload = named_after and own.serial <= filer.receipt(named_after).serial
        is_copy = student in team_of and own.digest == filer.receipt(team_of[student]).digest
        if is_teams_upload or is_copy:
            note = f"this was a team's work; their copy is kept in {filer.set_aside(student)}"
            filer.notes.append((student, note))


def _add_notes(
    assignment: Assignment,
    book: Book,
    roster: Roster,
    done: Collection,
    statuses: dict[str, MoodleStatus],
) -> None:
    """Add who is missing, and what the instructor may not expect."""
    teams, deadlines = load_teams(assignment, book), Deadlines.load(assignment, book)
    folders = submission_ids(assignment, roster, teams)
    for student, status in statuses.items():
        folder = folders.get(student, student)
        if status.late is False and status.came and deadlines.lateness(folder, status.came).days:
            note = "late here, but not in Moodle; give any extension with `abkit late`"
            done.notes.append((student, note))
    for team in teams.values():
        for member in team.members:
            if folders.get(member, team.id) != team.id and {member, team.id} & done.outcomes.keys():
                done.notes.append((member, f"their own work counts for them, and not {team.id}'s"))
    accounted = {*folders, *done.outcomes}
    done.missing = [roster.get(s).label for s in roster.enrolled if s not in accounted]


def _unpack(filer: Filer, owner: str, files: Files) -> Path:
    folder = filer.scratch / owner
    names = {origin.name for _, origin in files}
    for file, origin in files:
        file.copy_to(folder / _not_a_receipt(_own_name(origin.name, names, filer.assignment)))
    for archive in [path for path in folder.rglob("*") if path.suffix.lower() == ".zip"]:
        _unzip(filer, owner, archive, folder)
    return folder


def _own_name(name: Path, uploaded: set[Path], assignment: Assignment) -> Path:
    """A student's version of one of the assignment's files is not found under a copy's number."""
    plain = without_copy_number(name)
    if plain in uploaded or name in assignment.grading_files:
        return name
    return plain if plain in assignment.grading_files else name


def _unzip(filer: Filer, owner: str, archive: Path, folder: Path) -> None:
    """A student's own zip is opened too. If it cannot be, that stops nobody else."""
    inside = filer.scratch / f".{owner}"
    try:
        with open_download(archive, filer.assignment.course.limits.file_mb, MOST_FILES) as files:
            for file in (file for file in files if file.open):
                file.copy_to(inside / _not_a_receipt(file.path))
        if inside.exists():
            with open_download(inside) as files:
                for file in files:
                    file.copy_to(folder / file.path)
            archive.unlink()
    except (UserError, *UNREADABLE) as error:
        filer.notes.append((owner, f"their zip was filed unopened: {error}"))
    shutil.rmtree(inside, ignore_errors=True)


def _not_a_receipt(name: Path) -> Path:
    """A `timestamp.txt` that a student uploads must not be taken for the time of handing in."""
    first, *rest = name.parts
    return Path(f"uploaded-{first}", *rest) if first.casefold() in RECEIPTS else name
