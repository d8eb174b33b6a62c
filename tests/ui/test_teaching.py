"""The teaching queue and the pages around it, without a browser, on simulated files."""

import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import chirp

from gmil_core.exports.verdicts import VerdictLog
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.project.checking import verdicts
from gmil_core.project.jobs import latest_job, stop_quiet_jobs
from gmil_core.project.models import learner
from gmil_core.project.models.applying import apply_models, project_for
from gmil_core.project.models.learning import is_behind, keep_up
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.project.models.training import train
from tests.support.pages import PAGES, labelled, show, texts
from tests.support.pictures import write_quadrats
from tests.support.projects import give, make_project, table_of
from tests.support.simulate import write_table
from tests.support.sounds import RATE, sound, true_calls
from tests.support.workbench import ask, items, open_file, scene, send, verdicts_on

DATA, TRAIN, ANNOTATE, REVIEW, _, RESULTS, EXPORT = (
    page for page in PAGES if "Overview" not in page and "Explore" not in page
)


def stretches(listed):
    return [[item["file"]["name"], *item["box"][:2]] for item in listed]


def true_answers(listed, calls):
    def holds(name, start, end):
        return any(file == name and start <= window / 2 < end for file, window in calls)

    return [verdicts_on([item], int(holds(*place))) for item, place in zip(listed, stretches(listed), strict=True)]


def find_like(app, species, name, place):
    send(app, command={"name": "find", "file": name, "place": place})
    if job := latest_job(species.project.key):
        job.finished.wait()


@pytest.fixture
def from_one_call(survey):
    species = make_project(survey, trained=False, sheet=None)
    assert "One example is enough" in texts(show(REVIEW).info)
    name, window = min(true_calls(survey))
    find_like(show(DATA, view="listen"), species, name, [window / 2 + 0.1, window / 2 + 0.4])
    return species


def test_the_queue_and_the_scores_are_the_command_lines_after_every_page(from_one_call, survey, gmil):
    species = from_one_call
    app = show(REVIEW, view="gallery")
    mode = scene(app)["id"]
    assert ask(app, "example")["file"]["name"] == min(true_calls(survey))[0]
    for page in range(3):
        listed = items(app, 6)
        (log := survey / "log.csv").write_bytes(
            VerdictLog("").download(*results_of_all({species: load_run(species)}, None))
        )
        wanted = ("--to-check", table := survey / f"{page}.csv", "--checks", 6)
        gmil("annotate", survey / "files", "--verdicts", log, "--out", survey / "out.csv", *wanted)
        assert stretches(listed) == pd.read_csv(table)[["file", "start_s", "end_s"]].to_numpy().tolist()
        assert not show(EXPORT).warning
        assert csv_bytes(table_of(species)) == (survey / "out.csv").read_bytes()
        send(app, acts=true_answers(listed, true_calls(survey)))
        stop_quiet_jobs(species.project.key)  # so that the next page is chosen before all files are scored
        assert is_behind(species, load_run(species)) and scene(app)["id"] == mode
    assert all(each.place.is_stretch for each in verdicts.standing(species))
    assert len(show(REVIEW, view="verdicts").dataframe[0].value) == 19
    assert len(open_file(show(ANNOTATE), listed[0]["file"]["name"])["within"]) >= 1


def test_what_was_skipped_or_unsure_is_not_asked_again_and_can_be_gone_back_to(from_one_call):
    app = show(REVIEW)
    skipped, unsure = items(app, 2)
    send(app, acts=[verdicts_on([unsure], UNSURE)])
    skipping = [[skipped["file"]["name"], skipped["segments"][0]["number"]]]
    later = stretches(ask(app, "items", start=2, count=500, skipping=skipping)["items"])
    for name, start, end in stretches([skipped, unsure]):
        assert not any(file == name and first < end and last > start for file, first, last in later)
    (again,) = items(app := show(REVIEW, order="unsure"))
    assert stretches([again]) == stretches([unsure]) and again["segments"][0]["answer"] == UNSURE
    send(app, acts=[verdicts_on([again], NO)])
    assert (
        ask(app, "answers", of=[[again["file"]["name"], [again["segments"][0]["number"]]]])["segments"][0][0]["answer"]
        == NO
    )
    name, start, end = stretches([again])[0]
    assert not any(
        each[0] == name and start <= each[1] < end for each in stretches(items(show(REVIEW, order="highest")))
    )


def test_every_page_works_with_checks_alone_and_says_when_their_last_yes_is_gone(from_one_call):
    species = from_one_call
    for page in PAGES:
        assert not (app := show(page)).error and "stale" not in texts(app.warning)
    app = show(TRAIN)
    assert "cannot tell yet" in texts(app.info) and labelled(app.button, "Next: teach it")
    assert len(app.get("plotly_chart")) == 1 and "As set" in texts(app.caption)
    verdicts.undo(species, verdicts.standing(species)[0].batch)
    for page, address in ((RESULTS, {}), (EXPORT, {}), (REVIEW, {"order": "measure"})):
        assert "have not learned from your newest checks" in texts(show(page, **address).warning)
    assert "has not learned" in ask(show(REVIEW), "items", start=0, count=3, skipping=[])["judgement"]


