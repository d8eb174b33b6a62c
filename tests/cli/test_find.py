import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.support.sounds import marked, true_calls


@pytest.mark.slow
def test_one_call_finds_the_others_wherever_its_file_is(gmil, survey):
    calls = true_calls(survey)
    name, window = min(calls)
    out = survey / "out.csv"

    def find(like, at=(0.5 * window + 0.15, 0.5 * window + 0.35), status=0):
        return gmil("find", survey / "files", "--like", like, "--at", *at, "--out", out, "--jobs", 1, status=status)

    find(survey / "files" / name)
    table = pd.read_csv(out)
    assert list(table) == ["file", "segment", "start_s", "end_s", "low_hz", "high_hz", "similarity"]
    assert len(table) == 16 * 8 and table.similarity.is_monotonic_decreasing
    assert (table.file[0], table.segment[0]) == (name, window) and table.similarity.between(0, 1).all()
    assert marked(table[:10].assign(label=1)) <= calls
    find(shutil.copy(survey / "files" / name, survey / "elsewhere.wav"))
    pd.testing.assert_frame_equal(pd.read_csv(out), table)

    (survey / "files/empty.wav").touch()
    assert "lasts 4.00 s" in find(name, (9, 10), status=2)
    assert "not a stretch" in find(name, (2, 1), status=2)
    assert "no file lost.wav" in find("lost.wav", status=2)
    assert "not a recording" in find(survey / "labels.csv", status=2)
    assert "The file is empty" in find("empty.wav", status=2)
    assert "would overwrite" in find(out, status=2)
    pd.testing.assert_frame_equal(pd.read_csv(out), table)


def test_a_point_in_a_photo_finds_regions_of_its_colour(gmil, tmp_path):
    (tmp_path / "files").mkdir()
    for number, left in enumerate((0, 80, 160)):
        pixels = np.random.default_rng(number).normal((60, 140, 60), 8, (160, 240, 3))
        pixels[:, left : left + 80] += (150, -90, 0)
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / f"files/{left}.png")
    options = ("--like", "0.png", "--segments", "grid", "--pieces", 24, "--out", tmp_path / "out.csv", "--jobs", 1)
    gmil("find", tmp_path / "files", *options, "--at", 10, 150)
    best = pd.read_csv(tmp_path / "out.csv")[:12]
    assert best.x[0] <= 10 < best.x[0] + best.width[0] and best.y[0] <= 150 < best.y[0] + best.height[0]
    assert best.file.nunique() > 1
    assert (best.x + best.width / 2 - best.file.str.removesuffix(".png").astype(int)).between(0, 80).all()
    assert "240 by 160" in gmil("find", tmp_path / "files", *options, "--at", 10, 200, status=2)
