"""Tables as CSV that pandas, R and spreadsheets read as it is."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from gmil_core.disk import replacing
from gmil_core.formats.cells import guard


def csv_bytes(table: pd.DataFrame, *, header: bool = True, missing: str = "") -> bytes:
    safe = table.rename(columns=lambda name: guard(str(name)))
    for name in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[name]):
            texts = {value: guard(value) for value in safe[name].unique() if isinstance(value, str)}
            safe[name] = safe[name].replace({text: guarded for text, guarded in texts.items() if text != guarded})
    return safe.to_csv(index=False, header=header, na_rep=missing, lineterminator="\n").encode("utf-8")


def write_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_table(table: pd.DataFrame, path: Path, *, missing: str = "") -> None:
    write_bytes(csv_bytes(table, missing=missing), path)
