"""Selection tables of the R package warbleR."""

from __future__ import annotations

from gmil_core.labels.importers.importer import Importer

SELECTIONS = Importer(
    "warbleR",
    ["sound.files", "selec", "start", "end"],
    {"file": ["sound.files"], "start": ["start"], "end": ["end"], "value": []},
    each_row_is_a_call=True,
)
