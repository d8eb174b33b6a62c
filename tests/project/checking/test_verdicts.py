from dataclasses import replace

import numpy as np
import pytest

from gmil_core.labels.identity import FileIndex
from gmil_core.labels.statements import FileRef, Verdict
from gmil_core.labels.verdicts import NO, UNSURE, YES, answer_segments
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Segments
from gmil_core.media.photo.medium import PHOTO
from gmil_core.media.photo.regions import pack_regions, region_places
from gmil_core.pipeline.checking.queues import review_queue
from gmil_core.project.checking import verdicts
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import last_changes, train
from tests.support.projects import make_project
from tests.support.simulate import write_table


def sound_segments(boxes):
    return Segments(AUDIO, ["a.wav"], np.array([0, len(boxes)]), np.array(boxes, float), np.array([[4, 24_000]]))


def windows(length):
    return sound_segments([(start, start + length, 250, 12_000) for start in np.arange(0, 4, length)])


def grid(columns):
    regions = np.tile(np.arange(60) * columns // 60, (10, 1)).astype(np.uint16)
    return Segments(
        PHOTO,
        ["a.png"],
        np.array([0, columns]),
        region_places(regions, (60, 10)),
        np.array([[60, 10]]),
        [pack_regions(regions)],
    )


@pytest.mark.parametrize(
    ("old", "answers", "new", "expected", "set_aside"),
    [
        (windows(0.5), {1: YES, 2: NO, 3: NO, 4: NO, 7: UNSURE}, windows(1), [YES, NO, -1, -1], 1),
        (windows(2), {0: YES, 1: NO}, windows(1), [-1, -1, NO, NO], 1),
        (windows(1), {0: YES, 1: NO}, sound_segments([(0.2, 0.4, 3e3, 5e3), (1.2, 1.4, 3e3, 5e3)]), [-1, NO], 1),
        (
            sound_segments([(0.2, 0.4, 3e3, 5e3), (1.2, 1.4, 3e3, 5e3)]),
            {0: YES, 1: NO},
            windows(1),
            [YES, -1, -1, -1],
            1,
        ),
        (grid(2), {0: YES}, grid(4), [YES, YES, -1, -1], 0),
        (grid(4), {0: NO, 1: NO, 2: YES}, grid(2), [NO, -1], 1),
    ],
    ids=["longer windows", "shorter windows", "to syllables", "from syllables", "finer photo", "coarser photo"],
)
def test_after_a_new_cut_a_verdict_settles_only_what_it_logically_must(old, answers, new, expected, set_aside):
    given = [
        Verdict(species=1, file=FileRef(old.names[0]), place=old.place_of(row), answer=answer)
        for row, answer in answers.items()
    ]
    files = FileIndex({old.names[0]: ""})
    placed = answer_segments(new, files, given)
    assert (placed.answers.tolist(), placed.set_aside) == (expected, set_aside)
    assert {
        row: answer for row, answer in enumerate(answer_segments(old, files, given).answers) if answer >= 0
    } == answers


def test_a_verdict_updates_its_file_at_once_and_survives_a_new_cut(survey):
    species = make_project(survey)
    run = load_run(species)
    before = run.annotation(species)
    file = int(np.flatnonzero(before.marks_per_file == 1)[0])
    rows = run.segments.rows(file)
    call = rows.start + int(before.posterior[rows].argmax())
    batch = verdicts.record(species, run, {call: NO}, "tester")
    after = run.annotation(species)
    assert after.posterior[call] == 0 and after.posterior[rows].sum() >= 1  # the file is still a yes
    verdicts.undo(species, batch)
    np.testing.assert_array_equal(run.annotation(species).posterior, before.posterior)

    verdicts.record(species, run, {call: YES}, "tester")
    species.project.set_cut_settings(replace(species.project.cut_settings(AUDIO), window_s=2.0))
    train(species)
    checked = load_run(species).annotation(species).segment_table().dropna(subset="verdict")
    assert checked[["file", "start_s", "verdict"]].to_numpy().tolist() == [
        [run.segments.names[file], run.segments.boxes[call, 0] // 2 * 2, 1]
    ]
    assert [verdict.who for verdict in species.project.ledger.verdicts(species.id)] == ["tester"]


def test_the_queues_follow_the_scores_and_a_retraining_says_which_marks_were_lost(tmp_path):
    write_table(tmp_path)
    species = make_project(tmp_path, "features.csv")
    run = load_run(species)
    annotation = run.annotation(species)
    unchecked = np.ones(len(run.logits), bool)
    best = review_queue(annotation, "highest", unchecked)[:100]
    assert annotation.posterior[best].min() >= np.delete(annotation.posterior, best).max()
    verdicts.record(species, run, dict.fromkeys(best[:60], NO), "tester")
    train(species)
    assert sum(lost for _, lost in last_changes(species).values()) > 0
