"""Raven tables, Audacity labels and our own events, as labels."""

import argparse
import shutil
from pathlib import Path

import crowsetta
import numpy as np
import pandas as pd
import pytest

from gmil_core import InputError
from gmil_core.cli.options.sheets import add_labels
from gmil_core.cli.sheets import read_labels
from gmil_core.labels.local_labels import settle_places
from gmil_core.media.audio.annotations.truth import timed_truth
from gmil_core.media.audio.medium import AUDIO
from gmil_core.media.medium import Segments
from gmil_core.media.sources.source import Source
from gmil_core.project.labelling.labels import current_labelling
from tests.support.pages import labelled, show, texts
from tests.support.projects import make_project
from tests.support.sounds import add_chunk, marked, true_calls, write_sound

FILES = ["west/a.wav", "west/b.wav", "east/c.wav", "east/d.wav"]
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"
CALLS = {
    "a": [(0.25, 0.75, "owl"), (0.5, 1.0, "wren"), (2.0, 3.0, "wren")],
    "b": [(1.0, 2.0, "wren")],
    "c": [],
}
BIRDNET = {
    "a.BirdNET.selection.table.txt": f"{RAVEN}\tCommon Name\tSpecies Code\tConfidence\tBegin Path\tFile Offset (s)\n"
    "1\tSpectrogram 1\t1\t0\t3\t0\t15000\tTawny Owl\ttawowl1\t0.9123\t/d/a.wav\t0\n",
    "a.BirdNET.results.txt": "0\t3.0\tStrix aluco, Tawny Owl\t0.9123\n",
    "a.BirdNET.results.csv": "Start (s),End (s),Scientific name,Common name,Confidence,File\n"
    "0,3.0,Strix aluco,Tawny Owl,0.9123,/d/a.wav\n",
    "BirdNET_Kaleidoscope.csv": "INDIR,FOLDER,IN FILE,OFFSET,DURATION,scientific_name,common_name,confidence\n"
    "/d,west,a.wav,0,3.0,Strix aluco,Tawny Owl,0.9123\n",
}


@pytest.fixture
def read(tmp_path):
    def read(*given, options="--target owl", files=FILES):
        """A dict of texts is a folder."""
        words = options.split()
        for number, each in enumerate(given):
            if isinstance(each, dict):
                for name, text in each.items():
                    (path := tmp_path / f"tables{number}" / name).parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(text)
            words += ["--labels", str(tmp_path / f"tables{number}" if isinstance(each, dict) else each)]
        add_labels(parser := argparse.ArgumentParser())
        source = Source("files", {name: tmp_path / name for name in files})
        (said,) = read_labels(parser.parse_args(words), source).values()
        return said

    return read


def raven(calls, header="Annotation"):
    rows = (
        f"{n}\tSpectrogram 1\t1\t{start}\t{end}\t500.0\t900.0\t{name}\n" for n, (start, end, name) in enumerate(calls)
    )
    return f"{RAVEN}\t{header}\n{''.join(rows)}"


def letters(said, files=FILES):
    return "".join("?" if name not in said.labels else "ny"[said.labels[name].present] for name in files)


def stretches(said):
    return {(Path(name).stem, *place): label.present for (name, place), label in said.within.items()}


def windows(said, name="west/a.wav"):
    """What follows for each half second: a letter, or a digit for a block that holds at least one."""
    starts = np.arange(8) / 2
    boxes = np.column_stack([starts, starts + 0.5, np.zeros(8), np.full(8, 9000)])
    local = settle_places(
        Segments(AUDIO, [name], np.array([0, 8]), boxes, np.array([[4.0, 24_000]])), said.within, np.full(8, -1)
    )
    assert not local.problems
    return "".join(
        "ny?"[fixed] if block < 0 else "1" for fixed, block in zip(local.fixed, local.blocks.number, strict=True)
    )


@pytest.mark.parametrize("given", ["loose", "folder", "zip"])
@pytest.mark.parametrize("program", ["raven", "audacity"])
def test_tables_that_crowsetta_wrote(read, tmp_path, program, given):
    (folder := tmp_path / "marked/by hand").mkdir(parents=True)
    for stem, calls in CALLS.items():
        table = pd.DataFrame(calls, columns=["begin_time_s", "end_time_s", "label"])
        table = table.assign(low_freq_hz=500.0, high_freq_hz=900.0)
        if program == "raven":
            path = folder / f"{stem}.Table.1.selections.txt"
            crowsetta.formats.bbox.Raven(table.rename(columns={"label": "annotation"}), path, "Annotation").to_file(
                path
            )
        else:
            crowsetta.formats.bbox.AudBBox(table, folder).to_file(folder / f"{stem}_labels.txt")
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "marked")
    said = read(*{"loose": folder.iterdir(), "folder": [folder], "zip": [archive]}[given])
    assert letters(said) == "y?n?"
    assert stretches(said) == {("a", 0.25, 0.75): True, ("a", 2, 3): False}


