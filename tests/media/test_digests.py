"""An unchanged file is digested once, and a changed one is never taken for what it was."""

import hashlib
import os
from types import SimpleNamespace

import numpy as np
import pytest

from gmil_core import disk
from gmil_core.media import cache as caching
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from tests.support.sounds import write_sound


@pytest.fixture
def path(tmp_path):
    written = write_sound(tmp_path / "a.wav", seconds=30)
    assert written.stat().st_size > caching.QUICK_TO_DIGEST_BYTES
    return written


@pytest.fixture
def cache(tmp_path):
    return FeatureCache(tmp_path / "cache")


@pytest.fixture
def later(monkeypatch):
    monkeypatch.setattr(disk, "CLOCK_STEP_S", 0)


def rewrite(path, at):
    """In place, keeping the size and the time of writing."""
    before = path.stat()
    with path.open("r+b") as stream:
        stream.seek(at)
        stream.write(b"\x7f" * 2000)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return hashlib.sha256(path.read_bytes()).hexdigest()


def freeze_times(monkeypatch, path):
    status = path.stat()
    frozen = SimpleNamespace(**{name: getattr(status, name) for name in dir(status) if name.startswith("st_")})
    monkeypatch.setattr(disk, "os", SimpleNamespace(fstat=lambda _: frozen, fsencode=os.fsencode))


def test_an_unchanged_file_is_not_read_again(path, cache, later, monkeypatch):
    cache.digest(path)
    monkeypatch.setattr(caching, "content_digest", None)
    assert cache.digest(path) == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_change_within_one_step_of_the_disks_clock_is_seen(path, cache, monkeypatch):
    freeze_times(monkeypatch, path)
    soon = path.stat().st_mtime + 2
    monkeypatch.setattr(disk, "time", SimpleNamespace(time=lambda: soon))
    cache.digest(path)
    assert rewrite(path, 50_000) == cache.digest(path)


def test_another_cards_file_of_the_same_name_size_and_times_is_seen(path, cache, later, monkeypatch):
    freeze_times(monkeypatch, path)
    cache.digest(path)
    assert rewrite(path, 100) == cache.digest(path)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not report when a file last changed")
def test_features_follow_a_change_that_hides_its_time(path, cache, later):
    extractor = cache.learn(CutSettings(), {"a": path})
    before = cache.describe(extractor, path).features
    cache.digest(path)
    assert rewrite(path, 50_000) == cache.digest(path)
    after = cache.describe(extractor, path).features
    assert np.array_equal(after, extractor.describe(path).features) and not np.array_equal(after, before)


def test_features_made_without_a_digest_serve_a_run_that_has_one(path, cache, later, monkeypatch):
    extractor = cache.learn(CutSettings(), {"a": path})
    features = cache.describe(extractor, path).features
    monkeypatch.setattr(Extractor, "describe", None)
    assert np.array_equal(cache.describe(extractor, path, cache.digest(path)).features, features)
