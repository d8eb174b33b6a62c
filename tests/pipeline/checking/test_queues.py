from collections import Counter
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from gmil_core.bags import offsets_of
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import parse_label
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Segments
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.checking.labelling_order import offering_order, tally
from gmil_core.pipeline.checking.queues import QueueFilter, review_queue
from gmil_core.pipeline.checking.site_days import SiteDays
from gmil_core.pipeline.events import Events
from gmil_core.summaries.events import event_table

NAMES = [
    f"{site}/202605{day:02d}_0{hour}0000.wav"
    for site, days in (("fen", 6), ("moor", 2), ("wood", 2))
    for day in range(1, days + 1)
    for hour in range(4)
]
FILES = SiteDays.of(SitesAndTimes(Source("", absent=tuple(NAMES))), NAMES)
SIZE = 30
YES = parse_label("yes", "presence", "")
NO = parse_label("no", "presence", "")


def site_day_of(row):
    return NAMES[row // SIZE].split("_")[0]


@pytest.fixture
def scored():
    """Syllables at random times and pitches, with random scores."""
    rng = np.random.default_rng(0)
    start = np.sort(rng.uniform(0, 8, (len(NAMES), SIZE))).ravel()
    low = rng.uniform(0, 4000, len(start))
    boxes = np.column_stack([start, start + 0.5, low, low + 1500])
    segments = Segments(AUDIO, NAMES, offsets_of([SIZE] * len(NAMES)), boxes, np.ones((len(NAMES), 2)))
    scores = rng.random(len(start))
    return SimpleNamespace(saved=None, segments=segments, posterior=scores, logits=scores, marked=scores > 0.4)


def test_a_queue_of_events_has_each_exported_event_once(scored):
    events = Events.of(scored)
    queue = review_queue(scored, "highest", events.leading(np.ones(len(scored.marked), bool)))
    table = event_table(scored).sort_values("posterior", ascending=False)
    assert table.segments.max() > 3
    assert scored.posterior[queue].tolist() == table.posterior.tolist()
    assert [len(events.rows_with(row)) for row in queue] == table.segments.tolist()
    for row, event in zip(queue, table.itertuples(), strict=True):
        start, end, low, high = scored.segments.boxes[events.rows_with(row)].T
        around = [start.min(), end.max(), low.min(), high.max()]
        assert [event.start_s, event.end_s, event.low_hz, event.high_hz] == pytest.approx(around, abs=1e-6)
    assert not len(review_queue(scored, "highest", events.leading(~scored.marked)))


def test_filters_keep_the_sites_days_and_scores_asked_for(scored):
    wanted = QueueFilter(("fen", "wood"), date(2026, 5, 2), date(2026, 5, 3), 0.2, 0.7)
    site_days = {"fen/20260502", "fen/20260503", "wood/20260502"}
    expected = [site_day_of(row) in site_days and 0.2 <= score <= 0.7 for row, score in enumerate(scored.posterior)]
    assert wanted.allows(scored, FILES).tolist() == expected
    assert QueueFilter().allows(scored, SiteDays(NAMES, FILES.sites, [None] * len(NAMES))).all()


def test_reviewers_share_the_files_without_gap_or_overlap():
    shares = [QueueFilter(share=(turn, 3)).allows_files(FILES) for turn in range(3)]
    assert (np.sum(shares, axis=0) == 1).all() and all(share.any() for share in shares)


def test_with_no_model_sites_take_turns_and_days_do_not_repeat():
    said = Labelling()
    for _ in range(6):
        said.labels[offering_order(FILES, said)[0]] = NO
    assert set(Counter(name.split("/")[0] for name in said.labels).values()) == {2}
    assert len({name.split("_")[0] for name in said.labels}) == 6
    said.within[NAMES[0], (1.0, 3.0)] = YES
    assert sorted(offering_order(FILES, said)) == sorted(set(NAMES[1:]) - set(said.labels))
    assert offering_order(SiteDays([], [], []), Labelling()) == []


def test_likely_files_lead_while_yeses_are_scarce_and_then_unsure_ones():
    chances = dict.fromkeys(NAMES, 0.02) | {NAMES[-1]: 0.99, NAMES[-9]: 0.5}
    assert offering_order(FILES, Labelling({NAMES[0]: NO}), chances)[0] == NAMES[-1]
    assert offering_order(FILES, Labelling(dict.fromkeys(NAMES[:10], YES)), chances)[0] == NAMES[-9]


def test_the_tally_counts_labels_places_and_checks_and_one_yes_is_enough():
    assert "One yes is enough" in tally(NAMES, Labelling({NAMES[0]: NO})).advice
    said = Labelling(within={(NAMES[0], (0.0, 2.0)): YES, (NAMES[0], (3.0, 5.0)): YES})
    assert "You can train now" in tally(NAMES, said).advice
    counted = tally(NAMES, said, [(NAMES[1], True), (NAMES[1], False), (NAMES[2], False)])
    assert (counted.yes, counted.no, counted.unlabelled, counted.yes_places, counted.no_places) == (2, 0, 38, 3, 2)
    assert "8 more files with it and 8 more files without it" in counted.advice
    assert tally(NAMES, Labelling(dict(zip(NAMES, [YES, NO] * 10, strict=False)))).enough
    assert tally(NAMES, Labelling({NAMES[0]: parse_label("30%", "share", "")})).partly_no == 1
