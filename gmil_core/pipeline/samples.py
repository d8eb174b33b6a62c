"""The simulated samples that ship with the program."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from gmil_core.disk import app_root
from gmil_core.errors import InputError


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    target: str
    truth: str  # a file or folder beside its files, or a column of its table
    threshold: int | None  # of the rule that made its labels, where its project should be told
    sweep_to: int  # a threshold high enough to change its labels, for the experiment
    table: str | None = None  # of features, in place of files

    @property
    def folder(self) -> Path:
        return app_root() / "sample_data" / self.name

    def write(self, folder: Path) -> None:
        """Copy it, refusing to replace anything that differs."""
        for original in sorted(self.folder.rglob("*.*")):
            copy = folder / original.relative_to(self.folder)
            if copy.exists() and (copy.is_dir() or copy.read_bytes() != original.read_bytes()):
                raise InputError(f"{copy} exists and would be overwritten. Name a new folder for the sample.")
        shutil.copytree(self.folder, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


SAMPLES = {
    "birds": Sample("birds", "Simulated bird survey", "trilling warbler", "truth.csv", None, 10),
    "forest": Sample("forest", "Simulated forest photos", "tree", "truth", 11, 11),
    "frogs": Sample("frogs", "Simulated frog choruses", "reed frog", "class", None, 5, "calls.csv"),
}
