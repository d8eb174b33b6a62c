"""What recorders write into a WAV: GUANO, and AudioMoth's comment and its marks for silence."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from guano import GuanoFile

from gmil_core.bags import Array
from gmil_core.formats.dates import read_moment
from gmil_core.media.audio.reading.wav import find_data_chunk, read_tags
from gmil_core.media.medium import Stamp

AUDIOMOTH_TIME = re.compile(r"Recorded at (\d\d:\d\d:\d\d)\S* (\d\d/\d\d/\d{4}) \((UTC[-+\d:]*)\)")
AUDIOMOTH_ID = re.compile(r"(?:AudioMoth|deployment) ([0-9A-F]{16})")
TRIGGERED_NAME = re.compile(r"(?<![0-9A-Za-z])\d{6}T(?![0-9A-Za-z])")
TRIGGER_COMMENT = re.compile(r"Amplitude threshold was|Frequency trigger")
# A triggered AudioMoth writes one such block in place of a silence: 32 samples of ±1, the bits of the number of
# blocks that it stands for, then zeros.
BLOCK_SAMPLES = 256
BLOCK_BYTES = 2 * BLOCK_SAMPLES
COUNT_BITS = 32
BLOCKS_AT_A_TIME = 4096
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


def stamp_in_header(path: Path) -> Stamp:
    tags = read_tags(path)
    fields = _guano(tags)
    comment = _text(tags.get(b"ICMT", b""))
    recorded = AUDIOMOTH_TIME.search(comment)
    device = AUDIOMOTH_ID.search(f"{_text(tags.get(b'IART', b''))} {comment}")
    site = fields.get("Site Name") or fields.get("Serial") or (device and device[1])
    moment = read_moment(str(fields.get("Timestamp", "")))
    if recorded and not moment:
        moment = read_moment(f"{recorded[2]} {recorded[1]} {recorded[3]}", day_first=True)
    return Stamp(site or _position(fields.get("Loc Position", "")), moment)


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


def silences_left_out(path: Path) -> tuple[Array, Array]:
    """Of a triggered AudioMoth file: the time in the file of each silence, and how many seconds are missing there."""
    places = [np.zeros(0)]
    missing = [np.zeros(0)]
    tags = read_tags(path)
    triggered = TRIGGERED_NAME.search(path.stem) or TRIGGER_COMMENT.search(_text(tags.get(b"ICMT", b"")))
    if triggered and (rate := _header_rate(tags)) and (chunk := find_data_chunk(path)):
        with path.open("rb") as stream:
            position = stream.seek(chunk.start + -chunk.start % BLOCK_BYTES)  # blocks are aligned to the file's start
            while count := len(content := stream.read(BLOCKS_AT_A_TIME * BLOCK_BYTES)) // BLOCK_BYTES:
                blocks = np.frombuffer(content, "<i2", count * BLOCK_SAMPLES).reshape(count, BLOCK_SAMPLES)
                bits = blocks[:, :COUNT_BITS]
                marks = np.flatnonzero((np.abs(bits) == 1).all(axis=1) & ~blocks[:, COUNT_BITS:].any(axis=1))
                lengths = (bits[marks] == 1) @ 2.0 ** np.arange(COUNT_BITS)
                places.append(((position - chunk.start) / 2 + marks * BLOCK_SAMPLES) / rate)
                missing.append(np.maximum(lengths - 1, 0) * BLOCK_SAMPLES / rate)
                position += len(content)
    return np.concatenate(places), np.concatenate(missing)


def trigger_warning(path: Path) -> str:
    missing_s = silences_left_out(path)[1].sum()
    if missing_s:
        return (
            f"It is a triggered AudioMoth file that leaves out {missing_s:,.1f} s of silence. Seconds are counted "
            "within the file as it is; the clock times of events allow for the silence."
        )
    if TRIGGERED_NAME.search(path.stem):
        return (
            "It is named as a triggered AudioMoth file, but has no marks of where silence was left out, so the "
            "clock times of events may be early. Use the original, or expand it with AudioMoth's app."
        )
    return ""
