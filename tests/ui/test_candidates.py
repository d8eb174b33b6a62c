"""From BirdNET's candidates to a model, with no other labels."""

import io

import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.exports.verdicts import VerdictLog
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.project.archives import open_archive, write_archive
from gmil_core.project.files.seasons import add_season
from gmil_core.project.jobs import latest_job
from gmil_core.project.labelling.birdnet_results import add_results, kept_results, remove_results
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import all_runs
from gmil_core.project.models.training import train
from gmil_core.project.species import Species
from tests.support.pages import labelled, show, texts
from tests.support.projects import make_project, table_of
from tests.support.sounds import marked, true_calls, write_candidates, write_sound
from tests.support.workbench import ask, items, send, verdicts_on

EXPLORE = "pages/1_Explore.py"
REVIEW = "pages/4_Review.py"


def holds_a_call(survey, file, start_s):
    return any(name == file and start_s <= window / 2 < start_s + 2 for name, window in true_calls(survey))


def test_checked_candidates_train_the_same_model_in_the_app_and_on_the_command_line(survey, gmil):
    results = write_candidates(survey)
    species = make_project(survey, trained=False, sheet=None)
    app = show("pages/1_Data.py")
    labelled(app.file_uploader, "Results in any form").upload(results.name, results.read_bytes()).run()
    latest_job(species.project.key).finished.wait()
    assert not current_labelling(species).spoken_of and not species.project.ledger.statements
    app = show(EXPLORE)
    assert app.dataframe[0].value.Candidates.tolist() == [32, 1]
    labelled(app.selectbox, "One species").select("Sweep").run()
    labelled(app.button, "Measure its").click().run()
    listed = items(app := show(REVIEW, order="highest"))
    assert species.name == "Sweep" and len(listed) == 32
    right = [item for item in listed if holds_a_call(survey, item["file"]["name"], item["box"][0])]
    send(app, acts=[verdicts_on(right, YES), verdicts_on([item for item in listed if item not in right], NO)])
    assert "Everything has been checked" in texts(show(REVIEW, order="highest").success)
    train(species)
    in_app = table_of(species)
    assert marked(in_app) == true_calls(survey) and in_app.verdict.isna().all()

    filled = survey / "filled.csv"
    gmil("find", survey / "files", "--candidates", results, "--out", filled)
    table = pd.read_csv(filled)
    verdicts = [int(holds_a_call(survey, *each)) for each in zip(table.file, table.start_s, strict=True)]
    table.assign(verdict=verdicts).to_csv(filled, index=False)
    (survey / "log.csv").write_bytes(VerdictLog("verdicts").download(*results_of_all(all_runs(species.project), None)))
    annotate = ("annotate", survey / "files", "--out", survey / "out.csv", "--verdicts")
    assert "never labels" in gmil(*annotate[:-1], "--labels", filled, "--target", "Sweep", status=2)
    assert "Not read: the verdicts" in gmil("find", survey / "files", "--candidates", filled, "--out", survey / "x.csv")
    assert "--target" in gmil(*annotate, filled, status=2)
    assert "verdicts on 'Whistle'" in gmil(*annotate, filled, "--target", "Sonus ascendens")
    assert pd.read_csv(survey / "out.csv").posterior.tolist() == in_app.posterior.tolist()
    gmil(*annotate, survey / "log.csv", "--all-targets", "--model-out", survey / "model.gmil")
    gmil("predict", survey / "model.gmil", *annotate[1:], filled)
    columns = ["species", "posterior"]
    assert pd.read_csv(survey / "out.csv")[columns].to_numpy().tolist() == in_app[columns].to_numpy().tolist()


def test_candidates_follow_species_sites_answers_seasons_and_archives(survey):
    results = write_candidates(survey)
    with results.open("a") as stream:
        stream.write("0,2,Sonus ascendens,Sweep,0.999,E:/2027/late.wav\n")
    species = make_project(survey, trained=False, sheet=None)
    project = species.project
    species.rename("my bird")
    other = Species.create(project, "sonus gravis")
    for _ in range(2):
        add_results(project, [(results.name, results.read_bytes())])
    assert (
        len(kept_results(project)) == 1
        and len(items(show(REVIEW, order="highest", project=project.key, species=str(other.id)))) == 1
    )
    assert "late.wav" in texts(show("pages/1_Data.py").warning)
    labelled((app := show(EXPLORE)).selectbox, "One species").select("Sweep").run()
    labelled(app.button, "It is BirdNET's name").click().run()
    write_sound(survey / "2027/late.wav", seed=99)
    add_season(project, survey / "2027")
    assert items(show(REVIEW, order="highest"))[0]["file"]["name"] == "2027/late.wav"
    assert len(items(show(REVIEW, order="highest", site="site0", score=["0.5", "1"]))) == 9

    app = show(REVIEW, order="sites", site=["site0", "site1"])
    first, second, *_ = (item for item in items(app) if item["subject"] == "my bird")
    send(app, acts=[verdicts_on([first], YES), verdicts_on([second], NO, given_to=other)])
    assert first["group"] not in {item["group"] for item in items(show(REVIEW, order="sites", site=["site0", "site1"]))}
    stretch = (second["file"]["name"], tuple(second["box"][:2]))
    assert [current_labelling(each).within[stretch].present for each in (species, other)] == [False, True]
    (refusal,) = send(app, acts=[verdicts_on([second], YES)])["refusals"].values()
    (segments,) = ask(app, "answers", of=[[stretch[0], [second["segments"][0]["number"]]]])["segments"]
    send(app, acts=[verdicts_on([second | {"segments": segments}], UNSURE)])
    assert "said no to this stretch" in refusal and stretch not in current_labelling(species).within
    assert [item["box"] for item in items(show(REVIEW, order="unsure"))] == [second["box"]]
    assert UNKNOWN not in show(REVIEW, view="verdicts").dataframe[0].value.Segment.dropna().tolist()

    write_archive(project, archive := io.BytesIO(), {})
    remove_results(project, kept_results(project)[0].id)
    assert not kept_results(project) and len(current_labelling(species).within) == 1
    assert len(kept_results(open_archive(archive, "copy.zip"))[0].results) == 34
