"""The site and time in a file's name, as recorders and cameras write them."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import PurePosixPath

from gmil_core.formats.dates import Moment, read_moment
from gmil_core.media.medium import Stamp
from gmil_core.media.sources.file_names import REVIEWED_CLIP

DAY = r"(?<!\d)(?P<year>19[7-9]\d|20[0-4]\d)(?P<dash>[-_.]?)(?P<month>[01]\d)(?P=dash)(?P<day>[0-3]\d)"
CLOCK = r"(?P<hour>[0-2]\d)(?P<colon>[-_.:h]?)(?P<minute>[0-5]\d)"
SECONDS = r"(?:(?:(?P=colon)|m)(?P<second>[0-5]\d)(?:\.\d+|\d{3}(?!\d))?)"
# A minus may as well start a clip's number, so it counts only in ISO's own form.
ZONE = r"(?P<zone>Z\b|Z(?=_)|\+[01]\d[034][05](?!\d)|(?(iso)-[01]\d[034][05](?!\d)|(?!))|[-_]UTC\b)?"
LAYOUTS = [
    # AudioMoth, Song Meter, Swift, Frontier Labs, Titley and phones
    re.compile(rf"{DAY}(?:(?P<iso>T)| at |[-_ $.]{{0,3}}){CLOCK}{SECONDS}(?!\d){ZONE}"),
    # Without seconds. Four digits that start with 00 or 01 are more often a counter.
    re.compile(rf"{DAY}(?:T|[-_ ](?!0[01]\d)){CLOCK}(?!\d)"),
    # SoundTrap
    re.compile(rf"(?<=\d)\.(?P<year>\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d){CLOCK}{SECONDS}(?!\d)"),
    re.compile(rf"{DAY}(?!\d)"),
]
CHANNEL_TAG = re.compile(r"(?:__[01]_|_0\+1|_-[01]-)[-_]*$")  # of the Song Meter SM3
NO_SITE = re.compile(r"img|pxl|dsc|vid|mvimg|pano|dji|rec|recording|audio|photo|image|signal|whatsapp.*|s", re.I)
UNIX_TIME = re.compile(r"[0-9A-F]{8}")  # early AudioMoths
EARLIEST_AUDIOMOTH = 2016
CLOCK_ALONE = re.compile(r"(?:\w{16}_)?(\d{6})T?")  # an AudioMoth with a folder for each day


@lru_cache(maxsize=2**16)
def stamp_in_text(text: str) -> Stamp:
    """The site is what stands before the date."""
    for layout in LAYOUTS:
        for match in layout.finditer(text):
            parts = {"hour": "", "second": "00", "zone": ""} | {
                key: got for key, got in match.groupdict().items() if got
            }
            year = parts["year"] if len(parts["year"]) == 4 else f"20{parts['year']}"
            clock = parts["hour"] and "{hour}:{minute}:{second}".format_map(parts)
            zone = parts["zone"].replace("-UTC", "Z").replace("_UTC", "Z")
            moment = read_moment(f"{year}-{parts['month']}-{parts['day']} {clock}{zone}")
            if moment and not moment.unread:
                site = CHANNEL_TAG.sub("", text[: match.start()]).strip("-_ .")
                return Stamp("" if NO_SITE.fullmatch(site) else site, moment)
    return Stamp()


def _unix_time(path: PurePosixPath) -> Moment | None:
    """Eight plain digits may be a catalogue number, unless the ending is in capitals as an AudioMoth's is."""
    if not UNIX_TIME.fullmatch(path.stem) or (path.stem.isdecimal() and path.suffix != ".WAV"):
        return None
    time = datetime.fromtimestamp(int(path.stem, 16), UTC)
    return Moment(time) if EARLIEST_AUDIOMOTH <= time.year < 2038 else None


def stamp_in_name(name: str) -> Stamp:
    path = PurePosixPath(name)
    if moment := _unix_time(path):
        return Stamp(moment=moment)
    return stamp_in_text(clip["recording"] if (clip := REVIEWED_CLIP.search(name)) else path.stem)


def day_in_folders(name: str) -> Moment | None:
    """From the innermost folder that is named for a day, with the clock if that is all of the file's name."""
    path = PurePosixPath(name)
    texts = [*reversed(path.parent.parts), "-".join(path.parent.parts[-3:])]
    if not (day := next(filter(None, (stamp_in_text(text).moment for text in texts)), None)):
        return None
    clock = CLOCK_ALONE.fullmatch(path.stem) if path.suffix == ".WAV" else None
    return read_moment(f"{day.time.date()} {clock[1] if clock else ''}")
