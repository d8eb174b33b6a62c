"""Sheets, typed labels, renaming and deleting, through the pages."""

import shutil
from types import SimpleNamespace

from gmil_core.project.checking import verdicts
from gmil_core.project.files.changes import add_uploads
from gmil_core.project.files.inventory import current_source
from gmil_core.project.models.runs import load_run
from gmil_core.project.project import Project, project_keys
from gmil_core.project.species import Species
from gmil_core.ui import widgets
from tests.support.grid import grid_rows, type_labels
from tests.support.pages import PAGES, labelled, show, texts
from tests.support.projects import WHO, give, labels_of, make_project
from tests.support.sounds import write_sound

DATA = "pages/1_Data.py"
FIRST = "site0/rec00.wav"


def upload(app, name, text):
    return labelled(app.file_uploader, "A sheet with").upload(name, text.encode()).run()


def press(app, label):
    app = labelled(app.button, label).click().run()
    assert not app.exception
    return app


def test_sheets_add_up_a_refused_one_changes_nothing_and_any_can_be_removed(survey):
    species = make_project(survey, trained=False, sheet=None)
    app = upload(show(DATA), "a.csv", "file,label\nrec00,0\nrec01,1\n")
    app = upload(app, "b.csv", "file,label\nrec01,0\nrec02,1\n")
    both = {FIRST: "no", "site0/rec01.wav": "no", "site1/rec02.wav": "yes"}
    assert labels_of(species) == both and "1 file disagree" in texts(app.warning)
    assert app.dataframe[0].value.to_numpy().tolist() == [
        ["site0/rec01.wav", "'0' from b.csv is used, but a.csv says '1'."]
    ]
    app = upload(app, "c.csv", "file,label\nrec00,perhaps\n")
    assert "c.csv, row 2" in texts(app.error) and labels_of(species) == both
    [button for button in app.button if button.label == "Yes, remove the sheet"][1].click().run()
    assert labels_of(species) == {FIRST: "no", "site0/rec01.wav": "yes"} and not app.warning


def test_a_refused_label_looks_refused_and_messages_name_the_apps_controls(survey):
    species = make_project(survey, trained=False)
    app = type_labels(show(DATA), {FIRST: "4", "site0/rec04.wav": "<5"})
    rows = grid_rows(app)
    assert rows[FIRST].refused and rows[FIRST].text == "4" and labels_of(species)[FIRST] == "no"
    assert "'Kind of label'" in rows[FIRST].reading and "--" not in rows[FIRST].reading
    assert rows["site0/rec04.wav"].reading.startswith("present") and "'<5' is read as present" in texts(app.info)


def test_another_column_raises_the_question_and_the_verdicts_stay_with_their_species(survey):
    (survey / "labels.csv").write_text((survey / "labels.csv").read_text().replace("label", "Wren"))
    species = make_project(survey)
    verdicts.record(species, load_run(species), {0: 1}, WHO)
    before = labels_of(species)
    give(species, "file,Wren,Robin\nrec00,0,1\n")
    app = show(DATA)
    [box for box in app.selectbox if box.label == "Labels from"][1].select("Robin").run()
    assert "1 verdict" in texts(app.warning) and labels_of(species) == before
    press(app, "Leave them with Wren")
    _, robin = Species.all_of(species.project)
    assert labels_of(species) == before and labels_of(robin) == {FIRST: "yes"}
    assert [len(species.project.ledger.verdicts(each.id)) for each in (species, robin)] == [1, 0]


def test_drawing_a_page_writes_nothing(survey):
    with (survey / "labels.csv").open("a") as sheet:
        sheet.write("new.wav,yes\n")
    project = make_project(survey).project
    write_sound(survey / "files/new.wav", seed=80)
    write_sound(survey / "files" / FIRST, seed=81)
    (survey / "files/site1").rename(survey / "files/site2")

    def state():
        return {path: path.stat().st_mtime_ns for path in project.folder.parent.rglob("*")}

    before = state()
    apps = [show(page) for page in ("app.py", *PAGES)]
    assert state() == before
    assert [metric.value for metric in apps[2].metric] == ["9", "7", "1"] and FIRST in texts(apps[2].warning)


