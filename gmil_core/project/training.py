"""The long jobs of the Train page."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gmil_core.bags import sum_within
from gmil_core.errors import InputError
from gmil_core.formats.model_file import labeler_from_json, labeler_to_json
from gmil_core.model.labelers import Labeler
from gmil_core.progress import Progress, silent
from gmil_core.project import verdicts
from gmil_core.project.runs import RUN, Run, current_inputs, load_run
from gmil_core.project.species import Species
from gmil_core.workflows.annotation import Annotation, check_file_labels, train_survey
from gmil_core.workflows.places import Places, table_sites
from gmil_core.workflows.source import Source, require_files
from gmil_core.workflows.survey import Survey, load_survey
from gmil_core.workflows.workers import Workers

CASES = "cases"


def places_of(species: Species, source: Source) -> Places:
    rows = species.project.query("SELECT name, site, time FROM files")
    sites = table_sites(source, None) | {name: site for name, site, _ in rows if site}
    return Places(source, sites, {name: time for name, _, time in rows if time})


def prepare(species: Species, progress: Progress, *, needs_labels: bool = True) -> tuple[Survey, dict[str, str]]:
    """The project's segments, and the fingerprints of what they and any result will have come from."""
    project = species.project
    source, labels = require_files(project.source()), species.labels()
    cut = project.cut_settings(source.medium)
    if needs_labels:
        check_file_labels({name: labels[name] for name in source.names if name in labels}, cut)
    progress("Looking at the files", 0.0)
    inputs = current_inputs(species, source, progress)
    return load_survey(source, cut, project.cache, Workers(), progress, project.network), inputs


def _trained(species: Species, survey: Survey, progress: Progress, case: int | None = None) -> Annotation:
    settings = replace(species.train_settings, case=case or species.train_settings.case)
    checked = verdicts.placed(species, survey.layout).verdicts
    return train_survey(survey, species.labels(), checked, settings, species.name, species.cutoff, progress)


def _changes(before: Annotation, after: Annotation) -> dict[str, list[int]] | None:
    """For each file whose marks changed, how many it gained and lost. None if the segments are not the same."""
    old, new = before.layout, after.layout
    if (
        old.names != new.names
        or not np.array_equal(old.offsets, new.offsets)
        or not np.array_equal(old.boxes, new.boxes)
    ):
        return None
    gained, lost = (sum_within(a.marked & ~b.marked, new.offsets) for a, b in ((after, before), (before, after)))
    return {name: [int(up), int(down)] for name, up, down in zip(new.names, gained, lost, strict=True) if up or down}


def train(species: Species, progress: Progress = silent) -> None:
    survey, inputs = prepare(species, progress)
    annotation, changes = _trained(species, survey, progress), None
    with suppress(InputError):  # damaged earlier results must not stand in the way of new ones
        if earlier := load_run(species):
            changes = _changes(earlier.annotation(species), annotation)
    species.put("changes", changes)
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
