"""Metadata sheets: site, date and time by file, or a UTC offset and covariates by site."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from gmil_core import limits
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import (
    FILE_HEADERS,
    Sheet,
    check_size,
    find_column,
    first_row_that,
    is_unknown,
    to_number,
)
from gmil_core.formats.columns import read_tabs
from gmil_core.formats.dates import parse_offset
from gmil_core.formats.totals import without_totals
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.metadata.deployments import Period, period_columns, working_periods

FILES = (*FILE_HEADERS, "in file", "begin file")
SITES = ("site", "site id", "site name", "station", "location", "location name", "location id", "plot", "group")
DEPLOYMENT_ID = "deploymentID"
RECORDER_CLOCKS = ("recorder_clock", "recorder utc offset", "clock utc offset")
DATES = ("datetime", "timestamp", "recorded", "date", "start date")
CLOCKS = ("time", "start time", "clock")
OFFSETS = ("utc_offset", "utc offset (h)", "utc", "gmt offset", "timezone", "tz")
ROWS_TO_JUDGE_BY = 200
FindFile = Callable[[str, str], str | None]  # from a name as typed, and where it stands


@dataclass
class Metadata:
    """``times`` has a column of texts for each sheet. ``zones`` and ``covariates`` are by site, as it was typed.

    ``meant`` has the file that each name means. ``problem`` is why a sheet that was once read cannot be now.
    """

    sites: dict[str, str] = field(default_factory=dict)
    times: list[dict[str, str]] = field(default_factory=list)
    file_zones: dict[str, tzinfo] = field(default_factory=dict)
    zones: dict[str, tzinfo] = field(default_factory=dict)
    covariates: dict[str, dict[str, str]] = field(default_factory=dict)
    clocks: dict[str, tzinfo] = field(default_factory=dict)  # by site: the zone of times that do not state theirs
    deployments: dict[str, list[Period]] = field(default_factory=dict)  # by site
    locations: dict[str, str] = field(default_factory=dict)  # the site of each of Camtrap DP's deployments
    unmatched: list[str] = field(default_factory=list)
    readings: list[str] = field(default_factory=list)
    meant: dict[str, str] = field(default_factory=dict)
    parts: dict[int, Metadata] = field(default_factory=dict)
    problem: str = ""

    @property
    def facts(self) -> dict[tuple[str, str], object]:
        """By the file or site, and what is said of it."""
        by_file: dict[str, Mapping[str, object]] = {
            "site": self.sites,
            "time": {name: text for column in self.times for name, text in column.items()},
            "UTC offset": self.file_zones | self.zones,
        }
        facts = {(name, what): value for what, said in by_file.items() for name, value in said.items()}
        return facts | {(site, what): text for site, said in self.covariates.items() for what, text in said.items()}

    def take_in(self, number: int, later: Metadata) -> None:
        earlier = self.facts
        facts = later.facts.items() if earlier else ()
        if changed := [key for key, value in facts if earlier.get(key, value) != value]:
            name, what = changed[0]
            later.readings.append(
                f"It overrules an earlier sheet in {count_of(len(changed), 'value')}, such as the {what} of '{name}'."
            )
        self.parts[number] = later
        self.sites |= later.sites
        self.times += later.times
        self.file_zones |= later.file_zones
        self.zones |= later.zones
        self.clocks |= later.clocks
        self.locations |= later.locations
        for site, periods in later.deployments.items():
            self.deployments.setdefault(site, []).extend(periods)
        self.unmatched += later.unmatched
        self.readings += later.readings
        for site, values in later.covariates.items():
            self.covariates.setdefault(site, {}).update(values)

    def add(self, content: bytes, title: str, names: Sequence[str], known: Mapping[str, str] | None = None) -> None:
        """A later sheet goes before an earlier one. ``known`` has the file for names that were matched before,
        or a blank if that has gone.
        """
        known = known or {}
        index = cache(lambda: NameIndex(names))

        def find(typed: str, where: str) -> str | None:
            return known[typed] or None if typed in known else index().find(typed, where)

        check_size(title, len(content), limits.SHEET_BYTES)
        tabs, _ = read_tabs(content, title, [first_row_that(_is_header)], "a 'file' or a 'site' column")
        for sheet in [without_totals(tab).as_rows() for tab in [*filter(len, tabs)] or tabs[:1]]:
            if not sheet.rows:
                raise InputError(f"{sheet.title} has only a header. Add a row for each file or site.")
            if (file := _file_column(sheet, find)) is None:
                self._add_sites(sheet)
            else:
                self._add_files(sheet, file, names, find)

    def _add_files(self, sheet: Sheet, file: int, names: Sequence[str], find: FindFile) -> None:
        columns = {"site": SITES, "date": DATES, "time": CLOCKS, "UTC offset": OFFSETS}
        roles = {role: at for role, headers in columns.items() if (at := sheet.column(*headers)) is not None}
        if not roles:
            raise InputError(
                f"{sheet.title} has no column 'site', 'date', 'time' or 'datetime'. Its columns are "
                f"{name_some(sheet.header, 12)}: rename the ones that hold these."
            )
        found = [(find(cells[file], _place(sheet, number)), number, cells) for number, cells in sheet.rows]
        self.meant |= {cells[file]: name for name, _, cells in found if name}
        self.unmatched += [cells[file] for name, _, cells in found if not name and cells[file]]
        if not (rows := _one_row_each(sheet, [row for row in found if row[0]], list(roles.values()))):
            raise InputError(
                f"No name in {sheet.title} matches a file. The sheet has {name_some(row[2][file] for row in found)}; "
                f"the files are {name_some(names)}. Write the files' names in its '{sheet.header[file]}' column."
            )
        self.times.append({})
        for name, (number, cells) in rows.items():
            said = {role: cells[column] for role, column in roles.items() if not is_unknown(cells[column])}
            if "site" in said:
                self.sites[name] = said["site"]
            if "UTC offset" in said:
                self.file_zones[name] = _zone(said["UTC offset"], _place(sheet, number))
            if when := " ".join(said[role] for role in ("date", "time") if role in said):
                self.times[-1][name] = when
        read = ", ".join(f"the {role} from '{sheet.header[column]}'" for role, column in roles.items())
        others = [
            header for column, header in enumerate(sheet.header) if header and column not in (file, *roles.values())
        ]
        unused = f" Not used: {name_some(others, 8)}." if others else ""
        self.readings.append(f"{sheet.title}, by file: {read}.{unused}")

    def _add_sites(self, sheet: Sheet) -> None:
        site = sheet.require(*SITES, DEPLOYMENT_ID)
        offset = sheet.column(*OFFSETS)
        clock = sheet.column(*RECORDER_CLOCKS)
        deployment = sheet.column(DEPLOYMENT_ID)
        periods = period_columns(sheet)
        taken = (site, offset, clock, deployment, *periods)
        others = [column for column, header in enumerate(sheet.header) if header and column not in taken]
        sites = [cells[site] or ("" if deployment is None else cells[deployment]) for _, cells in sheet.rows]
        named = [(name, number, cells) for name, (number, cells) in zip(sites, sheet.rows, strict=True) if name]
        if not named:
            raise InputError(f"{sheet.title} names no site. Fill in its '{sheet.header[site]}' column.")
        self.deployments |= working_periods(sheet, sites)
        if deployment is not None:
            self.locations |= {cells[deployment]: name for name, _, cells in named}
        if periods or deployment is not None:  # what differs among a site's deployments is no covariate of the site
            others = [
                at for at in others if len({(name, cells[at]) for name, _, cells in named}) == len(set(sites) - {""})
            ]
        agreeing = [column for column in (*others, offset, clock) if column is not None]
        for name, (number, cells) in _one_row_each(sheet, named, agreeing).items():
            self.covariates.setdefault(name, {}).update({sheet.header[column]: cells[column] for column in others})
            for column, zones in ((offset, self.zones), (clock, self.clocks)):
                if column is not None and not is_unknown(cells[column]):
                    zones[name] = _zone(cells[column], _place(sheet, number))
        zone = "no UTC offset" if offset is None else f"the UTC offset from '{sheet.header[offset]}'"
        covariates = f"; covariates {name_some((sheet.header[column] for column in others), 8)}" if others else ""
        zone += "" if clock is None else f"; the recorders' clock from '{sheet.header[clock]}'"
        zone += f"; working days from {name_some(sheet.header[column] for column in periods)}" if periods else ""
        self.readings.append(f"{sheet.title}, by site: {zone}{covariates}.")


def _is_header(cells: Sequence[str]) -> bool:
    return (
        sum(bool(cell.strip()) for cell in cells) >= 2
        and find_column(cells, (*FILES, *SITES, DEPLOYMENT_ID)) is not None
    )


def _file_column(sheet: Sheet, find: FindFile) -> int | None:
    """One with a usual header, or else one whose values mostly name the files."""
    if (column := sheet.column(*FILES)) is not None:
        return column
    rows = sheet.rows[:ROWS_TO_JUDGE_BY]
    for column, header in enumerate(sheet.header):
        # A site's name or a covariate such as 1, 2, 3 may happen to be a file's too.
        values = {cells[column] for _, cells in rows if to_number(cells[column]) is None}
        if find_column([header], (*SITES, DEPLOYMENT_ID)) is None:
            found = [value for value in values if find(value, f"{sheet.title}, column '{header}'")]
            if len(found) > len(rows) / 2:
                return column
    return None


def _place(sheet: Sheet, number: int) -> str:
    return f"{sheet.title}, row {number}"


def _one_row_each(
    sheet: Sheet, rows: Sequence[tuple[str | None, int, list[str]]], columns: Sequence[int]
) -> dict[str, tuple[int, list[str]]]:
    first: dict[str, tuple[int, list[str]]] = {}
    for name, number, cells in rows:
        earlier_number, earlier = first.setdefault(name or "", (number, cells))
        if differing := [column for column in columns if earlier[column] != cells[column]]:
            raise InputError(
                f"{sheet.title}, rows {earlier_number} and {number}, disagree about '{name}': "
                f"'{earlier[differing[0]]}' and '{cells[differing[0]]}'. Keep one of them."
            )
    return first


def _zone(text: str, where: str) -> tzinfo:
    if offset := parse_offset(text):
        return offset
    if "/" in text:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(text)
    raise InputError(f"{where}: '{text}' is not a UTC offset. Write it as +2, -03:30 or Europe/Berlin.")
