"""Read a time as a person types it. Whatever could mean two things is refused, not guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from abkit.errors import UserError

EXAMPLE = "2027-03-01 23:59 America/Los_Angeles"
_OFFSET = r"(?:UTC ?|GMT ?)?([+−-])(\d\d?):?(\d\d)?"
_ZONE_AT_END = re.compile(
    rf"((?<= )|(?<=:\d\d)|(?<=\.\d{{3}})|(?<=\.\d{{6}}))"
    rf"({_OFFSET}|[a-z_]+/[\w/+-]+|(?![ap]m$)[a-z]{{1,5}})$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)", re.IGNORECASE)


def read_zone(text: str) -> tzinfo:
    """A zone from its name in the IANA database, or an offset from UTC."""
    if text.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if (match := re.fullmatch(_OFFSET, text, re.IGNORECASE)) and int(match[2]) <= 14:
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    if "/" in text:
        for name in available_timezones():
            if name.casefold() == text.casefold():
                return ZoneInfo(name)
    why = "is not a known time zone"
    if text.isalpha() and text.isupper():
        why = "may mean several zones, or the wrong half of the year"
    raise UserError(f"{text!r} {why}. Name one such as America/Los_Angeles, or an offset: -0800.")


def read_time(text: str, zone: tzinfo | None = None, *, exact: bool = True) -> datetime:
    """A full date and time. `zone` applies if the text ends in none.

    An hour comes twice when the clocks go back. Unless `exact`, the first is taken.
    """
    text = clock = " ".join(text.split())
    if len(text) <= 100 and (match := _ZONE_AT_END.search(text)):
        clock, zone = text[: match.start()].strip(), read_zone(match[2])
    time = _read_clock(clock)
    if zone is None:
        raise UserError(f"{text!r} has no time zone. Add one, as in {EXAMPLE}.")
    time = time.replace(tzinfo=zone)
    if exact and time.utcoffset() != time.replace(fold=1).utcoffset():
        raise UserError(f"The clocks change at {text!r}. Choose another time, or give an offset.")
    return time


def _read_clock(text: str) -> datetime:
    def read(default: datetime, dayfirst: bool = False) -> datetime:
        try:
            return parser.parse(text[:100], default=default, dayfirst=dayfirst, tzinfos=misplaced)
        except (ValueError, OverflowError) as error:
            raise UserError(f"{text!r} cannot be read. Write it like {EXAMPLE}.") from error

    def misplaced(name: str | None, offset: int | None) -> None:
        if name or offset is not None:
            raise ValueError("the zone must come last")

    default = datetime(2000, 1, 1)
    time = read(default)
    if time != read(datetime(2004, 3, 3, 1)) or str(time.year) not in text or time.year < 1970:
        raise UserError(f"{text!r} needs a year, month, day and time of day, as in {EXAMPLE}.")
    if not re.match(r"\D*\d{4}", text) and (other := read(default, dayfirst=True)) != time:
        raise UserError(f"{text!r} may be {time:%d %B} or {other:%d %B}. Write it like {EXAMPLE}.")
    if (day := _WEEKDAY.search(text)) and day[1].casefold() != f"{time:%a}".casefold():
        raise UserError(f"{text!r} cannot be right: {time:%d %B %Y} is a {time:%A}.")
    return time


def to_stored(time: datetime) -> datetime:
    """A time as nbgrader's gradebook holds it: in UTC, with no zone attached."""
    return time.astimezone(UTC).replace(tzinfo=None)


def show_time(stored: datetime, zone: tzinfo) -> str:
    """A stored time in words, on a 24-hour clock."""
    time = stored.replace(tzinfo=UTC).astimezone(zone)
    return f"{time:%A} {time.day} {time:%B %Y, %H:%M} {zone}"


def show_reading(time: datetime) -> str:
    """How a time was read: in its own zone, and in UTC."""
    words = show_time(to_stored(time), time.tzinfo or UTC)
    return f"{words} ({to_stored(time):%Y-%m-%d %H:%M} UTC)"
