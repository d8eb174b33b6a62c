"""What a species keeps in memory from one page of checks to the next, so that learning from a page is quick."""

from __future__ import annotations

import threading
from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import Array, Bags
from gmil_core.errors import InputError
from gmil_core.media.cache import FeatureCache
from gmil_core.media.medium import Segments
from gmil_core.model.annotator import Annotator
from gmil_core.pipeline.checking.queues import POOL_ROWS, least_sure_files
from gmil_core.pipeline.model_file import SavedModel, bags_of
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.pipeline.training.train import train_species
from gmil_core.pipeline.training.training_files import TrainingFiles
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory
from gmil_core.project.models.runs import Basis, Run
from gmil_core.project.models.staleness import TRUTH, without
from gmil_core.project.models.training_specs import Prepared
from gmil_core.project.species import Species
from gmil_core.threads import one_thread

LEARNERS_KEPT = 2  # each may hold a few hundred megabytes
ROWS_AT_A_TIME = 256  # so that their copy in double precision stays in the processor's cache


class _UntrimmedCache(FeatureCache):
    def trim(self) -> None:
        """It looks at every entry, which is too slow between two pages. Scoring all the files trims."""


@dataclass(frozen=True)
class Pool:
    """The files that checks are drawn from, chosen among the ``allowed``, with their features mapped for a model.

    One file that is too long for a pool is not kept ``mapped``.
    """

    allowed: Array
    files: Array
    saved: SavedModel
    bags: Bags
    mapped: Array | None

    def suits(self, saved: SavedModel) -> bool:
        same_map = saved.model.feature_map is self.saved.model.feature_map
        return same_map and saved.extractor.prior == self.saved.extractor.prior

    @one_thread()
    def logits(self, saved: SavedModel) -> Array:
        if self.mapped is None:
            return saved.model.logits(self.bags)
        weights = saved.model.weights
        blocks = np.split(self.mapped, range(ROWS_AT_A_TIME, len(self.mapped), ROWS_AT_A_TIME))
        return saved.model.logits_from(np.concatenate([block @ weights for block in blocks]), self.bags)


class Learner:
    """It serves while only the checks change. Pages and the quiet job share it."""

    def __init__(self, species: Species, inventory: Inventory, reader: SurveyReader) -> None:
        self.species = species
        self.inventory = inventory
        self.extractor = reader.extractor
        self._files = TrainingFiles(reader)
        self._annotator = Annotator.of(species.settings.training)
        self._lock = threading.Lock()
        self._basis: Basis | None = None
        self._pool: Pool | None = None

    def learn(self, progress: Progress = silent) -> Basis:
        """From all that has been said until now. Only the first call takes as long as a training."""
        with self._lock:
            job = Prepared.of(self.species, self.inventory)
            if self._basis is None or self._basis.inputs != without(job.inputs, TRUTH):
                spec = job.checked().spec(self._files, progress)
                self._basis = job.basis(train_species(self._files, spec, progress, self._annotator))
                # From now on it reads a few cached files at a time, which is not worth a cluster's while.
                reader = self._files.reader
                self._files.reader = replace(reader, workers=Workers(1), cache=_UntrimmedCache(reader.cache.folder))
            return self._basis

    def features(self, segments: Segments, progress: Progress = silent) -> list[Array]:
        """Of each of these files."""
        found = dict(self._files.reader.described(set(segments.names), progress))
        if lost := [name for name in segments.names if name not in found]:
            raise InputError(f"'{lost[0]}' can no longer be read. Put it back, or train again.")
        return [found[name].features for name in segments.names]

    @one_thread()
    def choose_pool(
        self, run: Run, saved: SavedModel, allowed: Array | None = None, progress: Progress = silent
    ) -> Pool:
        """By this run's scores. With no mask of the ``allowed`` files, it is the last one."""
        earlier = self._pool
        if allowed is None:
            allowed = earlier.allowed if earlier else np.ones(len(run.segments.names), bool)
        files = least_sure_files(run.annotation(self.species), allowed)
        if earlier and earlier.suits(saved) and np.array_equal(files, earlier.files):
            pool = replace(earlier, allowed=allowed)
        else:
            segments = run.segments.take(files)
            features = self.features(segments, progress)
            model = saved.model
            mapped = None
            if segments.offsets[-1] <= POOL_ROWS:  # file by file, to round as the command line does
                mapped = np.concatenate([model.feature_map.mapped(each, model.constants) for each in features])
            pool = Pool(allowed, files, saved, bags_of(saved.extractor, np.concatenate(features), segments), mapped)
        self._pool = pool
        return pool

    def pool(self, run: Run, saved: SavedModel, allowed: Array) -> Pool:
        pool = self._pool
        if pool and pool.suits(saved) and np.array_equal(pool.allowed, allowed):
            return pool
        return self.choose_pool(run, saved, allowed)


_learners: dict[Species, tuple[object, Learner]] = {}
_keeping = threading.Lock()


def keep_learner(learner: Learner, run: Run) -> None:
    """One that has learned, for this run and those that differ from it only by checks."""
    with _keeping:
        _learners.pop(learner.species, None)
        _learners[learner.species] = (run.lineage, learner)
        while len(_learners) > LEARNERS_KEPT:
            del _learners[next(iter(_learners))]


def kept_learner(species: Species, run: Run) -> Learner | None:
    lineage, learner = _learners.get(species, (None, None))
    return learner if lineage == run.lineage else None


def forget_learners() -> None:
    with _keeping:
        _learners.clear()
