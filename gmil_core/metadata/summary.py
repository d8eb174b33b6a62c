"""The sites and dates that were found, and where from, for people to check before training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from gmil_core.errors import count_of, name_some
from gmil_core.metadata.positions import unreadable_positions_in_words
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes


def _origins(origins: Iterable[str]) -> str:
    counts = Counter(filter(None, origins))
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{origin} ({count_of(count, 'file')})" for origin, count in counts.most_common())


def _lacking(count: int) -> str:
    return f" There is none for {count_of(count, 'file')}." if count else ""


def _sites_in_words(sites_and_times: SitesAndTimes, names: Sequence[str]) -> str:
    found = [sites_and_times.site_and_origin(name) for name in names]
    if not (sites := sorted({site for site, _ in found if site})):
        return "Sites: none found. They come from folders, recorders' file names or a sheet's 'site' column."
    origins = _origins(origin for _, origin in found)
    return (
        f"Sites: {len(sites):,} ({name_some(sites, 6)}), from {origins}.{_lacking(sum(not site for site, _ in found))}"
    )


def _dates_in_words(sites_and_times: SitesAndTimes, names: Sequence[str]) -> str:
    datings = [sites_and_times.dating(name) for name in names]
    if not (times := [each.moment.time for each in datings if each.moment]):
        return "Dates: none found. They come from the files' names or headers, or a sheet's 'date' column."
    first = min(time.date() for time in times)
    last = max(time.date() for time in times)
    span = f"{first.day} {first:%b %Y}" + (f" to {last.day} {last:%b %Y}" if last != first else "")
    in_utc = sum(map(sites_and_times.is_left_on_utc, names))
    utc = f" The clock is on UTC in {count_of(in_utc, 'file')}, which may not be local time." if in_utc else ""
    return f"Dates: {span}, from {_origins(each.origin for each in datings)}.{_lacking(len(names) - len(times))}{utc}"


def sites_and_times_in_words(sites_and_times: SitesAndTimes, names: Sequence[str]) -> list[str]:
    return [_sites_in_words(sites_and_times, names), _dates_in_words(sites_and_times, names)]


def metadata_in_words(metadata: Metadata) -> list[str]:
    rows = count_of(len(metadata.unmatched), "row")
    unused = f"Not used: {rows} of metadata that no file matches ({name_some(metadata.unmatched)})."
    return [*metadata.readings, *([unused] if metadata.unmatched else [])]


def unshared_sites_in_words(sites_and_times: SitesAndTimes) -> list[str]:
    """The sites that only the files have, or only the sheets of covariates, or whose coordinates cannot be read."""
    if not sites_and_times.metadata.covariates:
        return []
    found = {site.casefold(): site for site in map(sites_and_times.site, sites_and_times.source.names) if site}
    listed = {site.casefold(): site for site in sites_and_times.metadata.covariates}
    lines = []
    if strange := [site for key, site in listed.items() if key not in found]:
        lines.append(f"No file is of the metadata's site {name_some(strange)}.")
    if missing := [site for key, site in found.items() if key not in listed]:
        lines.append(f"The metadata has no row for the site {name_some(missing)}.")
    return lines + unreadable_positions_in_words(sites_and_times)


def time_warnings(sites_and_times: SitesAndTimes, names: Iterable[str]) -> dict[str, str]:
    return {name: " ".join(warnings) for name in names if (warnings := sites_and_times.dating(name).warnings)}


def site_table(sites_and_times: SitesAndTimes, names: Sequence[str]) -> pd.DataFrame:
    """One row for each site."""
    rows = [
        (*sites_and_times.site_and_origin(name), sites_and_times.time(name), sites_and_times.dating(name).origin)
        for name in names
    ]
    files = pd.DataFrame(rows, columns=["Site", "site_from", "time", "time_from"])
    files["time"] = pd.to_datetime(files.time)
    table = files.groupby("Site").agg(
        **{
            "Site from": ("site_from", _origins),
            "Files": ("time", "size"),
            "First day": ("time", "min"),
            "Last day": ("time", "max"),
            "Dates from": ("time_from", _origins),
        }
    )
    days = {column: table[column].dt.strftime("%Y-%m-%d").fillna("") for column in ("First day", "Last day")}
    return table.assign(**days).reset_index()
