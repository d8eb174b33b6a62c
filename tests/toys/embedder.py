"""A toy embedder: the built-in features, and how strong each segment's are."""

import numpy as np

from gmil_core.media.embedder import Embedder


class Strength(Embedder):
    title = "Strength"
    features_in_words = "the strength of the built-in features"

    def features(self, path, found, settings, network):
        return np.column_stack([found.features, found.features.sum(axis=1)])
