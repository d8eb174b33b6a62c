"""More folders in one project."""

import io
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from gmil_core.errors import InputError
from gmil_core.media.extractor import Extractor
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.model_file import model_bytes, read_models
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.files import inventory
from gmil_core.project.files.changes import delete_files, read_in_place, relocate, rename_file
from gmil_core.project.files.inventory import FilesMovedError, current_source, look
from gmil_core.project.files.seasons import add_season, remove_season
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.labelling.sheets import change_reading, give_sheet, reading_of
from gmil_core.project.models.applying import apply_models, project_for
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import train
from gmil_core.project.species import Species
from tests.support.projects import WHO, give, labels_of, make_project, table_of
from tests.support.sounds import marked, write_sound

CALLS = {"site0/new0.wav": [1, 5], "site1/new1.wav": [], "site1/new2.wav": [3]}


@pytest.fixture
def later(tmp_path):
    for seed, (name, calls) in enumerate(CALLS.items(), 100):
        write_sound(tmp_path / "2027" / name, calls=calls, others=[7], seed=seed)
    return tmp_path / "2027"


def zipped(folder):
    return Path(shutil.make_archive(folder.with_name("sent"), "zip", folder.parent, folder.name))


def sites(project):
    sites_and_times = SitesAndTimes(current_source(project))
    return {name: sites_and_times.site(name) for name in sites_and_times.source.names}


@pytest.mark.parametrize("packed", [False, True])
def test_a_later_season_is_marked_alone_and_joins_the_next_training(survey, later, packed, monkeypatch):
    species = make_project(survey)
    before = table_of(species)
    add_season(species.project, zipped(later) if packed else later)
    described = []
    describe = Extractor.describe
    monkeypatch.setattr(Extractor, "describe", lambda self, path: described.append(path.name) or describe(self, path))
    shutil.rmtree(species.project.cache.folder)
    apply_models(species)

    after = table_of(species)
    is_new = after.file.str.startswith("2027/")
    assert sorted(described) == ["new0.wav", "new1.wav", "new2.wav"]
    pd.testing.assert_frame_equal(after[~is_new].reset_index(drop=True), before)
    assert marked(after[is_new]) == {(f"2027/{name}", call) for name, calls in CALLS.items() for call in calls}
    assert changed_since(load_run(species).inputs, species) == []
    assert sites(species.project)["2027/site1/new2.wav"] == sites(species.project)["site1/rec02.wav"] == "site1"

    type_labels(species, {"2027/site0/new0.wav": "yes"}, WHO)
    train(species)
    assert load_run(species).saved.model.summary.positive_files == 9


def test_a_sheet_for_new_files_never_labels_old_ones_of_the_same_name(survey, tmp_path):
    species = make_project(survey)
    write_sound(tmp_path / "2027/site0/rec00.wav", calls=[2], seed=100)
    add_season(species.project, tmp_path / "2027")
    apply_models(species)
    assert changed_since(load_run(species).inputs, species) == []
    with pytest.raises(InputError, match="site0/rec00"):
        give(species, "file,label\nsite0/rec00.wav,yes\n")
    give(species, "file,label\n2027/site0/rec00.wav,yes\n")
    labels = labels_of(species)
    assert (labels["files/site0/rec00.wav"], labels["2027/site0/rec00.wav"], len(labels)) == ("no", "yes", 17)
    assert set(sites(species.project).values()) == {"site0", "site1"}


def test_files_that_an_old_sheet_leaves_out_are_a_no_only_in_its_own_season(survey, later):
    species = make_project(survey, trained=False, sheet=None)
    sheet = give(species, "file,label\nsite0/rec01.wav,yes\n")
    change_reading(species, replace(reading_of(species, sheet), unlisted="no"))
    add_season(species.project, later)
    assert set(labels_of(species)) == {name for name in sites(species.project) if not name.startswith("2027")}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("folder", "site"), [("site0", "site0"), ("SITE1", "site1"), ("fen", "fen")])
def test_one_recorders_card_is_of_the_site_that_its_folder_names(survey, tmp_path, packed, folder, site):
    project = make_project(survey, trained=False).project
    card = tmp_path / "2027" / folder
    write_sound(card / "SMA01_20270501_063000.wav", calls=[2], seed=100)
    add_season(project, zipped(card) if packed else card)
    assert [each for name, each in sites(project).items() if "SMA01" in name] == [site]


def test_what_cannot_be_added_changes_nothing(survey, later, tmp_path):
    project = make_project(survey, trained=False).project
    add_season(project, archive := zipped(later))
    (tmp_path / "table.csv").write_text("bag,a\nx,1\ny,2\n")
    (tmp_path / "empty").mkdir()
    settings = project.settings
    refusals = {archive: "already", later: "already", survey: "in common", tmp_path / "table.csv": "feature table"}
    for path, cause in (refusals | {tmp_path / "empty": "holds no"}).items():
        with pytest.raises(InputError, match=cause):
            add_season(project, path)
    assert project.settings == settings and len(list((project.folder / "seasons").iterdir())) == 1


def test_seasons_move_are_archived_and_go_without_loss(survey, later, tmp_path):
    species = make_project(survey, trained=False)
    project = species.project
    add_season(project, later)
    type_labels(species, {"2027/site0/new0.wav": "yes"}, WHO)
    rename_file(project, "2027/site0/new0.wav", "2027/site0/best.wav")
    delete_files(project, ["2027/site1/new1.wav"])
    labels = labels_of(species)
    names = current_source(project).names
    assert labels["2027/site0/best.wav"] == "yes" and len(names) == 18 and (later / "site1/new1.wav").exists()

    moved = later.rename(tmp_path / "elsewhere")
    with pytest.raises(FilesMovedError) as missing:
        look(project)
    relocate(project, moved, missing.value.season)
    read_in_place(project, (survey / "files").rename(tmp_path / "first"))
    assert labels_of(species) == labels and current_source(project).names == names

    write_archive(project, archive := io.BytesIO(), data_files(project))
    (copy,) = Species.all_of(open_archive(archive, "copy.zip"))
    assert labels_of(copy) == labels and sites(copy.project) == sites(project) and not copy.project.reads_in_place

    remove_season(project, "")
    assert labels_of(species) == {"2027/site0/best.wav": "yes"}
    add_season(project, tmp_path / "first")
    assert len(labels_of(species)) == 17


def test_a_project_made_from_a_model_takes_a_zip_and_can_be_trained(survey, later):
    model = model_bytes(load_run(make_project(survey)).saved)
    species = project_for(read_models(model, "model"), zipped(later), None)
    apply_models(species)
    add_season(species.project, survey / "files")
    apply_models(species)
    assert load_run(species).trained_elsewhere and table_of(species).file.nunique() == 19
    give_sheet(species, "labels.csv", (survey / "labels.csv").read_bytes(), WHO)
    train(species)
    assert not load_run(species).trained_elsewhere


def test_a_large_project_notices_new_files_without_a_full_look(survey, monkeypatch):
    monkeypatch.setattr(inventory, "FILES_FOR_A_PAGE", 1)
    project = make_project(survey, trained=False).project
    assert look(project) is look(project)
    write_sound(survey / "files/site1/new.wav")
    assert "site1/new.wav" in look(project).source.names
    before = look(project).digests["site0/rec00.wav"]
    write_sound(survey / "files/site0/rec00.wav", seed=100)
    assert inventory.scan_files(project).digests["site0/rec00.wav"] != before
