"""The labeler φ(n) = P(yes | n positive instances): one file for each case, listed in ``model.labeler_table``."""

from gmil_core.model.labelers.base import Bounds, CountWeights, Labeler

__all__ = ["Bounds", "CountWeights", "Labeler"]
