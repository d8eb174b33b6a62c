"""From `--verdicts` to each species' checks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.cli.console import say
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import Sheet, read_bytes
from gmil_core.labels.agreement import kappa
from gmil_core.labels.checks.check_rows import Checks, RowProblems, is_measuring, numbered_answers, read_checks
from gmil_core.labels.checks.class_points import CLASS
from gmil_core.labels.checks.extents import outside_test
from gmil_core.labels.checks.measuring import MeasuringCheck, Sample
from gmil_core.labels.checks.verdict_sheet import (
    has_verdicts,
    is_log,
    lists_places,
    logged_verdicts,
    other_species_in,
    read_verdict_sheet,
    rows_for,
    rows_naming,
    species_answered,
)
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.sheets.targets import names_a_species
from gmil_core.labels.statements import Verdict
from gmil_core.labels.text import NO, YES
from gmil_core.labels.verdicts import answer_segments, latest_by_stretch
from gmil_core.media.medium import Medium, Segments
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.training.spec import verdicts_by_file

LABELS = {1: YES, 0: NO}


def _index(reader: SurveyReader) -> FileIndex:
    return FileIndex({name: reader.contents.get(name, "") for name in (*reader.report.statuses, *reader.paths)})


def _logged(sheet: Sheet, reader: SurveyReader) -> list[Verdict]:
    return logged_verdicts(sheet, _index(reader), reader.extractor.settings.medium)


def _read(paths: Sequence[Path], classes: Sequence[str] = ()) -> list[Sheet]:
    return [read_verdict_sheet(read_bytes(path), path.name, classes) for path in paths]


def species_checked(paths: Sequence[Path]) -> list[str]:
    """A misspelt class among random points must not pass for another species."""
    return [
        name
        for sheet in _read(paths)
        if not (sheet.column(CLASS) is not None and is_measuring(sheet))
        for name in species_answered(sheet)
    ]


def _say_unused(sheets: Sequence[Sheet], rows: Mapping[str, Sequence[Sheet]]) -> None:
    """``rows`` has each target's share of every sheet."""
    targets = list(rows)
    for at, sheet in enumerate(sheets):
        if not has_verdicts(sheet):
            say(f"{sheet.title} has no verdicts, so it changes nothing. Write 1 or 0 in its 'verdict' column.")
        strange = set.intersection(*(set(other_species_in(sheet, target)) for target in targets))
        if lists_places(sheet):
            used = {number for own in rows.values() for number, _ in own[at].rows}
            if unused := species_answered(replace(sheet, rows=[row for row in sheet.rows if row[0] not in used])):
                say(f"Not used in {sheet.title}: the verdicts on {name_some(unused)}, as no target has that name.")
            on_trust = used and not any(rows_naming(sheet, target) for target in targets)
            strange = set(species_answered(sheet) if on_trust else ())
        if strange and names_a_species(targets[0]):
            say(
                f"Check that {sheet.title} is the right file: it names {name_some(sorted(strange))}, "
                f"and the target is {name_some(targets)}."
            )


