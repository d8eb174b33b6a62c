"""What is given as labels: sheets, Raven tables and Audacity labels, loose or in folders and ZIPs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from gmil_core import limits
from gmil_core.errors import InputError, count_of, name_some, sentences
from gmil_core.formats.cells import check_size, header_key, read_bytes
from gmil_core.formats.manifest import unedited_exports
from gmil_core.labels.importers.marked_sheet import marked_sheet
from gmil_core.labels.importers.own_events import OWN_EVENTS
from gmil_core.labels.sheets.roles import GUESSES
from gmil_core.labels.sheets.tables import LabelTable, read_label_sheet
from gmil_core.labels.sheets.targets import targets_in
from gmil_core.labels.sheets.upright_points import upright_points
from gmil_core.labels.statements import GivenSheet
from gmil_core.media.audio.annotations.marked_tables import (
    birdnet_refusal,
    has_headers,
    is_birdnet_header,
    is_birdnet_results,
    is_marked_table,
)
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.media.sources.zips import texts_in_zip
from gmil_core.media.truth import stem_that_fits, truth_files

TEXT_SUFFIXES = (".txt", ".tsv", ".csv")
AUDACITY_FORM = "If it is Audacity's labels, every line must be start, tab, end, tab, text, with the times in seconds."
Given = tuple[str, bytes | Mapping[str, bytes]]  # a file's path and content, or a folder's and its texts


def _own_marks(path: Path) -> InputError:
    return InputError(
        f"{path.name} is as gmil wrote it, so it holds a model's marks and no person's labels. "
        "Correct it first. If you have checked it and found nothing to change, give a copy from another folder."
    )


def at_path(path: Path, suffixes: tuple[str, ...] = TEXT_SUFFIXES) -> Given:
    """What gmil wrote is left out until a person has edited it, or its own marks would come back as labels."""
    if not path.is_dir():
        content = read_bytes(path)
        if unedited_exports(path.parent, [path]):
            raise _own_marks(path)
        return path.absolute().as_posix(), content
    files = truth_files(path, suffixes)
    if (own := unedited_exports(path, files.values())) and len(own) == len(files):
        raise _own_marks(path)
    files = {name: file for name, file in files.items() if file not in own}
    folder = path.resolve()
    check_size(f"The text in {folder.name}", sum(file.stat().st_size for file in files.values()), limits.SHEET_BYTES)
    return folder.as_posix(), {name: file.read_bytes() for name, file in files.items()}


def _in_collection(path: PurePosixPath, texts: Mapping[str, bytes], source: Source) -> list[GivenSheet]:
    title = path.name
    if not source.medium.in_sequence:
        raise InputError(f"{title} is not a sheet. Give the sheets in it one by one.")
    birdnets = [name for name, content in texts.items() if is_birdnet_results(content, name)]
    rest = {name: texts[name] for name in sorted(texts.keys() - set(birdnets))}
    tables = {name: content for name, content in rest.items() if is_marked_table(content, name)}
    events = {name: content for name, content in rest.items() if has_headers(content, OWN_EVENTS)}
    if birdnets and not events and not any(content.strip() for content in tables.values()):
        raise birdnet_refusal(birdnets[0])
    if not (tables or events):
        mend = f"Give sheets such as {name_some(rest, 1)} one by one." if rest else "Check that it is the right one."
        raise InputError(f"{title} holds no Raven table or Audacity labels. {mend}")
    notes = []
    if birdnets:
        notes.append(
            f"Not read: {count_of(len(birdnets), 'table')} by BirdNET. Add those under 'Files' on the Data page."
        )
    if others := [name for name in rest if name not in tables and name not in events]:
        notes.append(f"Not read, as neither a Raven table nor Audacity labels: {name_some(others)}.")
    sheets = [GivenSheet(title=name, content=content, notes=tuple(notes)) for name, content in events.items()]
    folder = str(path).removesuffix(".zip")
    tables = {f"{folder}/{name}": content for name, content in tables.items()}
    return [marked_sheet(title, tables, source, notes), *sheets] if tables else sheets


def _guess_columns(table: LabelTable) -> list[str]:
    return [name for name in table.sheet.header if re.fullmatch(GUESSES, header_key(name))]


def _ordinary(title: str, content: bytes, source: Source) -> GivenSheet:
    try:
        sheet = read_label_sheet(content, title)
    except InputError as error:
        if source.medium.in_sequence and stem_that_fits(title, NameIndex(source.names)):
            raise InputError(sentences(error, AUDACITY_FORM)) from error
        raise
    if any(is_birdnet_header(table.sheet.header) for table in sheet.tables):
        raise birdnet_refusal(title)
    if any(map(_guess_columns, sheet.tables)) and not targets_in(sheet):
        raise birdnet_refusal(title)
    if len(sheet.tables) == 1 and (turned := upright_points(sheet.tables[0], source)):
        return GivenSheet(title=title, content=turned, notes=("Points on rotated photos were turned with them.",))
    return GivenSheet(title=title, content=content)


def is_loose_table(title: str, content: bytes, source: Source) -> bool:
    if len(content) > limits.MARKED_BYTES and has_headers(content, ["File Offset (s)"]):
        return False  # it names its files, so it can be read in columns like any large sheet
    return source.medium.in_sequence and is_marked_table(content, title) and not is_birdnet_results(content, title)


def sheets_from(given: Iterable[Given], source: Source) -> list[GivenSheet]:
    """In the order given. The loose tables make one sheet together, which comes last."""
    sheets = []
    loose: dict[str, bytes] = {}
    for name, content in given:
        title = (path := PurePosixPath(name)).name
        if not isinstance(content, bytes):
            sheets += _in_collection(path, content, source)
        elif title.casefold().endswith(".zip"):
            sheets += _in_collection(path, texts_in_zip(content, title, TEXT_SUFFIXES), source)
        elif is_birdnet_results(content, title):
            raise birdnet_refusal(title)
        elif not is_loose_table(title, content, source):
            sheets.append(_ordinary(title, content, source))
        elif loose.setdefault(name, content) != content:
            raise InputError(f"Two tables are called {title}. Give the folder or ZIP that holds them both.")
    if loose:
        first, *others = (PurePosixPath(name).name for name in sorted(loose))
        title = f"{first.partition('.')[0]} to {others[-1].partition('.')[0]}" if others else first
        sheets.append(marked_sheet(title, dict(sorted(loose.items())), source))
    return sheets
