"""`gmil find`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from gmil_core.cli.console import progress_bar, say, say_report
from gmil_core.cli.find_candidates import list_candidates
from gmil_core.cli.options import inputs
from gmil_core.cli.outputs import wanted_exports
from gmil_core.errors import InputError, count_of
from gmil_core.formats.manifest import owned_file, write_owned
from gmil_core.formats.table_writing import csv_bytes, table_writer
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import YES
from gmil_core.media.opening import open_source
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.predict import Scored, predict
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.examples import Example, check_kind, describe_example
from gmil_core.pipeline.training.spec import Trained, TrainingSpec
from gmil_core.pipeline.training.train import train_species
from gmil_core.pipeline.training.training_files import TrainingFiles


def _name_in(source: Source, like: Path) -> str | None:
    """None for a file from elsewhere. What is no path on disk is taken as a name within DATA."""
    if like.is_file():
        return next((name for name, path in source.paths.items() if path.resolve() == like.resolve()), None)
    if (name := NameIndex(source.names).find(like.as_posix(), "--like")) is None:
        raise InputError(f"There is no file {like}, on disk or in {source.title}. Check --like.")
    return name


def _most_similar_first(trained: Trained, parts: Iterable[Scored]) -> pd.DataFrame:
    tables = (trained.annotation(part.segments, part.logits[0]).segment_table() for part in parts)
    table = pd.concat(each.loc[:, :"probability"].drop(columns="file_label") for each in tables)
    return table.rename(columns={"probability": "similarity"}).sort_values("similarity", ascending=False, kind="stable")


def run(arguments: Namespace) -> None:
    if arguments.candidates:
        list_candidates(arguments)
        return
    if arguments.target:
        say("--target is ignored: it applies only to --candidates.")
    like = arguments.like
    if like.resolve() in {path.resolve() for path in wanted_exports(arguments).values()}:
        raise InputError(f"An output would overwrite {like}, which is the example. Name another file.")
    with open_source(arguments.data) as source, progress_bar() as progress:
        cut = inputs.cut_settings(arguments, source)
        if (name := _name_in(source, like)) is None:
            check_kind(cut.medium, like.name)
        workers = inputs.workers(arguments)
        reader = SurveyReader.listing(source, cut, inputs.feature_cache(), workers, progress)
        said = [Labelling(within={(name, tuple(arguments.at)): YES})] if name and arguments.at else []
        reader = inputs.with_band(reader, said, arguments, progress)
        if name is None:
            file = describe_example(reader.extractor, like.name, like)
        elif described := dict(reader.described([name])):
            file = described[name]
        else:
            raise InputError(f"The example '{name}' cannot be used. {' '.join(reader.report.reasons[name])}")
        example = Example(name or like.name, file, tuple(arguments.at))
        spec = TrainingSpec("", settings=TrainSettings(seed=arguments.seed), example=example)
        trained = train_species(TrainingFiles(reader), spec, progress)
        table = _most_similar_first(trained, predict([trained.saved], reader, progress))
    with owned_file(arguments.out) as scratch, table_writer(scratch) as write:
        write(table)
    if arguments.report:
        write_owned(arguments.report, csv_bytes(reader.report.table()))
    say_report(reader.report)
    say(f"Wrote {count_of(len(table), 'segment')} to {arguments.out}, most similar first.")
