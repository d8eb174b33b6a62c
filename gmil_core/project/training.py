"""The long jobs of the Train page."""

from __future__ import annotations

import json
from dataclasses import replace

from gmil_core.formats.model_file import labeler_from_json, labeler_to_json
from gmil_core.model.labelers import Labeler
from gmil_core.progress import Progress, silent
from gmil_core.project.runs import RUN, Run, current_inputs
from gmil_core.project.species import Species
from gmil_core.workflows.annotation import Annotation, check_file_labels, no_verdicts, train_survey
from gmil_core.workflows.source import require_files
from gmil_core.workflows.survey import Survey, load_survey
from gmil_core.workflows.workers import Workers

CASES = "cases"


def prepare(species: Species, progress: Progress) -> tuple[Survey, dict[str, str]]:
    """The project's segments, and the fingerprints of what they and any result will have come from."""
    project = species.project
    source, labels = require_files(project.source()), species.labels()
    check_file_labels({name: labels[name] for name in source.names if name in labels})
    progress("Looking at the files", 0.0)
    inputs = current_inputs(species, source)
    return load_survey(source, project.cut_settings(source.medium), project.cache, Workers(), progress), inputs


def _trained(species: Species, survey: Survey, progress: Progress, **changes: int) -> Annotation:
    settings = replace(species.train_settings, **changes)  # type: ignore[arg-type]
    verdicts = no_verdicts(survey.layout)
    return train_survey(survey, species.labels(), verdicts, settings, species.name, species.cutoff, progress)


def train(species: Species, progress: Progress = silent) -> None:
    survey, inputs = prepare(species, progress)
    annotation = _trained(species, survey, progress)
    species.save_result(RUN, Run.of(annotation, survey.report, inputs).to_bytes())


def fit_all_cases(species: Species, progress: Progress = silent) -> None:
    """Fit each labeler case, to draw their curves together. The project's model stays as it is."""
    survey, inputs = prepare(species, progress)
    labelers = [_trained(species, survey, progress, case=case).saved.model.fit.labeler for case in (1, 2, 3)]
    document = {"inputs": inputs, "labelers": [labeler_to_json(labeler) for labeler in labelers]}
    species.save_result(CASES, json.dumps(document).encode())


def fitted_cases(species: Species, run: Run) -> list[Labeler]:
    """The three labelers, if they were fitted to what this run was."""
    document = json.loads(species.result(CASES) or "{}")
    return [labeler_from_json(each) for each in document["labelers"]] if document.get("inputs") == run.inputs else []
