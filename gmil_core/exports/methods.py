"""A paragraph for the methods section of a paper."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version

from gmil_core import __version__
from gmil_core.errors import count_of, sentences
from gmil_core.exports.accuracy import accuracy_in_words
from gmil_core.exports.export import SummaryExport
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.summaries.error_rates import cautions, rates_by_site_in_words, rates_in_words
from gmil_core.summaries.results import Results

LIBRARIES = ("numpy", "scipy", "numba", "soundfile", "scikit-image")


def _extent(results: Results) -> str:
    files = results.used_files
    hours = files.hours.sum()
    length = f" ({hours:,.1f} hours)" if hours >= 1 else f" ({60 * hours:.1f} minutes)" if hours else ""
    sites = len(set(files.site.unique()) - {NO_SITE})
    return count_of(len(files), "file") + length + (f" from {count_of(sites, 'site')}" if sites else "")


def _origin(results: Results) -> str:
    """It follows the species' names."""
    method = "by generalized multi-instance learning (Pham et al. 2018)."
    if results.trained_elsewhere:
        return (
            f"were marked in {_extent(results)} with gmil {__version__}, by applying a saved model. It had been "
            f"trained beforehand, on files that are counted below, {method}"
        )
    summary = results.saved.model.summary
    said = ["file labels"] * bool(summary.positive_files + summary.negative_files) + ["checks"] * bool(summary.checks)
    return (
        f"were inferred from {_listed(said or ['file labels'])} with gmil {__version__}, {method} "
        f"The model was applied to {_extent(results)}."
    )


def _training(results: Results) -> str:
    model = results.saved.model
    settings = model.settings
    summary = model.summary
    form = "linear" if model.feature_map.landmarks is None else "kernel"
    preset = "the published model" if settings.preset == "paper" else "gmil's default additions"
    files = f"{summary.positive_files:,} files with and {summary.negative_files:,} without the target"
    checks = f"{count_of(summary.checks, 'check')} within files"
    said = f"{files}, and {checks}" if summary.positive_files + summary.negative_files else checks
    is_tested = summary.judgement.answer != "unknown" or summary.held_out_auc is not None
    return sentences(
        f"A {form} logistic classifier was trained on {said} ({preset}; labeler Case {settings.case}, count threshold "
        f"{model.threshold}, L2 penalty {settings.l2:g}, solver '{settings.solver}', seed {settings.seed}).",
        "It was tested by three-fold cross-validation, which also chose the open settings." * is_tested,
        summary.judgement.evidence,
    )


def _settings(results: Results) -> list[str]:
    """What several species may have in common."""
    checked = int(results.used_files.checked.sum())
    return [
        results.saved.extractor.in_words(),
        f"Segments with a score (posterior probability) of {results.saved.cutoff:g} or more were marked.",
        f"People's checks replaced the model's mark on {count_of(checked, 'segment')}." if checked else "",
        results.choices.rule.in_words,
    ]


def _findings(results: Results) -> list[str]:
    rates = [rates_in_words(results, advising=False), rates_by_site_in_words(results)]
    return [_training(results), *rates, accuracy_in_words(results), *results.evidence]


def methods_text(every: Sequence[Results]) -> str:
    """One paragraph; or for several species, one of all that holds for each, and then one of its own."""
    names: dict[str, list[str]] = {}
    for results in every:
        names.setdefault(_origin(results), []).append(f"'{results.saved.target}'")
    opening = [f"Segments of {_listed(own)} {origin}" for origin, own in names.items()]
    libraries = "Libraries: " + ", ".join(f"{name} {version(name)}" for name in LIBRARIES) + "."
    texts = [[*_settings(results), *_findings(results), *cautions(results)] for results in every]
    paragraphs = [[*opening, *texts[0], libraries]]
    if len(every) > 1:
        candidates = [*_settings(every[0])[:2], every[0].choices.rule.in_words, *cautions(every[0])]
        shared = [sentence for sentence in candidates if all(sentence in own for own in texts)]
        paragraphs = [[*opening, "Each species has a model of its own.", *shared, libraries]]
        for results, own in zip(every, texts, strict=True):
            paragraphs.append([f"{results.saved.target}:", *(sentence for sentence in own if sentence not in shared)])
    return "\n\n".join(sentences(*own) for own in paragraphs) + "\n"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


class MethodsParagraph(SummaryExport):
    label = "the paragraph"
    file_name = "methods.txt"
    about = "A paragraph with the settings and held-out results."
    metavar = "TXT"
    heeds = ("rule",)

    def content(self, every: Sequence[Results]) -> bytes:
        return methods_text(every).encode()
