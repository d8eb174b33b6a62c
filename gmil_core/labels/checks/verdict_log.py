"""Every verdict ever given as a table, and back again."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Sequence

import pandas as pd

from gmil_core.errors import InputError
from gmil_core.formats.cells import FILE_HEADERS, Sheet, to_number
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.labels.verdicts import WORDS
from gmil_core.media.medium import Medium
from gmil_core.media.segments import SegmentPlace
from gmil_core.media.sources.file_names import NameIndex

ANSWERS = {word: answer for answer, word in WORDS.items()}
COLUMNS_AFTER_PLACE = ["answer", "reviewer", "time", "segment", "outline", "content", "species", "note"]


def log_table(verdicts: Sequence[Verdict], files: FileIndex, medium: Medium, species: str) -> pd.DataFrame:
    """With each verdict's place at the time, and its file's name and content as they are now."""
    records = []
    for verdict in verdicts:
        file = files.ref(name) if (name := files.find(verdict.file)) else verdict.file
        records.append(
            {
                "file": file.name,
                **dict(zip(medium.place_columns, verdict.place.box, strict=False)),
                "answer": WORDS[verdict.answer],
                "reviewer": verdict.who,
                "time": verdict.when,
                "segment": verdict.place.number,
                "outline": base64.b64encode(verdict.place.outline or b"").decode(),
                "content": file.content and f"sha256:{file.content}",
                "species": species,
                "note": verdict.note,
            }
        )
    return pd.DataFrame(records, columns=["file", *medium.place_columns, *COLUMNS_AFTER_PLACE])


def _place(row: dict[str, str], medium: Medium, where: str) -> SegmentPlace:
    for name in medium.place_columns:
        if row[name] and to_number(row[name]) is None:
            raise InputError(
                f"{where}: {name} is '{row[name]}', which is not a plain number. Download the verdicts again."
            )
    box = tuple(value for name in medium.place_columns if (value := to_number(row[name])) is not None)
    number = to_number(row["segment"])
    if len(box) < len(medium.place_columns) or (number is None and not box):
        needed = ", ".join(medium.place_columns) or "segment"
        raise InputError(f"{where} does not say where its verdict is ({needed}). Download the verdicts again.")
    try:
        return SegmentPlace(int(number or 0), box, base64.b64decode(row["outline"], validate=True) or None)
    except (binascii.Error, ValueError) as error:
        raise InputError(f"{where} has a damaged outline. Download the verdicts again.") from error


def read_log(sheet: Sheet, files: FileIndex, medium: Medium) -> list[Verdict]:
    """Logs from format 1 end at `time`."""
    columns = {name: sheet.column(name) for name in (*medium.place_columns, *COLUMNS_AFTER_PLACE)}
    columns["file"] = sheet.require(*FILE_HEADERS)
    names = NameIndex(files.contents)
    verdicts = []
    for number, cells in sheet.rows:
        where = f"{sheet.title}, row {number}"
        row = {name: "" if column is None else cells[column] for name, column in columns.items()}
        if (answer := ANSWERS.get(row["answer"].casefold())) is None:
            raise InputError(f"{where}: '{row['answer']}' is not an answer. Write {', '.join(ANSWERS)}.")
        content = row["content"].casefold().removeprefix("sha256:")
        name = files.find(FileRef(row["file"], content)) or names.find(row["file"], where) or row["file"]
        place = _place(row, medium, where)
        file = FileRef(name, content)
        verdicts.append(
            Verdict(species=0, file=file, place=place, answer=answer, note=row["note"], who=row["reviewer"])
        )
    return verdicts
