"""The tables of the Results page, against counts made by hand or one segment at a time."""

from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from gmil_core.errors import InputError
from gmil_core.media.medium import Segments
from gmil_core.media.segments import FileSegments
from gmil_core.pipeline.annotation import Annotation
from gmil_core.pipeline.held_out import HeldOut
from gmil_core.summaries.choices import Choices, DetectionRule
from gmil_core.summaries.histories import occasions_of
from tests.support.made_up import SURE, Survey, fixture_model, marks


def at(site, day, clock="0500", year=2026):
    return f"{site}/{year}05{day:02d}_{clock}00.wav"


@pytest.fixture(scope="module")
def season():
    """Recordings of up to two hours, which run over hours and midnights; their starts; and two species' marks."""
    rng = np.random.default_rng(0)
    times = [datetime(2026, 5, 1) + timedelta(seconds=10 * int(step)) for step in rng.choice(70_000, 24, replace=False)]
    starts = {f"{'ABC'[number % 3]}/{time:%Y%m%d_%H%M%S}.wav": time for number, time in enumerate(times)}
    sizes = {name: rng.integers(1, 720) for name in sorted(starts)}
    texts = {
        target: {name: "".join(rng.choice(["x", "."], size, p=[rate, 1 - rate])) for name, size in sizes.items()}
        for target, rate in (("wren", 0.05), ("owl", 0.005))
    }
    return starts, texts, Survey(*(marks(own, target) for target, own in texts.items()), rule="3", occasion_days=2)


@pytest.mark.parametrize(("column", "form"), [("hour", "%H"), ("date", "%Y-%m-%d")])
def test_activity_is_marks_over_effort_and_a_gap_is_not_a_zero(season, column, form):
    starts, texts, survey = season
    seconds = Counter()
    found = Counter()
    for target, files in texts.items():
        for name, text in files.items():
            for step, sign in enumerate(text):
                cell = (target, name[0], (starts[name] + timedelta(seconds=10 * step)).strftime(form))
                seconds[cell] += 10
                found[cell] += sign == "x" and text.count("x") >= 3
    table = survey.table(f"activity-by-{column}")
    table = table.set_index(["species", "site", table[column].astype(str).str.zfill(2)])
    rates = table.marks_per_hour.dropna().to_dict()
    assert rates == pytest.approx({cell: 3600 * found[cell] / seconds[cell] for cell in seconds}, abs=1e-3)
    gaps = table[table.marks_per_hour.isna()]
    assert len(gaps) and gaps.marks.isna().all() and not gaps.hours_recorded.any() and 0 in rates.values()


@pytest.mark.parametrize("option", ["presence", "activity-by-hour", "activity-by-date", "histories", "bouts"])
def test_a_table_is_the_same_however_the_files_arrive(season, option, tmp_path):
    survey = season[2]
    assert survey.written_in_parts(option, tmp_path / "table.csv", 5) == survey.download(option)


FILES = {
    at("heard", 1): "x...",
    at("once", 1): "x...",
    at("quiet", 1): "....",
    at("rejected", 1): "x...",
    at("said", 1): "....",
    at("twice", 1): "x.x.",
}


@pytest.mark.parametrize(
    ("rule", "detected", "unchecked"),
    [
        ("any", "heard once said twice", "once twice"),
        ("2", "heard said twice", "twice"),
        ("confirmed", "heard said", "once twice"),
    ],
)
def test_the_rule_decides_what_is_a_detection_in_every_table(rule, detected, unchecked):
    verdicts = {(at("heard", 1), 0): 1, (at("rejected", 1), 0): 0}
    wren = marks(FILES, labels={at("said", 1): "yes"}, verdicts=verdicts, cutoff=0.9)
    assert not wren.marks_per_file[4]  # labelled yes, but no segment stands out
    survey = Survey(wren, unusable=[at("flooded", 1)], sheet="site,height\nunvisited,3\n", rule=rule)
    presence = survey.table("presence").set_index("site")
    expected = dict.fromkeys(presence.index, "none found") | dict.fromkeys(unchecked.split(), "marked but unchecked")
    expected |= {"heard": "confirmed", "said": "confirmed", "flooded": "not recorded", "unvisited": "not recorded"}
    assert presence.status.to_dict() == expected and len(expected) == 8
    for option, column in (("presence", "detections"), ("histories", "y.1"), ("detections", "2026-05-01")):
        table = survey.table(option)
        assert table.site[table[column] == 1].tolist() == detected.split()


