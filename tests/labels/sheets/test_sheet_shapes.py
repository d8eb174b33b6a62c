"""Sheets of every shape, and as other programs write them, through the command line's reader."""

import argparse
from pathlib import Path

import openpyxl
import pytest

from gmil_core import InputError
from gmil_core.cli.options.sheets import add_labels
from gmil_core.cli.sheets import read_labels
from gmil_core.labels.labelling import derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import GivenSheet, SheetReading
from gmil_core.media.sources.source import Source

SOUNDS = ["a.wav", "b.wav", "c.wav", "d.wav"]
PHOTOS = ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]
TWO_SITES = ["west/a.wav", "west/b.wav", "east/a.wav", "east/b.wav"]
OWL = "--target owl"


@pytest.fixture
def read(tmp_path):
    def read(sheets, options="", files=SOUNDS):
        """A text has | for a new line. A dict is a workbook of such texts."""
        words = [word.replace("~", " ") for word in options.split()]
        for number, sheet in enumerate(sheets if isinstance(sheets, list) else [sheets]):
            path = tmp_path / f"sheet{number}"
            if isinstance(sheet, dict):
                book = openpyxl.Workbook()
                for name, text in sheet.items():
                    tab = book.create_sheet(name)
                    for row in text.split("|"):
                        tab.append(row.split(","))
                book.save(path)
            else:
                path.write_bytes(sheet if isinstance(sheet, bytes) else sheet.replace("|", "\n").encode())
            words += ["--labels", str(path)]
        add_labels(parser := argparse.ArgumentParser())
        (said,) = read_labels(parser.parse_args(words), Source("files", {name: Path(name) for name in files})).values()
        return said

    return read


def letters(said, files=SOUNDS):
    return "".join("?" if name not in said.labels else "ny"[said.labels[name].present] for name in files)


def spelled(labels):
    return {key: label.spelled_out for key, label in labels.items()}


