"""Each file's site and time: from a sheet, else its folder or name, else its metadata."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from gmil_core.errors import InputError
from gmil_core.formats.cells import is_unknown
from gmil_core.formats.dates import parse_moment
from gmil_core.labels.folder_names import FOLDER_LABELS
from gmil_core.labels.labelling import Labelling
from gmil_core.media.folders import medium_of
from gmil_core.media.medium import Stamp
from gmil_core.media.source import Source

# AudioMoth writes [ID_]YYYYMMDD_HHMMSS, Song Meter PREFIX_YYYYMMDD_HHMMSS.
RECORDER_NAME = re.compile(r"(?:(.*?)[_-]+)??((?:19|20)\d{6})[_T$-]?(\d{6})(?!\d)")
CLOCK_ALONE = re.compile(r"\d\d?:\d\d(:\d\d)?")


def stamp_in_name(name: str) -> Stamp:
    match = RECORDER_NAME.match(PurePosixPath(name).stem)
    time = parse_moment(f"{match[2]}T{match[3]}") if match else None
    return Stamp(match[1] or "", time) if match and time else Stamp()


def sites_from_folders(names: Sequence[str]) -> dict[str, str]:
    """The first level of folders at which the files differ."""
    folders = {name: [part for part in name.split("/")[:-1] if part.casefold() not in FOLDER_LABELS] for name in names}
    shared = len(os.path.commonprefix([*folders.values()]))  # noqa: RUF071 (of lists of parts, not of text)
    return {name: parts[shared] for name, parts in folders.items() if len(parts) > shared}


class Visits:
    """``group`` is a column of the source itself that holds the site."""

    def __init__(self, source: Source, said: Labelling | None = None, group: str | None = None) -> None:
        self.source = source
        self._sites = sites_from_folders(source.names) | source.sites(group) | (said.sites if said else {})
        self._times: Mapping[str, str] = said.times if said else {}

    def _stamp(self, name: str) -> Stamp:
        path = self.source.paths.get(name)
        return medium.stamp(path) if path and (medium := medium_of(path.name)) else Stamp()

    def site(self, name: str) -> str:
        return self._sites.get(name) or stamp_in_name(name).site or self._stamp(name).site

    def time(self, name: str) -> datetime | None:
        text = self._times.get(name, "")
        if is_unknown(text) or CLOCK_ALONE.fullmatch(text):
            return stamp_in_name(name).time or self._stamp(name).time
        if (time := parse_moment(text)) is None:
            raise InputError(
                f"The sheet dates '{name}' as '{text}', which cannot be read without guessing. "
                "Write the year first, as in 2026-05-03 or 2026-05-03 05:30."
            )
        return time

    def check_times(self) -> None:
        for name in self._times:
            self.time(name)
