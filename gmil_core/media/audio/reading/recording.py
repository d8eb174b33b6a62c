"""Decoding recordings in blocks, so that memory does not grow with their length."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.reading.recorder_tags import time_expansion
from gmil_core.media.audio.reading.triggered import ExpandedFile, silences_left_out
from gmil_core.media.audio.reading.wav import MendedWav, find_data_chunk

BLOCK_FRAMES = 2**16
# A decoder may fall this far short of the header's length in a sound file, because of codec padding.
LENGTH_SLACK_S = 0.1
# Floating-point files may exceed 1, or be on a 32-bit integer scale; beyond this they are corrupt.
LOUDEST_SAMPLE = 2.0**32


class _Stream(soundfile.SoundFile):
    """soundfile seeks after every read, which fails on a cut-off FLAC."""

    def seekable(self) -> bool:
        return False


def _container_of(path: Path) -> str | None:
    """FFmpeg's name for the format, if the content is one that PyAV must read."""
    with path.open("rb") as stream:
        head = stream.read(8)
    if head[4:] == b"ftyp" or head[:2] in (b"\xff\xf1", b"\xff\xf9"):
        return "aac" if head[0] == 0xFF else "mp4"
    with suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as sound:
        return "mp3" if sound.format == "MP3" else None
    return None


class Recording:
    """One channel of a sound file, or with ``channel`` 0 the mix of all. Reading adds to ``warnings``.

    A time-expanded file is read at the speed of life, and a triggered one with its silences.
    """

    def __init__(self, path: Path, channel: int = 0) -> None:
        self.path = path
        self.channel = channel
        self.warnings: list[str] = []
        if path.stat().st_size == 0:
            raise UnusableFileError("The file is empty (0 bytes).")
        self._chunk = find_data_chunk(path)
        with self._open() as sound:
            self.rate = int(sound.samplerate)
            self.frames = int(sound.frames)
            channels = int(sound.channels)
        if not 1_000 <= self.rate <= 2_000_000:
            raise UnusableFileError(f"Its header gives a sample rate of {self.rate} Hz, which cannot be right.")
        if self._chunk and (expansion := time_expansion(path)) > 1:
            self.rate *= expansion
            self.warnings.append(f"It is time-expanded {expansion} times; its seconds and Hz are given as in life.")
        if channel > channels:
            self.warnings.append(f"It has no channel {channel}, so channel {channels} was used.")
            self.channel = channels
        if self._chunk and self._chunk.unfinished:
            self.warnings.append(f"Its header was never finished; {self.duration_s:.1f} s of sound were recovered.")
        elif self._chunk and self._chunk.declared > self._chunk.available + 1:
            self._note_cut_off()

    @property
    def duration_s(self) -> float:
        """By the header at first; by what decoded once ``blocks`` has run to its end."""
        return self.frames / self.rate

    def _note_cut_off(self) -> None:
        self.warnings.append(f"It ends sooner than its header says; the {self.duration_s:.1f} s that decode were used.")

    @contextmanager
    def _open(self) -> Iterator[soundfile.SoundFile]:
        with ExitStack() as stack:
            if not self._chunk and (container := _container_of(self.path)):
                from gmil_core.media.audio.reading.compressed import CompressedFile  # slow to import

                yield stack.enter_context(closing(CompressedFile(self.path, container)))
                return
            source: Path | MendedWav = self.path
            if self._chunk and self._chunk.unfinished:
                source = stack.enter_context(MendedWav(self.path, self._chunk))
            try:
                sound = stack.enter_context(_Stream(source))
            except soundfile.LibsndfileError as error:
                raise UnusableFileError(
                    "It is not sound in a format that can be read, or its header is damaged. "
                    "Convert it to WAV or FLAC if it plays elsewhere."
                ) from error
            places, missing = silences_left_out(self.path) if self._chunk else ((), ())
            yield ExpandedFile(sound, np.asarray(places), np.asarray(missing)) if len(places) else sound

    def _read(self, sound: soundfile.SoundFile, frames: int) -> Array:
        """Up to ``frames`` mono samples: fewer at the end, or where decoding breaks down."""
        whole = sound.subtype == "PCM_16"  # libsndfile turns these into fractions ten times slower than NumPy does
        block = np.zeros((frames, sound.channels), np.int16 if whole else np.float32)
        before = sound.tell()
        try:
            count = sound.buffer_read_into(block, "int16" if whole else "float32")
        except soundfile.LibsndfileError:
            count = int(np.clip(sound.tell() - before, 0, frames - 1))
        block = block[:count]
        if whole:
            block = block.astype(np.float32)
            block *= 2**-15
        elif count and not -LOUDEST_SAMPLE <= block.min() <= block.max() <= LOUDEST_SAMPLE:
            block[~(np.abs(block) <= LOUDEST_SAMPLE)] = 0.0
            if (note := "Some samples are not numbers (NaN); they were read as silence.") not in self.warnings:
                self.warnings.append(note)
        if self.channel or sound.channels == 1:
            return np.ascontiguousarray(block[:, max(self.channel - 1, 0)])
        return block @ np.full(sound.channels, 1 / sound.channels, np.float32)

    def blocks(self) -> Iterator[Array]:
        """The whole recording, block by block. Raises at the end if it held no sound."""
        decoded = 0
        audible = False
        with self._open() as sound:
            while True:
                block = self._read(sound, BLOCK_FRAMES)
                decoded = decoded + len(block)
                audible = audible or bool(block.any())
                yield block
                if len(block) < BLOCK_FRAMES:
                    break
        if not decoded:
            raise UnusableFileError("It has a header but no sound.")
        if not audible:
            raise UnusableFileError("Every sample is zero. Check the microphone.")
        promised = self.frames
        self.frames = decoded
        if promised - decoded > LENGTH_SLACK_S * self.rate:
            self._note_cut_off()

    def clip(self, start_s: float, end_s: float) -> Array:
        """The samples between two times; fewer if the recording ends first."""
        first = min(max(0, round(start_s * self.rate)), self.frames)
        count = max(1, round(end_s * self.rate) - first)
        with self._open() as sound:
            try:
                sound.seek(first)
            except soundfile.LibsndfileError:
                pass  # a cut-off stream may not seek: read up to the place instead
            else:
                return self._read(sound, count)
        with self._open() as sound:
            for skipped in range(0, first, BLOCK_FRAMES):
                self._read(sound, min(BLOCK_FRAMES, first - skipped))
            return self._read(sound, count)


