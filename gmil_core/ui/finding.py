"""Starting a search for more like an example, from any page."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gmil_core.labels.statements import FileRef
from gmil_core.progress import Progress
from gmil_core.project.finding import Finder, choose_example, describe_files, load_finder, upload_example
from gmil_core.project.species import Species
from gmil_core.project.staleness import changed_since
from gmil_core.ui.access import check_files, check_readable
from gmil_core.ui.frame import start

DESCRIBING = "Describing the files"


def _with_finder(species: Species, choose: Callable[[Finder], None]) -> None:
    """At once if the files have been described as they now are, and else after a job that does so."""

    def describe_first(species: Species, progress: Progress) -> None:
        describe_files(species, progress)
        if finder := load_finder(species.project):
            choose(finder)

    if network := check_files(species.project).network:
        check_readable(network)
    if (finder := load_finder(species.project)) and not changed_since(finder.inputs, species):
        choose(finder)
    else:
        start(species, DESCRIBING, describe_first)


def find_like(species: Species, file: FileRef, place: Sequence[float]) -> None:
    def choose(finder: Finder) -> None:
        choose_example(species, finder, finder.files(species.project).find(file) or file.name, place)

    _with_finder(species, choose)


def find_like_upload(species: Species, name: str, content: bytes, place: Sequence[float]) -> None:
    _with_finder(species, lambda finder: upload_example(species, finder, name, content, place))
