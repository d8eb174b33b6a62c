"""Simulated camera traps, with tables written after Camtrap DP's and MegaDetector's specifications."""

import json
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

from gmil_core.labels.identity import FileIndex
from gmil_core.labels.labelling import derive
from gmil_core.labels.ledger import Ledger
from gmil_core.labels.statements import GivenSheet, SheetReading

FOX = "Vulpes vulpes"
MEDIA = "mediaID,deploymentID,timestamp,filePath,fileMediatype"
OBSERVATIONS = "deploymentID,mediaID,eventStart,eventEnd,observationType,scientificName,classificationMethod"
START = datetime(2026, 5, 3, 5)
CUT = ("--segments", "grid", "--pieces", 48)


def write_frame(path, time, fox_at=None, seed=0):
    pixels = np.random.default_rng(seed).normal((70, 110, 60), 8, (48, 64, 3))
    if fox_at is not None:
        pixels[24:32, 16 * fox_at + 8 : 16 * fox_at + 16] += (130, 0, -20)
    (exif := Image.Exif()).get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{time:%Y:%m:%d %H:%M:%S}"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, exif=exif, quality=95)


def labelled(*observations, with_media=True):
    """Five frames a minute apart, the last from another camera. The media's clock is two hours ahead of UTC."""
    media = [f"m{n},{'b' if n == 4 else 'a'},2026-05-03T07:0{n}:00+02:00,{n}.jpg,image/jpeg" for n in range(5)]
    ledger = Ledger()
    for lines, target in (([MEDIA, *media], None), ([OBSERVATIONS, *observations], FOX))[not with_media :]:
        sheet = GivenSheet(title="a.csv", content="\n".join(lines).encode())
        ledger = ledger.adding(sheet, SheetReading(species=0, sheet=ledger.next_id, target=target, by_content=True))
    (said := derive(ledger, 0, FileIndex({f"{n}.jpg": "" for n in range(5)}))).check()
    return [label.text if (label := said.labels.get(f"{n}.jpg")) else "" for n in range(5)]


def event(first, last, kind="animal", name=FOX, by="human"):
    return f"a,,2026-05-03T05:0{first}:00Z,2026-05-03T05:0{last}:00Z,{kind},{name},{by}"


YES = "yes (event)"
NO = "no (event)"


@pytest.mark.parametrize(
    ("observations", "expected"),
    [
        ([event(0, 1), event(2, 4, "blank", "")], [YES, YES, NO, NO, ""]),
        ([event(0, 1, name="Sus scrofa"), event(0, 1), event(2, 3, name="Sus scrofa")], [YES, YES, NO, NO, ""]),
        ([event(0, 0), event(1, 3, name="Sus scrofa"), event(2, 3, name="")], ["yes", NO, "", "", ""]),
        ([event(0, 1), event(2, 3, by="machine")], [YES, YES, "", "", ""]),
        ([event(0, 2), "a,m0,,,blank,,human"], ["no", YES, YES, "", ""]),
        ([event(0, 2), f"a,m1,,,animal,{FOX},human"], ["", "yes", "", "", ""]),
    ],
    ids=["yes and blank", "two species", "an unnamed animal", "a guess", "a frame's own no", "a frame's own yes"],
)
def test_an_events_label_goes_to_its_cameras_frames_in_its_time(observations, expected):
    assert labelled(*observations) == expected


def test_events_that_cannot_be_placed_are_refused():
    with pytest.raises(ValueError, match=r"media\.csv"):
        labelled(event(0, 1), with_media=False)
    with pytest.raises(ValueError, match="row 3, has no mediaID"):
        labelled(event(0, 1), event(3, 2))


