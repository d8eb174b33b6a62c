"""The optional extras: BirdNET, DINOv2 and M4A."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image
from sklearn.metrics import f1_score

from gmil_core import InputError
from gmil_core.media.audio.birdnet import embeddings as birdnet
from gmil_core.media.audio.birdnet import network as birdnet_network
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.segments import FileSegments
from tests.support.needs import package
from tests.support.sounds import RATE, marked, sound, true_calls

pytestmark = pytest.mark.slow


@pytest.mark.filterwarnings("ignore:.*preserve_all_tensors")
def test_the_embedding_is_the_tensor_that_the_makers_package_reads(birdnet_file):
    from ai_edge_litert.interpreter import Interpreter
    from birdnet.acoustic.models.v2_4.tf import AcousticTFBackendFP32V2_4

    clip = sound(1.0, calls=[0], rate=48_000)
    whole = Interpreter(str(birdnet_file), experimental_preserve_all_tensors=True)
    whole.allocate_tensors()
    whole.set_tensor(0, np.tile(clip, 3)[None])
    whole.invoke()
    expected = whole.get_tensor(AcousticTFBackendFP32V2_4.encoding_out_idx())[0]
    np.testing.assert_allclose(birdnet.embed(clip, birdnet_file), expected, atol=1e-4)


@pytest.mark.parametrize("segments", ["windows", "syllables"])
def test_birdnet_end_to_end(gmil, survey, birdnet_file, segments):
    model = ("--feature-model", birdnet_file)
    options = ("--labels", survey / "labels.csv", "--out", survey / "out.csv", "--model-out", survey / "m.gmil")
    assert "non-commercial" in gmil(
        "annotate", survey / "files", *options, "--features", "birdnet", "--segments", segments, *model
    )
    table = pd.read_csv(survey / "out.csv")
    assert marked(table.assign(segment=table.start_s // 0.5)) == true_calls(survey)
    predict = ("predict", survey / "m.gmil", survey / "files", "--out", survey / "new.csv")
    gmil(*predict, *model)
    assert pd.read_csv(survey / "new.csv").probability.equals(table.probability)
    assert "not BirdNET" in gmil(*predict, "--feature-model", survey / "labels.csv", status=2)


def test_a_windows_context_is_the_unbroken_sound_around_it(birdnet_file, tmp_path):
    samples = sound(7.0, calls=[1], others=[12], rate=birdnet.RATE)
    soundfile.write(tmp_path / "a.wav", samples, birdnet.RATE, "FLOAT")
    found = FileSegments(np.array([[0.5, 1], [2.25, 2.75], [6, 6.5]]), np.zeros((3, 1)), (7.0, birdnet.RATE))
    contexts = birdnet.embed_contexts(Recording(tmp_path / "a.wav"), found, CutSettings(), birdnet_file)
    first, middle, last = (
        birdnet.embed(samples[s * birdnet.RATE :][: birdnet.SAMPLES], birdnet_file) for s in (0, 2, 4)
    )
    np.testing.assert_allclose(contexts, [first, (first + middle) / 2, last], atol=0.01)


def test_with_no_file_named_the_makers_package_supplies_it(birdnet_file, monkeypatch):
    """Their download is replaced here; the call to it is real."""
    from birdnet.acoustic.models.v2_4.tf import AcousticTFDownloaderV2_4 as Downloader
    from ordered_set import OrderedSet

    def offline(*_):
        raise ConnectionError

    birdnet_network._downloaded.cache_clear()
    monkeypatch.setattr(Downloader, "get_model_path_and_labels", offline)
    with pytest.raises(InputError, match="could not be fetched"):
        birdnet.embed(sound(0.5), None)
    monkeypatch.setattr(Downloader, "get_model_path_and_labels", lambda *_: (birdnet_file, OrderedSet(["a_b"])))
    np.testing.assert_array_equal(birdnet.embed(sound(0.5), None), birdnet.embed(sound(0.5), birdnet_file))
    birdnet_network._downloaded.cache_clear()


def test_dinov2_by_name_and_from_a_folder_and_no_other_weights(gmil, tmp_path, real_data):
    package("transformers")
    from transformers import AutoModel

    (tmp_path / "files").mkdir()
    photos = sorted((real_data / "msrc/images").glob("*.jpg"))[::30]
    out = tmp_path / "out.csv"
    grass = {path.name: np.asarray(Image.open(real_data / f"msrc/classes/{path.stem}.png")) == 2 for path in photos}
    for path in photos:
        shutil.copy(path, tmp_path / "files")
    cover = [f"{name},{mask.mean():.0%}" for name, mask in grass.items()]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *cover]))
    outputs = ("--out", out, "--model-out", tmp_path / "m")
    gmil("annotate", tmp_path / "files", "--labels", tmp_path / "labels.csv", "--features", "dinov2", *outputs)
    table = pd.read_csv(out)
    centres = [grass[row.file][row.y + row.height // 2, row.x + row.width // 2] for row in table.itertuples()]
    assert f1_score(centres, table.label) > f1_score(centres, table.file_label != "0%") + 0.1

    network = AutoModel.from_pretrained("facebook/dinov2-small")
    network.save_pretrained(tmp_path / "same")
    network.layernorm.weight.data *= 2
    network.save_pretrained(tmp_path / "other")
    predict = ("predict", tmp_path / "m", tmp_path / "files", "--out", out, "--feature-model")
    gmil(*predict, tmp_path / "same")
    assert pd.read_csv(out).probability.equals(table.probability)
    assert "another version of dinov2" in gmil(*predict, tmp_path / "other", status=2)
    assert "could not be loaded" in gmil(*predict, tmp_path / "files", status=2)


def test_a_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    with pytest.raises(InputError, match=r"run\.py add birdnet"):
        Extractor.newest(CutSettings(features="birdnet")).with_network(tmp_path)


def test_m4a_is_read(tmp_path):
    import av

    original = sound(8, calls=[9])
    with av.open(tmp_path / "a.m4a", "w") as container:
        stream = container.add_stream("aac", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(original[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        frame.pts = 0
        container.mux([*stream.encode(frame), *stream.encode()])
    recording = Recording(tmp_path / "a.m4a")
    samples = np.concatenate(list(recording.blocks()))
    assert recording.duration_s == pytest.approx(8, abs=0.1) and not recording.warnings
    assert np.corrcoef(samples[: len(original)], original)[0, 1] > 0.9
    np.testing.assert_allclose(recording.clip(4.5, 5.0), samples[int(4.5 * RATE) : 5 * RATE], atol=0.02)
