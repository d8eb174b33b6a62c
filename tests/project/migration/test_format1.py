"""What format 1 saved opens whole. tests/fixtures/format1/README.md says what each fixture is."""

import io
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.exports.catalog import all_exports
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.media.extractor import Recipe
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.project import migration
from gmil_core.project.archives import open_archive
from gmil_core.project.files.changes import relocate
from gmil_core.project.files.inventory import current_source
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.labelling.truths import load_truth
from gmil_core.project.models.comparisons import load_comparison
from gmil_core.project.models.results import results_of
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import fitted_cases, train
from gmil_core.project.project import Project, shelf
from gmil_core.project.species import Species
from gmil_core.project.store import database
from tests.support.needs import ROOT, package, pretrained_apart
from tests.support.pages import PAGES, show, texts
from tests.support.projects import labels_of, table_of

FORMAT_1 = ROOT / "tests" / "fixtures" / "format1"
UNMEASURED = ["count_low", "count_high", "cover_low", "cover_high"]  # blank, as no checks stand behind them
DATA = {
    "syllables": "birds",
    "photos": "forest",
    "table": "features.csv",
    "two_species": "birds",
    "birdnet": "birds",
    "dinov2": "forest",
    "m4a": "m4a",
    "dask": "birds",
}
FIRST_FILE = "heath/simulated_20260501_053000.ogg"


def assert_as_saved(content, path, atol=1e-6):
    """The released columns come first, and hold what they held."""
    expected = pd.read_csv(path)
    expected[expected.columns.intersection(UNMEASURED)] = float("nan")
    found = pd.read_csv(io.BytesIO(content))
    if "p_present" in expected and expected.time.notna().all():  # format 1 let a sheet's date replace the name's clock
        clocks = expected.file.str.replace(r".*_(\d\d)(\d\d)(\d\d)\.\w+", r" \1:\2:\3", regex=True)
        expected["time"] = expected.time.str[:10] + clocks
    pd.testing.assert_frame_equal(found.iloc[:, : expected.shape[1]], expected, atol=atol)


def on_shelf(name):
    """The project as format 1 left it on a user's computer."""
    with zipfile.ZipFile(FORMAT_1 / name / "project.zip") as archive:
        archive.extractall(folder := shelf() / name)
    if (data := FORMAT_1 / "data" / DATA[name]).is_dir():
        shutil.copytree(data, folder / "files")
    return Project(folder)


def sql(project, command, *values):
    with closing(sqlite3.connect(project.path)) as db, db:
        return db.execute(command, values).fetchall()


@pytest.mark.parametrize("name", [name for name in DATA if name != "dask"])
def test_a_project_gives_the_same_exports_and_is_no_staler(name):
    project = Project.open(on_shelf(name).key)
    if name == "table":
        relocate(project, FORMAT_1 / "data" / DATA[name])
    compared = []
    for species in Species.all_of(project):
        run = load_run(species)
        annotation = run.annotation(species)
        results = results_of(species, run, annotation, run.source(project))
        for export in all_exports():
            saved = FORMAT_1 / name / export.file_name.replace(".", f"-{species.id}." if species.id > 1 else ".")
            if saved.suffix == ".csv" and saved.exists():
                assert_as_saved(export.download([annotation], [results]), saved)
                compared.append(saved.name)
        assert changed_since(run.inputs, species) == ["the verdicts"] * (name in ("photos", "two_species"))
    assert set(compared) == {path.name for path in (FORMAT_1 / name).glob("[sfv]*.csv")}
    assert not (project.folder / migration.COPY_NAME).exists()
    assert name != "table" or len(fitted_cases(species, run)) == 3


@pytest.mark.parametrize("name", pretrained_apart([name for name in DATA if name != "two_species"]))
def test_a_model_gives_the_same_scores(gmil, tmp_path, request, name):
    options = ("--feature-model", request.getfixturevalue("birdnet_file")) if name == "birdnet" else ()
    package({"dinov2": "transformers"}.get(name, "numpy"))
    gmil(
        "predict", FORMAT_1 / name / "model.gmil", FORMAT_1 / "data" / DATA[name], "--out", tmp_path / "o.csv", *options
    )
    assert_as_saved((tmp_path / "o.csv").read_bytes(), FORMAT_1 / name / "predicted.csv", atol=0.01)


