"""Audacity label tracks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import pandas as pd

from gmil_core.exports.events import events_as_played
from gmil_core.exports.export import Entry, FolderExport, Part
from gmil_core.formats.table_writing import one_line
from gmil_core.media.audio.medium import AUDIO
from gmil_core.summaries.results import Results


def audacity_labels(events: pd.DataFrame) -> bytes:
    return "".join(
        f"{each.start_s:.6f}\t{each.end_s:.6f}\t{one_line(each.species)}\n\\\t{each.low_hz:.6f}\t{each.high_hz:.6f}\n"
        for each in events.itertuples()
    ).encode()


class AudacityLabels(FolderExport):
    label = "Audacity labels (ZIP)"
    file_name = "audacity.zip"
    about = "An Audacity label track for each recording."
    medium = AUDIO

    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        content = audacity_labels(events_as_played(one, every[0]))
        yield every[0].stem(one[0].segments.names[0]), ".labels.txt", content
