import crowsetta
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gmil_core import InputError
from gmil_core.exports.folders.audacity import audacity_labels
from gmil_core.exports.folders.raven import raven_table
from gmil_core.media.audio.annotations.events import read_events
from gmil_core.media.audio.annotations.truth import timed_truth

SPANS = st.tuples(st.integers(0, 10**6), st.integers(1, 9000), st.integers(0, 9000), st.integers(1, 9000))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    st.lists(SPANS, max_size=5),
    st.sampled_from(["wren", "Mésange bleue", "=A1", "a, b; c"]),
    st.sampled_from(["raven", "audacity", "csv"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(".,"),
)
def test_events_come_back_however_they_were_saved(spans, name, form, encoding, newline, decimal):
    rows = [
        (start / 1000, (start + length) / 1000, float(low), float(low + height)) for start, length, low, height in spans
    ]
    events = pd.DataFrame(rows, columns=["start_s", "end_s", "low_hz", "high_hz"])
    if form == "csv":
        text = events.assign(species=name).to_csv(index=False, sep=";", lineterminator="\n")
    else:
        events = events.assign(species=name)
        text = (raven_table(events, 0, "a") if form == "raven" else audacity_labels(events)).decode()
    found = read_events(text.replace(".", decimal).replace("\n", newline).encode(encoding), "events")
    assert [(e.start_s, e.end_s, e.low_hz, e.high_hz, e.name) for e in found] == [(*row, name) for row in rows]


def test_a_raven_table_over_two_files_with_two_views_and_any_label_column():
    table = (
        "Selection\tView\tBegin Time (s)\tEnd Time (s)\tBegin Path\tFile Offset (s)\tWho\n"
        "1\tWaveform 1\t1.0\t2.0\tC:\\a.wav\t1.0\twren\n"
        "1\tSpectrogram 1\t1.0\t2.0\tC:\\a.wav\t1.0\twren\n"
        "2\tSpectrogram 1\t63.0\t63.5\tC:\\b.wav\t3.0\trobin\n"
    )
    found = [(e.file, e.start_s, e.end_s, e.name) for e in read_events(table.encode(), "t")]
    assert found == [("C:\\a.wav", 1, 2, "wren"), ("C:\\b.wav", 3, 3.5, "robin")]
    with pytest.raises(InputError, match="File Offset"):
        read_events(table.replace("File Offset", "Other").encode(), "t")


@pytest.mark.parametrize("text", ["start_s,end_s\n2,1\n", "start_s,end_s\n0:02,0:03\n", "1\t2\twren\nsoon\tlater\n"])
def test_a_bad_time_names_its_row(text):
    with pytest.raises(InputError, match="row 2"):
        read_events(text.encode(), "t")


def test_real_tables_read_as_other_readers_read_them(real_data):
    field = real_data / "field"
    theirs = crowsetta.formats.bbox.AudBBox.from_file(field / "spinetail.txt").to_bbox()
    ours = read_events((field / "spinetail.txt").read_bytes(), "")
    assert [(e.start_s, e.high_hz, e.name) for e in ours] == [(b.onset, b.high_freq, b.label) for b in theirs]
    for path in field.glob("*.selections.txt"):
        table = pd.read_csv(path, sep="\t").drop_duplicates("Selection")
        assert [e.end_s for e in read_events(path.read_bytes(), "")] == pytest.approx(table["End Time (s)"].tolist())


@pytest.mark.parametrize(
    "table",
    [
        "onset,offset,event_label|1,2,wren",
        "Begin Time (s),End Time (s),Species,Annotation|1,2,,wren",
        "Begin Time (s),End Time (s),Bird,Notes,Begin Clock Time,End File|1,2,wren,faint,05:30:01,a.wav",
    ],
)
def test_the_class_is_not_a_blank_column_a_measurement_or_a_note(table):
    (event,) = read_events(table.replace("|", "\n").encode(), "t")
    assert (event.start_s, event.end_s, event.name) == (1, 2, "wren")


def test_a_class_column_is_never_guessed():
    table = b"start,end,Bird,Call\n1,2,wren,song\n"
    with pytest.raises(InputError, match="'Bird', 'Call'"):
        read_events(table, "t")
    with pytest.raises(InputError, match="no column 'Kind'"):
        read_events(table, "t", "Kind")
    assert read_events(table, "t", "call")[0].name == "song"


def test_truth_about_no_file_is_listed_and_our_tables_find_their_own_folder(tmp_path):
    events = pd.DataFrame([(1.0, 2.0, 0.0, 9.0)], columns=["start_s", "end_s", "low_hz", "high_hz"])
    for site in ("north", "south"):
        (tmp_path / site).mkdir()
        (tmp_path / site / "a.Table.1.selections.txt").write_bytes(raven_table(events.assign(species=site), 0, "a.wav"))
    (tmp_path / "lost.txt").write_text("1\t2\towl\n")
    (tmp_path / "all.csv").write_text("file,start,end,class\nb.wav,1,2,wren\ngone.wav,1,2,owl\n")
    truth = timed_truth(tmp_path, ["north/a.wav", "south/a.wav", "b.wav"], None)
    assert (truth.classes, truth.unmatched) == (["north", "south", "wren"], ["gone.wav", "lost.txt"])
    table = pd.read_csv(tmp_path / "north/a.Table.1.selections.txt", sep="\t")
    assert table.iloc[0, -3:].to_dict() == {"Annotation": "north", "Begin File": "a.wav", "File Offset (s)": 1.0}