def test_the_first_archive_and_model(gmil, tmp_path):
    with (FORMAT_1 / "project.zip").open("rb") as archive:
        species = Species.all_of(project := open_archive(archive, "project.zip"))[0]
    assert_as_saved(csv_bytes(table_of(species)), FORMAT_1 / "segments.csv")
    assert changed_since(load_run(species).inputs, species) == []
    assert len(project.ledger.sheets) == 2 and len(project.ledger.verdicts(species.id)) == 2
    gmil("predict", FORMAT_1 / "model.gmil", project.data_path, "--out", tmp_path / "out.csv")
    expected = pd.read_csv(FORMAT_1 / "segments.csv").probability.tolist()
    assert pd.read_csv(tmp_path / "out.csv").probability.tolist() == pytest.approx(expected, abs=0.01)


def test_the_sample_comparison_truth_and_settings_survive_and_every_page_opens():
    project = Project.open(on_shelf("two_species").key)
    species, other = Species.all_of(project)
    run = load_run(species)
    assert (species.name, other.name) == ("trilling warbler", "soft dove") and species.result("audit")
    # The answers to the sample of that time are ordinary checks.
    assert (run.answers(species).answers >= 0).sum() >= pd.read_csv(FORMAT_1 / "two_species/precision.csv").checked[0]
    comparison, inputs = load_comparison(species, "comparison")
    assert_as_saved(csv_bytes(comparison.rows), FORMAT_1 / "two_species/comparison.csv")
    assert changed_since(inputs, species) == [] and "soft dove" in load_truth(species, current_source(project)).classes
    settings = species.settings
    assert (settings.precision_percent, settings.experiment_threshold, settings.sweep) == (80, 4, False)
    assert not show("pages/4_Review.py", order="measure").error
    assert (project.settings.review_context, project.settings.review_speed) == (2, 0.5)
    assert all(not app.error and "stale" not in texts(app.warning) for app in map(show, PAGES))


def test_migrated_statements_follow_the_content_and_training_takes_the_newest_features():
    project = on_shelf("two_species")
    (project.folder / "files/heath").rename(project.folder / "files/moor")
    species = Species.all_of(Project.open(project.key))[0]
    before = load_run(species)
    labels = {name.replace("heath", "moor"): x.spelled_out for name, x in before.labelling(species).labels.items()}
    train(species)
    after = load_run(species).saved.extractor
    assert labels_of(species) == labels
    assert before.saved.extractor.recipe == Recipe(1, 1) != after.recipe == Recipe.newest(after.settings)
    assert table_of(species).verdict.count() == (before.answers(species).verdicts >= 0).sum() > 0


def test_labels_sites_and_dates_whose_sheet_was_replaced_by_a_refused_one_are_rescued():
    expected = Species.all_of(Project.open(on_shelf("two_species").key))[0]
    labels = labels_of(expected)
    expected.project.delete()
    project = on_shelf("two_species")
    sql(project, "UPDATE sheets SET content = ? WHERE species = 1", f"file,label\n{FIRST_FILE},perhaps\n".encode())
    species = Species.all_of(Project.open(project.key))[0]
    (said := current_labelling(species)).check()
    assert labels_of(species) == labels and len(said.sheets) == 2
    assert SitesAndTimes(current_source(project), said).time("wood/simulated_20260510_063000.ogg").day == 12


def test_a_failed_migration_leaves_format_1_and_its_copy_and_can_be_tried_again(monkeypatch):
    project = on_shelf("photos")
    before = sql(project, "SELECT * FROM verdicts")

    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="free space"):
        patch.setattr(migration, "move_results", full)
        Project.open(project.key)
    assert database.check(project.path) == database.check(project.folder / migration.COPY_NAME) == 1
    assert sql(project, "SELECT * FROM verdicts") == before
    assert len(Project.open(project.key).ledger.verdicts(1)) == len(before) == 4


def test_home_lists_a_project_without_migrating_it():
    project = on_shelf("photos")
    assert any("Simulated photos" in text.value for text in show("app.py").markdown)
    assert database.check(project.path) == 1
