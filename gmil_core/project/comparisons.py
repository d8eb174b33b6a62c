"""Comparisons as the project runs and keeps them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from gmil_core.disk import inside
from gmil_core.errors import InputError
from gmil_core.evaluation.comparison import Comparison, Plan, compare
from gmil_core.model.settings import TrainSettings
from gmil_core.progress import Progress
from gmil_core.project import verdicts
from gmil_core.project.species import Species
from gmil_core.project.training import places_of, prepare
from gmil_core.workflows.comparing import read_truth, study_of
from gmil_core.workflows.source import Source
from gmil_core.workflows.truth import Truth
from gmil_core.workflows.workers import Workers

OWN_LABELS, EXPERIMENT = "comparison", "experiment"


@dataclass(frozen=True)
class TruthChoice:
    """``kind`` is "none", "files" (annotations or masks), "column" or "verdicts"."""

    kind: str = "none"
    column: str | None = None
    positive: tuple[str, ...] = ()

    @classmethod
    def of(cls, species: Species) -> TruthChoice:
        stored = species.get("truth", {})
        return cls(stored.get("kind", "none"), stored.get("column"), tuple(stored.get("positive", ())))

    def save(self, species: Species) -> None:
        species.put("truth", asdict(self))


def truth_path(species: Species) -> Path | None:
    stored = species.project.get("truth")
    return stored and (Path(stored["path"]) if stored["in_place"] else inside(species.project.folder, stored["path"]))


def load_truth(species: Species, source: Source) -> Truth | None:
    choice = TruthChoice.of(species)
    if choice.kind == "column" and source.table:
        return read_truth(source, None, choice.column)
    return read_truth(source, truth_path(species), None) if choice.kind == "files" and not source.table else None


def run_comparison(thresholds: tuple[int, ...], species: Species, progress: Progress) -> None:
    """The threshold experiment, or with no ``thresholds`` a comparison on the species' own labels."""
    choice, source = TruthChoice.of(species), species.project.source()
    if truth := load_truth(species, source):
        truth.checked(choice.positive)
    survey, inputs = prepare(species, progress, needs_labels=not thresholds)
    known = truth.of(survey, choice.positive) if truth else None
    if choice.kind == "verdicts":
        known = verdicts.placed(species, survey.layout).verdicts
        if not (known == 1).any() or not (known == 0).any():
            raise InputError(
                "Verdicts can serve as truth only if some are yes and some no. Check more segments in Review."
            )
    else:
        del inputs["the verdicts"]
    settings = species.train_settings
    if thresholds:
        del inputs["the labels"], inputs["the training settings"]
        settings = TrainSettings(seed=settings.seed)
    study = study_of(survey, places_of(species, source), species.labels(), known)
    comparison = compare(study, Plan(thresholds, settings=settings), Workers().map, progress)
    document = {
        "inputs": inputs,
        "truth": [species.get("truth"), species.project.get("truth")],
        "comparison": comparison.to_json(),
    }
    species.save_result(EXPERIMENT if thresholds else OWN_LABELS, json.dumps(document).encode())


def load_comparison(species: Species, name: str) -> tuple[Comparison, dict[str, str]] | None:
    """With the fingerprints of what it was made from."""
    if (content := species.result(name)) is None:
        return None
    document = json.loads(content)
    same_truth = document["truth"] == [species.get("truth"), species.project.get("truth")]
    return Comparison.from_json(document["comparison"]), document["inputs"] | ({} if same_truth else {"the truth": ""})