def test_histories_have_occasions_effort_and_covariates_and_no_empty_site():
    files = {at("A", 1): "..", at("A", 3): "x...", at("A", 10): ".", at("B", 4): "..", "B/undated.wav": "x"}
    sheet = "site,Height (m),bio 1,day\na,120,wood,1\nB,85.5,fen,2\nC,7,fen,3\n"
    survey = Survey(marks(files), unusable=[at("C", 1), at("B", 1)], sheet=sheet, occasion_days=3)
    assert survey.download("histories").splitlines() == [
        "site,y.1,y.2,y.3,effort.1,effort.2,effort.3,day.1,day.2,day.3,Height_m,bio_1,site_day,season,species,learned",
        "A,1,NA,0,0.016667,NA,0.002778,121,NA,130,120.0,wood,1.0,2026-05-01,wren,yes",
        "B,NA,0,NA,NA,0.005556,NA,NA,124,NA,85.5,fen,2.0,2026-05-01,wren,yes",
    ]
    assert all(words in survey.notes("histories") for words in ("the site 'C'", "date: 1 file ('B/undated.wav')"))


@pytest.mark.parametrize(
    ("row", "height"),
    [
        ("A;1250;0,5", 1250),
        ("A;1.250;0.5", 1.25),
        ("A;1,250;0,5", 1.25),
        ("A;1.250;0,5", "1.250"),
        ("A;1,250;0.5", "1,250"),
    ],
)
def test_a_covariate_that_could_be_read_in_two_ways_stays_text(row, height):
    survey = Survey(marks({at("A", 1): "x", at("B", 1): "."}), sheet=f"site;height;shade\n{row}\n")
    assert ("could mark thousands" in survey.notes("histories")) == isinstance(height, str)
    assert str(height) in survey.download("histories")


def test_a_later_season_has_rows_of_its_own():
    files = {at("A", 1): "x", at("A", 2): ".", at("B", 2): ".", at("A", 7, year=2027): ".", at("A", 8, year=2027): "x"}
    survey = Survey(marks(files))
    table = survey.table("histories")
    assert table[["site", "season", "y.1", "y.2"]].fillna(-1).to_numpy().tolist() == [
        ["A", "2026-05-01", 1, 0],
        ["B", "2026-05-01", -1, 0],
        ["A", "2027-05-07", 0, 1],
    ]
    assert occasions_of(table).query("y == 1").date.tolist() == ["2026-05-01", "2027-05-08"]
    assert "2 seasons" in survey.notes("histories") and survey.table("presence").season.nunique() == 2


def test_tables_that_need_sites_or_times_say_so():
    with pytest.raises(InputError, match="Keep each site's files in a folder"):
        Survey(marks({"20260501_050000.wav": "x"})).download("histories")
    survey = Survey(marks({"a.wav": "x", "b.wav": "."}))
    for option in ("histories", "activity-by-hour", "activity-by-date"):
        with pytest.raises(InputError, match="--metadata"):
            survey.download(option)
    assert survey.table("presence").site.tolist() == ["unknown site"] and "No file has a site" in survey.notes(
        "presence"
    )


@pytest.mark.parametrize(
    ("gap", "bouts"),
    [
        (0, [("05:00:00", 20, 1), ("05:00:30", 10, 1), ("05:01:00", 10, 1), ("05:01:00", 10, 1)]),
        (10, [("05:00:00", 40, 2), ("05:01:00", 10, 1), ("05:01:00", 10, 1)]),
        (20, [("05:00:00", 70, 3), ("05:01:00", 10, 1)]),
    ],
)
def test_bouts_run_on_into_the_next_file_of_the_same_site(gap, bouts):
    files = {at("A", 1): "xx.x..", at("A", 1, "0501"): "x.....", at("B", 1, "0501"): "x"}
    table = Survey(marks(files), marks(dict.fromkeys(files, "."), "owl"), bout_gap_s=gap).table("bouts")
    assert list(zip(table.datetime.str[11:19], table.duration_s, table.events, strict=True)) == bouts


