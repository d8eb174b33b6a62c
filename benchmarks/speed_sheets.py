"""Time and memory to read a label sheet near the size limit, beside pandas reading the same file as text.

python -m benchmarks.speed_sheets [SHAPE...]
"""

from __future__ import annotations

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from gmil_core.cli.options.sheets import add_labels
from gmil_core.cli.sheets import read_labels
from gmil_core.media.sources.source import Source

SIZE = 192 * 10**6
FILES = 20_000
SPECIES = 100


def _name(number: int) -> str:
    return f"site{number % 40:02d}/R{number:08d}.wav"


def _event(row: int) -> str:
    start = row // FILES * 4.5 + row % 97 / 100
    return f"{_name(row % FILES)},{start:.2f},{start + 1 + row % 7 / 4:.2f},species{row % 53}"


# The header, and the row of each number. Of the first two, only the first rows name a file that is there.
SHAPES: dict[str, tuple[str, Callable[[int], str]]] = {
    "plain": ("file,species1", lambda row: f"{_name(row)},{'yes' if row % 3 else 'no'}"),
    "wide": (
        ",".join(["file", *(f"species{number}" for number in range(SPECIES))]),
        lambda row: _name(row) + f",{row % 2},0" * (SPECIES // 2),
    ),
    "long": ("file,species,count", lambda row: f"{_name(row % FILES)},species{row // FILES},{row % 3}"),
    "events": ("file,onset,offset,species", _event),
    "clips": (
        "file,start_s,end_s,species1",
        lambda row: f"{_name(row % FILES)},{row // FILES * 3},{row // FILES * 3 + 3},{row % 7 // 6}",
    ),
}


def _write(path: Path, shape: str) -> int:
    header, row_of = SHAPES[shape]
    rows = 0
    with path.open("wb") as sheet:
        sheet.write(f"{header}\n".encode())
        while sheet.tell() < SIZE:
            sheet.write("".join(f"{row_of(row)}\n" for row in range(rows, rows + 1000)).encode())
            rows += 1000
    return rows


def _ours(path: Path) -> None:
    add_labels(parser := argparse.ArgumentParser())
    arguments = parser.parse_args(["--labels", str(path), "--target", "species1", "--unlisted", "unknown"])
    read_labels(arguments, Source("files", {name: Path(name) for name in map(_name, range(FILES))}))


def _pandas(path: Path) -> None:
    pd.read_csv(path, dtype=str)


def _measured(read: Callable[[Path], None], path: Path) -> tuple[float, float]:
    """Processor seconds, and the process's peak in GB."""
    start = time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, peak / 1e9


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.csv")
        for shape in sys.argv[1:] or SHAPES:
            rows = _write(path, shape)
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                (seconds, peak), (peer, _) = (pool.submit(_measured, read, path).result() for read in (_ours, _pandas))
            print(f"{shape}: {rows:,} rows, {seconds:.1f} s ({seconds / peer:.1f} times pandas), {peak:.2f} GB")


if __name__ == "__main__":
    main()
