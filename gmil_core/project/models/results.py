"""A run as the exports take it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial

from gmil_core.by_identity import ByIdentity
from gmil_core.evaluation.trust import judge
from gmil_core.exports.export import Export, Part
from gmil_core.exports.result_tables import ResultTable
from gmil_core.media.sources.source import Source
from gmil_core.pipeline.annotation import Annotation
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.models.comparisons import OWN_LABELS, load_comparison
from gmil_core.project.models.runs import Run
from gmil_core.project.models.staleness import TRUTH
from gmil_core.project.project import Project
from gmil_core.project.species import Species
from gmil_core.project.store.fingerprints import fingerprint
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


@dataclass(frozen=True, eq=False)
class Findings:
    """Some species' results, which keep what has been worked out from them, as a page asks again at every click."""

    project: Project
    whole: Part
    every: Sequence[Results]
    _summaries: dict[ResultTable, Summary] = field(default_factory=dict)
    _details: dict[Export, str] = field(default_factory=dict)
    _prose: dict[Export, str] = field(default_factory=dict)

    def as_chosen(self) -> Findings:
        """Under the project's present rule, occasion and gap."""
        choices = self.project.settings.choices
        return self if choices == self.every[0].choices else _under(choices, self)

    def summary(self, table: ResultTable) -> Summary:
        if table not in self._summaries:
            self._summaries[table] = table.summary(self.whole, self.every)
        return self._summaries[table]

    def details(self, export: Export) -> str:
        if export not in self._details:
            self._details[export] = export.details(self.every)
        return self._details[export]

    def prose(self, export: Export) -> str:
        if export not in self._prose:
            self._prose[export] = export.download(self.whole, self.every).decode()
        return self._prose[export]


@dataclass(frozen=True)
class _CacheKey:
    """Two are equal if their ``state`` is."""

    state: tuple[object, ...]
    runs: Mapping[Species, Run] = field(compare=False)
    source: Source | None = field(compare=False)


@lru_cache(maxsize=2)
def _counted(grounds: _CacheKey) -> Findings:
    return Findings(next(iter(grounds.runs)).project, *results_of_all(grounds.runs, grounds.source))


@lru_cache(maxsize=2)
def _under(choices: Choices, counted: Findings) -> Findings:
    every = [replace(results, choices=choices, notices=[]) for results in counted.every]
    return Findings(counted.project, counted.whole, every)


def findings_of(runs: Mapping[Species, Run], source: Source | None) -> Findings:
    """The same object, until anything changes that it depends on."""
    project = next(iter(runs)).project
    state = (
        *(
            (ByIdentity(run.annotation(species)), species.settings.precision_percent, *_evidence(species, run))
            for species, run in runs.items()
        ),
        *(each.name for each in Species.all_of(project)),  # a folder with a species' name is no site
        ByIdentity(project.ledger),
        ByIdentity(source),
    )
    return _counted(_CacheKey(state, runs, source)).as_chosen()
