from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abkit.classroom.times import read_time, read_zone, show_time, to_stored
from abkit.errors import UserError


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01 23:59:00 -0800",
        "2027-03-01T23:59:00-08:00",
        "2027-03-01T23:59:00.000-08:00",
        "2027-03-01 23:59 UTC-8",
        "2027-03-01 23:59 GMT −08:00",
        "2027-03-01 11:59 PM America/Los_Angeles",
        "  2027/03/01   11:59pm america/los_angeles ",
        "Monday, 1 March 2027, 11:59 p.m. America/Los_Angeles",
        "11:59 PM March 1, 2027 -0800",
        "2027-03-02T07:59Z",
        "2027-03-02 07:59 utc",
        "2 Mar 2027 13:29 +0530",
    ],
)
def test_one_moment_however_it_is_typed(text):
    assert to_stored(read_time(text)) == datetime(2027, 3, 2, 7, 59)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("2027-03-01 23:59", "no time zone"),
        ("2027-03-01 11:59 PM", "no time zone"),
        ("2027-07-01 23:59 PST", "several zones"),
        ("2027-07-01 23:59 EST", "several zones"),
        ("2027-03-01 23:59 Europe/Lundun", "not a known time zone"),
        ("2027-03-01 23:59 +2500", "not a known time zone"),
        ("23:59 PST 2027-03-01 UTC", "cannot be read"),
        ("01/02/2027 23:59 UTC", "02 January or 01 February"),
        ("2027-03-01 UTC", "time of day"),
        ("1 March 23:59 UTC", "needs a year"),
        ("13/03/27 23:59 UTC", "needs a year"),
        ("2027-02-30 12:00 UTC", "cannot be read"),
        ("Friday 1 March 2027 12:00 UTC", "is a Monday"),
        ("2027-03-14 02:30 America/New_York", "clocks change"),
        ("2027-11-07 01:30 America/New_York", "clocks change"),
        ("", "cannot be read"),
    ],
)
def test_a_doubt_is_named(text, doubt):
    with pytest.raises(UserError, match=doubt):
        read_time(text)


def test_summer_time_and_a_default_zone():
    london = ZoneInfo("Europe/London")
    assert to_stored(read_time("25/06/2027 12:00", london)) == datetime(2027, 6, 25, 11)
    assert to_stored(read_time("2027-06-25 12:00 UTC", london)) == datetime(2027, 6, 25, 12)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**7), st.integers(-48, 56))
def test_a_time_that_is_shown_reads_back(minutes, quarters):
    stored = datetime(2020, 1, 1) + timedelta(minutes=minutes)
    zone = timezone(timedelta(minutes=15 * quarters))
    assert read_zone(str(zone)) == zone
    assert read_time(show_time(stored, zone)) == stored.replace(tzinfo=UTC)
