"""The random sample behind a defended cut-off. It is drawn from one run's scores, frozen at the draw."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError
from gmil_core.evaluation import precision
from gmil_core.formats.container import pack, unpack
from gmil_core.labels.verdicts import UNSURE, YES
from gmil_core.project.fingerprints import fingerprint
from gmil_core.project.runs import RUN, Run
from gmil_core.project.species import Species

AUDIT = "audit"
DEFENDED = "defended cut-off"


def _basis(species: Species, run: Run) -> str:
    """What the posteriors rest on, verdicts apart."""
    texts = {name: label.text for name, label in run.labelling(species).labels.items()}
    return fingerprint([species.result_id(RUN), texts])


@dataclass(frozen=True)
class Audit:
    """``strata`` hold rows in random order, of which the first ``drawn`` are the sample."""

    basis: str
    strata: list[Array]
    drawn: Array

    @classmethod
    def draw(cls, species: Species, run: Run) -> Audit:
        # Segments that already have a verdict may have trained the model, so they are not eligible.
        eligible = run.answers(species).verdicts == UNKNOWN
        rng = np.random.default_rng([run.saved.model.settings.seed, species.result_id(RUN) or 0])
        audit = cls(
            _basis(species, run),
            precision.stratify(run.annotation(species).posterior, eligible, rng),
            np.zeros(len(precision.CUTOFFS), int),
        )
        if not audit.sizes.any():
            raise InputError(
                f"No unchecked segment scores {precision.CUTOFFS[0]:g} or more, so there is nothing to sample."
            )
        return audit.extended(precision.FIRST_SAMPLE)

    @classmethod
    def load(cls, species: Species) -> Audit | None:
        if (content := species.result(AUDIT)) is None:
            return None
        document, arrays = unpack(content)
        return cls(document["basis"], np.split(arrays["rows"], arrays["sizes"].cumsum()[:-1]), arrays["drawn"])

    def save(self, species: Species) -> None:
        arrays = {"rows": np.concatenate(self.strata), "sizes": self.sizes, "drawn": self.drawn}
        species.save_result(AUDIT, pack({"basis": self.basis}, arrays))

    def is_stale(self, species: Species, run: Run) -> bool:
        return self.basis != _basis(species, run)

    @property
    def sizes(self) -> Array:
        return np.array([len(rows) for rows in self.strata])

    @property
    def samples(self) -> list[Array]:
        return [rows[:count] for rows, count in zip(self.strata, self.drawn, strict=True)]

    def extended(self, more: int, cutoff: float | None = None) -> Audit:
        return replace(self, drawn=precision.allocate(self.sizes, self.drawn, more, cutoff))

    def with_answer(self, answers: Array, answer: int) -> Array:
        """Shuffled, so that the order gives no hint of the score."""
        rows = np.random.default_rng(0).permutation(np.concatenate(self.samples))
        return rows[answers[rows] == answer]

    def unanswered(self, answers: Array) -> Array:
        return self.with_answer(answers, UNKNOWN)

    def estimates(self, answers: Array) -> list[precision.Estimate]:
        hits, unsure = (np.array([(answers[rows] == said).sum() for rows in self.samples]) for said in (YES, UNSURE))
        return precision.estimates(self.sizes, self.drawn, hits, unsure)


def defend_cutoff(species: Species, cutoff: float) -> None:
    """Use a cut-off that a sample supports, and remember for which model it did."""
    species.change(cutoff=cutoff)
    species.save_result(DEFENDED, json.dumps([cutoff, species.result_id(RUN)]).encode())


def cutoff_is_stale(species: Species) -> bool:
    """Whether the cut-off in use was defended for an earlier model."""
    cutoff, run = json.loads(species.result(DEFENDED) or "[null, null]")
    return bool(cutoff == species.settings.cutoff and run != species.result_id(RUN))
