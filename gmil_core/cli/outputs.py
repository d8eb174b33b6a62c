"""Writing what `annotate` and `predict` were asked for."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from gmil_core.cli.console import say, say_report
from gmil_core.disk import check_writable, replacing
from gmil_core.errors import InputError, count_of
from gmil_core.formats.output import csv_bytes, write_table
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.report import Report

INPUT_OPTIONS = ("data", "labels", "model", "verdicts", "truth")
FILE_OPTIONS = ("out", "report", "model_out")


def check_outputs(arguments: Namespace) -> None:
    """Before any work: every output can be written, and none would replace an input or another output."""
    taken: dict[Path, str] = {}
    for option in (*INPUT_OPTIONS, *FILE_OPTIONS):
        if path := getattr(arguments, option, None):
            name = option.upper() if option in ("data", "model") else f"--{option.replace('_', '-')}"
            if option in FILE_OPTIONS:
                check_writable(path)
                if path.resolve() in taken:
                    raise InputError(f"{name} would overwrite {path}, which is {taken[path.resolve()]}. Rename one.")
            taken[path.resolve()] = name


def write_outputs(parts: Iterable[Annotation], report: Report, arguments: Namespace) -> None:
    """Write as the parts arrive. Nothing replaces an earlier output until all have come."""
    segments = marked = 0
    with replacing(arguments.out) as scratch, scratch.open("wb") as stream:
        for number, part in enumerate(parts):
            stream.write(csv_bytes(part.segment_table(), header=number == 0))
            segments, marked = segments + len(part.marked), marked + int(part.marked.sum())
        if arguments.report:
            write_table(report.table(), arguments.report)
    say_report(report)
    say(f"Wrote {count_of(segments, 'segment')} to {arguments.out}; {marked:,} are labelled 1.")
