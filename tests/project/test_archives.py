import io
import sqlite3
import zipfile

import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.formats.output import csv_bytes
from gmil_core.progress import silent
from gmil_core.project import verdicts
from gmil_core.project.applying import apply_model, project_for
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.project import FilesMovedError, project_keys
from gmil_core.project.runs import changed_since, load_run
from gmil_core.project.species import Species
from gmil_core.project.training import train
from tests.needs import ROOT
from tests.projects import make_project
from tests.sounds import marked, write_sound

FORMAT_1 = ROOT / "tests" / "fixtures" / "format1"


def table_of(species):
    return load_run(species).annotation(species).segment_table()


@pytest.mark.parametrize("with_files", [True, False])
def test_an_archive_opens_elsewhere_and_asks_for_files_that_have_moved(survey, tmp_path, monkeypatch, with_files):
    species = make_project(survey)
    verdicts.record(species, load_run(species).layout, {3: 1}, "tester")
    project, expected = species.project, table_of(species)
    write_archive(project, archive := io.BytesIO(), data_files(project, project.source()) if with_files else {})
    moved = (survey / "files").rename(tmp_path / "moved")
    monkeypatch.setenv("GMIL_HOME", str(tmp_path / "elsewhere"))

    opened = Species.all_of(open_archive(archive, "a.zip"))[0]
    pd.testing.assert_frame_equal(table_of(opened), expected)
    if not with_files:
        with pytest.raises(FilesMovedError):
            opened.project.source()
        with pytest.raises(InputError, match="none of this project's files"):
            opened.project.relocate(moved / "site0")
        opened.project.relocate(moved)
    assert changed_since(load_run(opened).inputs, opened, opened.project.source()) == ["the verdicts"]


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
    project.put("data", {"path": "../..", "in_place": False})
    with pytest.raises(InputError, match="outside its folder"):
        project.source()


def test_a_full_disk_leaves_the_project_whole(survey, monkeypatch):
    species, connect = make_project(survey), sqlite3.connect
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
    second, expected = first.add_another("Wren"), table_of(first)
    assert second.labels() == {} and load_run(second) is None
    second.type_labels({name: "no" if label.present else "yes" for name, label in first.labels().items()})
    verdicts.record(second, load_run(first).layout, {0: 1}, "tester")
    train(second)
    pd.testing.assert_frame_equal(table_of(first), expected)
    assert table_of(second).verdict.count() == 1 and not marked(table_of(second)) & marked(expected)
    with pytest.raises(InputError, match="already has"):
        first.add_another("Wren")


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
    apply_model(saved, species := project_for(saved, survey / "new", None), silent)
    gmil("predict", survey / "m", survey / "new", "--out", survey / "new.csv")
    assert csv_bytes(table_of(species)) == (survey / "new.csv").read_bytes() and marked(table_of(species)) == {
        ("a.wav", 5)
    }


def test_a_project_and_a_model_of_format_1_still_open_whole(gmil, tmp_path):
    """These files were saved by the first release from simulated recordings. Never make them again."""
    expected = pd.read_csv(FORMAT_1 / "segments.csv")
    with (FORMAT_1 / "project.zip").open("rb") as archive:
        species = Species.all_of(project := open_archive(archive, "project.zip"))[0]
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(csv_bytes(table_of(species)))), expected, atol=1e-6)
    assert changed_since(load_run(species).inputs, species, project.source()) == []
    assert species.sheet() and len(verdicts.log_table(species, "audio")) == 2
    gmil("predict", FORMAT_1 / "model.gmil", project.data_path, "--out", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").probability.tolist() == pytest.approx(
        expected.probability.tolist(), abs=0.01
    )
