"""`gmil explore`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.cli.accounting import account_for
from gmil_core.cli.console import progress_bar, say, say_report
from gmil_core.cli.find_candidates import own_names
from gmil_core.cli.options import inputs
from gmil_core.cli.outputs import wanted_exports
from gmil_core.cli.verdicts import VerdictSheets
from gmil_core.errors import InputError, count_of
from gmil_core.exports.accuracy import AccuracyTable, threshold_in_words
from gmil_core.exports.result_tables import PresenceTable
from gmil_core.formats.manifest import write_owned
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.birdnet_results import BirdnetResults, on_disk, read_results
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.media.audio.birdnet.network import network_at
from gmil_core.media.opening import open_source
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.checking.birdnet_candidates import (
    STRETCH,
    Candidates,
    Detections,
    files_meant,
    none_matches,
    searched_by,
)
from gmil_core.pipeline.exploring.birdnet import hear_species
from gmil_core.pipeline.exploring.groups import group_sounds
from gmil_core.pipeline.exploring.order import by_worth, in_rounds
from gmil_core.pipeline.measuring.validation import SAMPLE_SIZE
from gmil_core.pipeline.reading.first_look import first_look
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.progress import Progress
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.settling import clips_to_settle


def _features(arguments: Namespace) -> str:
    """BirdNET's if it can be had, unless the user has chosen."""
    if arguments.features or arguments.feature_model:
        return str(arguments.features or "birdnet")
    try:
        if not find_spec("ai_edge_litert"):
            raise InputError("Naming species needs the birdnet extra: `python run.py add birdnet`.")
        network_at(None)
    except InputError as error:
        say(f"{error} For now, like sounds are grouped.")
        return "builtin"
    return "birdnet"


def _reader(arguments: Namespace, source: Source, progress: Progress) -> SurveyReader:
    arguments.features = _features(arguments)
    cut = inputs.cut_settings(arguments, source)
    if cut.embedder.pretrained:
        cut = replace(cut, segments="windows")
    return SurveyReader.open(
        source, cut, inputs.feature_cache(), inputs.workers(arguments), progress, arguments.feature_model
    )


def _of_groups(arguments: Namespace, reader: SurveyReader, progress: Progress) -> pd.DataFrame:
    if arguments.presence or arguments.accuracy or arguments.verdicts or arguments.checks_for != "species":
        raise InputError("Groups of sounds have no names to sum up. Give their checks to `gmil annotate --verdicts`.")
    table = in_rounds(group_sounds(reader, progress, arguments.seed), ["group"]).sort_values(["round", "group"])
    say(f"Found {count_of(table.group.nunique(), 'group')} of like sounds. Write the species' names over the groups'.")
    blanks = {"scientific_name": "", "confidence": np.nan, "verdict": np.nan}
    return table[STRETCH].assign(species="group " + table.group.astype(str), **blanks, group=table.group)


def _records(
    arguments: Namespace, candidates: Candidates, names: dict[str, str], sites: SitesAndTimes, searched: list[str]
) -> list[CheckedRecords]:
    """Of the species that have checks, or that were named."""
    targets = list(dict.fromkeys(names.values()))
    sheets = VerdictSheets(arguments.verdicts, targets, sites.source, sites.source.medium)
    files = FileIndex(dict.fromkeys(sites.source.names, ""))
    every = []
    for target, table in candidates.table.groupby(candidates.table.common.map(names), sort=False):
        if sheets.speak_of(target) or arguments.target:
            said = sheets.with_stretches(Labelling(), target, files)
            own = replace(candidates, table=table.reset_index(drop=True))
            answers = own.answers_from(
                {(name, place[0], place[1]): int(label.present) for (name, place), label in said.within.items()}
            )
            every.append(CheckedRecords(target, sites, files, said, own.table, answers, set(searched)))
    return every


def _to_check(arguments: Namespace, table: pd.DataFrame, every: list[CheckedRecords]) -> pd.DataFrame:
    found = [each for each in every if each.all_files.confirmed.any()]
    if arguments.checks_for == "species":
        answered = [each.candidates[each.answers != UNKNOWN] for each in every]
        table = pd.concat([table, *answered]).drop_duplicates([*STRETCH, "common"], keep=False)
        ranked = by_worth(table)
        is_known = ranked.common.isin([name for each in found for name in each.candidates.common.unique()])
        return ranked.iloc[is_known.argsort(kind="stable")].head(arguments.checks or len(ranked))
    if not (chosen := every if arguments.target else found):
        raise InputError(
            "No species has a yes yet. Give a table with some under --verdicts, or name one with --target."
        )
    if arguments.checks_for == "sites":
        return pd.concat([clips_to_settle(each, by_day=False) for each in chosen]).iloc[: arguments.checks]
    return pd.concat(
        [each.candidates.iloc[each.validation.next_rows(arguments.checks or SAMPLE_SIZE)] for each in chosen]
    )


def _of_species(
    arguments: Namespace, results: BirdnetResults, searched: list[str] | None, sites: SitesAndTimes
) -> pd.DataFrame:
    for note in results.notes:
        say(note)
    source = sites.source
    files = FileIndex(dict.fromkeys(source.names, ""))
    meant, doubts = files_meant(results, files, {})
    if not meant:
        raise none_matches(results, doubts, source)
    detections = Detections.of([(results, meant)], files)
    names = own_names(detections, arguments.target)
    candidates = detections.candidates(names, source)
    say(f"BirdNET proposes {len(detections.counts):,} species. {detections.unmatched_in_words}".strip())
    every = _records(arguments, candidates, names, sites, searched or searched_by(detections.named_files, source.names))
    table = replace(candidates, table=_to_check(arguments, candidates.table, every)).sheet(names)
    for records in every:
        if words := threshold_in_words(records.validation):
            say(f"{records.target}: {words}")
    listed = [each for each in every if arguments.target or each.all_files.confirmed.any()]
    for path, export in (
        (arguments.presence, PresenceTable("presence")),
        (arguments.accuracy, AccuracyTable("accuracy")),
    ):
        if path and not listed:
            raise InputError(f"No species has a yes, so there is nothing for {path}. Give checks under --verdicts.")
        if path:
            summary = export.summary([None] * len(listed), listed)
            write_owned(path, summary.csv())
            for note in summary.notes:
                say(note)
    return table


def run(arguments: Namespace) -> None:
    wanted_exports(Namespace(**vars(arguments) | {"checks_for": None}))
    with open_source(arguments.data) as source, progress_bar() as progress:
        if not source.medium.in_sequence:
            raise InputError(
                f"{source.title} holds no recordings. For photos, start from one example with `gmil find`."
            )
        sites = account_for(arguments, source, ())
        if arguments.candidates:
            report = first_look(source, source.names)
            results = read_results(list(map(on_disk, arguments.candidates)), source.names, progress)
            table = _of_species(arguments, results, None, sites)
        else:
            report = (reader := _reader(arguments, source, progress)).report
            if reader.extractor.embedder.pretrained:
                table = _of_species(arguments, *hear_species(reader, sites, progress)[:2], sites)
            else:
                table = _of_groups(arguments, reader, progress).iloc[: arguments.checks]
    write_owned(arguments.out, csv_bytes(table))
    if arguments.report:
        write_owned(arguments.report, csv_bytes(report.table()))
    say_report(report)
    say(
        f"Wrote {count_of(len(table), 'clip')} to {arguments.out}, the most worth checking first. "
        "Fill in 'verdict' with 1 or 0, and give it to explore or annotate as --verdicts."
    )
