"""From a survey to a comparison of the methods."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gmil_core.bags import Array
from gmil_core.evaluation.comparison import Comparison, Study
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.importers.importer import UNNAMED_TARGET
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.local_labels import settle_places
from gmil_core.metadata.sites_and_times import SitesAndTimes
from gmil_core.pipeline.reading.survey import Survey


def study_of(survey: Survey, sites_and_times: SitesAndTimes, said: Labelling, truth: Array | None) -> Study:
    segments = survey.segments
    names = np.array(segments.names, dtype=object)
    sites = np.array([sites_and_times.site(name) for name in segments.names], dtype=object)
    unchecked = no_verdicts(segments)
    local = settle_places(segments, said.within, unchecked) if said.within else None
    labels = as_labels(segments, said.labels, unchecked, local).with_found_as_yes()
    return Study(names, survey.bags, sites, survey.originals, truth, labels)


def result_table(comparison: Comparison, target: str, positive: Sequence[str]) -> pd.DataFrame:
    """Where the labels name no species, the truth's classes do."""
    return comparison.rows.assign(species=(target in ("", UNNAMED_TARGET) and ",".join(positive)) or target)
