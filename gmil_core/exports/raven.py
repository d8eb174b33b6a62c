"""Raven selection tables."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from gmil_core.exports.events import event_table
from gmil_core.exports.export import Entry, FolderExport, Results
from gmil_core.formats.table_writing import one_line
from gmil_core.media.audio.medium import AUDIO
from gmil_core.pipeline.annotation import Annotation

HEADER = "Selection,View,Channel,Begin Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Annotation"


def raven_table(events: pd.DataFrame, annotation: str, channel: int) -> bytes:
    lines = [HEADER.replace(",", "\t")]
    for number, event in enumerate(events.itertuples(), 1):
        place = f"{event.start_s:.6f}\t{event.end_s:.6f}\t{event.low_hz:.1f}\t{event.high_hz:.1f}"
        lines.append(f"{number}\tSpectrogram 1\t{max(channel, 1)}\t{place}\t{one_line(annotation)}")
    return "".join(f"{line}\n" for line in lines).encode()


class RavenTables(FolderExport):
    label = "Raven tables (ZIP)"
    file_name = "raven.zip"
    about = "A Raven selection table for each recording."
    medium = AUDIO

    def entries(self, one: Annotation, results: Results) -> Iterator[Entry]:
        content = raven_table(event_table(one), one.saved.target, one.saved.extractor.settings.channel)
        yield results.stem(one.segments.names[0]), ".Table.1.selections.txt", content
