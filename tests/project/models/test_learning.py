"""Scores that follow the checks, on simulated recordings and tables whose truth is known."""

import io
import json
import threading
from dataclasses import replace

import numpy as np
import pytest

from gmil_core.errors import InputError
from gmil_core.labels.verdicts import NO, YES
from gmil_core.pipeline.checking import queues
from gmil_core.progress import silent
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.jobs import start_job, start_quietly
from gmil_core.project.labelling import examples
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.models import learner
from gmil_core.project.models.learning import catch_up, is_behind, keep_up, rescored, rescored_pool
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import train
from gmil_core.project.species import Species
from tests.project.migration.test_format2 import opened
from tests.support.projects import WHO, make_project, table_of
from tests.support.simulate import write_table
from tests.support.sounds import true_calls, write_sound


@pytest.fixture
def table(tmp_path):
    """A trained species, and which of its rows are calls."""
    truth = (write_table(tmp_path)["class"] == "call").to_numpy()
    return make_project(tmp_path, "features.csv"), truth


def check(species, truth, rows):
    return verdicts.record(species, load_run(species), {row: int(truth[row]) for row in rows}, WHO)


def logits_after_catching_up(species):
    catch_up(species)
    run = load_run(species)
    assert changed_since(run.inputs, species) == []
    return run.logits.copy()


def best_places(species, count, but=""):
    table = table_of(species).query("file != @but").nlargest(count, "probability")
    return set(zip(table.file, table.segment, strict=True))


def test_adding_undoing_and_adding_again_gives_the_scores_of_never_undoing(table):
    species, truth = table
    before = load_run(species).logits.copy()
    first, second = range(0, 200, 10), range(205, 400, 10)
    batch = check(species, truth, first)
    other = check(species, truth, second)
    kept = logits_after_catching_up(species)
    assert not np.allclose(kept, before)
    verdicts.undo(species, batch)
    assert not np.allclose(logits_after_catching_up(species), kept)
    batch = check(species, truth, first)
    assert (logits_after_catching_up(species) == kept).all()
    train(species)
    assert (load_run(species).logits == kept).all()
    for each in (batch, other):
        verdicts.undo(species, each)
    assert (logits_after_catching_up(species) == before).all()


def test_a_file_and_a_bounded_pool_are_scored_at_once_as_all_files_will_be(table, monkeypatch):
    species, truth = table
    monkeypatch.setattr(queues, "POOL_ROWS", 150)
    run = load_run(species)
    check(species, truth, range(0, 400, 10))
    allowed = np.arange(len(run.segments.names)) % 2 == 0
    pool = rescored_pool(species, run, allowed)
    one = rescored(species, run, run.annotation(species).of_file(3))
    assert load_run(species) is run and 100 < len(pool.logits) <= 150
    odds = np.abs(run.annotation(species).segment_table().set_index("file").posterior - 0.5).groupby("file").min()
    among = odds[np.array(run.segments.names)[allowed]]
    assert set(pool.segments.names) == set(among.nsmallest(len(pool.segments.names)).index)

    catch_up(species)
    whole = load_run(species).annotation(species)
    assert (one.posterior == whole.of_file(3).posterior).all()
    same = whole.take(np.array([run.segments.names.index(name) for name in pool.segments.names]))
    assert pool.posterior == pytest.approx(same.posterior, abs=1e-4)


def test_it_catches_up_after_a_restart_and_other_changes_wait_for_train(table):
    species, truth = table
    check(species, truth, range(20))
    learner._learners.clear()
    assert is_behind(species, load_run(species))
    keep_up(species, pause_s=0).finished.wait()
    assert changed_since(load_run(species).inputs, species) == []

    saved = species.result_id(RUN)
    type_labels(species, {load_run(species).segments.names[0]: ""}, WHO)
    check(species, truth, range(20, 40))
    catch_up(species)
    assert species.result_id(RUN) == saved
    assert changed_since(load_run(species).inputs, species) == ["the labels", "the verdicts"]


def test_the_published_model_and_one_of_an_earlier_release_are_replaced_only_by_train(table):
    paper, _ = table
    paper.change(training=replace(paper.settings.training, preset="paper"))
    train(paper)
    for species in (paper, earlier := opened("two_species")[0]):
        saved = species.result_id(RUN)
        verdicts.record(species, load_run(species), {0: NO}, WHO)
        catch_up(species)
        assert species.result_id(RUN) == saved
    train(earlier)
    verdicts.record(earlier, load_run(earlier), {1: YES}, WHO)
    assert is_behind(earlier, load_run(earlier))


def test_a_quiet_job_gives_way_to_a_persons_own_and_to_deleting(table):
    project = table[0].project
    begun = threading.Event()

    def endless(progress):
        begun.set()
        while True:
            progress("Working", 0.5)

    first = start_quietly(project.key, "Learning", endless, 0)
    begun.wait()
    second = start_quietly(project.key, "Learning", endless, 0)
    assert second is not first and start_quietly(project.key, "Learning", endless, 0) is second
    found = []
    own = start_job(
        project.key, "Own", lambda _: found.extend([first.running, start_quietly(project.key, "", print, 0)])
    )
    own.finished.wait()
    assert found == [False, None] and first.cancelled and second.cancelled
    third = start_quietly(project.key, "Learning", endless, 0)
    project.delete()
    assert third.cancelled


def test_an_uploaded_example_is_enough_to_train_on_and_travels_with_the_project(survey, tmp_path):
    species = make_project(survey, trained=False, sheet=None)
    extractor = open_reader(every_file(species.project, silent), silent).extractor
    example = write_sound(tmp_path / "mine.wav", seconds=2, calls=[1], seed=99).read_bytes()
    examples.upload_example(species, extractor, "mine.wav", example, (0.6, 0.9))
    for bad in (("empty.wav", b"", ()), ("photo.jpg", example, ()), ("mine.wav", example, (5, 6))):
        with pytest.raises(InputError, match=bad[0]):
            examples.upload_example(species, extractor, *bad)
    assert examples.saved_example(species).place == (0.6, 0.9)
    assert len(list((species.project.folder / examples.EXAMPLES_FOLDER).iterdir())) == 1
    train(species)
    assert best_places(species, 6) <= true_calls(survey)

    write_archive(species.project, archive := io.BytesIO(), data_files(species.project))
    (copy,) = Species.all_of(open_archive(archive, "copy.zip"))
    train(copy)
    assert (load_run(copy).logits == load_run(species).logits).all()
    examples.forget_example(species)
    assert is_behind(species, load_run(species))


def test_an_example_that_an_earlier_release_saved_counts_as_a_yes(survey):
    species = make_project(survey, trained=False, sheet=None)
    name, window = min(true_calls(survey))
    saved = {"name": name, "content": "", "place": [window / 2 + 0.15, window / 2 + 0.35], "uploaded": False}
    species.save_result("example", json.dumps(saved).encode())
    train(species)
    assert best_places(species, 6, but=name) <= true_calls(survey)
