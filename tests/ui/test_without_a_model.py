"""Proposed species, several people, results and the report, with no model."""

import io
import zipfile
from html.parser import HTMLParser

import docx
import pandas as pd
import pytest

from gmil_core.errors import InputError
from gmil_core.exports.result_tables import PresenceTable
from gmil_core.labels.verdicts import NO, UNSURE, YES
from gmil_core.project.archives import data_files, write_archive
from gmil_core.project.checking import verdicts
from gmil_core.project.checking.importing import import_checks
from gmil_core.project.files.inventory import look
from gmil_core.project.files.metadata import give_metadata
from gmil_core.project.labelling.birdnet_results import add_results
from gmil_core.project.models.results import every_run, findings_of
from gmil_core.project.species import Species
from gmil_core.report.bundle import make_report
from gmil_core.report.kept import current_report
from tests.support.pages import PAGES, finish, labelled, show, texts
from tests.support.projects import give, make_project
from tests.support.sounds import write_candidates, write_sound
from tests.support.workbench import items, scene, send, verdicts_on

REVIEW = "pages/4_Review.py"
HEADER = "Start (s),End (s),Scientific name,Common name,Confidence,File\n"


@pytest.fixture
def blank(survey):
    species = make_project(survey, trained=False, sheet=None)
    add_results(species.project, [("results.csv", write_candidates(survey).read_bytes())])
    return species


def names(project):
    return [each.name for each in Species.all_of(project)]


def statuses(species):
    findings = findings_of(every_run(species), look(species.project).source)
    return findings.summary(PresenceTable("presence")).table.set_index(["species", "site"]).status.to_dict()


def test_a_name_becomes_a_species_at_its_first_yes_and_the_queue_moves_on_until_all_is_settled(blank):
    project = blank.project
    sweep, whistle, *rest = items(app := show(REVIEW))
    assert [each["subject"] for each in (sweep, whistle, *rest)] == ["Sweep", "Whistle", "Sweep", "Sweep"]
    send(app, acts=[verdicts_on([whistle], NO), verdicts_on([sweep], YES) | {"batch": "b"}])
    assert names(project) == ["Sweep"]
    send(app, acts=[{"act": "undo", "of": "b"}])
    assert names(project) == ["my species"]
    send(app, acts=[verdicts_on([sweep], YES)])
    assert statuses(blank) == {("Sweep", "site0"): "confirmed", ("Sweep", "site1"): "marked but unchecked"}
    assert (
        labelled(show("pages/0_Overview.py").button, "site1 unsettled")
        .label.replace("\\", "")
        .endswith("10 clips, about 1 minute")
    )

    listed = items(app := show(REVIEW))
    assert scene(app)["purpose"] == "Settle each site" and len({item["file"]["name"] for item in listed[:8]}) == 8
    send(app, acts=[verdicts_on(listed, NO)])
    assert statuses(blank)["Sweep", "site1"] == "none found" and "no longer worth" in texts(show(REVIEW).success)
    assert not any(show(page).error for page in PAGES)
    assert (
        Species.create(project, "whistle").name == "Whistle" and len(verdicts.standing(*Species.all_of(project))) == 12
    )


def test_a_measured_threshold_makes_detections_and_a_folder_without_results_is_not_searched(tmp_path):
    for site in ("checked", "sure", "weak", "unheard"):
        write_sound(
            tmp_path / f"files/{site}/a.wav", seconds=200 if site == "checked" else 4, rate=8000, seed=len(site)
        )
    rows = [f"{at / 2},{at / 2 + 0.5},Avis rara,Bird,{0.92 if at % 4 else 0.15},checked/a.wav\n" for at in range(400)]
    rows += ["0,3,Avis rara,Bird,0.92,sure/a.wav\n", "0,3,Avis rara,Bird,0.15,weak/a.wav\n"]
    species = make_project(tmp_path, trained=False, sheet=None)
    species.rename("Avis rara")
    add_results(species.project, [("results.csv", (HEADER + "".join(rows)).encode())])
    assert statuses(species)["Avis rara", "sure"] == "marked but unchecked"
    listed = items(app := show(REVIEW, order="measure", asking="blank"))
    assert len(listed) == 100 and {item["file"]["name"] for item in listed} == {"checked/a.wav"}
    send(app, acts=[verdicts_on([item], YES if item["box"][0] % 2 else NO) for item in listed])
    assert list(statuses(species).values()) == ["confirmed", "detected", "not searched", "marked but unchecked"]
    assert "detections from 0.9 up" in texts(show("pages/6_Results.py").markdown)


