"""The wheel, away from the checkout."""

import os
import socket
import subprocess
import sys

import pandas as pd
import pytest

from tests.support.browser import Server, browser_page, press, see
from tests.support.needs import ROOT, chromium, package
from tests.support.sounds import marked, true_calls

pytestmark = pytest.mark.browser


def test_the_wheel_annotates_and_serves_the_app_on_loopback_only(tmp_path, survey):
    package("hatchling")
    chromium()
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, ROOT], check=True)
    here = {"cwd": survey, "env": os.environ | {"PYTHONPATH": str(target)}, "check": True}
    where = subprocess.run(
        [sys.executable, "-c", "import gmil_core; print(gmil_core.__file__)"], capture_output=True, **here
    )
    assert where.stdout.decode().startswith(str(target))

    gmil = str(target / "bin" / "gmil")
    subprocess.run([gmil, "annotate", "files", "--labels", "labels.csv", "--out", "out.csv"], **here)
    assert marked(pd.read_csv(survey / "out.csv")) == true_calls(survey)
    subprocess.run([gmil, "sample", "birds", "birds"], **here)
    assert (survey / "birds/labels.csv").exists()

    with Server([gmil, "app"], survey, PYTHONPATH=str(target)) as server, browser_page() as page:
        page.goto(server.url)
        press(page, "Start a project")
        see(page, "1. Files")
        with pytest.raises(OSError):  # a server on every interface would answer at this loopback address too
            socket.create_connection(("127.0.0.2", server.port), timeout=2).close()