@pytest.mark.parametrize(
    ("sheet", "options", "expected"),
    [
        ("file,species,count|a,owl,1|b,owl,0|c,owl,2|c,owl,0|d,wren,3", OWL, "ynyn"),
        ("file,species,No. of individuals|a,owl,3-5|b,owl,0|c,owl,|d,wren,0", OWL, "yn??"),
        ("file,species,present|a,owl,1|b,owl,0|c,owl,1|d,owl,0|d,wren,1", OWL, "ynyn"),
        ("file,species,status|a,owl,present|a,wren,absent|b,owl,absent|b,wren,present", OWL, "yn??"),
        ("file,species,rain|a,owl,0|b,wren,1|c,owl,1", f"{OWL} --column value=none", "yny?"),
        ("file,species,heard|a,owl,0|b,wren,1|c,owl,1", f"{OWL} --column value=heard", "nny?"),
        ("file,species1,count1,species2,count2|a,wren,1,owl,2|b,wren,1,owl,0|c,owl,1,,|d,wren,1,,", OWL, "ynyn"),
        ("Datei,Art,Anzahl|a,Eule,2|b,Eule,0", "--target Eule --label-kind individuals", "yn??"),
        ("file,label,species|a,yes,owl|b,no,|c,yes,wren", "", "yny?"),
        ("file,label,species|a,yes,owl|b,no,|c,yes,wren", OWL, "ynn?"),
        ("file,species|a,owl|b,none|c,owl?|d,unknown", OWL, "yn??"),
        ("file,species|a,owl?|a,Owl|b,wren|b,?|c,wren; possible owl|d,owl (?)", OWL, "y???"),
        ('file,species|a,"[\'owl\', \'wren\']"|b,[]|c,"c(""owl"")"|d,[wren]', OWL, "ynyn"),
        ('filename,event_labels|a,"owl,wren"|b,wren|c,owl|d,wren', OWL, "ynyn"),
        ("file,label|a,owl|b,noise|c,owl|d,wren", OWL, "ynyn"),
        ("file,heard|a,owl|b,0|c,OWL.|d,no", OWL, "ynyn"),
        ("file,species|a,owl and wren|b,owl/wren|c,owl (far)|c,wren|d,barn owl|a,owl", OWL, "y??n"),
        ("file,species|a,Strix aluco|b,Strix sp.|c,Parus sp.|d,not sure", "--target Strix~aluco", "y?n?"),
        ("file,labels|a,owl|b,|c,owl", OWL, "y?y?"),
        ("One|Clip,Owl|a.wav,1|b.wav,0||Two|CLIP,owl|c.wav,1|d.wav,0", "", "ynyn"),
        ("file,Owl,Total|a,1,2|b,0,1", "", "yn??"),
        ("file,species|a,owl|b,unknown", OWL, "y???"),
        (["file,species|a,owl", "file,species|b,none"], OWL, "yn??"),
        ("file,weather,heard|a,rain,owl|b,dry,wren", OWL, "yn??"),
        ("file,Owl,Wren|a,4,0|b,0,12", f"{OWL} --label-kind individuals", "yn??"),
        ("Survey 2026||owl,clip|1,a.wav|0,b.wav", "", "yn??"),
        ("itemid,datasetid,hasbird|a,7,1|b,7,0", "", "yn??"),
        ("file,renamed,label|x1.wav,a.wav,1|x2.wav,b.wav,0", "", "yn??"),
        ("one,two,label|a,b,1|b,a,0", "--column file=two", "ny??"),
        ("file,label|a.mp3,1|b.W4V,0|c.jpg,1|d.flac,1|d.wav,0", "", "yn?n"),
        ("file,species|D:/w/a,owl|D:/w/b,none|D:/w/c,owl|D:/e/b,owl", OWL, "yny?"),
        ("file,label|D:/w/a,1|D:/e/b,0", "", "yn??"),
        ("First,|File  ,Owl|a,1|b,0|Second,|File ,Owl|c,1|d,0", "", "ynyn"),
        ("file,Owl,Wren|a,1,0|b,0,1||Wren,File,Owl|0,c,1|1,d,0", OWL, "ynyn"),
        ("file,label|a,1|b,0|c,1|Total,2", "", "yny?"),
        ("file,start_time,end_time,owl|a,2026-05-03 05:30,2026-05-03 05:35,1|b,,,0", OWL, "yn??"),
        ("file,start,end,owl|a,05:30,05:35,1|b,06:30,06:35,0", f"{OWL} --column start=none", "yn??"),
        ("file,x,y,label|a,512345,6100000,1|b,512400,6100000,0", "--column x=none", "yn??"),
        (["file,species|a,owl|b,none", "file,species|c,wren", "file,site|a,north"], OWL, "ynn?"),
        ({"about": "Made in May", "w": "file,label|a,1|b,0", "e": "Recording,present|c,1|d,0"}, "", "ynyn"),
        ("file,label|a,1|b,", "--unlisted no", "y?nn"),
    ],
)
def test_a_shape_gives_its_labels(read, sheet, options, expected):
    said = read(sheet, options)
    assert letters(said) == expected and not said.within


@pytest.mark.parametrize(
    "sheet",
    [
        "File,RelativePath,Species|a.wav,west,owl|b.wav,west,none|a.wav,east\\,owl|b.wav,east,wren",
        "file,site,species|a,west,owl|b,west,none|a,east,owl|b,east,wren",
        "name,path,species|a.wav,west/a.wav,owl|b.wav,west/b.wav,none|a.wav,east/a.wav,owl|b.wav,east/b.wav,-",
    ],
)
def test_a_path_may_be_split(read, sheet):
    said = read(sheet, OWL, TWO_SITES)
    assert letters(said, TWO_SITES) == "ynyn"
    assert bool(said.sites) == ("site" in sheet)


