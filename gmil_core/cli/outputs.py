"""Writing what `annotate` and `predict` were asked for."""

from __future__ import annotations

import shutil
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from gmil_core.cli.console import say, say_report
from gmil_core.cli.verdicts import VerdictSheets
from gmil_core.errors import InputError, count_of
from gmil_core.exports.accuracy import accuracy_in_words
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.export import Export, FolderExport, Part
from gmil_core.exports.writing import write_exports
from gmil_core.labels.identity import FileIndex
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.exclusive import among
from gmil_core.pipeline.predict import Scored, predict
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.report import Report
from gmil_core.pipeline.training.spec import Trained
from gmil_core.progress import Progress
from gmil_core.summaries.choices import Choices, DetectionRule
from gmil_core.summaries.error_rates import cautions, rates_by_site_in_words, rates_in_words
from gmil_core.summaries.results import Results

REPEATED_INPUTS = ("labels", "metadata", "verdicts", "candidates")
INPUTS = {
    "data": "DATA",
    "model": "MODEL",
    "truth": "--truth",
    "plots": "--plots",
    "feature_model": "--feature-model",
}
CHOICE_OPTIONS = {
    "rule": "rule",
    "occasion_days": "occasion",
    "bout_gap_s": "bout-gap",
    "event_gap_s": "event-gap",
    "checks": "checks",
    "checks_for": "checks-for",
    "precision": "precision",
}


def _given_choices(arguments: Namespace) -> dict[str, Any]:
    given = {field: vars(arguments).get(option.replace("-", "_")) for field, option in CHOICE_OPTIONS.items()}
    return {field: value for field, value in given.items() if value is not None}


def _choices(arguments: Namespace) -> Choices:
    given = _given_choices(arguments)
    return Choices(
        DetectionRule.read(given.pop("rule", "measured")),
        seed=arguments.seed,
        exclusive=vars(arguments).get("exclusive", False),
        **given,
    )


def wanted_exports(arguments: Namespace) -> dict[Export, Path]:
    """Checked before any work: each can be written, and none would replace an input or another output."""
    _choices(arguments)
    given = vars(arguments)
    targets = {export: path for export in all_exports() if (path := given.get(export.option.replace("-", "_")))}
    taken = {given[option].resolve(): name for option, name in INPUTS.items() if given.get(option)}
    taken |= {path.resolve(): f"--{option}" for option in REPEATED_INPUTS for path in given.get(option) or ()}
    for export, path in targets.items():
        name = f"--{export.option}"
        if export.writes_media and path.resolve().is_relative_to(arguments.data.resolve()):
            raise InputError(
                f"{name} is inside DATA, where the next run would take them for data. Name another folder."
            )
        if not isinstance(export, FolderExport) and taken.setdefault(path.resolve(), name) != name:
            raise InputError(f"{name} would overwrite {path}, which is {taken[path.resolve()]}. Rename one.")
        export.check_target(path)
    return targets


def _parts(
    trained: Sequence[Trained], checked: VerdictSheets, scored: Iterable[Scored], report: Report, choices: Choices
) -> Iterator[Part]:
    measuring = [checked.measuring(each.saved.target) for each in trained]
    leads = [f"{each.saved.target}: " if len(trained) > 1 else "" for each in trained]
    for files in scored:
        part = [
            replace(each.annotation(files.segments, logits), measuring=own)
            for each, logits, own in zip(trained, files.logits, measuring, strict=True)
        ]
        for annotation, lead in zip(part, leads, strict=True):
            annotation.report_problems(report, lead)
        yield [among(each, part) for each in part] if choices.exclusive else part
    for each, lead in zip(trained, leads, strict=True):
        report.note_sheets(each.spec.said, lead)


def _say_unheeded(arguments: Namespace, heeded: Collection[str]) -> None:
    for field in sorted(_given_choices(arguments).keys() - {"rule", *heeded}):
        heeding = ", ".join(f"--{export.option}" for export in all_exports() if field in export.heeds)
        say(f"--{CHOICE_OPTIONS[field]} is ignored: it applies to {heeding} only.")


def _say_rates(every: Sequence[Results], *, in_full: bool) -> None:
    if in_full:
        say(every[0].choices.rule.in_words)
    for results in every:
        lead = f"{results.saved.target}: " if len(every) > 1 else ""
        if in_full:
            say(f"{lead}{rates_in_words(results)} {rates_by_site_in_words(results)}".strip())
        elif results.saved.held_out:
            say(lead + rates_in_words(results))
        every[0].notices += cautions(results, in_full=in_full)


def label_files(
    arguments: Namespace,
    targets: Mapping[Export, Path],
    trained: Sequence[Trained],
    checked: VerdictSheets,
    reader: SurveyReader,
    sites_and_times: SitesAndTimes,
    told: Report,
    progress: Progress,
) -> None:
    """Score every file and write the outputs. ``told`` is the report as it was last shown."""
    medium = reader.extractor.settings.medium
    for export in targets:
        if export.medium and not export.suits(medium):
            say(f"--{export.option} is ignored: it applies to {export.medium.noun}s only.")
    out = arguments.out
    report = reader.report
    done = out.with_name(f".{out.name}.resume")  # what has been done so far; removed when the run ends well
    if kept := sum(1 for _ in done.glob("[!.]*.npz")):
        say(f"An earlier run was interrupted after {count_of(kept, 'file')}. What still fits is not done again.")
    scratch = {out: done} if reader.paths else {}
    elsewhere = arguments.command == "predict"
    choices = _choices(arguments)
    every = [
        Results(
            each.saved,
            sites_and_times,
            lambda: report,
            files=FileIndex(reader.contents),
            trained_elsewhere=elsewhere,
            scratch_folders=scratch,
            choices=choices,
        )
        for each in trained
    ]
    suited = {export: path for export, path in targets.items() if export.suits(medium)}
    heeded = {field for export in suited for field in export.heeds}
    _say_unheeded(arguments, heeded)
    # The workers stop before a ZIP's files are removed.
    with closing(predict([each.saved for each in trained], reader, progress, done)) as scored:
        write_exports(suited, _parts(trained, checked, scored, report, choices), every)
    shutil.rmtree(done, ignore_errors=True)
    _say_rates(every, in_full="rule" in {*heeded, *_given_choices(arguments)})
    for results in every:
        if measured := accuracy_in_words(results):
            say(f"{results.saved.target}: {measured}" if len(every) > 1 else measured)
    for notice in dict.fromkeys(notice for results in every for notice in results.notices):
        say(notice)
    report.note_sites_and_times(sites_and_times)
    if report != told:
        say_report(report, told)
    segments = count_of(every[0].segments, "segment")
    marks = {results.saved.target: sum(results.marks.values()) for results in every}
    if len(every) == 1:
        say(f"Wrote {segments} to {out}; {sum(marks.values()):,} are marked.")
    else:
        each_species = ", ".join(f"{count:,} for {target}" for target, count in marks.items())
        say(f"Wrote {segments} for each of {len(every)} species to {out}. Marked: {each_species}.")
