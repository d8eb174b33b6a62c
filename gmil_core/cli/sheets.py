"""From `--labels` and its options to the files' labels."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from gmil_core.cli.console import PROBLEMS_SHOWN, say
from gmil_core.cli.verdicts import species_checked
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import spelling_key
from gmil_core.labels.folder_names import labels_from_folders, sheet_in_files
from gmil_core.labels.given_files import at_path, sheets_from
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.importers.importer import UNNAMED_TARGET
from gmil_core.labels.labelling import Labelling, derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet_account import account_of
from gmil_core.labels.sheet_outcome import check_new_sheet
from gmil_core.labels.sheets.first_reading import check_columns, settled
from gmil_core.labels.sheets.tables import LabelSheet, read_label_sheet
from gmil_core.labels.sheets.targets import (
    choose_target,
    is_unnamed,
    layouts_of,
    names_a_species,
    spelled_in,
    targets_in,
)
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.media.sources.source import Source

SPECIES = 0
Readings = Sequence[tuple[LabelSheet, SheetReading]]


def _readings(arguments: Namespace, source: Source, given: Sequence[GivenSheet], wanted: Sequence[str]) -> Readings:
    sheets = [read_label_sheet(each.content, each.title) for each in given]
    group = None if source.sites(arguments.group) else arguments.group
    columns = dict(arguments.column)
    if sheets:
        check_columns(sheets, [group or "", *columns.values()])
    asked = SheetReading(
        species=SPECIES,
        sheet=0,
        kind=arguments.label_kind,
        group=group,
        columns=columns,
        unlisted=arguments.unlisted,
        unmarked=arguments.unmarked,
    )
    return [(sheet, settled(sheet, asked, source.names, wanted)) for sheet in sheets]


def _ledger(given: Sequence[GivenSheet], pairs: Readings, wanted: str | None, *, alone: bool) -> Ledger:
    known = next(filter(None, (spelled_in(sheet, wanted, reading) for sheet, reading in pairs if wanted)), None)
    any_targets = any(targets_in(*pair) for pair in pairs)
    ledger = Ledger()
    for statement, (sheet, reading) in zip(given, pairs, strict=True):
        targets = targets_in(sheet, reading)
        layouts = layouts_of(sheet, reading)
        if known and not spelled_in(sheet, known, reading) and any(layout["species"] for layout in layouts):
            target = known  # a list in which it never comes up
        elif any_targets and not targets and not any(layout.lists for layout in layouts):
            target = None  # only sites and dates, or the files' ids
        elif known and not alone and (not spelled_in(sheet, known, reading) or all(map(is_unnamed, layouts))):
            if not any(map(names_a_species, targets)):
                mend = f"Head its '{targets[0] if targets else UNNAMED_TARGET}' column with the species' name."
                mend = "Write the species beside each stretch." if all(map(is_unnamed, layouts)) else mend
                raise InputError(f"{statement.title} does not say which species its labels are for. {mend}")
            target = None  # it is about the other species
        else:
            # Among several sheets, one with a plain `label` column needs no --target.
            is_plain = len(pairs) > 1 and targets and not any(map(names_a_species, targets))
            target = choose_target(sheet, None if is_plain else wanted, reading)
        ledger = ledger.adding(statement, replace(reading, sheet=ledger.next_id, target=target))
    return ledger


def _target(labelling: Labelling) -> str:
    targets = [sheet.reading.target for sheet in labelling.sheets if sheet.reading.target]
    named = {target.casefold(): target for target in targets if names_a_species(target)}
    if len(named) > 1:
        raise InputError(
            f"The sheets have labels for different things: {name_some(named.values())}. "
            "Give their columns one name if they are the same, or choose with --target or --all-targets."
        )
    return next(iter([*named.values(), *targets]), UNNAMED_TARGET)


def _check_any_label(labelling: Labelling, source: Source, target: str) -> None:
    if not labelling.sheets and not labelling.labels:
        raise InputError(
            f"There are no labels for {source.title}. Give a sheet with --labels, "
            "or sort the files into folders named positive and negative."
        )
    if not labelling.spoken_of:
        title = labelling.sheets[0].given.title
        raise InputError(f"{title} gives no file a label. Fill in its '{target}' column with yes and no.")


def _in_words(labelling: Labelling, files: FileIndex) -> list[str]:
    lines = [*(line for sheet in labelling.sheets for line in account_of(sheet, files)), *labelling.notes]
    if disagreements := labelling.disagreements:
        lines.append(f"The sheets disagree about {count_of(len(disagreements), 'file')}; the later sheet counts.")
        lines += [f"  {name}: {disagreements[name]}" for name in list(disagreements)[:PROBLEMS_SHOWN]]
    return lines


def _wanted(arguments: Namespace, source: Source, given: Sequence[GivenSheet]) -> list[str]:
    wanted = arguments.target
    if arguments.all_targets:
        if wanted:
            raise InputError("--all-targets takes every species already. Give either that or --target.")
        pairs = _readings(arguments, source, given, [])
        wanted = [target for pair in pairs for target in targets_in(*pair) if names_a_species(target)]
        wanted = wanted or species_checked(vars(arguments).get("verdicts", ()))
    spelled: dict[str, str] = {}
    for target in wanted:
        spelled.setdefault(spelling_key(target), target)
    return list(spelled.values())


def read_labels(arguments: Namespace, source: Source, *, needed: bool = True) -> dict[str, Labelling]:
    """What the sheets or folders say of each target, by its name."""
    given = sheets_from(map(at_path, arguments.labels), source)
    if not given and (carried := sheet_in_files(source, source.names)):
        given = [carried]
    wanted: Sequence[str | None] = _wanted(arguments, source, given) or [None]
    by_verdicts_alone = bool(vars(arguments).get("verdicts")) and not given and not labels_from_folders(source.names)
    if len(wanted) > 1 and not given and not by_verdicts_alone:
        raise InputError("Several species need a sheet that has labels for each. Give it with --labels.")
    files = FileIndex(dict.fromkeys(source.names, ""))
    found = {}
    said = set()
    for each in wanted:
        pairs = _readings(arguments, source, given, [each] if each else [])
        labelling = derive(_ledger(given, pairs, each, alone=len(wanted) == 1), SPECIES, files)
        target = each if each and by_verdicts_alone else _target(labelling)
        for sheet in labelling.sheets:
            check_new_sheet(sheet, files)
        lines = _in_words(labelling, files)
        for line in lines:
            if line not in said:  # what holds for every species is said once
                say(line)
        said.update(lines)
        if needed and len(wanted) == 1:
            _check_any_label(labelling, source, target)
        found[target] = labelling
    return found
