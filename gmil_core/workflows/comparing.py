"""From a survey to a comparison of the methods."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.evaluation.comparison import Study
from gmil_core.formats.label_text import FileLabel
from gmil_core.workflows.annotation import as_labels, no_verdicts
from gmil_core.workflows.places import Places
from gmil_core.workflows.source import Source
from gmil_core.workflows.survey import Survey
from gmil_core.workflows.truth import Truth, column_truth, mask_truth, timed_truth


def read_truth(source: Source, path: Path | None, column: str | None) -> Truth | None:
    if source.table:
        if path:
            raise InputError("A feature table's truth is one of its columns. Name it with --truth-column, not --truth.")
        return column_truth(source.table, column) if column else None
    if path is None:
        if column:
            raise InputError("Recordings and photos have no columns. Give timed annotations or masks with --truth.")
        return None
    return mask_truth(path, source.names) if source.medium == "photo" else timed_truth(path, source.names, column)


def study_of(survey: Survey, places: Places, file_labels: Mapping[str, FileLabel], truth: Array | None) -> Study:
    layout = survey.layout
    names, sites = (
        np.array(layout.names, dtype=object),
        np.array([places.site(name) for name in layout.names], dtype=object),
    )
    return Study(names, survey.bags, sites, survey.twins, truth, as_labels(layout, file_labels, no_verdicts(layout)))
