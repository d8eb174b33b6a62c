"""Random sequences of what people do to a project, against a plain record of what they said.

The record knows files only by their sound, which here is a number. The files hold no real sound, as nothing is trained.
"""

import io
import itertools
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from gmil_core import InputError
from gmil_core.labels.verdicts import answer_segments
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Segments
from gmil_core.progress import silent
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.files import changes as files
from gmil_core.project.files.inventory import FilesMovedError, current_source, look, scan_files
from gmil_core.project.labelling import sheets
from gmil_core.project.labelling.labels import current_labelling, type_labels
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from tests.support.projects import WHO, give

IN_SHEETS = {"1": "yes", "0": "no", "yes": "yes", "3-5": "3-5 segments", "<5": "1-4 segments", "": None}
TYPED = {**IN_SHEETS, "25-50%": "25-50%"}
REFUSED = "perhaps"
FUTURE = ["later0.wav", "later1.wav"]
PICK = st.integers(0, 99)


@dataclass
class Sheet:
    """Each row has a cell for `Wren` and for `Robin`, and a site. A row is about a sound once that has been seen."""

    number: int
    rows: dict
    sounds: dict


@dataclass
class Said:
    """Of one species. ``history`` has sheets and typed (sound, text), oldest first."""

    id: int
    history: list = field(default_factory=list)
    columns: dict = field(default_factory=dict)
    batches: list = field(default_factory=list)


def windows(names):
    boxes = np.tile([[0, 1, 250, 12_000], [1, 2, 250, 12_000]], (len(names), 1)).astype(float)
    return Segments(AUDIO, names, 2 * np.arange(len(names) + 1), boxes, np.zeros((len(names), 2)))


