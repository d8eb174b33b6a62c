"""`gmil report`."""

from __future__ import annotations

import io
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gmil_core.cli.console import progress_bar, say
from gmil_core.errors import InputError, name_some
from gmil_core.formats.manifest import check_replaceable, write_owned
from gmil_core.project.archives import unpack_archive, write_archive
from gmil_core.project.files.changes import relocate
from gmil_core.project.files.inventory import FilesMovedError
from gmil_core.project.models.learning import catch_all_up
from gmil_core.project.project import Project, project_keys
from gmil_core.project.store import database
from gmil_core.report.bundle import FORMS, make_report


def _project(given: str, scratch: Path) -> Project:
    path = Path(given)
    if (folder := path.parent if path.name == database.FILE_NAME else path).joinpath(database.FILE_NAME).is_file():
        return Project(folder.resolve()).up_to_date()
    if path.is_file():
        with path.open("rb") as stream:
            return unpack_archive(stream, path.name, scratch)
    names = {}
    for key in project_keys():
        with suppress(InputError):  # another project's damage
            names[key] = Project.on_shelf(key).name
    fitting = [key for key, name in names.items() if given.casefold() in (key, name.casefold())]
    if len(fitting) > 1:
        raise InputError(f"Several projects are called '{given}'. Name one of these: {name_some(fitting, 10)}.")
    if not fitting:
        known = f" The app has {name_some(names.values(), 10)}." if names else ""
        raise InputError(f"There is no project '{given}'. Give a project's name or folder, or its archive.{known}")
    return Project.open(fitting[0])


def run(arguments: Namespace) -> None:
    out = arguments.out
    if (form := out.suffix.lower()) not in FORMS:
        raise InputError(f"{out.name} is no kind of report. End its name with .html, .docx or .zip.")
    check_replaceable(out)
    with TemporaryDirectory() as scratch, progress_bar() as progress:
        project = _project(arguments.project, Path(scratch))
        if arguments.data:
            if not project.folder.is_relative_to(scratch):  # the user's own project keeps its folder
                write_archive(project, copy := io.BytesIO(), {})
                project = unpack_archive(copy, project.name, Path(scratch))
            relocate(project, arguments.data)
        catch_all_up(project, progress)
        try:
            forms = make_report(project, progress, bundled=form == ".zip")
        except FilesMovedError as error:
            raise InputError(f"{arguments.project} does not hold its files. Name their folder with --data.") from error
    write_owned(out, forms[form])
    say(f"Wrote {out}." + " A name that ends in .zip gives both forms, the tables and the bundle." * (form != ".zip"))
