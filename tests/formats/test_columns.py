import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gmil_core import InputError
from gmil_core.formats.cells import (
    clean,
    filled_rows,
    first_row_that,
    has_file_column,
    is_unknown,
    refuse_swallowed_rows,
    separator_and_header,
    text_rows,
    to_number,
)
from gmil_core.formats.column_values import are_unknown, clean_texts, to_numbers
from gmil_core.formats.columns import read_sheet


def by_rows(content):
    """By Python's own CSV reader."""
    text = content.decode()
    separator, (number, header) = separator_and_header(text, "t.csv", [first_row_that(has_file_column)], "a file")
    below = list(text_rows(text, separator, "t.csv"))[number:]
    rows = [(number, [*map(clean, cells)]) for number, cells in filled_rows(below, header, "t.csv")]
    for number, cells in rows:
        for cell in cells:
            refuse_swallowed_rows(cell, len(header), "t.csv", number)
    return rows


def by_columns(content):
    return read_sheet(content, "t.csv", has_file_column, "a file").rows


def outcome(read, content):
    try:
        return read(content)
    except InputError as error:
        return str(error)


@settings(max_examples=200, deadline=None)
@given(
    st.sampled_from(["", "Title\n\n", '"two\nlines",,\r\n']),
    st.lists(st.sampled_from(["a", "é", ",", ", ", '"', " ", "\n", "\r\n", "\r", "\nfile,x,y\n"]), max_size=25),
)
def test_columns_hold_what_rows_hold(title, pieces):
    content = f"{title}file,x,y\n{''.join(pieces)}".encode()
    assert outcome(by_columns, content) == outcome(by_rows, content)


def test_row_numbers_hold_across_blocks(monkeypatch):
    monkeypatch.setattr("gmil_core.formats.columns.BLOCK_BYTES", 64)
    content = ("file,x,y\r\n" + 'a,1,2\r\n\r\nb,"3\n4"\r\nc,5,6,,\r\n' * 100).encode()
    assert by_columns(content) == by_rows(content)


@pytest.mark.parametrize("block_bytes", [2**12, 2**23])
def test_an_unclosed_quote_is_found(monkeypatch, block_bytes):
    monkeypatch.setattr("gmil_core.formats.columns.BLOCK_BYTES", block_bytes)
    with pytest.raises(InputError, match=r"row 102, cannot be read\. Look there for an unclosed quote"):
        by_columns(b"file,x\n" + b"a,1\n" * 100 + b'b,"2\n' + b"a,1\n" * 50_000)


def test_a_column_reads_as_its_cells_do():
    texts = [
        "1",
        " +2,5 ",
        "−3",
        "\xa04.",
        ".5e-3",
        "１２",
        "1e100",
        "1.2.3",
        "inf",
        "",
        " N/A",
        "'=a",
        "e\u0301\u200b",
    ]
    cells = pa.array(texts)
    np.testing.assert_array_equal(to_numbers(cells), np.array([to_number(text) for text in texts], dtype=float))
    assert are_unknown(cells).tolist() == [is_unknown(text) for text in texts]
    assert clean_texts(cells).tolist() == [clean(text) for text in texts]
