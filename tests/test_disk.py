import errno
import os
from pathlib import Path

import pytest

from gmil_core.disk import move_durably, replacing, write_file


def on_a_disk_that_loses_power(monkeypatch, path):
    """After each rename, what a loss of power could leave at ``path``: only content that was synced is safe."""
    synced = {}
    left = []
    rename = Path.replace

    def fsync(descriptor):
        synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

    def replace(source, target):
        rename(source, target)
        left.append(path.read_bytes()[: synced.get(path.stat().st_ino, 0)])

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(Path, "replace", replace)
    return left


def test_a_loss_of_power_never_leaves_a_part_of_a_file(tmp_path, monkeypatch):
    left = on_a_disk_that_loses_power(monkeypatch, path := tmp_path / "b/c/d")
    write_file(path, b"first")
    (tmp_path / "a").write_bytes(b"second")
    move_durably(tmp_path / "a", path)
    assert left == [b"first", b"second"] and [each.name for each in path.parent.iterdir()] == ["d"]


def test_a_write_that_is_broken_off_keeps_the_old_file(tmp_path):
    write_file(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as scratch:
        scratch.write_bytes(b"ne")
        raise KeyboardInterrupt
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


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
