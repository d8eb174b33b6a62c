"""Writing what `annotate` and `predict` were asked for."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path

from gmil_core.cli.console import say, say_report
from gmil_core.errors import InputError, count_of
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.export import Export, FolderExport, Results
from gmil_core.exports.writing import write_exports
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.report import Report

INPUTS = {
    "data": "DATA",
    "model": "MODEL",
    "verdicts": "--verdicts",
    "truth": "--truth",
    "feature_model": "--feature-model",
}


def wanted_exports(arguments: Namespace) -> dict[Export, Path]:
    """Checked before any work: each can be written, and none would replace an input or another output."""
    given = vars(arguments)
    targets = {export: path for export in all_exports() if (path := given.get(export.option.replace("-", "_")))}
    taken = {given[option].resolve(): name for option, name in INPUTS.items() if given.get(option)}
    taken |= {path.resolve(): f"--{option}" for option in ("labels", "metadata") for path in given.get(option, ())}
    for export, path in targets.items():
        name = f"--{export.option}"
        export.check_target(path)
        if export.writes_media and path.resolve().is_relative_to(arguments.data.resolve()):
            raise InputError(
                f"{name} is inside DATA, where the next run would take them for data. Name another folder."
            )
        if not isinstance(export, FolderExport) and taken.setdefault(path.resolve(), name) != name:
            raise InputError(f"{name} would overwrite {path}, which is {taken[path.resolve()]}. Rename one.")
    return targets


def write_outputs(
    targets: Mapping[Export, Path], parts: Iterable[Annotation], results: Results, out: Path, told: Report | None = None
) -> None:
    """``told`` is the report as it was last shown."""
    medium = results.saved.extractor.settings.medium
    for export in targets:
        if export.medium and not export.suits(medium):
            say(f"--{export.option} is ignored: it applies to {export.medium.noun}s only.")
    write_exports({export: path for export, path in targets.items() if export.suits(medium)}, parts, results)
    for notice in results.notices:
        say(notice)
    results.report.note_visits(results.visits)
    if results.report != told:
        say_report(results.report, told)
    say(f"Wrote {count_of(results.segments, 'segment')} to {out}; {sum(results.marks.values()):,} are labelled 1.")
