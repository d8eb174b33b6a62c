"""`gmil predict`."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from gmil_core import limits
from gmil_core.cli.accounting import account_for, early_report
from gmil_core.cli.claims import claiming
from gmil_core.cli.console import progress_bar, say
from gmil_core.cli.options import inputs
from gmil_core.cli.outputs import label_files, wanted_exports
from gmil_core.cli.verdicts import VerdictSheets
from gmil_core.formats.cells import read_bytes
from gmil_core.labels.labelling import Labelling
from gmil_core.pipeline.annotation import check_cutoff
from gmil_core.pipeline.model_file import read_models
from gmil_core.pipeline.predict import check_applicable
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.learned import judgement_line
from gmil_core.pipeline.training.spec import Trained, TrainingSpec
from gmil_core.summaries.choices import MEASURE


def run(arguments: Namespace) -> None:
    targets = wanted_exports(arguments)
    models = read_models(read_bytes(arguments.model, limits.MODEL_BYTES), arguments.model.name)
    if arguments.cutoff is not None:
        models = [replace(saved, cutoff=check_cutoff(arguments.cutoff)) for saved in models]
    extractor = models[0].extractor
    inputs.announce_features(arguments, extractor.settings)
    with (
        claiming(targets.values()),
        inputs.opened_data(arguments) as source,
        progress_bar() as progress,
    ):
        check_applicable(models[0], source)
        checked = VerdictSheets(arguments.verdicts, [each.target for each in models], source, extractor.settings.medium)
        for saved in models:
            say(judgement_line(saved, f"{saved.target}: " if len(models) > 1 else ""))
        sites_and_times = account_for(arguments, source, targets, species=[saved.target for saved in models])
        reader = SurveyReader.open(
            source,
            extractor,
            inputs.feature_cache(),
            inputs.workers(arguments),
            progress,
            arguments.feature_model,
            digest_all=bool(arguments.verdicts) or arguments.checks_for == MEASURE,  # these follow a file's content
        )
        specs = [TrainingSpec(saved.target) for saved in models]
        if arguments.verdicts:
            segments = reader.segments(checked.files(reader), progress)
            specs = [
                TrainingSpec(
                    target, checked.with_stretches(Labelling(), target, reader), checked.on(segments, target, reader)
                )
                for target in (saved.target for saved in models)
            ]
        trained = list(map(Trained, models, specs))
        label_files(
            arguments, targets, trained, checked, reader, sites_and_times, early_report(sites_and_times), progress
        )
