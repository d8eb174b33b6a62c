"""What some tests need from outside. Without it they skip on a user's machine and fail in CI."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_data():
    folder = Path(os.environ.get("GMIL_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        missing("needs the real data sets, which cannot be redistributed: set GMIL_TEST_DATA")
    return folder


def package(name):
    if importlib.util.find_spec(name) is None:
        missing(f"needs the package {name}")


def chromium():
    package("playwright")
    found = os.environ.get("GMIL_CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found:
        missing("needs Chromium on the PATH, or its path in GMIL_CHROMIUM")
    return found


def pretrained_apart(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in ("birdnet", "dinov2"))) for name in names]
