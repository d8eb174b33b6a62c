"""Sheet rows about a stretch of a recording or a point in a photo."""

import pytest

from gmil_core.errors import InputError
from gmil_core.labels.labelling import derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import FileRef, GivenSheet, SheetReading, TypedLabel


def labelling(text, *later):
    given = GivenSheet(title="s.csv", content=text.replace("|", "\n").encode())
    ledger = Ledger().adding(given, SheetReading(species=0, sheet=1, target="label"), *later)
    said = derive(ledger, 0, ledger.index(dict.fromkeys(["a.wav", "b.wav", "p.jpg"], "")))
    said.check()
    return said


def spelled(labels):
    return {key: label.spelled_out for key, label in labels.items()}


def test_stretches_stand_beside_the_files_row_or_without_it_and_may_overlap():
    said = labelling(
        "file,start_s,end_s,label|a.wav,,,yes|a.wav,0,2,no|a.wav,1.5,4,2-3 segments|b.wav,1,2,30%|b.wav,2,3,"
    )
    assert spelled(said.labels) == {"a.wav": "yes"}
    assert spelled(said.within) == {
        ("a.wav", (0, 2)): "no",
        ("a.wav", (1.5, 4)): "2-3 segments",
        ("b.wav", (1, 2)): "30%",
    }


def test_a_sheet_may_have_only_points():
    said = labelling("file,x,y,label|p.jpg,30,10,yes|p.jpg,0,5,no")
    assert not said.labels
    assert spelled(said.within) == {("p.jpg", (30, 10)): "yes", ("p.jpg", (0, 5)): "no"}


def test_typing_takes_a_sheets_stretch_away():
    blank = TypedLabel(species=0, file=FileRef("a.wav"), text="", within=(0, 2))
    assert list(labelling("file,start_s,end_s,label|a.wav,0,2,no|a.wav,2,3,1", blank).within) == [("a.wav", (2, 3))]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.wav,3,2,,,yes", "row 2, ends at 2"),
        ("a.wav,3,,,,yes", "row 2, has only one of"),
        ("a.wav,-1,2,,,yes", "row 2: .* from 0 up"),
        ("a.wav,,,1,2,yes", "row 2, has x and y"),
        ("p.jpg,1,2,,,yes", "row 2, has start_s and end_s"),
        ("a.wav,1,2,,,yes|a.wav,1,2,,,no", "rows 2 and 3, disagree"),
    ],
)
def test_a_bad_place_names_its_row(rows, message):
    with pytest.raises(InputError, match=message):
        labelling(f"file,start_s,end_s,x,y,label|{rows}")
