"""BirdNET's classifier, run on the features that are made for training anyway."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from gmil_core.errors import InputError, count_of, sentences
from gmil_core.labels.checks.birdnet_results import COLUMNS, BirdnetResults
from gmil_core.media.audio.birdnet.activations import confidences
from gmil_core.media.audio.birdnet.network import class_names
from gmil_core.media.audio.birdnet.ranges import expected_at, week_of
from gmil_core.media.audio.reading.recorder_tags import expansion_or_one
from gmil_core.metadata.positions import GIVE_POSITIONS, positions_of
from gmil_core.metadata.schedule import NO_SITE
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.exploring.order import WEAK_BELOW
from gmil_core.pipeline.reading.survey import SurveyReader, nothing_usable
from gmil_core.progress import Progress, silent

TITLE = "BirdNET 2.4, run by gmil"
LEAST_CONFIDENCE = 0.03
NO_WILDLIFE = ("Dog", "Engine", "Environmental", "Fireworks", "Gun", "Human", "Noise", "Power tools", "Siren")


def hear_species(
    reader: SurveyReader, sites_and_times: SitesAndTimes, progress: Progress = silent
) -> tuple[BirdnetResults, list[str], int]:
    """Also gives the files that were searched, and how many of them only for the species expected there."""
    network = reader.extractor.network
    if not all(names := class_names(network)):
        raise InputError("BirdNET's list of species (its Labels.txt) is not beside its model file. Put it there.")
    scientific, common = (np.array([each[:2][at] for each in names], object) for at in (0, -1))
    wildlife = np.array([not (name in NO_WILDLIFE or name.startswith("Human ")) for name in scientific])
    positions = positions_of(sites_and_times)
    searched: list[str] = []
    proposed: set[str] = set()
    unfiltered: dict[str, str] = {}

    def wanted_in(name: str) -> np.ndarray:
        if (site := sites_and_times.site(name) or NO_SITE) not in positions.index:
            unfiltered[name] = sentences("Their sites have no coordinates.", GIVE_POSITIONS)
            return wildlife
        time = sites_and_times.time(name)
        try:
            return wildlife & expected_at(*positions.loc[site], week_of(time and time.date()), network)
        except InputError as error:
            unfiltered[name] = str(error)
            return wildlife

    def parts() -> Iterator[pd.DataFrame]:
        for name, found in reader.described(None, progress, "BirdNET is listening"):
            searched.append(name)
            wanted = wanted_in(name)
            slowed = expansion_or_one(reader.paths[name])
            rows = [
                (name, round(slowed * start, 2), round(slowed * end, 2), common[at], scientific[at], "", scores[at])
                for start, end, scores in confidences(found, network)
                for at in np.flatnonzero(wanted & (scores >= LEAST_CONFIDENCE))
            ]
            proposed.update(row[3] for row in rows if row[-1] >= WEAK_BELOW)
            yield pd.DataFrame(rows, columns=COLUMNS).astype({"confidence": float}).round({"confidence": 4})

    heard = BirdnetResults.of_parts(TITLE, parts())
    results = BirdnetResults.of_parts(TITLE, heard.parts(COLUMNS, sorted(proposed)))
    if not searched:
        raise nothing_usable(reader.source, reader.report)
    if not len(results):
        raise InputError(
            "BirdNET heard no species that it knows in these files. Look at groups of like sounds instead."
        )
    lead = f"In {count_of(len(unfiltered), 'file')}, species from all over the world were allowed."
    notes = [sentences(lead, next(iter(unfiltered.values())))] if unfiltered else []
    return replace(results, notes=notes), searched, len(searched) - len(unfiltered)