def test_every_page_works_when_every_labelled_file_is_a_yes(survey):
    species = make_project(survey, trained=False, sheet=None)
    give(species, "file,label\n" + "".join(f"{name},1\n" for name in {name for name, _ in true_calls(survey)}))
    assert "You can train now" in texts(show(TRAIN).markdown)
    train(species)
    assert not any(show(page).error for page in PAGES)


def test_a_correction_moves_the_like_segments_of_the_open_file_also_after_a_restart(survey):
    samples = sound(seconds=20, calls=[3, 30], others=[14, 25], seed=71)
    time = np.arange(RATE // 5) / RATE
    for window in (10, 20, 36):  # another call of the species, which no labelled file holds
        samples[window * RATE // 2 + RATE // 8 :][: len(time)] += (
            0.2 * chirp(time, 9000, 0.2, 8000) * np.hanning(len(time))
        )
    soundfile.write(survey / "files/new.wav", samples, RATE)
    species = make_project(survey)
    app = show(ANNOTATE, file="new.wav")
    mode = scene(app)["id"]

    def scores():
        return pd.Series([each["probability"] for each in open_file(app, "new.wav")["segments"]])

    before = scores()
    opened = open_file(app, "new.wav")
    correction = verdicts_on([opened | {"segments": [opened["segments"][10]]}], YES)
    send(app, acts=[correction | {"batch": "first"}])
    after = scores()
    rise = (after - before).drop(range(5, 16))  # what lies beside a yes rises too
    assert set(rise.nlargest(2).index) == {20, 36} and rise[[20, 36]].min() > 0.1
    send(app, acts=[{"act": "undo", "of": "first"}])
    assert scores().equals(before)
    stop_quiet_jobs(species.project.key)
    learner._learners.clear()
    send(app, acts=[correction])
    assert open_file(app, "new.wav")["isLearning"] or scores().equals(after)
    keep_up(species, pause_s=0).finished.wait()
    assert scores().equals(after) and scene(app)["id"] == mode


def test_a_model_from_a_file_is_not_replaced_by_checks_or_by_an_example(survey):
    saved = load_run(make_project(survey)).saved
    species = project_for([saved], shutil.copytree(survey / "files", survey / "next"), None)
    apply_models(species)
    run = species.result_id(RUN)
    page = ask(app := show(REVIEW), "items", start=0, count=6, skipping=[])
    send(app, acts=true_answers(page["items"], true_calls(survey)))
    find_like(app, species, min(true_calls(survey))[0], [1.0, 1.5])
    keep_up(species, pause_s=0).finished.wait()
    assert "came from a file" in page["judgement"] and "came from a file" in texts(show(RESULTS).caption)
    assert species.result_id(RUN) == run and len(verdicts.standing(species)) == 7


@pytest.mark.parametrize("data", ["files", "features.csv"])
def test_photos_and_tables_are_asked_about_the_command_lines_segments(tmp_path, gmil, data):
    (write_quadrats if data == "files" else write_table)(tmp_path)
    species = make_project(tmp_path, data)
    app = show(REVIEW)
    first = items(app, 6)
    send(app, acts=[verdicts_on(first[:3], YES), verdicts_on(first[3:], NO)])
    listed = items(app, 6)
    (log := tmp_path / "log.csv").write_bytes(
        VerdictLog("").download(*results_of_all({species: load_run(species)}, None))
    )
    given = ("--labels", tmp_path / "labels.csv", "--verdicts", log, "--out", tmp_path / "o.csv")
    gmil("annotate", tmp_path / data, *given, "--to-check", tmp_path / "next.csv", "--checks", 6)
    for item, row in zip(listed, pd.read_csv(tmp_path / "next.csv", dtype={"file": str}).itertuples(), strict=True):
        assert item["file"]["name"] == row.file
        if data == "files":
            x, y, width, height, *_ = item["box"]
            assert x <= row.x < x + width and y <= row.y < y + height
        else:
            assert item["segments"][0]["number"] == row.segment


def test_a_clicked_point_starts_a_photo_survey_and_a_later_one_is_a_check_on_its_region(tmp_path):
    truth = write_quadrats(tmp_path)
    species = make_project(tmp_path, trained=False, sheet=None)
    (first, mask), (second, other) = [each for each in truth.items() if each[1].any()][:2]

    def middle(pixels):
        return [int(each[len(each) // 2]) for each in pixels.nonzero()[::-1]]

    find_like(show(DATA, view="listen"), species, first, middle(mask))
    assert len(items(show(REVIEW, view="gallery"), 12)) == 12
    for _ in range(2):
        find_like(show(ANNOTATE), species, second, middle(other))
    (check,) = species.project.ledger.verdicts(species.id)
    assert (check.file.name, check.answer) == (second, YES) and check.place.outline
