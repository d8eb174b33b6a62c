"""The compiled loops, against the libraries that they stand in for."""

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from skimage.feature import local_binary_pattern

from gmil_core.media.photo.pixel_loops import binary_patterns, connected


@pytest.mark.parametrize("radius", [1, 3])
@pytest.mark.parametrize("shape", [(1, 2), (70, 300)])
def test_binary_patterns_are_scikit_images_even_where_greys_tie(shape, radius):
    grey = np.random.default_rng(0).choice([0, 77, 78, 201], shape, p=[0.1, 0.7, 0.1, 0.1]).astype(np.uint8)
    assert np.array_equal(binary_patterns(grey, radius), local_binary_pattern(grey, 8, radius, "uniform"))


@pytest.mark.parametrize("pairs", [0, 200, 900])
def test_groups_are_scipys_connected_components(pairs):
    first, second = np.random.default_rng(pairs).integers(500, size=(2, pairs))
    graph = coo_array((np.ones(pairs), (first, second)), (500, 500))
    assert np.array_equal(connected(500, first, second), connected_components(graph, directed=False)[1])
