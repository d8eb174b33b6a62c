"""The model file as an export."""

from __future__ import annotations

from collections.abc import Sequence

from gmil_core.exports.export import SummaryExport
from gmil_core.pipeline.model_file import check_same_features, model_bytes
from gmil_core.summaries.results import Results


class ModelFile(SummaryExport):
    label = "the model"
    file_name = "model.gmil"
    about = "The trained model, to apply to other files."
    metavar = "FILE"
    commands = ("annotate",)

    def content(self, every: Sequence[Results]) -> bytes:
        return model_bytes(*(results.saved.for_sharing() for results in every))

    def details(self, every: Sequence[Results]) -> str:
        check_same_features([results.saved for results in every])
        return f"It holds all {len(every)} species." if len(every) > 1 else ""
