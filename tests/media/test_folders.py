import unicodedata
import zipfile

import pytest

from gmil_core import InputError, limits
from gmil_core.media.folders import find_media
from gmil_core.media.zips import unpack_zip

CLUTTER = ["a/._x.wav", "__MACOSX/a/x.wav", ".DS_Store", "Thumbs.db", "a/CONFIG.TXT"]


def make_zip(path, names, content=b"sound"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return path


def test_clutter_is_ignored_and_names_are_relative_and_composed(tmp_path):
    names = ["a/x.WAV", "b/x.WAV", unicodedata.normalize("NFD", "forêt/鳥.flac")]
    unpack_zip(make_zip(tmp_path / "a.zip", names + CLUTTER), "a.zip", tmp_path / "out")
    (tmp_path / "out/a/._y.wav").touch()
    assert list(find_media(tmp_path / "out")) == ["a/x.WAV", "b/x.WAV", "forêt/鳥.flac"]


@pytest.mark.parametrize("name", ["../x.wav", "a/../../x.wav", "..\\x.wav", "C:/x.wav", "{folder}/x.wav"])
def test_no_entry_leaves_its_folder(tmp_path, name):
    archive = make_zip(tmp_path / "a.zip", ["fine.wav", name.format(folder=tmp_path)])
    with pytest.raises(InputError, match="outside its folder"):
        unpack_zip(archive, "a.zip", tmp_path / "out")
    assert list(tmp_path.iterdir()) == [archive]


def test_a_link_in_a_zip_becomes_a_plain_file(tmp_path):
    link = zipfile.ZipInfo("x.wav")
    link.external_attr = 0o120777 << 16
    unpack_zip(make_zip(tmp_path / "a.zip", [link], b"../a.zip"), "a.zip", tmp_path / "out")
    assert (tmp_path / "out/x.wav").read_bytes() == b"../a.zip"


@pytest.mark.parametrize(
    "lowered", [{"ZIP_ENTRIES": 1}, {"ZIP_BYTES": 1000}, {"ZIP_SMALL_BYTES": 10, "ZIP_EXPANSION": 5}]
)
def test_an_oversized_zip_is_refused_before_unpacking(tmp_path, monkeypatch, lowered):
    for name, value in lowered.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(InputError, match="limit"):
        unpack_zip(make_zip(tmp_path / "a.zip", ["a.wav", "b.wav"], bytes(9000)), "a.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_cut_off_zip_is_explained(tmp_path):
    archive = make_zip(tmp_path / "a.zip", ["a.wav"])
    archive.write_bytes(archive.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a whole ZIP"):
        unpack_zip(archive, "a.zip", tmp_path / "out")
