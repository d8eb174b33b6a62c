"""Scores that follow the checks by themselves.

The files that a person is looking at are scored at once, by the species' ``Learner``. A quiet job then scores all the
files as a training does, and saves the run. A run's fingerprints show whether it is behind, also after a restart.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from gmil_core.bags import Array
from gmil_core.errors import InputError
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.checking.queues import least_sure_files
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.progress import Progress, silent
from gmil_core.project.jobs import Job, is_working_quietly, start_quietly
from gmil_core.project.models.learner import Learner, keep_learner, kept_learner
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import Run, all_runs, load_run
from gmil_core.project.models.staleness import TRUTH, VERDICTS, changed_since, current_inputs, without
from gmil_core.project.models.training import save_trained
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.threads import one_thread

PAUSE_S = 2.0  # after a check, so that the next page and its pictures come first


class StillLearningError(Exception):
    """The first learning since the app started is under way, which takes as long as a training."""


def _changed(species: Species, run: Run) -> list[str] | None:
    """None if it cannot follow the checks, which is also so while its files are away."""
    with suppress(InputError):
        return changed_since(run.inputs, species) if run.follows_checks else None
    return None


def can_learn(species: Species, run: Run) -> bool:
    """Other changes than checks wait for the person to train again."""
    return _changed(species, run) in ([], [VERDICTS])


def is_behind(species: Species, run: Run) -> bool:
    """Whether there are checks that it will learn from by itself."""
    return _changed(species, run) == [VERDICTS]


def catch_up(species: Species, progress: Progress = silent) -> None:
    """Save a run that has learned from every check, and get ready for the next page."""
    if not ((run := load_run(species)) and can_learn(species, run)):
        return
    learner = kept_learner(species, run)
    inventory = learner.inventory if learner else every_file(species.project, progress)
    wanted = without(current_inputs(species, inventory), TRUTH)
    # The first few yeses may move the band, as on the command line.
    reader = open_reader(inventory, progress, run.saved.extractor if wanted == run.inputs else None)
    if not learner or learner.extractor.key != reader.extractor.key:
        learner = Learner(species, inventory, reader)
    basis = learner.learn(progress)
    keep_learner(learner, run)
    if basis.inputs == wanted != run.inputs and can_learn(species, run):  # a later check starts a later job
        if reader.extractor.key == run.saved.extractor.key:  # the features are cached, so leave cores to the pages
            reader = replace(reader, workers=Workers(1))
        save_trained({species: basis}, inventory, reader, progress, resumable=False)
    if (saved := load_run(species)) and saved.lineage == run.lineage:
        learner.choose_pool(saved, basis.saved, progress=progress)


def catch_all_up(project: Project, progress: Progress = silent) -> None:
    for species, run in all_runs(project).items():
        if is_behind(species, run):
            catch_up(species, progress)


def keep_up(species: Species, pause_s: float = PAUSE_S) -> Job | None:
    """Call it after any check. None while a person's own job runs."""
    return start_quietly(species.project.key, f"Learning for species {species.id}", partial(catch_up, species), pause_s)


def _learner_if_behind(species: Species, run: Run) -> Learner | None:
    if not is_behind(species, run):
        return None
    learner = kept_learner(species, run)
    if learner is None and is_working_quietly(species.project.key):
        raise StillLearningError
    return learner


def newest_run(species: Species, run: Run) -> Run:
    """Of those that have this one's segments."""
    newest = load_run(species)
    return newest if newest and newest.lineage == run.lineage else run


@one_thread()
def rescored(species: Species, run: Run, one: Annotation) -> Annotation:
    """One file of the run, by a model that has learned from every check if there can be one."""
    if (learner := _learner_if_behind(species, run)) is None:
        return one
    saved = replace(learner.learn().saved, cutoff=one.saved.cutoff)
    return replace(one, saved=saved, logits=saved.logits(np.concatenate(learner.features(one.segments)), one.segments))


def pool_as_saved(species: Species, run: Run, allowed: Array) -> Annotation:
    """The files to draw checks from, among the ``allowed``."""
    annotation = run.annotation(species)
    return annotation.take(least_sure_files(annotation, allowed))


def rescored_pool(species: Species, run: Run, allowed: Array) -> Annotation:
    """As ``rescored``. It works on no file outside the pool, so it takes no longer in a larger survey."""
    if (learner := _learner_if_behind(species, run)) is None:
        return pool_as_saved(species, run, allowed)
    saved = learner.learn().saved
    pool = learner.pool(run, saved, allowed)
    return run.annotated(species, saved, run.segments.take(pool.files), pool.logits(saved))
