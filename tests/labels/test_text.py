import pytest

from gmil_core import InputError
from gmil_core.labels.text import notes_on, notes_on_column, parse_label, parse_labels, parse_typed


@pytest.mark.parametrize(
    ("text", "kind", "segments", "counts"),
    [
        ("4", "count", 20, (4, 4)),
        ("3 – 5", "count", 20, (3, 5)),
        ("3 to 5", "count", 4, (3, 4)),
        ("10+", "count", 20, (10, 20)),
        (">10", "count", 20, (11, 20)),
        ("<5", "count", 20, (1, 4)),
        ("0-2", "count", 20, (1, 2)),
        ("<1", "count", 20, (0, 0)),
        ("0", "count", 20, (0, 0)),
        ("25-50%", "share", 20, (5, 10)),
        ("25-50%", "share", 10, (3, 5)),
        ("12,5 %", "share", 80, (10, 10)),
        ("33%", "share", 10, (3, 3)),
        ("0-5%", "share", 10, (1, 1)),
        ("<5%", "share", 100, (1, 5)),
        ("75+", "share", 8, (6, 8)),
        ("0%", "share", 10, (0, 0)),
    ],
)
def test_a_label_means_this_range_of_segments(text, kind, segments, counts):
    assert parse_label(text, kind, "").counts(segments) == counts


@pytest.mark.parametrize(
    ("texts", "meanings"),
    [
        (["1", "no", ""], ["yes", "no"]),
        (["0", "3-5", "yes", "?"], ["0 segments", "3-5 segments", "yes"]),
        (["0", "30%", "5-25"], ["0%", "30%", "5-25%"]),
        (["1", "0", "3-5"], ["yes", "no", "3-5 segments"]),
        (["1.0", "0", "30%"], ["yes", "no", "30%"]),
        (["1", "0", "2", "3-5"], ["1 segments", "0 segments", "2 segments", "3-5 segments"]),
        (["4 Segments", "30%"], ["4 segments", "30%"]),
    ],
)
def test_the_kind_is_told_from_the_labels(texts, meanings):
    assert [label.spelled_out for label in parse_labels(dict(enumerate(texts)), None).values() if label] == meanings


def test_a_stated_kind_makes_ones_amounts_and_a_typed_unit_goes_before_it():
    assert parse_labels({"a": "1", "b": "3-5"}, "count")["a"].counts(20) == (1, 1)
    assert parse_typed("30%", "count", "").kind == "share"


def test_spelled_out_labels_come_back_the_same_in_any_company():
    said = [("1", "presence"), ("0", "count"), ("1", "count"), ("10+", "count"), ("<5", "share"), ("0,5", "share")]
    labels = [parse_label(text, kind, "") for text, kind in said]
    again = parse_labels({number: label.spelled_out for number, label in enumerate(labels)}, None).values()
    assert [(x.kind, x.low, x.high) for x in again] == [(x.kind, x.low, x.high) for x in labels]


@pytest.mark.parametrize(
    ("texts", "words"), [(["<5", "no"], "'<5' is read as present: 1-4 segments"), (["1", "30%"], "read as yes and no")]
)
def test_a_reading_that_may_surprise_is_stated(texts, words):
    labels = parse_labels(dict(enumerate(texts)), None).values()
    (note,) = notes_on(labels) + notes_on_column(labels)
    assert words in note


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("5-3", "count", "such as 0, 4"),
        ("2.5", "count", "whole number"),
        ("1,000", "count", "whole number"),
        ("30%", "count", "whole number"),
        ("120%", "share", "0 to 100"),
        ("0.3", "share", "fraction or a percentage"),
        ("3-5", "presence", "yes or no"),
        ("3/5/2026", "count", "date"),
    ],
)
def test_a_doubtful_label_is_refused(text, kind, words):
    with pytest.raises(InputError, match=words):
        parse_labels({"row 2": text}, kind)