@pytest.mark.parametrize(
    ("answer", "files", "segments"),
    [("", "y?n?", "11??nn??"), ("--unmarked no", "ynn?", "11nnnn?n"), ("--unmarked unknown", "????", "11??nn??")],
)
def test_what_the_time_between_stretches_is(read, answer, files, segments):
    calls = CALLS | {"a": [*CALLS["a"], (3.1, 3.15, "")]}
    said = read({f"{stem}.txt": raven(each) for stem, each in calls.items()}, options=f"--target owl {answer}")
    assert (letters(said), windows(said)) == (files, segments)


def test_the_rest_gives_way_to_a_short_call_in_another_table(read):
    options = "--unmarked no --unlisted unknown"
    said = read({"a.txt": "0.1\t0.12\t\n"}, {"a.txt": "2.2\t2.2\t\n"}, options=options)
    assert windows(said) == "ynnnynnn"


@pytest.mark.parametrize(
    ("tables", "options", "files", "expected"),
    [
        ({"a.txt": raven([(1, 2, "")]), "b.txt": raven([])}, "", "?n??", {("a", 1, 2): True}),
        ({"a.txt": '"1"\t"2"\t\n', "b.txt": ""}, "--target owl", "?n??", {("a", 1, 2): True}),
        ({"a.txt": "1\t2\tyes\n2\t3\tno\n"}, "", "????", {("a", 1, 2): True, ("a", 2, 3): False}),
        (
            {"a.txt": raven([(1, 2, "owl")], "Who"), "b.txt": raven([(1, 2, "tit")])},
            "--target owl --unlisted unknown",
            "y???",
            {("a", 1, 2): True},
        ),
        ({"a.1.txt": raven([]), "a.2.txt": raven([(1, 2, "owl")])}, "--unlisted no", "ynnn", {("a", 1, 2): True}),
        (
            {"a.txt": raven([(1, 2, "owl"), (3, 4, "noise")]), "b.txt": raven([(1, 2, "owl?")])},
            "--unlisted no",
            "y?nn",
            {("a", 1, 2): True, ("a", 3, 4): False},
        ),
    ],
    ids=["no names", "quoted, for any target", "yes and no", "any header", "two tables", "noise and doubt"],
)
def test_tables_as_people_fill_them_in(read, tables, options, files, expected):
    said = read(tables, options=options)
    assert (letters(said), stretches(said)) == (files, expected)


def test_a_sheets_own_label_stands_and_a_species_under_another_name_is_no_absence(read, tmp_path):
    (sheet := tmp_path / "labels.csv").write_text("file,owl\na,4 segments\nb,yes\n")
    said = read(
        sheet, {f"{stem}.txt": raven(each) for stem, each in CALLS.items()}, options="--target owl --unmarked no"
    )
    assert [label.spelled_out for label in said.labels.values()] == ["4 segments", "yes", "no"]
    assert list(said.disagreements) == ["west/b.wav"]
    said = read(sheet, {"a.txt": raven([(1, 2, "STAL")]), "b.txt": raven([]), "c.txt": raven([])})
    assert (letters(said), said.within) == ("yy??", {}) and "no stretch of 'owl'" in " ".join(said.notes)


def test_stretches_with_no_name_are_not_given_to_every_species(read):
    with pytest.raises(InputError, match="does not say which species"):
        read({"a.txt": "1\t2\n"}, options="--target owl --target wren --unlisted no")


def test_folders_tell_recordings_of_one_name_apart(read, tmp_path):
    originals = ["west/a.wav", "east/a.wav"]
    both = {"west/a.txt": raven([(1, 2, "owl")]), "east/a.txt": raven([])}
    assert letters(read(both, files=originals), originals) == "yn"
    assert letters(read(*(tmp_path / "tables0" / name for name in both), files=originals), originals) == "yn"
    (loose := tmp_path / "a.txt").write_text(both["west/a.txt"])
    with pytest.raises(InputError, match=r"could be about any of 'east/a.wav', 'west/a.wav'"):
        read(loose, files=originals)


