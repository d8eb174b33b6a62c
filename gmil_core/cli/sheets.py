"""From `--labels` and its options to the files' labels."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace

from gmil_core.cli.console import PROBLEMS_SHOWN, say
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import read_bytes
from gmil_core.labels.first_reading import check_columns, settled
from gmil_core.labels.labelling import Labelling, derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet import UNNAMED_TARGET, choose_target, layouts_of, names_a_species, spelled_in, targets_in
from gmil_core.labels.sheet_account import account_of
from gmil_core.labels.sheet_outcome import check_new_sheet
from gmil_core.labels.sheet_tables import read_label_sheet
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.media.source import Source

SPECIES = 0


def _ledger(arguments: Namespace, source: Source) -> Ledger:
    given = [GivenSheet(title=path.name, content=read_bytes(path)) for path in arguments.labels]
    sheets = [read_label_sheet(each.content, each.title) for each in given]
    group = None if source.sites(arguments.group) else arguments.group
    columns = dict(arguments.column)
    if sheets:
        check_columns(sheets, [group or "", *columns.values()])
    asked = SheetReading(
        species=SPECIES, sheet=0, kind=arguments.label_kind, group=group, columns=columns, unlisted=arguments.unlisted
    )
    wanted = arguments.target
    readings = [settled(sheet, asked, source.names, [wanted] if wanted else []) for sheet in sheets]
    pairs = list(zip(sheets, readings, strict=True))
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
        else:
            # Among several sheets, one with a plain `label` column needs no --target.
            is_plain = len(sheets) > 1 and targets and not any(map(names_a_species, targets))
            target = choose_target(sheet, None if is_plain else wanted, reading)
        ledger = ledger.adding(statement, replace(reading, sheet=ledger.next_id, target=target))
    return ledger


def _target(labelling: Labelling) -> str:
    targets = [sheet.reading.target for sheet in labelling.sheets if sheet.reading.target]
    named = {target.casefold(): target for target in targets if names_a_species(target)}
    if len(named) > 1:
        raise InputError(
            f"The sheets have labels for different things: {name_some(named.values())}. "
            "Give their columns one name if they are the same, or run one at a time."
        )
    return next(iter([*named.values(), *targets]), UNNAMED_TARGET)


def read_labels(arguments: Namespace, source: Source) -> tuple[str, Labelling]:
    """The target's name, and what the sheets or folders say of it."""
    ledger = _ledger(arguments, source)
    files = ledger.index(dict.fromkeys(source.names, ""))
    labelling = derive(ledger, SPECIES, files)
    target = _target(labelling)
    for sheet in labelling.sheets:
        check_new_sheet(sheet, files)
        for line in account_of(sheet, files):
            say(line)
    if not labelling.sheets and not labelling.labels:
        raise InputError(
            f"There are no labels for {source.title}. Give a sheet with --labels, "
            "or sort the files into folders named positive and negative."
        )
    if not labelling.labels and not labelling.within:
        title = labelling.sheets[0].given.title
        raise InputError(f"{title} gives no file a label. Fill in its '{target}' column with yes and no.")
    for note in labelling.notes:
        say(note)
    if disagreements := labelling.disagreements:
        say(f"The sheets disagree about {count_of(len(disagreements), 'file')}; the later sheet counts.")
        for name in list(disagreements)[:PROBLEMS_SHOWN]:
            say(f"  {name}: {disagreements[name]}")
    return target, labelling
