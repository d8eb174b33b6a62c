import io
import sqlite3
import zipfile

import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.files.changes import relocate
from gmil_core.project.files.inventory import FilesMovedError, current_source
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.labelling.sheets import add_species
from gmil_core.project.models.applying import apply_models, project_for
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import train
from gmil_core.project.project import project_keys
from gmil_core.project.species import Species
from gmil_core.project.store.settings import Location
from tests.support.projects import exported_segments, labels_of, make_project, table_of
from tests.support.sounds import marked, write_sound


@pytest.mark.parametrize("with_files", [True, False])
def test_an_archive_opens_elsewhere_and_asks_for_files_that_have_moved(survey, tmp_path, monkeypatch, with_files):
    species = make_project(survey)
    verdicts.record(species, load_run(species), {3: 1}, "tester")
    project = species.project
    expected = table_of(species)
    write_archive(project, archive := io.BytesIO(), data_files(project) if with_files else {})
    moved = (survey / "files").rename(tmp_path / "moved")
    monkeypatch.setenv("GMIL_HOME", str(tmp_path / "elsewhere"))

    opened = Species.all_of(open_archive(archive, "a.zip"))[0]
    pd.testing.assert_frame_equal(table_of(opened), expected)
    if not with_files:
        with pytest.raises(FilesMovedError):
            current_source(opened.project)
        with pytest.raises(InputError, match="none of this project's files"):
            relocate(opened.project, write_sound(tmp_path / "other/x.wav").parent)
        relocate(opened.project, moved)
    assert changed_since(load_run(opened).inputs, opened) == ["the verdicts"]


@pytest.mark.parametrize(
    ("entries", "words"),
    [({"a.wav": "x"}, "not a gmil project"), ({"project.sqlite": "x" * 999}, "damaged"), ({"../x": "x"}, "outside")],
)
def test_a_bad_archive_adds_nothing(entries, words):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match=words):
        open_archive(buffer, "a.zip")
    assert project_keys() == []


def test_an_archives_own_paths_cannot_leave_the_project(survey):
    project = make_project(survey, trained=False).project
    project.change(data=Location("../.."))
    with pytest.raises(InputError, match="outside its folder"):
        current_source(project)


def test_a_full_disk_leaves_the_project_whole(survey, monkeypatch):
    species = make_project(survey)
    connect = sqlite3.connect
    expected = table_of(species)

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite takes this for "no larger than now"
        return connection

    with monkeypatch.context() as patch, pytest.raises(InputError, match="free space"):
        patch.setattr(sqlite3, "connect", cramped)
        species.save_result("run", bytes(10**7))
    pd.testing.assert_frame_equal(table_of(species), expected)


def test_each_species_has_its_own_labels_model_and_verdicts(survey):
    first = make_project(survey)
    second = add_species(first, "Wren", "tester")
    expected = table_of(first)
    assert labels_of(second) == {} and load_run(second) is None
    type_labels(second, {name: "no" if label == "yes" else "yes" for name, label in labels_of(first).items()}, "tester")
    verdicts.record(second, load_run(first), {0: 1}, "tester")
    train(second)
    pd.testing.assert_frame_equal(table_of(first), expected)
    assert table_of(second).verdict.count() == 1 and not marked(table_of(second)) & marked(expected)
    with pytest.raises(InputError, match="already has"):
        add_species(first, "Wren", "tester")


def test_a_model_applied_to_a_new_folder_is_a_project_with_the_command_lines_result(gmil, survey):
    gmil(
        "annotate",
        survey / "files",
        "--labels",
        survey / "labels.csv",
        "--out",
        survey / "a.csv",
        "--model-out",
        survey / "m",
    )
    write_sound(survey / "new/a.wav", calls=[5], seed=40)
    saved = load_run(make_project(survey)).saved
    apply_models(species := project_for([saved], survey / "new", None))
    gmil("predict", survey / "m", survey / "new", "--out", survey / "new.csv")
    assert exported_segments(species) == (survey / "new.csv").read_bytes() and marked(table_of(species)) == {
        ("a.wav", 5)
    }