def test_second_opinions_are_blind_and_a_disagreement_counts_for_nothing_until_it_is_decided(blank):
    blank.rename("Sweep")
    (project := blank.project).change(reviewers=("Ada", "Ben"), overlap_percent=100)
    own = {who: items(show(REVIEW, order="highest", reviewer=who)) for who in ("Ada", "ben")}
    assert sum(map(len, own.values())) == 32 and all(own.values())
    first = own["Ada"][:4]
    send(show(REVIEW, order="highest", reviewer="Ada"), acts=[verdicts_on(first[:2], YES), verdicts_on(first[2:], NO)])
    again = items(app := show(REVIEW, order="second", reviewer="Ben"))
    assert [each["segments"][0]["answer"] for each in again] == [-1] * 4
    assert not send(app, acts=[verdicts_on(again[:1], YES), verdicts_on(again[1:], NO)])["refusals"]
    assert project.ledger.opinions.agreement().to_numpy().tolist() == [["Ada", "Ben", 4, 0.75, 0.5]]
    assert sorted(each.answer for each in verdicts.standing(blank)) == [NO, NO, YES, UNSURE]
    (disputed,) = items(app := show(REVIEW, order="disputed"))
    assert disputed["about"] == ["Ada said yes, Ben said no"]
    send(app, acts=[verdicts_on([disputed], YES)])
    assert not project.ledger.opinions.disputed and verdicts.standing(blank)[0].answer == YES


def test_tables_of_checks_import_once_and_whole_and_their_conflicts_are_told(blank):
    def table(*answers):
        rows = (f"site0/rec00.wav;{at},5;{at + 1};Frog;{answer}\n" for at, answer in enumerate(answers))
        return ("file;start_s;end_s;species;verdict\n" + "".join(rows)).encode()

    assert import_checks(blank, "a.csv", table("yes", "no", "")) == "a.csv added 2 checks."
    assert import_checks(blank, "a.csv", table("yes", "no", "1")) == "a.csv added 1 check."
    assert "disagree on 1 place" in import_checks(blank, "b.csv", table(1, 1))
    with pytest.raises(InputError, match="row 3"):
        import_checks(blank, "c.csv", table(1, "perhaps"))
    assert names(blank.project) == ["Frog"] and len(blank.project.ledger.all_verdicts) == 5


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = set()
        self.text = ""
        self.feed(page.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert all(value.startswith("data:") for name, value in attributes if name in ("src", "href"))

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_and_a_part_without_its_dates_or_coordinates_says_so(survey):
    name = "<script>x</script> {{ 7*7 }} $\\frac$ 鳥 & =1"
    species = make_project(survey, trained=False, sheet=None)
    with pytest.raises(InputError, match="nothing to report"):
        make_report(species.project)
    species.rename(name)
    give(species, "file,label,start_s,end_s\nsite0/rec01.wav,1,1,2\nsite0/rec00.wav,0,,\n")
    forms = make_report(species.project)
    page = Tags(forms[".html"])
    word = docx.Document(io.BytesIO(forms[".docx"]))
    assert "script" not in page.tags and "audio" in page.tags and name in page.text
    assert [cell.text for cell in word.tables[1].rows[1].cells] == [name, "✓ 1", "n/s"]
    assert "no site's coordinates" in page.text and "no recording has a time" in page.text
    assert "BirdNET" not in page.text and "Pham" not in page.text and "In 2 recordings" in page.text
    give_metadata(species.project, "sites.csv", b"site,lat,lon\nsite0,-16.5,179.9\nsite1,-16.6,-179.9\n", "")
    assert "numbered as in the table" in Tags(make_report(species.project)[".html"]).text


def test_the_app_and_the_command_line_report_a_model_alike_and_a_changed_project_gets_a_new_report(survey, gmil):
    species = make_project(survey)
    project = species.project
    finish(app := show("pages/7_Export.py"), species, "Write the report")
    in_app = zipfile.ZipFile(current_report(project))
    assert "Pham, A. T." in in_app.read("report.html").decode() and len(pd.read_csv(in_app.open("labels.csv"))) == 16
    with (archive := survey / "project.zip").open("wb") as stream:
        write_archive(project, stream, data_files(project))
    for given in (archive, project.folder, "test survey"):
        gmil("report", given, "--out", out := survey / "report.html")
        assert out.read_bytes() == in_app.read("report.html")
    assert ".docx" in gmil("report", archive, "--out", survey / "report.pdf", status=2)
    assert "'Test survey'" in gmil("report", "other", "--out", out, status=2)
    species.rename("wren")
    assert labelled(app.run().button, "Write the report")
