"""What Moodle's grading worksheet says about the submissions in its zip."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from abkit.classroom.lms.lists import ClassList
from abkit.classroom.people import Person, words
from abkit.classroom.roster import Roster
from abkit.classroom.teams import Team
from abkit.classroom.times import read_time, to_stored
from abkit.errors import UserError


@dataclass(frozen=True)
class MoodleStatus:
    """One row's submission. None means that the worksheet does not say. `came` is UTC."""

    late: bool | None = None
    draft: bool | None = None
    came: datetime | None = None


class Worksheet:
    """`participants` are by Moodle's number, `statuses` by student, and `groups` by name."""

    def __init__(self, listed: ClassList, roster: Roster, zone: tzinfo | None) -> None:
        if listed.kind != "Moodle":
            raise UserError(f"{listed.path.name} is not a Moodle grading worksheet.")
        if zone and "time" not in listed.columns:
            raise UserError(
                f"{listed.path.name} has no column Last modified (submission) for --zone."
            )
        self.participants: dict[str, Person] = {}
        self.statuses: dict[str, MoodleStatus] = {}
        self.groups: dict[str, list[str]] = defaultdict(list)
        for row, person in roster.in_rows(listed).items():
            there = listed.people[row]
            self.participants[listed.participant(row)] = Person(person.id, there.name)
            self.statuses[person.id] = _status(listed, row, zone)
            if there.group:
                self.groups[there.group].append(person.id)

    def addressed(self, team: Team) -> Team:
        """A team, with the start of the name that takes a feedback file to each member."""
        prefixes = {
            person.id: f"{' '.join(words(person.name))}_{number}_assignsubmission_file_"
            for number, person in self.participants.items()
            if person.id in team.members
        }
        return replace(team, prefixes=prefixes)


def _status(listed: ClassList, row: int, zone: tzinfo | None) -> MoodleStatus:
    came = None
    if zone and (text := listed.cell(row, "time")):
        try:
            came = to_stored(read_time(text, zone, exact=False))
        except UserError as error:
            raise UserError(f"{listed.where(row)}: {error}") from error
    said = words(listed.cell(row, "status"))
    return MoodleStatus("late" in said, "draft" in said, came) if said else MoodleStatus(came=came)
