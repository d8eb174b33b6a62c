"""Kills, full disks and clusters."""

import errno
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pandas as pd
import pytest

from gmil_core.formats.manifest import write_owned
from gmil_core.media.extractor import Extractor
from tests.support.browser import free_port
from tests.support.needs import ROOT, package
from tests.support.sounds import write_sound

pytestmark = pytest.mark.slow

GMIL = [sys.executable, "-m", "gmil_core"]


@pytest.fixture
def season(gmil, survey):
    """The arguments of a prediction over 60 recordings, and its serial output."""
    gmil(
        "annotate",
        survey / "files",
        "--labels",
        survey / "labels.csv",
        "--out",
        survey / "a.csv",
        "--model-out",
        survey / "m.gmil",
    )
    for number in range(60):
        write_sound(survey / f"season/{number:02d}.wav", seconds=40, calls=[number], seed=number)
    run = ["predict", survey / "m.gmil", survey / "season", "--out", survey / "out.csv"]
    gmil(*run, "--jobs", 1)
    shutil.rmtree(survey.parent / "home")
    return run, (survey / "out.csv").read_bytes()


def started(stack, command):
    process = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def wait_for_files(survey, count, process):
    for _ in range(30_000):
        assert process.poll() is None, "it ended too soon"
        if len(list(survey.glob(".out.csv.resume/[!.]*"))) >= count:
            return
        time.sleep(0.005)
    raise TimeoutError


@pytest.mark.parametrize("zipped", [False, True])
def test_a_killed_run_leaves_the_old_output_and_resumes_without_redoing_files(
    gmil, survey, season, monkeypatch, zipped
):
    run, serial = season
    if zipped:
        run[2] = shutil.make_archive(survey / "season", "zip", survey / "season")
    write_owned(survey / "out.csv", b"good")
    with ExitStack() as stack:
        wait_for_files(survey, 10, started(stack, [*GMIL, *run, "--jobs", "1"]))
    assert (survey / "out.csv").read_text() == "good"

    shutil.rmtree(survey.parent / "home/cache")  # so that the feature cache cannot do the resuming
    finished = len(list(survey.glob(".out.csv.resume/[!.]*")))
    described = []
    describe = Extractor.describe
    monkeypatch.setattr(Extractor, "describe", lambda self, path: described.append(path) or describe(self, path))
    gmil(*run)
    assert (
        len(described) == 60 - finished
        and (survey / "out.csv").read_bytes() == serial
        and not list(survey.glob(".[!g]*"))
    )
    assert not list(survey.parent.glob("home/unpacked*"))


def test_a_cluster_that_loses_a_worker_gives_the_serial_output(survey, season):
    package("distributed")
    from distributed import Client

    (run, serial) = season
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    dask = [sys.executable, "-m", "dask"]
    (survey / "out.csv").unlink()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        started(stack, [*dask, "scheduler", *local, "--port", str(port)])
        workers = [
            started(stack, [*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]) for _ in range(2)
        ]
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        predicting = started(stack, [*GMIL, *run, "--scheduler", address])
        wait_for_files(survey, 8, predicting)
        workers[0].kill()
        assert predicting.wait(timeout=180) == 0
    assert (survey / "out.csv").read_bytes() == serial


def test_a_missing_scheduler_is_explained(gmil, survey, monkeypatch):
    package("distributed")
    monkeypatch.setattr("gmil_core.pipeline.reading.workers.CONNECT_SECONDS", 0.3)
    options = ("--labels", survey / "labels.csv", "--out", survey / "a.csv", "--scheduler", f"127.0.0.1:{free_port()}")
    assert "No Dask scheduler" in gmil("annotate", survey / "files", *options, status=2)


def test_parquet_holds_the_same_table(gmil, survey, season):
    gmil(*season[0][:-1], survey / "out.parquet")
    csv = pd.read_csv(survey / "out.csv")
    parquet = pd.read_parquet(survey / "out.parquet")
    assert list(csv) == list(parquet) and csv.file.tolist() == parquet.file.tolist()
    np.testing.assert_allclose(csv.probability, parquet.probability, atol=1e-12)


def test_a_full_disk_leaves_every_earlier_output_whole(gmil, survey, monkeypatch):
    outputs = {"--out": survey / "out.csv", "--report": survey / "report.csv", "--model-out": survey / "m.gmil"}
    for path in outputs.values():
        write_owned(path, b"good")

    def full(saved):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    command = ("annotate", survey / "files", "--labels", survey / "labels.csv", *chain(*outputs.items()))
    with monkeypatch.context() as patched:
        patched.setattr("gmil_core.exports.model.model_bytes", full)
        assert "free space" in gmil(*command, status=2)
    assert {path.read_text() for path in outputs.values()} == {"good"}
    assert [path.name for path in survey.glob(".[!g]*")] == [".out.csv.resume"]  # the finished files, for the next try
    assert "interrupted after 16 files" in gmil(*command)
    assert not list(survey.glob(".[!g]*"))
