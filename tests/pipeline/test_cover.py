"""Exclusive classes, and random points that correct the cover of sites and plots."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gmil_core.evaluation.accuracy import Interval, plain_points
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.exclusive import among
from gmil_core.pipeline.measuring.point_drawing import PointDrawer
from tests.support.mosaics import POND, SHRUB, classes_in, write_mosaic, write_plots, write_points
from tests.support.simulated_marks import photos

PLOTS = {"west": (130, 0, 450, 500), "east": (400, 100, 900, 400)}  # they overlap
CODES = {"shrub": SHRUB, "pond": POND}


def test_exclusive_scores_are_those_of_independent_classes_given_that_no_two_are_true():
    first = photos(0.25, "useless").annotation
    alone = [
        replace(photos(0.25, "useless", seed).annotation, saved=replace(first.saved, target=str(seed)))
        for seed in range(3)
    ]
    alone[2] = replace(alone[2], logits=alone[1].logits)  # which ties everywhere
    every = [among(each, alone) for each in alone]
    chances = np.array([each.posterior for each in alone])
    only = np.array([np.where(np.arange(3)[:, None] == own, chances, 1 - chances).prod(axis=0) for own in range(4)])
    assert [each.posterior for each in every] == pytest.approx(only[:3] / only.sum(axis=0), abs=1e-6)
    for marks in (lambda each: each.marked, lambda each: each.comparable_marks(), lambda each: each.of_file(3).marked):
        assert (np.sum([*map(marks, every)], axis=0) == np.any([*map(marks, alone)], axis=0)).all()
    assert (chances[0] >= chances[1])[every[0].marked].all()


def test_the_points_weights_add_up_to_each_sites_true_area_however_the_files_come():
    survey = photos(0.1, "good", files=8)
    sites = SitesAndTimes(Source("", absent=tuple(survey.truth)))
    totals = []
    for seed in range(40):
        (drawer := PointDrawer(60, seed, sites)).add(survey.annotation)
        checks = [*map(survey.answer, drawer.sample({}))]
        assert sum(each.file.startswith("A") for each in checks) == 30
        totals.append([sum(each.weight for each in checks), sum(each.weight * each.answer for each in checks)])
    truth = np.array([*survey.truth.values()])
    assert np.mean(totals, axis=0) == pytest.approx([truth.size, truth.sum()], rel=0.07)
    in_parts = PointDrawer(60, seed, sites)
    for file in reversed(range(8)):
        in_parts.add(survey.annotation.of_file(file))
    assert in_parts.sample({}) == drawer.sample({})


def test_plain_points_are_as_many_as_the_normal_interval_needs():
    assert plain_points(Interval(30, 29, 31)) == pytest.approx(0.3 * 0.7 * (1.96 / 0.01) ** 2, rel=0.02)


@pytest.mark.slow
def test_points_answered_with_a_class_correct_each_plots_cover_when_the_model_was_taught_wrongly(tmp_path, gmil):
    write_mosaic(tmp_path / "files/a.tif")
    write_plots(tmp_path / "files/plots.geojson", PLOTS)
    swapped = write_points(tmp_path / "taught.csv", "a.tif", species=(("shrub", POND), ("pond", SHRUB)))
    annotate = (
        "annotate",
        tmp_path / "files",
        "--verdicts",
        swapped,
        "--all-targets",
        "--exclusive",
        "--out",
        tmp_path / "out.csv",
    )
    gmil(*annotate, "--checks-for", "measure", "--checks", 200, "--to-check", path := tmp_path / "points.csv")
    assert pd.read_csv(tmp_path / "out.csv").groupby("segment").label.sum().max() == 1
    points = pd.read_csv(path)
    words = {SHRUB: "Shrub", POND: "pond"}
    points["class"] = [
        words.get(classes_in(x, y, 1, 1).item(), "other") for x, y in zip(points.x, points.y, strict=True)
    ]
    points.replace({"pond": "pnd"}).to_csv(path, index=False)
    assert "'pnd' is not a class" in gmil(*annotate, "--verdicts", path, status=2)
    points.replace(" ", "\N{NO-BREAK SPACE}", regex=True).to_csv(path, index=False, sep=";")
    gmil(*annotate, "--verdicts", path, "--plot-cover", tmp_path / "cover.csv")
    table = pd.read_csv(tmp_path / "cover.csv")
    assert table.groupby("plot").cover.sum().tolist() == pytest.approx([100, 100], abs=0.02)
    for row in table[table.species != "other"].itertuples():
        left, top, right, bottom = PLOTS[row.plot]
        true = 100 * (classes_in(left, top, right - left, bottom - top) == CODES[row.species]).mean()
        assert row.cover_low <= true <= row.cover_high < row.cover_low + 25 and row.points >= 88
