"""The intervals against the truth of simulated surveys. `benchmarks/measuring.py` has more trials."""

from collections import Counter
from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, chisquare

from benchmarks.measuring import outcomes
from gmil_core.bags import UNKNOWN
from gmil_core.labels.verdicts import UNSURE
from gmil_core.media.medium import Segments
from gmil_core.media.photo.regions import region_places
from gmil_core.media.segments import FileSegments
from gmil_core.pipeline.checking.check_places import pixel_at
from gmil_core.pipeline.measuring.measurement import measure, with_precision
from tests.support.made_up import Survey
from tests.support.simulated_marks import HISTORIES, MEASURES, MODELS, REGIONS, holds, photos, recordings, taught


def assert_held(found):
    """No interval misses more often than one that holds 93% of the time would, 99 times in 100."""
    assert ((~found[list(MEASURES)]).sum() <= binom.ppf(0.99, len(found), 0.07)).all(), found.mean()
    assert found[list(MEASURES)].mean(axis=None) >= 0.93


@pytest.mark.parametrize("medium", ["sound", pytest.param("photos", marks=pytest.mark.slow)])
def test_the_intervals_hold_for_rare_and_common_targets_and_any_model(medium):
    found = {
        (rate, model): outcomes(medium, rate, model, "one sample", range(8 * at, 8 * at + 8))
        for rate in ("rare", "common")
        for at, model in enumerate(MODELS)
    }
    assert_held(pd.concat(found))
    assert found["common", "good"].width.mean() < 0.5


@pytest.mark.slow
def test_they_hold_whatever_happened_since_the_draw():
    cases = [(rate, history) for rate in ("rare", "common") for history in HISTORIES]
    assert_held(
        pd.concat(
            outcomes("sound", rate, model, history, range(8 * at + 2 * number, 8 * at + 2 * number + 2))
            for at, (rate, history) in enumerate(cases)
            for number, model in enumerate(MODELS)
        )
    )


def test_each_place_is_drawn_as_often_as_its_weight_says():
    survey = recordings(0.1, "good", files=2)
    samples = [survey.draw(40, seed) for seed in range(100)]
    drawn = Counter((check.file, check.place) for sample in samples for check in sample)
    chances = {(check.file, check.place): 1 / check.weight for sample in samples for check in sample}
    assert len(drawn) == 240 and sum(chances.values()) == pytest.approx(40, rel=0.01)
    expected = np.array([chances[place] for place in drawn])
    assert chisquare(list(drawn.values()), 4000 * expected / expected.sum()).pvalue > 0.01


def test_every_pixel_of_a_segment_is_drawn_equally_often_at_any_size():
    survey = photos(0.25, "good")
    small = survey.annotation.of_file(0)
    one = replace(small.segments, extents=np.array([[72, 96]]), boxes=region_places(REGIONS, (72, 96)))
    drawn = replace(survey, annotation=replace(small, segments=one), truth={one.names[0]: None}).draw(3000, 0)
    within = Counter((x % 9, y % 12) for x, y in (each.place for each in drawn))  # every segment is 9 by 12
    assert len(within) == 108 and chisquare(list(within.values())).pvalue > 0.01
    assert pixel_at(one, 9) in {(x, y) for x in range(12, 15) for y in range(16, 20)}


def test_when_everything_is_checked_the_figures_are_exact():
    survey = taught(recordings(0.2, "useless", files=2), 30).checked(500)
    found = measure(survey.annotation, {}).survey
    assert 0 < found.checks < 240 and not survey.draw(10, 0)
    for name, truth in survey.true_figures().items():
        assert astuple(getattr(found, name)) == pytest.approx([truth] * 3)


def test_a_sample_outlasts_a_change_of_window():
    held = []
    for seed in range(10):
        survey = recordings(0.25, "good", seed).checked(100, seed)
        old = survey.annotation
        boxes = old.segments.boxes[:120:4] + np.array([0, 1.5, 0, 0])
        files = dict.fromkeys(old.segments.names, FileSegments(boxes, np.zeros(0), (60.0, 24_000)))
        logits = old.logits.reshape(-1, 4).max(axis=1)
        new = replace(
            old, segments=Segments.of_files(old.segments.medium, files), logits=logits, verdicts=old.verdicts[::4]
        )
        held.append(replace(survey, annotation=new).outcome())
    assert_held(pd.DataFrame(held))


