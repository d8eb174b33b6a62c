import io
import os
import threading
from dataclasses import replace

import pytest

from gmil_core import InputError
from gmil_core.media.audio.medium import AUDIO
from gmil_core.project.files.changes import add_uploads
from gmil_core.project.files.inventory import current_source
from gmil_core.project.jobs import start_job
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import train
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from tests.support.projects import exported_segments, make_project
from tests.support.sounds import write_sound


def test_a_reopened_project_gives_the_command_lines_table(gmil, survey):
    key = make_project(survey).project.key
    species = Species.all_of(Project.open(key))[0]
    gmil("annotate", survey / "files", "--labels", survey / "labels.csv", "--out", survey / "out.csv")
    assert exported_segments(species) == (survey / "out.csv").read_bytes()


def test_each_change_marks_results_stale_and_a_mere_touch_does_not(survey):
    write_sound(survey / "files/unlabelled.wav", seed=76)
    species = make_project(survey)
    project = species.project
    inputs = load_run(species).inputs
    os.utime(survey / "files/site0/rec00.wav", (1, 1))
    species.change(cutoff=0.7)
    assert changed_since(inputs, species) == []
    changes = {
        "the files": lambda: write_sound(survey / "files/unlabelled.wav", seed=77),
        "the way files are cut": lambda: project.set_cut_settings(replace(project.cut_settings(AUDIO), window_s=1)),
        "the labels": lambda: type_labels(species, {"site0/rec01.wav": ""}, "tester"),
        "the training settings": lambda: species.change(training=replace(species.settings.training, threshold=2)),
    }
    for done, change in enumerate(changes.values(), 1):
        change()
        assert changed_since(inputs, species) == list(changes)[:done]


def test_cancelling_keeps_the_earlier_result(survey):
    species = make_project(survey)
    earlier = species.result_id("run")
    may_go_on = threading.Event()
    job = start_job(species.project.key, "Training", lambda progress: may_go_on.wait() and train(species, progress))
    with pytest.raises(InputError, match="still running"):
        start_job(species.project.key, "Training", print)
    job.cancel()
    may_go_on.set()
    job.finished.wait()
    assert job.cancelled and not job.error and species.result_id("run") == earlier


def test_an_upload_never_replaces_a_different_file():
    project = Project.create("Uploads")
    add_uploads(project, [("a.wav", io.BytesIO(b"one")), ("site/a.wav", io.BytesIO(b"two"))])
    add_uploads(project, [("a.wav", io.BytesIO(b"one"))])
    with pytest.raises(InputError, match=r"share the name 'a.wav'"):
        add_uploads(project, [("b.wav", io.BytesIO(b"new")), ("a.wav", io.BytesIO(b"other"))])
    with pytest.raises(InputError, match="outside its folder"):
        add_uploads(project, [("../../x.wav", io.BytesIO(b"out"))])
    assert {name: path.read_bytes() for name, path in current_source(project).paths.items()} == {
        "a.wav": b"one",
        "site/a.wav": b"two",
    }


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
