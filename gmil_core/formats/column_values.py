"""What `cells` makes of one cell, for a whole Arrow column of text at once."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gmil_core.bags import Array
from gmil_core.formats.cells import NUMBER_SIGNS, UNKNOWN_WORDS, clean

# Arrow's patterns are RE2's, where \d and \s are ASCII only.
NUMBER = r"^[+-]?(\p{Nd}+\.?\p{Nd}*|\.\p{Nd}+)([eE][+-]?\p{Nd}{1,2})?$"
MAY_NEED_CLEANING = r"[^ -~]|^'"


def _to_numpy(values: pa.Array) -> Array:
    return values.to_numpy(zero_copy_only=False)


def are_blank(cells: pa.Array) -> Array:
    return _to_numpy(pc.equal(pc.utf8_trim_whitespace(cells), ""))


def are_unknown(cells: pa.Array) -> Array:
    return _to_numpy(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), pa.array(sorted(UNKNOWN_WORDS))))


def holds(cells: pa.Array | pa.ChunkedArray, text: str) -> bool:
    """Whether ``text`` is in any cell."""
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def matches(cells: pa.Array, pattern: str) -> Array:
    """Which cells fit the RE2 ``pattern`` whole, apart from the spaces around them."""
    return _to_numpy(pc.match_substring_regex(pc.utf8_trim_whitespace(cells), f"^(?:{pattern})$"))


def as_floats(cells: pa.Array) -> Array:
    """As `float` reads them, ValueError included."""
    try:
        return _to_numpy(pc.cast(pc.ascii_trim_whitespace(cells), pa.float64()))
    except pa.ArrowInvalid:  # Arrow knows no digits or spaces of other scripts
        return _to_numpy(cells).astype(float)


def to_numbers(cells: pa.Array) -> Array:
    """As `to_number` reads them, with NaN for None."""
    plain = pc.utf8_trim_whitespace(cells)
    for sign, usual in NUMBER_SIGNS.items():
        plain = pc.replace_substring(plain, chr(sign), chr(usual))
    return as_floats(pc.if_else(pc.match_substring_regex(plain, NUMBER), plain, "nan"))


def clean_texts(cells: pa.Array) -> Array:
    """As `clean` gives them. Equal cells share one string."""
    encoded = pc.utf8_trim_whitespace(cells).dictionary_encode()
    distinct = _to_numpy(encoded.dictionary)
    unusual = _to_numpy(pc.match_substring_regex(encoded.dictionary, MAY_NEED_CLEANING))
    distinct[unusual] = np.array([clean(text) for text in distinct[unusual]], dtype=object)
    return distinct[_to_numpy(encoded.indices)]


def coded(cells: pa.Array | pa.ChunkedArray) -> tuple[list[str], Array]:
    """The distinct cells in order of first appearance, as `clean` gives them, and each cell's place among them."""
    distinct = cells.unique()
    return list(clean_texts(distinct)), np.asarray(pc.index_in(cells, distinct), dtype=np.int32)
