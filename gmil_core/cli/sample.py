"""`gmil sample`."""

from __future__ import annotations

from argparse import Namespace

from gmil_core.cli.console import say
from gmil_core.pipeline.samples import SAMPLES


def run(arguments: Namespace) -> None:
    sample = SAMPLES[arguments.name]
    folder = arguments.folder
    sample.write(folder)
    say(f"Wrote the {sample.title.lower()} to {folder}. Its labels are for the {sample.target}. Next:")
    say(f'  gmil annotate "{folder / "files"}" --labels "{folder / "labels.csv"}" --out segments.csv')
