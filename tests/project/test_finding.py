import numpy as np
import pytest

from gmil_core.errors import InputError
from gmil_core.project import finding, verdicts
from gmil_core.project.staleness import FILES, changed_since
from tests.projects import WHO, make_project
from tests.sounds import true_calls, write_sound


def test_a_project_with_no_labels_finds_calls_and_keeps_the_answers(survey, tmp_path):
    species = make_project(survey, trained=False, sheet=None)
    assert finding.load_finder(species.project) is None
    finding.describe_files(species)
    finder = finding.load_finder(species.project)
    segments = finder.segments
    calls = sorted(true_calls(survey))
    truth = {segments.offsets[segments.names.index(name)] + window for name, window in calls}
    assert not len(finder.next_page(species, 6))

    name, window = calls[0]
    finding.choose_example(species, finder, name, (0.5 * window + 0.15, 0.5 * window + 0.35))
    page = finder.next_page(species, 6)
    assert set(page) <= truth
    verdicts.record(species, finder, dict.fromkeys(page, 1), WHO)
    assert set(np.flatnonzero(finder.answers(species).verdicts == 1)) == set(page)
    assert set(finder.next_page(species, 6)) <= truth - set(page)

    example = write_sound(tmp_path / "mine.wav", seconds=2, calls=[1], seed=99).read_bytes()
    finding.upload_example(species, finder, "mine.wav", example, (0.6, 0.9))
    for bad in (("empty.wav", b""), ("photo.jpg", example), ("mine.wav", example, (5, 6))):
        with pytest.raises(InputError, match=bad[0]):
            finding.upload_example(species, finder, *bad)
    assert finding.chosen_example(species).place == (0.6, 0.9)
    assert len(list((species.project.folder / finding.EXAMPLES_FOLDER).iterdir())) == 1
    assert set(finder.next_page(species, 6)) <= truth - set(page)

    assert not changed_since(finder.inputs, species)
    write_sound(survey / "files/new.wav", seed=50)
    assert changed_since(finder.inputs, species) == [FILES]
    (species.project.folder / finding.FINDER_FILE).write_bytes(b"damaged")
    assert finding.load_finder(species.project) is None