@pytest.mark.parametrize(
    ("sheet", "options", "words"),
    [
        ("file,species,rain|a,owl,0|b,wren,1|c,owl,1", OWL, "'rain' may say whether"),
        ("file,weather,heard|a,rain,owl|b,dry,wren", "", "--column species=NAME"),
        ("one,two,label|a,b,1|b,a,0", "", "which column of sheet0 names the files"),
        ("file,start,end,owl|a,05:30,05:35,1", OWL, "could be a time of day"),
        ("file,species|D:/w/a,owl|D:/e/a,none", OWL, "row 2: 'D:/w/a', 'D:/e/a' are in different folders"),
        ("file,folder,label|a,west,1", "--column folder=place", "has no column 'place'"),
        ("file,label|a,2a|b,0|c,+", "", "row 2: '2a' .* Braun-Blanquet"),
        ("file,species,heard|a,owl,no|b,wren,no", OWL, "'heard' may say whether"),
        ("file,moss|a,5-25|b,75-100", "", "'5-25' could be a count of segments, or a share"),
        ("file,owl|a,x|b,", OWL, "row 2: 'x' is not a label"),
        ("file,species", OWL, "only a header"),
        (b"file,label\na.wav,yes\nb.wav,no\0\n", "", "NUL character from line 3"),
        ("file,cover|a,3|b,0|c,5", "", "cover class"),
        ("file,species,cover|a,owl,3|b,owl,0", OWL, "cover class"),
        ("file,cover|a,0.3|b,0", "", "fraction or a percentage"),
        ("file,label|a,7|b,0", "--label-kind daubenmire", "row 2: '7' is not on the Daubenmire scale"),
        ("file,species,present|a,owl,1|a,owl,0", OWL, "rows 2 and 3, disagree"),
        ("file,onset,offset,event_label|a,1,2,owl|b,1,3,wren", OWL, "none for 3 files .* --unlisted"),
        ({"w": "file,label|a,1", "e": "file,label|b,0|c,maybe"}, "", "tab 'e', row 3"),
    ],
)
def test_two_readings_raise_a_question(read, sheet, options, words):
    with pytest.raises(InputError, match=words):
        read(sheet, options)


@pytest.mark.parametrize(
    ("sheet", "options", "expected"),
    [
        ("file,cover|a,5-25|b,0", "", ["5-25%", "0%"]),
        ("file,cover|a,40|b,1", "", ["40%", "1%"]),
        ("file,Cover (%)|a,3|b,0.5", "", ["3%", "0.5%"]),
        ("file,label|a,2a|b,r|c,.|d,5.0", "--label-kind Braun-Blanquet", ["5-12.5%", "0-1%", "0%", "75-100%"]),
        ("file,Domin|a,10|b,1", "", ["90-100%", "0-4%"]),
        ("file,label|a,6|b,1", "--label-kind daubenmire", ["95-100%", "0-5%"]),
        ("file,species,cover|a,moss,30|a,fern,5|b,fern,50", "--target moss", ["30%", "no"]),
        ("file,species,count|a,owl,4|b,owl,0", f"{OWL} --label-kind count", ["4 segments", "0 segments"]),
    ],
)
def test_amounts_are_of_the_right_kind(read, sheet, options, expected):
    assert list(spelled(read(sheet, options).labels).values()) == expected


@pytest.mark.parametrize(("answer", "expected"), [("no", "ynnn"), ("unknown", "y???")])
def test_events_speak_of_the_files_that_they_leave_out_only_when_told_to(read, answer, expected):
    sheet = "filename\tonset\toffset\tevent_label|a\t1\t2\towl|a\t0\t3\twren|b\t1\t3\twren|c\t\t\t"
    said = read(sheet, f"{OWL} --unlisted {answer}")
    assert letters(said) == expected and spelled(said.within) == {("a.wav", (1, 2)): "yes"}


