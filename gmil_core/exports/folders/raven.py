"""Raven selection tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import pandas as pd

from gmil_core.exports.events import events_as_played
from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.formats.table_writing import one_line
from gmil_core.media.audio.medium import AUDIO
from gmil_core.summaries.results import Results

HEADER = (
    "Selection,View,Channel,Begin Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Annotation,"
    "Begin File,File Offset (s)"
)


def raven_table(events: pd.DataFrame, channel: int, file: str) -> bytes:
    lines = [HEADER.replace(",", "\t")]
    for number, event in enumerate(events.itertuples(), 1):
        place = f"{event.start_s:.6f}\t{event.end_s:.6f}\t{event.low_hz:.1f}\t{event.high_hz:.1f}"
        within = f"{one_line(file)}\t{event.start_s:.6f}"
        lines.append(f"{number}\tSpectrogram 1\t{max(channel, 1)}\t{place}\t{one_line(event.species)}\t{within}")
    return "".join(f"{line}\n" for line in lines).encode()


class RavenTables(FolderExport):
    label = "Raven tables (ZIP)"
    file_name = "raven.zip"
    about = "A Raven selection table for each recording."
    medium = AUDIO

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        results = every[0]
        name = one[0].segments.names[0]
        file = results.sites_and_times.source.paths.get(
            name, PurePosixPath(name)
        ).name  # as on disk, if it was renamed here
        file = file if file.isprintable() else PurePosixPath(name).name
        channel = one[0].saved.extractor.settings.channel
        content = raven_table(events_as_played(one, results), channel, file)
        yield results.stem(name), ".Table.1.selections.txt", content
