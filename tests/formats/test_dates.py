from datetime import datetime, timedelta

import pytest

from gmil_core.formats.dates import day_comes_first, parse_offset, read_moment

SPELLINGS = {
    datetime(2026, 5, 3): "2026-05-03|2026/5/3|2026.5.3|20260503|2026-0503|3 May 2026|May 3, 2026|03-May-2026|"
    "03-May-26|Sun 3rd May 2026|03MAY2026|2026-05-03 00:00:00",
    datetime(2026, 5, 3, 5, 30): (
        "2026-05-03 5:30|2026-05-03 530|20260503_053000|20260503T0530|20260503053000|2026:05:03 05:30:00|"
        "2026-05-03T05:30:00.250+02:00|2026-05-03T05:30Z|20260503T053000-0700|2026-05-03 05:30 CEST|"
        "2026-05-03 05:30 (dawn)|2026-05-03 05:30-06:30|2026-05-03 5:30 am|2026-05-03 05-30-00|"
        "2026-05-03 5:30 am to 1 pm|3 May 2026 05:30 +0200|3 May 2026 05-30-00|2026-05-03 5h30|2026-05-03 5.30|"
        "2026-05-03 00:00:00 05:30|2026-05-03 1899-12-30T05:30:00|2026-05-03 0530|3. May 2026, 05:30"
    ),
    datetime(2026, 5, 3, 19, 30): (
        "2026-05-03 7:30 PM|2026-05-03 7:30:00pm|2026/5/3 7:30 p.m.|2026-05-03 19:30 PM|May 3, 2026 7:30 PM"
    ),
    datetime(2026, 5, 3, 19): "2026-05-03 7 PM",
    datetime(2026, 5, 3, 0, 30, 15): "2026-05-03 12:30:15 AM|2026-05-03 00-30-15",
    datetime(2026, 5, 25): "25/05/2026|5/25/2026|25.5.2026|25-05-2026|25/05/26|5/25/26",
    datetime(2026, 5, 5): "05/05/2026",
}
DOUBTFUL = (
    "|dawn|01/05/2026|1.5.2026 05:30|26-05-03|030526|05:30|7:30 PM|2026|2026-05|2026-11|202612|May 2026|"
    "3 May|Sunday May 2026|May 2026 05:30|3-5 May 2026|2026-05-03 05-06|2026-05-03 0.25|2026-05-03 7:30-8:30 PM|"
    "2026-13-05|2026-02-30|2026-05-03 25:00|0000:00:00 00:00:00|46145|99999999999999999999|1e400"
)


def parse_moment(text):
    moment = read_moment(text)
    return moment.time.replace(tzinfo=None) if moment and not moment.unread else None


@pytest.mark.parametrize(
    ("text", "moment"), [(text, moment) for moment, texts in SPELLINGS.items() for text in texts.split("|")]
)
def test_a_moment_is_the_clock_time_as_written(text, moment):
    assert parse_moment(text) == moment


@pytest.mark.parametrize("text", DOUBTFUL.split("|"))
def test_nothing_is_guessed(text):
    assert parse_moment(text) is None


@pytest.mark.parametrize(
    ("layout", "day_first"),
    [("%d/%m/%Y %H:%M", True), ("%m/%d/%Y %I:%M %p", False), ("%d.%m.%y %H.%M", True), ("%Y-%m-%d %I:%M%p", None)],
)
def test_the_order_is_settled_for_the_whole_column(layout, day_first):
    times = [datetime(2026, 1, 1) + timedelta(hours=61 * step, minutes=step) for step in range(150)]
    column = [time.strftime(layout) for time in times]
    assert day_comes_first(column) is day_first
    assert [read_moment(text, day_first).time for text in column] == times


def test_a_column_that_proves_neither_order_or_both_settles_nothing():
    assert day_comes_first(["01/05/2026", "02/05/2026", "2026-05-13"]) is None
    assert day_comes_first(["13/05/2026", "05/14/2026"]) is None
    assert read_moment("2026-05-03", day_first=True).time == datetime(2026, 5, 3)


def test_an_odd_clock_keeps_its_date():
    moment = read_moment("2026-05-03 dawn")
    assert (moment.time, moment.has_clock, moment.unread) == (datetime(2026, 5, 3), False, "dawn")


@pytest.mark.parametrize(
    ("text", "hours"),
    {
        "+02:00": 2,
        "-0330": -3.5,
        "UTC-5": -5,
        "UTC+5:45": 5.75,
        "5,5": 5.5,
        "2.0": 2,
        "Z": 0,
        "CET": None,
        "60": None,
    }.items(),
)
def test_offsets_keep_their_sign(text, hours):
    zone = parse_offset(text)
    assert (zone and zone.utcoffset(None) / timedelta(hours=1)) == hours


@pytest.mark.parametrize("text", ["2026-05-03T05:30:00-07:00", "2026-05-03T05:30:00.123456-03:30", "2026-05-03T05:30Z"])
def test_iso_times_keep_their_offset(text):
    assert read_moment(text).time.isoformat() == datetime.fromisoformat(text).replace(microsecond=0).isoformat()
