import shutil

import crowsetta
import guano
import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core.exports.folders.clips import class_folder
from gmil_core.formats.manifest import write_owned
from tests.support.sounds import write_sound


@pytest.fixture
def annotate(gmil, survey):
    def run(*options, status=0):
        return gmil(
            "annotate",
            survey / "files",
            "--labels",
            survey / "labels.csv",
            "--out",
            survey / "out.csv",
            *options,
            status=status,
        )

    return run


def test_events_and_crowsetta_reads_raven_and_audacity_back(annotate, survey):
    write_sound(survey / "files/new/a.wav", calls=[1, 2, 5], seed=50)
    write_sound(survey / "files/new/a.flac", seed=51)
    (survey / "labels.csv").write_text((survey / "labels.csv").read_text().replace("label", "Wren"))
    annotate("--events", survey / "events.csv", "--raven", survey / "raven", "--audacity", survey / "audacity")
    events = pd.read_csv(survey / "events.csv")
    own = events[events.file == "new/a.wav"]
    expected = list(own[["start_s", "end_s", "low_hz", "high_hz", "species"]].itertuples(index=False, name=None))
    assert events.low_hz.between(3700, 4600).all() and events.high_hz.between(6400, 7400).all()  # a sweep of 4-7 kHz
    assert events[events.file == "new/a.wav"][["start_s", "end_s", "segments"]].to_numpy().tolist() == [
        [0.5, 1.5, 2],
        [2.5, 3, 1],
    ]
    raven = crowsetta.formats.bbox.Raven.from_file(survey / "raven/new/a.wav.Table.1.selections.txt")
    audacity = crowsetta.formats.bbox.AudBBox.from_file(survey / "audacity/new/a.wav.labels.txt")
    for table in (raven, audacity):
        assert [(b.onset, b.offset, b.low_freq, b.high_freq, b.label) for b in table.to_bbox()] == expected
    assert (
        len(list((survey / "raven").rglob("*.txt"))) == 18
        and (survey / "raven/site0/rec00.Table.1.selections.txt").exists()
    )


def test_one_row_per_file_with_its_count_and_no_unmeasured_interval(annotate, survey):
    annotate("--files", survey / "files.csv", "--methods", survey / "methods.txt", "--seed", 7, "--channel", 1)
    files = pd.read_csv(survey / "files.csv", index_col="file")
    counts = pd.read_csv(survey / "truth.csv").file.value_counts().reindex(files.index, fill_value=0)
    assert files[["count_low", "count_high"]].isna().all(axis=None) and (files.expected_count - counts).abs().max() < 1
    assert (
        ((files.p_present > 0.5) == (counts > 0)).all()
        and set(files.site) == {"site0", "site1"}
        and set(files.channel) == {1}
    )
    assert all(
        words in (survey / "methods.txt").read_text()
        for words in ("0.5 s windows", "seed 7", "(AUC 1.00", "channel 1", "numpy")
    )


def test_detections_tell_none_found_from_no_usable_recording(gmil, annotate, survey):
    annotate("--model-out", survey / "m.gmil")
    season = survey / "season"
    write_sound(season / "north/20260501_050000.WAV", calls=[2], seed=60)
    write_sound(season / "north/24E1443_20260501_060000.WAV", seed=61)
    write_sound(season / "north/20260502_050000.WAV", seed=62)
    (season / "north/20260503_050000.WAV").touch()
    write_sound(season / "POND_20260502_050000.wav", calls=[3], seed=63)
    (season / "FLOODED_20260502_050000.wav").touch()
    write_sound(season / "undated.wav", seed=64)
    tagged = guano.GuanoFile(str(write_sound(season / "tagged.wav", seed=65)))
    tagged["GUANO|Version"] = "1.0"
    tagged["Site Name"] = "=barn"
    tagged["Timestamp"] = pd.Timestamp("2026-05-03 21:00").to_pydatetime()
    tagged.write(make_backup=False)
    outputs = ("--out", survey / "out.csv", "--detections", survey / "d.csv", "--rule", "any")
    said = gmil("predict", survey / "m.gmil", season, *outputs)
    assert "want of a date: 'undated.wav'" in said and "usable file: the site 'FLOODED'" in said
    assert (survey / "d.csv").read_text().splitlines() == [
        "site,2026-05-01,2026-05-02,2026-05-03",
        "'=barn,NA,NA,0",
        "POND,NA,1,NA",
        "north,1,0,NA",
    ]


def test_the_sheet_gives_site_and_date_and_an_ambiguous_date_is_refused(annotate, survey):
    labels = pd.read_csv(survey / "labels.csv")
    labels.assign(wood=labels.label, date="2026-05-01").to_csv(survey / "labels.csv", index=False)
    annotate("--group", "wood", "--detections", survey / "d.csv", "--cutoff", 1, "--preset", "paper", "--penalty", 1e6)
    assert not pd.read_csv(survey / "out.csv").label.any()  # a yes is a detection all the same
    assert (survey / "d.csv").read_text() == "site,2026-05-01\nno,0\nyes,1\n"
    write_owned(survey / "out.csv", b"good")
    labels.assign(date="01/05/2026").to_csv(survey / "labels.csv", index=False)
    assert "year first" in annotate("--detections", survey / "d.csv", "--raven", survey / "raven", status=2)
    assert (survey / "out.csv").read_text() == "good" and not list(survey.glob("raven/*"))


