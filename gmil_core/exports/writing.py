"""Writing several exports in one pass over the files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from gmil_core.exports.export import Export, Part
from gmil_core.summaries.results import Results


def write_exports(targets: Mapping[Export, Path], parts: Iterable[Part], every: Sequence[Results]) -> None:
    """Write as the parts arrive. Nothing replaces an earlier output until all are whole."""
    with ExitStack() as commits, ExitStack() as writers:
        sinks = [writers.enter_context(export.writing(path, every, commits)) for export, path in targets.items()]
        for part in parts:
            for results, annotation in zip(every, part, strict=True):
                results.count(annotation)
            for sink in sinks:
                sink(part)
        for export, path in targets.items():
            export.check_target(path)  # one may have been opened in Excel meanwhile
