"""One file with its segments, and the segment that was clicked."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.ui.checking import verdict_buttons
from gmil_core.ui.media_views import VIEWS
from gmil_core.ui.media_views.clicks import clicked_segment
from gmil_core.ui.media_views.view import FindFile, path_in
from gmil_core.ui.results import files_of
from gmil_core.ui.widgets import explained


def _finder(species: Species, run: Run, one: Annotation) -> FindFile:
    return lambda: path_in(files_of(species, run), one.segments.names[0])


def show_file(species: Species, run: Run, one: Annotation, table: pd.DataFrame) -> None:
    with explained():
        VIEWS[one.segments.medium].show_file(_finder(species, run, one), one, table)


def show_segment(species: Species, run: Run, file: int, one: Annotation, table: pd.DataFrame) -> None:
    view = VIEWS[one.segments.medium]
    if (segment := clicked_segment(table)) is None:
        st.markdown(f"**Click a segment** to {'hear it, ' * view.has_sound}see its numbers and correct it.")
        return
    settings = one.saved.extractor.settings
    state = ("marked" if segment.label else "not marked") + ("" if pd.isna(segment.verdict) else ", by your verdict")
    st.markdown(f"**Segment {segment.segment}{view.place_in_words(segment, settings)}**, {state}")
    alone, together = st.columns(2)
    alone.metric("Segment alone (probability)", f"{segment.probability:.2f}")
    hint = "The chance once the file's label and its other segments are taken into account."
    together.metric("With the file's label (posterior)", f"{segment.posterior:.2f}", help=hint)
    with explained():
        view.play(_finder(species, run, one), segment, settings)
    row = int(run.segments.offsets[file] + segment.segment)
    verdict_buttons(species, run, row, int(one.verdicts[segment.segment]))
