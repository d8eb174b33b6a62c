"""`gmil annotate`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping, Sequence

from gmil_core.cli.accounting import account_for, early_report, report_so_far
from gmil_core.cli.claims import claiming
from gmil_core.cli.console import progress_bar, say, say_report
from gmil_core.cli.options import inputs
from gmil_core.cli.outputs import label_files, wanted_exports
from gmil_core.cli.sheets import read_labels
from gmil_core.cli.verdicts import VerdictSheets
from gmil_core.errors import InputError, name_some
from gmil_core.labels.for_model import check_file_labels
from gmil_core.labels.labelling import Labelling, of_all_species
from gmil_core.media.cut_settings import CutSettings
from gmil_core.model.settings import DEFAULT_CUTOFF
from gmil_core.pipeline.annotation import check_cutoff
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.learned import judgement_line, training_notes
from gmil_core.pipeline.training.spec import Trained, TrainingSpec
from gmil_core.pipeline.training.train import none_trained, train_each
from gmil_core.pipeline.training.training_files import TrainingFiles


def _hopeless(said: Mapping[str, Labelling], cut: CutSettings, checked: VerdictSheets) -> dict[str, InputError]:
    reasons = {}
    for target, labelling in said.items():
        try:
            check_file_labels(labelling, cut, has_verdicts=checked.speak_of(target))
        except InputError as error:
            reasons[target] = error
    if len(reasons) == len(said):
        raise none_trained(reasons)
    return reasons


def _say_outcomes(trained: Sequence[Trained], refused: Mapping[str, InputError]) -> None:
    several = len(trained) + len(refused) > 1
    for saved in (each.saved for each in trained):
        lead = f"{saved.target}: " if several else ""
        for note in training_notes(saved):
            say(lead + note)
        say(judgement_line(saved, lead))
    for target, reason in refused.items():
        say(f"Not trained, and left out of the outputs: {target}. {reason}")


def run(arguments: Namespace) -> None:
    targets = wanted_exports(arguments)
    cutoff = check_cutoff(DEFAULT_CUTOFF if arguments.cutoff is None else arguments.cutoff)
    settings = inputs.train_settings(arguments)
    not_features = [name for name in (*arguments.target, arguments.group) if name]
    with claiming(targets.values()), inputs.opened_data(arguments, not_features) as source:
        cut = inputs.cut_settings(arguments, source)
        said = read_labels(arguments, source, needed=not arguments.verdicts)
        checked = VerdictSheets(arguments.verdicts, list(said), source, cut.medium)
        refused = _hopeless(said, cut, checked)
        if source.other_columns:
            say(f"Columns not used as features: {name_some(source.other_columns, 10)}.")
        sites_and_times = account_for(arguments, source, targets, of_all_species(said.values()), said)
        hopeful = {target: labelling for target, labelling in said.items() if target not in refused}
        with progress_bar() as progress:
            workers = inputs.workers(arguments)
            reader = SurveyReader.listing(source, cut, inputs.feature_cache(), workers, progress)
            hopeful = {target: checked.with_stretches(each, target, reader) for target, each in hopeful.items()}
            reader = inputs.with_band(reader, hopeful.values(), arguments, progress)
            files = TrainingFiles(reader)
            spoken_of = checked.files(reader).union(*(each.spoken_of for each in hopeful.values()))
            segments = files.segments(spoken_of, progress)
            specs = [
                TrainingSpec(
                    target, labelling, checked.on(segments, target, reader), settings, cutoff, sites_and_times.site
                )
                for target, labelling in hopeful.items()
            ]
            told = report_so_far(reader, said.values(), sites_and_times)
            say_report(told, early_report(sites_and_times))
            outcomes = dict(zip(hopeful, train_each(files, specs, arguments.jobs, progress), strict=True))
            del files
            refused |= {target: each for target, each in outcomes.items() if isinstance(each, InputError)}
            if not (trained := [each for each in outcomes.values() if isinstance(each, Trained)]):
                raise none_trained(refused)
            _say_outcomes(trained, refused)
            label_files(arguments, targets, trained, checked, reader, sites_and_times, told, progress)
