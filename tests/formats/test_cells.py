import random

import pytest

from gmil_core import InputError
from gmil_core.formats.cells import decode, is_unknown, text_rows

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
WESTERN = ["a", "é", "Mésange", "Grünfink", "ÆØÅ", "ñandú", "Œuf", "20°C", "l’étang – €", "a+AGE-", "~{", "coding:gbk"]
OTHER_SCRIPTS = ["鳥", "ウグイス", "Синица", "κότσυφας", "طائر", "นก", "참새", "Żółw", "🐦"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("rows", [1, 40])
@pytest.mark.parametrize("end", ["", "\r\n", "\r\n\x1a", "\r\n\x1a\r\n"])
def test_text_comes_back_as_it_was_written(encoding, rows, end):
    for name in WESTERN + (OTHER_SCRIPTS if encoding in UNICODE else []):
        text = "label;file" + f"\r\n1;{name}" * rows + end
        assert decode(text.encode(encoding), "t.csv") == text.rstrip("\x1a")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_in_the_last_row(encoding):
    text = "file,label\n" + "rec.wav,1\n" * 200_000 + "forêt.wav,0\n"
    assert decode(text.encode(encoding), "t.csv")[-20:] == text[-20:]


@pytest.mark.parametrize("start", ["BM survey", "ID3", "MZ plots", "RIFF", "P1", "<?xml", "#!"])
def test_a_title_that_starts_like_another_format_is_text(start):
    text = f"{start}\nfile,label\nforêt.wav,1\n"
    assert decode(text.encode("cp1252"), "t.csv") == text


@pytest.mark.parametrize("content", [b"", b"\x1a", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_is_empty_text(content):
    assert decode(content, "t.csv") == ""


@pytest.mark.parametrize(
    "content",
    [
        random.Random(0).randbytes(2000),
        bytes(500),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100),
        b"file,label\n" + b"a.wav,1\n" * 100 + b"\0",
        "file,label\na.wav,1\n".encode("utf-16")[:-1],
    ],
    ids=["random", "zeros", "png", "xls", "nul", "cut-off"],
)
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match=r"t\.csv is not a text sheet or an \.xlsx workbook"):
        decode(content, "t.csv")


def test_rows_end_at_any_line_end_outside_quotes():
    rows = text_rows('a,b\r\n\r"c\r\nd", e\u2028f\ng', ",", "t.csv")
    assert list(rows) == [(1, ["a", "b"]), (2, []), (3, ["c\r\nd", "e\u2028f"]), (4, ["g"])]


def test_unknown_is_not_no():
    assert [is_unknown(text) for text in ("", " NA ", "?", "#N/A", "0", "no")] == [True] * 4 + [False] * 2
