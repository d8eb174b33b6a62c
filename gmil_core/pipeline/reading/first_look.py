"""What can be said of the files from their names and headers, before any is decoded."""

from __future__ import annotations

from collections.abc import Sequence

from gmil_core.media.medium import Medium
from gmil_core.media.sources.headers import header_info_of
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.reading.survey import paths_to_read
from gmil_core.pipeline.report import Report


def spread(names: Sequence[str], most: int) -> Sequence[str]:
    """At most so many, from first to last."""
    return names[:: max(1, -(-len(names) // most))]


def first_look(source: Source, names: Sequence[str], medium: Medium | None = None) -> Report:
    """Everything that is not read, and what the headers of these files show."""
    report = Report()
    paths = paths_to_read(source, medium or source.medium, report) if source.paths else {}
    for name in names:
        if name in paths and (header := header_info_of(paths[name])).fault:
            report.skip(name, header.fault)
        elif name in paths:
            report.use(name, header.warnings)
    return report
