"""Which checks are asked next."""

import numpy as np

from gmil_core.bags import offsets_of
from gmil_core.pipeline.checking.teaching import choose_checks

OFFSETS = offsets_of([20, 20])
TIMES = np.tile(np.column_stack([np.arange(20), np.arange(1, 21)]) / 2, (2, 1))
ALL = np.ones(40, bool)


def test_every_unchecked_segment_is_asked_once_within_its_file_and_in_3_seconds_at_most():
    rng = np.random.default_rng(0)
    unchecked = rng.random(40) < 0.9
    checks = list(choose_checks(rng.random(40).round(1) ** 4, unchecked, ALL, OFFSETS, TIMES))
    rows = [range(each.rows.start, each.rows.stop) for each in checks]
    assert sorted(row for own in rows for row in own) == np.flatnonzero(unchecked).tolist()
    assert all(len(own) <= 6 and own[0] // 20 == own[-1] // 20 for own in rows)
    assert (np.diff([each.priority for each in checks]) <= 0).all()


def test_the_least_foreseeable_come_first_and_neighbours_wait():
    chances = np.full(40, 0.99)
    chances[[5, 6, 30]] = 0.5, 0.52, 0.7
    checks = choose_checks(chances, ALL, ALL, OFFSETS, TIMES)
    assert [next(checks).rows for _ in range(3)] == [slice(5, 6), slice(30, 31), slice(6, 7)]


def test_a_likely_no_is_asked_as_a_long_stretch_but_not_within_a_yes():
    chances = np.full(40, 0.01)
    chances[10] = 0.2
    first = next(choose_checks(chances, ALL, ALL, OFFSETS, TIMES)).rows
    assert first.stop - first.start == 6 and first.start <= 10 < first.stop
    assert next(choose_checks(chances, ALL, ~ALL, OFFSETS, TIMES)).rows == slice(10, 11)
