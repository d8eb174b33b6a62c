"""Choosing a pretrained classifier's class, on simulated scores and with BirdNET."""

import json
import platform
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile

from gmil_core import InputError
from gmil_core.bags import Bags, offsets_of
from gmil_core.media.audio.birdnet import activations as birdnet_map
from gmil_core.media.audio.birdnet import network as birdnet_network
from gmil_core.media.cache import FeatureCache
from gmil_core.media.cut_settings import CutSettings
from gmil_core.media.extractor import Extractor
from gmil_core.media.prior import Classifier, choose_prior, class_named
from tests.support.sounds import sound, write_sound

NAMES = [["Parus major", "Great Tit"], ["Regulus ignicapilla", "Common Firecrest"], ["Parus minor", "Japanese Tit"]]
YES = np.arange(40) < 15


class Columns(Classifier):
    def names(self):
        return NAMES + [[]] * 297

    def scores(self, features, classes):
        return features[:, classes]


def bags_with(heard=None, sizes=(8,) * 40):
    bags = Bags(np.random.default_rng(0).normal(-4, 1.5, (sum(sizes), 300)), offsets_of(sizes))
    if heard is not None:
        bags.features[bags.offsets[:-1][YES], heard] += 7
    return bags


@pytest.mark.parametrize(
    ("target", "index"),
    [
        ("great_TIT", 0),
        ("Parus major_Great Tit", 0),
        ("Regulus ignicapilla", 1),
        ("Regulus ignicapillus", None),
        ("Parus minor", 2),
        ("Tit", None),
        ("", None),
    ],
)
def test_a_class_is_found_by_either_name(target, index):
    assert class_named(target, Columns().names()) == index


def test_the_name_comes_first_then_the_labels_and_the_note_says_which():
    def note(target, heard, yes=YES, no=~YES):
        return choose_prior(Columns(), target, bags_with(heard), yes, no).in_words("It")

    assert "Great Tit (Parus major) helped the model; that class was chosen by the name" in note("great tit", 0)
    assert "Firecrest (Regulus ignicapilla) helped the model; that class was chosen by your labels" in note("bird", 1)
    assert "class 8 helped" in note("bird", 7)
    assert "Great Tit (Parus major) was not used" in note("great tit", 1)
    assert "scores were not used" in note("bird", None)
    assert "helped" in note("great tit", None, no=np.zeros(40, bool))


def test_shuffled_labels_and_longer_yes_files_choose_no_class():
    rng = np.random.default_rng(1)
    bags = bags_with(1)
    shuffled = [rng.permutation(YES) for _ in range(20)]
    assert sum(choose_prior(Columns(), "bird", bags, yes, ~yes).index is not None for yes in shuffled) <= 1
    assert choose_prior(Columns(), "bird", bags_with(sizes=np.where(YES, 200, 4)), YES, ~YES).index is None


def test_features_with_no_classifier_have_no_prior():
    plain = Extractor.newest(CutSettings())
    assert plain.with_prior("great tit", bags_with(0), YES, ~YES) is plain
    assert plain.prior_scores(np.zeros((3, 9))) is None and plain.prior_note == ""


def test_clips_are_the_same_however_the_sound_arrives():
    samples = np.arange(400_000, dtype=np.float32)
    starts = np.array([0, 70_000, 140_000, 256_001])
    for start, clip in zip(starts, birdnet_map._clips(np.array_split(samples, 13), starts), strict=True):
        np.testing.assert_array_equal(clip, samples[start : start + 144_000])


def test_the_parts_give_the_whole_files_scores(birdnet_file):
    from ai_edge_litert.interpreter import Interpreter

    clip = sound(3.0, calls=[1], others=[4], rate=48_000)
    whole = Interpreter(str(birdnet_file))
    whole.allocate_tensors()
    whole.set_tensor(0, clip[None])
    whole.invoke()
    network = birdnet_network.network_at(birdnet_file)
    ours = network.weights @ network.hear(clip).mean(axis=0) + network.biases
    np.testing.assert_allclose(ours, whole.get_tensor(whole.get_output_details()[0]["index"])[0], atol=1e-3)


@pytest.mark.slow
def test_birdnet_finds_a_real_species_by_the_labels_and_the_choice_is_saved(birdnet_file, real_data, tmp_path):
    events = pd.read_csv(real_data / "nips4b/events.csv")
    with_it = events[events.species == "Oriolus oriolus"].file.value_counts().index
    names = [*with_it[:10], *events[~events.file.isin(with_it)].file.unique()[:10]]
    paths = {name: real_data / "nips4b/audio" / name for name in names}
    extractor = FeatureCache(tmp_path).learn(CutSettings(features="birdnet"), paths).with_network(birdnet_file)
    bags = Bags.from_arrays([extractor.describe(path).features for path in paths.values()])
    yes = np.arange(20) < 10
    chosen = extractor.with_prior("my bird", bags, yes, ~yes)
    assert chosen.key == extractor.key and "chosen by your labels" in chosen.prior_note
    assert chosen.prior.index == 4090  # its place in BirdNET's list
    document, arrays = chosen.entries()
    opened = Extractor.from_entries(json.loads(json.dumps(document)), arrays).with_network(birdnet_file)
    scores = opened.prior_scores(bags.features)
    np.testing.assert_allclose(opened.prior_scores(bags.features[5::7]), scores[5::7], atol=1e-4)
    assert np.median([own.max() for own in bags.split(scores)[:10]]) > scores[bags.offsets[10] :].max()
    assert sum(array.size for array in arrays.values()) < 50_000 and chosen.for_any_network().prior is None


def test_names_come_from_a_list_of_the_right_length_beside_the_file(birdnet_file, tmp_path, monkeypatch):
    network = birdnet_network.network_at(birdnet_file)
    monkeypatch.setattr(birdnet_network, "network_at", lambda _: network)
    (tmp_path / "Custom_Labels.txt").write_text("a_b\n")
    assert not any(birdnet_network.class_names(tmp_path / "m.tflite"))
    (tmp_path / "Global_Labels.txt").write_text("Strix aluco_Tawny Owl\n" * 6522)
    assert birdnet_network.class_names(tmp_path / "m.tflite")[-1] == ["Strix aluco", "Tawny Owl"]


@pytest.mark.parametrize(("seconds", "window"), [(0.002, 0.5), (4, 0.05), (9, 5)])
def test_birdnet_describes_windows_of_any_length(birdnet_file, tmp_path, seconds, window):
    settings = CutSettings(features="birdnet", window_s=window, band_hz=(1000, 9000))
    extractor = FeatureCache(tmp_path).learn(settings, {"a": write_sound(tmp_path / "a.wav", calls=[1])})
    soundfile.write(tmp_path / "b.wav", sound(seconds), 24_000)
    found = extractor.with_network(birdnet_file).describe(tmp_path / "b.wav")
    assert np.isfinite(found.features).all() and found.features[:, :1024].any(axis=1).all()


def test_an_intel_mac_is_not_told_to_install_what_does_not_exist(monkeypatch, tmp_path):
    extractor = Extractor.newest(CutSettings(features="birdnet"))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="not made for Intel Macs"):
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(platform, "machine", lambda: "x86_64")
        extractor.with_network(tmp_path)
