"""Stretches and points, from a sheet to the marks."""

import numpy as np
import pandas as pd
import pytest

from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.local_labels import settle_places
from gmil_core.labels.text import parse_typed
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Segments
from tests.support.pictures import write_quadrats
from tests.support.sounds import marked, true_calls


def windows(length):
    boxes = np.array([(start, start + length, 250, 12_000) for start in np.arange(0, 4, length)])
    return Segments(AUDIO, ["a"], np.array([0, len(boxes)]), boxes, np.array([[4.0, 24_000]]))


def settled(said, length=0.5):
    """A letter for each segment: 0 and 1 are fixed, a dot is open, and others name a block."""
    within = {("a", place): parse_typed(text, None, "") for place, text in said.items()}
    local = settle_places(windows(length), within, no_verdicts(windows(length)))
    letters = [
        str(fixed) if fixed >= 0 else "." if block < 0 else chr(ord("a") + block)
        for fixed, block in zip(local.fixed, local.blocks.number, strict=True)
    ]
    return "".join(letters), local


@pytest.mark.parametrize(
    ("said", "length", "expected"),
    [
        ({(0.7, 1.6): "yes"}, 0.5, ".bbb...."),
        ({(0.7, 1.6): "yes"}, 2, "1."),
        ({(0.7, 2.0): "no"}, 0.5, "..00...."),
        ({(0, 1.2): "no", (1.2, 2.2): "no"}, 2, "0."),
        ({(0, 1): "no", (0.1, 1.1): "no"}, 2, ".."),
        ({(0, 2): "yes", (0, 1): "no"}, 0.5, "00cc...."),
        ({(0, 3): "yes", (1, 2): "yes"}, 0.5, "..cc...."),
        ({(0, 1.5): "yes", (1, 2): "yes", (3, 9): "yes"}, 0.5, "..cc..gg"),
    ],
)
def test_a_stretch_says_only_what_it_logically_must_of_any_cut(said, length, expected):
    assert settled(said, length)[0] == expected


def test_amounts_are_of_the_segments_within():
    _, local = settled({(0, 2): "50-75%", (2, 4): "2-3"})
    assert set(zip(local.blocks.low, local.blocks.high, strict=True)) == {(2, 3)}


@pytest.mark.parametrize(
    ("said", "words"), [({(5, 6): "yes"}, "lasts 4.00 s"), ({(1, 2): "yes", (0, 3): "no"}, "say no there")]
)
def test_a_label_that_cannot_hold_is_reported(said, words):
    letters, local = settled(said)
    assert words in local.problems["a"][0] and letters[2:4] == ".."


def test_a_file_ruled_out_from_end_to_end_is_a_no():
    segments = windows(0.5)
    assert as_labels(segments, {}, no_verdicts(segments), settled({(0, 4): "no"})[1]).negative.all()


@pytest.mark.parametrize("options", [(), ("--preset", "paper")])
def test_stretches_alone_train_and_hold_in_the_posterior(gmil, survey, options):
    heard = pd.read_csv(survey / "truth.csv").drop_duplicates("file")
    yes = heard.assign(label="yes", start_s=(heard.start_s - 0.5).clip(lower=0)).drop(columns="segment")
    no = pd.read_csv(survey / "labels.csv").query("label == 'no'").assign(start_s=0, end_s=4)
    pd.concat([yes, no]).to_csv(survey / "heard.csv", index=False)
    gmil("annotate", survey / "files", "--labels", survey / "heard.csv", "--out", survey / "out.csv", *options)
    table = pd.read_csv(survey / "out.csv")
    inside = table.merge(yes, on="file").query("end_s_x > start_s_y and start_s_x < end_s_y")
    assert marked(table) == true_calls(survey) and table.verdict.isna().all()
    assert (
        inside.groupby("file").posterior.sum().min() >= 1 - 1e-6 and not table.posterior[table.file.isin(no.file)].any()
    )


def test_a_point_fixes_its_segment(gmil, tmp_path):
    write_quadrats(tmp_path, 4)
    (tmp_path / "p.csv").write_text("file,label,x,y\nplot00,no,,\nplot01,yes,,\nplot03,yes,0,0\nplot03,no,119,89\n")
    gmil(
        "annotate",
        tmp_path / "files",
        "--labels",
        tmp_path / "p.csv",
        "--out",
        tmp_path / "o.csv",
        "--segments",
        "grid",
    )
    posterior = pd.read_csv(tmp_path / "o.csv").query("file == 'plot03.png'").posterior
    assert (posterior.iloc[0], posterior.iloc[-1]) == (1, 0)
