"""What format 2 saved opens whole. tests/fixtures/format2/README.md says what each fixture is."""

import io

import pandas as pd
import pytest

from gmil_core.exports.catalog import all_exports
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.project.archives import open_archive
from gmil_core.project.files.changes import relocate
from gmil_core.project.files.inventory import current_source
from gmil_core.project.labelling.birdnet_results import kept_results
from gmil_core.project.models.comparisons import load_comparison
from gmil_core.project.models.results import results_of, results_of_all
from gmil_core.project.models.runs import all_runs, load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store import database
from tests.project.migration.test_format1 import DATA, FORMAT_1, UNMEASURED
from tests.support.needs import package, pretrained_apart

FORMAT_2 = FORMAT_1.with_name("format2")
NAMES = [name for name in DATA if name != "dask"]


def assert_as_saved(content, path, atol=1e-6):
    expected = pd.read_csv(path)
    expected[expected.columns.intersection(UNMEASURED)] = float("nan")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(content)).iloc[:, : expected.shape[1]], expected, atol=atol)


def opened(name):
    with (FORMAT_2 / name / "project.zip").open("rb") as archive:
        project = open_archive(archive, "project.zip")
    relocate(project, FORMAT_1 / "data" / DATA[name])
    return Species.all_of(project)


@pytest.mark.parametrize("name", NAMES)
def test_a_project_gives_the_same_exports_and_is_no_staler(name):
    compared = set()
    for species in opened(name):
        run = load_run(species)
        annotation = run.annotation(species)
        results = results_of(species, run, annotation, run.source(species.project))
        for export in all_exports():
            saved = FORMAT_2 / name / export.file_name.replace(".", f"-{species.id}." if species.id > 1 else ".")
            if saved.suffix == ".csv" and saved.exists():
                assert_as_saved(export.download([annotation], [results]), saved)
                compared.add(saved.name)
        assert changed_since(run.inputs, species) == ["the verdicts"] * ((name, species.id) == ("two_species", 1))
    assert compared == {path.name for path in (FORMAT_2 / name).glob("[sfv]*.csv")}


def test_a_mostly_ascii_sheet_in_a_code_page_keeps_its_species():
    project = Project.create("old")
    content = ("file,species\n" + "a.wav,owl\n" * 200 + "b.wav,Синица\n").encode("cp1251")
    project.record([GivenSheet(title="s", content=content), SheetReading(species=1, sheet=1, target="Синица")])
    project.query("PRAGMA user_version = 2")
    assert Project.open(project.key).ledger.sheets[1].content.decode().endswith("Синица\n")


def test_an_opened_project_is_of_todays_format():
    assert database.check(opened("two_species")[0].project.path) == database.VERSION > 2


@pytest.mark.parametrize("name", pretrained_apart(NAMES))
def test_a_model_gives_the_same_scores(gmil, tmp_path, request, name):
    options = ("--feature-model", request.getfixturevalue("birdnet_file")) if name == "birdnet" else ()
    package({"dinov2": "transformers"}.get(name, "numpy"))
    out = tmp_path / "out.csv"
    gmil("predict", FORMAT_2 / name / "model.gmil", FORMAT_1 / "data" / DATA[name], "--out", out, *options)
    assert_as_saved(out.read_bytes(), FORMAT_2 / name / "predicted.csv", atol=0.01)


def test_a_community_keeps_its_seasons_choices_candidates_and_one_model_for_all(gmil, tmp_path):
    folder = FORMAT_2 / "community"
    with (folder / "project.zip").open("rb") as archive:
        project = open_archive(archive, "project.zip")
    relocate(project, birds := FORMAT_1 / "data/birds")
    runs = all_runs(project)
    assert [changed_since(run.inputs, species) for species, run in runs.items()] == [["the verdicts"]] * 2
    whole, every = results_of_all(runs, current_source(project))
    exports = {export.file_name: export for export in all_exports()}
    for name in ("segments", "events", "bouts", "histories", "error_rates"):
        assert_as_saved(exports[f"{name}.csv"].download(whole, every), folder / f"{name}.csv")
    by_season = pd.read_csv(io.BytesIO(exports["presence.csv"].download(whole, every)))
    together = pd.read_csv(folder / "presence.csv", index_col=["species", "site"]).drop(columns="status")
    summed = by_season.groupby(["species", "site"])[list(together)].sum()
    pd.testing.assert_frame_equal(summed.loc[together.index], together, atol=1e-5)
    assert [len(kept.results) for kept in kept_results(project)] == [2]
    assert "6 held-out files with the target" in gmil(
        "predict", folder / "model.gmil", birds, "--out", tmp_path / "o.csv"
    )
    assert_as_saved((tmp_path / "o.csv").read_bytes(), folder / "predicted.csv", atol=0.01)


def test_the_sample_comparison_note_and_settings_survive():
    species = opened("two_species")[0]
    answered = (load_run(species).answers(species).answers >= 0).sum()  # those of its sample are ordinary checks
    assert species.result("audit") and answered >= pd.read_csv(FORMAT_2 / "two_species/precision.csv").checked[0]
    comparison, _ = load_comparison(species, "comparison")
    assert_as_saved(csv_bytes(comparison.rows), FORMAT_2 / "two_species/comparison.csv")
    assert "faint; listen again" in [verdict.note for verdict in species.project.ledger.verdicts(species.id)]
    assert species.settings.precision_percent == 80
