"""Who worked on personal numbers that are not their own, and whose those are."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from abkit.classroom.people import Person
from abkit.classroom.roster import Roster
from abkit.classroom.scores import Standing
from abkit.workbook.personal import WORKED_EXAMPLE, tidy_who


@dataclass(frozen=True)
class OtherNumbers:
    """Students who worked on numbers drawn from a text that is not their own ID."""

    text: str
    finding: str
    students: list[str]


def owners_of_texts(people: Iterable[Person]) -> defaultdict[str, set[str]]:
    """The IDs of those for whom each text stands, as one of their IDs or as their name."""
    owners = defaultdict(set)
    for person in people:
        for text in filter(None, {*person.ids, tidy_who(person.name)}):
            owners[text].add(person.id)
    return owners


def other_numbers(found: list[Standing], roster: Roster) -> list[OtherNumbers]:
    """Each such text, the gravest first."""
    found = _teams_as_one(found, roster)
    owners = owners_of_texts([*roster.people.values(), *(standing.person for standing in found)])
    users = defaultdict(list)
    for standing in found:
        verdicts = standing.entry.result.verdicts.values() if standing.entry else []
        for who in {v.who for v in verdicts if v.who is not None and v.status != "blank"}:
            users[who].append(standing.person.id)
    ranked = []
    for text, students in users.items():
        if text == WORKED_EXAMPLE:
            rank, finding = 1, "the numbers of the published solution"
        elif not text:
            rank, finding = 3, "no ID given, so the practice numbers that everyone can see"
        elif owners[text]:
            rank, finding = 0, f"belongs to {' and '.join(sorted(owners[text]))}"
        elif len(students) > 1:
            rank, finding = 2, "nobody's ID, and shared"
        else:
            rank, finding = 4, "nobody's ID, perhaps mistyped"
        if others := [student for student in students if student not in owners[text]]:
            ranked.append((rank, text, OtherNumbers(text, finding, others)))
    return [found for *_, found in sorted(ranked, key=lambda row: row[:2])]


def _teams_as_one(found: list[Standing], roster: Roster) -> list[Standing]:
    """A team may work on the numbers of any of its members."""
    pooled = []
    for standing in found:
        if standing.team:
            members = [roster.get(member) for member in standing.team.members]
            texts = [text for member in members for text in (*member.ids, member.name)]
            standing = replace(standing, person=Person(standing.team.id, aliases=tuple(texts)))
        pooled.append(standing)
    return list({standing.person.id: standing for standing in pooled}.values())
