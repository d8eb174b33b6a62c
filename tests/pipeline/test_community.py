"""Several species at once."""

import pandas as pd
import pytest

from gmil_core.exports.catalog import all_exports
from gmil_core.media.extractor import Extractor
from gmil_core.project.labelling.community import look_for_all
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import all_runs
from gmil_core.project.models.training import train_all, why_not_trained
from gmil_core.project.species import Species
from tests.support.projects import WHO, make_project
from tests.support.sounds import marked, write_sound

SWEEP = {f"site{n % 2}/rec{n:02d}.wav": [n % 3] if n % 4 < 2 else [] for n in range(16)}
WHISTLE = {name: [4 + n % 3] if n % 3 else [] for n, name in enumerate(SWEEP)}


@pytest.fixture
def community(tmp_path):
    """Two simulated species, of which one is unlabelled in two files, and a third that was never heard."""
    for seed, name in enumerate(SWEEP):
        write_sound(tmp_path / "files" / name, calls=SWEEP[name], others=WHISTLE[name], seed=seed)
    sheet = pd.DataFrame({"file": list(SWEEP), "sweep": [len(each) for each in SWEEP.values()], "ghost": 0})
    sheet["whistle"] = pd.array([None, None, *map(len, list(WHISTLE.values())[2:])], "Int8")
    sheet.to_csv(tmp_path / "labels.csv", index=False)
    return tmp_path


def test_each_species_gets_the_marks_that_it_gets_alone_in_the_app_too(community, gmil, monkeypatch):
    annotate = ("annotate", community / "files", "--labels", community / "labels.csv", "--out")
    extra = ("--model-out", community / "all.gmil", "--raven", community / "raven")
    said = gmil(*annotate, community / "all.csv", "--all-targets", *extra)
    assert "ghost" in said and said.count("Learned: ") == 2 and "No whole file" not in said
    together = pd.read_csv(community / "all.csv")
    for target, truth in (("sweep", SWEEP), ("whistle", WHISTLE)):
        gmil(*annotate, community / "one.csv", "--target", target)
        own = together[together.species == target].reset_index(drop=True)
        pd.testing.assert_frame_equal(own, pd.read_csv(community / "one.csv"), check_dtype=False, check_exact=True)
        assert marked(own) == {(name, window) for name, windows in truth.items() for window in windows}
    (table,) = (community / "raven/site0").glob("rec04*")
    assert set(pd.read_csv(table, sep="\t").Annotation) == {"sweep", "whistle"}

    first = make_project(community, trained=False)
    look_for_all(first, first.project.ledger.readings(first.id)[0].sheet, WHO)
    train_all(first)
    assert [each.name for each in Species.all_of(first.project) if why_not_trained(each)] == ["ghost"]
    downloaded = all_exports()[0].download(*results_of_all(all_runs(first.project), None))
    assert downloaded == (community / "all.csv").read_bytes()

    described = []
    describe = Extractor.describe
    monkeypatch.setattr(Extractor, "describe", lambda self, path: described.append(path) or describe(self, path))
    monkeypatch.setenv("GMIL_HOME", str(community / "empty"))
    gmil("predict", community / "all.gmil", community / "files", "--out", community / "new.csv")
    columns = ["file", "segment", "species", "probability"]
    assert pd.read_csv(community / "new.csv")[columns].equals(together[columns]) and len(described) == len(SWEEP)
