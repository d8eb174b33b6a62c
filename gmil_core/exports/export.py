"""What an export is: a table written as the files go by, a summary written at the end, or a folder of files."""

from __future__ import annotations

import io
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from gmil_core.disk import check_not_held, check_writable, inside
from gmil_core.errors import count_of, name_some
from gmil_core.exports.owned_folder import BETWEEN_SPECIES, owned_folder
from gmil_core.formats.manifest import check_replaceable, owned_file, read_manifest
from gmil_core.formats.table_writing import csv_bytes, table_writer
from gmil_core.media.medium import Medium
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.annotation import Annotation
from gmil_core.progress import Progress, silent
from gmil_core.summaries.results import Results

Part = Sequence[Annotation]  # some files, once for each species
Sink = Callable[[Part], object]
Entry = tuple[str, str, bytes]  # a file's name without its ending, the ending, and the content


def _file_order(part: Part) -> list[str]:
    return list(dict.fromkeys(name for annotation in part for name in annotation.segments.names))


@dataclass(frozen=True)
class Export(ABC):
    """``every`` has the results of each species, in the order of a part."""

    option: str

    label: ClassVar[str]  # follows "Download"
    file_name: ClassVar[str]
    about: ClassVar[str]
    metavar: ClassVar[str] = "CSV"
    medium: ClassVar[Medium | None] = None  # None suits all
    commands: ClassVar[Sequence[str]] = ("annotate", "predict")
    in_app: ClassVar[bool] = True
    required: ClassVar[bool] = False
    writes_media: ClassVar[bool] = False  # which a later run would take for data
    needs_model: ClassVar[bool] = True  # else it takes any ``Records``, and None for a part where there is no model
    heeds: ClassVar[Sequence[str]] = ()  # the fields of `Choices` on which it depends

    def suits(self, medium: Medium) -> bool:
        return self.medium in (None, medium)

    def check_target(self, path: Path) -> None:
        check_replaceable(path)

    def check_sites_and_times(self, sites_and_times: SitesAndTimes) -> None:  # noqa: B027 (most need no sites or times)
        """Refuse before the work, if the sites and times will not do."""

    def details(self, every: Sequence[Results]) -> str:
        """More to say on the page. Raises InputError if it cannot be made."""
        return ""

    @abstractmethod
    def download(self, whole: Part, every: Sequence[Results]) -> bytes: ...

    @abstractmethod
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> AbstractContextManager[Sink]:
        """Takes the files part by part. What it writes reaches ``path`` when ``commits`` ends well."""


class TableExport(Export):
    @abstractmethod
    def rows(self, part: Annotation, results: Results) -> pd.DataFrame:
        """Of one species, with a `file` column."""

    def _all_rows(self, part: Part, every: Sequence[Results]) -> pd.DataFrame:
        """By file and then by species, so that the order is the same however the files come."""
        tables = list(map(self.rows, part, every))
        if len(filled := [table for table in tables if len(table)] or tables[:1]) == 1:
            return filled[0]
        table = pd.concat(filled)
        return table.iloc[np.argsort(pd.Index(_file_order(part)).get_indexer(table.file), kind="stable")]

    def download(self, whole: Part, every: Sequence[Results]) -> bytes:
        return csv_bytes(self._all_rows(whole, every))

    @contextmanager
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> Iterator[Sink]:
        with table_writer(commits.enter_context(owned_file(path, every[0].scratch_folders.get(path)))) as write:
            yield lambda part: write(self._all_rows(part, every))


class SummaryExport(Export):
    @abstractmethod
    def content(self, every: Sequence[Results]) -> bytes: ...

    def download(self, whole: Part, every: Sequence[Results]) -> bytes:
        return self.content(every)

    @contextmanager
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> Iterator[Sink]:
        yield lambda part: None
        commits.enter_context(owned_file(path)).write_bytes(self.content(every))


class FolderExport(Export):
    metavar = "DIR"

    @abstractmethod
    def entries(self, one: Part, every: Sequence[Results]) -> Iterator[Entry]:
        """The files for one recording or photo."""

    def _all_entries(self, part: Part, every: Sequence[Results], progress: Progress = silent) -> Iterator[Entry]:
        numbers = [{name: file for file, name in enumerate(each.segments.names)} for each in part]
        for done, name in enumerate(names := _file_order(part)):
            progress("Writing the files", done / len(names))
            one = [each.of_file(own[name]) for each, own in zip(part, numbers, strict=True) if name in own]
            yield from self.entries(one, every)

    def check_target(self, path: Path) -> None:
        check_writable(path / "file")
        for record in read_manifest(path):
            if record.export == self.option:
                check_not_held(inside(path, record.name))

    def download(self, whole: Part, every: Sequence[Results], progress: Progress = silent) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for stem, ending, content in self._all_entries(whole, every, progress):
                archive.writestr(inside(Path(), stem + ending).as_posix(), content)
        return buffer.getvalue()

    @contextmanager
    def writing(self, path: Path, every: Sequence[Results], commits: ExitStack) -> Iterator[Sink]:
        def tell() -> None:
            if out.renamed:
                every[0].notices.append(
                    f"In {path}, {count_of(len(out.renamed), 'name')} belonged to another species, or to files that "
                    f"gmil did not write or that were edited. Those are untouched; see {name_some(out.renamed, 2)}."
                )

        def write(part: Part) -> None:
            for entry in self._all_entries(part, every):
                out.add(*entry)

        told = commits.enter_context(ExitStack())  # ends after the folder's own block, when the names are settled
        species = BETWEEN_SPECIES.join(results.saved.target for results in every)
        out = commits.enter_context(owned_folder(path, export=self.option, species=species))
        told.callback(tell)
        yield write
