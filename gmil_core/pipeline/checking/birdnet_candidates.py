"""Stretches in which BirdNET heard something, matched to a survey's files and species, for a person to check."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gmil_core.bags import UNKNOWN, Array
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.labels.checks.birdnet_results import NAMES, BirdnetResults
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheets.file_matching import look_up
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.labels.verdicts import NO, YES, latest_by_stretch
from gmil_core.media.audio.reading.lengths import length_of
from gmil_core.media.sources.file_names import has_media_suffix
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
        typed = [each for each in results.recordings if has_media_suffix(each) == is_path]
        own, unclear = look_up(dict.fromkeys(typed, results.title), files, present, {})
        found |= own
        doubts |= unclear
    return found, doubts


def none_matches(results: BirdnetResults, doubts: Mapping[str, str], source: Source) -> InputError:
    return InputError(
        next(iter(doubts.values()), "")
        or f"{results.title} is about {name_some(results.recordings, 2)}, but the files here are called "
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
        return self.answers_from({place: verdict.answer for place, verdict in said.items()})

    def answers_from(self, said: Mapping[tuple[str, float, float], int]) -> Array:
        answers = np.full(len(self.table), UNKNOWN, np.int8)
        rows = np.flatnonzero(self.table.file.isin({name for name, _, _ in said}))
        stretches = self.table[STRETCH].iloc[rows].itertuples(index=False, name=None)
        answers[rows] = [said.get(each, UNKNOWN) for each in stretches]
        return answers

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


def _most_confident_first(table: pd.DataFrame) -> pd.DataFrame:
    ranked = table.sort_values(["confidence", *STRETCH, "common"], ascending=[False, *[True] * 4])
    return ranked.drop_duplicates([*STRETCH, "common"], ignore_index=True)


def searched_by(named: Collection[str], names: Iterable[str]) -> list[str]:
    """Results leave out a file in which nothing was heard, but BirdNET is run on whole folders."""
    folders = {name.rpartition("/")[0] for name in named}
    return [name for name in names if name.rpartition("/")[0] in folders]


@dataclass(frozen=True, eq=False)
class Detections:
    """All that BirdNET heard in a survey's files. ``unmatched`` has why other recordings are not here.

    There may be millions of rows, so they stay packed, each set with the file that each of its names means.
    """

    packed: Sequence[tuple[BirdnetResults, Mapping[str, str | None]]]
    counts: Mapping[str, int]  # by common name, the most often heard first
    names: Mapping[str, Sequence[str]]  # by each common name, all that the results call that species
    scientific: Mapping[str, str]
    unmatched: Mapping[str, str]

    @classmethod
    def of(cls, every: Iterable[tuple[BirdnetResults, Mapping[str, FileRef]]], files: FileIndex) -> Detections:
        """Each of the results comes with the files that its names meant earlier."""
        packed = []
        counts = Counter[str]()
        kinds: dict[tuple[str, str, str], None] = {}
        unmatched = {}
        for results, earlier in every:
            found, doubts = files_meant(results, files, earlier)
            for typed in set(results.recordings) - found.keys():
                unmatched[typed] = doubts.get(typed, "BirdNET's results name it, but there is no such file.")
            packed.append((results, {typed: files.find(file) for typed, file in found.items()}))
            for part in results.parts(["recording", *NAMES]):
                sizes = part[part.recording.isin(found.keys())].groupby([*NAMES], observed=True).size()
                kinds |= dict.fromkeys(sizes.index)
                counts.update(sizes.groupby("common", observed=True).sum().to_dict())
        names = defaultdict[str, list[str]](list)
        for common, scientific, code in kinds:
            names[common] += filter(None, (common, scientific, code, f"{scientific} {common}" if scientific else ""))
        most_first = dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))
        scientific_names = {common: scientific for common, scientific, _ in kinds if scientific}
        return cls(packed, most_first, names, scientific_names, dict(sorted(unmatched.items())))

    def _parts(self, species: Collection[str] | None = None) -> Iterator[pd.DataFrame]:
        for results, present in self.packed:
            for part in results.parts(["recording", *STRETCH[1:], "common", "confidence"], species):
                named = part.assign(
                    file=part.recording.astype(object).map(present.get), common=part.common.astype(object)
                )
                yield named[[*STRETCH, "common", "confidence"]].dropna(subset="file")

    @cached_property
    def named_files(self) -> set[str]:
        return {name for _, present in self.packed for name in present.values() if name}

    def best(self, site_of: Callable[[str], str], most: int) -> pd.DataFrame:
        """The ``most`` confident of each species at each `site`, each from another file, and how many were `heard`."""
        keys = ["common", "site"]
        sites = {name: site_of(name) for name in self.named_files}
        kept: list[pd.DataFrame] = []
        heard: list[pd.Series] = []
        for part in (each.assign(site=each.file.map(sites.get)) for each in self._parts()):
            heard = [pd.concat([*heard, part.groupby(keys).size()]).groupby(keys).sum()]
            ranked = _most_confident_first(pd.concat([*kept, part]))
            kept = [ranked.drop_duplicates(["common", "file"]).groupby(keys).head(most)]
        return kept[0].join(heard[0].rename("heard"), on=keys)

    def called(self, *names: str) -> tuple[str, ...]:
        """The common names of what is known by any of these. Never a near one, which may be a related species."""
        keys = set(map(name_key, names))
        return tuple(common for common, own in self._keys.items() if keys & own)

    @cached_property
    def _keys(self) -> dict[str, set[str]]:
        return {common: set(map(name_key, self.names[common])) for common in self.counts}

    @property
    def unmatched_in_words(self) -> str:
        if not self.unmatched:
            return ""
        return (
            f"Not used: the results for {count_of(len(self.unmatched), 'recording')} ({name_some(self.unmatched)}). "
            f"{next(iter(self.unmatched.values()))}"
        )

    def candidates(self, species: Collection[str], source: Source) -> Candidates:
        """For these common names."""
        return self.within_files(_most_confident_first(pd.concat(self._parts(species))), source)

    def within_files(self, table: pd.DataFrame, source: Source) -> Candidates:
        """With seconds as in life. It opens the header of each file that has any."""
        report = Report()
        lengths = {name: length_of(source.paths[name]) for name in table.file.unique()}
        for name, length in lengths.items():
            report.skip(name, length.fault) if length.fault else report.use(name)
        extents = {name: length[:2] for name, length in lengths.items() if not length.fault}
        table = table[table.file.isin(extents.keys())]
        slowed = table.file.map({name: lengths[name].slowed for name in extents}).astype(float)
        table = table.assign(
            start_s=(table.start_s / slowed).round(6),
            end_s=(table.end_s / slowed).round(6),
            scientific=table.common.map(defaultdict(str, self.scientific)),
        )
        late = table.start_s >= table.file.map({name: extent[0] for name, extent in extents.items()}).astype(float)
        for name, count in table.file[late].value_counts().items():
            report.warn(name, f"Left out: {count_of(count, 'candidate')} after its end. Are they another recording's?")
        return Candidates(table[~late].reset_index(drop=True), extents, report)
