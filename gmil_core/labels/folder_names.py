"""Labels from the folders that files were sorted into."""

from __future__ import annotations

from collections.abc import Iterable

from gmil_core.labels.text import NO, YES, FileLabel

FOLDER_LABELS = {"positive": YES, "negative": NO}


def labels_from_folders(files: Iterable[str]) -> dict[str, FileLabel]:
    """Yes for files under `positive/`, no for files under `negative/`. The innermost counts."""
    return {
        name: FOLDER_LABELS[part] for name in files for part in name.casefold().split("/")[:-1] if part in FOLDER_LABELS
    }