def test_another_species_stretch_is_no_only_where_the_target_is_not_heard(read):
    sheet = "file,start_s,end_s,species|a,2,3,owl|a,0,2.5,wren|a,3,4,wren|b,2,3,wren"
    said = read(sheet, f"{OWL} --unlisted unknown")
    assert not said.labels
    assert spelled(said.within) == {("a.wav", (2, 3)): "yes", ("a.wav", (3, 4)): "no", ("b.wav", (2, 3)): "no"}


CLIPS = {("a.wav", (0, 5)): "yes", ("a.wav", (5, 10)): "no"}
RAVEN = "Selection\tBegin Time (s)\tEnd Time (s)\tBegin Path\tFile Offset (s)\tSpecies"


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("file,start_time,end_time,owl|a,0,5,1|a,5,10,0", CLIPS),
        ("Audiofilename,Starttime,Endtime,owl,wren|a.wav,0,5,POS,NEG|a.wav,5,10,NEG,POS|a.wav,10,12,UNK,POS", CLIPS),
        ("filename,start,end,primary_label|a.ogg,00:00:00,00:00:05,owl;229|a.ogg,00:00:05,00:00:10,229", CLIPS),
        ("row_id,site,audio_id,seconds,birds|a_N_5,N,a,5,wren owl|a_N_10,N,a,10,nocall", CLIPS),
        (f"{RAVEN}|1\t60\t65\tC:\\a.wav\t0\towl|2\t65\t70\tC:\\a.wav\t5\twren", CLIPS),
        ("Audiofilename,Starttime,Endtime|a.wav,0,5", {("a.wav", (0, 5)): "yes"}),
    ],
    ids=["clips", "DCASE few-shot", "BirdCLEF soundscapes", "BirdCLEF 2021", "Raven", "DCASE detections"],
)
def test_rows_with_times_are_stretches(read, sheet, expected):
    assert spelled(read(sheet, f"{OWL} --unlisted unknown").within) == expected


@pytest.mark.parametrize(
    "sheet",
    ["file,from,to,owl|a,5,10,0", "file,start,duration,owl|a,5,5,0", "file,clip_start_ms,End (ms),owl|a,5000,10000,0"],
)
def test_times_go_by_many_headers(read, sheet):
    assert spelled(read(sheet).within) == {("a.wav", (5, 10)): "no"}


def test_kaleidoscope(read):
    sheet = (
        "INDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,OUT FILE FS,DATE,TIME,AUTO ID*,PULSES,MANUAL ID"
        "|D:\\bats,west,a.wav,0,0.5,2,a_000.wav,2026-05-03,21:30:00,MYODAU,9,PIPPIP"
        "|D:\\bats,west,b.wav,0,0,3,b_000.wav,2026-05-03,21:40:00,PIPPIP,0,Noise"
        "|D:\\bats,east,a.wav,0,0,3,a_000.wav,2026-05-03,21:50:00,PIPPIP,4,"
        "|D:\\bats,east,b.wav,0,0,3,b_000.wav,2026-05-03,22:00:00,NoID,2,NoID"
    )
    said = read(sheet, "--target pippip", TWO_SITES)
    assert spelled(said.within) == {("west/a.wav", (0.5, 2.5)): "yes", ("west/b.wav", (0, 3)): "no"}
    assert said.times["west/a.wav"] == "2026-05-03 21:30:00"
    assert (
        letters(read(sheet, "--target pippip --column species=AUTO~ID* --column start=none", TWO_SITES), TWO_SITES)
        == "nyy?"
    )


def test_timelapse(read):
    sheet = (
        "RootFolder,File,RelativePath,DateTime,DeleteFlag,Empty,Species,Count"
        "|cams,a.JPG,one\\May, 2026-05-03 05:30:00,false,false,fox,2"
        "|cams,b.JPG,one\\May, 2026-05-03 05:31:00,false,true,,0"
        "|cams,c.JPG,one\\May, 2026-05-03 05:32:00,false,false,,0"
        "|cams,d.JPG,one\\May, 2026-05-03 05:33:00,false,false,deer,1"
    )
    files = [f"one/May/{name}" for name in PHOTOS]
    assert letters(read(sheet, "--target fox", files), files) == "yn?n"


