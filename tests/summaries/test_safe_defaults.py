"""No summary rests on marks of unknown quality, and effort is what was watched."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from gmil_core.model.trained import Judgement
from gmil_core.pipeline.held_out import HeldOut
from gmil_core.plots.sites import presence_figure
from gmil_core.ui.summaries.sections import IN_R
from tests.support.made_up import Survey, fixture_model, marks
from tests.support.needs import ROOT, missing


def at(site, day, hour=5):
    return f"{site}_202605{day:02d}_{hour:02d}0000.wav"


def judged(answer, threshold=1):
    """With 40 held-out files of 40 s. A quarter of the noes have one false mark, and the yeses three marks."""
    model = fixture_model().model
    model = replace(model, summary=replace(model.summary, judgement=Judgement(answer)))
    present = np.arange(40) < 20
    highest = np.where(np.arange(4) < np.where(present, 3, np.arange(40) % 4 == 0)[:, None], 0.9, 0.1)
    held_out = HeldOut([""] * 40, [""] * 40, present, np.full(40, 40.0), highest)
    return {"model": replace(model, settings=replace(model.settings, threshold=threshold)), "held_out": held_out}


def history(files, **options):
    saved = options.pop("saved", judged("yes"))
    table = Survey(marks(files, **saved), rule="measured", **options).table("histories")
    return "".join(table.filter(regex=r"^y\.").stack(future_stack=True).map({1: "1", 0: "0"}).fillna("?"))


def daily(*texts):
    return {at("A", day): text for day, text in enumerate(texts, 1)}


COMMON = daily("xx..", "xxx.", "xxxx", "x.x.", "x...", "....")


def test_a_detection_needs_as_many_marks_as_were_measured_to_be_right():
    assert history(COMMON) == "1111?0"
    assert history(COMMON, saved=judged("yes", threshold=3)) == "011000"
    assert history(COMMON | {at("A", 7): "xx" + "." * 14}) == "1111?0?"


@pytest.mark.parametrize("answer", ["no", "unknown"])
def test_marks_of_unknown_quality_settle_nothing_and_give_no_activity(answer):
    assert history(COMMON, saved=judged(answer)) == "?????0"
    survey = Survey(marks(COMMON, verdicts={(at("A", 1), 0): 1}, **judged(answer)), rule="measured")
    assert survey.table("activity-by-date").marks.isna().all() and "--rule any" in survey.notes("activity-by-date")
    assert "4 checks if the best mark of each is right, and 5 if none" in survey.notes("histories")
    assert survey.table("presence").learned.tolist() == [answer]
    assert presence_figure(survey.table("presence")).data[6].text == ("1/6",)
    assert Survey(marks(COMMON, **judged(answer))).table("activity-by-date").marks.sum() == 12


def test_where_the_species_is_rare_the_same_marks_are_not_enough():
    assert history(daily("xxx.", *["...."] * 20)) == "?" + "0" * 20


def test_a_label_does_not_move_its_files_activity():
    files = {at("A", 1): "xx..", at("B", 1): "xx..", at("C", 1): "xx.."}
    labelled = marks(files, labels={at("A", 1): "yes", at("B", 1): "no"}, **judged("yes"))
    assert Survey(labelled, rule="measured").table("activity-by-date").marks.tolist() == [2, 2, 2]


def test_a_night_is_one_occasion_and_a_dawn_keeps_its_date():
    night = Survey(marks({at("A", 3, 23): "x", at("A", 4, 1): "."})).table("histories")
    assert night.filter(like="day.").to_numpy().tolist() == [[123]]
    assert Survey(marks(daily("x", "."))).table("histories")["day.1"].tolist() == [121]


def test_a_copy_is_no_more_effort():
    files = daily("x...", "..x.") | {at("A", 1).replace(".wav", ".flac"): "x...", at("B", 1): "x..."}
    assert Survey(marks(files)).table("presence")[["files", "detections"]].to_numpy().tolist() == [[2, 2], [1, 1]]


def test_a_triggered_detectors_quiet_days_were_watched_and_a_schedules_were_not():
    sheet = "Station,Setup_date,Retrieval_date,Problem1_from,Problem1_to\nA,2026-05-01,2026-05-05,2026-05-03,2026-05-03"
    triggered = Survey(marks({at("A", 2, 12): "x", at("A", 2, 13): "x"}), sheet=sheet).table("histories").iloc[0]
    assert [triggered.filter(regex=rf"^{name}\.").tolist() for name in ("y", "effort", "day")] == [
        [0, 1, 0, 0],
        [1, 1, 1, 1],
        [121, 122, 124, 125],
    ]
    assert "y.2" not in Survey(marks({at("A", 2): "x....."}), sheet=sheet).table("histories")


def test_false_marks_per_hour_have_no_ceiling():
    reaching = np.full((2, 101), 500)
    held_out = HeldOut(["", ""], ["", ""], np.array([True, False]), np.full(2, 1800.0), np.ones((2, 100)), reaching)
    assert Survey(marks(COMMON, held_out=held_out)).table("error-rates").false_alarms_per_hour.tolist() == [1000]


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["fixed", "uneven"])
def test_our_lines_fit_an_occupancy_model_in_r(tmp_path, schedule):
    if not shutil.which("Rscript"):
        missing("needs R with the package unmarked")
    rng = np.random.default_rng(0)
    occupied = rng.random(80) < 0.5
    files = {
        at(f"S{site}", day): "x."[int(rng.random() > 0.7 * there)] + "." * (day * (schedule == "uneven"))
        for site, there in enumerate(occupied)
        for day in range(1, 5)
    }
    sheet = "site,elevation\n" + "".join(f"S{site},{rng.integers(999)}\n" for site in range(80))
    (tmp_path / "histories.csv").write_text(Survey(marks(files), sheet=sheet).download("histories"))
    in_manual = re.findall(r"```r\n(.*?)```", (ROOT / "docs/results.md").read_text("utf-8"), re.DOTALL)[0]
    lines = f"{IN_R}\n{in_manual}\ncat('\\n', plogis(coef(fit)[[1]]))"
    said = subprocess.run(["Rscript", "-"], input=lines, text=True, cwd=tmp_path, capture_output=True, check=True)
    assert float(said.stdout.split()[-1]) == pytest.approx(occupied.mean(), abs=0.05)
