"""Taking in a table of checks that was filled in elsewhere."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmil_core.bags import UNKNOWN
from gmil_core.errors import InputError, count_of
from gmil_core.formats.cells import Sheet, is_unknown
from gmil_core.labels.checks.check_rows import Checks, RowProblems, numbered_answers, read_checks
from gmil_core.labels.checks.extents import outside_test
from gmil_core.labels.checks.verdict_sheet import has_verdicts, is_log, logged_verdicts, read_verdict_sheet
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.sheets.species_names import name_key
from gmil_core.labels.sheets.targets import names_a_species
from gmil_core.labels.statements import DrawnPlace, DrawnSample, MeasuringAnswer, SpeciesStatement, TypedLabel, Verdict
from gmil_core.labels.verdicts import NO, WORDS, YES, spot_of
from gmil_core.media.audio.reading.lengths import length_of
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.media.sources.file_names import NameIndex
from gmil_core.media.sources.source import Source
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import scan_files
from gmil_core.project.labelling.proposed import list_confirmed, proposed
from gmil_core.project.models.runs import Run, load_run
from gmil_core.project.species import Species, species_names


def _by_species_and_reviewer(sheet: Sheet) -> dict[tuple[str, str], Sheet]:
    """A table that names no reviewer stands for one."""
    species = sheet.column("species")
    reviewer = sheet.column("reviewer", "checked by", "observer")
    rows = defaultdict(list)
    for row in sheet.rows:
        name = "" if species is None or not names_a_species(row[1][species] or "label") else row[1][species]
        rows[name, ("" if reviewer is None or is_log(sheet) else row[1][reviewer]) or sheet.title].append(row)
    return {key: replace(sheet, rows=own) for key, own in rows.items()}


def _placed(checks: Checks, source: Source, files: FileIndex) -> Iterator[SpeciesStatement]:
    for (name, place), answer in checks.placed.items():
        file = files.ref(name)
        if source.medium.in_sequence:
            spot = SegmentPlace(STRETCH, (*place, 0.0, length_of(source.paths[name]).rate / 2))
            yield Verdict(species=0, file=file, place=spot, answer=answer)
        else:
            yield TypedLabel(species=0, file=file, text=WORDS[answer], within=place)


def _numbered(checks: Checks, run: Run | None, files: FileIndex, problems: RowProblems) -> Iterator[Verdict]:
    if not checks.numbered:
        return
    if run is None:
        raise InputError(f"{checks.title} has checks on segments, and the files have not been cut. Train first.")
    answers = numbered_answers(checks, run.segments, problems).answers
    for row in np.flatnonzero(answers != UNKNOWN).tolist():
        file = files.ref(run.segments.names[run.segments.file_of(row)])
        yield Verdict(species=0, file=file, place=run.segments.place_of(row), answer=int(answers[row]))


def _drawn(checks: Checks, files: FileIndex) -> Iterator[SpeciesStatement]:
    for sample in {check.sample for check in checks.measuring}:
        own = sorted((check for check in checks.measuring if check.sample == sample), key=lambda check: check.draw)
        if [check.draw for check in own] != list(range(1, sample.size + 1)):
            raise InputError(f"{checks.title} lacks some rows of its measuring sample. Give the table back whole.")
        places = tuple(DrawnPlace(files.ref(each.file), tuple(map(float, each.place)), each.weight) for each in own)
        yield DrawnSample(species=0, name=sample.name, places=places)
        for check in (each for each in own if each.answer != UNKNOWN):
            yield MeasuringAnswer(species=0, sample=sample.name, draw=check.draw, answer=check.answer)


def import_checks(beside: Species, title: str, content: bytes, progress: Progress = silent) -> str:
    """Rows with no species are about the one that is open. All are saved or none. Returns what happened."""
    project = beside.project
    sheet = read_verdict_sheet(content, title, [each.target for each in Species.all_of(project)])
    if not has_verdicts(sheet):
        raise InputError(f"{title} has no verdicts. Write 1 or 0 in its 'verdict' column.")
    inventory = scan_files(project, progress)
    source = inventory.source
    files = inventory.index
    names = NameIndex(source.names)
    why_outside = outside_test(source, source.medium)
    problems = RowProblems()
    read: dict[tuple[str, str], list[SpeciesStatement]] = {}
    answers = sheet.require("verdict", "answer")
    for (name, who), own in _by_species_and_reviewer(sheet).items():
        if all(is_unknown(cells[answers]) for _, cells in own.rows):
            continue
        if is_log(own):
            logged = logged_verdicts(own, files, source.medium)
            read[name, who] = list({spot_of(each.file, each.place): each for each in logged}.values())
            continue
        checks = read_checks(own, names, source.medium, why_outside, problems)
        run = load_run(Species.named(project, name) or beside)
        placed = _placed(checks, source, files)
        read[name, who] = [*placed, *_numbered(checks, run, files, problems), *_drawn(checks, files)]
    problems.refuse_any()

    opinions = project.ledger.opinions
    batch = secrets.token_hex(8)
    fresh: list[SpeciesStatement] = []
    for (name, who), statements in read.items():
        known = {name_key(own): own for own in species_names(project).values()}
        species = proposed(beside, known.get(name_key(name), name), who) if name else beside
        for each in (replace(said, species=species.id, who=said.who or who) for said in statements):
            if not isinstance(each, Verdict):
                fresh.append(each)
            elif not opinions.has(each) and (each.answer in (YES, NO) or is_log(sheet)):
                fresh.append(replace(each, batch=batch, blind=True))
    project.record(fresh)
    list_confirmed(project)
    count = sum(not isinstance(each, DrawnSample) for each in fresh)
    said = f"{title} added {count_of(count, 'check')}."
    if disputed := len(project.ledger.opinions.disputed):
        said += f" People disagree on {count_of(disputed, 'place')}, which count as unsure until you decide on Review."
    return said
