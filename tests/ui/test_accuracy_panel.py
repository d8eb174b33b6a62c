"""Measuring the marks in the app, on a simulated table whose truth is known."""

import io
import json

import pandas as pd
import pytest

from gmil_core.exports.accuracy import AccuracyTable, MeasuringLog, in_words
from gmil_core.exports.methods import MethodsParagraph
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.project.archives import open_archive, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.checking.cutoffs import DEFENDED
from gmil_core.project.checking.measuring import draw_sample, measurement_of
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.project.models.staleness import changed_since
from gmil_core.project.models.training import train
from gmil_core.project.species import Species
from tests.support.pages import labelled, show, texts
from tests.support.projects import make_project, table_of
from tests.support.simulate import write_table
from tests.support.workbench import items, send, verdicts_on

REVIEW = "pages/4_Review.py"
FINISHED = {"name": "finished"}


@pytest.fixture
def species(tmp_path):
    write_table(tmp_path)
    return make_project(tmp_path, "features.csv")


@pytest.fixture
def truth(species, tmp_path):
    table = pd.read_csv(tmp_path / "features.csv", dtype={"bag": str})
    return table.set_index(["bag", table.groupby("bag").cumcount()])["class"] == "call"


def true_answers(listed, truth):
    return [verdicts_on([item], int(truth[item["file"]["name"], item["segment"]])) for item in listed]


def drawn(app=None, button="Draw 100"):
    app = app or show(REVIEW, order="measure")
    labelled(app.button, button).click().run()
    return app, items(app)


def made(export, species):
    return export.download(*results_of_all({species: load_run(species)}, None))


def test_the_panel_and_the_command_line_draw_the_same_places_and_give_the_same_figures(species, truth, gmil, tmp_path):
    app, listed = drawn()
    assert len(listed) == 100 and not any(word in json.dumps(listed) for word in ("posterior", "weight"))
    send(app, acts=[*true_answers(listed[:97], truth), verdicts_on(listed[97:], UNSURE)], command=FINISHED)
    run = load_run(species)
    found = measurement_of(species, run).survey
    assert changed_since(run.inputs, species) == [] and not verdicts.standing(species)
    assert all(in_words(each) in texts(app.markdown) for each in (found.precision, found.recall))
    assert "3 of the measuring checks are unsure" in texts(app.info)
    assert in_words(found.recall) in made(MethodsParagraph(""), species).decode()

    command = ("annotate", tmp_path / "features.csv", "--labels", tmp_path / "labels.csv", "--out", tmp_path / "o.csv")
    gmil(*command, "--to-check", tmp_path / "a.csv", "--checks", 100, "--checks-for", "measure")
    (tmp_path / "log.csv").write_bytes(made(MeasuringLog(""), species))
    tables = [pd.read_csv(tmp_path / name).drop(columns="verdict") for name in ("a.csv", "log.csv")]
    pd.testing.assert_frame_equal(*tables)
    gmil(*command, "--verdicts", tmp_path / "log.csv", "--accuracy", tmp_path / "accuracy.csv")
    assert (tmp_path / "accuracy.csv").read_bytes() == made(AccuracyTable(""), species)
    assert pd.read_csv(tmp_path / "o.csv").label.equals(table_of(species).label)

    app, again = drawn(app, "Look again at 3")
    assert [each["segments"][0]["number"] for each in again] == [each["segments"][0]["number"] for each in listed[97:]]


def test_answers_can_be_undone_are_not_overruled_unseen_and_travel_with_the_project(species, truth):
    for _ in range(2):
        draw_sample(species, load_run(species), 30, "tester")
    app, listed = drawn(button="Check the remaining 30")
    send(app, acts=[verdicts_on(listed[:1], YES) | {"batch": "first"}] * 2)
    (refusal,) = send(app, acts=[verdicts_on(listed[:1], NO)])["refusals"].values()
    assert "said yes" in refusal and table_of(species).verdict.dropna().tolist() == [1]
    send(app, acts=[{"act": "undo", "of": "first"}])
    assert table_of(species).verdict.isna().all()
    send(app, acts=true_answers(listed[:20], truth))
    labelled(app.button, "Stop here").click().run()
    assert "From 20 measuring checks" in texts(app.caption) and labelled(app.button, "Check the remaining 10")
    write_archive(species.project, archive := io.BytesIO(), {})
    (copy,) = Species.all_of(open_archive(archive, "copy.zip"))
    assert measurement_of(copy, load_run(copy)).survey == measurement_of(species, load_run(species)).survey


@pytest.mark.slow
def test_a_wanted_precision_outlives_the_model_and_its_cut_off_does_not(species, truth):
    species.change(precision_percent=60, cutoff=0.05)
    draw_sample(species, load_run(species), 300, "tester")
    app, listed = drawn(button="Check the remaining")
    send(app, acts=true_answers(listed, truth), command=FINISHED)
    labelled(app.button, "Use this cut-off").click().run()
    first = load_run(species).annotation(species)
    assert first.saved.cutoff > 0.05 and truth[first.marked].mean() >= 0.6 and "in use" in texts(app.success)
    logits = first.logits.copy()
    train(species)
    assert (load_run(species).logits == logits).all()  # the measuring checks taught it nothing

    # Wrong checks make another, worse model. The same sample says so.
    run = load_run(species)
    wrong = (~truth.to_numpy() & (first.all_verdicts < 0)).nonzero()[0]
    verdicts.record(species, run, dict.fromkeys(wrong[:150], YES), "tester")
    train(species)
    assert not (load_run(species).logits == logits).all()
    assert measurement_of(species, load_run(species)).survey.checks == 300
    species.change(precision_percent=99)
    assert load_run(species).annotation(species).saved.cutoff == 0.05
    assert "is stale" in texts(show("pages/3_Annotate.py").warning)


def test_a_cut_off_that_an_earlier_release_measured_goes_stale_with_its_model(species):
    species.change(cutoff=0.7)
    species.save_result(DEFENDED, json.dumps([0.7, species.result_id(RUN)]).encode())
    assert not show("pages/3_Annotate.py").warning
    train(species)
    assert "cut-off of 0.7 is stale" in texts(show("pages/3_Annotate.py").warning)
