"""A project's report in its forms, and the bundle from which somebody else can make its tables again."""

from __future__ import annotations

import io
import platform
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import pandas as pd

from gmil_core import __version__
from gmil_core.errors import InputError, name_some
from gmil_core.exports.accuracy import MeasuringLog
from gmil_core.exports.catalog import all_exports
from gmil_core.exports.result_tables import ResultTable
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.checks.verdict_log import log_table
from gmil_core.progress import Progress, silent
from gmil_core.project.archives import write_archive
from gmil_core.project.files.inventory import FilesMovedError, look
from gmil_core.project.labelling.labels import labelling_of
from gmil_core.project.models.results import Findings, every_run, findings_of
from gmil_core.project.models.staleness import VERDICTS, changed_since
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.report.sections import write_up
from gmil_core.report.web_page import as_html
from gmil_core.report.word import as_docx

FORMS = (".html", ".docx", ".zip")
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "pyarrow", "soundfile", "pillow", "astral", "birdnet")


def _findings(project: Project) -> tuple[Findings, list[str]]:
    """With what a reader must know of the models' state."""
    first = (every := Species.all_of(project))[0]
    runs = every_run(first)
    cautions = []
    if lost := [each.name for each in every if each not in runs]:
        cautions.append(f"Left out, as its saved results are damaged or of other files: {name_some(lost, 20)}.")
    modelled = {species: run for species, run in runs.items() if run}
    source = None
    try:
        source = next(iter(modelled.values())).source(project) if modelled else look(project).source
        for species, run in modelled.items():
            if changed := [each for each in changed_since(run.inputs, species) if each != VERDICTS]:
                cautions.append(f"The model of {species.target} was made before {' and '.join(changed)} last changed.")
    except FilesMovedError:
        if not modelled or any(project.ledger.verdicts(each.id) for each in runs if each not in modelled):
            raise
    if not (runs and (findings := findings_of(runs, source)).records):
        raise InputError("There is nothing to report until a species has a label, a check or a model.")
    return findings, cautions


def _tables(findings: Findings) -> Iterator[tuple[str, bytes]]:
    medium = findings.records[0].medium
    for export in all_exports():
        if isinstance(export, ResultTable) and export.suits(medium) and findings.taken_by(export)[1]:
            with suppress(InputError):  # the files lack its sites or times
                yield export.file_name, findings.summary(export).csv()


def _labels(findings: Findings) -> pd.DataFrame:
    pair = findings.records[0].medium.place_columns[:2]
    rows = []
    for species, records in zip(findings.species, findings.records, strict=True):
        said = labelling_of(species, records.files.contents)
        bands = {each.within: each.band_hz for each in species.project.ledger.typed(species.id)}
        for (name, place), label in ({(name, ()): label for name, label in said.labels.items()} | said.within).items():
            box = dict(zip(pair, place, strict=False)) | dict(
                zip(("low_hz", "high_hz"), bands.get(place, ()), strict=False)
            )
            rows.append({"file": name, "species": records.target, "label": label.spelled_out, **box})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["file", "species", "label"])


def _versions() -> str:
    lines = [f"# Python {platform.python_version()}", f"gmil=={__version__}"]
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):
            lines.append(f"{name}=={version(name)}")
    return "\n".join(lines) + "\n"


def _bundle(findings: Findings, reports: dict[str, bytes]) -> bytes:
    project = findings.project
    first = findings.records[0]
    logs = [
        log_table(project.ledger.verdicts(each.id), first.files, first.medium, each.target)
        for each in Species.all_of(project, with_unlisted=True)
    ]
    write_archive(project, archive := io.BytesIO(), {})
    entries = {f"report{form}": content for form, content in reports.items()} | {
        **{f"tables/{name}": content for name, content in _tables(findings)},
        "labels.csv": csv_bytes(_labels(findings)),
        "checks.csv": csv_bytes(pd.concat([log for log in logs if len(log)] or logs)),
        "versions.txt": _versions().encode(),
        "project.zip": archive.getvalue(),
        "reproduce.py": Path(__file__).with_name("reproduce.py.txt").read_bytes(),
    }
    if any(results.measuring for results in findings.every):
        entries[MeasuringLog.file_name] = MeasuringLog("").content(findings.every)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in entries.items():
            bundle.writestr(name, content)
    return buffer.getvalue()


def make_report(project: Project, progress: Progress = silent, *, bundled: bool = True) -> dict[str, bytes]:
    """By the FORMS."""
    findings, cautions = _findings(project)
    document = write_up(findings, cautions, progress)
    reports = {".html": as_html(document), ".docx": as_docx(document)}
    progress("Making the bundle", 0.0)
    return reports | ({".zip": _bundle(findings, reports)} if bundled else {})
