"""Audacity label tracks."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

from gmil_core.exports.events import events_as_played
from gmil_core.exports.export import Entry, FolderExport, Results
from gmil_core.formats.table_writing import one_line
from gmil_core.media.audio.medium import AUDIO
from gmil_core.pipeline.annotation import Annotation


def audacity_labels(events: pd.DataFrame, annotation: str) -> bytes:
    return "".join(
        f"{event.start_s:.6f}\t{event.end_s:.6f}\t{one_line(annotation)}\n\\\t{event.low_hz:.6f}\t{event.high_hz:.6f}\n"
        for event in events.itertuples()
    ).encode()


class AudacityLabels(FolderExport):
    label = "Audacity labels (ZIP)"
    file_name = "audacity.zip"
    about = "An Audacity label track for each recording."
    medium = AUDIO

    def entries(self, one: Annotation, results: Results) -> Iterator[Entry]:
        content = audacity_labels(events_as_played(one, results), one.saved.target)
        yield results.stem(one.segments.names[0]), ".labels.txt", content
