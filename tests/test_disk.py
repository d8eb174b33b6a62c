import errno
import os
import stat
from pathlib import Path

import pytest

from gmil_core.disk import move_durably, replacing, write_file

FOLDER = [] if os.name == "nt" else ["sync folder"]


@pytest.fixture
def calls(monkeypatch):
    seen = []
    rename = Path.replace

    def fsync(descriptor):
        status = os.fstat(descriptor)
        seen.append("sync folder" if stat.S_ISDIR(status.st_mode) else f"sync {status.st_size} bytes")

    def replace(source, target):
        seen.append("rename")
        return rename(source, target)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(Path, "replace", replace)
    return seen


def test_the_content_reaches_the_disk_before_its_name(tmp_path, calls):
    write_file(tmp_path / "a", b"new")
    assert calls == ["sync 3 bytes", "rename", *FOLDER]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"new"}


def test_a_move_makes_and_syncs_the_folders_it_needs(tmp_path, calls):
    (tmp_path / "a").write_bytes(b"new")
    move_durably(tmp_path / "a", tmp_path / "b/c/d")
    assert calls == [*FOLDER, *FOLDER, "sync 3 bytes", "rename", *FOLDER]
    assert (tmp_path / "b/c/d").read_bytes() == b"new"


def test_a_cache_does_not_wait_for_the_disk(tmp_path, calls):
    with replacing(tmp_path / "b/a", durable=False) as scratch:
        scratch.write_bytes(b"new")
    assert calls == ["rename"]


def fail_fsync(monkeypatch, code):
    def fsync(descriptor):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_failed_sync_keeps_the_old_file(tmp_path, monkeypatch):
    write_file(tmp_path / "a", b"old")
    fail_fsync(monkeypatch, errno.ENOSPC)
    with pytest.raises(OSError, match="space"):
        write_file(tmp_path / "a", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_a_drive_without_fsync_is_still_written(tmp_path, monkeypatch):
    fail_fsync(monkeypatch, errno.EINVAL)
    write_file(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_a_system_that_cannot_open_folders_is_still_written(tmp_path, monkeypatch):
    open_any = os.open

    def open_files_only(path, *arguments):
        if Path(path).is_dir():
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_any(path, *arguments)

    monkeypatch.setattr(os, "open", open_files_only)
    write_file(tmp_path / "b/a", b"new")
    assert (tmp_path / "b/a").read_bytes() == b"new"
