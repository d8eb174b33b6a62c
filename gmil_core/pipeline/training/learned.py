"""What to tell the user after training."""

from __future__ import annotations

from gmil_core.pipeline.model_file import SavedModel


def judgement_line(saved: SavedModel, lead: str = "") -> str:
    judgement = saved.model.summary.judgement
    return f"Learned: {judgement.answer}. {lead}{judgement.evidence}"


def training_notes(saved: SavedModel) -> list[str]:
    """Choices that training made, which the user should know of."""
    model = saved.model
    notes = [f"Case {model.settings.case}, count threshold {model.threshold}. {model.fit.stop_reason}".strip()]
    return [note for note in (*notes, saved.extractor.prior_note) if note]
