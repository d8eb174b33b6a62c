"""A project's metadata sheets."""

import io

import pandas as pd
import pytest

from gmil_core.errors import InputError
from gmil_core.exports.catalog import all_exports
from gmil_core.pipeline.model_file import read_models
from gmil_core.project.archives import data_files, open_archive, write_archive
from gmil_core.project.files import inventory
from gmil_core.project.files.changes import rename_file
from gmil_core.project.files.inventory import look
from gmil_core.project.files.metadata import give_metadata, metadata_sheets, sites_and_times_of
from gmil_core.project.files.seasons import add_season
from gmil_core.project.labelling.labels import type_labels
from gmil_core.project.models.applying import apply_models, project_for
from gmil_core.project.models.results import results_of_all
from gmil_core.project.models.runs import all_runs
from gmil_core.project.species import Species
from tests.support.pages import labelled, show, texts
from tests.support.projects import WHO, give, make_project
from tests.support.sounds import write_sound

FIRST = "site0/rec00.wav"
BY_FILE = b"file,site,date,time\nrec00,north,2026-05-03,05:30\nrec01,north,2026-05-04,06:00\n"
BY_SITE = b"site,utc_offset,habitat\nnorth,+2,wood\n"


def sites_and_times(species):
    files = look(species.project)
    return sites_and_times_of(species, files.source, files.index.contents)


def test_the_sheets_are_uploaded_together_a_refused_one_loses_nothing_and_any_can_be_removed(survey):
    species = make_project(survey, trained=False, sheet=None)
    box = labelled(show("pages/1_Data.py").file_uploader, "Sites and times")
    unclear = b"file,site,date\nrec00,south,03/05/2026\n"
    app = box.set_value(
        [(name, content, "text/csv") for name, content in (("a.csv", BY_FILE), ("b.csv", unclear), ("c.csv", BY_SITE))]
    ).run()
    assert "Not added: 1 of 3" in texts(app.error) and "day or the month" in texts(app.error)
    assert "covariates 'habitat'" in texts(app.caption) and "no row for the site 'site0'" in texts(app.warning)
    assert sites_and_times(species).dating(FIRST).moment.time.isoformat() == "2026-05-03T05:30:00+02:00"
    labelled(app.button, "Yes, remove the sheet").click().run()
    assert [sheet.title for sheet in metadata_sheets(species.project)] == ["c.csv"]
    assert (sites_and_times(species).site(FIRST), sites_and_times(species).time(FIRST)) == ("site0", None)


def test_they_hold_for_every_species_follow_their_files_and_travel_in_the_archive(survey):
    species = make_project(survey, trained=False, sheet=None)
    project = species.project
    for _ in range(2):
        give_metadata(project, "a.csv", BY_FILE, WHO)
    with pytest.raises(InputError, match="matches a file"):
        give_metadata(project, "b.csv", b"file,site\nother,south\n", WHO)
    give(species, "file,label,site\nrec00,1,east\nrec02,1,east\n")
    other = Species.create(project, "Robin")
    before = sites_and_times(species)
    type_labels(species, {"site0/rec01.wav": "yes"}, WHO)
    assert len(metadata_sheets(project)) == 1 and sites_and_times(other) is sites_and_times(species)
    assert [before.site(name) for name in (FIRST, "site1/rec02.wav")] == ["north", "east"]

    rename_file(project, "site0/rec01.wav", "site0/dawn")
    write_sound(survey / "files/later/rec00.wav", seed=90)  # which the sheet's `rec00` would fit too
    write_archive(project, archive := io.BytesIO(), data_files(project))
    for each in (other, Species.all_of(open_archive(archive, "copy.zip"))[1]):
        assert [sites_and_times(each).site(name) for name in (FIRST, "site0/dawn.wav", "later/rec00.wav")] == [
            "north",
            "north",
            "later",
        ]


def test_a_project_with_a_model_and_no_labels_exports_what_predict_does(survey, gmil, tmp_path):
    rows = "".join(f"rec{number:02},north,2026-05-03 05:{number:02}\n" for number in range(16))
    sheets = {"files.csv": f"file,site,datetime\n{rows}".encode(), "sites.csv": BY_SITE}
    model = tmp_path / "model.gmil"
    out = ["--out", tmp_path / "out.csv"]
    gmil(
        "annotate", survey / "files", "--labels", survey / "labels.csv", "--preset", "paper", "--model-out", model, *out
    )
    species = project_for(read_models(model.read_bytes(), "model"), survey / "files", None)
    apply_models(species)
    for name, content in sheets.items():
        give_metadata(species.project, name, content, WHO)
        (tmp_path / name).write_bytes(content)
        out += ["--metadata", tmp_path / name]
    gmil("predict", model, survey / "files", "--events", tmp_path / "events.csv", *out)
    export = next(each for each in all_exports() if each.option == "events")
    content = export.download(*results_of_all(all_runs(species.project), look(species.project).source))
    assert content == (tmp_path / "events.csv").read_bytes()
    events = pd.read_csv(io.BytesIO(content))
    assert set(events.site) == {"north"} and events.datetime.str.endswith("+02:00").all()
    assert "Sites: 1 ('north'), from a sheet" in texts(show("pages/1_Data.py").markdown)


def test_a_corrected_sheet_replaces_its_namesake_and_any_other_says_what_it_overrules(survey):
    species = make_project(survey, trained=False, sheet=None)
    project = species.project
    give_metadata(project, "a.csv", BY_FILE, WHO)
    give_metadata(project, "a.csv", BY_FILE.replace(b"north", b"south"), WHO)
    assert len(metadata_sheets(project)) == 1 and "overrules" not in " ".join(
        sites_and_times(species).metadata.readings
    )
    give_metadata(project, "a.csv", b"file,site\nrec00,east\n", WHO)
    assert [sites_and_times(species).site(name) for name in (FIRST, "site0/rec01.wav")] == ["east", "south"]
    assert f"in 1 value, such as the site of '{FIRST}'" in sites_and_times(species).metadata.readings[-1]


def test_last_seasons_rows_never_date_this_seasons_files_of_the_same_name(survey, monkeypatch):
    monkeypatch.setattr(inventory, "BYTES_FOR_A_PAGE", 0)  # as in a large survey, where few files have been read
    species = make_project(survey, trained=False, sheet=None)
    give_metadata(species.project, "a.csv", BY_FILE, WHO)
    for number in range(2):
        write_sound(survey / f"2027/site0/rec0{number}.wav", seed=90 + number)
    add_season(species.project, survey / "2027")
    (survey / "files/site0/rec01.wav").unlink()
    found = sites_and_times(species)
    assert [name for name in found.source.names if found.time(name)] == [f"files/{FIRST}"]
