"""Showing photos."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

import pandas as pd
import streamlit as st

from gmil_core.disk import file_stamp
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.photo.pictures import Photo, read_photo
from gmil_core.media.photo.regions import unpack_regions
from gmil_core.media.photo.segmenters import PhotoSegmenter
from gmil_core.media.segments import Segments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.plots.cards import photo_card
from gmil_core.plots.photos import DISPLAY_SIDE, annotated_photo, photo_preview
from gmil_core.ui.media_views.clicks import clickable_chart, clicked_segment
from gmil_core.ui.media_views.view import Card, FindFile, MediaView, Viewing
from gmil_core.ui.widgets import chart

TINT = 0.55


@lru_cache(maxsize=16)
def _photo(path: Path, stamp: str) -> Photo:
    return read_photo(path, DISPLAY_SIDE)


def _photo_at(path: Path) -> Photo:
    return _photo(path, file_stamp(path))


class PhotoView(MediaView):
    context_label = "Context (segment widths)"
    amounts_example = "percent cover (0-5%, 25-50%)"

    def show_file(self, file: FindFile, one: Annotation, table: pd.DataFrame) -> None:
        photo = _photo_at(file())
        tint = 0.0 if st.toggle("Hide the tint") else TINT
        chosen = None if (segment := clicked_segment(table)) is None else segment.segment
        figure = annotated_photo(photo, unpack_regions(one.segments.regions[0]), table, chosen, tint)
        clickable_chart(figure, f"chart/{one.segments.names[0]}")

    def show_cut(self, path: Path, settings: CutSettings) -> None:
        assert isinstance(settings.segmenter, PhotoSegmenter)
        photo = read_photo(path)
        regions = settings.segmenter.regions(photo.pixels, settings.pieces)
        chart(photo_preview(photo, regions))
        st.caption("{:,} × {:,} pixels make {:,} segments.".format(*photo.size, regions.max() + 1))

    def card(self, file: FindFile, one: Segments, number: int, settings: CutSettings, viewing: Viewing) -> Card:
        photo = _photo_at(file())
        inside = unpack_regions(one.regions[0]) == number
        width, height = viewing.size
        return Card(photo_card(photo.pixels, inside, photo.size, viewing.context, (width, int(1.2 * height))))
