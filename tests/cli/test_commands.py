"""The command line, end to end."""

import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core.formats.manifest import write_owned
from gmil_core.media.extractor import Extractor
from tests.support.simulate import write_table
from tests.support.sounds import marked, true_calls, write_sound

COLUMNS = (
    "file segment start_s end_s low_hz high_hz file_label probability posterior label verdict species site datetime"
)


@pytest.fixture
def annotate(gmil, survey):
    def run(*options, data="files", status=0):
        places = ("--labels", survey / "labels.csv", "--out", survey / "out.csv")
        return gmil("annotate", survey / data, *places, *options, status=status)

    return run


@pytest.mark.parametrize("case", [1, 2, 3])
def test_annotate_finds_the_calls_and_a_reloaded_model_gives_the_same_scores(gmil, annotate, survey, case):
    write_sound(survey / "files/unlabelled.wav", calls=[4], seed=99)
    annotate("--case", case, "--model-out", survey / "model.gmil")
    table = pd.read_csv(survey / "out.csv")
    assert list(table) == COLUMNS.split()
    assert marked(table) == true_calls(survey) | {("unlabelled.wav", 4)}
    blank = table[table.file_label.isna()]
    assert len(blank) == 8 and (blank.posterior == blank.probability).all()

    shutil.rmtree(survey.parent / "home")
    gmil("predict", survey / "model.gmil", survey / "files", "--out", survey / "new.csv")
    again = pd.read_csv(survey / "new.csv")
    same = [*COLUMNS.split()[:6], "probability"]
    pd.testing.assert_frame_equal(again[same], table[same], check_exact=True)
    assert (again.posterior == again.probability).all() and again.file_label.isna().all()


def test_the_output_is_the_same_cached_zipped_or_in_parallel(annotate, survey, monkeypatch):
    annotate("--jobs", 1)
    first = (survey / "out.csv").read_bytes()
    shutil.rmtree(survey.parent / "home")
    shutil.make_archive(survey / "files", "zip", survey / "files")
    annotate("--jobs", 2, "--seed", 0, data="files.zip")
    assert (survey / "out.csv").read_bytes() == first
    monkeypatch.setattr(Extractor, "describe", lambda *_: pytest.fail("features were extracted again"))
    annotate()
    assert (survey / "out.csv").read_bytes() == first


def test_a_damaged_cache_is_made_again(annotate, survey):
    annotate()
    first = (survey / "out.csv").read_bytes()
    for path in (survey.parent / "home").rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:500])
    annotate()
    assert (survey / "out.csv").read_bytes() == first


def test_window_band_and_cutoff_are_honoured(annotate, survey):
    annotate("--window", 1, "--band", 2000, 9000, "--cutoff", 0.001)
    table = pd.read_csv(survey / "out.csv")
    assert len(table) == 16 * 4 and set(zip(table.low_hz, table.high_hz, strict=True)) == {(2000, 9000)}
    assert (table.label == (table.posterior >= 0.001)).all()


def test_every_file_is_accounted_for(annotate, survey):
    files = survey / "files"
    (files / "empty.wav").touch()
    (files / "photo.jpg").touch()
    soundfile.write(files / "twin.flac", *soundfile.read(files / "site0/rec01.wav", dtype="int16"))
    write_sound(files / "short.wav", seconds=0.2)
    with (survey / "labels.csv").open("a") as sheet:
        sheet.write("lost.wav,yes\nempty.wav,no\nshort.wav,yes\n")
    said = annotate("--report", survey / "report.csv", "--threshold", 2, "--case", 3)
    report = pd.read_csv(survey / "report.csv", index_col="file")
    assert "21 files: 18 used (2 with a warning), 3 skipped" in said
    assert set(report.index[report.status == "skipped"]) == {"empty.wav", "photo.jpg", "lost.wav"}
    assert "site0/rec01.wav" in report.reason["twin.flac"] and "only 1 segment" in report.reason["short.wav"]
    assert set(pd.read_csv(survey / "out.csv").file) == set(report.index[report.status != "skipped"])


@pytest.mark.parametrize(
    ("sheet", "options", "words"),
    [
        ("file,label\nrec00,\nrec01,?\n", [], "gives no file a label"),
        ("file,label\nrec00,yes\nrec01,yes\n", ["--preset", "paper"], "Add some files labelled no"),
        ("file,label\nrec00,no\nrec01,no\n", [], "Add some files labelled yes"),
        ("file,label\na,1\nb,0\n", [], "No name in labels.csv matches"),
        (None, ["--threshold", 9], "Lower the threshold"),
        (None, ["--cutoff", 2], "from 0 to 1"),
        (None, ["--window", 0], "Choose from 0.01"),
        (None, ["--band", 20000, 90000], "Lower the band"),
        (None, ["--target", "wren"], "no labels for 'wren'"),
        (None, ["--group", "plot"], "no column 'plot'"),
    ],
)
def test_bad_input_is_explained_and_overwrites_nothing(annotate, survey, sheet, options, words):
    write_owned(survey / "out.csv", b"good")
    if sheet:
        (survey / "labels.csv").write_text(sheet)
    assert words in annotate(*options, status=2)
    assert (survey / "out.csv").read_text() == "good"


