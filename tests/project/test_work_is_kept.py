"""Nothing that a person said is replaced or lost."""

import pytest

from gmil_core.bags import UNKNOWN
from gmil_core.formats.array_files import _mapped
from gmil_core.labels.verdicts import NO, YES
from gmil_core.media.segments import STRETCH, SegmentPlace
from gmil_core.project.checking.verdicts import ShownAnswer, record_shown, standing
from gmil_core.project.deleting import delete_project
from gmil_core.project.files.inventory import look, scan_files
from gmil_core.project.labelling.sheets import add_species
from gmil_core.project.models.runs import RUN, load_run
from gmil_core.project.project import Project
from tests.support.pages import show, texts
from tests.support.projects import give, labels_of, make_project
from tests.support.sounds import RATE, leave_out_silence, sound, write_audiomoth

PLACE = SegmentPlace(STRETCH, (2.5, 3.0, 0, 9000))


@pytest.fixture
def species(survey):
    return make_project(survey, trained=False, sheet=None)


def first_file(species, name="site0/rec01.wav"):
    return scan_files(species.project, lambda *_: None) and look(species.project).index.ref(name)


def test_a_second_reviewer_keeps_the_first_ones_note(species):
    file = first_file(species)
    for number, (who, note) in enumerate([("A", "faint"), ("B", ""), ("C", "clear")]):
        record_shown(species, [ShownAnswer(file, PLACE, YES, UNKNOWN, note)], f"batch {number}", who)
    assert standing(species)[0].note == "faint | clear"


def test_clearing_takes_back_what_was_given_to_another_species(species):
    other = add_species(species, "wren", "")
    file = first_file(species)
    record_shown(
        species, [ShownAnswer(file, PLACE, NO, UNKNOWN), ShownAnswer(file, PLACE, YES, UNKNOWN, "", other.id)], "a", ""
    )
    record_shown(species, [ShownAnswer(file, PLACE, UNKNOWN, NO)], "b", "")
    assert [standing(each)[0].answer for each in (species, other)] == [UNKNOWN, UNKNOWN]


def test_a_sheet_is_read_by_every_species_that_it_names(species):
    species.rename("owl")
    other = add_species(species, "wren", "")
    give(species, "file,owl,wren\nrec00,yes,no\n")
    assert [labels_of(each) for each in (species, other)] == [{"site0/rec00.wav": "yes"}, {"site0/rec00.wav": "no"}]


def test_an_earlier_formats_check_in_a_triggered_file_stays_on_its_call(survey):
    path = write_audiomoth(survey / "files/053000T.WAV", "05:30:00 03/05/2026 (UTC)", sound(calls=[5]))
    leave_out_silence(path, 1.5, blocks=1 + 60 * RATE // 256)
    species = make_project(survey, trained=False, sheet=None)
    record_shown(species, [ShownAnswer(first_file(species, path.name), PLACE, YES, UNKNOWN)], "a", "")
    species.project.query("PRAGMA user_version = 2")
    for _ in range(2):
        scan_files(Project.open(species.project.key))
    assert [each.place.box[:2] for each in standing(species)] == [(62.5, 63.0)]


def test_a_damaged_species_is_named_and_deleting_lets_go_of_the_arrays(survey):
    species = make_project(survey)
    add_species(species, "wren", "").save_result(RUN, b"damaged")
    assert "wren" in texts(show("pages/6_Results.py").error)
    folder = species.project.folder
    assert load_run(species) and any(folder in key[0].parents for key in _mapped)
    delete_project(species.project)
    assert not folder.exists() and not any(folder in key[0].parents for key in _mapped)


def test_only_an_unedited_output_is_replaced(gmil, survey):
    def annotate(*outputs, status=0):
        labels = ("--labels", survey / "labels.csv", "--preset", "paper")
        return gmil("annotate", survey / "files", *labels, *outputs, status=status)

    for _ in range(2):
        annotate("--out", out := survey / "out.csv")
    out.write_text(out.read_text().replace(",,label", ",1,label", 1))
    for path in (out, survey / "files/site0/rec00.wav", survey / "truth.csv"):
        before = path.read_bytes()
        assert "not replaced" in annotate("--out", survey / "new.csv", "--files", path, status=2)
        assert path.read_bytes() == before
