"""The loop of checks on the command line, on simulated files."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gmil_core.pipeline import predict
from tests.support.sounds import marked, true_calls, write_sound


def answered(path, survey):
    truth = pd.read_csv(survey / "truth.csv")
    table = pd.read_csv(path)
    table["verdict"] = [
        int(((truth.file == row.file) & (truth.start_s < row.end_s) & (truth.end_s > row.start_s)).any())
        for row in table.itertuples()
    ]
    table.to_csv(path, index=False)
    return table


@pytest.fixture
def annotate(gmil, survey):
    def run(*options, status=0):
        places = ("--labels", survey / "labels.csv", "--out", survey / "out.csv")
        return gmil("annotate", survey / "files", *places, *options, status=status)

    return run


def test_checks_alone_train_and_no_place_is_asked_twice(gmil, survey):
    calls = pd.read_csv(survey / "truth.csv")[["file", "start_s", "end_s"]].head(6).assign(verdict=1)
    empty = pd.read_csv(survey / "labels.csv").query("label == 'no'").assign(start_s=0, end_s=3, verdict=0)
    pd.concat([calls, empty.drop(columns="label")]).to_csv(survey / "round0.csv", index=False)
    given = []
    asked = []
    for turn in (1, 2):
        given += ["--verdicts", survey / f"round{turn - 1}.csv"]
        path = survey / f"round{turn}.csv"
        gmil("annotate", survey / "files", *given, "--out", survey / "out.csv", "--to-check", path, "--checks", 10)
        blank = pd.read_csv(path)
        assert list(blank) == ["file", "start_s", "end_s", "species", "verdict"] and blank.verdict.isna().all()
        assert 0 < len(blank) <= 10 and (blank.end_s - blank.start_s).between(0.1, 3).all()
        asked.append(answered(path, survey))
    assert not pd.concat(asked).duplicated(["file", "start_s", "end_s"]).any()
    assert len(marked(pd.read_csv(survey / "out.csv")) ^ true_calls(survey)) <= 3


@pytest.mark.parametrize("cut", [("--window", 4), ("--segments", "syllables")])
def test_long_windows_and_syllables_get_legal_stretches(annotate, survey, cut):
    annotate(*cut, "--to-check", survey / "a.csv", "--checks", 5)
    first = answered(survey / "a.csv", survey)
    assert len(first) == 5 and (first.end_s - first.start_s).between(0.01, 3).all() and first.end_s.max() <= 4
    annotate(*cut, "--verdicts", survey / "a.csv", "--to-check", survey / "b.csv")
    assert first.merge(pd.read_csv(survey / "b.csv"), on=["file", "start_s", "end_s"]).empty


def test_a_sample_is_the_same_in_parts_and_its_answers_move_no_other_score(gmil, annotate, survey, monkeypatch):
    measure = ("--checks-for", "measure", "--checks", 40, "--to-check")
    annotate(*measure, survey / "a.csv", "--model-out", survey / "model.gmil")
    before = pd.read_csv(survey / "out.csv")
    monkeypatch.setattr(predict, "ROWS_IN_A_PART", 20)
    annotate(*measure, survey / "b.csv")
    assert (survey / "a.csv").read_bytes() == (survey / "b.csv").read_bytes()
    sample = pd.read_csv(survey / "a.csv")
    assert len(sample) == 40 and (sample.chance.str.removeprefix("1 in ").astype(float) >= 1).all()
    sample.assign(verdict=[1] * 30 + [None] * 10).to_csv(survey / "a.csv", index=False)
    annotate("--verdicts", survey / "a.csv", "--model-out", survey / "again.gmil")
    after = pd.read_csv(survey / "out.csv")
    checked = after.verdict.notna()
    assert checked.sum() == 30 and (after[checked][["posterior", "label"]] == 1).all(axis=None)
    assert after.posterior[~checked].equals(before.posterior[~checked]) and after.probability.equals(before.probability)
    given = ("--out", survey / "new.csv", "--verdicts", survey / "a.csv")
    gmil("predict", survey / "model.gmil", survey / "files", *given, *measure, survey / "b.csv")
    assert sample.head(30).merge(pd.read_csv(survey / "b.csv"), on=["file", "start_s"]).empty


def test_a_table_with_verdicts_is_never_replaced_and_a_blank_one_changes_nothing(annotate, survey):
    path = survey / "round.csv"
    annotate("--to-check", path)
    first = (survey / "out.csv").read_bytes()
    annotate("--to-check", path)
    (survey / "none.csv").write_text(path.read_text().splitlines()[0])
    annotate("--verdicts", path, "--verdicts", survey / "none.csv")
    assert (survey / "out.csv").read_bytes() == first
    answered(path, survey).to_csv(path, sep=";", index=False, encoding="utf-16")
    filled = path.read_bytes()
    assert "has been edited since" in annotate("--to-check", path, status=2) and path.read_bytes() == filled


def test_all_bad_rows_are_listed_at_once_before_any_file_is_cut(annotate, survey):
    rows = "lost.wav,0,1,1|rec00,0,1,maybe|rec01,0,1,1|rec02,50,51,0|rec03,2,1,0|lost.wav,1,2,0|gone.wav,0,1,"
    (survey / "a.csv").write_text("\n".join(["file,start_s,end_s,verdict", *rows.split("|")]))
    (survey / "b.csv").write_text("file,segment,verdict\nrec00,two,1\n")
    said = annotate("--verdicts", survey / "a.csv", "--verdicts", survey / "b.csv", status=2)
    assert [line.strip().split(". ")[0] for line in said.split("gmil: ")[1].splitlines()] == [
        "6 rows of checks cannot be used.",
        "a.csv, rows 2, 7: there is no file 'lost.wav'",
        "a.csv, row 3: 'maybe' is not a verdict",
        "a.csv, row 5: 50 to 51 s is outside 'site1/rec02.wav', which lasts 4.00 s",
        "a.csv, row 6: start_s and end_s must be seconds, the smaller first",
        "b.csv, row 2: 'two' is not a segment's number",
    ]
    assert not list((survey.parent / "home").rglob("*.npz"))


@pytest.mark.parametrize("purpose", ["teach", "measure"])
@pytest.mark.slow
def test_a_photos_check_is_a_pixel_whose_answer_sets_the_mask_there(gmil, tmp_path, purpose):
    rng = np.random.default_rng(0)
    for number in range(8):
        pixels = rng.integers(60, 110, (500, 700, 3), np.uint8)
        pixels[100 : 100 + 200 * (number % 2), 200:500, 0] = 230
        (folder := tmp_path / "photos" / ("positive" if number % 2 else "negative")).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{number}.jpg")
    command = ("annotate", tmp_path / "photos", "--out", tmp_path / "out.csv", "--segments", "grid", "--pieces", 30)
    gmil(*command, "--to-check", tmp_path / "a.csv", "--checks", 8, "--checks-for", purpose)
    asked = pd.read_csv(tmp_path / "a.csv").assign(verdict=[1, 0] * 4)
    assert list(asked)[:5] == ["file", "x", "y", "species", "verdict"]
    asked.to_csv(tmp_path / "a.csv", index=False)
    gmil(*command, "--verdicts", tmp_path / "a.csv", "--masks", tmp_path / "masks")
    masks = [Image.open(tmp_path / f"masks/{row.file}.png").getpixel((row.x, row.y)) for row in asked.itertuples()]
    assert masks == [255, 0] * 4
    asked.assign(x=700).to_csv(tmp_path / "a.csv", index=False)
    assert gmil(*command, "--verdicts", tmp_path / "a.csv", status=2).count("which is 700 by 500 pixels") >= 4


@pytest.mark.parametrize("purpose", ["teach", "measure"])
def test_species_share_the_checks_of_a_feature_table(gmil, tmp_path, purpose):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(240, 2)), columns=["a", "b"]).assign(bag=np.repeat(np.arange(40), 6))
    rows.to_csv(tmp_path / "rows.csv", index=False)
    labels = (rows.groupby("bag").max() > 1.2).astype(int).set_axis(["Wren", "Robin"], axis=1)
    labels.rename_axis("file").to_csv(tmp_path / "labels.csv")
    command = ("annotate", tmp_path / "rows.csv", "--labels", tmp_path / "labels.csv", "--all-targets")
    command += ("--out", tmp_path / "out.csv")
    gmil(*command, "--to-check", tmp_path / "a.csv", "--checks", 7, "--checks-for", purpose)
    asked = pd.read_csv(tmp_path / "a.csv").assign(verdict=1)
    assert list(asked)[:4] == ["file", "segment", "species", "verdict"]
    assert asked.species.tolist() == ["Wren", "Robin"] * 3 + ["Wren"]
    asked.to_csv(tmp_path / "a.csv", index=False)
    gmil(*command, "--verdicts", tmp_path / "a.csv")
    checked = pd.read_csv(tmp_path / "out.csv").dropna(subset="verdict")
    assert len(checked) == len(checked.merge(asked, on=["file", "segment", "species"])) == 7


def test_accuracy_is_the_same_from_a_table_as_a_spreadsheet_saves_it(annotate, survey):
    path = survey / "sample.csv"
    annotate("--to-check", path, "--checks-for", "measure", "--checks", 60)
    table = answered(path, survey)
    assert "The marks were measured by checking 60" in annotate("--verdicts", path, "--accuracy", survey / "a.csv")
    stated = pd.read_csv(survey / "a.csv").set_index("measure")
    segments = pd.read_csv(survey / "out.csv")
    hits = len(marked(segments) & true_calls(survey))
    calls = len(true_calls(survey))
    truth = pd.Series({"precision": hits / segments.label.sum(), "recall": hits / calls, "amount": 100 * calls / 128})
    assert truth.between(stated.low[truth.index] - 1e-3, stated.high[truth.index] + 1e-3).all()
    table = table.assign(verdict=table.verdict.map({1: "Yes", 0: "no"}), end_s=table.end_s.map("0:{:04.1f}".format))
    table = table.assign(start_s=table.start_s.map("{:g} s".format)).sort_values("file").rename(columns=str.upper)
    path.write_text("Checked in May\n\n" + table.to_csv(sep=";", index=False).upper())
    annotate("--verdicts", path, "--accuracy", survey / "b.csv")
    assert (survey / "a.csv").read_bytes() == (survey / "b.csv").read_bytes()
    write_sound(survey / "files/later.wav", seed=77)
    assert "files have been added" in annotate("--verdicts", path, "--accuracy", survey / "b.csv")
    assert pd.read_csv(survey / "b.csv").estimate.isna().all()