def test_a_time_expanded_recording_is_marked_as_it_plays(read, tmp_path):
    add_chunk(write_sound(tmp_path / "west/a.wav", seconds=0.1), b"guan", b"GUANO|Version: 1.0\nTE: 10\n")
    assert stretches(read({"a.txt": raven([(1, 2, "owl")]), "b.txt": raven([])})) == {("a", 0.1, 0.2): True}


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"a.txt": raven([(1, 2, "owl")])}, "none for 3 files .* --unlisted"),
        ({"a.txt": raven([(2, 1, "owl")])}, "a.txt, row 2"),
        ({"lost.txt": raven([(1, 2, "owl")])}, "matches a file"),
        ({"labels.csv": "file,label\na,1\n"}, "holds no Raven table .* 'labels.csv' one by one"),
        ({"a.txt": raven([(1, 2, "owl\t1"), (2, 3, "owl\t0")], "Species\tValid")}, "'Valid' may say whether"),
    ],
)
def test_what_cannot_be_read_is_named(read, tables, words):
    with pytest.raises(InputError, match=words):
        read(tables)


@pytest.mark.parametrize("name", BIRDNET)
def test_birdnets_results_are_neither_labels_nor_truth(read, tmp_path, name):
    table = {name: BIRDNET[name]}
    path = tmp_path / "tables0" / name
    for use in (lambda: read(table), lambda: read(path), lambda: timed_truth(path, FILES, None)):
        with pytest.raises(InputError, match=r"BirdNET's results.* Data page"):
            use()
    said = read(table | {"b.txt": raven([(1, 2, "owl")]), "c.txt": raven([])})
    assert letters(said) == "?yn?" and "1 table by BirdNET" in " ".join(said.sheets[0].given.notes)


@pytest.mark.parametrize("species", [["label"], ["Wren", "Dove"]])
@pytest.mark.slow
def test_our_own_exports_come_back_as_the_events_they_hold(read, gmil, survey, species):
    labels = pd.read_csv(survey / "labels.csv")
    labels[["file"]].assign(**dict.fromkeys(species, labels.label)).to_csv(survey / "labels.csv", index=False)
    (survey / "when.csv").write_text("file,datetime\nrec01,2026-05-03 05:30\n")
    exports = {"--events": survey / "events.csv", "--raven": survey / "raven", "--audacity": survey / "audacity"}
    common = ["annotate", survey / "files", "--all-targets", "--preset", "paper", "--out", survey / "out.csv"]
    given = ["--labels", survey / "labels.csv", "--metadata", survey / "when.csv"]
    gmil(*common, *given, *(word for pair in exports.items() for word in pair))
    events = pd.read_csv(survey / "events.csv").query(f"species == '{species[0]}'")
    expected = {(Path(each.file).stem, each.start_s, each.end_s): True for each in events.itertuples()}
    for path in exports.values():
        assert "a model's marks" in gmil(*common, "--labels", path, status=2)
    for manifest in survey.rglob(".gmil-exports.json"):  # as in a copy that a person has looked through
        manifest.unlink()
    (survey / "out.csv").unlink()
    for path in exports.values():
        said = read(path, options=f"--target {species[0]} --unlisted no", files=labels.file)
        assert stretches(said) == expected and len(expected) >= 8 and not said.times
        assert {name for name, label in said.labels.items() if not label.present} == set(labels.file[::2])
    gmil(*common, "--labels", survey / "raven", "--unmarked", "no")
    assert marked(pd.read_csv(survey / "out.csv")) == true_calls(survey)


def test_the_data_page_takes_tables_together_or_from_a_folder(survey):
    species = make_project(survey, trained=False, sheet=None)
    tables = {"rec01.txt": raven([(1, 2, "owl")]), "rec00.txt": raven([]), "b.csv": BIRDNET["a.BirdNET.results.csv"]}
    box = labelled(show("pages/1_Data.py").file_uploader, "A sheet with")
    app = box.set_value([(name, text.encode(), "text/plain") for name, text in tables.items()]).run()
    assert "Data page" in texts(app.error) and "1 stretch in 2 tables" in texts(app.caption)
    labelled(app.selectbox, "Time not marked").set_value("no").run()
    assert windows(current_labelling(species), "site0/rec01.wav") == "nn11nnnn" and species.name == "owl"
    (survey / "files/site1/rec03.txt").write_text("1\t2\towl\n")
    labelled(app.text_input, "Their folder").set_value(str(survey / "files"))
    labelled(app.button, "Read the tables").click().run()
    assert letters(current_labelling(species), ["site0/rec00.wav", "site1/rec02.wav", "site1/rec03.wav"]) == "n?y"