def test_paths_are_checked_first(gmil, annotate, survey):
    assert "no file or folder" in annotate(data="nowhere", status=2)
    assert "would overwrite" in annotate("--report", survey / "labels.csv", status=2)
    assert "is a folder" in annotate("--model-out", survey, status=2)
    assert "--labels" in gmil("annotate", survey / "files", "--out", survey / "out.csv", status=2)


def test_folders_can_be_the_labels(gmil, survey):
    for name, label in pd.read_csv(survey / "labels.csv").to_numpy():
        folder = survey / "sorted" / ("positive" if label == "yes" else "negative")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(survey / "files" / name, folder)
    gmil("annotate", survey / "sorted", "--out", survey / "out.csv")
    assert pd.read_csv(survey / "out.csv").label.sum() == len(true_calls(survey))


def test_a_table_model_takes_its_own_columns_in_any_order_and_no_others(gmil, survey, tmp_path):
    table = tmp_path / "features.csv"
    model = tmp_path / "m.gmil"
    out = tmp_path / "out.csv"
    write_table(tmp_path)
    said = gmil(
        "annotate", table, "--labels", tmp_path / "labels.csv", "--out", out, "--model-out", model, "--window", 1
    )
    assert "--window is ignored" in said
    first = pd.read_csv(out)
    features = pd.read_csv(table)
    features.iloc[:, ::-1].to_csv(table, index=False)
    gmil("predict", model, table, "--out", out)
    np.testing.assert_array_equal(pd.read_csv(out).probability, first.probability)

    good = out.read_bytes()
    features.drop(columns="f1").to_csv(table, index=False)
    assert "no numeric column 'f1'" in gmil("predict", model, table, "--out", out, status=2)
    assert "other features" in gmil("predict", model, survey / "files", "--out", out, status=2)
    assert out.read_bytes() == good and [path.name for path in tmp_path.glob(".*")] == [".gmil-exports.json"]


def test_a_newer_or_damaged_model_is_refused(gmil, annotate, survey):
    model = survey / "model.gmil"
    bad = survey / "bad.gmil"
    annotate("--model-out", model)
    with zipfile.ZipFile(model) as original, zipfile.ZipFile(bad, "w") as newer:
        newer.writestr("gmil.json", json.dumps(json.loads(original.read("gmil.json")) | {"version": 99}))
    assert "newer gmil" in gmil("predict", bad, survey / "files", "--out", survey / "out.csv", status=2)
    content = model.read_bytes()
    for spoiled in (b"", content[:-50], content[:9000] + b"spoiled" + content[9007:]):
        bad.write_bytes(spoiled)
        assert "damaged" in gmil("predict", bad, survey / "files", "--out", survey / "out.csv", status=2)


@pytest.mark.slow
def test_all_field_files_load_or_are_skipped_with_a_cause(gmil, annotate, survey, real_data):
    annotate("--model-out", survey / "m.gmil")
    gmil("predict", survey / "m.gmil", real_data / "field", "--out", survey / "out.csv", "--report", survey / "r.csv")
    report = pd.read_csv(survey / "r.csv", index_col="file")
    assert len(report) == sum(path.suffix != ".txt" for path in (real_data / "field").rglob("*.*"))
    assert report.reason[report.status == "skipped"].to_dict() == {"empty_2c.wav": "It has a header but no sound."}
    assert pd.read_csv(survey / "out.csv").file.nunique() == len(report) - 1


def test_sheets_merge_and_a_disagreement_is_reported(annotate, survey):
    lines = (survey / "labels.csv").read_text().splitlines()
    (survey / "labels.csv").write_text("\n".join([*lines[:9], "site0/rec08.wav,yes"]))
    (survey / "more.csv").write_text("\n".join(["file,Wren", *lines[9:]]))
    said = annotate("--labels", survey / "more.csv")
    table = pd.read_csv(survey / "out.csv")
    assert "rec08.wav: 'no' from more.csv is used, but labels.csv says 'yes'" in said
    assert marked(table) == true_calls(survey) and set(table.species) == {"Wren"}
    (survey / "labels.csv").write_text("\n".join(["file,Robin", *lines[1:9]]))
    assert "different things" in annotate("--labels", survey / "more.csv", status=2)


def test_the_cache_stays_within_its_limit_and_the_result_is_the_same(annotate, survey, monkeypatch):
    def cached():
        return sum(path.stat().st_size for path in (survey.parent / "home").rglob("*.npz"))

    annotate()
    first = (survey / "out.csv").read_bytes()
    limit = cached() // 2
    monkeypatch.setenv("GMIL_CACHE_GB", str(limit / 1e9))
    for _ in range(2):
        annotate()
        assert 0 < cached() <= limit and (survey / "out.csv").read_bytes() == first
    monkeypatch.setenv("GMIL_CACHE_GB", "lots")
    assert "number of gigabytes" in annotate(status=2)
