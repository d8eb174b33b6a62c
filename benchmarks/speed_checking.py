"""From a page's last answer to the next page, beside a full training: `python -m benchmarks.speed_checking DATA`.

Describing 100 hours would take long, so the surveys are stand-ins: each file is a tiny one whose entry in the feature
cache holds a minute. There are two hours of such entries, made from real minutes with a little noise, and larger
surveys reuse them. So a training here starts from cached features, and a page is timed without its pictures.
"""

from __future__ import annotations

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from benchmarks.minutes import write_minutes
from gmil_core.disk import content_digest
from gmil_core.labels.statements import FileRef
from gmil_core.media.cache import FeatureCache, store_segments
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.pipeline.checking.check_places import TeachingCheck, teaching_checks
from gmil_core.project.checking.verdicts import ShownAnswer, record_shown
from gmil_core.project.files.changes import read_in_place
from gmil_core.project.files.extractors import keep_extractor
from gmil_core.project.jobs import stop_quiet_jobs
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.models.learning import catch_up, keep_up, rescored_pool
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from gmil_core.project.project import Project
from gmil_core.project.species import Species

HOURS = (10, 100)
DISTINCT = 120  # minutes, which are also the labelled ones
NOISE = 0.1  # of each feature's spread
PAGE = 12
PAGES = 8
BUSY_PAGES = 3
CUT = CutSettings("windows")


@dataclass(frozen=True)
class Minutes:
    """Cache entries, and the calls of one species in each."""

    extractor: Extractor
    entries: list[Path]
    calls: list[pd.DataFrame]

    @classmethod
    def of(cls, data: Path, folder: Path) -> Minutes:
        events = pd.read_csv(write_minutes(data, folder)).query("species != 'Unknown'")
        calls = events[events.species == events.groupby("species").file.nunique().idxmax()]
        paths = sorted((folder / "audio").iterdir())
        extractor = FeatureCache(folder / "cache").learn(CUT, {content_digest(path): path for path in paths})
        real = [extractor.describe(path) for path in paths]
        rng = np.random.default_rng(0)
        entries = [folder / f"{number}.npz" for number in range(DISTINCT)]
        for number, entry in enumerate(entries):
            features = (file := real[number % len(real)]).features
            noise = NOISE * features.std(axis=0) * rng.standard_normal(features.shape, np.float32)
            store_segments(entry, replace(file, features=features + noise))
        return cls(extractor, entries, [calls[calls.file == paths[each % len(paths)].name] for each in range(DISTINCT)])

    def holds(self, check: TeachingCheck) -> bool:
        calls = self.calls[int(Path(check.file).stem) % DISTINCT]
        return bool(((calls.start_s < check.place[1]) & (calls.end_s > check.place[0])).any())

    def project(self, hours: int) -> tuple[Project, dict[str, str]]:
        """With its files' digests."""
        project = Project.create(f"{hours} hours")
        (files := project.folder / "stand-ins").mkdir()
        (cached := project.cache.folder / self.extractor.key).mkdir(parents=True)
        digests = {}
        for number in range(60 * hours):
            soundfile.write(path := files / f"{number:05d}.wav", np.full(100, number, np.int16), 44_100)
            digests[path.name] = content_digest(path)
            (cached / f"{digests[path.name][:32]}.npz").hardlink_to(self.entries[number % DISTINCT])
        read_in_place(project, files)
        keep_extractor(project, CUT, self.extractor, digests.values(), "")
        return project, digests


def timed(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start


def answer(species: Species, answers: Mapping[TeachingCheck, bool], digests: Mapping[str, str]) -> None:
    shown = [
        ShownAnswer(
            FileRef(each.file, digests[each.file]), SegmentPlace(STRETCH, (*each.place, 0, 22_050)), int(yes), 0
        )
        for each, yes in answers.items()
    ]
    record_shown(species, shown, str(species.project.ledger.next_id), "")


def measure(minutes: Minutes, hours: int, *, labelled: bool) -> dict[str, float]:
    project, digests = minutes.project(hours)
    (species,) = Species.all_of(project)
    if labelled:
        type_labels(
            species, {name: str(min(len(calls), 1)) for name, calls in zip(digests, minutes.calls, strict=False)}, ""
        )
    else:
        name, calls = next(each for each in zip(digests, minutes.calls, strict=False) if len(each[1]))
        answer(species, {TeachingCheck(name, tuple(calls[["start_s", "end_s"]].iloc[0].tolist()), 0): True}, digests)
    training = timed(lambda: train(species), time.process_time)
    catch_up(species)  # as opening the queue does
    run = load_run(species)
    assert run is not None
    everything = np.ones(len(run.segments.names), bool)
    page = teaching_checks(rescored_pool(species, run, everything), PAGE)

    def turn_page() -> None:
        answer(species, {each: minutes.holds(each) for each in page}, digests)
        page[:] = teaching_checks(rescored_pool(species, run, everything), PAGE)

    alone = statistics.median(timed(turn_page, time.process_time) for _ in range(PAGES))
    keep_up(species, pause_s=0)
    time.sleep(1)
    beside_the_job = statistics.median(timed(turn_page, time.perf_counter) for _ in range(BUSY_PAGES))
    stop_quiet_jobs(project.key)
    return {
        "training (CPU s)": training,
        "page (CPU s)": alone,
        "ratio": alone / training,
        "page beside the job (s)": beside_the_job,
    }


def main(data: Path, folder: Path) -> None:
    os.environ |= {"GMIL_HOME": str(folder / "home"), "GMIL_JOBS": "1"}
    minutes = Minutes.of(data, folder)
    for start, labelled in (("2 hours labelled", True), ("one example", False)):
        table = pd.DataFrame({f"{hours} h": measure(minutes, hours, labelled=labelled) for hours in HOURS})
        table["larger / smaller"] = table.iloc[:, -1] / table.iloc[:, 0]
        print(f"{start}\n{table.round(3)}\n", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
