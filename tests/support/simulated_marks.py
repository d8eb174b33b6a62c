"""Simulated surveys with a known truth, scored by models of a stated quality, and a person who checks them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.special import logit

from gmil_core.bags import UNKNOWN
from gmil_core.labels.text import NO, YES
from gmil_core.labels.verdicts import UNSURE
from gmil_core.media.audio.segmenters.windows import window_boxes
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import at_full_size, pack_regions, region_places, unpack_regions
from gmil_core.media.segments import FileSegments
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.check_places import teaching_checks
from gmil_core.pipeline.measuring.measurement import measure
from gmil_core.pipeline.measuring.point_drawing import PointDrawer
from gmil_core.pipeline.measuring.sample_drawing import SampleDrawer
from gmil_core.pipeline.measuring.sampling_units import CELL_S
from tests.support.made_up import fixture_model

MODELS = ("good", "overconfident", "half deaf", "useless")
MEASURES = ("precision", "recall", "amount")
CELLS = 120
SIDE = 48
REGIONS = (np.arange(SIDE)[:, None] // 6 * 8 + np.arange(SIDE) // 6).astype(np.uint8)


def logits_for(shares, model, rng):
    """``shares`` have a row for each file. A half deaf model is sure of itself, and misses every other file's calls."""
    rate = shares.mean()
    heard = shares * (np.arange(len(shares))[:, None] % 2 if model == "half deaf" else 1)
    noise = gaussian_filter1d(rng.normal(size=shares.shape), 1)
    noise /= noise.std()
    if model == "useless":
        return 2 * (noise - np.quantile(noise, 1 - rate))
    apart = 3.5
    calibrated = apart * (noise + apart * heard) - apart**2 / 2 + logit(rate)
    return calibrated * (1 if model == "good" else 4)


def _index(truth, place):
    if truth.ndim == 2:
        return int(place[1]), int(place[0])
    first, end = (round(seconds / CELL_S) for seconds in place)
    return slice(first, max(end, first + 1))


def region_shares(pixels):
    return np.bincount(REGIONS.ravel(), pixels.ravel()) / np.bincount(REGIONS.ravel())


@dataclass(frozen=True)
class Simulated:
    """``truth`` has each file's half-seconds or pixels."""

    annotation: Annotation
    truth: dict

    def answer(self, check):
        truth = self.truth[check.file]
        return replace(check, answer=int((truth[_index(truth, check.place)] == 1).any()))

    def draw(self, size, seed):
        drawer = SampleDrawer(size, seed)
        if self.annotation.segments.regions:
            drawer = PointDrawer(size, seed, SitesAndTimes(Source("", absent=tuple(self.truth))))
        drawer.add(self.annotation)
        return drawer.sample({})

    def given(self, checks):
        return replace(self, annotation=replace(self.annotation, measuring=[*self.annotation.measuring, *checks]))

    def checked(self, size=100, seed=0, answered=None):
        checks = self.draw(size, seed)
        answered = len(checks) if answered is None else answered
        return self.given([*map(self.answer, checks[:answered]), *checks[answered:]])

    def true_figures(self, names=None):
        """Of the final marks, by half-second or by pixel."""
        segments = self.annotation.segments
        hits = marks = true = size = 0
        for file, name in enumerate(segments.names):
            if names is None or name in names:
                truth = self.truth[name] == 1
                marked = _spread(segments.of_file(file), self.annotation.marked[segments.rows(file)], truth.shape)
                hits += (marked & truth).sum()
                marks += marked.sum()
                true += truth.sum()
                size += truth.size
        return {"precision": hits / marks if marks else np.nan, "recall": hits / true, "amount": 100 * true / size}

    def outcome(self):
        """Whether each interval holds the truth, and the amount's width over the true amount."""
        found = measure(self.annotation, {}).survey
        truth = self.true_figures()
        held = {name: holds(getattr(found, name), truth[name]) for name in MEASURES}
        return held | {"width": (found.amount.high - found.amount.low) / truth["amount"]}


def holds(interval, truth):
    return np.isnan(truth) or interval.low - 1e-9 <= truth <= interval.high + 1e-9


def _spread(one, marked, shape):
    if one.regions:
        return at_full_size(marked[unpack_regions(one.regions[0])], shape[::-1])
    cells = np.zeros(shape, bool)
    for start, end in one.boxes[marked, :2]:
        cells[int(start / CELL_S + 1e-3) : int(np.ceil(end / CELL_S - 1e-3))] = True
    return cells


