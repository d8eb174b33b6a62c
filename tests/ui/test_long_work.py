"""Work that takes long, or comes in instalments."""

import shutil

import pytest

from gmil_core.project import jobs
from gmil_core.project.interruptions import NOTE, run_noted
from gmil_core.project.models import applying
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import TRAINING, train
from tests.support.pages import finish, labelled, show, texts
from tests.support.projects import make_project, table_of
from tests.support.sounds import write_sound


def test_a_job_that_died_with_the_app_says_so_and_resumes_where_it_was(survey, monkeypatch, tmp_path):
    species = make_project(survey, trained=False)
    note = species.project.folder / NOTE

    def die_halfway(stage, fraction):
        if stage.startswith("Labelling") and fraction >= 0.5:
            shutil.copy(note, tmp_path)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_noted(TRAINING, train, species, die_halfway)
    assert "interrupted" not in texts(show("pages/2_Train.py").warning)
    shutil.copy(tmp_path / NOTE, note)  # a process that is killed cannot remove it
    assert len(list((species.project.folder / applying.RESUME).glob("*.npz"))) == 8

    app = show("pages/2_Train.py")
    assert "Training was interrupted" in texts(app.warning)
    stored = []
    monkeypatch.setattr("gmil_core.pipeline.predict.store_segments", lambda place, scored: stored.append(place))
    finish(app, species, "Resume")
    assert len(stored) == 8 and "interrupted" not in texts(app.warning)
    resumed = table_of(species)
    train(species)
    assert resumed.equals(table_of(species))


def test_the_time_left_follows_the_pace_of_the_present_stage(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(jobs, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    job = jobs.Job("Work")
    for done in range(500):  # files that were done before
        job._progress("Labelling", done / 1000)
    assert job.seconds_left is None
    for done in range(500, 601):
        clock[0] += 2
        job._progress("Labelling", done / 1000)
    assert job.seconds_left == pytest.approx(800)
    job._progress("Saving", 0.7)
    assert job.seconds_left is None


def test_a_season_added_on_data_is_marked_at_once_and_a_second_click_adds_nothing(survey, tmp_path):
    species = make_project(survey)
    write_sound(tmp_path / "2027/site0/new.wav", calls=[2], seed=100)
    app = show("pages/1_Data.py")
    for _ in range(2):
        labelled(app.text_input, "Another folder").set_value(str(tmp_path / "2027"))
        finish(app, species, "Add these files")
        assert list(species.project.settings.seasons) == ["2027"]
        assert "17 recordings" in texts(app.success)
    assert "2027/site0/new.wav" in load_run(species).segments.names
    assert "stale" not in texts(show("pages/2_Train.py").warning)


def test_any_file_of_a_large_survey_can_be_found_to_rename_or_delete(survey, monkeypatch):
    monkeypatch.setattr("gmil_core.ui.data.files.FILES_AT_ONCE", 3)
    make_project(survey, trained=False)
    app = show("pages/1_Data.py")
    assert len(labelled(app.multiselect, "Files").options) == 3 and "16 files fit" in texts(app.caption)
    labelled(app.text_input, "Name contains").set_value("REC15").run()
    assert labelled(app.multiselect, "Files").options == ["site1/rec15.wav"]
