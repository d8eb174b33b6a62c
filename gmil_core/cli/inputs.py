"""From parsed options to settings and labels."""

from __future__ import annotations

from argparse import Namespace

from gmil_core.cli.console import say
from gmil_core.disk import home
from gmil_core.errors import InputError
from gmil_core.formats.cells import read_bytes
from gmil_core.formats.label_sheet import SheetLabels, labels_from_folders, match_sheet, read_label_sheet
from gmil_core.media.cache import FeatureCache
from gmil_core.media.settings import BIRDNET_LICENCE, SETTINGS_OF_SEGMENTS, CutSettings, default_segments
from gmil_core.model.settings import TrainSettings
from gmil_core.workflows.source import Source
from gmil_core.workflows.workers import Workers

CUT_OPTIONS = {
    "features": "features",
    "window": "window_s",
    "band": "band_hz",
    "channel": "channel",
    "sensitivity": "sensitivity",
    "pieces": "pieces",
}


def feature_cache() -> FeatureCache:
    return FeatureCache(home() / "cache")


def cut_settings(arguments: Namespace, source: Source) -> CutSettings:
    segments = "rows" if source.table else arguments.segments or default_segments(source.medium)
    if source.table and arguments.segments:
        say("--segments is ignored: it does not apply to a feature table.")
    chosen = {}
    for option, setting in CUT_OPTIONS.items():
        if (value := getattr(arguments, option)) is not None:
            if setting in SETTINGS_OF_SEGMENTS[segments]:
                chosen[setting] = value
            else:
                say(f"--{option} is ignored: it does not apply to {'a feature table' if source.table else segments}.")
    settings = CutSettings(segments, **chosen)
    announce_features(arguments, settings)
    return settings


def announce_features(arguments: Namespace, settings: CutSettings) -> None:
    if settings.features == "birdnet":
        say(BIRDNET_LICENCE)
    elif settings.features == "builtin" and arguments.feature_model:
        say("--feature-model is ignored: it applies to --features birdnet and dinov2 only.")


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


def file_labels(arguments: Namespace, source: Source) -> SheetLabels:
    if arguments.labels is None:
        found = labels_from_folders(source.names)
        if not found.labels:
            raise InputError(
                f"There are no labels for {source.title}. Give a sheet with --labels, "
                "or sort the files into folders named positive and negative."
            )
        return found
    sheet = read_label_sheet(read_bytes(arguments.labels), arguments.labels.name)
    found = match_sheet(sheet, source.names, target=arguments.target, kind=arguments.label_kind, group=arguments.group)
    if not found.labels:
        raise InputError(f"{sheet.title} gives no file a label. Fill in its '{found.target}' column with yes and no.")
    return found
