"""One confirmed spectrogram or picture of a species."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from gmil_core.errors import InputError
from gmil_core.labels.verdicts import YES
from gmil_core.media.audio.listening import PLAYBACK_RATE, natural_speed, spectrogram
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.audio.tiles import sound_chunk
from gmil_core.media.cut_settings import CutSettings
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.labelling.labels import labelling_of
from gmil_core.project.species import Species
from gmil_core.report.document import Figure
from gmil_core.report.figures import spectrogram_picture
from gmil_core.report.photos import photo_picture
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.records import Records

AROUND_S = 1.0
LONGEST_S = 10.0
CONFIRMED = "confirmed"

Place = tuple[str, tuple[float, ...], str]  # a file, a box in it, and how sure that is


def _best_first(annotation: Annotation, chosen: np.ndarray, how: str) -> Iterator[Place]:
    segments = annotation.segments
    rows = np.flatnonzero(chosen)
    for row in rows[np.argsort(-annotation.logits[rows], kind="stable")]:
        yield segments.names[segments.file_of(row)], tuple(segments.boxes[row, :4].tolist()), how


def _places(species: Species, records: Records, annotation: Annotation | None) -> Iterator[Place]:
    if isinstance(records, CheckedRecords):
        for clip in records.candidates[records.answers == YES].itertuples():
            yield clip.file, (clip.start_s, clip.end_s), CONFIRMED
    said = labelling_of(species, records.files.contents)
    bands = {each.within: each.band_hz for each in species.project.ledger.typed(species.id)}
    placed = [
        (name, (*place, *bands.get(place, ())), CONFIRMED)
        for (name, place), label in said.within.items()
        if label.present
    ]
    if annotation is None:
        yield from placed
        yield from ((name, (), "labelled as a whole") for name, label in said.labels.items() if label.present)
        return
    yield from _best_first(annotation, annotation.labels.found | (annotation.all_verdicts == YES), CONFIRMED)
    yield from placed
    in_yes_files = np.repeat(annotation.labels.positive, annotation.segments.sizes) & annotation.marked
    yield from _best_first(annotation, in_yes_files, "labelled as a whole; the outline is the model's best mark")


def _heard(path: Path, box: tuple[float, ...], settings: CutSettings) -> tuple[bytes, bytes]:
    recording = Recording(path, settings.channel)
    speed = natural_speed(settings.band)
    box = box or (0, recording.duration_s)
    start = max(0.0, box[0] - AROUND_S * speed)
    end = min(recording.duration_s, box[1] + AROUND_S * speed, start + LONGEST_S * speed)
    samples = sound_chunk(recording, (start, end), None, speed)
    soundfile.write(
        sound := io.BytesIO(), 0.7 * samples / np.abs(samples).max(initial=1e-9), PLAYBACK_RATE, format="MP3"
    )
    return spectrogram_picture(spectrogram(recording, start, end, settings.band, 500), box), sound.getvalue()


def example_of(
    species: Species, records: Records, annotation: Annotation | None, settings: CutSettings
) -> Figure | None:
    sites_and_times = records.sites_and_times
    for name, box, how in _places(species, records, annotation):
        if name in records.used_files.index and (path := sites_and_times.source.paths.get(name)):
            time = sites_and_times.dating(name).moment
            when = time.time.strftime("%Y-%m-%d %H:%M" if time.has_clock else "%Y-%m-%d") if time else ""
            caption = f"{records.target}, {how}. " + ", ".join(
                filter(None, [sites_and_times.site(name), when, f"file {name}"])
            )
            with suppress(InputError, OSError):
                if not records.medium.in_sequence:
                    return Figure(caption, photo_picture(path, box))
                slowed = "; played ten times slower" * (natural_speed(settings.band) < 1)
                return Figure(caption + slowed, *_heard(path, box, settings))
    return None
