"""Dates and times as people, cameras and recorders write them."""

from __future__ import annotations

import re
from datetime import datetime

from dateutil import parser

# dateutil refuses `20260503_053000` and notes after the time, and takes EXIF's `2026:05:03` for a clock time.
YEAR_FIRST = re.compile(
    r"(?P<year>\d{4})[-/.:]?(?P<month>\d\d?)[-/.:]?(?P<day>\d\d?)"
    r"(?:[ T_]+(?P<hour>\d\d?)(?::?|-(?=\d\d-\d\d))(?P<minute>\d\d)"
    r"(?:(?::?|(?<=-\d\d)-)(?P<second>\d\d))?(?P<rest>.*))?"
)
HALF_OF_DAY = re.compile(r"(?<![a-z])([ap])\.? ?m\b", re.IGNORECASE)
DOUBTFUL = re.compile(
    r"\d{4}[-/.:]?1[12]$"  # a month, not 1 or 2 January
    r"|(?!19|20)\d{6}$"  # a year of two digits, at either end
    r"|(.*[ T_])?\d\d?-\d\d?( |$)"  # a range of days or hours
    r"|.*\D\d{4} \d\d-\d\d-\d\d"  # dateutil takes the dashes of this time for an offset
)
# What a text leaves out is filled in from these, and so shows as a difference.
FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 28))
EARLIEST_YEAR = 1800


def parse_moment(text: str) -> datetime | None:
    """The clock time as written, to the second and without its offset. None if reading it would take a guess."""
    text = text.strip()
    year_first = YEAR_FIRST.fullmatch(text)
    if DOUBTFUL.match(text) and not (year_first and year_first["hour"]):
        return None
    if year_first and _half_of_day_is_elsewhere(year_first):
        return None
    spelled = _respelled(year_first) if year_first else text
    day_may_lead = not re.match(r"\d{4}", spelled)
    try:
        one, other = (
            parser.parse(spelled, default=filler, dayfirst=day_first, ignoretz=True)
            for filler, day_first in zip(FILLERS, (False, day_may_lead), strict=True)
        )
    except (ValueError, ArithmeticError):
        return None
    year_is_written = year_first or (one.year >= EARLIEST_YEAR and str(one.year) in text)
    return one.replace(microsecond=0) if one == other and year_is_written else None


def _half_of_day_is_elsewhere(parts: re.Match[str]) -> bool:
    """As in `11:30-1:30 PM`, where the PM may or may not hold for the first time."""
    rest = re.sub(r"^[.,]\d+", "", parts["rest"] or "").lstrip()
    half = HALF_OF_DAY.search(rest)
    return half is not None and half.start() > 0 and half[1] in "pP" and int(parts["hour"]) < 12


def _respelled(parts: re.Match[str]) -> str:
    year, month, day, hour, minute, second = (int(number or 0) for number in parts.groups()[:6])
    half = HALF_OF_DAY.search(parts["rest"] or "")
    suffix = f" {half[1]}m" if half and hour <= 12 else ""
    return f"{year:04d}-{month:02d}-{day:02d} {hour:02d}:{minute:02d}:{second:02d}{suffix}"