def test_an_emptied_folder_is_asked_after(survey):
    species = make_project(survey)
    shutil.move(survey / "files", survey / "moved")
    (survey / "files").mkdir()
    assert all("no longer at" in texts(show(page).warning) for page in PAGES)
    app = show(DATA)
    labelled(app.text_input, "Where the files").set_value(str(survey / "moved"))
    assert not press(app, "Use this folder").warning and len(labels_of(species)) == 16


def test_files_species_and_projects_are_renamed_and_deleted(survey):
    project = Project.create("Uploads")
    add_uploads(project, [(path.name, path.open("rb")) for path in sorted((survey / "files/site0").iterdir())[:2]])
    species = Species.all_of(project)[0]
    give(species, "file,label\nrec00,0\nrec01,1\n")

    def rename(app, label, new):
        labelled(app.text_input, label).set_value(new)
        box = labelled(app.text_input, label)
        return next(button for button in app.button if button.form_id == box.form_id).click().run()

    app = labelled(show(DATA).multiselect, "Files").select("rec00.wav").run()
    app = rename(rename(rename(app, "New name", "north/dawn"), "Project name", "Spring"), "Species name", "Wren")
    assert (project.name, species.name, labels_of(species)) == (
        "Spring",
        "Wren",
        {"north/dawn.wav": "no", "rec01.wav": "yes"},
    )
    labelled(app.multiselect, "Files").select("rec01.wav").run()
    assert (project.folder / "files/rec01.wav").exists()
    press(app, "Yes, delete 1 file")
    assert current_source(project).names == ["north/dawn.wav"] and not (project.folder / "files/rec01.wav").exists()

    labelled(app.text_input, "Another species").set_value("Robin")
    press(labelled(app.sidebar.button, "Add").click().run(), "Yes, delete the species")
    assert Species.all_of(project) == [species]
    press(app, "Yes, delete the project")
    assert project_keys() == [] and not list(project.folder.parent.iterdir())


def test_a_question_is_shown_and_answered_with_the_columns_and_the_reading_is_told(survey):
    species = make_project(survey, trained=False, sheet=None)
    app = upload(show(DATA), "a.csv", "clip,bird,sky,sure\nrec00,owl,grey,1\nrec01,owl,blue,0\nrec02,wren,blue,1\n")
    assert "Not used: 'bird', 'sky'" in texts(app.caption)
    app = labelled(app.selectbox, "Species").select("bird").run()
    app = labelled(app.selectbox, "Labels from").select("owl").run()
    assert "'sure' may say whether" in texts(app.warning) and not labels_of(species)
    assert "with 'Columns' on the Data page." in texts(app.warning)
    app = labelled(app.selectbox, "Value").select("sure").run()
    app = labelled(app.selectbox, "Files left out").select("no").run()
    assert "value = 'sure'" in texts(app.caption) and "1 yes, 2 no, 0 unknown" in texts(app.caption)
    assert [metric.value for metric in app.metric] == ["1", "15", "0"] and species.name == "owl"


def test_an_upload_is_handed_over_once_however_often_streamlit_calls_back(monkeypatch):
    shown = {}
    monkeypatch.setattr(widgets.st, "session_state", state := {})
    monkeypatch.setattr(widgets.st, "file_uploader", lambda label, **options: shown.update(options))
    received = []
    widgets.uploader("Sheets", received.extend, "page", accept_multiple_files=True)
    first, second = (SimpleNamespace(file_id=name) for name in "ab")
    for uploads in ([first], [first], [first, second]):
        state[shown["key"]] = uploads
        shown["on_change"]()
    assert received == [first, second]
