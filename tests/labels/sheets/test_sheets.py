"""Label sheets as people type and spreadsheets save them."""

import csv
import datetime
import io
import unicodedata
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gmil_core import InputError
from gmil_core.formats.table_writing import csv_bytes
from gmil_core.labels.folder_names import labels_from_folders
from gmil_core.labels.labelling import derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.sheet_outcome import check_new_sheet
from gmil_core.labels.sheets.first_reading import settled
from gmil_core.labels.sheets.tables import read_label_sheet
from gmil_core.labels.sheets.targets import choose_target, targets_in
from gmil_core.labels.statements import GivenSheet, SheetReading

FILES = ["siteA/20260412_220000.WAV", "siteB/20260412_220000.WAV", "forêt/Mésange 1.flac", "007.wav", "7.wav"]
YES = ["1", "1.0", "1,0", "yes", "Y", "TRUE", "Present"]
NO = ["0", "0.0", "0,0", "No", "n", "false", "ABSENT"]
UNKNOWN = ["", "?", "NA", " "]


def read(content, files=FILES, target=None):
    content = content.encode() if isinstance(content, str) else content
    sheet = read_label_sheet(content, "labels.csv")
    reading = settled(sheet, SheetReading(species=1, sheet=1), files)
    reading = replace(reading, target=choose_target(sheet, target, reading))
    ledger = Ledger().adding(GivenSheet(title="labels.csv", content=content), reading)
    said = derive(ledger, 1, index := ledger.index(dict.fromkeys(files, "")))
    check_new_sheet(said.sheets[0], index)
    return said


def answers(content, files=FILES, **options):
    return {name: label.present for name, label in read(content, files, **options).labels.items()}


def workbook(rows, formats=()):
    book = openpyxl.Workbook()
    buffer = io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    book.save(buffer)
    return buffer.getvalue()


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.data())
def test_any_dressing_gives_the_clean_sheets_result(data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    truth = {name: pick(True, False, None) for name in FILES}
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "xlsx")
    rows = [[pick("file", "File", "filename", " File Name", "recording", "PATH"), pick("label", "Label "), "notes"]]
    for name, answer in truth.items():
        decomposed = name if encoding == "cp1252" else unicodedata.normalize("NFD", name)
        typed = pick(name, name.upper(), f" {name} ", name.rpartition(".")[0], decomposed, f"D:/survey/{name}")
        word = pick(*{True: YES, False: NO, None: UNKNOWN}[answer])
        rows += [[typed.replace("/", pick("/", "\\")), word, pick("", "wind; rain, too", 'a "faint"\none')]]
        rows += pick([], [[]], [["", "", ""]])
    rows = pick([], [["Survey of 2026, part 1"], []], [["Survey", "", ""]]) + rows
    if encoding == "xlsx":
        content = workbook(rows)
    else:
        text = io.StringIO()
        quoting = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        csv.writer(text, delimiter=pick(*",;\t"), lineterminator=pick("\n", "\r\n"), quoting=quoting).writerows(rows)
        content = text.getvalue().encode(encoding)
    assert answers(content) == {name: answer for name, answer in truth.items() if answer is not None}


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.binary(max_size=60) | st.text('01.7wav,;"\n\ryesno%-', max_size=60).map(str.encode))
def test_any_bytes_give_a_result_or_a_message(tail):
    try:
        assert set(answers(b"file,label\n" + tail)) <= set(FILES)
    except InputError as error:
        assert "labels.csv" in str(error)


def test_bag_007_is_not_bag_7():
    assert answers("bag,label\n007,1\n7,0\n", ["7", "007"]) == {"007": True, "7": False}
    assert answers(workbook([["bag", "label"], [7, True]], [("A2", "000")]), ["7", "007"]) == {"007": True}


def test_one_column_per_species():
    sheet = "file,site,Wren,Robin\n007,north,1,0\n7,south,0,1\n"
    assert targets_in(read_label_sheet(sheet.encode(), "")) == ["Wren", "Robin"]
    assert answers(sheet, target="robin") == {"007.wav": False, "7.wav": True}
    assert read(sheet, target="Wren").sites == {"007.wav": "north", "7.wav": "south"}


def test_one_column_listing_species():
    sheet = "file,species\n007,Wren; Robin\n7,robin\n7,Crow\nMésange 1,none\nsiteA/20260412_220000,\n"
    assert answers(sheet, target="wren") == {"007.wav": True, "7.wav": False, FILES[2]: False}
    assert answers(sheet, target="Crow") == {"007.wav": False, "7.wav": True, FILES[2]: False}


def test_folders_as_labels():
    found = labels_from_folders(["Positive/a.wav", "x/negative/b.wav", "c.wav", "positive.wav"])
    assert {name: label.present for name, label in found.items()} == {"Positive/a.wav": True, "x/negative/b.wav": False}


def test_names_that_fit_no_file_are_listed():
    assert read("file,label\n007,1\nlost.wav,0\n").sheets[0].unmatched == ["lost.wav"]


def test_another_folders_row_does_not_label_a_file():
    found = read("file,label\nsiteC/20260412_220000.WAV,1\n7,0\nold/7.wav,1\n")
    assert list(found.labels) == ["7.wav"] and len(found.sheets[0].unmatched) == 2


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("", "is empty"),
        ("file,label\n", "only a header"),
        ("007,1\n7,0\n", "no header row"),
        ("file,label\n007,1\n7,maybe\n", "row 3: 'maybe'"),
        ("file,label\n20260412_220000.WAV,1\n", "fits 2 files: 'siteA/"),
        ("file,label\n007,1\n\n007.wav,0\n", "rows 2 and 4, disagree"),
        ("file,label\nother.wav,1\n", "No name in labels.csv matches"),
        ("file,label\n007,4\n", "--label-kind"),
        ("file,label\n007,05-Mar\n", "looks like a date"),
        (workbook([["file", "label"], ["007", datetime.datetime(2026, 3, 5)]]), "looks like a date"),
        ("file,Wren,Robin\n007,1,0\n", "--target"),
        ("file,label,label\n007,1,0\n", "two columns"),
        ("file,label\n007,1,0\n", "3 cells under 2 headers"),
        ("file,label\n,1\n", "no file name"),
        ('file,label,notes\n007,1,"loud\n7,0,\n', "quote that is not closed"),
        (b"PK\x03\x04 cut off", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0\x81\x8d" * 9, "Save it as CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_sheet_that_cannot_be_trusted_is_explained(sheet, words):
    with pytest.raises(InputError, match=words):
        read(sheet)


def test_formulas_stay_text_and_come_back_unchanged():
    names = ["=cmd().wav", "+1.wav", "-a.wav", "@b.wav", "'=c.wav", "'d.wav"]
    content = csv_bytes(pd.DataFrame({"file": names, "label": "yes"}))
    assert not any(row[0][0] in "=+-@" for row in csv.reader(io.StringIO(content.decode())))
    assert list(answers(content, names)) == names