@pytest.mark.slow
def test_a_fox_in_one_frame_of_its_event_is_marked_there_alone(gmil, tmp_path):
    media = [MEDIA]
    observations = [OBSERVATIONS]
    holds = {}
    for number in range(16):
        camera = "ab"[number // 8]
        times = [START + timedelta(hours=number % 8, seconds=2 * frame) for frame in range(4)]
        for frame, time in enumerate(times):
            name = f"{camera}/{frame}_{number:02d}.jpg"  # an event's frames do not follow one another by name
            holds[name] = number % 2 == 1 and frame == number % 3
            write_frame(tmp_path / "files" / name, time, number % 4 if holds[name] else None, len(holds))
            media.append(f"m{len(holds)},{camera},{time.isoformat()}Z,media/{name},image/jpeg")
        seen = f"animal,{FOX}" if number % 2 else "blank,"
        observations.append(f"{camera},,{times[0].isoformat()}Z,{times[-1].isoformat()}Z,{seen},human")
    sheets = []
    for title, lines in (("observations.csv", observations), ("media.csv", media)):
        (tmp_path / title).write_text("\n".join(lines))
        sheets += ["--labels", tmp_path / title]
    outputs = ("--out", tmp_path / "o.csv", "--camera-events", tmp_path / "e.csv")
    said = gmil("annotate", tmp_path / "files", *sheets, "--target", FOX, *CUT, *outputs)
    assert "16 whole events" in said and "Learned: yes" in said and "doubted" not in said
    marks = pd.read_csv(tmp_path / "o.csv").groupby("file").label.sum()
    assert (marks > 0).to_dict() == holds and marks.max() <= 4
    events = pd.read_csv(tmp_path / "e.csv")
    assert events.frames.tolist() == [4] * 16 and events.detected.tolist() == [0, 1] * 8
    assert events.best_file[1::2].tolist() == [name for name in holds if holds[name]]
    assert (events.start[0], events.end[0]) == ("2026-05-03T05:00:00", "2026-05-03T05:00:06")


def test_megadetectors_animals_are_candidates_and_each_events_best_comes_first(gmil, tmp_path):
    for number, seconds in enumerate((0, 100, 500, 900)):
        write_frame(tmp_path / f"files/cam/{number}.jpg", START + timedelta(seconds=seconds), int(number < 3) or None)

    def found(confidence, category="1", **more):
        return {"category": category, "conf": confidence, "bbox": [0.375, 0.5, 0.125, 1 / 6], **more}

    images = [
        {"file": "cam\\0.jpg", "detections": [found(0.9)]},
        {"file": "cam/1.jpg", "detections": [found(0.8), found(0.99, "2")], "failure": None},
        {"file": "cam/2.jpg", "detections": [found(0.5, classifications=[["0", 0.7], ["1", 0.2]])]},
        {"file": "cam/3.jpg", "detections": [found(0.25)]},
        {"file": "cam/4.jpg", "failure": "Failure image access"},
    ]
    results = {
        "info": {"format_version": "1.4", "detector_metadata": {"typical_detection_threshold": 0.3}},
        "detection_categories": {"1": "animal", "2": "person", "3": "vehicle"},
        "classification_categories": {"0": "fox", "1": "elk"},
        "images": images,
    }
    (path := tmp_path / "md.json").write_text(json.dumps(results))
    said = gmil("find", tmp_path / "files", "--candidates", path, "--target", "fox", "--out", tmp_path / "c.csv")
    table = pd.read_csv(tmp_path / "c.csv")
    assert table.file.tolist() == ["cam/0.jpg", "cam/2.jpg", "cam/1.jpg"] and table.event.tolist() == [1, 2, 1]
    assert set(zip(table.x, table.y, table.species, strict=True)) == {(28, 28, "fox")} and "'cam/4.jpg'" in said
    table.assign(verdict=[1, 1, None]).to_csv(tmp_path / "c.csv", index=False)
    gmil("annotate", tmp_path / "files", "--verdicts", tmp_path / "c.csv", *CUT, "--out", tmp_path / "o.csv")
    assert pd.read_csv(tmp_path / "o.csv").query("label == 1").file.tolist() == [f"cam/{n}.jpg" for n in range(3)]
    assert "no labels" in gmil("annotate", tmp_path / "files", "--labels", path, "--out", tmp_path / "o.csv", status=2)
    path.write_text('{"images": [{"file": 3}]}')
    assert "images[0].file" in gmil(
        "find", tmp_path / "files", "--candidates", path, "--out", tmp_path / "d.csv", status=2
    )
