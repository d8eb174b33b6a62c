"""The one table of exports, for the command line and the pages. A key is the option that asks for it."""

from __future__ import annotations

from pkgutil import resolve_name

from gmil_core.exports.export import Export

EXPORTS = {
    "out": "gmil_core.exports.segments:SegmentTable",
    "events": "gmil_core.exports.events:EventTable",
    "bouts": "gmil_core.exports.result_tables:BoutTable",
    "files": "gmil_core.exports.files:FileTable",
    "detections": "gmil_core.exports.result_tables:DetectionTable",
    "presence": "gmil_core.exports.result_tables:PresenceTable",
    "activity-by-hour": "gmil_core.exports.result_tables:ActivityByHourTable",
    "activity-by-date": "gmil_core.exports.result_tables:ActivityByDateTable",
    "activity-by-sun": "gmil_core.exports.result_tables:ActivityBySunTable",
    "cover": "gmil_core.exports.result_tables:CoverTable",
    "plot-cover": "gmil_core.exports.plot_cover:PlotCoverTable",
    "camera-events": "gmil_core.exports.camera_events:CameraEventTable",
    "histories": "gmil_core.exports.result_tables:HistoryTable",
    "error-rates": "gmil_core.exports.result_tables:ErrorRateTable",
    "accuracy": "gmil_core.exports.accuracy:AccuracyTable",
    "to-check": "gmil_core.exports.to_check:ToCheckTable",
    "verdict-log": "gmil_core.exports.verdicts:VerdictLog",
    "measuring-log": "gmil_core.exports.accuracy:MeasuringLog",
    "report": "gmil_core.exports.report:ReportTable",
    "raven": "gmil_core.exports.folders.raven:RavenTables",
    "audacity": "gmil_core.exports.folders.audacity:AudacityLabels",
    "clips": "gmil_core.exports.folders.clips:TrainingClips",
    "masks": "gmil_core.exports.folders.masks:Masks",
    "geotiff": "gmil_core.exports.folders.maps:Maps",
    "methods": "gmil_core.exports.methods:MethodsParagraph",
    "model-out": "gmil_core.exports.model:ModelFile",
}


def all_exports() -> list[Export]:
    return [resolve_name(address)(option) for option, address in EXPORTS.items()]
