"""Where and when a file was made, as far as its name and metadata tell."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath

import guano
from PIL import ExifTags, Image

from gmil_core.media.folders import medium_of

# AudioMoth writes [ID_]YYYYMMDD_HHMMSS, Song Meter PREFIX_YYYYMMDD_HHMMSS.
RECORDER_NAME = re.compile(r"(?:(.*?)[_-]+)??((?:19|20)\d{6})[_T$-]?(\d{6})(?!\d)")


def stamp_in_name(name: str) -> tuple[str, datetime | None]:
    """The recorder's ID or prefix, and the time."""
    if match := RECORDER_NAME.match(PurePosixPath(name).stem):
        with suppress(ValueError):
            return match[1] or "", datetime.strptime(match[2] + match[3], "%Y%m%d%H%M%S")
    return "", None


def stamp_in_file(path: Path) -> tuple[str, datetime | None]:
    """From GUANO or EXIF, in the recorder's own clock time."""
    # Metadata is optional, and its readers raise all manner of errors on damaged files.
    with suppress(Exception):
        if medium_of(path.name) == "photo":
            with Image.open(path) as image:
                taken = image.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal]
            return "", datetime.strptime(taken, "%Y:%m:%d %H:%M:%S")
        fields = guano.GuanoFile(str(path))
        position, time = fields.get("Loc Position"), fields.get("Timestamp")
        site = fields.get("Site Name") or fields.get("Serial") or (position and "{:.3f} {:.3f}".format(*position))
        return str(site or ""), time.replace(tzinfo=None) if time else None
    return "", None
