import unicodedata
import zipfile

import pytest

from gmil_core import InputError, limits
from gmil_core.errors import sizes_in_words
from gmil_core.media.sources.folders import list_folder
from gmil_core.media.sources.zips import unpack_zip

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
    assert list(list_folder(tmp_path / "out").media) == ["a/x.WAV", "b/x.WAV", "forêt/鳥.flac"]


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


def test_whatever_may_hold_data_and_is_not_read_has_a_reason(tmp_path):
    names = ["a/x.wav", "a/day2.ZIP", "b.tar.gz", "trap.MP4", "labels.csv", *CLUTTER]
    unpack_zip(make_zip(tmp_path / "a.zip", names), "a.zip", folder := tmp_path / "out")
    (folder / "east").symlink_to(folder / "a")
    (folder / "unplugged").symlink_to(tmp_path / "nowhere")
    found = list_folder(folder)
    kinds = {"a/day2.ZIP": "archive", "b.tar.gz": "archive", "east": "link", "trap.MP4": "video", "unplugged": "disk"}
    assert (list(found.media), list(found.passed_over), found.ignored) == (["a/x.wav"], list(kinds), ["labels.csv"])
    assert all(word in found.passed_over[name] for name, word in kinds.items())


def test_no_entry_hides_another(tmp_path):
    with zipfile.ZipFile(make_zip(tmp_path / "a.zip", ["a/x.wav"]), "a") as archive:
        archive.writestr("a\\x.wav", b"other")
    with pytest.raises(InputError, match=r"a\.zip holds different files under one name, 'a/x\.wav'"):
        unpack_zip(tmp_path / "a.zip", "a.zip", tmp_path / "out")


def test_a_refusals_sizes_differ():
    assert sizes_in_words(200.04e9, 200e9) == ("200.04 GB", "200.00 GB")
    assert sizes_in_words(1.1e9, 1e9) == ("1.1 GB", "1.0 GB")
    assert sizes_in_words(9e6, 1.4e6) == ("9.0 MB", "1.4 MB")