def test_cover_is_the_mean_of_a_sites_photos_and_has_no_interval_until_it_is_measured():
    saved = fixture_model("photos")
    covered = [1, 2, 4, 5, 8]
    photo = FileSegments(np.array([(10.0 * x, 0, 10, 10, 100) for x in range(10)]), np.zeros(0), (100, 10))
    segments = Segments.of_files(saved.extractor.settings.medium, {f"A/{count}.jpg": photo for count in covered})
    signs = np.concatenate([np.where(np.arange(10) < count, 1, -1) for count in covered])
    sure = Survey(Annotation(saved, segments, SURE * signs, {}, np.full(50, -1)), unusable=["B/0.jpg"]).table("cover")
    assert sure.cover[0] == 40 and sure[["cover_low", "cover_high"]].isna().all(axis=None)
    assert sure.photos.tolist() == [5, 0] and pd.isna(sure.cover[1])


def with_held_out(target="wren", seconds=40.0, **options):
    """Of each site's three files, the first has the target."""
    highest = np.array([[0.9, 0.8], [0.7, 0.1], [0.2, 0.1], [0.6, 0.3], [0.9, 0.9], [0.55, -1]])
    present = np.arange(6) % 3 == 0
    held_out = HeldOut(list("abcdef"), list("NNNSSS"), present, np.full(6, seconds), highest)
    return marks(FILES, target, held_out=held_out, **options)


@pytest.mark.parametrize(
    ("rule", "cutoff", "north", "south"),
    [("any", 0.5, [1, 0, 1], [1, 0, 2]), ("2", 0.5, [1, 0, 0], [0, 1, 1]), ("any", 0.65, [1, 0, 1], [0, 1, 1])],
)
def test_error_rates_follow_the_rule_and_the_cutoff(rule, cutoff, north, south):
    survey = Survey(with_held_out(cutoff=cutoff), rule=rule)
    table = survey.table("error-rates")
    assert table[["hits", "misses", "false_alarms"]].to_numpy().tolist() == [north, south]
    assert table.false_alarms_per_hour.tolist() == (45 * table.false_marks).tolist()
    assert table.false_marks.tolist() == {("any", 0.5): [1, 3], ("2", 0.5): [0, 2], ("any", 0.65): [1, 2]}[rule, cutoff]
    low, high = binomtest(alarms := north[2] + south[2], 4).proportion_ci()
    words = f"Of 4 without it, it flagged {alarms} ({alarms / 4:.0%}, 95% interval {100 * low:.0f} to {high:.0%})"
    assert words in survey.download("methods") and f"S: {south[0]}, {south[1]}, {south[2]}" in survey.download(
        "methods"
    )


def test_rates_are_not_offered_where_they_would_mislead():
    assert "same length" in Survey(with_held_out(seconds=5)).notes("error-rates")
    assert "same length" not in Survey(with_held_out()).notes("error-rates")
    assert "is not known" in Survey(marks(FILES)).download("methods")
    confirmed = Survey(with_held_out(), rule="confirmed").download("methods")
    assert "Only what people said counts" in confirmed and "'any mark' found" in confirmed


def test_a_file_in_which_the_target_was_confirmed_is_no_false_alarm():
    names = list(FILES)
    wren = marks(FILES, labels={names[0]: "no", names[1]: "no"}, verdicts={(names[0], 0): 1, (names[5], 0): 1})
    assert HeldOut.of(wren.segments, wren.labels, wren.logits, str).names == [names[1]]


def test_the_methods_say_once_what_species_share_and_how_the_model_came():
    owl = with_held_out("owl", cutoff=0.65)
    first, of_wren, of_owl = Survey(with_held_out(), owl, elsewhere=True).download("methods").split("\n\n")
    assert "'wren' and 'owl' were marked in 6 files (4.0 minutes) from 6 sites" in first and "a saved model" in first
    assert "not from this survey" in first
    assert "Libraries" in first and "Libraries" not in of_wren + of_owl and "posterior of" not in first
    assert of_wren.startswith("wren:") and ") of 0.5 " in of_wren and ") of 0.65 " in of_owl
    assert "inferred from file labels" in Survey(owl).download("methods")


def test_choices_out_of_range_are_refused():
    for text in ("0", "101", "1.5", "some", ""):
        with pytest.raises(InputError, match="any, confirmed, or a number"):
            DetectionRule.read(text)
    for wrong in ({"occasion_days": 367}, {"bout_gap_s": -1}, {"bout_gap_s": float("nan")}):
        with pytest.raises(InputError, match="will not do"):
            replace(Choices(), **wrong)