def resampled(blocks: Iterable[Array], rate: int, new_rate: int) -> Iterator[Array]:
    if rate == new_rate:
        yield from blocks
        return
    stream = soxr.ResampleStream(rate, new_rate, 1, dtype="float32")
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def band_limited(samples: Array, rate: int, band_hz: tuple[float, float]) -> Array:
    """Keep a band, with soft edges so that it does not ring."""
    (low, high) = band_hz
    size = 2 * len(samples)
    edge = max(50.0, 0.1 * (high - low))
    gain = np.interp(np.fft.rfftfreq(size, 1 / rate), [low - edge, low, high, high + edge], [0, 1, 1, 0])
    return np.fft.irfft(np.fft.rfft(samples, size) * gain, size)[: len(samples)].astype(np.float32)


@dataclass(frozen=True)
class Stretch:
    """``length`` samples from sample ``start`` on, with ``margin`` more on each side (mirrored at the file's ends)."""

    samples: Array
    start: int
    length: int
    margin: int
    last: bool


def stretches(blocks: Iterable[Array], length: int, margin: int) -> Iterator[Stretch]:
    """Regroup blocks into stretches of ``length``. A short remainder joins the last stretch."""
    pending: list[Array] = []
    held = start = before = 0  # ``before``: samples held from ahead of ``start``
    for block in blocks:
        pending.append(block)
        held += len(block)
        while held - before >= length + max(length // 2, margin, 1):
            samples = np.concatenate(pending)
            padded = samples[: before + length + margin]
            if before < margin:
                padded = np.pad(padded, (margin - before, 0), "reflect")
            yield Stretch(padded, start, length, margin, last=False)
            kept = min(margin, before + length)
            pending = [samples[before + length - kept :]]
            held = len(pending[0])
            start = start + length
            before = kept
    samples = np.concatenate(pending) if held else np.zeros(1, np.float32)
    yield Stretch(np.pad(samples, (margin - before, margin), "reflect"), start, len(samples) - before, margin, True)
