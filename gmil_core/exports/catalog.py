"""The one table of exports, for the command line and the Export page. A key is the option that asks for it."""

from __future__ import annotations

from pkgutil import resolve_name

from gmil_core.exports.export import Export

EXPORTS = {
    "out": "gmil_core.exports.segments:SegmentTable",
    "events": "gmil_core.exports.events:EventTable",
    "files": "gmil_core.exports.files:FileTable",
    "detections": "gmil_core.exports.detections:DetectionTable",
    "verdict-log": "gmil_core.exports.verdicts:VerdictLog",
    "report": "gmil_core.exports.report:ReportTable",
    "raven": "gmil_core.exports.raven:RavenTables",
    "audacity": "gmil_core.exports.audacity:AudacityLabels",
    "clips": "gmil_core.exports.clips:TrainingClips",
    "masks": "gmil_core.exports.masks:Masks",
    "methods": "gmil_core.exports.methods:MethodsParagraph",
    "model-out": "gmil_core.exports.model:ModelFile",
}


def all_exports() -> list[Export]:
    return [resolve_name(address)(option) for option, address in EXPORTS.items()]
