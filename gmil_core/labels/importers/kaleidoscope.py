"""Wildlife Acoustics' Kaleidoscope."""

from __future__ import annotations

from gmil_core.labels.importers.importer import Importer

KALEIDOSCOPE = Importer(
    "Kaleidoscope",
    ["IN FILE", "OFFSET", "DURATION"],
    {"file": ["IN FILE"], "species": ["MANUAL ID", "MANUAL ID*"], "value": []},
)
