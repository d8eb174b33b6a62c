"""One species' labels as they stand today, derived from the statements.

The latest statement about a file counts. The earlier ones stay, and count again if it is taken back.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from gmil_core.errors import InputError, Message, Option, count_of, name_some
from gmil_core.labels.folder_names import labels_from_folders
from gmil_core.labels.identity import FileIndex
from gmil_core.labels.importers.raven import OWN_RECORDING
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.places import Place
from gmil_core.labels.sheet_outcome import SheetOutcome, read_sheet_for
from gmil_core.labels.sheets.event_labels import frame_labels
from gmil_core.labels.statements import FileRef
from gmil_core.labels.text import NO, FileLabel, QuestionError, notes_on, parse_typed
from gmil_core.labels.verdicts import stretch_labels
from gmil_core.media.sources.source import split_season

TYPED = "typed"
Value = TypeVar("Value")


@dataclass(frozen=True)
class Claim:
    """What one sheet, or the typing, says of a file. ``order`` is its statement's id."""

    order: int
    origin: str
    label: FileLabel | None


@dataclass(frozen=True)
class Refusal:
    text: str
    reason: str


@dataclass
class Labelling:
    """By the files' present names. ``within`` has the labels of stretches and places, by file and place."""

    labels: dict[str, FileLabel] = field(default_factory=dict)
    within: dict[tuple[str, tuple[float, ...]], FileLabel] = field(default_factory=dict)
    sites: dict[str, str] = field(default_factory=dict)
    times: dict[str, str] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)  # oldest first
    refused: dict[str, Refusal] = field(default_factory=dict)
    sheets: list[SheetOutcome] = field(default_factory=list)
    set_aside: set[FileRef] = field(default_factory=set)  # spoken of, but not among the files
    rival_places: dict[str, str] = field(default_factory=dict)  # by file, where sheets disagree about a place in it

    @property
    def spoken_of(self) -> set[str]:
        """The files that have a label, for the whole or for a place."""
        return {*self.labels, *(name for name, _ in self.within)}

    def in_files(self, names: Collection[str]) -> dict[tuple[str, tuple[float, ...]], FileLabel]:
        """Their share of ``within``."""
        wanted = set(names)
        return {key: label for key, label in self.within.items() if key[0] in wanted}

    def overruled(self, name: str) -> list[Claim]:
        """The claims that the file's present label goes against."""
        label = self.labels.get(name)
        earlier = self.claims.get(name, [])[:-1]
        return [claim for claim in earlier if claim.label and not (label and claim.label.agrees_with(label))]

    @property
    def disagreements(self) -> dict[str, str]:
        """For each file, in words. Typing a label settles the matter."""
        return self.rival_places | {
            name: f"'{used.label.text}' from {used.origin} is used, but "
            + " and ".join(f"{claim.origin} says '{claim.label.text}'" for claim in others if claim.label)
            + "."
            for name, (*_, used) in self.claims.items()
            if used.label and used.origin != TYPED and (others := self.overruled(name))
        }

    @property
    def notes(self) -> list[str]:
        """Readings that a person might not expect."""
        of_tables = [note for sheet in self.sheets for table in sheet.tables for note in table.notes]
        return list(dict.fromkeys([*notes_on(self.labels.values()), *of_tables]))

    def check(self) -> None:
        """Refuse to go on while a sheet's labels cannot all be read."""
        for sheet in self.sheets:
            if sheet.problem and sheet.reading.target:
                raise sheet.problem


def _by_name(said: Mapping[FileRef, Value], files: FileIndex) -> dict[str, Value]:
    """What was said under a file's own name goes before what it inherits from a copy that has gone."""
    found = [(files.find(file), file.name, value) for file, value in said.items()]
    return {name: value for name, _, value in sorted(found, key=lambda each: each[0] == each[1]) if name}


def _typed_claims(ledger: Ledger, species: int, files: FileIndex, result: Labelling) -> Iterator[tuple[str, Claim]]:
    """Each file's latest readable typed label. Unreadable ones, places and missing files go into ``result``."""
    latest = {}
    placed = [(sheet.given.id, _by_name(table.within, files)) for sheet in result.sheets for table in sheet.tables]

    for typed in sorted([*ledger.typed(species), *stretch_labels(ledger.verdicts(species))], key=lambda each: each.id):
        if (name := files.find(typed.file)) is None:
            result.set_aside.add(typed.file)
            continue
        result.refused.pop(name, None)
        try:
            label = parse_typed(typed.text, typed.kind, "Not used")
        except InputError as error:
            result.refused[name] = Refusal(typed.text, str(error))
            continue
        if not typed.within:
            latest[name] = Claim(typed.id, TYPED, label)
        elif any(order > typed.id and typed.within in places.get(name, ()) for order, places in placed):
            continue
        elif label:
            result.within[name, typed.within] = label
        else:
            result.within.pop((name, typed.within), None)
    yield from latest.items()


def _add_places(result: Labelling, name: str, placed: Mapping[Place, FileLabel], origin: str) -> None:
    for place, label in placed.items():
        key = (name, place)
        if (earlier := result.within.get(key)) and not earlier.agrees_with(label):
            result.rival_places[name] = (
                f"at {place[0]:g}, {place[1]:g}, '{label.text}' from {origin} is used, "
                f"but an earlier sheet or tab says '{earlier.text}'."
            )
        result.within[key] = label