def test_camtrap_dp(read, capsys):
    media = "mediaID,deploymentID,timestamp,filePath,fileMediatype" + "".join(
        f"|m{number},north,2026-05-03T05:30:00Z,media/{name},image/jpeg" for number, name in enumerate(PHOTOS)
    )
    observations = (
        "observationID,deploymentID,mediaID,eventStart,observationLevel,observationType,scientificName,count"
        "|o0,north,m0,2026-05-03T05:30:00Z,media,animal,Vulpes vulpes,|o1,north,m1,2026-05-03T05:30:00Z,media,blank,,"
        "|o2,north,m2,2026-05-03T05:30:00Z,media,animal,,1|o3,north,m3,2026-05-03T05:30:00Z,media,animal,Sus scrofa,2"
        "|o4,north,,2026-05-03T05:30:00Z,event,animal,Vulpes vulpes,1"
    )
    said = read([observations, media], "--target Vulpes~vulpes", PHOTOS)
    assert letters(said, PHOTOS) == "yn?n" and said.sites["a.jpg"] == "north"
    assert "1 observation of a whole event, for want of" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"media\.csv"):
        read(observations, "--target Vulpes~vulpes", PHOTOS)


def test_coralnet(read):
    points = read("Name,Row,Column,Label code|a.jpg,10,20,Porites|a.jpg,30,40,Sand", "--target porites", PHOTOS)
    assert spelled(points.within) == {("a.jpg", (20, 10)): "yes", ("a.jpg", (40, 30)): "no"}
    cover = "Image ID,Image name,Annotation status,Points,Porites,Sand|1,a.jpg,Confirmed,200,0.5,99.5"
    said = read(f"{cover}|2,b.jpg,Confirmed,200,0,100|ALL IMAGES,,,,0.25,99.75", "--target porites", PHOTOS)
    assert spelled(said.labels) == {"a.jpg": "0.5%", "b.jpg": "0%"}


def test_birdclef(read):
    sheet = (
        "primary_label,secondary_labels,type,common_name,rating,time,filename|owl,[],['call'],Owl,0.0,?:?,owl/a.ogg"
        "|wren,[],['song'],Wren,4.5,am,wren/b.ogg|wren,\"['tit', 'owl']\",['song'],Wren,3,7:30,wren/c.ogg"
    )
    said = read(sheet, OWL)
    assert letters(said) == "yny?" and not said.times


def test_birdclef_names_a_soundscape_by_the_start_of_its_name(read):
    said = read(
        "row_id,site,audio_id,seconds,birds|7_N_5,N,7,5,owl|7_N_10,N,7,10,nocall",
        files=["7_N_20260503.ogg", "70_N_20260503.ogg"],
    )
    assert list(said.within) == [("7_N_20260503.ogg", (0, 5)), ("7_N_20260503.ogg", (5, 10))]


def test_sites_that_differ_only_in_spelling_are_pointed_out(read):
    assert "'NORTH' and 'north' are read as two sites" in read("file,label,site|a,1,NORTH|b,0,north").notes[0]


def test_the_reading_is_told(read, capsys):
    read("Clip,Taxon,n,plot,wind|a.wav,owl,2,N,4|b.wav,owl,0,N,1|c.wav,owls,,S,0|c.wav,?,,S,0|lost.wav,owl,1,S,0", OWL)
    assert capsys.readouterr().err.splitlines() == [
        "sheet0: file = 'Clip'; species = 'Taxon'; value = 'n'; site = 'plot'. Not used: 'wind'.",
        "'owl' is read as yes or no. Files: 1 yes, 1 no, 1 unknown.",
        "No file matches 1 row: 'lost.wav'.",
        "This sheet leaves out 1 file: 'd.wav'.",
        "'n' is taken to count individuals: 0 is no, and more is yes. If it counts segments, say so with --label-kind.",
        "Not counted as 'owl': 'owls'. If it is the same, spell it the same.",
    ]


