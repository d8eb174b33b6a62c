import pytest

from gmil_core import InputError
from gmil_core.formats.label_text import parse_label, parse_labels


@pytest.mark.parametrize(
    ("text", "kind", "segments", "counts"),
    [
        ("4", "count", 20, (4, 4)),
        ("3 – 5", "count", 20, (3, 5)),
        ("3 to 5", "count", 4, (3, 4)),
        ("10+", "count", 20, (10, 20)),
        (">10", "count", 20, (11, 20)),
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
    ("texts", "kind"), [(["1", "no", ""], "presence"), (["0", "3-5", "yes", "?"], "count"), (["0", "30%"], "share")]
)
def test_the_kind_is_told_from_the_labels(texts, kind):
    assert parse_labels(dict(enumerate(texts)), None)[0] == kind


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
