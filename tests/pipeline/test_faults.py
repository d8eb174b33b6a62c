"""A long run meets faults."""

import shutil
import threading
import time

import pandas as pd
import pytest

from gmil_core import InputError, limits
from gmil_core.cli.claims import claiming
from gmil_core.disk import home, replacing
from gmil_core.errors import UnusableFileError
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.summaries.results import Results
from tests.support.needs import package
from tests.support.sounds import write_sound


@pytest.fixture
def annotate(gmil, survey):
    options = ["--labels", survey / "labels.csv", "--out", survey / "out.csv", "--report", survey / "report.csv"]
    quick = ["--preset", "paper", "--case", 3, "--threshold", 1, "--segments", "syllables", "--jobs", 1]
    return lambda *more, status=0: gmil("annotate", survey / "files", *options, *quick, *more, status=status)


def test_a_run_goes_on_when_files_and_the_cache_go(annotate, survey, monkeypatch):
    describe = Extractor.describe

    def losing(extractor, path):
        if path.name == "rec08.wav":
            for name in ("site0/rec01.wav", "site0/rec08.wav", "site1/rec15.wav"):
                (survey / "files" / name).unlink()
            shutil.rmtree(home() / "cache")
            (home() / "cache").write_text("a file, so that nothing can be kept here")
        return describe(extractor, path)

    monkeypatch.setattr(Extractor, "describe", losing)
    annotate("--clips", survey / "clips")
    skipped = pd.read_csv(survey / "report.csv").query("status == 'skipped'")
    assert skipped.file.tolist() == ["site0/rec01.wav", "site0/rec08.wav", "site1/rec15.wav"]
    assert skipped.reason.str.contains("deleted").all()


def test_clips_of_a_file_that_goes_once_it_is_scored_are_said_to_be_missing(annotate, survey, monkeypatch):
    count = Results.count

    def losing(results, part):
        (survey / "files/site0/rec01.wav").unlink()
        count(results, part)

    monkeypatch.setattr(Results, "count", losing)
    assert "Clips of 'site0/rec01.wav' are missing" in annotate("--clips", survey / "clips")


@pytest.mark.parametrize("fault", [InputError, KeyboardInterrupt])
def test_a_fault_is_raised_only_once_the_threads_have_stopped(fault):
    started = threading.Event()
    begun = []
    ended = []

    def work(number):
        if number == 0:
            started.wait()
            raise fault
        begun.append(number)
        started.set()
        time.sleep(0.05)
        ended.append(number)

    with pytest.raises(fault):
        list(Workers(2).map(work, [(number,) for number in range(100)]))
    assert sorted(begun) == sorted(ended) and 0 < len(ended) < 20


def test_a_second_run_is_told_of_the_first_and_a_killed_ones_leavings_go(annotate, survey):
    before = set(survey.iterdir())
    with claiming([survey / "report.csv"]):
        assert "Another gmil run is writing" in annotate(status=2)
    unfinished = [replacing(survey / name) for name in ("report.csv", "another runs.csv")]
    ours, theirs = (block.__enter__() for block in unfinished)
    for path in (ours, theirs, survey / ".report.csv.lock"):
        path.touch()
    with claiming([survey / "report.csv", survey / "new/folder/out.csv"]):
        pass
    assert set(survey.iterdir()) == before | {theirs}


def test_too_many_segments_are_seen_from_the_header_unless_it_overstates(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENTS_PER_FILE", 10)
    path = write_sound(tmp_path / "a.mp3", seconds=8)
    with pytest.raises(UnusableFileError, match="16 segments"):
        AUDIO.check_cut(path, CutSettings(window_s=0.5))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    AUDIO.check_cut(path, CutSettings(window_s=0.5))


def test_a_cluster_that_loses_its_last_worker_says_so(monkeypatch, tmp_path):
    package("distributed")
    from distributed import LocalCluster

    monkeypatch.setattr("gmil_core.pipeline.reading.workers.NO_WORKER_SECONDS", 0.2)
    monkeypatch.setattr("gmil_core.pipeline.reading.workers.POLL_SECONDS", 0.1)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp", "local_directory": tmp_path}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        results = Workers(scheduler=cluster.scheduler_address).map(abs, [(-number,) for number in range(50)])
        assert next(results) == 0
        cluster.sync(cluster.workers[0].close)
        with pytest.raises(InputError, match="last worker"):
            list(results)
