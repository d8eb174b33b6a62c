"""What a result was made from, and whether that has changed."""

from __future__ import annotations

from dataclasses import asdict
from functools import lru_cache

from gmil_core.by_identity import ByIdentity
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import FileLabel
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.labelling.examples import saved_example
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.species import SPECIES_REMEMBERED, Species
from gmil_core.project.store.fingerprints import fingerprint

# These names are saved with results, and shown to the user.
FILES = "the files"
CUT = "the way files are cut"
LABELS = "the labels"
TRAINING = "the training settings"
VERDICTS = "the verdicts"
TRUTH = "the truth"
# LABELS include those of stretches and points. These two tell a change of checks from any other, and the runs of
# formats 1 and 2 lack them.
FILE_LABELS = "the labels of whole files"
EXAMPLE = "the example"
CHECKS = (LABELS, VERDICTS, EXAMPLE)


@lru_cache(maxsize=SPECIES_REMEMBERED)
def labels_fingerprints(said: ByIdentity[Labelling]) -> dict[str, str]:
    def of(labels: dict[str, FileLabel]) -> str:
        return fingerprint({name: (label.kind, label.low, label.high) for name, label in labels.items()})

    placed = {repr(place): label for place, label in said.thing.within.items()}
    return {LABELS: of(said.thing.labels | placed), FILE_LABELS: of(said.thing.labels)}


def current_inputs(species: Species, inventory: Inventory) -> dict[str, str]:
    """A fingerprint of each thing that a result may depend on."""
    settings = species.settings
    example = saved_example(species)
    verdicts = [verdict.id for verdict in species.project.ledger.verdicts(species.id)]
    return {
        FILES: inventory.fingerprint,
        CUT: fingerprint(species.project.cut_settings(inventory.source.medium).as_stored()),
        **labels_fingerprints(ByIdentity(current_labelling(species, inventory))),
        TRAINING: fingerprint(asdict(settings.training)),
        VERDICTS: fingerprint([len(verdicts), float(sum(verdicts))]),
        EXAMPLE: fingerprint(example and asdict(example)),
        TRUTH: fingerprint(asdict(settings.truth)),
    }


def without(inputs: dict[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in inputs.items() if name not in names}


def changed_since(inputs: dict[str, str], species: Species) -> list[str]:
    now = current_inputs(species, look(species.project))
    changed = [what for what, then in inputs.items() if now.get(what) != then]
    shown_as = dict.fromkeys(CHECKS, VERDICTS) | {FILE_LABELS: LABELS} if FILE_LABELS in inputs else {}
    if FILE_LABELS in changed:
        del shown_as[LABELS]
    return list(dict.fromkeys(shown_as.get(what, what) for what in changed))
