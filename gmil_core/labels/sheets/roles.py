"""Which column of a table says what. What the user chose goes first, then the program that wrote it, then content."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gmil_core.errors import Message, Option
from gmil_core.formats.cells import FILE_HEADERS, header_key, to_number
from gmil_core.formats.column_values import clean_texts
from gmil_core.labels.places import CLOCK, FIRST_HOUR, POINT, STRETCH
from gmil_core.labels.sheets.species_names import species_in
from gmil_core.labels.sheets.tables import ROWS_AT_A_TIME, LabelTable
from gmil_core.labels.text import DATE, UNSURE_WORDS, is_label, yes_or_no
from gmil_core.media.sources.file_names import has_media_suffix

LABEL_HEADERS = ("label", "labels", "file_label", "presence", "present")

# Patterns of header keys, the likeliest first.
SPECIES = (
    r"manualid\*?",
    r"(species|specieslist|taxon|taxa|class|classes|tags)\d*",
    r"(species|taxon|class)(name|code|id)s?|eventlabels?|annotation|labelcode",
    r"(common|english|vernacular)name",
    r"(scientific|latin)name",
)
GUESSES = r"autoid\*?|top\dmatch\*?|alternate\d|speciesautoid|machinesuggestion\d*"
INDIVIDUALS = (
    r"(.*count|n|num|number|abundance|quantity|(n|no|num|number)?(of)?(individuals|animals|birds|calls|detections))\d*"
)
COVER = r".*(cover(age)?($|[(%]|class|scale|code|score|p)|percent|%|pct$|braun|domin$|daubenmire).*|share"
PRESENCE = r"(file)?labels?|presen(t|ce)(/?absen(t|ce))?|p/?a|occurrence(status)?|detected|value"
SITE_AND_TIME = {  # readings saved without `by_content` know all but the last
    "site": ("site", "group", "station", "location", "plot", "siteid", "sitename", "location(name|id)|deploymentid"),
    "date": ("datetime", "timestamp", "recorded", "date", "(recording|survey)date|datum|fecha"),
    "time": ("time", "(recording|survey)time|uhrzeit|heure|hora"),
}
FOLDER = r"(sub)?(folder|directory|dir)(name|path)?|rel(ative)?path|(file)?path"
SECONDS = r"(time)?([(\[]?(s|sec|secs|seconds|ms)[)\]]?)?"
OF_WHAT = r"(t|time|clip|segment|window|event|call)?"
START = rf"{OF_WHAT}(start|begin|onset|from|tmin){SECONDS}"
END = rf"{OF_WHAT}(end|stop|finish|offset|to|tmax){SECONDS}"
NO_LABELS = (
    r"|notes?|comments?|remarks?|observer|annotator|id|imageid|datasetid|lat|lon|latitude|longitude|unnamed:\d+"
    rf"|rootfolder|deleteflag|imagequality|total|sum|annotationstatus|points|confidence|channel|duration{SECONDS}|{START}|{END}|x|y"
    rf"|{GUESSES}"
)


@dataclass
class Layout:
    """``labels`` are the columns that each speak of one target. ``lists`` may name species, but have no role."""

    table: LabelTable
    by_content: bool
    roles: dict[str, list[int]] = field(default_factory=dict)
    labels: list[int] = field(default_factory=list)
    lists: list[int] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)  # by role

    def __getitem__(self, role: str) -> list[int]:
        return self.roles.get(role, [])

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.table.sheet.header[column] for column in columns]

    @property
    def free(self) -> list[int]:
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in range(len(self.table.sheet.header)) if column not in taken]

    def headed(self, *patterns: str, fits: Callable[[list[str]], object] = lambda texts: True) -> list[int]:
        """The free columns under the first pattern that any has, of those whose texts fit."""
        keys = {column: header_key(self.table.sheet.header[column]) for column in self.free}
        for pattern in patterns:
            found = [at for at, key in keys.items() if re.fullmatch(pattern, key) and fits(self.table.sample(at))]
            if found:
                return found
        return []

    def offer(self, role: str, columns: Sequence[int]) -> None:
        """Give the role to these columns, unless it has some already."""
        if columns and role not in self.roles:
            self.table.sheet.column(*self.names(columns[:1]))  # refuses two columns of one name
            self.roles[role] = list(columns)


def name_files(texts: Sequence[str]) -> bool:
    return sum(map(has_media_suffix, texts)) * 2 >= len(texts) > 0


def _words_among(texts: Sequence[str]) -> list[str]:
    """The texts that are not labels, numbers or dates. Empty if labels outnumber them."""
    words = [text for text in texts if not (is_label(text) or DATE.fullmatch(text.lower())) and to_number(text) is None]
    amounts = [
        text for text in texts if is_label(text) and yes_or_no(text) != 0 and text.casefold() not in UNSURE_WORDS
    ]
    return words if len(words) > len(amounts) else []


def _name_species(texts: Sequence[str]) -> bool:
    return any(re.search(r"[^\W\d_]", name) for text in _words_among(texts) for name in species_in(text))


def _only_name_species(texts: Sequence[str]) -> bool:
    """A column headed `label` with one odd word in it is a mistake, not a list."""
    return len(texts) > 1 and _name_species(texts) and not any(yes_or_no(text) for text in texts)


def _are_seconds(texts: Sequence[str]) -> bool:
    numbers = [text for text in texts if to_number(text) is not None or FIRST_HOUR.fullmatch(text)]
    return len(numbers) * 2 > len(texts) and not any(re.fullmatch(r"0\d{3}|0\d{5}|\d{8,}", text) for text in texts)


def _find_files(layout: Layout) -> None:
    known = [header_key(name) for name in FILE_HEADERS]
    if not layout.by_content:
        layout.offer("file", layout.headed(*known)[:1])
    layout.offer("file", (layout.headed(*known, ".*", fits=name_files) or layout.headed(*known))[:1])
    names = [name for column in layout["file"] for name in layout.table.sample(column)]
    if layout.by_content and names and not any(re.search(r"[/\\]", name) for name in names):
        layout.offer("folder", layout.headed(FOLDER, fits=lambda texts: texts and not name_files(texts))[:1])


def _find_places(layout: Layout) -> None:
    for roles, headers in ((("start", "end"), STRETCH), (POINT, POINT)):
        if all(layout.roles.get(role) != [] for role in roles):
            for role, header in zip(roles, headers, strict=True):
                layout.offer(role, layout.headed(header_key(header)))
    if not layout.by_content or [] in (layout.roles.get("start"), layout.roles.get("end")):
        return

    def are_times(texts: list[str]) -> bool:
        return _are_seconds(texts) or (bool(texts) and all(map(CLOCK.fullmatch, texts)))

    start = layout["start"] or layout.headed(START, f"offset{SECONDS}", fits=are_times)[:1]
    end = layout["end"] or [at for at in layout.headed(END, fits=are_times) if at not in start][:1]
    length = layout["duration"] or layout.headed(f"duration{SECONDS}", fits=_are_seconds)[:1]
    if not (start and (end or length)):
        return
    if layout["start"] or layout["end"] or _are_seconds(layout.table.sample(start[0])):
        layout.offer("start", start)
        layout.offer(*(("duration", length) if layout["duration"] or not end else ("end", end)))
    else:
        layout.questions["start"] = Message(
            f"'{layout.names(start)[0]}' could be a time of day, or a time within the file. "
            "Choose it as the start, or none if it is a time of day, with ",
            Option("--column", "start=NAME"),
            ".",
        )


def _find_species(layout: Layout) -> None:
    named = layout.headed(*SPECIES, fits=_words_among) or layout.headed("labels?", fits=_only_name_species)
    layout.offer("species", named)
    ignored = layout.headed(NO_LABELS) + layout.headed("|".join(LABEL_HEADERS))
    texts = layout.headed(".*", fits=lambda texts: _name_species(texts) and not name_files(texts))
    is_fixed = layout.table.importer and "species" in layout.table.importer.roles
    layout.lists = [] if is_fixed else [column for column in texts if column not in ignored]


def _find_labels(layout: Layout) -> None:
    importer = layout.table.importer
    if layout["value"] and not layout["species"]:
        layout.labels = layout["value"]
    elif plain := layout.headed(*map(header_key, LABEL_HEADERS)):
        layout.labels = plain[:1]
    elif not importer or importer.has_own_columns:
        reserved = [
            NO_LABELS,
            *map(header_key, FILE_HEADERS),
            *(name for names in SITE_AND_TIME.values() for name in names),
        ]
        ignored = layout.headed("|".join(reserved))
        unread = [column for column in layout.free if column not in ignored]
        samples = {column: layout.table.sample(column) for column in unread}
        layout.labels = [
            at for at, texts in samples.items() if any(map(is_label, texts)) and not _only_name_species(texts)
        ]
        layout.labels += [at for at in layout.headed(".*dafor.*") if at not in layout.labels]  # its classes are letters
        if not (layout.labels or layout["species"] or layout.lists):
            layout.labels = unread
    layout.lists = [column for column in layout.lists if column not in layout.labels]


def _find_value(layout: Layout) -> None:
    """The column that says how much there is of the species beside it."""
    if not layout["species"] or "value" in layout.roles:
        return
    known = layout.headed(PRESENCE, COVER, INDIVIDUALS, fits=lambda texts: any(map(is_label, texts)))
    if len(known) == len(layout["species"]):
        layout.offer("value", known)
        return
    if layout.table.importer and not layout.table.marks_stretches:
        return
    top = layout.table.sheet.part(0, ROWS_AT_A_TIME)
    species = clean_texts(top.cells(layout["species"][0]))
    named = np.isin(species, [text for text in set(species) if species_in(text)])

    def denies_some(column: int) -> bool:
        texts = {text for text in clean_texts(top.cells(column))[named] if is_label(text)}
        denials = {text.casefold() for text in texts if yes_or_no(text) == 0}
        # A flag that is 0 or false throughout was only never used.
        return bool(denials) and (any(yes_or_no(text) != 0 for text in texts) or bool(denials & {"no", "absent"}))

    if doubtful := known or [column for column in layout.labels if denies_some(column)]:
        files = len(top.cells(layout["file"][0]).unique()) if layout["file"] else 0
        # A row for every file and every species says nothing without a value.
        if len(doubtful) == 1 and named.all() and len(top) == files * len(set(species)):
            layout.offer("value", doubtful)
        else:
            layout.questions["value"] = Message(
                f"'{layout.names(doubtful)[0]}' may say whether the species in its row was there. "
                "Choose it as the value, or none, with ",
                Option("--column", "value=NAME"),
                ".",
            )


def find_layout(table: LabelTable, chosen: Mapping[str, str], *, by_content: bool) -> Layout:
    """``chosen`` has a header, or a blank for none, for some roles. One that this table lacks is found as usual."""
    layout = Layout(table, by_content)
    for role, name in chosen.items():
        if not name:
            layout.roles[role] = []
        elif (column := table.sheet.column(name)) is not None:
            layout.roles[role] = [column]
    for role, names in table.importer.roles.items() if table.importer and by_content else ():
        columns = [column for name in names if (column := table.sheet.column(name)) in layout.free]
        layout.roles.setdefault(role, [column for column in columns if column is not None])
    _find_files(layout)
    _find_places(layout)
    for role, patterns in SITE_AND_TIME.items():
        layout.offer(role, layout.headed(*(patterns if by_content else patterns[:-1]))[:1])
    _find_species(layout)
    _find_labels(layout)
    has_labels = layout.labels and not table.marks_stretches  # in marked tables such columns are only remarks
    if not (has_labels or "species" in layout.roles) and len(layout.lists) == 1:
        layout.offer("species", [layout.lists.pop()])
    _find_value(layout)
    if layout["species"]:
        layout.labels = [column for column in layout.labels if column not in layout["value"]]
    return layout
