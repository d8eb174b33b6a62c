"""Stretches in which BirdNET heard something, matched to a survey's files and species, for a person to check."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError, UnusableFileError, count_of, name_some
from gmil_core.labels.checks.birdnet_results import NAMES, BirdnetResults
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheets.file_matching import look_up
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.labels.verdicts import NO, YES, latest_by_stretch
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.sources.file_names import has_media_suffix
from gmil_core.media.sources.headers import cannot_open
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.report import Report

STRETCH = ["file", "start_s", "end_s"]


def check_audible(source: Source) -> None:
    if not source.medium.in_sequence:
        raise InputError(f"BirdNET's results are about recordings, and {source.title} holds none.")


def files_meant(
    results: BirdnetResults, files: FileIndex, earlier: Mapping[str, FileRef]
) -> tuple[dict[str, FileRef], dict[str, str]]:
    """For the names in the results, and why some could mean several. A file that was meant ``earlier`` still is."""
    present = {typed: file for typed, file in earlier.items() if files.find(file)}
    found: dict[str, FileRef] = {}
    doubts: dict[str, str] = {}
    # Apart, as one form names a recording by its path, and another by the table's own name.
    for is_path in (True, False):
        typed = [each for each in results.table.recording.unique() if has_media_suffix(each) == is_path]
        own, unclear = look_up(dict.fromkeys(typed, results.title), files, present, {})
        found |= own
        doubts |= unclear
    return found, doubts


def none_matches(results: BirdnetResults, doubts: Mapping[str, str], source: Source) -> InputError:
    return InputError(
        next(iter(doubts.values()), "")
        or f"{results.title} is about {name_some(results.table.recording.unique(), 2)}, but the files here are called "
        f"{name_some(source.names, 2)}. Give results for these files, in folders named as theirs are."
    )


@dataclass(frozen=True, eq=False)
class Candidates:
    """Of one species or several, most confident first. ``extents`` has each file's duration and sample rate."""

    table: pd.DataFrame
    extents: Mapping[str, tuple[float, float]]
    report: Report

    def answers(self, verdicts: Sequence[Verdict], files: FileIndex) -> Array:
        said = latest_by_stretch(verdicts, files)
        stretches = self.table[STRETCH].itertuples(index=False, name=None)
        return np.array([said[each].answer if each in said else UNKNOWN for each in stretches], np.int8)

    def sheet(self, species: Mapping[str, str], answers: Array | None = None) -> pd.DataFrame:
        """To be filled in and read as verdicts. ``species`` has the user's own names for BirdNET's."""
        table = self.table
        answers = np.full(len(table), UNKNOWN, np.int8) if answers is None else answers
        return table[STRETCH].assign(
            species=[species.get(name, name) for name in table.common],
            scientific_name=table.scientific,
            confidence=table.confidence,
            verdict=pd.arrays.IntegerArray(answers, ~np.isin(answers, (YES, NO))),
        )


@dataclass(frozen=True, eq=False)
class Detections:
    """All that BirdNET heard in a survey's files, each once. ``unmatched`` has why other recordings are not here."""

    table: pd.DataFrame
    names: Mapping[str, Sequence[str]]  # by each common name, all that the results call that species
    scientific: Mapping[str, str]
    unmatched: Mapping[str, str]

    @classmethod
    def of(cls, every: Iterable[tuple[BirdnetResults, Mapping[str, FileRef]]], files: FileIndex) -> Detections:
        """Each of the results comes with the files that its names meant earlier."""
        tables = []
        names = defaultdict[str, list[str]](list)
        scientific_names: dict[str, str] = {}
        unmatched = {}
        for results, earlier in every:
            found, doubts = files_meant(results, files, earlier)
            table = results.table
            for typed in set(table.recording) - found.keys():
                unmatched[typed] = doubts.get(typed, "BirdNET's results name it, but there is no such file.")
            present = {typed: files.find(file) for typed, file in found.items()}
            table = table.assign(file=table.recording.astype(object).map(present)).dropna(subset="file")
            tables.append(table[[*STRETCH, "common", "confidence"]].astype({"common": object}))
            for common, scientific, code in table[[*NAMES]].drop_duplicates().itertuples(index=False):
                both = f"{scientific} {common}" if scientific else ""
                names[common] += filter(None, (common, scientific, code, both))
                scientific_names |= {common: scientific} if scientific else {}
        table = pd.concat(tables).sort_values(["confidence", *STRETCH, "common"], ascending=[False, *[True] * 4])
        table = table.drop_duplicates([*STRETCH, "common"], ignore_index=True)
        return cls(table, names, scientific_names, dict(sorted(unmatched.items())))

    @cached_property
    def counts(self) -> dict[str, int]:
        """By common name, the most often heard first."""
        return self.table.common.value_counts().sort_index().sort_values(ascending=False, kind="stable").to_dict()

    def called(self, *names: str) -> tuple[str, ...]:
        """The common names of what is known by any of these. Never a near one, which may be a related species."""
        keys = set(map(name_key, names))
        return tuple(common for common in self.counts if not keys.isdisjoint(map(name_key, self.names[common])))

    @property
    def unmatched_in_words(self) -> str:
        if not self.unmatched:
            return ""
        return (
            f"Not used: the results for {count_of(len(self.unmatched), 'recording')} ({name_some(self.unmatched)}). "
            f"{next(iter(self.unmatched.values()))}"
        )

    def candidates(self, species: Collection[str], source: Source) -> Candidates:
        """For these common names. It opens the header of each file that has any."""
        table = self.table[self.table.common.isin(species)]
        report = Report()
        extents = {}
        for name in table.file.unique():
            try:
                recording = Recording(source.paths[name])
            except (UnusableFileError, OSError) as error:
                report.skip(name, str(cannot_open(error) if isinstance(error, OSError) else error))
            else:
                report.use(name)
                extents[name] = (recording.duration_s, float(recording.rate))
        table = table[table.file.isin(extents.keys())]
        slowed = table.file.map({name: expansion_or_one(source.paths[name]) for name in extents}).astype(float)
        table = table.assign(
            start_s=(table.start_s / slowed).round(6),
            end_s=(table.end_s / slowed).round(6),
            scientific=[self.scientific.get(name, "") for name in table.common],
        )
        late = table.start_s >= table.file.map({name: extent[0] for name, extent in extents.items()}).astype(float)
        for name, count in table.file[late].value_counts().items():
            report.warn(name, f"Left out: {count_of(count, 'candidate')} after its end. Are they another recording's?")
        return Candidates(table[~late].reset_index(drop=True), extents, report)
