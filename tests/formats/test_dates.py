from datetime import datetime

import pytest

from gmil_core.formats.dates import parse_moment

SPELLINGS = {
    datetime(2026, 5, 3): "2026-05-03|2026/5/3|2026.5.3|20260503|2026-0503|3 May 2026|May 3, 2026|03-May-2026",
    datetime(2026, 5, 3, 5, 30): (
        "2026-05-03 5:30|2026-05-03 530|20260503_053000|20260503T0530|20260503053000|2026:05:03 05:30:00|"
        "2026-05-03T05:30:00.250+02:00|2026-05-03T05:30Z|20260503T053000-0700|2026-05-03 05:30 CEST|"
        "2026-05-03 05:30 (dawn)|2026-05-03 05:30-06:30|2026-05-03 5:30 am|2026-05-03 05-30-00|"
        "2026-05-03 5:30 am to 1 pm|3 May 2026 05:30 +0200"
    ),
    datetime(2026, 5, 3, 19, 30): (
        "2026-05-03 7:30 PM|2026-05-03 7:30:00pm|2026/5/3 7:30 p.m.|2026-05-03 19:30 PM|May 3, 2026 7:30 PM"
    ),
    datetime(2026, 5, 3, 19): "2026-05-03 7 PM",
    datetime(2026, 5, 3, 0, 30, 15): "2026-05-03 12:30:15 AM|2026-05-03 00-30-15",
    datetime(2026, 5, 25): "25/05/2026|5/25/2026|25.5.2026|25-05-2026",
    datetime(2026, 5, 5): "05/05/2026",
}
DOUBTFUL = (
    "|dawn|01/05/2026|1.5.2026 05:30|26-05-03|03-May-26|030526|05:30|7:30 PM|2026|2026-05|2026-11|202612|May 2026|"
    "3 May|Sunday May 2026|May 2026 05:30|3-5 May 2026|2026-05-03 05-06|3 May 2026 05-30-00|2026-05-03 7:30-8:30 PM|"
    "2026-13-05|2026-02-30|2026-05-03 25:00|0000:00:00 00:00:00|46145|99999999999999999999|1e400"
)


@pytest.mark.parametrize(
    ("text", "moment"), [(text, moment) for moment, texts in SPELLINGS.items() for text in texts.split("|")]
)
def test_a_moment_is_the_clock_time_as_written(text, moment):
    assert parse_moment(text) == moment


@pytest.mark.parametrize("text", DOUBTFUL.split("|"))
def test_nothing_is_guessed(text):
    assert parse_moment(text) is None
