"""Choosing the band from the sample rate and from what people said, where they named none.

Another band means describing every file again. So the choice rests on what was said first, and is looked at anew
only at a few counts of examples.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import UnusableFileError
from gmil_core.labels.labelling import Labelling
from gmil_core.media.audio import band as bands
from gmil_core.media.audio.medium import usual_rate
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cache import FILES_TO_LEARN_FROM
from gmil_core.media.cut_options import DEFAULT_BAND_HZ, HIGHEST_HZ
from gmil_core.media.cut_settings import CutSettings
from gmil_core.pipeline.reading.survey import SurveyReader

COUNTS = (4, 8, 16)  # fewer examples may only widen the band, as a species has other calls
CLEAR_T = 4.0  # a few files reach less than this by chance
Spot = tuple[str, tuple[float, ...]]


@dataclass(frozen=True)
class BandChoice:
    """``reason`` is blank if there was nothing to choose."""

    settings: CutSettings
    reason: str = ""

    @property
    def in_words(self) -> str:
        low, high = self.settings.band
        window = f" Windows last {self.settings.window_s:g} s." if self.settings.segmenter.tiles else ""
        return f"The band is {low:,.0f} to {high:,.0f} Hz, {self.reason}.{window}"


@dataclass(frozen=True)
class _Evidence:
    """Standard scores by half octave, how low they may bring the band's top, and what they are of."""

    scores: Array
    lowest_top_hz: float
    subject: str


def _measured(reader: SurveyReader, spots: Collection[Spot], measure: Callable[..., Array]) -> Array:
    """Rows for the first that can be read, up to one of the COUNTS. The unreadable are reported when they are cut."""
    settings = reader.extractor.settings
    wanted = max((count for count in (1, *COUNTS) if count <= len(spots)), default=0)

    def rows() -> Iterator[Array]:
        for name, stretch in spots:
            with suppress(UnusableFileError, OSError):
                path = reader.paths[name]
                content = reader.contents[name]
                key = repr((measure.__name__, content, settings.channel, [float(time) for time in stretch]))
                yield reader.cache.remembered(key, partial(measure, Recording(path, settings.channel), *stretch))

    return np.array(list(islice(rows(), wanted)))


def _from_labels(reader: SurveyReader, said: Labelling) -> Iterator[_Evidence]:
    """Files differ in much besides the target, so they never bring the top below the default's."""
    names = [name for name in said.labels if name in reader.paths]
    names.sort(key=lambda name: claims[-1].order if (claims := said.claims.get(name)) else 0)
    kinds = [[(name, ()) for name in names if said.labels[name].present == present] for present in (True, False)]
    if min(map(len, kinds)) < COUNTS[0]:
        return
    yes, no = (_measured(reader, spots, bands.loudest_rises) for spots in kinds)
    for count in COUNTS:
        if min(len(yes), len(no)) >= count:
            scores = bands.label_scores(yes[:count], no[:count])
            if scores.max() >= CLEAR_T:
                yield _Evidence(scores, DEFAULT_BAND_HZ[1], "the files labelled yes stand")


def _from_examples(reader: SurveyReader, said: Labelling) -> Iterator[_Evidence]:
    """Of the yes-stretches in one minute of a file, which may well be one call, only the first counts."""
    firsts: dict[tuple[str, float], Spot] = {}
    for (name, place), label in said.within.items():
        if label.present and name in reader.paths and 0 <= place[0] < place[1]:
            firsts.setdefault((name, place[0] // 60), (name, place[:2]))
    scores = _measured(reader, firsts.values(), bands.example_scores)
    if len(scores):
        yield _Evidence(scores[0], HIGHEST_HZ, "the first example stands")
    for count in COUNTS:
        if len(scores) >= count:
            yield _Evidence(scores[:count].sum(axis=0) / np.sqrt(count), 0, f"the first {count} examples stand")


def _for_species(reader: SurveyReader, said: Labelling, usual: BandChoice, rate: int) -> BandChoice:
    choice = usual
    # A pretrained model learned from the whole of the default band.
    lowest_top_hz = DEFAULT_BAND_HZ[1] if usual.settings.embedder.pretrained else 0
    for evidence in (*_from_labels(reader, said), *_from_examples(reader, said)):
        before = choice.settings.band
        band = bands.adjusted(before, evidence.scores, rate / 2, max(evidence.lowest_top_hz, lowest_top_hz))
        if band != before:
            reason = f"as {evidence.subject} out around {float(f'{bands.peak_hz(evidence.scores):.2g}'):,.0f} Hz"
            choice = BandChoice(replace(choice.settings, band_hz=band), reason)
    return choice


def choose_band(reader: SurveyReader, every: Collection[Labelling]) -> BandChoice:
    """One band for all these species. ``reader`` has the settings as they were given, and every file's digest."""
    given = reader.extractor.settings
    if given.band_hz or "band_hz" not in given.segmenter.settings:
        return BandChoice(given)
    paths = [reader.paths[name] for name in sorted(reader.paths, key=reader.contents.__getitem__)[:FILES_TO_LEARN_FROM]]
    if not (rate := usual_rate(paths)):
        return BandChoice(given)
    band = bands.band_for_rate(rate, ultrasound=not given.embedder.pretrained)
    usual = BandChoice(replace(given, band_hz=band), f"for recordings at {rate / 1000:g} kHz")
    if not given.segmenter.tiles:  # another band would give other syllables, and the checks on these would be lost
        return usual
    each = [_for_species(reader, said, usual, rate) for said in every if said.spoken_of]
    lows, highs = zip(*(choice.settings.band for choice in each or [usual]), strict=True)
    band = (min(lows), max(highs))
    alike = (choice for choice in (usual, *each) if choice.settings.band == band)
    return next(alike, BandChoice(replace(given, band_hz=band), f"to hold all {len(each)} species"))
