"""A note on disk that a job is under way, so that one which died with the app can be resumed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from gmil_core.disk import write_file
from gmil_core.progress import Progress
from gmil_core.project.jobs import latest_job
from gmil_core.project.project import Project
from gmil_core.project.species import Species

NOTE = "job.json"
Work = Callable[[Species, Progress], None]


@dataclass(frozen=True)
class Unfinished:
    title: str
    species: int


def run_noted(title: str, work: Work, species: Species, progress: Progress) -> None:
    write_file(species.project.folder / NOTE, msgspec.json.encode(Unfinished(title, species.id)))
    try:
        work(species, progress)
    finally:
        forget_interruption(species.project)


def interruption(project: Project) -> Unfinished | None:
    if not ((job := latest_job(project.key)) and job.running):
        with suppress(OSError, msgspec.MsgspecError):
            return msgspec.json.decode((project.folder / NOTE).read_bytes(), type=Unfinished)
    return None


def forget_interruption(project: Project) -> None:
    (project.folder / NOTE).unlink(missing_ok=True)
