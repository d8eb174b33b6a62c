"""Shares of recordings, the sun, and how complete a survey is."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from gmil_core.summaries.completeness import accumulation
from gmil_core.summaries.shares import shares_by
from tests.support.made_up import Survey, marks

# Sunrise in London on 21 June 2026 is at 04:43 summer time, and sunset at 21:21.
LONDON = "site,latitude,longitude,utc_offset\npark,51.507 N,0.128 W,+1\nfen,52,0,+1\n"


def test_one_days_recordings_get_clopper_and_pearsons_interval_widened_by_the_unchecked():
    files = {f"park/20260621_05{minute:02d}00.wav": "x" if minute < 5 else "." for minute in range(20)}
    verdicts = {(name, 0): 1 for name in list(files)[:3]}
    survey = Survey(marks(files, verdicts=verdicts), rule="confirmed")
    (row,) = survey.table("activity-by-hour").query("recordings > 0").itertuples()
    assert (row.hour, row.recordings, row.detections, row.not_yet_known, row.share) == (5, 20, 3, 2, 0.15)
    expected = (binomtest(3, 20).proportion_ci().low, binomtest(5, 20).proportion_ci().high)
    assert (row.share_low, row.share_high) == pytest.approx(expected, abs=1e-4)


def test_the_interval_holds_when_some_days_are_much_busier_than_others():
    rng = np.random.default_rng(0)
    chances = np.repeat(rng.beta(0.6, 1.4, 400 * 25), 12)
    pieces = pd.DataFrame({"row": np.arange(len(chances)) // 300, "visit": np.arange(len(chances)) // 12})
    table = shares_by(
        pieces.assign(recordings=1, detections=rng.random(len(chances)) < chances, not_yet_known=0), ["row"]
    )
    assert ((table.share_low <= 0.3) & (table.share_high >= 0.3)).mean() >= 0.92


def test_times_count_from_the_nearer_of_sunrise_and_sunset():
    times = {"043800": "x", "044800": ".", "211500": "x", "222800": "x"}
    files = {f"park/20260621_{time}.wav": text for time, text in times.items()} | {"fen/undated.wav": "x"}
    survey = Survey(marks(files), sheet=LONDON)
    table = survey.table("activity-by-sun").query("recordings > 0")
    expected = [["sunrise", -1, 1], ["sunrise", 0, 0], ["sunset", -1, 1], ["sunset", 1, 1]]
    assert table[["event", "hours_after", "share"]].to_numpy().tolist() == expected
    assert survey.table("presence").set_index("site").loc["park", ["latitude", "longitude"]].tolist() == [
        51.507,
        -0.128,
    ]
    segments = survey.table("out")
    assert segments.loc[0, ["site", "datetime"]].tolist() == ["park", "2026-06-21T04:38:00.000+01:00"]


def test_a_long_recording_counts_in_each_of_its_hours_and_a_season_can_be_chosen():
    files = {"park/20260621_050000.wav": "x" + "." * 719, "park/20270621_050000.wav": "."}
    first_year = Survey(marks(files), season=(20_600, 20_700))
    table = first_year.table("activity-by-hour").query("recordings > 0")
    assert table[["hour", "recordings", "share"]].to_numpy().tolist() == [[5, 1, 1], [6, 1, 0]]
    assert first_year.table("presence").files.tolist() == [1] and first_year.table("detections").shape == (1, 2)


def test_the_accumulation_curve_is_the_mean_over_all_choices_of_files():
    holding = [{0}, {1, 2}, {0, 1, 2, 3, 4}]
    means = [
        np.mean([sum(bool(own & {*chosen}) for own in holding) for chosen in combinations(range(6), size)])
        for size in range(7)
    ]
    assert accumulation(6, [1, 2, 5])[1] == pytest.approx(means)
