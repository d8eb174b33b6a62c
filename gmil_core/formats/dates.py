"""Dates and times as people and cameras write them. dateutil reads them, and is never left to guess."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache

from dateutil import parser

# dateutil fills in what a text leaves out from a default, so a part that differs between these two was not written.
DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 15, 1))
MOST_WORDS = 4  # in a date or in a clock time: Sun 3rd May 2026
# A spreadsheet gives a date cell a midnight, and a clock cell a day.
PADDING = re.compile(r"^(?:0?0:00(?::00)?|12:00:00 AM) (?=\d)|\b(?:1899-12-3[01]|1900-01-01) ")
OFFSET = re.compile(r"(?:UTC|GMT|Z)? ?(?:([+-]?)(\d\d?)(?::?([0-5]\d)(?::00)?|[.,](0+|25|50?|75))?)?", re.IGNORECASE)
EXCEL_DAY = re.compile(r"[3-5]\d{4}(\.\d+)?(?= |$)")  # from 1982 to 2064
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


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    """Names such as CEST mean different offsets in different countries, so only a number counts."""
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _under_both_defaults(text: str, *, day_first: bool = False) -> list[datetime]:
    with suppress(ValueError, ArithmeticError):
        return [parser.parse(text, default=each, dayfirst=day_first, tzinfos=_zone) for each in DEFAULTS]
    return []


def parse_clock(text: str) -> time | None:
    """The time of day that the text starts with, and its UTC offset if it has one."""
    text = re.sub(r"^(?!0\.)(\d\d?)([.-]?)(\d\d)\2(\d\d)\b", r"\1:\3:\4", text.strip())  # 053000, 05-30-00
    text = re.sub(r"^(?!0\.)(\d\d?)\.?(\d\d)(?=$|[ Z+]|-\d{4})", r"\1:\2", text)  # 530, 5.30
    text = re.sub(r" ?(UTC|GMT)(?=[+-])", "", text)  # dateutil would turn the sign round, as POSIX does
    if re.match(r"\d\d?:\d\d ?(-|to).*\bp\.?m", text, re.IGNORECASE):
        return None  # in `11:30-1:30 PM`, the PM may or may not hold for the first time
    words = re.sub(r"^(\d\d?:\d\d(?=.?-)|\d\d?:\d\d:\d\d(?= ?- ?\d+:\d\d:)).*", r"\1", text).split()
    for count in range(min(len(words), MOST_WORDS), 0, -1):
        found = _under_both_defaults(" ".join(words[:count]))
        if (
            found
            and found[0].hour == found[1].hour
            and [each.date() for each in found] == [*map(datetime.date, DEFAULTS)]
        ):
            return found[0].timetz().replace(microsecond=0)
    return None


@lru_cache(maxsize=2**16)  # many files share a day
def _day(text: str, day_first: bool) -> date | None:
    if re.fullmatch(r"\d{1,7}|(\d\d?-){2}\d\d|\d+-\d+ .*", text):
        return None  # the year could stand first or last, or it is a range of days
    found = _under_both_defaults(text, day_first=day_first and not re.match(r"\D*\d{4}", text))
    return found[0].date() if found and found[0].date() == found[1].date() else None


def _day_and_rest(text: str, day_first: bool) -> tuple[date | None, str]:
    """The first words that make a whole date, and what follows them."""
    text = re.sub(r"^(\d{4})[:-](\d\d):?(\d\d)", r"\1-\2-\3", text.strip())  # as cameras write it
    words = re.sub(r"(?<=\d)[T_](?=\d)|(?<=^\d{8})(?=\d)| at ", " ", text).split()
    for count in range(1, min(len(words), MOST_WORDS) + 1):
        if day := _day(" ".join(words[:count]), day_first):
            return day, " ".join(words[count:])
    return None, text


def with_date_spelled(text: str) -> str:
    """A spreadsheet's date loses its format as the number of days from the end of 1899."""

    def spelled(days: re.Match[str]) -> str:
        moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(days[0]) * 86_400))
        return str(moment if days[1] else moment.date())

    return EXCEL_DAY.sub(spelled, text, 1) if EXCEL_DAY.match(text) else text


def has_two_readings(text: str) -> bool:
    """As 03/05/2026 has."""
    return _day_and_rest(text, True)[0] != _day_and_rest(text, False)[0]


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's own values prove of dates such as 03/05/2026. None if they prove neither order, or both."""
    pairs = [found for text in column if (found := re.match(r"\D*(\d\d?)[-/.] ?(\d\d?)[-/.]", text))]
    day_first, month_first = (any(int(found[at]) > 12 for found in pairs if read_moment(found.string)) for at in (1, 2))
    return None if day_first == month_first else day_first


@lru_cache(maxsize=2**16)  # pages read the same dates at every click
def read_moment(text: str, day_first: bool | None = None) -> Moment | None:
    """None unless it starts with a whole date, which can be read in only one way or in the order given."""
    day, rest = _day_and_rest(text, bool(day_first))
    if day is None or (day_first is None and has_two_readings(text)):
        return None
    rest = PADDING.sub("", rest)
    clock = parse_clock(rest)
    return Moment(datetime.combine(day, clock or time()), clock is not None, "" if clock is not None else rest)
