import io
import os
import threading
from dataclasses import replace

import pytest

from gmil_core import InputError
from gmil_core.formats.output import csv_bytes
from gmil_core.project.jobs import start_job
from gmil_core.project.project import Project
from gmil_core.project.runs import changed_since, load_run
from gmil_core.project.species import Species
from gmil_core.project.training import train
from tests.projects import make_project
from tests.sounds import write_sound


def test_a_reopened_project_gives_the_command_lines_table(gmil, survey):
    key = make_project(survey).project.key
    species = Species.all_of(Project.open(key))[0]
    gmil("annotate", survey / "files", "--labels", survey / "labels.csv", "--out", survey / "out.csv")
    assert csv_bytes(load_run(species).annotation(species).segment_table()) == (survey / "out.csv").read_bytes()


def test_each_change_marks_results_stale_and_a_mere_touch_does_not(survey):
    species = make_project(survey)
    project, inputs = species.project, load_run(species).inputs
    os.utime(survey / "files/site0/rec00.wav", (1, 1))
    species.put("cutoff", 0.7)
    assert changed_since(inputs, species, project.source()) == []
    changes = {
        "the files": lambda: write_sound(survey / "files/site0/rec00.wav", seed=77),
        "the way files are cut": lambda: project.set_cut_settings(replace(project.cut_settings("audio"), window_s=1)),
        "the labels": lambda: species.type_labels({"site0/rec00.wav": ""}),
        "the training settings": lambda: species.set_train_settings(replace(species.train_settings, threshold=2)),
    }
    for done, change in enumerate(changes.values(), 1):
        change()
        assert changed_since(inputs, species, project.source()) == list(changes)[:done]


def test_cancelling_keeps_the_earlier_result(survey):
    species = make_project(survey)
    earlier, may_go_on = species.result_id("run"), threading.Event()
    job = start_job(species.project.key, "Training", lambda progress: may_go_on.wait() and train(species, progress))
    with pytest.raises(InputError, match="still running"):
        start_job(species.project.key, "Training", print)
    job.cancel()
    may_go_on.set()
    job.finished.wait()
    assert job.cancelled and not job.error and species.result_id("run") == earlier


def test_an_upload_never_replaces_a_different_file():
    project = Project.create("Uploads")
    project.add_uploads([("a.wav", io.BytesIO(b"one")), ("site/a.wav", io.BytesIO(b"two"))])
    project.add_uploads([("a.wav", io.BytesIO(b"one"))])
    with pytest.raises(InputError, match=r"share the name 'a.wav'"):
        project.add_uploads([("b.wav", io.BytesIO(b"new")), ("a.wav", io.BytesIO(b"other"))])
    with pytest.raises(InputError, match="outside its folder"):
        project.add_uploads([("../../x.wav", io.BytesIO(b"out"))])
    assert {name: path.read_bytes() for name, path in project.source().paths.items()} == {
        "a.wav": b"one",
        "site/a.wav": b"two",
    }


def test_a_typed_label_that_cannot_be_read_changes_nothing(survey):
    species = make_project(survey, trained=False)
    with pytest.raises(InputError, match="'perhaps'"):
        species.type_labels({"site0/rec00.wav": "yes", "site0/rec01.wav": "perhaps"})
    assert not species.labels()["site0/rec00.wav"].present


@pytest.mark.parametrize("words", ["newer gmil", "damaged"])
def test_a_newer_or_damaged_project_is_refused_and_left_untouched(words):
    project = Project.create("Old")
    if words == "damaged":
        project.path.write_bytes(b"not a database" * 99)
    else:
        project.query("PRAGMA user_version = 99")
    before = project.path.read_bytes()
    with pytest.raises(InputError, match=words):
        Project.open(project.key)
    assert project.path.read_bytes() == before
