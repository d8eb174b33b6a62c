"""What recorders write into a WAV: GUANO, and AudioMoth's comment."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import soundfile
from guano import GuanoFile

from gmil_core.formats.dates import read_moment
from gmil_core.media.audio.reading.wav import read_tags
from gmil_core.media.medium import Stamp

AUDIOMOTH_TIME = re.compile(r"Recorded at (\d\d:\d\d:\d\d)\S* (\d\d/\d\d/\d{4}) \((UTC[-+\d:]*)\)")
AUDIOMOTH_ID = re.compile(r"(?:AudioMoth|deployment) ([0-9A-F]{16})")
# No detector slows sound to this rate, so a header that has it was already set back to the speed of life.
LIFELIKE_RATE = 150_000


def _text(content: bytes) -> str:
    return content.decode(errors="replace").strip("\0 ")


def _guano(tags: Mapping[bytes, bytes]) -> dict[str, Any]:
    """A field that the library cannot convert stays text."""
    with suppress(ValueError):  # a line with no colon
        return dict(GuanoFile.from_string(_text(tags.get(b"guan", b"")), strict=False).items())
    return {}


def _header_rate(tags: Mapping[bytes, bytes]) -> int:
    return int.from_bytes(tags.get(b"fmt ", b"")[4:8], "little")


def _position(degrees: object) -> str:
    return " ".join(f"{each:.3f}" for each in degrees) if isinstance(degrees, tuple) else ""


def _comment(path: Path) -> str:
    """It survives in a FLAC copy."""
    with suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as sound:
        return str(sound.comment)
    return ""


def stamp_in_header(path: Path) -> Stamp:
    tags = read_tags(path)
    fields = _guano(tags)
    comment = _text(tags.get(b"ICMT", b"")) if tags else _comment(path)
    recorded = AUDIOMOTH_TIME.search(comment)
    device = AUDIOMOTH_ID.search(f"{_text(tags.get(b'IART', b''))} {comment}")
    site = fields.get("Site Name") or fields.get("Serial") or (device and device[1])
    moment = read_moment(str(fields.get("Timestamp", "")))
    if recorded and not moment:
        moment = read_moment(f"{recorded[2]} {recorded[1]} {recorded[3]}", day_first=True)
    names = (fields.get(f"Species {kind} ID", "") for kind in ("Manual", "Auto"))
    return Stamp(site or _position(fields.get("Loc Position")), moment, *names)


def position_in_header(path: Path) -> tuple[float, ...]:
    """Latitude and longitude, or nothing."""
    degrees = _guano(read_tags(path)).get("Loc Position")
    return degrees if isinstance(degrees, tuple) else ()


def time_expansion(path: Path) -> int:
    """How many times slower than life the file plays, by GUANO's `TE`."""
    tags = read_tags(path)
    factor = re.fullmatch(r"([1-9]\d?)(\.0*)?", str(_guano(tags).get("TE")))
    return int(factor[1]) if factor and _header_rate(tags) < LIFELIKE_RATE else 1


def expansion_or_one(path: Path | None) -> int:
    """For a file that may have gone since it was read."""
    with suppress(OSError):
        return time_expansion(path) if path else 1
    return 1
