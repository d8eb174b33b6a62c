"""AudioMoth's triggered files, which leave out their silences. They are read with the silences put back."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile

from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.media.audio.reading.wav import find_data_chunk, read_tags

TRIGGERED_NAME = re.compile(r"(?<![0-9A-Za-z])\d{6}T(?![0-9A-Za-z])")
TRIGGER_COMMENT = re.compile(rb"Amplitude threshold was|Frequency trigger")
# A triggered AudioMoth writes one such block in place of a silence: 32 samples of ±1, the bits of the number of
# blocks that it stands for, then zeros.
BLOCK_SAMPLES = 256
BLOCK_BYTES = 2 * BLOCK_SAMPLES
COUNT_BITS = 32
BLOCKS_AT_A_TIME = 4096


@lru_cache(maxsize=1024)
def _silences(path: Path, stamp: str) -> tuple[Array, Array]:
    places = [np.zeros(0, int)]
    missing = [np.zeros(0, int)]
    triggered = TRIGGERED_NAME.search(path.stem) or TRIGGER_COMMENT.search(read_tags(path).get(b"ICMT", b""))
    if triggered and (chunk := find_data_chunk(path)):
        with path.open("rb") as stream:
            position = stream.seek(chunk.start + -chunk.start % BLOCK_BYTES)  # blocks are aligned to the file's start
            while count := len(content := stream.read(BLOCKS_AT_A_TIME * BLOCK_BYTES)) // BLOCK_BYTES:
                blocks = np.frombuffer(content, "<i2", count * BLOCK_SAMPLES).reshape(count, BLOCK_SAMPLES)
                bits = blocks[:, :COUNT_BITS]
                marks = np.flatnonzero((np.abs(bits) == 1).all(axis=1) & ~blocks[:, COUNT_BITS:].any(axis=1))
                lengths = (bits[marks] == 1) @ 2 ** np.arange(COUNT_BITS)
                places.append((position - chunk.start) // 2 + (marks + 1) * BLOCK_SAMPLES)
                missing.append(np.maximum(lengths - 1, 0) * BLOCK_SAMPLES)
                position += len(content)
    return np.concatenate(places), np.concatenate(missing)


def silences_left_out(path: Path) -> tuple[Array, Array]:
    """Before which stored sample each silence belongs, and how many samples long it is."""
    return _silences(path, file_stamp(path))


def trigger_warning(path: Path) -> str:
    if TRIGGERED_NAME.search(path.stem) and not silences_left_out(path)[1].any():
        return (
            "It is named as a triggered AudioMoth file, but has no marks of where silence was left out, so its "
            "times may be early. Use the file as the recorder wrote it."
        )
    return ""


class ExpandedFile:
    """Read as soundfile's files are."""

    def __init__(self, sound: soundfile.SoundFile, places: Array, missing: Array) -> None:
        self._sound = sound
        self.samplerate = sound.samplerate
        self.channels = sound.channels
        self.subtype = sound.subtype
        self.frames = sound.frames + int(missing.sum())
        # The runs of stored samples: where each begins in the file, and where it begins and ends once expanded.
        self._stored = np.append(0, places)
        self._starts = self._stored + np.append(0, missing.cumsum())
        self._ends = self._starts + np.diff(self._stored, append=sound.frames)
        self._position = 0

    def tell(self) -> int:
        return self._position

    def seek(self, first: int) -> None:
        self._position = first

    def buffer_read_into(self, block: Array, dtype: str) -> int:
        """``block`` holds zeros."""
        first = self._position
        self._position = last = min(first + len(block), self.frames)
        for run in range(np.searchsorted(self._ends, first, "right"), np.searchsorted(self._starts, last)):
            start = max(first, self._starts[run])
            self._sound.seek(int(self._stored[run] + start - self._starts[run]))
            self._sound.buffer_read_into(block[start - first : min(last, self._ends[run]) - first], dtype)
        return last - first
