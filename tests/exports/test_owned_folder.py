import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from gmil_core import InputError
from gmil_core.exports.owned_folder import owned_folder
from gmil_core.formats.manifest import MANIFEST_NAME

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return tmp_path / "out"


def export(folder, contents, species="Wren", kind="raven"):
    with owned_folder(folder, export=kind, species=species) as out:
        for stem, content in contents.items():
            out.add(stem, ".txt", content.encode())
    return out.renamed


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST_NAME]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_only_this_runs_files_remain(folder):
    export(folder, {"a": "1", "x/y/b": "1", "z/c": "1"})
    (folder / "z/notes.txt").write_text("mine")
    (folder / "empty").mkdir()
    assert export(folder, {"a": "2", "d": "2"}, species="WREN") == []
    assert files(folder) == {"a.txt": "2", "d.txt": "2", "z/notes.txt": "mine"}
    assert {path.name for path in folder.iterdir() if path.is_dir()} == {"z", "empty"}


@pytest.mark.parametrize("content", ["owl", "wren"])
@pytest.mark.parametrize("other", [{"species": "Owl"}, {"kind": "audacity"}])
def test_anothers_file_is_kept_even_if_it_is_the_same(folder, other, content):
    export(folder, {"a": content}, **other)
    assert export(folder, {"a": "wren"}) == ["a.Wren.txt"]
    assert files(folder) == {"a.txt": content, "a.Wren.txt": "wren"}
    export(folder, {})
    assert files(folder) == {"a.txt": content}


def test_a_renamed_file_stays_where_it_went(folder):
    export(folder, {"a": "owl"}, species="Owl")
    export(folder, {"a": "1"})
    export(folder, {}, species="Owl")
    assert export(folder, {"a": "2"}) == ["a.Wren.txt"]
    assert files(folder) == {"a.Wren.txt": "2"}


def test_edited_files_are_the_users(folder):
    export(folder, {"a": "1", "b": "1"})
    for name in ("a.txt", "b.txt", "a.Wren.txt"):
        (folder / name).write_text("mine")
    assert export(folder, {"a": "2"}) == ["a.Wren.2.txt"]
    assert files(folder) == {"a.txt": "mine", "b.txt": "mine", "a.Wren.txt": "mine", "a.Wren.2.txt": "2"}


def test_a_spare_name_is_safe_and_not_another_recordings(folder):
    export(folder, {"a": "owl"}, species="Owl")
    assert export(folder, {"a": "1", "a.x_y_": "2"}, species="x/y?") == ["a.x_y_.2.txt"]
    assert files(folder) == {"a.txt": "owl", "a.x_y_.2.txt": "1", "a.x_y_.txt": "2"}


def test_an_identical_file_is_adopted(folder):
    folder.mkdir()
    (folder / "a.txt").write_text("1")
    assert export(folder, {"a": "1"}) == []
    export(folder, {})
    assert list(folder.iterdir()) == []


def test_a_name_that_changes_case_leaves_one_file(folder):
    export(folder, {"rec": "1"})
    export(folder, {"REC": "1"})
    assert list(files(folder).values()) == ["1"]


def test_two_exports_share_a_folder_in_one_run(folder):
    for stem in ("a", "b"):
        with (
            owned_folder(folder, export="raven", species="Wren") as raven,
            owned_folder(folder, export="audacity", species="Wren") as audacity,
        ):
            raven.add(stem, ".selections.txt", b"r")
            audacity.add(stem, ".labels.txt", b"a")
    assert files(folder) == {"b.selections.txt": "r", "b.labels.txt": "a"}


@pytest.mark.parametrize("bad", ["../b", "/b", "a.txt/b"])
def test_a_failed_block_changes_nothing(folder, bad):
    export(folder, {"a": "1"})
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError):
        export(folder, {"a": "2", bad: "2"})
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_failed_block_leaves_no_new_folder(folder):
    with pytest.raises(InputError):
        export(folder / "deep", {"a": "1", "../b": "1"})
    assert not folder.exists()


def test_the_next_export_mends_a_kill_at_any_point(folder, tmp_path, monkeypatch):
    export(folder, {"a": "owl"}, species="Owl")
    export(folder, {"a": "1", "b": "1", "old/c": "1"})
    (folder / "notes.txt").write_text("mine")
    moments = []

    def copying_first(change):
        def changed(*arguments, **keywords):
            moments.append(shutil.copytree(folder, tmp_path / str(len(moments))))
            return change(*arguments, **keywords)

        return changed

    with monkeypatch.context() as patch:
        for change in ("replace", "unlink", "rmdir"):
            patch.setattr(Path, change, copying_first(getattr(Path, change)))
        export(folder, {"a": "2", "b": "2", "new/d": "2"})

    assert len(moments) >= 7
    for killed in moments:
        assert export(killed, {"b": "3"}) == []
        assert {path.name for path in killed.iterdir()} == {MANIFEST_NAME, "a.txt", "b.txt", "notes.txt"}
        assert files(killed) == {"a.txt": "owl", "b.txt": "3", "notes.txt": "mine"}
        export(killed, {}, species="Owl")
        assert not (killed / "a.txt").exists()


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[]", b'{"files": 3}', b'{"files": [3, {"name": "a.txt"}]}'])
def test_a_damaged_manifest_owns_nothing(folder, damage):
    export(folder, {"a": "1"})
    (folder / MANIFEST_NAME).write_bytes(damage)
    export(folder, {"b": "2"})
    assert files(folder) == {"a.txt": "1", "b.txt": "2"}


@needs_links
@pytest.mark.parametrize(
    "name", ["../kept", "..\\kept", "{root}/kept", "up/kept", "link", "", ".", "x" * 999, "\ud800"]
)
def test_a_doctored_manifest_reaches_nothing_outside(folder, tmp_path, name):
    (tmp_path / "kept").write_text("mine")
    folder.mkdir()
    (folder / "up").symlink_to(tmp_path)
    (folder / "link").symlink_to(tmp_path / "kept")
    record = {"export": "raven", "species": "Wren", "name": name.format(root=tmp_path), "usual_name": "a.txt"}
    record["digest"] = hashlib.sha256(b"mine").hexdigest()
    (folder / MANIFEST_NAME).write_text(json.dumps({"files": [record]}))
    export(folder, {"a": "1"})
    assert ((tmp_path / "kept").read_text(), (folder / "a.txt").read_text()) == ("mine", "1")


@needs_links
def test_nothing_is_written_through_a_link_out_of_the_folder(folder, tmp_path):
    folder.mkdir()
    (folder / "up").symlink_to(tmp_path)
    with pytest.raises(InputError, match="linked folder"):
        export(folder, {"up/a": "1"})
