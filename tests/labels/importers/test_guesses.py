"""A program's guess is never a label, and the labels that files carry are read."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from gmil_core.labels.given_files import sheets_from
from gmil_core.media.sources.source import Source
from tests.support.sounds import add_chunk, write_sound

QUICK = ["--preset", "paper", "--case", "3", "--threshold", "1"]
KALEIDOSCOPE = "FOLDER,IN FILE,OFFSET,DURATION,{}\nsite0,rec01.wav,0,3,{}\n"
GUESSES = {
    "birdnet": "input,start_time,end_time,species_name,confidence\n"
    "rec01.wav,00:00:00.00,00:00:03.00,Strix aluco_Owl,0.5\n",
    "analyzer": KALEIDOSCOPE.format("TOP1MATCH,TOP1DIST", "Owl,0.5"),
    "auto": KALEIDOSCOPE.format("AUTO ID*,MATCH RATIO", "Owl,0.5"),
    "unchecked": KALEIDOSCOPE.format("AUTO ID*,MATCH RATIO,MANUAL ID", "Owl,0.5,"),
}


@pytest.mark.parametrize("text", GUESSES.values(), ids=GUESSES)
def test_guesses_about_recordings_are_candidates(gmil, survey, text):
    (table := survey / "guesses.csv").write_text(text)
    out = ("--out", survey / "out.csv")
    assert "candidates" in gmil("annotate", survey / "files", "--labels", table, "--target", "Owl", *out, status=2)
    gmil("find", survey / "files", "--candidates", table, *out)
    assert pd.read_csv(out[1]).iloc[:, :4].to_numpy().tolist() == [["site0/rec01.wav", 0, 3, "Owl"]]


def write_photos(folder):
    folder.mkdir()
    for seed, name in enumerate("abcd"):
        Image.fromarray(np.random.default_rng(seed).integers(0, 255, (30, 40, 3), np.uint8)).save(
            folder / f"{name}.png"
        )
    return folder


@pytest.mark.parametrize(
    ("sheets", "candidate"),
    [
        (
            ["Name,Row,Column,Label,Annotator\na.png,2,3,SC,robot\nb.png,2,3,SC,diver\nc.png,2,3,MA,diver\n"],
            ["a.png", 3, 2, "SC"],
        ),
        (
            [
                "mediaID,deploymentID,filePath,fileName,fileMediatype\n"
                + "".join(f"m{name},d1,https://example.org/{name}1,{name}.png,image/png\n" for name in "abcd"),
                "mediaID,observationType,scientificName,classificationMethod\n"
                "ma,animal,SC,machine\nmb,animal,SC,human\nmc,blank,,human\n",
            ],
            ["a.png", "SC"],
        ),
    ],
    ids=["CoralNet", "Camtrap DP"],
)
def test_guesses_about_photos_are_candidates(gmil, tmp_path, sheets, candidate):
    photos = write_photos(tmp_path / "files")
    paths = [tmp_path / f"{number}.csv" for number in range(len(sheets))]
    for path, text in zip(paths, sheets, strict=True):
        path.write_text(text)
    outputs = ("--out", tmp_path / "o.csv", "--presence", tmp_path / "p.csv", "--segments", "grid", "--pieces", 4)
    gmil("annotate", photos, *(word for path in paths for word in ("--labels", path)), "--target", "SC", *outputs)
    presence = pd.read_csv(tmp_path / "p.csv")
    assert presence.confirmed.tolist() == [1] and presence.site[0] in ("d1", "unknown site")
    gmil("find", photos, "--candidates", *paths, "--out", tmp_path / "c.csv")
    assert pd.read_csv(tmp_path / "c.csv").iloc[:, :-1].to_numpy().tolist() == [candidate]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_coralnets_points_turn_with_their_photo(tmp_path, orientation):
    (stored := Image.new("L", (40, 30))).putpixel((5, 8), 255)
    (exif := Image.Exif())[274] = orientation
    stored.save(path := tmp_path / "a.png", exif=exif)
    (sheet,) = sheets_from([("p.csv", b"Name,Row,Column,Label\na.png,8,5,SC\n")], Source("", {"a.png": path}))
    _, row, column, _ = sheet.content.decode().splitlines()[1].split(",")
    assert ImageOps.exif_transpose(Image.open(path)).getpixel((int(column), int(row))) == 255


def test_reviewed_clips_label_their_own_species_and_name_no_site(gmil, tmp_path):
    for seed, folder in enumerate(["Owl/Positive", "Owl/Negative", "Wren/Positive", "Wren/Negative"]):
        clip = f"files/{folder}/0.91_{seed}_R1_20260503_053000_3.0s_6.0s.wav"
        write_sound(tmp_path / clip, seed=seed, calls=[1] * (seed % 2 == 0))
    outputs = ("--out", tmp_path / "o.csv", "--files", tmp_path / "f.csv")
    gmil("annotate", tmp_path / "files", "--target", "Owl", *outputs, *QUICK)
    files = pd.read_csv(tmp_path / "f.csv", keep_default_na=False)
    assert files.file_label.tolist() == ["no", "yes", "", ""] and set(files.site) == {"R1"}


def test_guanos_manual_id_is_a_label_and_its_guess_is_neither_label_nor_site(gmil, tmp_path):
    for seed, (guess, manual) in enumerate([("PIPPYG", "MYODAU"), ("MYODAU", "PIPPYG"), ("MYODAU", "")]):
        path = write_sound(tmp_path / f"files/{guess}_2026050{seed + 1}_210000.wav", seed=seed)
        add_chunk(path, b"guan", f"Serial: E2\nSpecies Auto ID: {guess}\nSpecies Manual ID: {manual}".encode())
    outputs = ("--out", tmp_path / "o.csv", "--files", tmp_path / "f.csv")
    gmil("annotate", tmp_path / "files", "--target", "MYODAU", *outputs, *QUICK)
    files = pd.read_csv(tmp_path / "f.csv", keep_default_na=False)
    assert files.file_label.tolist() == ["no", "", "yes"] and set(files.site) == {"E2"}
