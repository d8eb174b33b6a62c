"""What to tell the user after training."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt
from typing import Literal

from gmil_core.pipeline.model_file import SavedModel

# In standard errors of an AUC. Folds share their training files, so chance gets this far about once in a hundred.
BEYOND_CHANCE = 3.0
ALWAYS_ENOUGH = 0.97  # or six files of each kind could never pass
NO_FILE_WITHOUT = (
    "No whole file is labelled as without the target, so far too much or too little may be marked. "
    "Label some such files, and train again."
)


@dataclass(frozen=True)
class Learned:
    answer: Literal["yes", "no", "unknown"]
    evidence: str


def what_was_learned(saved: SavedModel) -> Learned:
    summary = saved.model.summary
    if (auc := summary.held_out_auc) is None:
        return Learned("unknown", "There are too few labelled files to test on.")
    yes, no = summary.held_out_files or (summary.positive_files, summary.negative_files)
    beats_chance = auc > min(0.5 + BEYOND_CHANCE * sqrt((yes + no + 1) / (12 * yes * no)), ALWAYS_ENOUGH)
    return Learned("yes" if beats_chance else "no", f"On held-out files the AUC is {auc:.2f}; chance gives 0.50.")


def training_notes(saved: SavedModel) -> list[str]:
    """Choices that training made, which the user should know of."""
    model = saved.model
    notes = [f"Case {model.settings.case}, count threshold {model.threshold}. {model.fit.stop_reason}"]
    if not model.summary.negative_files and not model.boost.ranged:
        notes.append(NO_FILE_WITHOUT)
    return [note for note in (*notes, saved.extractor.prior_note) if note]
