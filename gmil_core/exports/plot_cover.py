"""How much of each plot of a mosaic is marked."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, name_some
from gmil_core.exports.result_tables import ResultTable
from gmil_core.media.photo.georeference import NO_COORDINATES
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.plots import M2_PER_HECTARE, Plots, read_plots, segment_square_metres
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summary

COLUMNS = ["plot", "file", "ground_ha", "cover_ha"]


def _plots(sites_and_times: SitesAndTimes) -> Plots | None:
    return read_plots(path) if (path := sites_and_times.source.plots) else None


class PlotCoverTable(ResultTable):
    label = "cover by plot (CSV)"
    file_name = "plot_cover.csv"
    about = "The hectares of ground in each plot of a mosaic, or in all of it, and the percent and hectares marked."
    medium = PHOTO
    heeds = ()

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:
        _plots(sites_and_times)

    def details(self, every: Sequence[Results]) -> str:
        if not every[0].saved.extractor.settings.ground_cm:
            raise InputError(NO_COORDINATES)
        plots = _plots(every[0].sites_and_times)
        return f"The plots are from {plots.title}." if plots else "For plots, put a file plots.gpkg beside the mosaics."

    def gather(self, part: Annotation, results: Results) -> pd.DataFrame:
        plots = _plots(results.sites_and_times)
        rows: list[tuple[object, ...]] = []
        for file, name in enumerate(part.segments.names):
            if (areas := segment_square_metres(one := part.segments.of_file(file))) is not None:
                hectares = (plots.square_metres(one) if plots else areas[None]) / M2_PER_HECTARE
                sums = (hectares.sum(axis=1), hectares @ part.marked[part.segments.rows(file)])
                own = zip(plots.names if plots else [""], *sums, strict=True)
                rows += [(plot, name, ground, marked) for plot, ground, marked in own if ground]
        return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[2:], float))

    def of_species(self, gathered: pd.DataFrame, results: Results) -> Summary:
        notes = [] if results.saved.extractor.settings.ground_cm else [NO_COORDINATES]
        table = gathered
        if plots := _plots(results.sites_and_times):
            table = pd.DataFrame({"plot": plots.names}).merge(gathered, how="left").fillna({"ground_ha": 0})
            if len(missed := table["plot"][table.file.isna()]):
                notes.append(
                    f"No mosaic has ground in {name_some(missed)} of {plots.title}. "
                    "Check that the file names the coordinate system that its numbers are in."
                )
        table = table.assign(cover=np.round(100 * table.cover_ha / table.ground_ha, 2))
        return Summary(table.round({"ground_ha": 8, "cover_ha": 8}), notes)
