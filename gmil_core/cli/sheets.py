"""From `--labels` and its options to the files' labels."""

from __future__ import annotations

from argparse import Namespace

from gmil_core.cli.console import PROBLEMS_SHOWN, say
from gmil_core.errors import InputError, count_of, name_some
from gmil_core.formats.cells import read_bytes
from gmil_core.labels.labelling import Labelling, check_new_sheet, derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet import UNNAMED_TARGET, choose_target, names_a_species, read_label_sheet, targets_in
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.media.source import Source

SPECIES = 0


def _ledger(arguments: Namespace, group: str | None) -> Ledger:
    ledger = Ledger()
    for path in arguments.labels:
        sheet = read_label_sheet(content := read_bytes(path), path.name)
        # Among several sheets, one with a plain `label` column needs no --target.
        is_plain = len(arguments.labels) > 1 and not any(map(names_a_species, targets_in(sheet)))
        target = choose_target(sheet, None if is_plain else arguments.target)
        reading = SheetReading(
            species=SPECIES, sheet=ledger.next_id, target=target, kind=arguments.label_kind, group=group
        )
        ledger = ledger.adding(GivenSheet(title=path.name, content=content), reading)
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
    ledger = _ledger(arguments, None if source.sites(arguments.group) else arguments.group)
    files = ledger.index(dict.fromkeys(source.names, ""))
    labelling = derive(ledger, SPECIES, files)
    target = _target(labelling)
    for sheet in labelling.sheets:
        check_new_sheet(sheet, files)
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
