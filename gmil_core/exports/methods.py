"""A paragraph for the methods section of a paper."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version

from gmil_core import __version__
from gmil_core.errors import count_of
from gmil_core.exports.error_rates import cautions, rates_by_site_in_words, rates_in_words
from gmil_core.exports.export import Results, SummaryExport


def methods_paragraph(results: Results) -> str:
    saved = results.saved
    model = saved.model
    settings = saved.model.settings
    summary = saved.model.summary
    form = "linear" if model.feature_map.landmarks is None else "kernel"
    preset = "the published model" if settings.preset == "paper" else "gmil's default additions"
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "soundfile", "scikit-image")
    )
    held_out = "Too few files, or the published model, meant that training gave no held-out estimate."
    if summary.held_out_auc is not None:
        held_out = (
            "In the three-fold cross-validation that also chose the open settings (files at random, not by site), "
            f"held-out file labels were ranked with an AUC of {summary.held_out_auc:.2f}."
        )
    how = f"were inferred from file labels with gmil {__version__},"
    if results.trained_elsewhere:
        how = (
            f"were marked in {count_of(len(results.marks), 'file')} with gmil {__version__}, by applying a saved "
            "model. It had been trained beforehand, on files that are counted below,"
        )
    sentences = [
        f"Segments of '{saved.target}' {how} by generalized multi-instance learning "
        "(Pham, Raich, Fern, Wong and Guan).",
        saved.extractor.in_words(),
        f"A {form} logistic classifier was trained on {summary.positive_files:,} files with and "
        f"{summary.negative_files:,} without the target, and {summary.verdicts:,} checked segments ({preset}; "
        f"labeler Case {settings.case}, count threshold {model.threshold}, L2 penalty {settings.l2:g}, "
        f"solver '{settings.solver}', seed {settings.seed}).",
        f"Segments with a posterior of {saved.cutoff:g} or more were labelled positive.",
        held_out,
        results.choices.rule.in_words,
        rates_in_words(results, advising=False),
        rates_by_site_in_words(results),
        *cautions(results),
        *results.evidence,
        f"Libraries: {libraries}.",
    ]
    return " ".join(filter(None, sentences)) + "\n"


class MethodsParagraph(SummaryExport):
    label = "the paragraph"
    file_name = "methods.txt"
    about = "A paragraph with the settings and held-out results."
    section = "For your methods section"
    metavar = "TXT"
    is_prose = True
    heeds = ("rule",)

    def content(self, every: Sequence[Results]) -> bytes:
        return "\n".join(map(methods_paragraph, every)).encode()
