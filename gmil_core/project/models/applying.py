"""Applying a project's models to its files, and starting a project from a model file."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from gmil_core.by_identity import ByIdentity
from gmil_core.errors import InputError
from gmil_core.labels.statements import FileRef
from gmil_core.media.segments import FileSegments
from gmil_core.metadata.schedule import schedule_of
from gmil_core.pipeline.model_file import SavedModel, model_bytes, read_models
from gmil_core.pipeline.predict import Earlier, check_applicable, predict
from gmil_core.pipeline.reading.survey import SAME_CONTENT, SurveyReader
from gmil_core.progress import Progress, silent
from gmil_core.project.files.changes import read_in_place
from gmil_core.project.files.inventory import Inventory, current_source
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.jobs import stop_quiet_jobs
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import RUN, Basis, Run, all_runs, save_runs
from gmil_core.project.models.staleness import FILES, labels_fingerprints
from gmil_core.project.project import Project
from gmil_core.project.species import Species

APPLYING = "Applying the model"
GIVEN_MODEL = "given model"
RESUME = "resume"  # the folder of an unfinished job's scores


def project_for(models: Sequence[SavedModel], data: Path, network: str | None) -> Species:
    """``data`` is a folder, a ZIP or a feature table. Returns the first species."""
    subject = models[0].target if len(models) == 1 else f"{len(models)} species"
    project = Project.create(f"{subject} in {data.name}")
    try:
        read_in_place(project, data)
        check_applicable(models[0], current_source(project))
    except InputError:
        project.delete()
        raise
    project.set_cut_settings(models[0].extractor.settings)
    project.change(network=network)
    first = Species.all_of(project)[0]
    first.rename(models[0].target)
    for species, saved in zip(
        [first, *(Species.create(project, each.target) for each in models[1:])], models, strict=True
    ):
        species.change(cutoff=saved.cutoff)
        species.save_result(GIVEN_MODEL, model_bytes(saved))
    return first


def score_and_save(
    bases: Mapping[Species, Basis],
    inventory: Inventory,
    reader: SurveyReader,
    progress: Progress,
    earlier: Earlier | None = None,
    *,
    resumable: bool = True,
) -> None:
    resume = inventory.project.folder / RESUME if resumable else None
    with closing(predict([basis.saved for basis in bases.values()], reader, progress, resume, earlier)) as parts:
        save_runs(bases, parts, reader.report, inventory.index.contents)
    if resume:
        shutil.rmtree(resume, ignore_errors=True)
    # It opens every file, so the first page to be drawn should not have to.
    schedule_of(sites_and_times_of(next(iter(bases)), inventory.source, inventory.index.contents))


def _scored_before(runs: Sequence[Run], contents: Mapping[str, str]) -> Earlier:
    """The files that all these runs have scored, whatever they are called now."""
    if runs[0].segments.spectra is None and runs[0].saved.extractor.segmenter.keeps_spectra:
        return {}  # an earlier release kept none
    numbers = [{run.contents.get(name): file for file, name in enumerate(run.segments.names)} for run in runs]

    def scores(content: str) -> FileSegments:
        first = runs[0]
        one = first.segments.of_file(numbers[0][content])
        logits = [run.logits[run.segments.rows(own[content])] for run, own in zip(runs, numbers, strict=True)]
        warnings = [each for each in first.report.reasons.get(one.names[0], []) if not each.startswith(SAME_CONTENT)]
        regions = next(iter(one.regions), None)
        return FileSegments(one.boxes, np.array(logits), tuple(one.extents[0]), warnings, regions, one.spectra)

    return {name: partial(scores, each) for name, each in contents.items() if all(each in own for own in numbers)}


def _carried_over(species: Species, run: Run, inventory: Inventory) -> Basis:
    """Labels that have only followed their files to new names have not changed."""
    index = inventory.index
    then = run.labelling(species)
    names = {old: index.find(FileRef(old, run.contents.get(old, ""))) or "" for old in (*run.judged, *then.spoken_of)}
    inputs = run.inputs | {FILES: inventory.fingerprint}
    now = current_labelling(species, inventory)
    if now.spoken_of == {names[old] for old in then.spoken_of}:
        before, after = (labels_fingerprints(ByIdentity(said)) for said in (then, now))
        inputs |= {what: after[what] for what in before if inputs.get(what) == before[what]}
    return Basis(run.saved, inputs, {names[old]: judged for old, judged in run.judged.items()})


def has_model(project: Project) -> bool:
    return any(each.result_id(RUN) or each.result_id(GIVEN_MODEL) for each in Species.all_of(project))


def apply_models(species: Species, progress: Progress = silent) -> None:
    """Bring the marks of every species of its project up to date with the files, and change no model."""
    project = species.project
    stop_quiet_jobs(project.key)
    inventory = every_file(project, progress)
    runs = all_runs(project)
    by_features = defaultdict[str, dict[Species, Basis]](dict)
    for each in Species.all_of(project):
        if run := runs.get(each):
            basis = _carried_over(each, run, inventory)
        elif given := each.result(GIVEN_MODEL):
            basis = Basis(read_models(given, "The model")[0], {FILES: inventory.fingerprint}, {})
        else:
            continue
        check_applicable(basis.saved, inventory.source)
        by_features[basis.saved.extractor.key][each] = basis
    for bases in by_features.values():
        reader = open_reader(inventory, progress, next(iter(bases.values())).saved.extractor)
        earlier = _scored_before([runs[each] for each in bases], reader.contents) if bases.keys() <= runs.keys() else {}
        score_and_save(bases, inventory, reader, progress, earlier)
