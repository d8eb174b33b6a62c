import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gmil_core import limits
from gmil_core.errors import UnusableFileError
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.photo.pictures import read_photo
from gmil_core.media.photo.regions import at_full_size, unpack_regions
from tests.support.pictures import write_quadrats


def corner_picture(size=(90, 60)):
    """Mid grey, with a bright top left corner."""
    picture = Image.new("L", size, 100)
    picture.paste(220, (0, 0, size[0] // 3, size[1] // 3))
    return picture


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        ("jpg", "RGB"),
        ("jpg", "CMYK"),
        ("jpg", "L"),
        ("png", "P"),
        ("png", "RGBA"),
        ("png", "LA"),
        ("png", "I;16"),
        ("tif", "I;16"),
        ("bmp", "RGB"),
        ("webp", "RGB"),
    ],
)
def test_every_format_and_mode_gives_the_same_picture(tmp_path, suffix, mode):
    grey = np.asarray(corner_picture())
    picture = Image.fromarray(grey.astype(np.uint16) * 257) if mode == "I;16" else corner_picture().convert(mode)
    picture.save(tmp_path / f"a.{suffix}")
    assert np.abs(read_photo(tmp_path / f"a.{suffix}").pixels - grey[..., None].astype(int)).mean() < 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "stored"), [(3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")])
def test_a_turned_camera_gives_an_upright_photo(tmp_path, suffix, orientation, stored):
    (exif := Image.Exif())[274] = orientation
    corner_picture().transpose(Image.Transpose[stored]).save(tmp_path / f"a.{suffix}", exif=exif)
    photo = read_photo(tmp_path / f"a.{suffix}")
    assert photo.size == (90, 60) == photo.pixels.shape[1::-1] and photo.pixels[5, 5, 0] > 200


@pytest.mark.parametrize("segments", ["superpixels", "grid"])
def test_24_megapixels_are_worked_on_small_and_reported_upright_at_full_size(tmp_path, segments):
    (exif := Image.Exif())[274] = 6
    corner_picture((4000, 6000)).transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif)
    found = Extractor.newest(CutSettings(segments, pieces=50)).describe(tmp_path / "a.jpg")
    regions = unpack_regions(found.regions)
    assert found.extent == (4000, 6000) and max(regions.shape) == 640 and 35 < len(found.boxes) < 65
    rows, columns = np.nonzero(at_full_size(regions == 20, found.extent))
    assert found.boxes[20].tolist() == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1, len(rows)]
    assert found.boxes[:, 4].sum() == 24e6 and found.features[0, 0] > found.features[-1, 0] + 30


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (9, 9)])
def test_a_tiny_photo_is_a_legal_bag(tmp_path, size):
    Image.new("RGB", size, "green").save(tmp_path / "a.png")
    found = Extractor.newest(CutSettings("superpixels")).describe(tmp_path / "a.png")
    assert found.boxes[:, 4].sum() == size[0] * size[1] and np.isfinite(found.features).all()


@pytest.mark.parametrize(
    ("keep", "words"), [(0, "empty"), (3, "not a picture"), (-200, "cut off"), (None, "megapixels")]
)
def test_a_broken_or_oversized_photo_gives_its_reason(tmp_path, monkeypatch, keep, words):
    Image.effect_noise((90, 60), 50).save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:keep])
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 10**9 if keep is not None else 1000)
    with pytest.raises(UnusableFileError, match=words):
        read_photo(path)


def test_percent_cover_in_gives_masks_and_cover_out(gmil, tmp_path):
    truth = write_quadrats(tmp_path)
    (tmp_path / "files/broken.jpg").write_text("no")
    outputs = ("--out", tmp_path / "out.csv", "--masks", tmp_path / "masks", "--files", tmp_path / "files.csv")
    said = gmil(
        "annotate",
        tmp_path / "files",
        "--labels",
        tmp_path / "labels.csv",
        *outputs,
        "--window",
        1,
        "--raven",
        tmp_path / "r",
    )
    assert "1 skipped" in said and "--window is ignored" in said and "--raven is ignored" in said
    table = pd.read_csv(tmp_path / "out.csv")
    files = pd.read_csv(tmp_path / "files.csv", index_col="file")
    assert list(table)[2:7] == ["x", "y", "width", "height", "area"]
    for name, flowers in truth.items():
        mask = np.asarray(Image.open(tmp_path / "masks" / f"{name}.png"))
        assert (
            set(np.unique(mask)) <= {0, 255}
            and np.mean((mask > 0) == flowers) > 0.85
            and (mask[flowers] > 0).sum() >= 0.9 * flowers.sum()
        )
        assert (mask > 0).sum() == table.area[(table.file == name) & (table.label == 1)].sum()
    cover = pd.Series({name: 100 * flowers.mean() for name, flowers in truth.items()})
    assert (files.cover - cover).abs().mean() < 3 and files[["cover_low", "cover_high"]].isna().all(axis=None)
