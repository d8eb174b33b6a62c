"""Saying what was found among the files, before the work begins."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable

from gmil_core.cli.console import say, say_problems
from gmil_core.exports.export import Export
from gmil_core.formats.cells import read_bytes
from gmil_core.labels.labelling import Labelling
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.summary import (
    metadata_in_words,
    sites_and_times_in_words,
    time_warnings,
    unshared_sites_in_words,
)
from gmil_core.pipeline.reading.first_look import first_look
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.report import Report


def early_report(sites_and_times: SitesAndTimes) -> Report:
    """What ``account_for`` says of single files."""
    report = Report()
    for name, reason in sites_and_times.source.passed_over.items():
        report.skip(name, reason)
    for name, warning in time_warnings(sites_and_times, sites_and_times.source.names).items():
        report.warn(name, warning)
    return report


def report_so_far(reader: SurveyReader, said: Iterable[Labelling], sites_and_times: SitesAndTimes) -> Report:
    """Files that have not been read yet are judged by their headers."""
    unread = [name for name in reader.paths if name not in reader.report.statuses]
    report = Report.joined([reader.report, first_look(reader.source, unread, reader.extractor.settings.medium)])
    for labelling in said:
        report.note_sheets(labelling)
    report.note_sites_and_times(sites_and_times)
    return report


def account_for(
    arguments: Namespace,
    source: Source,
    exports: Iterable[Export],
    said: Labelling | None = None,
    species: Iterable[str] = (),
) -> SitesAndTimes:
    """Say what will not be read, and which sites and dates there are."""
    metadata = Metadata()
    for number, path in enumerate(vars(arguments).get("metadata", ())):
        (own := Metadata()).add(read_bytes(path), path.name, source.names)
        metadata.take_in(number, own)
    sites_and_times = SitesAndTimes(source, said, vars(arguments).get("group"), metadata, species)
    if metadata.times:
        sites_and_times.check_times()
    for export in exports:
        export.check_sites_and_times(sites_and_times)
    if source.paths:
        say(f"Found {source.summary(f'in {source.title}')} {source.ignored_in_words}".strip())
    elif source.ignored_in_words:
        say(source.ignored_in_words)
    for line in (
        *metadata_in_words(metadata),
        *unshared_sites_in_words(sites_and_times),
        *sites_and_times_in_words(sites_and_times, source.names),
    ):
        say(line)
    say_problems(early_report(sites_and_times))
    return sites_and_times
