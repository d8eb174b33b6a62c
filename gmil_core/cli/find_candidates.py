"""`gmil find --candidates`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

import pandas as pd

from gmil_core.cli.console import progress_bar, say, say_problems
from gmil_core.cli.outputs import wanted_exports
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.manifest import owned_file, write_owned
from gmil_core.formats.table_writing import csv_bytes, table_writer
from gmil_core.labels.checks.birdnet_results import on_disk, read_results
from gmil_core.labels.checks.guessed_rows import guessed_rows
from gmil_core.labels.given_files import at_path, sheets_from
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.importers.megadetector import ANIMAL, is_json, read_detections
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.media.opening import open_source
from gmil_core.media.sources.source import Source
from gmil_core.metadata.camera_events import camera_events
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.checking.birdnet_candidates import Detections, files_meant, none_matches


def own_names(detections: Detections, targets: Sequence[str]) -> dict[str, str]:
    """By BirdNET's common names. With no target, all of them as they are."""
    own = {common: target for target in targets for common in detections.called(target)}
    if strange := [target for target in targets if not detections.called(target)]:
        unheard = f"BirdNET heard no {name_some(strange)} in these files."
        if not own:
            raise InputError(f"{unheard} Give --target one of its names: {name_some(detections.counts, 12)}.")
        say(unheard)
    return own or {common: common for common in detections.counts}


def _detected_animals(results: Mapping[str, bytes], source: Source, targets: Sequence[str]) -> pd.DataFrame:
    """Each event's most confident animal comes first, as one check can settle an event."""
    read = [read_detections(content, PurePosixPath(name).name, source) for name, content in results.items()]
    for _, notes in read:
        say(" ".join(notes))
    table = pd.concat(each for each, _ in read).sort_values("confidence", ascending=False, kind="stable")
    table = table.drop_duplicates(["file", "x", "y"])
    if targets:  # an animal with no name could be any of them
        named = [table[table.species == ANIMAL].assign(species=target) for target in targets]
        table = pd.concat([table[table.species != ANIMAL], *named])
        table = table.sort_values("confidence", ascending=False, kind="stable")
    table = table.assign(event=table.file.map(camera_events(SitesAndTimes(source))), verdict="")
    return table.iloc[table.groupby(["event", "species"]).cumcount().to_numpy().argsort(kind="stable")]


def _list_guesses(arguments: Namespace, source: Source) -> None:
    given = list(map(at_path, arguments.candidates))
    if results := {name: content for name, content in given if isinstance(content, bytes) and is_json(content)}:
        if len(results) < len(dict(given)):
            raise InputError("MegaDetector's results and other programs' sheets make different tables. Give one kind.")
        table = _detected_animals(results, source, arguments.target)
    else:
        sheets = [read_label_sheet(each.content, each.title) for each in sheets_from(given, source)]
        table = guessed_rows(sheets, source.names)
    if arguments.target:
        table = table[table.species.map(name_key).isin(list(map(name_key, arguments.target)))]
    write_owned(arguments.out, csv_bytes(table))
    column, option = ("verdict", "--verdicts") if "verdict" in table else ("present", "--labels")
    say(
        f"Wrote {count_of(len(table), 'candidate')} to {arguments.out}. "
        f"Fill in '{column}' with 1 or 0, and give it to annotate as {option}."
    )


def list_candidates(arguments: Namespace) -> None:
    wanted_exports(arguments)
    if arguments.at:
        say("--at is ignored: it applies only to --like.")
    with open_source(arguments.data) as source, progress_bar() as progress:
        if not source.medium.in_sequence:
            _list_guesses(arguments, source)
            return
        results = read_results(list(map(on_disk, arguments.candidates)), source.names, progress)
        for note in results.notes:
            say(note)
        files = FileIndex(dict.fromkeys(source.names, ""))
        meant, doubts = files_meant(results, files, {})
        if not meant:
            raise none_matches(results, doubts, source)
        detections = Detections.of([(results, meant)], files)
        species = own_names(detections, arguments.target)
        candidates = detections.candidates(species, source)
    table = candidates.sheet(species)
    with owned_file(arguments.out) as scratch, table_writer(scratch) as write:
        write(table)
    report = candidates.report
    for name in source.names:
        report.statuses.setdefault(name, "ok")
    for typed, reason in detections.unmatched.items():
        report.skip(typed, reason)
    if arguments.report:
        write_owned(arguments.report, csv_bytes(report.table()))
    say_problems(report)
    say(
        f"Wrote {count_of(len(table), 'candidate')} of {table.species.nunique():,} species in "
        f"{count_of(table.file.nunique(), 'file')} to {arguments.out}, most confident first. "
        "Fill in 'verdict' with 1 or 0, and give it to annotate as --verdicts."
    )
