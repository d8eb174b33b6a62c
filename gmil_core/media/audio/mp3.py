"""MP3 files that are longer than they say: joined ones, and those of variable rate with no count of their frames.

libsndfile stops at the length that the first frame gives or implies, so it is shown a first frame with the true count.
"""

from __future__ import annotations

import io
import struct
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from gmil_core.disk import file_stamp

MPEG_1 = 3
RATES = {MPEG_1: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
KILOBITS_1 = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
KILOBITS_2 = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
MOST_JUNK = 2**20  # bytes searched for the next frame
HAS_FRAMES = 1
HAS_BYTES = 2


@dataclass(frozen=True)
class Frame:
    size: int
    samples: int
    rate: int
    mono: bool

    @property
    def count_at(self) -> int:
        """Where a Xing or Info tag stands, after the header and the side information."""
        return 4 + ((17 if self.mono else 32) if self.samples == 1152 else (9 if self.mono else 17))


@dataclass(frozen=True)
class Mp3Length:
    """``head`` stands in for the bytes before ``start``. ``other_s`` is sound of another format, which follows."""

    samples: int
    head: bytes
    start: int
    other_s: float
    was_counted: bool  # by its first frame; otherwise libsndfile's length is only an estimate


@lru_cache(maxsize=1024)
def _frame(header: bytes) -> Frame | None:
    """Of Layer III."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return None
    version = header[1] >> 3 & 3
    kilobits = (KILOBITS_1 if version == MPEG_1 else KILOBITS_2)[header[2] >> 4]
    if version not in RATES or not kilobits or header[2] >> 2 & 3 == 3:
        return None
    rate = RATES[version][header[2] >> 2 & 3]
    samples = 1152 if version == MPEG_1 else 576
    return Frame(samples * 125 * kilobits // rate + (header[2] >> 1 & 1), samples, rate, header[3] >> 6 == 3)


def _next_frame(stream: IO[bytes], position: int) -> int | None:
    """Past tags and junk, to a frame that another follows."""
    stream.seek(position)
    content = stream.read(MOST_JUNK)
    at = content.find(b"\xff")
    if 0 <= (tag := content.find(b"ID3", 0, at if at >= 0 else None)) <= len(content) - 10:
        size = sum((byte & 0x7F) << shift for byte, shift in zip(content[tag + 6 :], (21, 14, 7, 0), strict=False))
        return position + tag + 10 + size
    while at >= 0:
        if (frame := _frame(content[at : at + 4])) and _frame(content[at + frame.size : at + frame.size + 4]):
            return position + at
        at = content.find(b"\xff", at + 1)
    return None


def _head(first: bytes, frame: Frame, count: int, size: int) -> tuple[bytes, int]:
    """A first frame that counts all the others, and how many bytes it replaces."""
    at = frame.count_at
    flags = int.from_bytes(first[at + 4 : at + 8])
    if first[at : at + 4] in (b"Xing", b"Info") and flags & HAS_FRAMES:
        counts = struct.pack(">I", count - 1) + (struct.pack(">I", size % 2**32) if flags & HAS_BYTES else b"")
        return first[: at + 8] + counts, at + 8 + len(counts)
    header = bytes([0xFF, first[1] | 1, 0x90 | first[2] & 0x0C, first[3]])  # no checksum, and room for the tag
    tag = header.ljust(at, b"\0") + b"Xing" + struct.pack(">II", HAS_FRAMES, count)
    return tag.ljust((_frame(header) or frame).size, b"\0"), 0


@lru_cache(maxsize=256)
def _measure(path: Path, version: str) -> Mp3Length | None:
    first = None
    start = 0
    count = 0
    other_s = 0.0
    position: int | None = 0
    with path.open("rb") as stream:
        while position is not None:
            stream.seek(position)
            if not (frame := _frame(stream.read(4))):
                found = _next_frame(stream, position)
                position = None if found == position else found
                continue
            if first is None:
                first = frame
                start = position
            if other_s or (frame.rate, frame.mono) != (first.rate, first.mono):
                other_s += frame.samples / frame.rate
            else:
                count += 1
            position += frame.size
        if first is None:
            return None
        stream.seek(start)
        head, replaced = _head(stream.read(64), first, count, path.stat().st_size - start)
    return Mp3Length(count * first.samples, head, start + replaced, other_s, was_counted=replaced > 0)


def measure_mp3(path: Path) -> Mp3Length | None:
    """By walking from frame to frame, without decoding."""
    return _measure(path, file_stamp(path))


class MendedMp3(io.FileIO):
    """Reads an MP3 as if its first frame gave the true length. The file itself is not changed."""

    def __init__(self, path: Path, length: Mp3Length) -> None:
        super().__init__(path, "rb")
        self._head = length.head
        self._shift = length.start - len(length.head)
        self._size = path.stat().st_size - self._shift
        self._position = 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        head = self._head[self._position : self._position + len(view)]
        view[: len(head)] = head
        count = len(head)
        if count < len(view):
            super().seek(self._position + count + self._shift)
            count += super().readinto(view[count:]) or 0
        self._position += count
        return count
