"""Where each site is: from a sheet of sites, or else from the headers of its files."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd
from PIL import ExifTags, Image

from gmil_core.errors import Message, Option
from gmil_core.formats.cells import find_column, to_number
from gmil_core.media.audio.reading.recorder_tags import position_in_header
from gmil_core.metadata.schedule import schedule_of
from gmil_core.metadata.sites_and_times import SitesAndTimes

LATITUDES = ("latitude", "lat", "decimalLatitude")
LONGITUDES = ("longitude", "lon", "long", "lng", "decimalLongitude")
FILES_ASKED = 3  # at each site, as a recorder's first files may have no fix
GIVE_POSITIONS = Message(
    "Give a sheet with 'site', 'latitude' and 'longitude', in decimal degrees, under ", Option("--metadata"), "."
)


def _degrees(text: str, negative: str, positive: str) -> float | None:
    """Also as `3.5 W` or `43.2°N`."""
    text = text.upper().replace("°", "").strip()
    number = to_number(text.strip(negative + positive).strip())
    return number and (-abs(number) if negative in text else number)


def _in_sheet(covariates: Mapping[str, str]) -> tuple[float | None, ...]:
    texts = list(covariates.values())
    columns = (find_column(list(covariates), headers) for headers in (LATITUDES, LONGITUDES))
    sides = ("SN", "WE")
    return tuple(None if at is None else _degrees(texts[at], *side) for at, side in zip(columns, sides, strict=True))


def _in_photo(path: Path) -> tuple[float, ...]:
    with Image.open(path) as photo:
        gps = photo.getexif().get_ifd(ExifTags.IFD.GPSInfo)
    return tuple(
        sum(float(part) / 60**at for at, part in enumerate(gps[tag + 1])) * (-1 if gps[tag] in "SW" else 1)
        for tag in (ExifTags.GPS.GPSLatitudeRef, ExifTags.GPS.GPSLongitudeRef)
    )


def _is_on_earth(position: tuple[float | None, ...]) -> bool:
    """A receiver with no fix writes two zeros."""
    known = [each for each in position if each is not None]
    return len(known) == 2 and any(known) and abs(known[0]) <= 90 and abs(known[1]) <= 180


@lru_cache(maxsize=4)
def positions_of(sites_and_times: SitesAndTimes) -> pd.DataFrame:
    """`latitude` and `longitude`, by site, of the sites that have them."""
    source = sites_and_times.source
    by_site = schedule_of(sites_and_times).files.groupby("site").groups
    spelled = {str(site).casefold(): site for site in by_site}
    given = {
        spelled.get(site.casefold(), site): _in_sheet(own) for site, own in sites_and_times.metadata.covariates.items()
    }
    found = {site: position for site, position in given.items() if _is_on_earth(position)}
    for site in by_site.keys() - found.keys():
        for path in filter(None, map(source.paths.get, by_site[site][-FILES_ASKED:])):
            with suppress(OSError, KeyError, TypeError, ValueError, Image.DecompressionBombError):
                position = (position_in_header if source.medium.in_sequence else _in_photo)(path)
                found |= {site: position} if _is_on_earth(position) else {}
    return pd.DataFrame(list(found.values()), list(found), ["latitude", "longitude"], float).sort_index().round(6)
