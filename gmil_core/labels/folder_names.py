"""Labels that the files carry themselves: in the folders that they were sorted into, or in their headers."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.statements import GivenSheet
from gmil_core.labels.text import NO, YES, FileLabel
from gmil_core.media.sources.file_names import REVIEWED_CLIP
from gmil_core.media.sources.headers import stamp_of
from gmil_core.media.sources.source import Source

FOLDER_LABELS = {"positive": YES, "negative": NO}


def labels_from_folders(files: Iterable[str]) -> dict[str, FileLabel]:
    """Yes for files under `positive/`, no for files under `negative/`. The innermost counts.

    Reviewed clips of several species are left to ``sheet_in_files``, as each is a yes for its own species only.
    """
    files = list(files)
    if len({clip["species"] for clip in map(REVIEWED_CLIP.search, files) if clip}) > 1:
        return {}
    return {
        name: FOLDER_LABELS[part] for name in files for part in name.casefold().split("/")[:-1] if part in FOLDER_LABELS
    }


def sheet_in_files(source: Source, names: Iterable[str]) -> GivenSheet | None:
    """From BirdNET-Analyzer's reviewed clips, or else from the species that a person wrote into GUANO headers."""
    names = [name for name in names if name in source.paths]
    clips = {name: clip for name in names if (clip := REVIEWED_CLIP.search(name))}
    if rows := [
        {"file": name, clip["species"]: FOLDER_LABELS[clip["answer"].casefold()].text} for name, clip in clips.items()
    ]:
        return GivenSheet(title="the folders of reviewed clips", content=csv_bytes(pd.DataFrame(rows)))
    if rows := [{"file": name, "species": said} for name in names if (said := stamp_of(source.paths[name]).species)]:
        return GivenSheet(title="the files' Species Manual ID", content=csv_bytes(pd.DataFrame(rows)))
    return None