class VerdictSheets:
    """Where two speak of one place, the later counts. A log waits for the files' digests; the rest is read at once."""

    def __init__(self, paths: Sequence[Path], targets: Sequence[str], source: Source, medium: Medium) -> None:
        sheets = _read(paths, targets if len(targets) > 1 else ())
        rows = {each: [rows_for(sheet, each, alone=len(targets) == 1) for sheet in sheets] for each in targets}
        names = NameIndex([*source.names, *source.passed_over] if sheets else ())
        why_outside = outside_test(source, medium)
        problems = RowProblems()

        def read(sheet: Sheet) -> Sheet | Checks:
            if is_log(sheet):
                return sheet
            checks = read_checks(sheet, names, medium, why_outside, problems)
            if ready := source.precomputed():
                numbered_answers(checks, ready.segments, problems)
            return checks

        self._said = {target: list(map(read, own)) for target, own in rows.items()}
        self._medium = medium
        problems.refuse_any()
        _say_unused(sheets, rows)
        self._say_agreement(sheets, FileIndex(dict.fromkeys(source.names, "")))

    def _answers(self, said: Sheet | Checks, files: FileIndex) -> dict[tuple[str, str], int]:
        """By file and place, in words."""
        if isinstance(said, Checks):
            answers = {
                (name, f"at {place[0]:g}, {place[1]:g}"): answer for (name, place), answer in said.placed.items()
            }
            answers |= {(each.file, f"segment {each.segment}"): each.answer for each in said.numbered}
            return answers | {
                (each.file, f"at {each.place[0]:g}, {each.place[1]:g}"): each.answer for each in said.measuring
            }
        answers = {}
        with suppress(InputError):  # it is read again when the files' digests are known
            for each in logged_verdicts(said, files, self._medium):
                box = each.place.box
                where = f"at {box[0]:g}, {box[1]:g}" if each.place.is_stretch else f"segment {each.place.number}"
                answers[each.file.name, where] = each.answer
        return answers

    def _say_agreement(self, sheets: Sequence[Sheet], files: FileIndex) -> None:
        answers = [
            {
                (target, *place): answer
                for target, own in self._said.items()
                for place, answer in self._answers(own[at], files).items()
                if answer in LABELS
            }
            for at in range(len(sheets) if len(sheets) > 1 else 0)
        ]
        for (one, first), (other, second) in combinations(zip(sheets, answers, strict=False), 2):
            if not (both := sorted(first.keys() & second.keys())):
                continue
            differing = [f"{key[1]} {key[2]}" for key in both if first[key] != second[key]]
            agreement = kappa([first[key] for key in both], [second[key] for key in both])
            said = f"{one.title} and {other.title} share {count_of(len(both), 'place')}"
            said += f", and disagree on {len(differing):,}"
            said += "." if np.isnan(agreement) else f" (kappa {agreement:.2f})."
            if differing:
                say(f"{said} The later table counts. To decide otherwise, correct it at {name_some(differing, 10)}.")
            elif len(both) < min(len(first), len(second)):  # else one table only continues the other
                say(said)

    def speak_of(self, target: str) -> bool:
        """Whether there are checks to learn from."""
        own = self._said[target]
        return any(each.numbered or each.placed if isinstance(each, Checks) else has_verdicts(each) for each in own)

    def files(self, reader: SurveyReader) -> set[str]:
        """Those with checks to learn from."""
        index = _index(reader)
        names = set[str]()
        for each in (each for own in self._said.values() for each in own):
            if isinstance(each, Checks):
                names.update((check.file for check in each.numbered), (name for name, _ in each.placed))
            else:
                names.update(filter(None, (index.find(verdict.file) for verdict in _logged(each, reader))))
        return names

    def with_stretches(self, said: Labelling, target: str, files: SurveyReader | FileIndex) -> Labelling:
        """A verdict on a stretch or a point is that place's label."""
        index = files if isinstance(files, FileIndex) else _index(files)
        within = dict(said.within)
        for each in self._said[target]:
            if isinstance(each, Checks):
                answers = each.placed
            else:
                latest = latest_by_stretch(logged_verdicts(each, index, self._medium), index)
                answers = {(name, (start, end)): verdict.answer for (name, start, end), verdict in latest.items()}
            within |= {place: LABELS[answer] for place, answer in answers.items() if answer in LABELS}
        return replace(said, within=within)

    def on(self, segments: Segments, target: str, reader: SurveyReader) -> dict[str, Array]:
        """``segments`` include those of all the usable ``files``."""
        verdicts = no_verdicts(segments)
        problems = RowProblems()
        for each in self._said[target]:
            if isinstance(each, Checks):
                found = numbered_answers(each, segments, problems)
            else:
                found = answer_segments(segments, _index(reader), _logged(each, reader))
            verdicts = np.where(found.verdicts == UNKNOWN, verdicts, found.verdicts)
            if found.set_aside:
                unused = count_of(found.set_aside, "verdict")
                say(f"Not used: {unused} on skipped or changed files, or from another cut.")
        problems.refuse_any()
        return verdicts_by_file(segments, verdicts)

    def measuring(self, target: str) -> list[MeasuringCheck]:
        """Copies of one table add up, so that several people can share it."""
        latest: dict[tuple[Sample, int], MeasuringCheck] = {}
        for check in (check for each in self._said[target] if isinstance(each, Checks) for check in each.measuring):
            if check.answer != UNKNOWN or (check.sample, check.draw) not in latest:
                latest[check.sample, check.draw] = check
        return list(latest.values())
