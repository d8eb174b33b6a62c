"""What is known of each species, with a model or without, as the summaries and exports take it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

from gmil_core.by_identity import ByIdentity
from gmil_core.evaluation.trust import judge
from gmil_core.exports.export import Export, Part
from gmil_core.exports.result_tables import ResultTable
from gmil_core.labels.statements import Verdict
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.birdnet_results import (
    candidates_for,
    detections_in,
    heard_as,
    kept_results,
    result_ids,
    searched_files,
)
from gmil_core.project.labelling.labels import current_labelling, segment_checks
from gmil_core.project.models.comparisons import OWN_LABELS, load_comparison
from gmil_core.project.models.runs import RUN, Run, all_runs
from gmil_core.project.models.staleness import TRUTH
from gmil_core.project.project import Project
from gmil_core.project.species import SPECIES_REMEMBERED, Species
from gmil_core.project.store.fingerprints import fingerprint
from gmil_core.summaries.checked import CheckedRecords
from gmil_core.summaries.choices import Choices
from gmil_core.summaries.results import Results
from gmil_core.summaries.summary import Summary


def _evidence(species: Species, run: Run) -> list[str]:
    """What Compare found, if it is about this run."""
    sentences = []
    inputs = run.inputs | {TRUTH: fingerprint(asdict(species.settings.truth))}
    if (loaded := load_comparison(species, OWN_LABELS)) and loaded[1].items() <= inputs.items():
        sentences.append(judge(loaded[0]).evidence)
    return sentences


def results_of(species: Species, run: Run, annotation: Annotation, source: Source | None, lead: str = "") -> Results:
    """Most exports need only the run, so they work with no ``source``, while the files are away."""
    project = species.project
    results = Results(
        annotation.saved,
        sites_and_times_of(species, source or Source("", absent=tuple(run.contents)), run.contents),
        partial(run.current_report, species, annotation, lead),
        project.ledger.verdicts(species.id),
        run.files(project),
        _evidence(species, run),
        run.trained_elsewhere,
        choices=project.settings.choices,
        precision=species.settings.precision_percent / 100,
    )
    results.count(annotation)
    return results


def results_of_all(runs: Mapping[Species, Run], source: Source | None) -> tuple[list[Annotation], list[Results]]:
    whole = [run.annotation(species) for species, run in runs.items()]
    return whole, [
        results_of(species, run, annotation, source, f"{species.target}: " if len(runs) > 1 else "")
        for (species, run), annotation in zip(runs.items(), whole, strict=True)
    ]


@dataclass(frozen=True)
class _CacheKey:
    """Two are equal if their ``state`` is."""

    state: tuple[object, ...]
    runs: Mapping[Species, Run | None] = field(compare=False)
    source: Source | None = field(compare=False)


@lru_cache(maxsize=SPECIES_REMEMBERED)
def _checked(key: _CacheKey) -> CheckedRecords | None:
    (species,) = key.runs
    inventory = look(project := species.project)
    said = current_labelling(species, inventory)
    verdicts = project.ledger.verdicts(species.id)
    yeses = [name for name, is_yes in segment_checks(species, inventory.index) if is_yes]
    sites_and_times = sites_and_times_of(species, inventory.source, inventory.index.contents)
    records = CheckedRecords(
        species.target,
        sites_and_times,
        inventory.index,
        said,
        verdicts=verdicts,
        checked_files=yeses,
        choices=project.settings.choices,
    )
    if (kept := kept_results(project)) and (names := heard_as(species, detections := detections_in(kept, inventory))):
        candidates = candidates_for(names, detections, inventory)
        return replace(
            records,
            candidates=candidates.table,
            answers=candidates.answers(verdicts, inventory.index),
            searched=searched_files(kept, inventory),
            scientific=detections.scientific.get(names[0], ""),
        )
    return records if len(records.all_files) else None


def _checked_key(species: Species, inventory: Inventory, names: Sequence[str]) -> _CacheKey:
    """Another species' checks do not change it."""
    project = species.project
    said = project.ledger.statements
    own = tuple(each.id for each in said if not isinstance(each, Verdict) or each.species == species.id)
    state = (
        species,
        own,
        inventory,
        result_ids(project),
        species.settings.birdnet_name,
        project.settings.choices,
        *names,
    )
    return _CacheKey(state, {species: None}, inventory.source)


