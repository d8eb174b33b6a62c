import numpy as np
import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.formats.feature_table import read_feature_table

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
        ("bag,name\na,b\n", "no numeric feature"),
        ("bag,f1\n", "no rows"),
        ("f1,f2\n1,2\n", "'bag' column"),
    ],
)
def test_bad_tables_are_explained(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_an_oversized_table_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gmil_core.limits.TABLE_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        read(tmp_path, CLEAN)


def test_hja_reads_as_pandas_reads_it(real_data):
    table, expected = read_feature_table(real_data / "hja/segments.csv"), pd.read_csv(real_data / "hja/segments.csv")
    assert len(table.names) == 548 and list(table.others) == ["class"]
    np.testing.assert_allclose(table.bags.features, expected.iloc[:, 2:], rtol=1e-12)
