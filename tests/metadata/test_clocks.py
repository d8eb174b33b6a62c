import numpy as np
import pytest
import soundfile

from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.sources.source import Source
from gmil_core.metadata.sheets import Metadata
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.metadata.summary import sites_and_times_in_words
from tests.support.sounds import RATE, leave_out_silence, sound, write_audiomoth, write_sound

NAME = "20260502_193000"  # 05:30 on the next day, at UTC+10


def on_utc(path):
    path.parent.mkdir(exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1) as out:
        out.comment = "Recorded at 19:30:00 02/05/2026 (UTC) by AudioMoth 24E1440500000001 at medium gain."
        out.write(sound(1))


def read(folder, *sheets):
    source = Source.of_folder("", folder)
    metadata = Metadata()
    for sheet in sheets:
        metadata.add(sheet.replace("|", "\n").encode(), "sheet.csv", source.names)
    return SitesAndTimes(source, metadata=metadata)


@pytest.mark.parametrize("suffix", ["WAV", "flac"])
@pytest.mark.parametrize("date", ["", "2026-05-03", "2026-05-02", "46145"])
def test_an_audiomoth_on_utc_gets_the_local_time_in_any_format_and_beside_a_sheets_date(tmp_path, suffix, date):
    on_utc(tmp_path / (name := f"n/{NAME}.{suffix}"))
    found = read(tmp_path, "site,utc_offset|n,+10", f"file,site,date|{name},n,{date}")
    assert str(found.time(name)) == "2026-05-03 05:30:00"


def test_a_sheet_can_say_that_names_are_in_utc(tmp_path):
    for site in "ns":
        write_sound(tmp_path / f"{site}/{NAME}.wav", seconds=1)
    found = read(tmp_path, "site,utc_offset,recorder_clock|n,+10,UTC|s,+10,|Total,20,")
    assert [str(found.time(f"{site}/{NAME}.wav")) for site in "ns"] == ["2026-05-03 05:30:00", "2026-05-02 19:30:00"]


def test_one_sites_offset_does_not_speak_for_another(tmp_path):
    for site in "ns":
        on_utc(tmp_path / f"{site}/{NAME}.WAV")
    found = read(tmp_path, "site,utc_offset|n,+10")
    assert "on UTC in 1 file" in sites_and_times_in_words(found, found.source.names)[1]


def test_an_address_is_no_site_and_a_deployment_is_at_its_location(tmp_path):
    for name in "ab":
        write_sound(tmp_path / f"{name}.wav", seconds=1)
    found = read(
        tmp_path, "file,site|a.wav,https://example.org/a|b.wav,d1", "deploymentID,locationName|d1,North|d2,North"
    )
    assert [found.site(f"{name}.wav") for name in "ab"] == ["", "North"]


def test_a_triggered_file_is_read_with_its_silences(tmp_path):
    path = write_audiomoth(tmp_path / "053000T.WAV", "05:30:00 03/05/2026 (UTC)", sound(calls=[1, 5]))
    leave_out_silence(path, 1.5, blocks=1 + 60 * RATE // 256)
    recording = Recording(path)
    samples = np.concatenate([*recording.blocks()])
    assert set(np.flatnonzero(np.abs(samples) > 0.1) // (RATE // 2)) == {1, 125} and len(samples) == 64 * RATE
    np.testing.assert_array_equal(recording.clip(61, 63), samples[61 * RATE : 63 * RATE])
