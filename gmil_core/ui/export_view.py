"""The Export page's downloads."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable

import streamlit as st

from gmil_core import limits
from gmil_core.disk import inside
from gmil_core.errors import InputError, count_of
from gmil_core.evaluation.precision import advise
from gmil_core.evaluation.trust import judge
from gmil_core.formats.output import csv_bytes
from gmil_core.project import verdicts
from gmil_core.project.archives import data_files, write_archive
from gmil_core.project.audits import Audit
from gmil_core.project.comparisons import OWN_LABELS, load_comparison
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.project.training import places_of
from gmil_core.ui.frame import source_of
from gmil_core.ui.widgets import md
from gmil_core.workflows.annotation import Annotation
from gmil_core.workflows.folders_out import FolderExports
from gmil_core.workflows.methods_text import methods_paragraph
from gmil_core.workflows.source import Source
from gmil_core.workflows.tables import detection_table, event_table, file_table


def offer(
    label: str, name: str, make: Callable[[], bytes], about: str, *, primary: bool = False, disabled: bool = False
) -> None:
    """The file is made only when the button is pressed."""
    button, text = st.columns([2, 5], vertical_alignment="center")
    kind = "primary" if primary else "secondary"
    button.download_button(label, make, name, type=kind, on_click="ignore", width="stretch", disabled=disabled)  # type: ignore[arg-type]
    text.markdown(about)


def available_source(species: Species) -> Source:
    """Most exports need only the results, so they work while the files are away."""
    try:
        return source_of(species.project)
    except InputError:
        return Source("")


def table_downloads(species: Species, run: Run, annotation: Annotation, source: Source) -> None:
    layout = annotation.layout
    places = places_of(species, source if source.names else Source("", absent=tuple(run.report.statuses)))
    about = (
        f"One row for each of {len(annotation.marked):,} segments. `label` is 1 for the "
        f"{annotation.marked.sum():,} marked at a cut-off of {species.cutoff:g}."
    )
    offer("Download segments (CSV)", "segments.csv", lambda: csv_bytes(annotation.segment_table()), about, primary=True)
    if layout.medium == "audio":
        offer(
            "Download events (CSV)",
            "events.csv",
            lambda: csv_bytes(event_table(annotation)),
            "Marked segments that touch, merged into one row.",
        )

    amount = "percent cover" if layout.medium == "photo" else "expected count of segments"
    about, unreadable = (
        f"One row per file: the chance that it holds the target, and its {amount} with an interval.",
        False,
    )
    try:
        for name in places.times:
            places.time(name)
    except InputError as error:
        about, unreadable = f":orange[{md(error)}]", True
    offer(
        "Download files (CSV)",
        "files.csv",
        lambda: csv_bytes(file_table(annotation, places)),
        about,
        disabled=unreadable,
    )
    try:
        table, undated = detection_table(
            dict(zip(layout.names, annotation.marks_per_file.tolist(), strict=True)), places
        )
        about = (
            f"{count_of(len(table), 'site')} by {count_of(table.shape[1] - 1, 'date')}, for occupancy models: "
            "1 found, 0 recorded but not found, NA no usable file."
        )
        about += f" :orange[Left out for want of a date: {count_of(len(undated), 'file')}.]" * bool(undated)
        offer("Download detections (CSV)", "detections.csv", lambda: csv_bytes(table, missing="NA"), about)
    except InputError as error:
        offer("Download detections (CSV)", "detections.csv", bytes, f":gray[{md(error)}]", disabled=True)
    offer(
        "Download verdicts (CSV)",
        "verdicts.csv",
        lambda: csv_bytes(verdicts.log_table(species, layout.medium)),
        "Every verdict, with who gave it and when.",
    )
    offer(
        "Download the report (CSV)",
        "report.csv",
        lambda: csv_bytes(run.report_with(annotation).table()),
        "What became of every file, and why.",
    )


def folder_downloads(species: Species, annotation: Annotation, source: Source) -> None:
    def zipped(kind: str) -> Callable[[], bytes]:
        def make() -> bytes:
            buffer, folder = io.BytesIO(), species.project.folder
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in FolderExports(
                    source if source.names else Source("", absent=tuple(annotation.layout.names))
                ).entries(kind, annotation):
                    archive.writestr(inside(folder, name).relative_to(folder).as_posix(), content)
            return buffer.getvalue()

        return make

    if annotation.layout.medium == "photo":
        offer(
            "Download masks (ZIP)",
            "masks.zip",
            zipped("masks"),
            "A PNG for each photo at its full size, white where marked.",
        )
        return
    offer("Download Raven tables (ZIP)", "raven.zip", zipped("raven"), "A selection table for each recording.")
    offer("Download Audacity labels (ZIP)", "audacity.zip", zipped("audacity"), "A label track for each recording.")
    about = "3 s clips in a folder for the species and one for background: a training set for BirdNET."
    offer(
        "Download clips (ZIP)",
        "clips.zip",
        zipped("clips"),
        about,
        disabled=not set(annotation.layout.names) <= set(source.paths),
    )


def methods_text(species: Species, run: Run, annotation: Annotation) -> str:
    further = []
    if (loaded := load_comparison(species, OWN_LABELS)) and all(
        run.inputs.get(what) == then for what, then in loaded[1].items()
    ):
        further.append(judge(loaded[0]).evidence)
    audit, answers = Audit.load(species), verdicts.placed(species, run.layout).answers
    if audit and not audit.is_stale(species) and not len(audit.unanswered(answers)):
        found = advise(audit.estimates(answers), species.get("precision", 90) / 100).estimate
        further.append(
            f"In a random sample stratified by score, precision at a cut-off of {found.cutoff:g} was "
            f"{found.precision:.2f} "
            f"(95% interval {found.low:.2f} to {found.high:.2f}; {found.checked} segments checked)."
        )
    return methods_paragraph(annotation.saved, *further)


def archive_download(species: Species, source: Source) -> None:
    project, files = species.project, data_files(species.project, source)
    megabytes = sum(path.stat().st_size for path in files.values() if path.exists()) / 1e6
    fits = bool(files) and megabytes < 0.9 * limits.UPLOAD_MEGABYTES
    with_files = st.checkbox(f"Include the files themselves ({megabytes:,.0f} MB)", value=fits, disabled=not fits)

    def make() -> bytes:
        write_archive(project, buffer := io.BytesIO(), files if with_files else {})
        return buffer.getvalue()

    offer(
        "Download the project (ZIP)",
        f"{project.key}.zip",
        make,
        "Labels, verdicts, models and results for every species. Open it from Home on any computer.",
    )
