"""What the command line says before it trains, and the sites and clock times that it writes."""

import os
from pathlib import Path

import pandas as pd
import pytest
import soundfile

from gmil_core.formats.manifest import write_owned
from tests.support.sounds import RATE, add_chunk, leave_out_silence, sound, write_audiomoth, write_sound

QUICK = ["--preset", "paper", "--case", "3", "--threshold", "1"]


@pytest.mark.slow
def test_everything_is_accounted_for_before_training_and_events_have_their_clock_time(survey, gmil):
    files = survey / "files"
    (files / "day2.zip").write_bytes(b"PK")
    (files / "east").symlink_to(survey)
    (files / "site0/broken.wav").touch()
    write_sound(files / "site0/R_19700101_000500.wav", seed=50, seconds=1)
    moth = write_audiomoth(files / "site1/053000T.WAV", "05:30:00 03/05/2026 (UTC)", sound(calls=[1, 5], seed=51))
    leave_out_silence(moth, 1.5, blocks=1 + 60 * RATE // 256)
    soundfile.write(slowed := files / "site0/slow.wav", sound(calls=[2], seed=52), RATE // 2)
    add_chunk(slowed, b"guan", b"GUANO|Version:1.0\nTE:2\nTimestamp:2026-05-04T21:00:00")
    (survey / "sites.csv").write_text("site,utc_offset\nsite1,-4\n")
    outputs = [word for name in ("out", "events", "files", "report") for word in (f"--{name}", survey / f"{name}.csv")]
    options = ["--labels", survey / "labels.csv", "--metadata", survey / "sites.csv", "--raven", survey / "raven"]
    before = gmil("annotate", files, *options, *outputs, *QUICK).partition("Learned:")[0]
    for words in ("day2.zip", "east", "broken.wav", "never set", "Sites: 2", "3 May 2026 to 4"):
        assert words in before
    statuses = pd.read_csv(survey / "report.csv").set_index("file").status
    assert set(statuses.index[statuses == "skipped"]) == {"day2.zip", "east", "site0/broken.wav"}
    events = pd.read_csv(survey / "events.csv").dropna()
    assert list(events.columns[-3:]) == ["species", "site", "datetime"]
    assert events[["site", "start_s", "datetime"]].values.tolist() == [
        ["site0", 1.0, "2026-05-04T21:00:01.000"],
        ["site1", 0.5, "2026-05-03T01:30:00.500-04:00"],
        ["site1", 62.5, "2026-05-03T01:31:02.500-04:00"],
    ]
    table = pd.read_csv(survey / "files.csv").set_index("file")
    assert table.loc["site1/053000T.WAV", ["time", "utc_offset"]].tolist() == ["2026-05-03 01:30:00", -4]
    raven = pd.read_csv(survey / "raven/site0/slow.Table.1.selections.txt", sep="\t")
    assert raven[["Begin Time (s)", "High Freq (Hz)"]].values.tolist() == [[2.0, pytest.approx(7000 / 2, abs=200)]]


@pytest.mark.parametrize("opened", ["before the run", "during the run"])
def test_an_output_that_excel_holds_changes_no_output(survey, gmil, monkeypatch, opened):
    """Windows is simulated: it refuses to open such a file for writing."""
    for name in ("out.csv", "files.csv"):
        write_owned(survey / name, b"good")
    really_open = Path.open

    def refusing(path, mode="r", *rest, **options):
        is_held = opened == "before the run" or (Path(os.environ["GMIL_HOME"]) / "cache").exists()
        if path == survey / "out.csv" and mode == "r+b" and is_held:
            raise PermissionError(13, "Permission denied")
        return really_open(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", refusing)
    outputs = ["--out", survey / "out.csv", "--files", survey / "files.csv", "--segments", "syllables"]
    said = gmil("annotate", survey / "files", "--labels", survey / "labels.csv", *outputs, *QUICK, status=2)
    assert "Excel" in said and ("Learned" in said) == (opened == "during the run")
    assert (survey / "out.csv").read_text() == (survey / "files.csv").read_text() == "good"


def test_each_sheet_settles_its_own_order_of_day_and_month(survey, gmil):
    labels = pd.read_csv(survey / "labels.csv")
    labels[:2].assign(date=["13/05/2026", "02/06/2026"]).to_csv(survey / "a.csv", index=False)
    labels[2:4].assign(date=["05/14/2026", "03/06/2026"]).to_csv(survey / "b.csv", index=False)
    sheets = ["--labels", survey / "a.csv", "--labels", survey / "b.csv"]
    said = gmil("annotate", survey / "files", *sheets, "--out", survey / "out.csv", "--segments", "syllables", *QUICK)
    assert "Dates: 6 Mar 2026 to 2 Jun 2026, from a sheet." in said


def test_compare_holds_out_the_sites_that_a_metadata_sheet_gives(survey, gmil):
    rows = "".join(f"rec{number:02},plot{number // 4}\n" for number in range(16))
    (survey / "sites.csv").write_text(f"file,site\n{rows}")
    given = ["--labels", survey / "labels.csv", "--metadata", survey / "sites.csv", "--out", survey / "out.csv"]
    said = gmil("compare", survey / "files", *given, "--only", "ORLR", "--folds", 4)
    assert "Sites: 4 ('plot0'" in said and "held out whole sites" in said
    assert pd.read_csv(survey / "out.csv").fold.nunique() == 4  # its folders are only two
