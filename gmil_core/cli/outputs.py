"""Writing what `annotate` and `predict` were asked for."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from gmil_core.cli.console import say, say_report
from gmil_core.disk import check_writable, inside, replacing, staging
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.model_file import SavedModel, model_bytes
from gmil_core.formats.output import csv_bytes, table_writer
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.folders_out import MEDIUM_OF_FOLDER, FolderExports
from gmil_core.workflows.methods_text import methods_paragraph
from gmil_core.workflows.places import Places
from gmil_core.workflows.report import Report
from gmil_core.workflows.source import NOUNS
from gmil_core.workflows.tables import detection_table, event_table, file_table

INPUT_OPTIONS = ("data", "labels", "model", "verdicts", "truth", "feature_model")
FILE_OPTIONS = ("out", "report", "model_out", "events", "files", "detections", "methods")


def check_outputs(arguments: Namespace) -> None:
    """Before any work: every output can be written, and none would replace an input or another output."""
    taken: dict[Path, str] = {}
    for option in (*INPUT_OPTIONS, *FILE_OPTIONS):
        if isinstance(path := getattr(arguments, option, None), Path):
            name = option.upper() if option in ("data", "model") else f"--{option.replace('_', '-')}"
            if option in FILE_OPTIONS:
                check_writable(path)
                if path.resolve() in taken:
                    raise InputError(f"{name} would overwrite {path}, which is {taken[path.resolve()]}. Rename one.")
            taken[path.resolve()] = name
    for option in MEDIUM_OF_FOLDER:
        if folder := getattr(arguments, option, None):
            check_writable(folder / "file")
            if option in ("masks", "clips") and folder.resolve().is_relative_to(arguments.data.resolve()):
                raise InputError(
                    f"--{option} is inside DATA, where the next run would take them for data. Name another folder."
                )


def resume_folder(out: Path) -> Path:
    """Holds what `predict` has done so far, and is removed when it ends well."""
    return out.with_name(f".{out.name}.resume")


def _wanted(arguments: Namespace, option: str, needs: str, medium: str) -> bool:
    if getattr(arguments, option) and needs != medium:
        say(f"--{option} is ignored: it applies to {NOUNS[needs]}s only.")
    return bool(getattr(arguments, option)) and needs == medium


def write_outputs(
    parts: Iterable[Annotation], saved: SavedModel, places: Places, report: Report, arguments: Namespace
) -> None:
    """Write as the parts arrive. Nothing replaces an earlier output until all are whole."""
    medium, exports = saved.describer.settings.medium, FolderExports(places.source)
    tables: dict[Path, Callable[[Annotation], pd.DataFrame]] = {arguments.out: Annotation.segment_table}
    if _wanted(arguments, "events", "audio", medium):
        tables[arguments.events] = event_table
    if arguments.files:
        tables[arguments.files] = lambda part: file_table(part, places)
    kinds = [kind for kind, needs in MEDIUM_OF_FOLDER.items() if _wanted(arguments, kind, needs, medium)]

    segments, marked = 0, dict[str, int]()
    with ExitStack() as replacements:
        folders = {kind: replacements.enter_context(staging(getattr(arguments, kind))) for kind in kinds}

        def scratch(path: Path) -> Path:
            beside = (
                resume_folder(path)
                if path == arguments.out and arguments.command == "predict" and medium != "table"
                else None
            )
            return replacements.enter_context(replacing(path, beside))

        with ExitStack() as streams:
            writers = [(streams.enter_context(table_writer(scratch(path))), make) for path, make in tables.items()]
            for part in parts:
                for write, make in writers:
                    write(make(part))
                for kind, folder in folders.items():
                    for name, content in exports.entries(kind, part):
                        (path := inside(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                        path.write_bytes(content)
                segments += len(part.marked)
                marked.update(zip(part.layout.names, part.marks_per_file.tolist(), strict=True))
        if arguments.detections:
            table, undated = detection_table(marked, places)
            scratch(arguments.detections).write_bytes(csv_bytes(table, missing="NA"))
            if undated:
                say(f"Left out of --detections for want of a date: {name_some(undated)}.")
        if arguments.methods:
            scratch(arguments.methods).write_bytes(methods_paragraph(saved).encode())
        if arguments.report:
            scratch(arguments.report).write_bytes(csv_bytes(report.table()))
        if getattr(arguments, "model_out", None):
            scratch(arguments.model_out).write_bytes(model_bytes(saved))
    say_report(report)
    say(f"Wrote {count_of(segments, 'segment')} to {arguments.out}; {sum(marked.values()):,} are labelled 1.")
