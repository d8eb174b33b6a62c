"""`gmil explore`, and BirdNET-Analyzer's results in bulk."""

import tracemalloc

import pandas as pd
import pytest

from gmil_core.cli import main
from gmil_core.errors import InputError
from gmil_core.labels.checks import birdnet_results
from gmil_core.labels.checks.birdnet_results import COLUMNS, on_disk, read_results
from tests.support.sounds import true_calls, write_candidates, write_sound


def filled(path, is_yes):
    table = pd.read_csv(path)
    return table.assign(verdict=[int(is_yes(row)) for row in table.itertuples()])


def test_a_rare_sound_leads_a_group_and_naming_it_starts_a_species(tmp_path, gmil):
    for number in range(20):
        write_sound(
            tmp_path / f"files/{number}.wav", seconds=12, others=[2, 9, 20], calls=[15] * (number < 3), seed=number
        )
    gmil("explore", tmp_path / "files", "--features", "builtin", "--out", out := tmp_path / "groups.csv")
    table = filled(out, lambda row: row.file in ("0.wav", "1.wav", "2.wav") and row.start_s < 7.7 < row.end_s)
    assert table.columns[:7].tolist() == [
        "file",
        "start_s",
        "end_s",
        "species",
        "scientific_name",
        "confidence",
        "verdict",
    ]
    firsts = table.drop_duplicates("group")
    group = table[table.group == firsts.group[firsts.verdict.idxmax()]]
    assert group.verdict.all() and (table.end_s - table.start_s).max() <= 3.001
    group.assign(species="sweep").to_csv(named := tmp_path / "named.csv", index=False)
    gmil("annotate", tmp_path / "files", "--verdicts", named, "--target", "sweep", "--out", out := tmp_path / "s.csv")
    assert set(pd.read_csv(out).nlargest(3, "probability").segment) == {15}


def test_checks_of_candidates_settle_the_sites_with_no_model(survey, gmil):
    calls = true_calls(survey)
    explore = ("explore", survey / "files", "--candidates", write_candidates(survey), "--out")
    gmil(*explore, first := survey / "first.csv", "--checks", 2)
    assert pd.read_csv(first).species.tolist() == ["Sweep", "Whistle"]
    assert "No species has a yes" in gmil(*explore, survey / "x.csv", "--checks-for", "sites", status=2)
    gmil(
        *explore,
        sites := survey / "sites.csv",
        "--checks-for",
        "sites",
        "--target",
        "Sweep",
        "--presence",
        survey / "p.csv",
    )
    assert set(pd.read_csv(survey / "p.csv").status) == {"marked but unchecked"}

    def is_yes(row):
        return row.file.startswith("site0") and any(
            name == row.file and row.start_s <= at / 2 < row.end_s for name, at in calls
        )

    filled(sites, is_yes).to_csv(sites, index=False)
    gmil(*explore, survey / "x.csv", "--verdicts", sites, "--presence", survey / "p.csv")
    presence = pd.read_csv(survey / "p.csv")
    assert presence[["species", "site", "status"]].to_numpy().tolist() == [
        ["Sweep", "site0", "confirmed"],
        ["Sweep", "site1", "none found"],
    ]
    assert pd.read_csv(survey / "x.csv").species[0] == "Whistle"


def test_two_tables_that_disagree_say_where_and_how_much(survey, gmil):
    places = pd.DataFrame(
        {"file": [f"site0/rec{n:02d}.wav" for n in (0, 1, 4, 5, 8, 9, 12, 13)], "start_s": 0, "end_s": 3}
    )
    places.assign(verdict=[0, 1, 0, 1, 0, 1, 0, 1]).to_csv(survey / "a.csv", index=False)
    places.assign(verdict=[0, 1, 0, 1, 0, 1, 1, 0]).to_csv(survey / "b.csv", index=False)
    tables = ("--verdicts", survey / "a.csv", "--verdicts", survey / "b.csv")
    said = gmil("annotate", survey / "files", *tables, "--out", survey / "out.csv")
    assert "share 8 places, and disagree on 2 (kappa 0.50)" in said and "site0/rec12.wav at 0, 3" in said


def write_results(path, rows, bad_row=None):
    lines = [
        f"{3 * (n % 20)};{3 * (n % 20) + 3};Avis n{n % 7};Bird {n % 7};0,{n % 89 + 10};{n // 20}.wav\r\n"
        for n in range(rows)
    ]
    if bad_row:
        lines[bad_row - 3] = "soon;3;Avis;Bird;0,5;0.wav\r\n"
    path.write_text(
        "Results\r\nStart (s);End (s);Scientific name;Common name;Confidence;File\r\n" + "".join(lines), newline=""
    )
    return [on_disk(path)]


def test_a_long_table_is_read_in_parts_to_the_same_rows_in_memory_that_does_not_grow(tmp_path, monkeypatch):
    given = write_results(tmp_path / "short.csv", 5000)
    (whole,) = read_results(given, ["0.wav"]).parts(COLUMNS)
    monkeypatch.setattr(birdnet_results, "PART_BYTES", 50_000)
    monkeypatch.setattr(birdnet_results, "PART_ROWS", 1000)
    peaks = []
    for each in (given, write_results(tmp_path / "long.csv", 40_000)):
        tracemalloc.start()
        results = read_results(each, ["0.wav"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert pd.concat(results.parts(COLUMNS))[:5000].to_numpy().tolist() == whole.to_numpy().tolist()
    assert len(results) == 40_000 and peaks[1] < 1.5 * peaks[0]
    with pytest.raises(InputError, match="row 4321: Start"):
        read_results(write_results(tmp_path / "bad.csv", 5000, bad_row=4321), ["0.wav"])


@pytest.mark.slow
def test_birdnet_names_a_real_bird_and_coordinates_rule_out_other_continents(real_data, birdnet_file, tmp_path, gmil):
    events = pd.read_csv(real_data / "nips4b/events.csv")
    lengths = (events.end_s - events.start_s).groupby([events.species, events.file]).sum()
    (tmp_path / "files/wood").mkdir(parents=True)
    for name in lengths.groupby("species").idxmax().str[1].unique()[::4]:
        (tmp_path / "files/wood" / name).write_bytes((real_data / "nips4b/audio" / name).read_bytes())
    (tmp_path / "files/wood/broken.wav").write_bytes(b"no sound")
    explore = ("explore", tmp_path / "files", "--feature-model", birdnet_file, "--out", out := tmp_path / "out.csv")
    heard = {}
    for place, degrees in {"France": "43.6 N,3.9 E", "Peru": "-12,-71"}.items():
        (sheet := tmp_path / "sites.csv").write_text(f"site,Lat,Lon\nwood,{degrees}\n")
        (tmp_path / "by_file.csv").write_text(
            "file,site\n" + "".join(f"{path.name},wood\n" for path in (tmp_path / "files/wood").iterdir())
        )
        said = main([*map(str, explore), "--metadata", str(sheet), "--metadata", str(tmp_path / "by_file.csv")])
        heard[place] = set(pd.read_csv(out).scientific_name) if said == 0 else set()
        out.unlink(missing_ok=True)
    assert len(set(events.species) & heard["France"] - heard["Peru"]) >= 3
    said = gmil(*explore)
    assert "all over the world" in said and "1 skipped" in said
    assert heard["France"] <= set(pd.read_csv(out).scientific_name)