def test_a_sample_that_no_longer_speaks_of_the_survey_is_left_out_with_the_reason():
    survey = taught(recordings(0.25, "good"), 50).checked(40)
    whole = survey.annotation
    changes = {
        "added, removed or changed": whole.take(np.arange(39)),
        "those checks are gone": replace(whole, within={}),
        "1 row of their table is missing": replace(whole, measuring=whole.measuring[1:]),
    }
    assert measure(whole, {}).survey and not measure(whole, {}).notes
    for words, changed in changes.items():
        found = measure(changed, {})
        assert found.survey is None and words in found.notes[0]
        assert measure(replace(survey, annotation=changed).checked(20).annotation, {}).survey.checks == 20


def test_rows_that_are_skipped_count_as_unsure_and_those_not_reached_do_not():
    whole = recordings(0.25, "good").checked(100).annotation

    def amount(answer, draws):
        checks = [replace(each, answer=answer) if each.draw in draws else each for each in whole.measuring]
        return measure(replace(whole, measuring=checks), {}).survey.amount

    assert amount(UNKNOWN, range(1, 21)) == amount(UNSURE, range(1, 21))
    skipped, unreached = (amount(UNKNOWN, draws) for draws in (range(1, 21), range(81, 101)))
    assert skipped.low < unreached.low < unreached.high < skipped.high


@pytest.mark.parametrize("model", ["good", "useless"])
def test_a_cut_off_keeps_the_precision_that_it_promises(model):
    promised = []
    for seed in range(6):
        survey = recordings(0.25, model, seed)
        low = replace(survey.annotation, saved=replace(survey.annotation.saved, cutoff=0.01))
        survey = replace(survey, annotation=low).checked(150, seed)
        chosen = with_precision(survey.annotation, {}, 0.7)
        if chosen.saved.cutoff != 0.01:
            promised.append(replace(survey, annotation=chosen).true_figures()["precision"])
    assert len(promised) == (6 if model == "good" else 0) and all(each >= 0.7 for each in promised)


def test_the_table_has_the_survey_then_its_sites_and_is_the_same_in_parts(tmp_path):
    survey = recordings(0.25, "good").checked(120)
    made = Survey(survey.annotation)
    table = made.table("accuracy").set_index("measure")
    assert list(table)[:5] == ["species", "estimate", "low", "high", "checks"] and table.index.is_unique
    assert made.written_in_parts("accuracy", tmp_path / "a.csv", 7) == made.download("accuracy")
    for site in ("", "A", "B"):
        truth = survey.true_figures([name for name in survey.truth if name.startswith(site)])
        assert all(holds(table.loc[f"{name} at {site}" if site else name], truth[name]) for name in MEASURES)
    assert table.checks[["amount at A", "amount at B"]].sum() == 120
    few = Survey(recordings(0.25, "good").checked(100, answered=9).annotation)
    assert few.table("accuracy").low.isna().all() and "9 measuring checks" in few.notes("accuracy")


def test_a_sites_cover_comes_from_the_checks_where_the_model_is_wrong():
    survey = photos(0.25, "half deaf").checked(400)
    before, after = (
        Survey(each).table("cover") for each in (replace(survey.annotation, measuring=()), survey.annotation)
    )
    truth = [survey.true_figures([name for name in survey.truth if name[0] == site])["amount"] for site in "AB"]
    assert before.cover_low.isna().all() and ((after.cover_low < truth) & (truth < after.cover_high)).all()
    assert (after.cover - truth).abs().sum() < (before.cover - truth).abs().sum() / 2


def test_one_odd_answer_in_a_file_labelled_no_does_not_swamp_the_figures():
    survey = recordings(0.02, "good", labelled=True).checked(200)
    whole = survey.annotation
    odd = next(check for check in whole.measuring if not survey.truth[check.file].any())

    def amount(answer):
        checks = [replace(each, answer=answer) if each == odd else each for each in whole.measuring]
        return measure(replace(whole, measuring=checks), {}).survey.amount

    no, yes, unsure = map(amount, (0, 1, UNSURE))
    assert unsure.high == pytest.approx(no.high, rel=0.1) and no.estimate < yes.estimate < 3 * no.estimate
