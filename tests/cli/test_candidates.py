"""BirdNET-Analyzer's results, in the layouts that its versions write, about simulated recordings."""

import io
import zipfile

import pandas as pd
import pytest

from gmil_core.errors import InputError
from gmil_core.labels.checks.birdnet_results import read_results
from tests.support.sounds import add_chunk, write_sound

HEARD = pd.DataFrame(
    [
        ("marsh/a.wav", 0.0, 3.0, "Cettia cetti", "Cetti's Warbler", "cetwar1", 0.9),
        ("wood/a.wav", 3.0, 4.0, "Strix aluco", "Tawny Owl", "tawowl1", 0.75),
        ("wood/a.wav", 0.0, 3.0, "Cettia cetti", "Cetti's Warbler", "cetwar1", 0.25),
    ],
    columns=["file", "start", "end", "scientific", "common", "code", "confidence"],
)
KALEIDOSCOPE = "INDIR,FOLDER,IN FILE,OFFSET,DURATION"
# Each form's ending, header and row.
FORMS = {
    "raven": (
        "selection.table.txt",
        "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tCommon Name\t"
        "Species Code\tConfidence\tBegin Path\tFile Offset (s)\n",
        "1\tSpectrogram 1\t1\t{run_on}\t{run_to}\t0\t12000\t{common}\t{code}\t{confidence}\t{path}\t{start}\n",
    ),
    "csv": (
        "results.csv",
        "Start (s),End (s),Scientific name,Common name,Confidence,File\n",
        "{start},{end},{scientific},{common},{confidence},{path}\n",
    ),
    "kaleidoscope": (
        "results.kaleidoscope.csv",
        f"{KALEIDOSCOPE},scientific_name,common_name,confidence,lat,lon,week,overlap,sensitivity\n",
        "D:\\survey,{folder},a.wav,{start},{length},{scientific},{common},{confidence},-1.0000,-1.0000,-1,0.0,1.0\n",
    ),
    "later kaleidoscope": (
        "results.kaleidoscope.csv",
        f"{KALEIDOSCOPE},TOP1MATCH,TOP1DIST\n",
        "D:\\survey,{folder},a.wav,{start},{length},{common},{confidence}\n",
    ),
    "audacity": ("results.txt", "", "{start}\t{end}\t{scientific}, {common}\t{confidence}\n"),
    "later audacity": ("results.txt", "", "{start}\t{end}\t{scientific}_{common}\t{confidence}\n"),
}


def written(form, heard=HEARD):
    _, header, row = FORMS[form]
    rows = []
    for each in heard.to_dict("records"):
        folder = each["file"].partition("/")[0]
        before = 4 * list(heard.file.unique()).index(each["file"])
        times = {
            "run_on": before + each["start"],
            "run_to": before + each["end"],
            "length": each["end"] - each["start"],
        }
        rows.append(row.format(**each, **times, folder=folder, path=f"D:\\survey\\{folder}\\a.wav"))
    return (header + "".join(rows)).encode()


def by_recording(form):
    return {f"{name[:-4]}.BirdNET.{FORMS[form][0]}": written(form, own) for name, own in HEARD.groupby("file")}


@pytest.fixture
def find(gmil, tmp_path):
    for seed, name in enumerate(("marsh/a.wav", "wood/a.wav")):
        write_sound(tmp_path / "files" / name, seed=seed)

    def run(tables, *options, status=0):
        with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
            for name, content in tables.items():
                archive.writestr(name, content)
        out = tmp_path / "out.csv"
        given = ("--candidates", tmp_path / "results.zip", "--out", out, *options)
        said = gmil("find", tmp_path / "files", *given, status=status)
        return said if status else (pd.read_csv(out), said)

    return run


def test_every_form_gives_the_same_candidates_and_all_together_give_each_once(find):
    combined = {f"{form}.txt": written(form) for form in FORMS if "audacity" not in form}
    combined["all.parquet"] = pd.read_csv(io.BytesIO(written("csv"))).to_parquet()
    combined["saved again.csv"] = written("csv").replace(b",", b";").replace(b"0.", b"0,").decode().encode("utf-16")
    given = [*map(by_recording, FORMS), *({name: content} for name, content in combined.items())]
    everything = {name: content for tables in given for name, content in tables.items()}
    everything |= {"BirdNET_analysis_params.csv": b"Segment length\n3.0\n", "wood/b.BirdNET.results.txt": b""}
    nothing = HEARD[:1].assign(common="nocall", code="nocall", confidence=1.0)
    for tables in (*given, everything | {"marsh/quiet.txt": written("raven", nothing)}):
        table, said = find(tables)
        found = table[["file", "start_s", "end_s", "species", "confidence"]].to_numpy().tolist()
        assert found == HEARD[["file", "start", "end", "common", "confidence"]].to_numpy().tolist(), list(tables)
        assert table.verdict.isna().all() and len(said.splitlines()) == 1
    for name in ("strix_aluco", "TAWNY OWL", "tawowl1", "Strix aluco_Tawny Owl"):
        assert find(everything, "--target", name)[0].species.tolist() == [name]
    assert len(find(everything, "--target", "cetti\N{RIGHT SINGLE QUOTATION MARK}s warbler")[0]) == 2
    assert "'Cetti's Warbler', 'Tawny Owl'" in find(everything, "--target", "Tawny Owlet", status=2)


def test_what_cannot_be_placed_is_named_and_stops_nothing_else(find, tmp_path):
    strays = HEARD.assign(file=["marsh/a.wav", "heath/a.wav", "wood/a.wav"], start=[0, 3, 6], end=[3, 4, 9])
    unplaced = {"BirdNET_AudacityLabels.txt": written("audacity"), "a.BirdNET.results.txt": written("audacity")}
    table, said = find({"all.csv": written("csv", strays), **unplaced}, "--report", tmp_path / "report.csv")
    assert table.file.tolist() == ["marsh/a.wav"] and "does not say which recordings" in said
    reasons = pd.read_csv(tmp_path / "report.csv").set_index("file").reason
    assert "no such file" in reasons["D:\\survey\\heath\\a.wav"] and "after its end" in reasons["wood/a.wav"]
    assert "fits 2 files" in reasons["a"]
    assert "files here are called 'marsh/a.wav'" in find({"all.csv": written("csv", strays[1:2])}, status=2)
    assert "row 3: Confidence is 'high'" in find({"all.csv": written("csv").replace(b"0.75", b"high")}, status=2)
    with pytest.raises(InputError, match="a person marked"):
        read_results([("a.txt", b"1.0\t2.0\towl\n")], ["a.wav"])


def test_a_time_expanded_recording_is_timed_as_in_life(find, tmp_path):
    add_chunk(tmp_path / "files/wood/a.wav", b"guan", b"GUANO|Version: 1.0\nTE: 10\n")
    table, _ = find({"all.csv": written("csv")})
    assert table[["start_s", "end_s"]].to_numpy().tolist() == [[0, 3], [0.3, 0.4], [0, 0.3]]
