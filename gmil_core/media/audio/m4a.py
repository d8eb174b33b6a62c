"""M4A and other AAC sound through PyAV (the `m4a` extra), read as soundfile's files are."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError, UnusableFileError, import_extra

# AAC frames overlap, so decoding starts this much before the place that is wanted.
RUN_UP_S = 0.2


def container_of(path: Path) -> str | None:
    """PyAV's name for the container, if the content is one that needs it."""
    with path.open("rb") as stream:
        head = stream.read(8)
    return "mp4" if head[4:] == b"ftyp" else "aac" if head[:2] in (b"\xff\xf1", b"\xff\xf9") else None


def _lenient_tags(version: str) -> dict[str, str]:
    """Before version 19, PyAV fails on a tag that is not UTF-8 unless it is told otherwise."""
    return {"metadata_errors": "ignore"} if int(version.split(".")[0]) < 19 else {}


class M4aFile:
    format = "M4A"
    subtype = "FLOAT"

    def __init__(self, path: Path, container: str) -> None:
        try:
            self._av = import_extra("av", "m4a")
        except InputError as error:
            raise UnusableFileError(f"It is M4A. {error}") from error
        try:
            self._container = self._av.open(str(path), format=container, **_lenient_tags(self._av.__version__))
            self._stream = self._container.streams.audio[0]
        except (self._av.FFmpegError, IndexError) as error:
            raise UnusableFileError("It is an M4A file that is damaged or has no sound. Copy it again.") from error
        self._layout = self._stream.codec_context.layout
        self.samplerate = self._stream.codec_context.rate
        self.channels = self._layout.nb_channels
        self.frames = round((self._stream.duration or 0) * self._stream.time_base * self.samplerate)
        self._position = 0
        self._held = np.zeros((0, self.channels), np.float32)
        self._blocks = self._decode(0)

    def _decode(self, first: int) -> Iterator[Array]:
        planar = self._av.AudioResampler("fltp", self._layout, self.samplerate)
        with suppress(self._av.FFmpegError, ValueError):  # what decodes is used, and the shortfall is reported
            for frame in self._container.decode(self._stream):
                skip = max(0, first - round(frame.time * self.samplerate)) if first else 0
                yield from (each.to_ndarray().T[skip:] for each in planar.resample(frame))

    def tell(self) -> int:
        return self._position

    def seek(self, first: int) -> None:
        with suppress(self._av.FFmpegError):  # then it is decoded from where it stands
            self._container.seek(
                int(max(0, first / self.samplerate - RUN_UP_S) / self._stream.time_base), stream=self._stream
            )
        self._position = first
        self._held = self._held[:0]
        self._blocks = self._decode(first)

    def buffer_read_into(self, block: Array, dtype: str) -> int:
        parts = [self._held]
        held = len(self._held)
        while held < len(block) and (part := next(self._blocks, None)) is not None:
            parts.append(part)
            held += len(part)
        samples = np.concatenate(parts)
        count = min(held, len(block))
        block[:count] = samples[:count]
        self._held = samples[count:]
        self._position += count
        return count

    def close(self) -> None:
        self._container.close()