def test_tabs_that_disagree_are_listed_and_the_later_counts(read):
    said = read({"w": "file,label,start_s,end_s|a,1|b,1,0,2", "e": "file,label,start_s,end_s|a,0|b,0,0,2"})
    assert letters(said) == "n???" and spelled(said.within) == {("b.wav", (0, 2)): "no"}
    assert "tab 'w' says '1'" in said.disagreements["a.wav"] and "tab 'e' is used" in said.disagreements["b.wav"]


@pytest.mark.parametrize(("name", "encoding"), [("сова", "cp1251"), ("Синица", "cp1251"), ("フクロウ", "cp932")])
def test_other_scripts_are_read_and_the_encoding_is_told(read, name, encoding):
    said = read(f"file,species\na,{name}\nb,none\n".encode(encoding), f"--target {name}")
    assert letters(said) == "yn??" and "save it as CSV (UTF-8)" in said.notes[0]


def test_a_reading_saved_earlier_keeps_its_meaning():
    content = b"file,folder,start,end,rain,species\nx/a.wav,old,1,2,0,owl\nb.wav,old,1,2,1,wren\n"
    ledger = Ledger().adding(GivenSheet(title="s", content=content), SheetReading(species=0, sheet=1, target="owl"))
    said = derive(ledger, 0, ledger.index(dict.fromkeys(["x/a.wav", "x/b.wav", "x/c.wav"], "")))
    said.check()
    assert spelled(said.labels) == {"x/a.wav": "yes", "x/b.wav": "no"} and not said.within


@pytest.mark.parametrize(
    ("cells", "target", "expected"),
    [
        ("Ardea cinerea|Ardea|Ardeidae|Anas crecca", "Ardea~cinerea", "y??n"),
        ("Ardea cinerea|Aves|Ardea sp.|Ardea alba", "Ardea~cinerea", "y??n"),
        ("tawny owl|owl|bird|barn owl", "tawny~owl", "y??n"),
        ("MYLU|MYLU EPFU|EPFU|MYLU LABO", "MYLU", "yyn?"),
        ("Mylu|EpfuMylu|Epfu|Epfu_Mylu", "Mylu", "yyny"),
    ],
)
def test_a_wider_taxon_or_a_second_code_is_never_a_no(read, cells, target, expected):
    rows = "|".join(f"{file},{cell}" for file, cell in zip("abcd", cells.split("|"), strict=True))
    assert letters(read(f"file,species|{rows}", f"--target {target}")) == expected


def test_an_epithet_goes_with_its_genus(read):
    sheet = "file,genus,species|a,Ursus,americanus|b,Lepus,americanus|c,Ursus,|d,Ursus,Ursus americanus"
    assert letters(read(sheet, "--target Ursus~americanus")) == "yn?y"
    with pytest.raises(InputError, match="Lepus americanus"):
        read(sheet, "--target americanus")


def test_a_target_in_two_columns_is_asked_about(read):
    with pytest.raises(InputError, match="any of 'SppAccp', '1st' could name the species"):
        read("file,calls,SppAccp,1st|a,7,Mylu,Mylu|b,4,Epfu,Epfu|c,5,Labo,Mylu", "--target Mylu")


def test_dafor_is_cover(read):
    said = read("file,moss (DAFOR)|a,D|b,0|c,o|d,R")
    assert list(spelled(said.labels).values()) == ["75-100%", "0%", "10-25%", "0-10%"]


def test_every_bad_row_is_listed_at_once(read):
    with pytest.raises(InputError) as refusal:
        read("file,start_s,end_s,label|a,,,maybe|b,,,maybe|c,x,2,yes|c,3,2,yes|,,,yes|d,,,yes|d,,,no")
    assert all(f"row {row}" in str(refusal.value) for row in range(2, 7)) and "rows 7 and 8" in str(refusal.value)
