"""`gmil annotate`."""

from __future__ import annotations

from argparse import Namespace

from gmil_core.cli import inputs
from gmil_core.cli.console import progress_bar, say
from gmil_core.cli.outputs import check_outputs, write_outputs
from gmil_core.errors import name_some
from gmil_core.formats.model_file import model_bytes
from gmil_core.formats.output import write_bytes
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.workflows.annotation import check_cutoff, check_file_labels, no_verdicts, train_survey
from gmil_core.workflows.source import open_source
from gmil_core.workflows.survey import load_survey
from gmil_core.workflows.workers import Workers


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    cutoff = check_cutoff(DEFAULT_CUTOFF if arguments.cutoff is None else arguments.cutoff)
    settings = inputs.train_settings(arguments)
    with open_source(arguments.data) as source:
        cut, sheet = inputs.cut_settings(arguments, source), inputs.file_labels(arguments, source)
        check_file_labels(sheet.labels)
        if source.table and source.table.others:
            say(f"Columns not used as features: {name_some(source.table.others, 10)}.")
        with progress_bar() as progress:
            survey = load_survey(source, cut, inputs.feature_cache(), Workers(arguments.jobs), progress)
            verdicts = no_verdicts(survey.layout)
            annotation = train_survey(survey, sheet.labels, verdicts, settings, sheet.target, cutoff, progress)
        model = annotation.saved.model
        say(f"Case {model.settings.case}, count threshold {model.threshold}. {model.fit.stop_reason}")
        annotation.report_problems(survey.report)
        for name in sheet.unmatched:
            survey.report.skip(name, "The label sheet names it, but there is no such file.")
        write_outputs([annotation], survey.report, arguments)
    if arguments.model_out:
        write_bytes(model_bytes(annotation.saved), arguments.model_out)
