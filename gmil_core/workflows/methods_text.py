"""A paragraph for the methods section of a paper."""

from __future__ import annotations

from importlib.metadata import version

from gmil_core import __version__
from gmil_core.formats.model_file import SavedModel
from gmil_core.media.settings import CutSettings

FEATURES = {
    "windows": "filters learned from the recordings without labels",
    "syllables": "shape, profile and gradient features",
    "superpixels": "colour and texture features",
    "grid": "colour and texture features",
    "birdnet": "BirdNET 2.4 embeddings and gmil's built-in features",
    "dinov2": "DINOv2 patch tokens",
}


def _cutting(cut: CutSettings) -> str:
    if cut.medium == "table":
        return "Segments and their features were supplied as a table."
    features = FEATURES.get(cut.features) or FEATURES[cut.segments]
    if cut.medium == "photo":
        pieces = "SLIC superpixels" if cut.segments == "superpixels" else "grid cells"
        return f"Photos were cut into about {cut.pieces} {pieces} each, described by {features}."
    pieces = (
        f"{cut.window_s:g} s windows" if cut.segments == "windows" else f"syllables (sensitivity {cut.sensitivity:g})"
    )
    channel = f"channel {cut.channel}" if cut.channel else "channels mixed"
    return (
        f"Recordings ({cut.band[0]:g}-{cut.band[1]:g} Hz, {channel}) were cut into {pieces}, described by {features}."
    )


def methods_paragraph(saved: SavedModel, *further: str) -> str:
    model, settings, facts = saved.model, saved.model.settings, saved.model.facts
    form = "linear" if model.feature_map.landmarks is None else "kernel"
    preset = "the published model" if settings.preset == "paper" else "gmil's default additions"
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "soundfile", "scikit-image")
    )
    held_out = "Too few files, or the published model, meant that training gave no held-out estimate."
    if facts.held_out_auc is not None:
        held_out = (
            "In the three-fold cross-validation that also chose the open settings (files at random, not by site), "
            f"held-out file labels were ranked with an AUC of {facts.held_out_auc:.2f}."
        )
    sentences = [
        f"Segments of '{saved.target}' were inferred from file labels with gmil {__version__}, by generalized "
        "multi-instance learning (Pham, Raich, Fern, Wong and Guan).",
        _cutting(saved.describer.settings),
        f"A {form} logistic classifier was trained on {facts.positive_files:,} files with and {facts.negative_files:,} "
        f"without the target, and {facts.verdicts:,} checked segments ({preset}; labeler Case {settings.case}, count "
        f"threshold {model.threshold}, L2 penalty {settings.l2:g}, solver '{settings.solver}', seed {settings.seed}).",
        f"Segments with a posterior of {saved.cutoff:g} or more were labelled positive.",
        held_out,
        *further,
        f"Libraries: {libraries}.",
    ]
    return " ".join(filter(None, sentences)) + "\n"
