"""A narrower band that holds the calls which people confirmed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import count_of
from gmil_core.labels.local_labels import Within, settle_places
from gmil_core.media.audio.pitch import usual_band
from gmil_core.media.segments import Segments
from gmil_core.pipeline.events import event_boxes, rows_by_event
from gmil_core.pipeline.model_file import SavedModel

FEWEST_CALLS = 5
STRAY_SHARE = 0.05  # of the calls, at either end, may have had another sound beside them
MARGIN = 1.25
STEP_HZ = 100
WORTH_IT = 0.75  # of the present band's width


@dataclass(frozen=True)
class Confirmed:
    """What was said of one species' segments and stretches."""

    saved: SavedModel
    segments: Segments
    verdicts: Array
    within: Within

    def bands(self) -> Array:
        """Low and high Hz for each call that stands out."""
        confirmed = self.verdicts == 1
        if self.within:
            local = settle_places(self.segments, self.within, self.verdicts)
            confirmed = (local.fixed == 1) | (local.blocks.number != UNKNOWN)
        rows, firsts = rows_by_event(self.segments, confirmed)
        if not len(rows):
            return np.zeros((0, 2))
        bands = event_boxes(self.saved, self.segments, rows, firsts)[:, 2:]
        if self.saved.extractor.segmenter.tiles:
            return bands[(bands != self.segments.boxes[rows[firsts], 2:]).any(axis=1)]
        return bands


@dataclass(frozen=True)
class BandAdvice:
    band_hz: tuple[float, float]
    calls: int
    species: int

    @property
    def in_words(self) -> str:
        low, high = self.band_hz
        others = f", and what the models of all {self.species} species listen for" if self.species > 1 else ""
        return (
            f"A band of {low / 1000:g} to {high / 1000:g} kHz would hold {count_of(self.calls, 'confirmed call')}"
            f"{others}, and leave out other sound."
        )


def suggest_band(every: Sequence[Confirmed]) -> BandAdvice | None:
    """One band serves all species, so one with too few confirmed calls counts with the pitch that its model learned."""
    if not every or not every[0].segments.medium.in_sequence:
        return None
    settings = every[0].saved.extractor.settings
    needed = []
    calls = 0
    for each in every:
        if len(bands := each.bands()) >= FEWEST_CALLS:
            needed.append((np.quantile(bands[:, 0], STRAY_SHARE), np.quantile(bands[:, 1], 1 - STRAY_SHARE)))
            calls += len(bands)
        else:
            needed.append(usual_band(each.saved.pitch, each.saved.extractor.settings))
    bottom, top = settings.band
    low = max(bottom, STEP_HZ * np.floor(np.min(needed) / MARGIN / STEP_HZ))
    high = min(top, STEP_HZ * np.ceil(np.max(needed) * MARGIN / STEP_HZ))
    if not calls or high - low > WORTH_IT * (top - bottom):
        return None
    return BandAdvice((float(low), float(high)), calls, len(every))