class Acts(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.numbers = itertools.count()
        self.project = Project.create("Acts")
        self.sounds = {}
        self.gone = []
        self.all_sheets = []
        self.species = [Said(1)]
        for name in ("a.wav", "site/a.wav", "site/b.wav"):
            self.write(self.root / "up/data" / name)
            self.sounds[name] = self.latest
        files.read_in_place(self.project, self.root / "up/data")

    def teardown(self):
        shutil.rmtree(self.root)

    def write(self, path, sound=None):
        self.latest = next(self.numbers) if sound is None else sound
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"%04d" % self.latest)

    def one(self, pick):
        said = self.species[pick % len(self.species)]
        return said, Species(self.project, said.id)

    def file(self, pick):
        return sorted(self.sounds)[pick % len(self.sounds)]

    def files_were_scanned(self):
        for sheet in self.all_sheets:
            waiting = sheet.rows.keys() - sheet.sounds.keys()
            taken = set(sheet.sounds.values())
            for name in waiting:
                found = [sound for own, sound in self.sounds.items() if own.rpartition("/")[2] == name]
                if found and found[0] not in taken:
                    sheet.sounds[name] = found[0]

    @rule(
        who=PICK,
        picks=st.dictionaries(PICK, st.tuples(*[st.sampled_from(list(IN_SHEETS))] * 2), min_size=1, max_size=3),
        later=st.booleans(),
    )
    def give_a_sheet(self, who, picks, later):
        said, species = self.one(who)
        site = f"site{next(self.numbers)}"
        rows = {self.file(pick): (*cells, site) for pick, cells in picks.items()}
        if later and not any(name.endswith(FUTURE[who % 2]) for name in self.sounds):
            rows[FUTURE[who % 2]] = ("1", "0", site)
        rows[f"nowhere{site}.wav"] = ("1", "0", site)
        number = give(
            species, "file,Wren,Robin,site\n" + "".join(f"{name},{','.join(row)}\n" for name, row in rows.items())
        )
        sheet = Sheet(number, rows, {name: self.sounds[name] for name in rows if name in self.sounds})
        self.all_sheets.append(sheet)
        said.history.append(sheet)
        said.columns[number] = species.settings.subject
        self.files_were_scanned()

    @rule(
        who=PICK, pick=PICK, text=st.sampled_from(["file,label\nNAME,perhaps\n", "file,label\nx.wav,1\n", "NAME,1\n"])
    )
    def give_a_sheet_that_is_refused(self, who, pick, text):
        with pytest.raises(InputError):
            give(self.one(who)[1], text.replace("NAME", self.file(pick)))

    @rule(who=PICK, pick=PICK)
    def remove_a_sheet(self, who, pick):
        said, species = self.one(who)
        if said.columns:
            number = sorted(said.columns)[pick % len(said.columns)]
            sheets.remove_sheet(species, number)
            del said.columns[number]

    @rule(who=PICK, pick=PICK, column=st.sampled_from(["Wren", "Robin"]), fate=st.sampled_from(sheets.EarlierLabels))
    def point_at_a_column(self, who, pick, column, fate):
        said, species = self.one(who)
        if not said.columns:
            return
        number = sorted(said.columns)[pick % len(said.columns)]
        own_names = {species.name, species.settings.subject} - {"my species", None}
        has_more = said.batches or any(isinstance(each, tuple) for each in said.history)
        has_more = has_more or any(other for sheet, other in said.columns.items() if sheet != number)
        if not (own_names and column not in own_names and has_more):
            sheets.point_at(species, number, column, WHO)
            said.columns[number] = column
            return
        with pytest.raises(sheets.ChoiceNeededError):
            sheets.point_at(species, number, column, WHO)
        reader = sheets.point_at(species, number, column, WHO, fate)
        if fate is sheets.EarlierLabels.STAYS:
            assert reader != species and reader.name == column
            said = next((each for each in self.species if each.id == reader.id), None) or self.inherit(said, reader)
            if (sheet := next(each for each in self.all_sheets if each.number == number)) not in said.history:
                later = [each for each in said.history if self.order(each) > number]
                said.history = [each for each in said.history if each not in later] + [sheet, *later]
        elif fate is sheets.EarlierLabels.DELETED:
            said.history = [each for each in said.history if isinstance(each, Sheet)]
            said.batches = []
            said.columns = dict.fromkeys(said.columns)
        said.columns[number] = column

    def order(self, statement):
        return statement.number if isinstance(statement, Sheet) else statement[2]

    def inherit(self, said, species):
        column = species.name if species.name in ("Wren", "Robin") else None
        history = [each for each in said.history if isinstance(each, Sheet)]
        self.species.append(Said(species.id, history, dict.fromkeys(said.columns, column)))
        return self.species[-1]

    @rule(who=PICK)
    def add_a_species(self, who):
        said, species = self.one(who)
        self.inherit(said, sheets.add_species(species, f"species {next(self.numbers)}", WHO))

    @precondition(lambda self: len(self.species) > 1)
    @rule(who=PICK)
    def delete_a_species(self, who):
        said, species = self.one(who)
        sheets.delete_species(species)
        self.species.remove(said)

    @rule(who=PICK, pick=PICK, text=st.sampled_from([*TYPED, REFUSED]))
    def type_a_label(self, who, pick, text):
        said, species = self.one(who)
        type_labels(species, {self.file(pick): text}, WHO)
        said.history.append((self.sounds[self.file(pick)], text, self.project.ledger.statements[-1].id))

    @rule(who=PICK, pick=PICK, segment=st.integers(0, 1), answer=st.sampled_from([1, 0, 2, -1]))
    def give_a_verdict(self, who, pick, segment, answer):
        said, species = self.one(who)
        self.train()
        run = SimpleNamespace(segments=windows([self.file(pick)]), contents=look(self.project).index.contents)
        batch = verdicts.record(species, run, {segment: answer}, WHO)
        said.batches.append((batch, self.sounds[self.file(pick)], segment, answer))

    @rule(who=PICK)
    def undo_a_verdict(self, who):
        said, species = self.one(who)
        if said.batches:
            verdicts.undo(species, said.batches.pop()[0])

    @rule()
    def train(self):
        scan_files(self.project, silent)
        self.files_were_scanned()

    @rule(name=st.sampled_from(FUTURE))
    def add_a_file_that_a_sheet_may_name(self, name):
        if not any(self.project.data_path.rglob(name)) and not any(own.endswith(name) for own in self.sounds):
            self.write(self.project.data_path / name)
            self.sounds[name] = self.latest
            self.train()

    @rule(pick=PICK)
    def replace_a_file(self, pick):
        self.gone.append(self.sounds[name := self.file(pick)])
        self.write(current_source(self.project).paths[name])
        self.sounds[name] = self.latest

    @precondition(lambda self: self.gone)
    @rule()
    def bring_a_sound_back(self):
        self.write(self.project.data_path / (name := f"back{next(self.numbers)}.wav"), self.gone.pop())
        self.sounds[name] = self.latest

    @rule(pick=PICK, in_the_app=st.booleans())
    def rename_a_file(self, pick, in_the_app):
        old = self.file(pick)
        new = f"renamed{next(self.numbers)}.wav"
        if in_the_app:
            files.rename_file(self.project, old, new)
        else:
            current_source(self.project).paths[old].rename(self.project.data_path / new)
        self.sounds[new] = self.sounds.pop(old)

    @precondition(lambda self: len(self.sounds) > 1)
    @rule(pick=PICK)
    def delete_a_file(self, pick):
        files.delete_files(self.project, [name := self.file(pick)])
        self.gone.append(self.sounds.pop(name))

    @precondition(lambda self: self.project.data_path == self.root / "up/data")
    @rule()
    def name_the_parent_folder(self):
        own = set(self.project.settings.new_names.values())
        files.read_in_place(self.project, self.root / "up")
        self.sounds = {name if name in own else f"data/{name}": sound for name, sound in self.sounds.items()}

    @rule()
    def empty_the_folder_and_say_where_the_files_went(self):
        folder = self.project.data_path
        shutil.move(folder, moved := self.root / f"moved{next(self.numbers)}")
        folder.mkdir()
        with pytest.raises(FilesMovedError):
            look(self.project)
        files.relocate(self.project, moved)

    @rule()
    def open_an_archive_of_it(self):
        write_archive(self.project, archive := io.BytesIO(), data_files(self.project))
        self.project.delete()
        self.project = open_archive(archive, "archive.zip")

    def expected(self, said):
        labels = {}
        sites = {}
        refused = set()
        for each in said.history:
            if isinstance(each, tuple):
                sound, text, _ = each
                refused = refused | {sound} if text == REFUSED else refused - {sound}
                labels |= {} if text == REFUSED else {sound: TYPED[text]}
            elif each.number in said.columns:
                for name, sound in each.sounds.items():
                    wren, robin, sites[sound] = each.rows[name]
                    if label := IN_SHEETS[{"Wren": wren, "Robin": robin, None: ""}[said.columns[each.number]]]:
                        labels[sound] = label
        return labels, sites, refused

    @invariant()
    def every_species_has_what_was_said(self):
        assert [species.id for species in Species.all_of(self.project)] == [said.id for said in self.species]
        inventory = look(self.project)
        names = inventory.source.names
        assert names == sorted(self.sounds)
        for said in self.species:
            found = current_labelling(Species(self.project, said.id), inventory)
            labels, sites, refused = self.expected(said)
            assert {name: label.spelled_out for name, label in found.labels.items()} == {
                name: labels[sound] for name, sound in self.sounds.items() if labels.get(sound)
            }
            assert found.sites == {name: sites[sound] for name, sound in self.sounds.items() if sound in sites}
            assert set(found.refused) == {name for name, sound in self.sounds.items() if sound in refused}
            latest = {(sound, segment): answer for _, sound, segment, answer in said.batches}
            answers = answer_segments(windows(names), inventory.index, self.project.ledger.verdicts(said.id)).answers
            assert answers.tolist() == [latest.get((self.sounds[name], n), -1) for name in names for n in (0, 1)]


def test_no_sequence_of_acts_loses_or_misplaces_what_was_said():
    tries = settings(max_examples=30, stateful_step_count=30, deadline=None, derandomize=True)
    run_state_machine_as_test(Acts, settings=settings(tries, suppress_health_check=list(HealthCheck)))
