"""What was said reaches the training and the exports, whatever happens to the files."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core import InputError
from gmil_core.exports.verdicts import VerdictLog
from gmil_core.labels.statements import TypedLabel
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.project.archives import open_archive, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.files import changes as files
from gmil_core.project.files import inventory
from gmil_core.project.files.extractors import forget_extractors
from gmil_core.project.files.inventory import current_source, look
from gmil_core.project.labelling.labels import confirm_same_files, current_labelling, set_typed_kind, type_labels
from gmil_core.project.labelling.sheets import add_species, change_column, change_reading, reading_of
from gmil_core.project.labelling.truths import load_truth, name_truth, upload_truth
from gmil_core.project.models.results import results_of
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from gmil_core.project.species import Species
from tests.support.pictures import write_quadrats
from tests.support.projects import WHO, exported_segments, give, labels_of, make_project, table_of
from tests.support.simulate import write_table
from tests.support.sounds import write_sound

FIRST = "site0/rec00.wav"
SECOND = "site0/rec01.wav"


def checked(species):
    return table_of(species).dropna(subset="verdict")[["file", "segment"]].to_numpy().tolist()


def test_each_statement_has_who_and_when_and_a_sheet_is_kept_as_given(survey):
    species = make_project(survey, trained=False)
    type_labels(species, {FIRST: "yes"}, "second")
    (sheet,) = species.project.ledger.sheets.values()
    (typed,) = species.project.ledger.typed(species.id)
    assert sheet.content == (survey / "labels.csv").read_bytes() and (sheet.who, typed.who) == (WHO, "second")
    assert pd.Timestamp(sheet.when) <= pd.Timestamp(typed.when) <= pd.Timestamp.now("UTC")


def test_a_label_of_a_stretch_is_kept_beside_the_files_own(survey):
    species = make_project(survey, trained=False)
    file = look(species.project).index.ref(FIRST)
    species.project.record([TypedLabel(species=species.id, file=file, text="yes", within=(1.0, 3.0))])
    said = current_labelling(species)
    assert said.within[FIRST, (1.0, 3.0)].present and not said.labels[FIRST].present


def test_a_bare_number_waits_for_its_kind_and_choosing_that_changes_no_other_label(survey):
    species = make_project(survey, trained=False, sheet=None)
    give(species, "file,label\nrec00,1\nrec01,0\n")
    type_labels(species, {"site0/rec04.wav": "1", "site0/rec05.wav": "4"}, WHO)
    assert list(current_labelling(species).refused) == ["site0/rec05.wav"]
    set_typed_kind(species, "count", WHO)
    assert list(labels_of(species).values()) == ["yes", "no", "yes", "4 segments"]


def test_training_waits_for_a_sheets_kind_of_label(survey):
    species = make_project(survey, trained=False)
    sheet = give(species, "file,label\nrec01,2\n")
    with pytest.raises(InputError, match="could be a count"):
        train(species)
    with pytest.raises(InputError, match="not a label"):
        change_reading(species, replace(reading_of(species, sheet), kind="presence"))
    change_reading(species, replace(reading_of(species, sheet), kind="count"))
    assert labels_of(species)[SECOND] == "2 segments"


def test_a_sheet_for_another_species_is_not_taken_unasked(survey):
    species = make_project(survey, trained=False, sheet=None)
    give(species, "file,Wren\nrec00,1\n")
    give(species, "file,Robin\nrec01,1\n")
    assert (species.name, labels_of(species)) == ("Wren", {FIRST: "yes"})


def test_added_files_get_their_labels_and_are_the_only_ones_described(survey, monkeypatch):
    with (survey / "labels.csv").open("a") as sheet:
        sheet.write("new.wav,yes\n")
    species = make_project(survey)
    filters = load_run(species).saved.extractor.key
    new = write_sound(survey / "files/new.wav", calls=[3], seed=90)
    described = []
    describe = Extractor.describe
    monkeypatch.setattr(Extractor, "describe", lambda self, path: described.append(path) or describe(self, path))
    train(species)
    saved = load_run(species).saved
    assert described == [new] and saved.extractor.key == filters and saved.model.summary.positive_files == 9
    forget_extractors(species.project)
    train(species)
    assert len(described) == 1 + 17


def test_verdicts_follow_the_sound_before_and_after_training(survey):
    species = make_project(survey)
    run = load_run(species)
    verdicts.record(species, run, {0: 0, 8: 0}, WHO)
    folder = survey / "files"
    (folder / FIRST).rename(folder / "moved.wav")
    write_sound(folder / SECOND, seed=91)
    paths = run.source(species.project).paths
    assert paths[FIRST] == folder / "moved.wav" and SECOND not in paths
    assert checked(species) == [[FIRST, 0], [SECOND, 0]]
    train(species)
    assert checked(species) == [["moved.wav", 0]] and load_run(species).answers(species).set_aside == 1


def test_a_converted_file_gets_its_statements_back_on_request(survey):
    species = make_project(survey)
    verdicts.record(species, load_run(species), {8: 0}, WHO)
    path = survey / "files" / SECOND
    soundfile.write(path, *soundfile.read(path), "FLOAT")
    assert SECOND not in labels_of(species)
    confirm_same_files(species, WHO)
    train(species)
    assert labels_of(species)[SECOND] == "yes" and checked(species) == [[SECOND, 0]]


def test_a_survey_too_large_to_read_at_a_click_goes_by_name_until_it_is_trained(survey, monkeypatch):
    monkeypatch.setattr(inventory, "BYTES_FOR_A_CLICK", 1)
    monkeypatch.setattr(inventory, "BYTES_FOR_A_PAGE", 0)
    species = make_project(survey, trained=False)
    assert len(look(species.project).read) == 1 and len(labels := labels_of(species)) == 16
    train(species)
    files.relocate(species.project, (survey / "files").rename(survey / "elsewhere"))
    assert len(look(species.project).read) < 16 and labels_of(species) == labels


def test_bags_are_renamed_and_deleted_within_the_project(tmp_path):
    write_table(tmp_path, bags=30)
    species = make_project(tmp_path, "features.csv")
    before = labels_of(species)
    verdicts.record(species, load_run(species), {0: 1}, WHO)
    files.rename_file(species.project, "000", "first")
    files.delete_files(species.project, ["001"])
    train(species)
    assert checked(species) == [["first", 0]] and "001" not in set(table_of(species).file)
    files.put_back_files(species.project)
    assert labels_of(species) == {"first": before.pop("000"), **before}


@pytest.mark.parametrize(("new", "words"), [("SITE0/rec01", "already has"), ("../x.wav", "outside"), (".x", "hidden")])
def test_a_bad_new_name_is_refused(survey, new, words):
    with pytest.raises(InputError, match=words):
        files.rename_file(make_project(survey, trained=False).project, FIRST, new)


def test_each_species_has_its_own_truth_and_an_archive_carries_one_named_by_path(survey):
    first = make_project(survey, trained=False)
    source = current_source(first.project)
    name_truth(first, survey / "truth.csv", source)
    second = add_species(first, "Wren", WHO)
    upload_truth(second, [("t.csv", io.BytesIO(b"file,start_s,end_s,species\nrec00,1,2,wren\n"))], source)
    with pytest.raises(InputError, match="matches a file"):
        upload_truth(second, [("t.csv", io.BytesIO(b"file,start_s,end_s\nlost,1,2\n"))], source)
    write_archive(first.project, archive := io.BytesIO(), {})
    (survey / "truth.csv").unlink()
    shutil.rmtree(first.project.folder)
    opened = Species.all_of(open_archive(archive, "a.zip"))
    assert [load_truth(species, source).classes for species in opened] == [["unnamed"], ["wren"]]


@pytest.mark.parametrize(
    ("medium", "first_cut", "options"),
    [
        ("sound", CutSettings(window_s=0.25), ()),
        ("photo", CutSettings("grid", pieces=4), ("--pieces", 120)),
        ("table", CutSettings("rows"), ()),
    ],
)
@pytest.mark.slow
def test_the_apps_verdicts_give_the_apps_result_on_the_command_line(gmil, survey, tmp_path, medium, first_cut, options):
    folder = survey if medium == "sound" else tmp_path
    data = "features.csv" if medium == "table" else "files"
    {"sound": id, "photo": lambda path: write_quadrats(path, 6), "table": lambda path: write_table(path, bags=30)}[
        medium
    ](folder)
    species = make_project(folder, data, trained=False)
    project = species.project
    project.set_cut_settings(first_cut)
    train(species)
    verdicts.record(species, load_run(species), {0: 0, 1: 0, 4: 1, 9: 2}, WHO)
    project.set_cut_settings(CutSettings(first_cut.medium.default_segments))
    train(species)
    for answers in ({20: 1, 21: 0, 22: 1}, {20: 0, 22: -1}):
        verdicts.record(species, load_run(species), answers, WHO)
    train(species)
    run = load_run(species)
    annotation = run.annotation(species)
    log = VerdictLog("").download([annotation], [results_of(species, run, annotation, None)])
    (tmp_path / "verdicts.csv").write_bytes(log)
    inputs = ("--labels", folder / "labels.csv", "--verdicts", tmp_path / "verdicts.csv", *options)
    gmil("annotate", folder / data, *inputs, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == exported_segments(species)
    assert np.count_nonzero(annotation.verdicts >= 0) > 3


def test_labels_follow_a_file_that_was_named_by_a_chosen_column(survey):
    species = make_project(survey, trained=False, sheet=None)
    sheet = give(species, "one,two,label\nrec00,rec01,1\nrec01,rec00,0\n")
    assert not labels_of(species)
    change_column(species, sheet, "file", "two", WHO)
    (survey / "files/site0/rec01.wav").rename(survey / "files/dawn.wav")
    assert labels_of(species) == {"dawn.wav": "yes", "site0/rec00.wav": "no"}
