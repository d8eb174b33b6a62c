"""From parsed options to settings."""

from __future__ import annotations

import hashlib
import os
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from gmil_core.cli.console import say
from gmil_core.disk import home
from gmil_core.labels.labelling import Labelling
from gmil_core.media.cache import FeatureCache
from gmil_core.media.catalog import segmenter_named
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.opening import open_source
from gmil_core.media.photo.plots import read_plots
from gmil_core.media.sources.source import Source
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.reading.band import choose_band
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.progress import Progress

CUT_OPTIONS = {
    "features": "features",
    "window": "window_s",
    "band": "band_hz",
    "channel": "channel",
    "sensitivity": "sensitivity",
    "pieces": "pieces",
    "ground-scale": "ground_cm",
}


def feature_cache() -> FeatureCache:
    return FeatureCache(home() / "cache")


@contextmanager
def opened_data(arguments: Namespace, not_features: Sequence[str] = ()) -> Iterator[Source]:
    """DATA, with the plots that were named, which are checked before any work."""
    with open_source(arguments.data, not_features, run_name(arguments)) as source:
        if arguments.plots:
            read_plots(arguments.plots)
        yield replace(source, plots=arguments.plots) if arguments.plots else source


def cut_settings(arguments: Namespace, source: Source) -> CutSettings:
    segments = arguments.segments or source.medium.default_segments
    subject = segments
    if source.precomputed():
        segments = source.medium.default_segments
        subject = f"a {source.medium.noun}"
        if arguments.segments:
            say(f"--segments is ignored: it does not apply to {subject}.")
    chosen = {}
    for option, setting in CUT_OPTIONS.items():
        if (value := getattr(arguments, option.replace("-", "_"))) is not None:
            if setting in segmenter_named(segments).settings:
                chosen[setting] = value
            else:
                say(f"--{option} is ignored: it does not apply to {subject}.")
    settings = CutSettings(segments, **chosen)
    announce_features(arguments, settings)
    return settings


def with_band(
    reader: SurveyReader, said: Collection[Labelling], arguments: Namespace, progress: Progress
) -> SurveyReader:
    """Choose the band if none was given, say which, and make the reader ready to describe files."""
    choice = choose_band(reader, said)
    if choice.reason:
        say(choice.in_words)
    ready = reader.ready(choice.settings, arguments.feature_model, progress)
    if (ground_cm := ready.extractor.settings.ground_cm) and not choice.settings.ground_cm:
        say(f"Mosaics are worked on in tiles, at {ground_cm:g} cm a pixel. A larger --ground-scale is quicker.")
    return ready


def announce_features(arguments: Namespace, settings: CutSettings) -> None:
    pretrained = settings.embedder.pretrained
    if pretrained and pretrained.licence:
        say(pretrained.licence)
    if arguments.feature_model and not pretrained:
        say("--feature-model is ignored: it applies only to --features from a pretrained model.")


def run_name(arguments: Namespace) -> str:
    """The same for runs with the same output."""
    return hashlib.sha256(os.fsencode(arguments.out.resolve())).hexdigest()[:16]


def workers(arguments: Namespace) -> Workers:
    return Workers(arguments.jobs, arguments.scheduler)


def train_settings(arguments: Namespace) -> TrainSettings:
    return TrainSettings(
        case=arguments.case,
        threshold=arguments.threshold,
        table_size=arguments.table_size,
        l2=arguments.penalty,
        solver=arguments.solver,
        seed=arguments.seed,
        preset=arguments.preset,
    )