def _settle_left_out(result: Labelling, files: FileIndex, seasons: Collection[str]) -> None:
    """A sheet of events says nothing of a file that it leaves out, until the user says that this means no."""
    tables = [table for sheet in result.sheets for table in sheet.tables if table.speaks]
    if not any(sheet.reading.unlisted == "no" for sheet in result.sheets) and not any(t.is_events for t in tables):
        return
    if any(sheet.problem and sheet.reading.target for sheet in result.sheets):
        return  # what it leaves out is not known
    covered = {files.find(file) for table in tables for file in table.covered}
    covered |= {name for (name, _), label in result.within.items() if label.high > 0}
    left_out = [name for name in files.contents if name not in covered and name not in result.claims]
    if seasons:  # last year's sheet says nothing of this year
        named = (files.find(file) for table in tables for file in (*table.covered, *table.labels, *table.within))
        spoken_of = {split_season(name, seasons)[0] for name in named if name} or {""}
        left_out = [name for name in left_out if split_season(name, seasons)[0] in spoken_of]
    if says_no := [sheet for sheet in result.sheets if sheet.reading.unlisted == "no" and sheet.reading.target]:
        claim = Claim(says_no[0].given.id, f"being left out of {says_no[0].given.title}", NO)
        result.claims |= {name: [claim] for name in left_out}
        result.labels |= dict.fromkeys(left_out, NO)
        return
    with_places = {name for name, _ in result.within}
    unheard = [name for name in left_out if name not in with_places]
    any_typed = any(said[-1].origin == TYPED and said[-1].label for said in result.claims.values())
    if not unheard or any_typed or not all(table.is_events for table in tables):
        return  # the user labels files in other ways too
    by_recording = any(table.layout.names(table.layout["file"]) == [OWN_RECORDING] for table in tables)
    if by_recording and not all(label.present for label in result.labels.values()):
        return  # recordings without the target have tables too, so one with no table was not looked at
    asking = [sheet for sheet in result.sheets if sheet.reading.by_content and any(t.is_events for t in sheet.tables)]
    if asking and not any(sheet.reading.unlisted for sheet in asking):
        question = QuestionError(
            Message(
                f"{asking[0].given.title} lists events, and has none for {count_of(len(unheard), 'file')} "
                f"({name_some(unheard)}). Is that a no, or unknown because nobody checked? Say which with ",
                Option("--unlisted"),
                ".",
            )
        )
        result.sheets = [replace(sheet, problem=question) if sheet is asking[0] else sheet for sheet in result.sheets]


def _label_events(result: Labelling) -> None:
    """Add what each table says of whole events to what it says of files."""
    frames = [frame for sheet in result.sheets for table in sheet.tables for frame in table.frames]
    for number, sheet in enumerate(result.sheets):
        for says in (table for table in sheet.tables if table.events):
            if not frames:
                problem = InputError(
                    f"{sheet.given.title} labels whole events. Give the package's media.csv first: its deploymentID "
                    "and timestamp say which frames each event has."
                )
                result.sheets[number] = replace(sheet, problem=problem)
                continue
            labels, empty = frame_labels(says.events, frames)
            # Once a frame has a yes of its own, its event's yes says nothing of the other frames.
            explained = {labels[file].event for file, own in says.labels.items() if own.present and file in labels}
            kept = {
                file: each for file, each in labels.items() if not (each.present and each.event in explained - {""})
            }
            says.labels = kept | says.labels
            says.named |= labels.keys()
            says.notes.append(f"{sheet.given.title} labels {count_of(len(says.events) - empty, 'whole event')}.")
            if empty:
                says.notes.append(f"Not used, for want of any frame among the files: {count_of(empty, 'event')}.")


def derive(ledger: Ledger, species: int, files: FileIndex, seasons: Collection[str] = ()) -> Labelling:
    result = Labelling(sheets=[read_sheet_for(ledger, reading, files) for reading in ledger.readings(species)])
    _label_events(result)
    claims = defaultdict(list)
    if not any(sheet.reading.target for sheet in result.sheets):
        for name, label in labels_from_folders(files.contents).items():
            claims[name].append(Claim(0, "its folder", label))
    titles: list[str] = []
    for sheet in result.sheets:
        for says in sheet.tables:
            title = says.layout.table.sheet.title
            origin = f"{title} ({titles.count(title) + 1})" if title in titles else title
            titles.append(title)
            for name, label in _by_name(says.labels, files).items():
                # What marked stretches or an event imply of a file gives way to whatever was said of it outright.
                is_implied = says.layout.table.marks_stretches or label.event
                claims[name].append(Claim(0 if is_implied else sheet.given.id, origin, label))
            for name, placed in _by_name(says.within, files).items():
                _add_places(result, name, placed, origin)
            result.sites |= _by_name(says.sites, files)
            result.times |= _by_name(says.times, files)
            result.set_aside.update(file for file in (*says.labels, *says.within) if files.find(file) is None)
    for name, claim in _typed_claims(ledger, species, files, result):
        claims[name].append(claim)
    result.set_aside.update(each.file for each in ledger.verdicts(species) if files.find(each.file) is None)

    result.claims = {
        name: sorted(claims[name], key=lambda claim: claim.order) for name in files.contents if name in claims
    }
    result.labels = {name: said[-1].label for name, said in result.claims.items() if said[-1].label}
    _settle_left_out(result, files, seasons)
    return result


def of_all_species(labellings: Collection[Labelling]) -> Labelling:
    """The sheets, sites and times that any of them has. It has no labels."""
    joined = Labelling()
    for each in labellings:
        joined.sheets += each.sheets
        joined.sites |= each.sites
        joined.times |= each.times
    return joined
