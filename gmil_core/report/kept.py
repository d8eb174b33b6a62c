"""The report that the app last wrote, which is offered for as long as nothing in the project changes."""

from __future__ import annotations

import shutil
from contextlib import suppress
from pathlib import Path

from gmil_core import __version__
from gmil_core.disk import write_file
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import FilesMovedError, look
from gmil_core.project.models.learning import catch_all_up
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store.fingerprints import fingerprint


def current_report(project: Project) -> Path:
    """Where its bundle is, or would be. The other forms lie beside it."""
    state: list[object] = [__version__, project.revision]
    with suppress(FilesMovedError):
        state.append(look(project).fingerprint)
    return project.folder / "report" / f"{fingerprint(state)}.zip"


def write_report(species: Species, progress: Progress = silent) -> None:
    from gmil_core.report.bundle import make_report  # slow to import, and no page should wait for it

    project = species.project
    catch_all_up(project, progress)
    place = current_report(project)
    forms = make_report(project, progress)
    shutil.rmtree(place.parent, ignore_errors=True)
    for form, content in forms.items():
        write_file(place.with_suffix(form), content)
