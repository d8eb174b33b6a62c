"""A run as the exports take it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict

from gmil_core.evaluation.precision import advise
from gmil_core.evaluation.trust import judge
from gmil_core.exports.export import Results
from gmil_core.media.source import Source
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.audits import Audit
from gmil_core.project.comparisons import OWN_LABELS, load_comparison
from gmil_core.project.fingerprints import fingerprint
from gmil_core.project.runs import Run
from gmil_core.project.species import Species
from gmil_core.project.staleness import TRUTH
from gmil_core.project.visits import visits_of


def _evidence(species: Species, run: Run) -> list[str]:
    """What Compare and the precision sample found, if they are about this run."""
    sentences = []
    inputs = run.inputs | {TRUTH: fingerprint(asdict(species.settings.truth))}
    if (loaded := load_comparison(species, OWN_LABELS)) and loaded[1].items() <= inputs.items():
        sentences.append(judge(loaded[0]).evidence)
    audit = Audit.load(species)
    answers = run.answers(species).answers
    if audit and not audit.is_stale(species, run) and not len(audit.unanswered(answers)):
        found = advise(audit.estimates(answers), species.settings.precision_percent / 100).estimate
        unsure = f", of which {found.unsure} unsure were taken as wrong for the lower bound" if found.unsure else ""
        sentences.append(
            f"In a random sample stratified by score, precision at a cut-off of {found.cutoff:g} was "
            f"{found.precision:.2f} (95% interval {found.low:.2f} to {found.high:.2f}; "
            f"{found.checked} segments checked{unsure})."
        )
    return sentences


def results_of(species: Species, run: Run, annotation: Annotation, source: Source | None, lead: str = "") -> Results:
    """Most exports need only the run, so they work with no ``source``, while the files are away."""
    project = species.project
    results = Results(
        annotation.saved,
        visits_of(species, source or Source("", absent=tuple(run.contents)), run.contents),
        run.current_report(species, annotation, lead),
        project.ledger.verdicts(species.id),
        run.files(project),
        _evidence(species, run),
        run.trained_elsewhere,
    )
    results.count(annotation)
    return results


def results_of_all(runs: Mapping[Species, Run], source: Source | None) -> tuple[list[Annotation], list[Results]]:
    whole = [run.annotation(species) for species, run in runs.items()]
    return whole, [
        results_of(species, run, annotation, source, f"{species.target}: " if len(runs) > 1 else "")
        for (species, run), annotation in zip(runs.items(), whole, strict=True)
    ]
