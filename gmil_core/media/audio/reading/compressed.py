"""MP3, M4A and other AAC sound through PyAV, read as soundfile's files are.

libsndfile reads no AAC, and stops an MP3 at the length that its first frame gives, which joined files exceed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import numpy as np

from gmil_core.bags import Array
from gmil_core.disk import file_stamp
from gmil_core.errors import UnusableFileError

# A frame depends on those before it, so decoding starts this much before the place that is wanted.
RUN_UP_S = 0.5


def _lenient_tags(version: str) -> dict[str, Any]:
    """Before version 19, PyAV fails on a tag that is not UTF-8 unless it is told otherwise."""
    return {"metadata_errors": "ignore"} if int(version.split(".")[0]) < 19 else {}


def _opened(path: Path, container: str) -> Any:
    return av.open(str(path), format=container, **_lenient_tags(av.__version__))


@lru_cache(maxsize=256)
def _seconds_in(path: Path, container: str, stamp: str) -> float:
    """By walking from frame to frame without decoding, as an MP3's header may give any length."""
    seconds = 0.0
    with _opened(path, container) as opened, suppress(av.FFmpegError):
        for packet in opened.demux(audio=0):
            seconds += float((packet.duration or 0) * packet.time_base)
    return seconds


class CompressedFile:
    """``container`` is FFmpeg's name for the format."""

    subtype = "FLOAT"

    def __init__(self, path: Path, container: str) -> None:
        try:
            self._container = _opened(path, container)
            self._stream = self._container.streams.audio[0]
        except (av.FFmpegError, IndexError) as error:
            raise UnusableFileError(
                "It is an MP3 or M4A file that is damaged or has no sound. Copy it again."
            ) from error
        self._layout = self._stream.codec_context.layout
        self.samplerate = self._stream.codec_context.rate
        self.channels = self._layout.nb_channels
        # An encoder's delay comes before the sound.
        self._start_s = float((self._stream.start_time or 0) * self._stream.time_base)
        seconds = float((self._stream.duration or 0) * self._stream.time_base)
        if container == "mp3":
            # Only a header that gives a delay has counted its frames. More than it counted means joined files.
            walked = _seconds_in(path, container, file_stamp(path)) - self._start_s
            seconds = walked if walked > seconds + RUN_UP_S or not self._start_s else seconds
        self.frames = round(seconds * self.samplerate)
        self._position = 0
        self._held = np.zeros((0, self.channels), np.float32)
        self._blocks = self._decode(0)

    def _frames(self) -> Iterator[Any]:
        """A packet that does not decode, such as a tag between joined files, is passed over."""
        with suppress(av.FFmpegError):  # what decodes is used, and the shortfall is reported
            for packet in self._container.demux(self._stream):
                with suppress(av.FFmpegError):
                    yield from packet.decode()

    def _decode(self, first: int) -> Iterator[Array]:
        resamplers: dict[tuple[int, str], Any] = {}  # joined files may differ in rate and channels
        for frame in self._frames():
            if (kind := (frame.sample_rate, frame.layout.name)) not in resamplers:
                resamplers[kind] = av.AudioResampler("fltp", self._layout, self.samplerate)
            skip = max(0, first - round((frame.time - self._start_s) * self.samplerate)) if first else 0
            yield from (each.to_ndarray().T[skip:] for each in resamplers[kind].resample(frame))

    def tell(self) -> int:
        return self._position

    def seek(self, first: int) -> None:
        if (run_up_s := first / self.samplerate - RUN_UP_S) > 0:
            with suppress(av.FFmpegError):  # then it is decoded from where it stands
                self._container.seek(int(run_up_s / self._stream.time_base), stream=self._stream)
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
