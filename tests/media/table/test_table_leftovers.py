"""What a feature table or verdict file holds besides its rows."""

import pytest

from gmil_core import InputError
from gmil_core.labels.checks.check_rows import RowProblems, numbered_answers, read_checks
from gmil_core.labels.checks.verdict_sheet import read_verdict_sheet
from gmil_core.media.opening import read_source
from gmil_core.media.sources.file_names import NameIndex


def source_of(tmp_path, text):
    (tmp_path / "t.csv").write_text(text.replace("|", "\n"), encoding="utf-8")
    return read_source(tmp_path / "t.csv")


@pytest.mark.parametrize("last", ["Total,,6", "GRAND TOTAL:,,6", ",Sum,6", "Mean,,2|Total,,"])
def test_a_total_is_no_bag_and_is_mentioned(tmp_path, last):
    source = source_of(tmp_path, f"bag,class,f|a,x,1|a,x,2|b,y,3|{last}")
    assert source.names == ["a", "b"] and source.table.bags.features.ravel().tolist() == [1, 2, 3]
    assert "row 5, is left out as a total" in source.ignored_in_words


def test_a_bag_may_be_called_total(tmp_path):
    assert source_of(tmp_path, "bag,f|a,1|total,2|total,3").names == ["a", "total"]


def test_thousands_are_noticed_however_far_apart_the_marks_are(tmp_path, monkeypatch):
    monkeypatch.setattr("gmil_core.media.table.reading.ROWS_AT_A_TIME", 2)
    with pytest.raises(InputError, match="row 4, column 'f', has '1,200', and the table may have thousands"):
        source_of(tmp_path, 'bag,f|a,0.5|a,7|b,"1,200"|b,900')


@pytest.mark.parametrize("rest", ["b,3,ok|b,4,ok|", "b,3||", 'b,3,ok"|b,4,ok'])
def test_an_unclosed_quote_near_the_end_swallows_no_rows(tmp_path, rest):
    with pytest.raises(InputError, match="row 3, has a quote that is not closed"):
        source_of(tmp_path, f'bag,f,notes|a,1,ok|a,2,"loud|{rest}')


def test_a_verdict_files_total_is_left_out_and_a_thousands_mark_is_no_decimal(tmp_path):
    segments = source_of(tmp_path, "bag,f|a,1|a,2").precomputed().segments

    def answers(rows):
        sheet = read_verdict_sheet(f"file;segment;verdict\n{rows}".encode(), "v.csv")
        checks = read_checks(sheet, NameIndex(["a"]), segments.medium, lambda *_: "", problems := RowProblems())
        problems.refuse_any()
        return numbered_answers(checks, segments, problems).verdicts.tolist()

    assert answers("a;0,00;1\na;1e+00;1\nTotal;1;2") == [1, 1]
    with pytest.raises(InputError, match="row 2: '1,000' is not a segment's number"):
        answers("a;1,000;1")
