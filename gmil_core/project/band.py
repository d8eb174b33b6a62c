"""The band that a project's confirmed calls suggest."""

from __future__ import annotations

from functools import lru_cache

from gmil_core.labels.ledger import Ledger
from gmil_core.media.cut_settings import CutSettings
from gmil_core.pipeline.band import BandAdvice, Confirmed, suggest_band
from gmil_core.project.project import Project
from gmil_core.project.runs import Run, all_runs
from gmil_core.project.species import Species


@lru_cache(maxsize=2)
def _advice(runs: tuple[tuple[Species, Run], ...], ledger: Ledger) -> BandAdvice | None:
    if not any(ledger.verdicts(species.id) or run.labelling(species).within for species, run in runs):
        return None
    return suggest_band(
        [
            Confirmed(run.saved, run.segments, run.answers(species).verdicts, run.labelling(species).within)
            for species, run in runs
        ]
    )


def band_advice(project: Project, settings: CutSettings) -> BandAdvice | None:
    """None once the band has been changed, until the next training."""
    runs = all_runs(project)
    if any(run.saved.extractor.settings.band != settings.band for run in runs.values()):
        return None
    return _advice(tuple(runs.items()), project.ledger)