def _survey(saved, files, logits, truth, labelled):
    segments = Segments.of_files(saved.extractor.settings.medium, files)
    labels = {name: YES if own.any() else NO for name, own in truth.items() if labelled}
    no_verdicts = np.full(logits.size, UNKNOWN, np.int8)
    return Simulated(Annotation(replace(saved, cutoff=0.5), segments, logits.ravel(), labels, no_verdicts), truth)


def _in_some_files(field, rate, rng):
    """The highest parts of a smooth field, in about half of the files."""
    field = field / field.std() - 10 * (rng.random(len(field)) < 0.5).reshape(-1, *[1] * (field.ndim - 1))
    return field > np.quantile(field, 1 - rate)


def recordings(rate, model, seed=0, files=40, labelled=False):
    """Minutes at two sites, whose calls come in runs."""
    rng = np.random.default_rng(seed)
    cells = _in_some_files(gaussian_filter1d(rng.normal(size=(files, CELLS)), 2), rate, rng)
    truth = {f"{'AB'[2 * number // files]}/{number}.wav": own for number, own in enumerate(cells)}
    one = FileSegments(window_boxes(CELLS, CELLS * CELL_S, CutSettings("windows"), 24_000), np.zeros(0), (60.0, 24_000))
    saved = fixture_model("two_species")
    return _survey(saved, dict.fromkeys(truth, one), logits_for(1.0 * cells, model, rng), truth, labelled)


def photos(rate, model, seed=0, files=40, labelled=False):
    """Patches whose edges cut through the segments."""
    rng = np.random.default_rng(seed)
    pixels = _in_some_files(gaussian_filter(rng.normal(size=(files, SIDE, SIDE)), (0, 5, 5), mode="wrap"), rate, rng)
    truth = {f"{'AB'[2 * number // files]}/{number}.jpg": own for number, own in enumerate(pixels)}
    shares = np.array([region_shares(own) for own in pixels])
    one = FileSegments(region_places(REGIONS, (SIDE, SIDE)), np.zeros(0), (SIDE, SIDE), regions=pack_regions(REGIONS))
    return _survey(fixture_model("photos"), dict.fromkeys(truth, one), logits_for(shares, model, rng), truth, labelled)


def rescored(survey, model, seed):
    """The same files and checks under another model."""
    annotation = survey.annotation
    shares = np.array([own if own.ndim == 1 else region_shares(own) for own in survey.truth.values()], float)
    logits = logits_for(shares, model, np.random.default_rng([seed, 1])).ravel()
    return replace(survey, annotation=replace(annotation, logits=logits))


def taught(survey, count):
    """With true checks that teach, where gmil asks for them."""
    annotation = survey.annotation
    within = dict(annotation.within)
    for check in teaching_checks(annotation, count):
        truth = survey.truth[check.file]
        within[check.file, check.place] = YES if truth[_index(truth, check.place)].any() else NO
    return replace(survey, annotation=replace(annotation, within=within))


def unsure_of_faint_calls(survey, seed):
    """Unsure of half of the calls that the model missed, and of a few other places."""
    rng = np.random.default_rng(seed)
    checks = map(survey.answer, survey.draw(100, seed))
    return survey.given(
        [
            replace(each, answer=UNSURE) if rng.random() < (0.5 if each.answer and each.weight > 20 else 0.02) else each
            for each in checks
        ]
    )


def with_a_wrong_label(survey):
    """The file with least of the species is labelled no."""
    name = min((name for name, own in survey.truth.items() if own.any()), key=lambda name: survey.truth[name].sum())
    labels = {name: YES if own.any() else NO for name, own in survey.truth.items()} | {name: NO}
    return replace(survey, annotation=replace(survey.annotation, file_labels=labels))


# What may happen between a draw and the figures.
HISTORIES = {
    "one sample": lambda survey, seed: survey.checked(100, seed),
    "30 of 100 answered": lambda survey, seed: survey.checked(100, seed, answered=30),
    "three samples": lambda survey, seed: survey.checked(100, seed, 60).checked(50, seed).checked(50, seed),
    "a later model": lambda survey, seed: rescored(survey.checked(100, seed), "good", seed),
    "a sample for each model": lambda survey, seed: rescored(survey.checked(50, seed), "good", seed).checked(50, seed),
    "taught before and after": lambda survey, seed: taught(taught(survey, 30).checked(100, seed), 30),
    "unsure answers": unsure_of_faint_calls,
    "a wrong no label": lambda survey, seed: with_a_wrong_label(survey).checked(100, seed),
}
