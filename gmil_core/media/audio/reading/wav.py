"""A WAV's chunks, and reading past what its header gets wrong when a recorder stops in mid-file."""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

LARGEST_CHUNK = 0xFFFFFFFF
RF64_SIZE_AT = 28
MOST_CHUNKS = 1000
LARGEST_TAG = 2**20


@dataclass(frozen=True)
class DataChunk:
    """Where the sound starts, how many bytes the header promises, and how many the file holds."""

    start: int
    declared: int
    available: int
    unfinished: bool  # the header was never brought up to date, and sound follows what it declares
    rf64: bool


def _chunks(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """The name and length of each chunk, and of each entry in an INFO list, with the stream at its content."""
    head = stream.read(36)
    if len(head) < 36 or head[:4] not in (b"RIFF", b"RF64") or head[8:12] != b"WAVE":
        return
    size = stream.seek(0, io.SEEK_END)
    stream.seek(12)
    for _ in range(MOST_CHUNKS):
        if len(header := stream.read(8)) < 8:
            return
        name, length = struct.unpack("<4sI", header)
        if name == b"data" and head[:4] == b"RF64":
            length = struct.unpack_from("<Q", head, RF64_SIZE_AT)[0]
        end = min(size, stream.tell() + length)
        if name == b"LIST" and stream.read(4) == b"INFO":
            continue  # its entries are laid out as chunks are
        yield name, length
        stream.seek(end)
        if length % 2 and stream.read(1).isalpha():  # some recorders leave out the padding byte
            stream.seek(end)


def find_data_chunk(path: Path) -> DataChunk | None:
    """None unless the file is a WAV with a data chunk."""
    with path.open("rb") as stream:
        if (declared := next((length for name, length in _chunks(stream) if name == b"data"), None)) is None:
            return None
        start = stream.tell()
        available = path.stat().st_size - start
        stream.seek(start + min(declared, available))
        rest = available - declared
        unfinished = rest > (8 if declared else 0) and not _is_metadata(stream.read(9), rest)
        stream.seek(0)
        return DataChunk(start, declared, available, unfinished, rf64=stream.read(4) == b"RF64")


def read_tags(path: Path) -> dict[bytes, bytes]:
    """The content of a WAV's small chunks, by their names."""
    with path.open("rb") as stream:
        return {
            name: stream.read(length) for name, length in _chunks(stream) if name != b"data" and length <= LARGEST_TAG
        }


def _is_metadata(following: bytes, room: int) -> bool:
    """Whether a tag or another chunk comes next, perhaps after a padding byte."""
    if following.startswith((b"ID3", b"TAG")):
        return True
    return any(
        len(header) == 8 and re.fullmatch(rb"[\w ]{4}", header[:4]) and struct.unpack("<I", header[4:])[0] <= room
        for header in (following[:8], following[1:9])
    )


class MendedWav(io.FileIO):
    """Reads a WAV as if its header gave the true length. The file itself is not changed."""

    def __init__(self, path: Path, chunk: DataChunk) -> None:
        super().__init__(path, "rb")
        if chunk.rf64:
            self._patches = {RF64_SIZE_AT - 8: struct.pack("<QQ", chunk.start + chunk.available - 8, chunk.available)}
        else:
            self._patches = {
                4: struct.pack("<I", min(chunk.start + chunk.available - 8, LARGEST_CHUNK)),
                chunk.start - 4: struct.pack("<I", min(chunk.available, LARGEST_CHUNK)),
            }

    def readinto(self, buffer: Any) -> int:
        first = self.tell()
        count = super().readinto(buffer) or 0
        for position, patch in self._patches.items():
            for at in range(max(position, first), min(position + len(patch), first + count)):
                memoryview(buffer)[at - first] = patch[at - position]
        return count