@dataclass(frozen=True, eq=False)
class Findings:
    """Some species' results, which keep what has been worked out from them, as a page asks again at every click.

    ``whole`` and ``every`` are of those with a model. ``species`` goes with ``records``.
    """

    project: Project
    species: Sequence[Species]
    whole: Part
    every: Sequence[Results]
    checked: Sequence[CheckedRecords] = ()
    _summaries: dict[ResultTable, Summary] = field(default_factory=dict)
    _details: dict[Export, str] = field(default_factory=dict)

    @property
    def records(self) -> list[Results | CheckedRecords]:
        return [*self.every, *self.checked]

    def taken_by(self, export: Export) -> tuple[Any, Any]:
        """The parts and the records of the species that it can be made for."""
        if export.needs_model:
            return self.whole, self.every
        return [*self.whole, *[None] * len(self.checked)], self.records

    def as_chosen(self) -> Findings:
        """Under the project's present rule, season, occasion and gap."""
        choices = self.project.settings.choices
        return self if all(each.choices == choices for each in self.records) else _under(choices, self)

    def summary(self, table: ResultTable) -> Summary:
        if table not in self._summaries:
            self._summaries[table] = table.summary(*self.taken_by(table))
        return self._summaries[table]

    def details(self, export: Export) -> str:
        if export not in self._details:
            self._details[export] = export.details(self.taken_by(export)[1])
        return self._details[export]


@lru_cache(maxsize=4)
def _counted(key: _CacheKey) -> tuple[list[Annotation], list[Results]]:
    return results_of_all({species: run for species, run in key.runs.items() if run}, key.source)


@lru_cache(maxsize=4)
def _joined(project: Project, modelled: _CacheKey, checked: tuple[tuple[Species, CheckedRecords], ...]) -> Findings:
    species = [*modelled.runs, *(each for each, _ in checked)]
    return Findings(project, species, *_counted(modelled), [records for _, records in checked])


@lru_cache(maxsize=4)
def _under(choices: Choices, counted: Findings) -> Findings:
    every = [replace(results, choices=choices, notices=[]) for results in counted.every]
    checked = [each if each.choices == choices else replace(each, choices=choices) for each in counted.checked]
    return Findings(counted.project, counted.species, counted.whole, every, checked)


def every_run(species: Species) -> dict[Species, Run | None]:
    """None for a species with no model. Damaged runs, and those of another medium, are left out."""
    runs = all_runs(species.project)
    lead = runs.get(species) or next(iter(runs.values()), None)
    return {
        each: runs.get(each)
        for each in Species.all_of(species.project)
        if not each.result_id(RUN) or (lead and each in runs and runs[each].segments.medium == lead.segments.medium)
    }


def findings_of(runs: Mapping[Species, Run | None], source: Source | None) -> Findings:
    """The same object, until anything changes that it depends on. ``source`` has the files as the runs name them.

    A species with no model is left out if nothing is known of it, or while the files are away.
    """
    project = next(iter(runs)).project
    modelled = {species: run for species, run in runs.items() if run}
    names = [each.name for each in Species.all_of(project)]  # a folder with a species' name is no site
    state = (
        *(
            (ByIdentity(run.annotation(species)), species.settings.precision_percent, *_evidence(species, run))
            for species, run in modelled.items()
        ),
        *names,
        ByIdentity(project.ledger),
        ByIdentity(source),
    )
    checked = []
    if source and (others := [species for species in runs if species not in modelled]):
        inventory = look(project)
        checked = [(each, own) for each in others if (own := _checked(_checked_key(each, inventory, names)))]
    return _joined(project, _CacheKey(state, modelled, source), tuple(checked)).as_chosen()
