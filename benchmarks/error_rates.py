"""Stated error rates beside those on new files. `python -m benchmarks.error_rates DATA clips|minutes|mosquito`."""

from __future__ import annotations

import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.minutes import write_minutes
from benchmarks.tasks import SPECIES
from gmil_core.cli import main as gmil
from gmil_core.pipeline.model_file import read_models

RULES = (1, 2, 3, 5)


def marks_of_files(audio: Path, present: pd.DataFrame, new: pd.Index, folder: Path) -> Iterator[pd.DataFrame]:
    """Held out in training, and then in the ``new`` files, which training never read."""
    for name in present.index:
        (side := folder / ("new" if name in new else "old")).mkdir(exist_ok=True)
        shutil.copy(audio / name, side)
    present.drop(new).astype(int).to_csv(sheet := folder / "labels.csv")
    model = folder / "model.gmil"
    for command in (
        ["annotate", folder / "old", "--labels", sheet, "--all-targets", "--model-out", model],
        ["predict", model, folder / "new", "--files", folder / "files.csv"],
    ):
        if gmil([*map(str, command), "--out", str(folder / "out.csv"), "--jobs", "1"]):
            raise SystemExit(2)
    files = pd.read_csv(folder / "files.csv")
    for saved in read_models(model.read_bytes(), model.name):
        if held_out := saved.held_out:
            own = files[files.species == saved.target]
            for kind, yes, marks in (
                ("stated", held_out.present, held_out.marks(saved.cutoff)),
                ("new", present[saved.target][own.file].to_numpy(), own.marked.to_numpy()),
            ):
                yield pd.DataFrame({"species": saved.target, "kind": kind, "present": yes, "marks": marks})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", choices=["clips", "minutes", "mosquito"])
    parser.add_argument("--rounds", type=int, choices=[1, 2, 3], default=3, help="each leaves out another third")
    options = parser.parse_args()
    found: list[pd.DataFrame] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.data / {"clips": "nips4b"}.get(options.suite, options.suite)
        if options.suite == "minutes":
            write_minutes(options.data, folder := Path(scratch))
        names = pd.Index(sorted(path.name for path in (folder / "audio").iterdir()), name="file")
        calls = pd.read_csv(folder / "events.csv")
        present = pd.crosstab(calls.file, calls.species).reindex(names, fill_value=0) > 0
        present = present if options.suite == "mosquito" else present[SPECIES.split(",")]
        for third in range(options.rounds):
            found += marks_of_files(folder / "audio", present, names[third::3], Path(tempfile.mkdtemp(dir=scratch)))
    files = pd.concat(found, ignore_index=True)
    flagged = pd.DataFrame({f"{least}+ marks": files.marks >= least for least in RULES})
    for keys in ([files.species], []):
        groups = flagged.groupby([*keys, files.present.map({True: "hits", False: "false alarms"}), files.kind])
        print(groups.mean().round(3).assign(files=groups.size()).to_string())


if __name__ == "__main__":
    main()
