"""`gmil compare`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping

import pandas as pd

from gmil_core.baselines import METHODS
from gmil_core.cli.accounting import account_for, early_report, report_so_far
from gmil_core.cli.claims import claiming
from gmil_core.cli.console import progress_bar, say, say_report
from gmil_core.cli.options import inputs
from gmil_core.cli.outputs import wanted_exports
from gmil_core.cli.sheets import read_labels
from gmil_core.errors import InputError, name_some
from gmil_core.evaluation.comparison import Comparison, Plan, compare
from gmil_core.evaluation.study import Study
from gmil_core.evaluation.trust import judge
from gmil_core.formats.manifest import write_owned
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling, of_all_species
from gmil_core.media.opening import open_source
from gmil_core.media.truth import read_truth
from gmil_core.model.settings import TrainSettings
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.pipeline.training.comparing import result_table, study_of
from gmil_core.progress import Progress

SHOWN = ["segment_accuracy", "segment_f1", "segment_auc", "file_accuracy", "file_auc"]


def _plan(arguments: Namespace) -> Plan:
    if strange := [name for name in arguments.only if name not in METHODS]:
        raise InputError(f"There is no method {name_some(strange)}. Choose among {', '.join(METHODS)}.")
    if arguments.folds < 2:
        raise InputError("Cross-validation needs at least 2 folds. Raise --folds.")
    made_from_truth = (arguments.truth or arguments.truth_column) and not arguments.labels
    thresholds = tuple(sorted(set(arguments.thresholds))) or ((1,) if made_from_truth else ())
    methods = tuple(name for name in METHODS if name in (arguments.only or METHODS))
    return Plan(thresholds, methods, arguments.folds, TrainSettings(threshold=arguments.threshold, seed=arguments.seed))


def _summarise(comparison: Comparison, plan: Plan) -> None:
    means = (
        comparison.rows.groupby(["t", "method"], sort=False)[SHOWN].mean().sort_index(level="t", sort_remaining=False)
    )
    if not means.isna().all(axis=None):
        say(means.dropna(axis=1, how="all").round(3).to_string(na_rep="-"))
    say("Each fold held out whole sites." if comparison.by_site else "Files were dealt into folds at random.")
    for note, count in comparison.rows.note[comparison.rows.note != ""].value_counts().items():
        say(f"Gaps in {count} rows: {note}")
    if "SISL" in plan.methods and "SISL" not in set(comparison.rows.method):
        say("SISL is absent: it trains on true segment labels. Give them with --truth or --truth-column.")
    if not comparison.experiment and "Default" in plan.methods:
        trust = judge(comparison)
        say("\n".join([trust.summary, *(f"Warning: {warning}" for warning in trust.warnings.values())]))


def _of_each(studies: Mapping[str, Study], plan: Plan, workers: Workers, progress: Progress) -> dict[str, Comparison]:
    comparisons = {}
    for target, study in studies.items():
        try:
            comparisons[target] = compare(study, plan, workers.map, progress)
        except InputError as error:
            if len(studies) == 1:
                raise
            say(f"Not compared: {target}. {error}")
    if not comparisons:
        raise InputError("No species can be compared; the reasons are above.")
    return comparisons


def _compare(arguments: Namespace) -> None:
    plan = _plan(arguments)
    with open_source(arguments.data, [name for name in (arguments.truth_column, arguments.group) if name]) as source:
        cut = inputs.cut_settings(arguments, source)
        if truth := read_truth(source, arguments.truth, arguments.truth_column):
            truth.checked(arguments.positive)
            if truth.unmatched:
                say(truth.unmatched_in_words)
        elif plan.thresholds:
            raise InputError("--thresholds makes file labels from true segment labels. Give --truth or --truth-column.")
        if arguments.group and not arguments.labels and not source.sites(arguments.group):
            raise InputError(
                f"There is no column '{arguments.group}' to group by. Give a sheet that has it with --labels."
            )
        every = {"": Labelling()} if plan.thresholds and not arguments.labels else read_labels(arguments, source)
        if len(every) > 1 and (plan.thresholds or truth):
            raise InputError("The truth is that of one species, which --positive names. Give one --target with it.")
        if not plan.thresholds and len(every) == 1:
            check_file_labels(next(iter(every.values())), cut)
        sites_and_times = account_for(arguments, source, (), of_all_species(every.values()))
        with progress_bar() as progress:
            workers = inputs.workers(arguments)
            reader = SurveyReader.listing(source, cut, inputs.feature_cache(), workers, progress)
            reader = inputs.with_band(reader, every.values(), arguments, progress)
            labelled = set().union(*(said.spoken_of for said in every.values()))
            survey = reader.load(None if plan.thresholds else labelled, progress)
            report = report_so_far(reader, every.values(), sites_and_times)
            report.note_absent(truth.unmatched if truth else (), "The truth")
            say_report(report, early_report(sites_and_times))
            known = truth.of(survey.segments, survey.extractor.segmenter, arguments.positive) if truth else None
            studies = {target: study_of(survey, sites_and_times, said, known) for target, said in every.items()}
            comparisons = _of_each(studies, plan, Workers(arguments.jobs), progress)
    wanted_exports(arguments)  # one may have been opened in Excel meanwhile
    tables = [result_table(each, target, arguments.positive) for target, each in comparisons.items()]
    write_owned(arguments.out, csv_bytes(pd.concat(tables)))
    if arguments.report:
        write_owned(arguments.report, csv_bytes(report.table()))
    for target, comparison in comparisons.items():
        if len(every) > 1:
            say(f"{target}:")
        _summarise(comparison, plan)


def run(arguments: Namespace) -> None:
    with claiming(wanted_exports(arguments).values()):
        _compare(arguments)
