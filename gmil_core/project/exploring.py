"""What is in a project's recordings, before anything is labelled."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import pandas as pd

from gmil_core.bags import UNKNOWN
from gmil_core.labels.statements import FileRef
from gmil_core.labels.verdicts import latest_by_stretch
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.checking.birdnet_candidates import STRETCH, Detections, check_audible
from gmil_core.pipeline.exploring.birdnet import hear_species
from gmil_core.pipeline.exploring.groups import group_sounds
from gmil_core.pipeline.exploring.order import CLIPS_FOR_A_SPECIES, WEAK_BELOW, in_rounds
from gmil_core.pipeline.reading.survey import SurveyReader
from gmil_core.pipeline.reading.workers import Workers
from gmil_core.progress import Progress, silent
from gmil_core.project.files.inventory import Inventory, look
from gmil_core.project.files.metadata import sites_and_times_of
from gmil_core.project.labelling.birdnet_results import detections_in, heard_as, keep_results, kept_results
from gmil_core.project.labelling.labels import current_labelling
from gmil_core.project.models.reading import every_file, open_reader
from gmil_core.project.models.runs import all_runs
from gmil_core.project.project import Project
from gmil_core.project.species import Species

GROUPS = "groups"


def run_birdnet(species: Species, progress: Progress = silent) -> None:
    """The project takes BirdNET's features unless it has a model, so that training need not hear the files again."""
    project = species.project
    inventory = every_file(project, progress)
    check_audible(source := inventory.source)
    cut = replace(project.cut_settings(source.medium), segments="windows", features="birdnet")
    whole_band = replace(cut, band_hz=None)
    digests = {name: seen.digest for name, seen in inventory.read.items()}
    reader = SurveyReader.open(
        source, whole_band, project.cache, Workers.from_environment(), progress, project.network, digests
    )
    keep_results(inventory, *hear_species(reader, sites_and_times_of(species, source, inventory.contents), progress))
    if not all_runs(project):
        project.set_cut_settings(cut)


def find_groups(species: Species, progress: Progress = silent) -> None:
    inventory = every_file(project := species.project, progress)
    check_audible(inventory.source)
    table = group_sounds(open_reader(inventory, progress), progress)
    rows = table.assign(content=table.file.map(inventory.contents.get)).to_dict("records")
    with project.transaction() as db:
        db.execute("DELETE FROM results WHERE species IS NULL AND name = ?", (GROUPS,))
        db.execute("INSERT INTO results (name, content) VALUES (?, ?)", (GROUPS, json.dumps(rows).encode()))


def saved_groups(inventory: Inventory) -> pd.DataFrame:
    """As ``group_sounds`` gives them, in the files that are still here."""
    found = inventory.project.query("SELECT content FROM results WHERE species IS NULL AND name = ?", GROUPS)
    rows = json.loads(found[0][0]) if found else []
    named = [row | {"file": inventory.index.find(FileRef(row["file"], row["content"]))} for row in rows]
    return pd.DataFrame(named, columns=[*STRETCH, "group", "sounds"]).dropna(subset="file")


@dataclass(frozen=True, eq=False)
class Community:
    """The best ``clips`` of each name at each site, with their answers, and the species that the names stand for."""

    clips: pd.DataFrame
    species: dict[str, Species]
    confirmed_at: dict[str, set[str]]  # the sites, by name

    @cached_property
    def to_confirm(self) -> pd.DataFrame:
        """Of the names that have no yes."""
        unconfirmed = self.clips[~self.clips.common.isin(self.confirmed_at.keys())]
        ranked = in_rounds(unconfirmed, ["common"])
        is_weak = (ranked.confidence < WEAK_BELOW) & (ranked["round"] > 0)
        return ranked[(ranked["round"] < CLIPS_FOR_A_SPECIES) & (ranked.answer == UNKNOWN) & ~is_weak]


@lru_cache(maxsize=2)
def _best_clips(detections: Detections, sites: SitesAndTimes) -> pd.DataFrame:
    best = detections.best(lambda name: sites.site(name) or NO_SITE, CLIPS_FOR_A_SPECIES)
    return detections.within_files(best, sites.source).table


@lru_cache(maxsize=2)
def _community(inventory: Inventory, detections: Detections, sites: SitesAndTimes, revision: str) -> Community:
    project = inventory.project
    listed = Species.all_of(project)
    every = [*Species.all_of(project, with_unlisted=True), *listed]  # so that a listed one has the name
    species = {common: each for each in every for common in heard_as(each, detections)}
    answers: dict[tuple[object, ...], int] = {}
    confirmed_at = {}
    for common, each in species.items():
        latest = latest_by_stretch(project.ledger.verdicts(each.id), inventory.index)
        answers |= {(common, *place): verdict.answer for place, verdict in latest.items()}
        if each in listed:
            said = current_labelling(each, inventory)
            labels = [*said.labels.items(), *((name, label) for (name, _), label in said.within.items())]
            if found := {sites.site(name) or NO_SITE for name, label in labels if label.present}:
                confirmed_at[common] = found
    clips = _best_clips(detections, sites)
    given = [answers.get(each, UNKNOWN) for each in clips[["common", *STRETCH]].itertuples(index=False, name=None)]
    return Community(clips.assign(answer=given), species, confirmed_at)


def community_of(project: Project) -> Community | None:
    """None if the project has no results from BirdNET about its present files."""
    if not (kept := kept_results(project)):
        return None
    inventory = look(project)
    if not (detections := detections_in(kept, inventory)).counts:
        return None
    sites = sites_and_times_of(Species.all_of(project)[0], inventory.source, inventory.index.contents)
    return _community(inventory, detections, sites, repr(project.revision))
