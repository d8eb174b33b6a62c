"""The band that is chosen where none is given, on simulated recordings."""

import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core.labels.labelling import Labelling
from gmil_core.labels.text import NO, YES
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.reading.band import choose_band
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.project.files.extractors import keep_extractor
from gmil_core.project.files.inventory import look
from gmil_core.project.models.runs import load_run
from gmil_core.project.models.training import train
from tests.support.pages import labelled, show, texts
from tests.support.projects import make_project

SECONDS = 8
FILES = 16


def call_at(number):
    return 1.0 + number % 5, 1.5 + number % 5


def write_survey(folder, rate, hertz, others=0):
    """Every other file has one half-second call. With ``others``, all files have a louder sound at that pitch."""
    (folder / "files").mkdir()
    time = np.arange(rate // 2) / rate
    for number in range(FILES):
        rng = np.random.default_rng(number)
        sound = rng.normal(0, 0.01, SECONDS * rate)
        sounds = [(call_at(number)[0], hertz, 0.05)] * (number % 2 == 0)
        sounds += [(at, others, 0.1) for at in rng.uniform(0, SECONDS - 1, 4) if others]
        for at, pitch, loudness in sounds:
            sound[round(at * rate) :][: len(time)] += (
                loudness * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time)
            )
        soundfile.write(folder / f"files/{number:02d}.wav", sound, rate)
    return folder / "files"


def examples(count):
    return Labelling(within={(f"{number:02d}.wav", call_at(number)): YES for number in range(0, 2 * count, 2)})


LABELS = Labelling({f"{number:02d}.wav": NO if number % 2 else YES for number in range(FILES)})


def listed(files, **given):
    source = Source.of_folder("", files)
    return SurveyReader.listing(source, CutSettings(**given), FeatureCache(files.parent / "cache"), Workers(1))


@pytest.mark.parametrize(
    ("rate", "hertz", "unaided", "by_labels", "by_one", "by_four"),
    [
        pytest.param(1000, 100, *[(10, 500)] * 4, id="whale"),
        pytest.param(16_000, 40, (250, 8000), (10, 8000), (10, 8000), (10, 3000), id="elephant"),
        pytest.param(16_000, 700, *[(250, 8000)] * 3, (60, 3000), id="gibbon"),
        pytest.param(48_000, 4000, *[(250, 12_000)] * 4, id="songbird"),
        pytest.param(48_000, 17_000, (250, 12_000), *[(250, 24_000)] * 3, id="bush cricket"),
        pytest.param(192_000, 45_000, *[(250, 96_000)] * 4, id="bat"),
        pytest.param(192_000, 4000, (250, 96_000), (250, 12_000), (250, 96_000), (250, 12_000), id="bird, bat's rate"),
    ],
)
@pytest.mark.slow
def test_the_band_holds_the_call(tmp_path, rate, hertz, unaided, by_labels, by_one, by_four):
    reader = listed(write_survey(tmp_path, rate, hertz))
    chosen = [choose_band(reader, [said]).settings.band for said in (Labelling(), LABELS, examples(1), examples(4))]
    assert chosen == [unaided, by_labels, by_one, by_four]


def test_a_louder_sound_that_is_everywhere_does_not_draw_the_band_from_the_call(tmp_path):
    reader = listed(write_survey(tmp_path, 16_000, 5000, others=500))
    assert [choose_band(reader, [examples(count)]).settings.band for count in (1, 4, 8)] == [(250, 8000)] * 3


def test_one_call_marked_many_times_is_one_example(tmp_path):
    said = Labelling(within={("00.wav", (1 + shift / 100, 1.5)): YES for shift in range(8)})
    assert choose_band(listed(write_survey(tmp_path, 16_000, 700)), [said]).settings.band == (250, 8000)


def test_a_given_band_wins_and_another_species_keeps_its_share(tmp_path):
    files = write_survey(tmp_path, 16_000, 700)
    assert choose_band(listed(files, band_hz=(2000, 5000)), [examples(8)]).settings.band == (2000, 5000)
    assert choose_band(listed(files), [examples(8), LABELS]).settings.band == (60, 8000)


def test_more_checks_read_no_more_sound_until_the_next_count(tmp_path, monkeypatch):
    reader = listed(write_survey(tmp_path, 16_000, 700))
    first = choose_band(reader, [examples(4)])
    monkeypatch.setattr(Recording, "clip", None)
    assert choose_band(reader, [examples(7)]) == first


def test_examples_that_cannot_be_read_are_passed_over(tmp_path):
    files = write_survey(tmp_path, 16_000, 700)
    (files / "00.wav").write_bytes(b"no sound")
    beyond = {("01.wav", (500.0, 501.0)): YES, ("gone.wav", (0.0, 1.0)): YES}
    said = Labelling(within=beyond | examples(5).within)
    assert choose_band(listed(files), [said]).settings.band == (60, 3000)


@pytest.fixture
def rumbles(tmp_path):
    write_survey(tmp_path, 16_000, 80)
    rows = [(name, int(label.present), None, None) for name, label in LABELS.labels.items()]
    rows += [(name, 1, *stretch) for name, stretch in examples(4).within]
    pd.DataFrame(rows, columns=["file", "label", "start_s", "end_s"]).to_csv(tmp_path / "labels.csv", index=False)
    return tmp_path


@pytest.mark.slow
def test_calls_below_the_default_band_are_found_by_the_command_line_and_the_app_alike(gmil, rumbles):
    said = gmil("annotate", rumbles / "files", "--labels", rumbles / "labels.csv", "--out", rumbles / "out.csv")
    sentence = "The band is 10 to 3,000 Hz, as the first 4 examples stand out around 74 Hz. Windows last 0.5 s."
    assert sentence in said
    table = pd.read_csv(rumbles / "out.csv")
    calls = [(f"{number:02d}.wav", call_at(number)[0]) for number in range(0, FILES, 2)]
    assert sorted(table.nlargest(len(calls), "probability")[["file", "start_s"]].itertuples(False)) == calls

    run = load_run(make_project(rumbles))
    assert run.saved.extractor.settings.band == (10, 3000)
    assert sentence in texts(show("pages/1_Data.py").caption)


def test_a_project_of_an_earlier_release_keeps_its_band_until_it_is_told_to_choose(rumbles):
    species = make_project(rumbles, trained=False)
    project = species.project
    reader = listed(rumbles / "files").ready(CutSettings(), None)
    keep_extractor(
        project, project.cut_settings(look(project).source.medium), reader.extractor, reader.contents.values(), ""
    )
    train(species)
    assert load_run(species).saved.extractor.settings.band == (250, 8000)
    labelled(show("pages/1_Data.py").button, "Choose the band for me").click().run()
    train(species)
    assert load_run(species).saved.extractor.settings.band == (10, 3000)
