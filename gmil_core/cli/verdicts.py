"""From `--verdicts` to each species' checked segments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gmil_core.bags import UNKNOWN, Array
from gmil_core.cli.console import say
from gmil_core.errors import count_of, name_some
from gmil_core.formats.cells import Sheet, read_bytes
from gmil_core.labels.for_model import no_verdicts
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.sheet import names_a_species
from gmil_core.labels.verdict_sheet import (
    answers_from_sheet,
    files_with_verdicts,
    has_verdicts,
    lists_stretches,
    other_species_in,
    read_verdict_sheet,
    rows_for,
    rows_naming,
    species_answered,
    stretches_from_sheet,
)
from gmil_core.media.segments import Segments
from gmil_core.pipeline.survey import SurveyReader
from gmil_core.pipeline.training import verdicts_by_file


def _index(reader: SurveyReader) -> FileIndex:
    return FileIndex({name: reader.contents.get(name, "") for name in (*reader.report.statuses, *reader.paths)})


def _read(paths: Sequence[Path]) -> list[Sheet]:
    return [read_verdict_sheet(read_bytes(path), path.name) for path in paths]


def species_checked(paths: Sequence[Path]) -> list[str]:
    return [name for sheet in _read(paths) for name in species_answered(sheet)]


class VerdictSheets:
    """Where two speak of one segment, the later counts."""

    def __init__(self, paths: Sequence[Path], targets: Sequence[str]) -> None:
        sheets = _read(paths)
        self._rows = {each: [rows_for(sheet, each, alone=len(targets) == 1) for sheet in sheets] for each in targets}
        for at, sheet in enumerate(sheets):
            if not has_verdicts(sheet):
                say(f"{sheet.title} has no verdicts, so it changes nothing. Write 1 or 0 in its 'verdict' column.")
            strange = set.intersection(*(set(other_species_in(sheet, target)) for target in targets))
            if lists_stretches(sheet):
                used = {number for own in self._rows.values() for number, _ in own[at].rows}
                if unused := species_answered(replace(sheet, rows=[row for row in sheet.rows if row[0] not in used])):
                    say(f"Not used in {sheet.title}: the verdicts on {name_some(unused)}, as no target has that name.")
                on_trust = used and not any(rows_naming(sheet, target) for target in targets)
                strange = set(species_answered(sheet) if on_trust else ())
            if strange and names_a_species(targets[0]):
                say(
                    f"Check that {sheet.title} is the right file: it names {name_some(sorted(strange))}, "
                    f"and the target is {name_some(targets)}."
                )

    def speak_of(self, target: str) -> bool:
        return any(map(has_verdicts, self._rows[target]))

    def files(self, reader: SurveyReader) -> set[str]:
        index = _index(reader)
        medium = reader.extractor.settings.medium
        sheets = (sheet for own in self._rows.values() for sheet in own)
        return {name for sheet in sheets for name in files_with_verdicts(sheet, index, medium)}

    def with_stretches(self, said: Labelling, target: str, reader: SurveyReader) -> Labelling:
        """A verdict on a stretch is that stretch's label."""
        within = dict(said.within)
        for sheet in self._rows[target]:
            within |= stretches_from_sheet(sheet, _index(reader), reader.extractor.settings.medium)
        return replace(said, within=within)

    def on(self, segments: Segments, target: str, reader: SurveyReader) -> dict[str, Array]:
        """``segments`` include those of all the usable ``files``."""
        verdicts = no_verdicts(segments)
        for sheet in self._rows[target]:
            found = answers_from_sheet(sheet, segments, _index(reader))
            verdicts = np.where(found.verdicts == UNKNOWN, verdicts, found.verdicts)
            if found.set_aside:
                unused = count_of(found.set_aside, "verdict")
                say(f"Not used: {unused} on skipped or changed files, or from another cut.")
        return verdicts_by_file(segments, verdicts)
