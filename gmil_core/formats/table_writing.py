"""Tables as CSV that pandas, R and spreadsheets read as it is, or as Parquet."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from gmil_core.formats.cells import guard

PARTS_PER_GROUP = 50


def one_line(text: str) -> str:
    """For a tab-separated format that has no quoting."""
    return guard(" ".join(text.replace('"', "'").split()))


def csv_bytes(table: pd.DataFrame, *, header: bool = True, missing: str = "") -> bytes:
    safe = table.rename(columns=lambda name: guard(str(name)))
    for name in safe.columns:
        if not pd.api.types.is_numeric_dtype(safe[name]):
            texts = {value: guard(value) for value in safe[name].unique() if isinstance(value, str)}
            safe[name] = safe[name].replace({text: guarded for text, guarded in texts.items() if text != guarded})
    return safe.to_csv(index=False, header=header, na_rep=missing, lineterminator="\n").encode("utf-8")


@contextmanager
def table_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], object]]:
    """Write a table in parts: as Parquet if the name ends so, else as CSV."""
    with path.open("wb") as stream:
        if path.suffix.lower() != ".parquet":
            yield lambda part: stream.write(csv_bytes(part, header=not stream.tell()))
            return
        import pyarrow as pa
        import pyarrow.parquet as pq

        writer = None
        empty = None
        pending = list[pd.DataFrame]()

        def flush() -> None:
            nonlocal writer
            table = pa.Table.from_pandas(pd.concat(pending), preserve_index=False)
            writer = writer or pq.ParquetWriter(stream, table.schema)
            writer.write_table(table.cast(writer.schema))
            pending.clear()

        def write(part: pd.DataFrame) -> None:
            nonlocal empty
            if part.empty:  # its columns have no types to go by
                empty = part
                return
            pending.append(part)
            if len(pending) >= PARTS_PER_GROUP:
                flush()

        try:
            yield write
            if not pending and not writer and empty is not None:
                pending.append(empty)
            if pending:
                flush()
        finally:
            if writer:
                writer.close()
