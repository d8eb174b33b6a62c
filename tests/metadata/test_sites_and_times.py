"""Each file's site and time, from sheets, folders, names and headers."""

from datetime import date, time

import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.labels.labelling import Labelling
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.site_folders import sites_from_folders
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.summary import sites_and_times_in_words, time_warnings
from tests.support.sounds import sound, write_audiomoth

FOLDERS = {
    "north/Data south/Data": "north south",
    "Data/north Data2/south": "north south",
    "2026-05-03 20260504 05.05.2026 06May2026 day_1 2026-05 May": "- - - - - - -",
    "260503 0502": "- -",
    "2026/05/03/north 2026/06/04/south 2027/05/03/south": "north south south",
    "north_2026-05-03 north_2026-05-04 20260503_south": "north north south",
    "north/DCIM/100MEDIA north/DCIM/101MEDIA": "- -",
    "Yes/north No/south": "north south",
    "present absent": "- -",
    "north/positive north/negative south/positive": "north north south",
    "Tawny_owl wren other": "- - -",
    "frog no-frog": "- -",
    "1 0": "- -",
    "1 2 3": "1 2 3",
    "NO SO N": "NO SO N",
    "1001 2001 Marsh Mayfield": "1001 2001 Marsh Mayfield",
}


@pytest.mark.parametrize(("folders", "sites"), FOLDERS.items())
def test_days_storage_and_labels_are_not_sites(folders, sites):
    names = [f"{folder}/20260503_053000.wav" for folder in folders.split()]
    found = sites_from_folders(names, ["tawny owl"])
    assert [found.get(name, "-") for name in names] == sites.split()


def sites_and_times_of(times):
    return SitesAndTimes(
        Source("", absent=tuple(times)), Labelling(times={name: text for name, text in times.items() if text})
    )


def spelled(sites_and_times):
    moments = [sites_and_times.dating(name).moment for name in sites_and_times.source.names]
    return [each and (each.time.isoformat() if each.has_clock else str(each.time.date())) for each in moments]


@pytest.mark.parametrize(
    ("name", "text", "expected", "warning"),
    [
        ("a.wav", "2026-05-03 7:30 PM", "2026-05-03T19:30:00", ""),
        ("a.wav", "2026-05-03 12:10 AM", "2026-05-03T00:10:00", ""),
        ("a.wav", "2026-05-03 NA", "2026-05-03", ""),
        ("a.wav", "2026-05-03 dawn", "2026-05-03", "'dawn'"),
        ("a.wav", "spring", None, "'spring'"),
        ("a.wav", "03/05/2026", None, "day first or month first"),
        ("R_20260503_053000.wav", "2026-05-03", "2026-05-03T05:30:00", ""),
        ("R_20260503_053000.wav", "2026-05-09", "2026-05-09T05:30:00", "its own is 2026-05-03"),
        ("R_20260503_053000.wav", "05/03/2026", "2026-05-03T05:30:00", ""),
        ("R_2026-05-03.wav", "7:30 pm", "2026-05-03T19:30:00", ""),
        ("20260503/053000.WAV", "", "2026-05-03T05:30:00", ""),
        ("2026/05/03/a.wav", "", "2026-05-03", ""),
        ("R_19700102_000500.wav", "", None, "never set"),
        ("2026-05-03/R_19700101_000500.wav", "", "2026-05-03", "never set"),
        ("a.wav", "2026-05-03 0530-0630", "2026-05-03T05:30:00", ""),
        ("a.wav", "2026-05-03 05:30:00-06:30:00", "2026-05-03T05:30:00", ""),
        ("R_20000101_000500.wav", "", None, "never set"),
        ("R_19700101_000500.wav", "2026-05-03", "2026-05-03", ""),
    ],
)
def test_a_files_time(name, text, expected, warning):
    sites_and_times = sites_and_times_of({name: text})
    said = time_warnings(sites_and_times, [name]).get(name, "")
    assert spelled(sites_and_times) == [expected] and warning in said and bool(said) == bool(warning)


def test_one_row_settles_the_order_of_all():
    assert spelled(sites_and_times_of({"a": "13/05/2026", "b": "02/06/2026"})) == ["2026-05-13", "2026-06-02"]
    assert spelled(sites_and_times_of({"a": "05/13/2026", "b": "02/06/2026"})) == ["2026-05-13", "2026-02-06"]
    with pytest.raises(InputError, match="'02/06/2026'"):
        sites_and_times_of({"a": "05/13/2026", "b": "02/06/2026", "c": "13/05/2026"}).check_times()


def metadata_of(names, *sheets):
    metadata = Metadata()
    for sheet in sheets:
        metadata.add(sheet.replace("|", "\n").encode(), "m.csv", names)
    return metadata


def test_a_sites_offset_converts_times_that_have_one_and_labels_the_rest(tmp_path):
    moth = write_audiomoth(tmp_path / "20260503_233000.WAV", "23:30:00 03/05/2026 (UTC-1:30)", sound(0.1))
    source = Source("", {"moth.WAV": moth}, absent=("a.wav", "b.wav"))
    assert spelled(SitesAndTimes(source)) == ["2026-05-03T23:30:00-01:30", None, None]
    by_file = "Card;Site;Date;Time|moth;north;;|a;north;2026-05-03;05:30|b;South;2026-01-03;05:30|lost;north;;"
    by_site = "site,UTC offset,habitat|North,+2,wood|south,Europe/Berlin,fen"
    sites_and_times = SitesAndTimes(source, metadata=metadata_of(source.names, by_file, by_site))
    assert spelled(sites_and_times) == [
        "2026-05-04T03:00:00+02:00",
        "2026-05-03T05:30:00+02:00",
        "2026-01-03T05:30:00+01:00",
    ]
    assert sites_and_times.metadata.covariates == {"North": {"habitat": "wood"}, "south": {"habitat": "fen"}}
    assert sites_and_times.metadata.unmatched == ["lost"]
    assert sites_and_times_in_words(sites_and_times, source.names) == [
        "Sites: 2 ('South', 'north'), from a sheet.",
        "Dates: 3 Jan 2026 to 4 May 2026, from a sheet (2 files), the files' headers (1 file).",
    ]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("file,site|a,north|a.wav,south", "rows 2 and 3"),
        ("site,utc_offset|north,soon", "row 2: 'soon'"),
        ("file,site|b,north", "No name in m.csv"),
        ("site,habitat|,wood", "names no site"),
        ("file,weather|a,wet", "no column 'site'"),
        ("place,weather|a,wet", "'file' or a 'site'"),
    ],
)
def test_bad_metadata_names_its_cause(sheet, words):
    with pytest.raises(InputError, match=words):
        metadata_of(["a.wav"], sheet)


def test_every_tab_of_a_workbook_is_read(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "m.xlsx") as book:
        row = {"file": "a", "site": "north", "date": date(2026, 5, 3), "time": time(19, 30)}
        pd.DataFrame([row]).to_excel(book, sheet_name="files", index=False)
        pd.DataFrame({"site": ["north"], "utc_offset": [5.5]}).to_excel(book, sheet_name="sites", index=False)
    metadata = Metadata()
    metadata.add(path.read_bytes(), path.name, ["a.wav"])
    assert spelled(SitesAndTimes(Source("", absent=("a.wav",)), metadata=metadata)) == ["2026-05-03T19:30:00+05:30"]
