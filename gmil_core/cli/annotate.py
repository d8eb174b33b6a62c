"""`gmil annotate`."""

from __future__ import annotations

from argparse import Namespace
from copy import deepcopy

from gmil_core.bags import Array
from gmil_core.cli import inputs
from gmil_core.cli.accounting import account_for, early_report
from gmil_core.cli.claims import claiming
from gmil_core.cli.console import progress_bar, say, say_report
from gmil_core.cli.outputs import wanted_exports, write_outputs
from gmil_core.cli.sheets import read_labels
from gmil_core.errors import count_of, name_some
from gmil_core.exports.export import Results
from gmil_core.formats.cells import Sheet, read_bytes
from gmil_core.labels.for_model import check_file_labels, no_verdicts
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheet import names_a_species
from gmil_core.labels.verdict_sheet import answers_from_sheet, other_species_in, read_verdict_sheet
from gmil_core.media.opening import open_source
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.pipeline.annotation import check_cutoff
from gmil_core.pipeline.learned import training_notes, what_was_learned
from gmil_core.pipeline.survey import Survey, load_survey
from gmil_core.pipeline.training import train_survey


def _verdicts(sheet: Sheet | None, target: str, survey: Survey) -> Array:
    if sheet is None:
        return no_verdicts(survey.segments)
    if names_a_species(target) and (others := other_species_in(sheet, target)):
        say(f"Check that {sheet.title} is the right file: it names {name_some(others)}, and the target is '{target}'.")
    files = FileIndex({name: survey.contents.get(name, "") for name in survey.report.statuses})
    found = answers_from_sheet(sheet, target, survey.segments, files)
    if found.set_aside:
        say(f"Not used: {count_of(found.set_aside, 'verdict')} on skipped or changed files, or from another cut.")
    return found.verdicts


def run(arguments: Namespace) -> None:
    targets = wanted_exports(arguments)
    cutoff = check_cutoff(DEFAULT_CUTOFF if arguments.cutoff is None else arguments.cutoff)
    settings = inputs.train_settings(arguments)
    checked = arguments.verdicts and read_verdict_sheet(read_bytes(arguments.verdicts), arguments.verdicts.name)
    not_features = [name for name in (arguments.target, arguments.group) if name]
    with claiming(targets.values()), open_source(arguments.data, not_features) as source:
        cut = inputs.cut_settings(arguments, source)
        target, said = read_labels(arguments, source)
        check_file_labels(said, cut, has_verdicts=bool(checked))
        if source.other_columns:
            say(f"Columns not used as features: {name_some(source.other_columns, 10)}.")
        visits = account_for(arguments, source, targets, said, target)
        with progress_bar() as progress:
            workers = inputs.workers(arguments)
            survey = load_survey(source, cut, inputs.feature_cache(), workers, progress, arguments.feature_model)
            verdicts = _verdicts(checked, target, survey)
            survey.report.note_sheets(said)
            survey.report.note_visits(visits)
            say_report(told := deepcopy(survey.report), early_report(visits))
            annotation = train_survey(survey, said, verdicts, settings, target, cutoff, progress)
        for note in training_notes(annotation.saved):
            say(note)
        learned = what_was_learned(annotation.saved)
        say(f"Learned: {learned.answer}. {learned.evidence}")
        annotation.report_problems(survey.report)
        write_outputs(targets, [annotation], Results(annotation.saved, visits, survey.report), arguments.out, told)
