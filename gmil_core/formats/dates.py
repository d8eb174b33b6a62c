"""Dates and times as people and cameras write them.

dateutil fills in whatever a text leaves out, so it is given only what has the shape of a whole date.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta, timezone
from functools import lru_cache

from dateutil import parser

DATE = re.compile(
    r"""(?:[a-z]{3,9}\.?,?\ )?(?:  # a weekday
      (?P<year>(?:18|19|20)\d\d)(?=[-/.:]\d\d?[-/.:]\d\d?(?!\d)|-?\d{4})[-/.:]?(?P<month>\d\d?)[-/.:]?(?P<day>\d\d?)
    | (?P<numbers>(?P<one>\d\d?)[-/.]\ ?(?P<other>\d\d?)(?:[-/.]\ ?\d{4}|[/.]\d\d)(?!\d))
    | (?P<worded>\d\d?(?:st|nd|rd|th|\.)?[-/\ ]?[a-z]{3,9}\.?(?:,?[-/\ ]?\d{4}|[-/\ ]\d\d)(?![\d:])
                |[a-z]{3,9}\.?[-\ ]\d\d?(?:st|nd|rd|th)?(?:,\ ?|[-\ ])\d{4})
    )(?:T(?=\d)|[\ _,]*)(?:at\ )?(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
CLOCK = re.compile(
    r"""(?P<hour>\d\d?)
    (?: (?:[:h]|(?<!\b0)\.|-(?=\d\d-\d\d)|) (?P<minute>\d\d)
        (?:(?:[:.]|(?<=-\d\d)-|(?<=\d{4}))(?P<second>\d\d)(?:[.,]\d+)?)?
      | (?=\ ?[ap]\.?\ ?m) )
    (?:\ ?(?P<half>[ap])\.?\ ?m\b\.?)?
    (?:\ ?(?P<zone>(?:Z|UTC|GMT)\b(?:[+-][\d:]+)?|\+[\d:]+
      | (?(second)-\d\d(?::?\d\d)?(?![\d:])|(?!))  # without seconds, a dash starts the end of a range
    ))?
    (?P<remark>\D.*)?""",
    re.IGNORECASE | re.VERBOSE,
)
# A spreadsheet gives a date cell a midnight, and a clock cell a day.
PADDING = re.compile(r"^(?:0?0:00(?::00)?|12:00:00 AM) (?=\d)|\b(?:1899-12-3[01]|1900-01-01)[T ]")
OFFSET = re.compile(r"(?:UTC|GMT|Z)? ?(?:([+-]?)(\d\d?)(?::?([0-5]\d)(?::00)?|[.,](0+|25|50?|75))?)?", re.IGNORECASE)
MONTHS = 12
WIDEST_OFFSET = timedelta(hours=14)


@dataclass(frozen=True)
class Moment:
    """``time`` is midnight where there is no clock. ``unread`` is what stood in the clock's place."""

    time: datetime
    has_clock: bool = True
    unread: str = ""


def parse_offset(text: str) -> timezone | None:
    """From `+02:00`, `-0700`, `UTC-5`, `5.5` or `Z`."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if not text or not (parts := OFFSET.fullmatch(text)):
        return None
    sign, hours, minutes, fraction = parts.groups("0")
    size = timedelta(hours=float(f"{hours}.{fraction}"), minutes=int(minutes))
    return timezone(-size if sign == "-" else size) if size <= WIDEST_OFFSET else None


def parse_clock(text: str) -> time | None:
    """The first time of day in the text, with its UTC offset if it has one."""
    if not (parts := CLOCK.fullmatch(text.strip())):
        return None
    hour, minute, second = (int(parts[name] or 0) for name in ("hour", "minute", "second"))
    half = (parts["half"] or "").lower()
    if not half and hour < 12 and re.search(r"(?<![a-z])p\.? ?m\b", parts["remark"] or "", re.IGNORECASE):
        return None  # in `11:30-1:30 PM`, the PM may or may not hold for the first time
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    if hour > 23 or max(minute, second) > 59:
        return None
    return time(hour, minute, second, tzinfo=parse_offset(parts["zone"] or ""))


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's own values prove of dates such as 03/05/2026. None if they prove neither order, or both."""
    found = [parts for text in column if (parts := DATE.fullmatch(text.strip())) and parts["numbers"]]
    day_first = any(int(parts["one"]) > MONTHS for parts in found)
    month_first = any(int(parts["other"]) > MONTHS for parts in found)
    return None if day_first == month_first else day_first


def has_two_readings(text: str) -> bool:
    """As 03/05/2026 has."""
    if not (parts := DATE.fullmatch(" ".join(text.split()))) or not parts["numbers"]:
        return False
    numbers = {int(parts["one"]), int(parts["other"])}
    return len(numbers) == 2 and numbers <= set(range(1, MONTHS + 1))


@lru_cache(maxsize=2**16)  # pages read the same dates at every click
def read_moment(text: str, day_first: bool | None = None) -> Moment | None:
    """None unless it starts with a whole date, which can be read in only one way or in the order given."""
    if not (parts := DATE.fullmatch(" ".join(text.split()))):
        return None
    if day_first is None and has_two_readings(text):
        return None
    written = parts["worded"] or (parts["numbers"] or "{year}-{month}-{day}".format_map(parts)).replace(" ", "")
    try:
        day = parser.parse(written, dayfirst=bool(parts["worded"] or (parts["numbers"] and day_first)))
    except (ValueError, ArithmeticError):
        return None
    rest = PADDING.sub("", parts["rest"])
    clock = parse_clock(rest)
    return Moment(day, False, rest) if clock is None else Moment(datetime.combine(day, clock))


def parse_moment(text: str) -> datetime | None:
    """One text by itself: the clock time as written, without its offset. None if reading it would take a guess."""
    moment = read_moment(text)
    return moment.time.replace(tzinfo=None) if moment and not moment.unread else None
