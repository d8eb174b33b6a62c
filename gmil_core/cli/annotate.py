"""`gmil annotate`."""

from __future__ import annotations

from argparse import Namespace

from gmil_core.bags import Array
from gmil_core.cli import inputs
from gmil_core.cli.console import progress_bar, say
from gmil_core.cli.outputs import check_outputs, write_outputs
from gmil_core.errors import InputError, name_some
from gmil_core.formats.cells import Sheet, read_bytes, to_number
from gmil_core.formats.verdict_file import match_verdicts, read_verdict_sheet
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.workflows.annotation import PLACE_COLUMNS, check_cutoff, check_file_labels, no_verdicts, train_survey
from gmil_core.workflows.places import Places
from gmil_core.workflows.source import open_source
from gmil_core.workflows.survey import Survey, load_survey


def _verdicts(sheet: Sheet | None, survey: Survey) -> Array:
    layout, verdicts = survey.layout, no_verdicts(survey.layout)
    if sheet is None:
        return verdicts
    first_rows = dict(zip(layout.names, layout.offsets.tolist(), strict=False))
    sizes = dict.fromkeys(survey.report.skipped) | dict(zip(layout.names, layout.sizes.tolist(), strict=True))
    stated = [
        (i, column)
        for i, name in enumerate(PLACE_COLUMNS[layout.medium][:2])
        if (column := sheet.column(name)) is not None
    ]
    for (name, segment), (verdict, place) in match_verdicts(sheet, sizes).items():
        row, (number, cells) = first_rows[name] + segment, sheet.rows[place]
        for i, column in stated:
            if (value := to_number(cells[column])) is not None and abs(value - layout.boxes[row, i]) > 0.006:
                raise InputError(
                    f"{sheet.title}, row {number}: segment {segment} of '{name}' now has {sheet.header[column]} "
                    f"{layout.boxes[row, i]:g}, not {value:g}. Cut the files as they were cut when they were checked."
                )
        verdicts[row] = verdict
    return verdicts


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    cutoff = check_cutoff(DEFAULT_CUTOFF if arguments.cutoff is None else arguments.cutoff)
    settings = inputs.train_settings(arguments)
    checked = arguments.verdicts and read_verdict_sheet(read_bytes(arguments.verdicts), arguments.verdicts.name)
    with open_source(arguments.data, [name for name in (arguments.target, arguments.group) if name]) as source:
        cut, sheet = inputs.cut_settings(arguments, source), inputs.file_labels(arguments, source)
        check_file_labels(sheet.labels, cut)
        if source.table and source.table.others:
            say(f"Columns not used as features: {name_some(source.table.others, 10)}.")
        with progress_bar() as progress:
            workers = inputs.workers(arguments)
            survey = load_survey(source, cut, inputs.feature_cache(), workers, progress, arguments.feature_model)
            verdicts = _verdicts(checked, survey)
            annotation = train_survey(survey, sheet.labels, verdicts, settings, sheet.target, cutoff, progress)
        model = annotation.saved.model
        say(f"Case {model.settings.case}, count threshold {model.threshold}. {model.fit.stop_reason}")
        annotation.report_problems(survey.report)
        for name in sheet.unmatched:
            survey.report.skip(name, "The label sheet names it, but there is no such file.")
        write_outputs(
            [annotation], annotation.saved, Places(source, sheet.sites, sheet.times), survey.report, arguments
        )
