"""What a result was made from, and whether that has changed."""

from __future__ import annotations

from dataclasses import asdict
from functools import lru_cache

from gmil_core.labels.labelling import Labelling
from gmil_core.project.fingerprints import fingerprint
from gmil_core.project.inventory import Inventory, look
from gmil_core.project.labels import current_labelling
from gmil_core.project.species import SPECIES_REMEMBERED, Species
from gmil_core.same import Same

# These names are saved with results, and shown to the user.
FILES = "the files"
CUT = "the way files are cut"
LABELS = "the labels"
TRAINING = "the training settings"
VERDICTS = "the verdicts"
TRUTH = "the truth"


@lru_cache(maxsize=SPECIES_REMEMBERED)
def labels_fingerprint(said: Same[Labelling]) -> str:
    labels = said.thing.labels | {repr(place): label for place, label in said.thing.within.items()}
    return fingerprint({name: (label.kind, label.low, label.high) for name, label in labels.items()})


def current_inputs(species: Species, inventory: Inventory) -> dict[str, str]:
    """A fingerprint of each thing that a result may depend on."""
    settings = species.settings
    verdicts = [verdict.id for verdict in species.project.ledger.verdicts(species.id)]
    return {
        FILES: inventory.fingerprint,
        CUT: fingerprint(asdict(species.project.cut_settings(inventory.source.medium))),
        LABELS: labels_fingerprint(Same(current_labelling(species, inventory))),
        TRAINING: fingerprint(asdict(settings.training)),
        VERDICTS: fingerprint([len(verdicts), float(sum(verdicts))]),
        TRUTH: fingerprint(asdict(settings.truth)),
    }


def without(inputs: dict[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in inputs.items() if name not in names}


def changed_since(inputs: dict[str, str], species: Species) -> list[str]:
    now = current_inputs(species, look(species.project))
    return [what for what, then in inputs.items() if now.get(what) != then]
