"""Each file's site and time: from a sheet, else its folder or name, else its header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property

from gmil_core.errors import InputError
from gmil_core.formats.cells import is_unknown
from gmil_core.formats.dates import (
    Moment,
    day_comes_first,
    has_two_readings,
    parse_clock,
    read_moment,
    with_date_spelled,
)
from gmil_core.labels.labelling import Labelling
from gmil_core.media.medium import Stamp
from gmil_core.media.sources.headers import stamp_of
from gmil_core.media.sources.source import Source
from gmil_core.metadata.recorder_names import day_in_folders, stamp_in_name
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.site_folders import sites_by_season

SHEET = "a sheet"
FOLDERS = "folder names"
NAMES = "file names"
HEADERS = "the files' headers"
ADDRESS = re.compile(r"\w+://|www\.")
YEAR_FIRST = "Write the year first, as in 2026-05-03 or 2026-05-03 05:30."


@dataclass(frozen=True)
class FileTime:
    """When a file was made, where that came from, and what was wrong with anything else that dated it."""

    moment: Moment | None = None
    origin: str = ""
    warnings: tuple[str, ...] = ()

    def warned(self, warning: str) -> FileTime:
        return replace(self, warnings=(*self.warnings, warning))


def _never_set(moment: Moment) -> bool:
    """Clocks start from these when their battery has been out."""
    return moment.time.year == 1970 or moment.time.date() in (date(1980, 1, 1), date(2000, 1, 1))


def _agree(one: datetime, other: datetime) -> bool:
    return one == other or (one.tzinfo is None and one == other.replace(tzinfo=None))


class SitesAndTimes:
    """``group`` is a column of the source itself that holds the site. ``targets`` name what is looked for."""

    def __init__(
        self,
        source: Source,
        said: Labelling | None = None,
        group: str | None = None,
        metadata: Metadata | None = None,
        targets: Iterable[str] = (),
    ) -> None:
        self.source = source
        self.metadata = metadata = metadata or Metadata()
        self._said = said = said or Labelling()
        self._targets = [name for name in (*targets, *(sheet.reading.target for sheet in said.sheets)) if name]
        self._sheet_sites = source.sites(group) | said.sites | metadata.sites
        self._zones = {site.casefold(): zone for site, zone in metadata.zones.items()}
        self._clocks = {site.casefold(): zone for site, zone in metadata.clocks.items()}
        self._datings: dict[str, FileTime] = {}
        self._headers: dict[str, Stamp] = {}
        self._sites: dict[str, tuple[str, str]] = {}

    @cached_property
    def _folder_sites(self) -> dict[str, str]:
        return sites_by_season(self.source.names, self.source.seasons, self._targets)

    @cached_property
    def _written(self) -> dict[str, tuple[str, bool | None]]:
        """What a sheet says of each file's time, and whether the day comes first in that sheet's column."""
        columns = [set(table.times.values()) for sheet in self._said.sheets for table in sheet.tables]
        written: dict[str, tuple[str, bool | None]] = {}
        for column in columns:
            written |= self._with_order(
                {name: text for name, text in self._said.times.items() if text in column}, column
            )
        written |= self._with_order({name: text for name, text in self._said.times.items() if name not in written})
        for texts in self.metadata.times:
            written |= self._with_order(texts)
        return written

    def _with_order(self, texts: Mapping[str, str], column: Iterable[str] = ()) -> dict[str, tuple[str, bool | None]]:
        """Where the column leaves the order open, the recorders' own dates may settle it."""
        day_first = day_comes_first({*texts.values(), *column})
        if day_first is None:
            own = {name: self._recorded(name).moment for name, text in texts.items() if has_two_readings(text)}
            fitting = [
                order
                for order in (True, False)
                if all(
                    (read := read_moment(texts[name], order)) and abs((read.time.date() - moment.time.date()).days) <= 1
                    for name, moment in own.items()
                    if moment
                )
            ]
            if len(fitting) == 1 and all(read_moment(text) or has_two_readings(text) for text in texts.values()):
                day_first = fitting[0]
        return {name: (with_date_spelled(text), day_first) for name, text in texts.items() if not is_unknown(text)}

    def _header(self, name: str) -> Stamp:
        if name not in self._headers:
            self._headers[name] = stamp_of(path) if (path := self.source.paths.get(name)) else Stamp()
        return self._headers[name]

    def site_and_origin(self, name: str) -> tuple[str, str]:
        if name not in self._sites:
            self._sites[name] = self._first_site(name)
        return self._sites[name]

    def _first_site(self, name: str) -> tuple[str, str]:
        if (site := self._sheet_sites.get(name)) and not ADDRESS.match(site):
            return self.metadata.locations.get(site, site), SHEET
        if site := self._folder_sites.get(name):
            return site, FOLDERS
        if (site := stamp_in_name(name).site) and not self._is_a_guess(site, name):
            return site, NAMES
        return (site, HEADERS) if (site := self._header(name).site) else ("", "")

    def _is_a_guess(self, prefix: str, name: str) -> bool:
        """Bat detectors start a file's name with the species that they take it for."""
        header = self._header(name)
        named = re.split(r"[\W_]+", f"{header.guess} {header.species}".casefold())
        guesses = {*named, "".join(word[:3] for word in named), "noid", "noise"} - {""}
        return prefix.casefold() in guesses or any(prefix.casefold() == target.casefold() for target in self._targets)

    def site(self, name: str) -> str:
        return self.site_and_origin(name)[0]

    def _recorded(self, name: str) -> FileTime:
        """By the recorder's own clock."""
        named = stamp_in_name(name).moment
        header = self._header(name).moment
        if named and header and _agree(named.time, header.time):
            named = header  # which knows the UTC offset
        found = [FileTime(*each) for each in ((named, NAMES), (header, HEADERS), (day_in_folders(name), FOLDERS))]
        if not self.source.medium.in_sequence:  # photos are renamed when they are uploaded, and keep their EXIF
            found[:2] = found[1::-1]
        dated = [(each.moment, each) for each in found if each.moment]
        usable = [
            each for moment, each in sorted(dated, key=lambda pair: not pair[0].has_clock) if not _never_set(moment)
        ]
        dating = usable[0] if usable else FileTime()
        days = {each.origin: each.moment.time.date() for each in usable if each.moment and each.origin != FOLDERS}
        if len(days) == 2 and abs((days[NAMES] - days[HEADERS]).days) > 1:
            dating = dating.warned(
                f"Its name says {days[NAMES]} and its header {days[HEADERS]}; that from {dating.origin} is used."
            )
        if (moment := dating.moment) and moment.has_clock and not moment.time.tzinfo and self._clocks:
            zone = self._clocks.get(self.site(name).casefold())
            dating = replace(dating, moment=Moment(moment.time.replace(tzinfo=zone)))
        if dated and _never_set(dated[0][0]) and not (dating.moment and dating.moment.has_clock):
            return dating.warned(
                f"It is dated {dated[0][0].time.date()}, so the recorder's clock was never set, and that is not used. "
                "Give its date and time in a sheet."
            )
        return dating

    def _with_sheet(self, name: str, recorded: FileTime) -> FileTime:
        text, day_first = self._written[name]
        own = recorded.moment
        if not (written := read_moment(text, day_first)):
            if (clock := parse_clock(text)) is not None and ":" in text and not read_moment(text, day_first=True):
                if own and not own.has_clock:
                    return replace(recorded, moment=Moment(datetime.combine(own.time, clock)))
                return recorded
            fault = "could be day first or month first" if has_two_readings(text) else "is not a whole date"
            return recorded.warned(f"The sheet's '{text}' {fault}, so it is not used. {YEAR_FIRST}")
        dating = FileTime(written, SHEET)
        if own and own.has_clock and not written.has_clock:
            # The sheet's date is local, unless it was copied from the recorder's own.
            local = self._in_local_time(name, recorded).moment or own
            own = own if own.time.date() == written.time.date() != local.time.date() else local
            dating = FileTime(Moment(datetime.combine(written.time, own.time.timetz())), SHEET)
            if own.time.date() != written.time.date():
                dating = dating.warned(
                    f"The sheet's date, {written.time.date()}, is used, but its own is {own.time.date()}."
                )
        elif own and _agree(written.time, own.time) and written.has_clock:
            dating = FileTime(own, SHEET)
        if not is_unknown(written.unread):
            dating = dating.warned(
                f"The sheet's time '{written.unread}' is not a clock time, so only its date is used. Write it as 05:30."
            )
        return dating

    def _zone(self, name: str) -> tzinfo | None:
        return self.metadata.file_zones.get(name) or (
            self._zones.get(self.site(name).casefold()) if self._zones else None
        )

    def is_left_on_utc(self, name: str) -> bool:
        """Its clock is on UTC, and nothing says what the local time is."""
        moment = self.dating(name).moment
        return bool(moment and moment.time.utcoffset() == timedelta(0) and not self._zone(name))

    def _in_local_time(self, name: str, dating: FileTime) -> FileTime:
        """A time with an offset is converted to the site's. One without is taken to be the site's already."""
        zone = self._zone(name)
        if not (zone and dating.moment and dating.moment.has_clock):
            return dating
        time = dating.moment.time
        return replace(dating, moment=Moment(time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)))

    def dating(self, name: str) -> FileTime:
        if name not in self._datings:
            dating = self._recorded(name)
            self._datings[name] = self._in_local_time(
                name, self._with_sheet(name, dating) if name in self._written else dating
            )
        return self._datings[name]

    def time(self, name: str) -> datetime | None:
        """On the local clock, without its offset."""
        return moment.time.replace(tzinfo=None) if (moment := self.dating(name).moment) else None

    def check_times(self) -> None:
        """Refuse dates that could be read in two ways."""
        for name, (text, day_first) in self._written.items():
            if day_first is None and has_two_readings(text):
                raise InputError(
                    f"The sheet dates '{name}' as '{text}', which cannot be read without guessing: its column "
                    f"does not show whether the day or the month comes first. {YEAR_FIRST}"
                )
