"""Pages without a browser: every state shows a next step and no traceback."""

import shutil

import pytest

from gmil_core.project.checking import verdicts
from gmil_core.project.files.changes import read_in_place
from gmil_core.project.files.inventory import current_source
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.models.comparisons import load_comparison
from gmil_core.project.models.runs import load_run
from gmil_core.project.project import Project
from gmil_core.project.store.settings import TruthChoice
from gmil_core.ui.widgets import md
from tests.support.pages import PAGES, finish, labelled, show, texts
from tests.support.projects import give, make_project
from tests.support.simulate import write_table
from tests.support.workbench import ask


def test_every_page_copes_with_no_project_and_an_empty_one():
    assert all(not show(page).error for page in PAGES)
    Project.create("Empty")
    assert all(not show(page).error for page in PAGES)
    assert "no project 'gone'" in texts(show("pages/1_Data.py", project="gone").error)


def test_every_page_works_on_a_feature_table(tmp_path):
    write_table(tmp_path)
    make_project(tmp_path, "features.csv")
    assert all(not (app := show(page, segment="0")).error and not app.warning for page in PAGES)


def test_results_outlive_their_files(survey):
    make_project(survey)
    shutil.rmtree(survey / "files")
    assert "no longer at" in texts(show("pages/1_Data.py").warning)
    for page in PAGES[1:]:
        app = show(page)
        assert "no longer at" in texts([*app.warning, *app.error])


def test_settings_are_saved_mark_results_stale_and_are_explained_when_wrong(survey):
    species = make_project(survey)
    app = show("pages/2_Train.py")
    labelled(app.number_input, "How many segments").set_value(50).run()
    assert species.settings.training.threshold == 50
    assert "stale" in texts(show("pages/3_Annotate.py").warning)
    finish(app, species, "Train again")
    assert "Lower the threshold" in texts(app.error)
    labelled(app.number_input, "How many segments").set_value(1).run()
    finish(app, species, "Train again")
    assert not app.error and not app.warning


def test_the_three_cases_can_be_overlaid(survey):
    species = make_project(survey)
    app = show("pages/2_Train.py")
    finish(app, species, "Overlay")
    assert all(f'"Case {case}"' in app.get("plotly_chart")[0].proto.spec for case in (1, 2, 3))


def test_a_shared_server_reads_only_the_folders_that_its_operator_allows(survey, monkeypatch):
    project = Project.create("Shared")
    monkeypatch.setattr("gmil_core.ui.access.on_loopback", lambda: False)

    def complaint(folder):
        app = show("pages/1_Data.py")
        labelled(app.text_input, "Folder on this").set_value(str(folder))
        return texts(labelled(app.button, "Use this folder").click().run().error)

    assert "GMIL_ALLOWED_FOLDERS" in complaint(survey / "files")
    monkeypatch.setenv("GMIL_ALLOWED_FOLDERS", str(survey / "files/site0"))
    assert "outside them" in complaint(survey / "files/site0/../site1") and project.data_path is None
    assert complaint(survey / "files/site0") == "" and len(current_source(project).names) == 8
    read_in_place(project, survey / "files")  # as an archive from elsewhere might say
    assert "outside them" in texts(show("pages/1_Data.py").error)


def test_counts_are_suggested_and_read_and_the_published_model_is_one_switch_away(survey):
    species = make_project(survey)
    assert "Can you say how much?" in texts(show("pages/1_Data.py").info)
    type_labels(species, {"site0/rec01.wav": "1-2"}, "tester")
    assert "not of birds" in texts(show("pages/1_Data.py").caption)
    app = show("pages/2_Train.py")
    labelled(app.toggle, "Use the published").set_value(True).run()
    finish(app, species, "Train again")
    assert load_run(species).saved.model.feature_map.landmarks is None and not app.error


@pytest.mark.slow
def test_the_experiment_runs_on_a_class_column_and_on_verdicts(tmp_path):
    table = write_table(tmp_path, bags=40)
    species = make_project(tmp_path, "features.csv")
    verdicts.record(species, load_run(species), dict(enumerate((table["class"] == "call").astype(int))), "tester")
    species.change(experiment_threshold=2)
    results = []
    for choice in (TruthChoice("column", column="class", positive=("call",)), TruthChoice("verdicts")):
        species.change(truth=choice)
        finish(app := show("pages/5_Compare.py", view="experiment"), species, "Run the experiment at t = 1, 2")
        assert len(app.get("plotly_chart")) == 4 and not app.error and not app.warning
        results.append(load_comparison(species, "experiment")[0].rows)
    assert results[0].equals(results[1])


def test_bad_files_are_accounted_for_in_the_app(survey):
    (survey / "files/empty.wav").touch()
    make_project(survey)
    assert "The file is empty" in texts(show("pages/1_Data.py", preview="empty.wav").error)
    report = show("pages/2_Train.py").dataframe[-1].value
    assert report[["file", "status"]].to_numpy().tolist() == [["empty.wav", "skipped"]]


def test_files_can_be_filtered_and_sorted(survey):
    make_project(survey)
    app = show("pages/3_Annotate.py", show="Labelled without it", sort="By name", find="site1")
    assert ask(app, "files")["names"] == [f"site1/rec{n:02d}.wav" for n in (2, 6, 10, 14)]


def test_a_sheet_with_several_species_asks_which_and_lists_what_did_not_match(survey):
    species = make_project(survey, trained=False, sheet=None)
    give(species, "file,Wren,Robin\nrec00,1,0\nrec01,0,0\nlost,1,1\n")
    app = show("pages/1_Data.py")
    labelled(app.selectbox, "Labels from").select("Wren").run()
    assert [metric.value for metric in app.metric] == ["1", "1", "14"]
    assert species.name == "Wren" and app.dataframe[0].value.iloc[:, 0].tolist() == ["lost"]


@pytest.mark.parametrize("text", ["![x](http://127.0.0.1/x.png)", "**a** :red[b] $c$ <b>", "www.example.org a@b.org"])
def test_markdown_in_names_is_disarmed(text):
    assert md(text).replace("\\", "").replace("\u2060", "") == text
    assert not any(mark in md(text) for mark in ("![", "**", ":red", "<b>", "www\\.", "@b"))
