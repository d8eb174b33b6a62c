"""Each file's site and time: from the sheet, else its folder or name, else its metadata."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gmil_core.errors import InputError
from gmil_core.formats.cells import find_column
from gmil_core.formats.label_sheet import FOLDER_LABELS
from gmil_core.formats.label_text import is_unknown
from gmil_core.media.stamps import stamp_in_file, stamp_in_name
from gmil_core.workflows.source import Source


def sites_from_folders(names: Sequence[str]) -> dict[str, str]:
    """The first level of folders at which the files differ."""
    folders = {name: [part for part in name.split("/")[:-1] if part.casefold() not in FOLDER_LABELS] for name in names}
    shared = len(os.path.commonprefix([*folders.values()]))  # noqa: RUF071 (of lists of parts, not of text)
    return {name: parts[shared] for name, parts in folders.items() if len(parts) > shared}


def table_sites(source: Source, group: str | None) -> dict[str, str]:
    """Each bag's site, if the feature table has a column for it."""
    table = source.table
    if not table or (column := find_column(list(table.others), [group] if group else ["site", "group"])) is None:
        return {}
    return dict(zip(table.names, list(table.others.values())[column][table.bags.offsets[:-1]], strict=True))


def _typed_time(text: str, name: str) -> datetime:
    parts = re.fullmatch(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[ T_]+(\d\d?):?(\d\d)(?::?(\d\d))?.*)?", text)
    try:
        return datetime(*(int(part or 0) for part in parts.groups()))  # type: ignore[union-attr, arg-type]
    except (AttributeError, ValueError) as error:
        raise InputError(
            f"The sheet dates '{name}' as '{text}', which cannot be read without guessing. "
            "Write the year first, as in 2026-05-03 or 2026-05-03 05:30."
        ) from error


@dataclass
class Places:
    """``sites`` and ``times`` are what the sheet says."""

    source: Source
    sites: Mapping[str, str] = field(default_factory=dict)
    times: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._folders = sites_from_folders(self.source.names)

    def _stamp(self, name: str) -> tuple[str, datetime | None]:
        return stamp_in_file(self.source.paths[name]) if name in self.source.paths else ("", None)

    def site(self, name: str) -> str:
        return self.sites.get(name) or self._folders.get(name) or stamp_in_name(name)[0] or self._stamp(name)[0]

    def time(self, name: str) -> datetime | None:
        text = self.times.get(name, "")
        if not is_unknown(text) and not re.fullmatch(r"\d\d?:\d\d(:\d\d)?", text):  # a clock time alone gives no date
            return _typed_time(text, name)
        return stamp_in_name(name)[1] or self._stamp(name)[1]
