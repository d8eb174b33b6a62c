"""Training a model from bags and labels."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gmil_core.bags import Bags, Labels
from gmil_core.model.em import Problem
from gmil_core.model.feature_map import FeatureMap, Scaling
from gmil_core.model.fitting import check_trainable, fit_case
from gmil_core.model.settings import TrainSettings
from gmil_core.model.trained import TrainedModel
from gmil_core.progress import Progress, silent
from gmil_core.threads import one_thread


@one_thread()
def train_model(bags: Bags, labels: Labels, settings: TrainSettings, progress: Progress = silent) -> TrainedModel:
    check_trainable(labels, settings.threshold)
    known = np.flatnonzero(labels.informative)
    bags, labels = bags.take(known), labels.take(known)
    feature_map, l2 = FeatureMap(Scaling.learn(bags.features)), 1.0 if settings.l2 is None else settings.l2
    fit = fit_case(Problem(feature_map.design(bags.features), labels, l2), settings, progress)
    threshold = fit.labeler.half_point(int(bags.sizes.max()))
    return TrainedModel(feature_map, fit, replace(settings, case=fit.labeler.case, threshold=threshold, l2=l2))
