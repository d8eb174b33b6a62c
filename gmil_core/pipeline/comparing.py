"""From a survey to a comparison of the methods."""

from __future__ import annotations

import numpy as np

from gmil_core.bags import Array
from gmil_core.evaluation.comparison import Study
from gmil_core.labels.for_model import as_labels, no_verdicts
from gmil_core.labels.labelling import Labelling
from gmil_core.labels.visits import Visits
from gmil_core.pipeline.survey import Survey


def study_of(survey: Survey, visits: Visits, said: Labelling, truth: Array | None) -> Study:
    segments = survey.segments
    names = np.array(segments.names, dtype=object)
    sites = np.array([visits.site(name) for name in segments.names], dtype=object)
    labels = as_labels(segments.names, segments.offsets, said.labels, no_verdicts(segments))
    return Study(names, survey.bags, sites, survey.twins, truth, labels)
