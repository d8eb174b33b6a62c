import os
import shutil
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from gmil_core.cli import main
from gmil_core.project import jobs
from tests.support.needs import missing, package, shared_data
from tests.support.sounds import write_survey


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GMIL_HOME", str(tmp_path / "home"))
    with threadpool_limits(1):  # the tests themselves run in parallel
        yield
    jobs.stop_all_quiet_jobs()  # or one would go on learning during the next test


@pytest.fixture
def real_data():
    return shared_data()


@pytest.fixture
def birdnet_file():
    package("ai_edge_litert")
    if not (named := os.environ.get("GMIL_TEST_BIRDNET")):
        missing("needs a BirdNET 2.4 .tflite file: set GMIL_TEST_BIRDNET")
    return Path(named)


@pytest.fixture(scope="session")
def _survey(tmp_path_factory):
    return write_survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture
def survey(_survey, tmp_path):
    """A folder with files/, labels.csv and truth.csv: 16 easy, simulated recordings."""
    return Path(shutil.copytree(_survey, tmp_path / "survey"))


@pytest.fixture
def gmil(capsys):
    """Run a command, check its exit status, and return what it said."""

    def run(*arguments, status=0):
        capsys.readouterr()
        returned = main([os.fspath(word) if isinstance(word, Path) else str(word) for word in arguments])
        said = capsys.readouterr().err
        assert returned == status, said
        return said

    return run
