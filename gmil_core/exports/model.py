"""The model file as an export."""

from __future__ import annotations

from gmil_core.exports.export import Results, SummaryExport
from gmil_core.pipeline.model_file import model_bytes


class ModelFile(SummaryExport):
    label = "the model"
    file_name = "model.gmil"
    about = "The trained model, to apply to other files."
    section = "Model and project"
    metavar = "FILE"
    commands = ("annotate",)

    def content(self, results: Results) -> bytes:
        return model_bytes(results.saved)
