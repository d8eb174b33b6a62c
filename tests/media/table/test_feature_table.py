import numpy as np
import openpyxl
import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.media.table.reading import read_feature_table

CLEAN = "bag,class,f1,f2\n007,1,0.5,-1e-3\n7,2,1.5,2\n007,,2.5,3\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    return read_feature_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "cp1252"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("Features, 2026\n\n" + CLEAN.replace("bag", "Bag").replace("\n7", "\n,,,\n7"), "utf-8-sig"),
        ('"","bag","f1","f2"\n"1","007",0.5,-1e-3\n"2","7",1.5,2\n"3","007",2.5,3\n', "utf-8"),  # R's write.csv
        (CLEAN.replace(",", ", ").replace("007", ' "007"').replace("-1e", "\N{MINUS SIGN}1e"), "utf-16-be"),
        (CLEAN.replace("3\n", "3,,\n").replace("\n7", "\nbag,class,f1,f2\n7"), "utf-8"),
        ('bag,f1,f2,note\r007,0.5,-1e-3,"two\nlines"\r7,1.5,2\r007,2.5,3,x', "utf-8"),
    ],
)
def test_every_dressing_gives_the_same_bags(tmp_path, text, encoding):
    table = read(tmp_path, text, encoding)
    assert (table.names, table.columns, table.bags.sizes.tolist()) == (["007", "7"], ("f1", "f2"), [2, 1])
    assert table.bags.features.tolist() == [[0.5, -0.001], [2.5, 3], [1.5, 2]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("1.5", "NaN"), "row 3, column 'f1', has 'NaN'"),
        (CLEAN.replace("1.5", ""), "row 3, column 'f1', has a blank"),
        (CLEAN.replace("1.5", "inf"), "row 3, column 'f1'"),
        (CLEAN.replace("1.5", "high"), "row 3, column 'f1', has 'high'"),
        (CLEAN.replace("\n7,", "\n,"), "row 3, names no bag"),
        (CLEAN.replace("f2", "f1"), "more than one column named 'f1'"),
        ('bag,f1,f2\na,0.5,"1,200.25"\n', "column 'f2', has '1,200.25'.*thousands"),
        ('bag,f1,f2\na,0.5,"1,200"\n', "thousands"),
        ("bag;f1;f2\na;0,5;1.200\n", "thousands"),
        ("bag;f1;f2\na;0,5;1 200\n", "thousands"),
        ('Title\n\nbag,f1,note\na,1,"x\ny"\n\nb\n', "row 6, column 'f1', has a blank"),
        ("bag,f1\na,1,\nb,2,,3\nc,4,5\n", "row 3, has 4 cells under 2 headers"),
        ("bag,name\na,b\n", "no numeric feature"),
        ("bag,f1\n", "no rows"),
        ("f1,f2\n1,2\n", "'bag' column"),
    ],
)
def test_bad_tables_are_explained(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_a_workbook_gives_the_same_bags(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Features"], ["bag", "f1", "note"], ["007", 0.5, "x"], [], [7, 1.5], ["007", 2.5]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_feature_table(tmp_path / "t.xlsx")
    assert (table.names, table.bags.features.tolist()) == (["007", "7"], [[0.5], [2.5], [1.5]])
    assert table.others["note"].tolist() == ["x", "", ""]


def test_bags_and_row_numbers_hold_across_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("gmil_core.media.table.reading.ROWS_AT_A_TIME", 2)
    text = "bag,f1\na,1\nb,2\nc,3\na,4\nb,5\n"
    assert read(tmp_path, text).bags.features.ravel().tolist() == [1, 4, 2, 5, 3]
    with pytest.raises(InputError, match="row 6, column 'f1', has 'x'"):
        read(tmp_path, text.replace("5", "x"))


def test_an_oversized_table_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gmil_core.limits.TABLE_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        read(tmp_path, CLEAN)


def test_hja_reads_as_pandas_reads_it(real_data):
    table = read_feature_table(real_data / "hja/segments.csv")
    expected = pd.read_csv(real_data / "hja/segments.csv")
    assert len(table.names) == 548 and list(table.others) == ["class"]
    np.testing.assert_allclose(table.bags.features, expected.iloc[:, 2:], rtol=1e-12)