def test_clips_make_a_birdnet_training_set(annotate, survey):
    annotate("--clips", survey / "clips")
    assert {path.name for path in (survey / "clips").glob("[!.]*")} == {"label_label", "background"}
    for folder, has_call in (("label_label", True), ("background", False)):
        clips = [soundfile.read(path) for path in (survey / "clips" / folder).iterdir()]
        assert len(clips) >= 8 and {(len(samples), rate) for samples, rate in clips} == {(144_000, 48_000)}
        for samples, _ in clips:
            power = np.abs(np.fft.rfft(samples)) ** 2
            assert (power[3 * 5000 : 3 * 6000].mean() > 3 * power[3 * 8000 : 3 * 9000].mean()) == has_call


@pytest.mark.parametrize(
    "dress", [str, lambda text: "Checked in May\n\n" + text.replace(",", ";").upper().replace(";1\n", ";Yes\n")]
)
@pytest.mark.slow
def test_a_verdict_wins_over_its_files_label_and_the_conflict_is_reported(annotate, survey, dress):
    (survey / "v.csv").write_text(dress("file,segment,verdict\nsite0/rec00.wav,3,1\nrec01,0,0\nrec02,0,\n"))
    assert "rec00.wav: Its checks contradict its label 'no'" in annotate(
        "--verdicts", survey / "v.csv", "--threshold", 1
    )
    checked = pd.read_csv(survey / "out.csv").dropna(subset="verdict")
    assert checked[["segment", "posterior", "label", "verdict"]].to_numpy().tolist() == [[3, 1, 1, 1], [0, 0, 0, 0]]
    first = (survey / "out.csv").rename(survey / "own.csv")
    annotate("--verdicts", first, "--threshold", 1)
    assert (survey / "out.csv").read_bytes() == first.read_bytes()
    assert "as they were cut" in annotate("--verdicts", first, "--window", 0.25, status=2)


@pytest.mark.parametrize("rows", ["", "rec00,1,\n"])
def test_a_verdict_file_with_no_verdict_says_so(gmil, survey, rows):
    (survey / "v.csv").write_text(f"file,segment,verdict\n{rows}")
    said = gmil("annotate", survey / "files", "--verdicts", survey / "v.csv", "--out", survey / "out.csv", status=2)
    assert "v.csv has no verdicts" in said


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("rec00,8,1", "has 8 segments"),
        ("rec00,1,2", "not a verdict"),
        ("lost,1,1", "no file 'lost'"),
        ("rec00,1,1\nrec00,1,0", "disagree"),
    ],
)
def test_bad_verdicts_are_explained(annotate, survey, row, words):
    (survey / "v.csv").write_text(f"file,segment,verdict\n{row}\n")
    assert words in annotate("--verdicts", survey / "v.csv", status=2)


def test_exporting_again_replaces_only_this_species_own_files(annotate, survey):
    def contents():
        return {path: path.read_bytes() for path in (survey / "to").rglob("*.*") if not path.name.startswith(".")}

    folders = ("--raven", survey / "to/raven", "--clips", survey / "to/clips")
    labels = pd.read_csv(survey / "labels.csv").rename(columns={"label": "Wren"})
    labels.assign(Robin=labels.Wren).to_csv(survey / "labels.csv", index=False)
    annotate("--target", "Wren", *folders)
    (survey / "to/clips/background/mine.wav").write_text("mine")
    wren = contents()
    assert "rec00.Robin.Table" in annotate("--target", "Robin", *folders)
    assert wren.items() < contents().items() and list((survey / "to/clips/Robin_Robin").iterdir())
    shutil.rmtree(survey / "files/site1")
    annotate("--target", "Robin", *folders)
    robin = [path.as_posix() for path in contents().keys() - wren.keys()]
    assert wren.items() < contents().items() and not any("site1" in name for name in robin)


@pytest.mark.parametrize(
    ("target", "folder"),
    [
        ("Cettia cetti_Cetti's Warbler", "Cettia cetti_Cetti's Warbler"),
        ("Cetti's Warbler (Cettia cetti)", "Cettia cetti_Cetti's Warbler"),
        ("Strix aluco (Tawny Owl)", "Strix aluco_Tawny Owl"),
        ("Tawny owl (Strix aluco)", "Strix aluco_Tawny owl"),
        ("tawny_owl", "tawny owl_tawny owl"),
        ("Noise", "Noise_Noise"),
        ("-owl, young/old", "owl young old_owl young old"),
        ("..", "target_target"),
    ],
)
def test_clips_are_in_a_folder_that_birdnet_takes_for_one_class(target, folder):
    assert class_folder(target) == folder
