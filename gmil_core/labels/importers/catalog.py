"""The one table of importers. The first whose headers a sheet has is used."""

from __future__ import annotations

from gmil_core.formats.cells import find_column
from gmil_core.formats.columns import ColumnSheet
from gmil_core.labels.importers import (
    birdclef,
    camtrap_dp,
    coralnet,
    kaleidoscope,
    own_events,
    raven,
    timelapse,
    warbler,
)
from gmil_core.labels.importers.importer import Importer

IMPORTERS = (
    kaleidoscope.KALEIDOSCOPE,
    timelapse.TIMELAPSE,
    camtrap_dp.OBSERVATIONS,
    camtrap_dp.MEDIA,
    coralnet.COVER,
    coralnet.POINTS,
    birdclef.RECORDINGS,
    birdclef.SOUNDSCAPES,
    raven.OVER_SEVERAL_FILES,
    *raven.MARKED,
    warbler.SELECTIONS,
    own_events.EVENTS,
)


def importer_of(sheet: ColumnSheet) -> Importer | None:
    return next(
        (
            importer
            for importer in IMPORTERS
            if all(find_column(sheet.header, [name]) is not None for name in importer.headers)
        ),
        None,
    )
