import numpy as np
import pytest
from reference import space_of, wordlike_matrix
from scipy.spatial.distance import cdist

from embexplore.reduction.learned.cells import FAR, cell_count, improve_lists, measure_lists
from embexplore.reduction.learned.neighbors import approximate_neighbors, distinct_rows, exact_neighbors
from embexplore.vectors.metrics import RIVALS

pytestmark = pytest.mark.slow

POINTS = wordlike_matrix(count=3000, dims=12)
SQUARES = cdist(POINTS, POINTS, "sqeuclidean")
NEAREST = np.argsort(SQUARES, axis=1)[:, 1:9]


def searched(lists, probes, seed=0):
    """The lists, with their last five places open to the search."""
    distances = measure_lists(POINTS, lists, 5)
    improve_lists(POINTS.__getitem__, lists, distances, probes, np.random.default_rng(seed))
    return lists, distances


def empty_lists():
    return np.pad(NEAREST[:, :3], ((0, 0), (0, 5)), constant_values=-1).astype(np.int32)


def test_searching_every_cell_is_exact_and_passes_over_what_is_listed():
    lists, distances = searched(empty_lists(), cell_count(len(POINTS)))
    assert (lists == NEAREST).mean() > 0.9995  # float32 may swap a near tie.
    np.testing.assert_allclose(distances, np.take_along_axis(SQUARES, lists[:, 3:], 1), atol=1e-5)


def test_a_second_search_adds_to_what_the_first_found():
    lists, _ = searched(empty_lists(), 3)
    first = (lists == NEAREST).mean()
    searched(lists, 3, seed=1)
    assert 0.5 < first < (lists == NEAREST).mean()
    assert (np.diff(np.sort(lists), axis=1) > 0).all()


def test_places_stay_empty_where_there_are_too_few_points():
    lists, distances = np.full((3, 4), -1, np.int32), np.full((3, 4), FAR, np.float32)
    points = np.array([[0], [1], [3]], np.float32)
    improve_lists(points.__getitem__, lists, distances, 8, np.random.default_rng(0))
    assert lists.tolist() == [[1, 2, -1, -1], [0, 2, -1, -1], [1, 0, -1, -1]]


@pytest.mark.parametrize("scale", [1, 1e30, 1e-30])
@pytest.mark.parametrize("search", [exact_neighbors, approximate_neighbors])
def test_true_neighbours_and_their_relative_distances(search, scale):
    matrix = np.vstack([POINTS[:500], np.zeros((1, 12))])
    by_cosine, by_distance = search(distinct_rows(space_of(matrix * scale).rows), RIVALS, 6)
    assert by_cosine[-1].tolist() == [(-1, 0)] * 6
    for found, squares in (
        (by_cosine[:-1], cdist(matrix[:-1], matrix[:-1], "cosine")),
        (by_distance, cdist(matrix, matrix, "sqeuclidean")),
    ):
        assert (found["id"] == np.argsort(squares)[:, 1:7]).mean() > 0.999
        least = np.sort(squares)[:, 1:7]
        np.testing.assert_allclose(found["distance"], least / least.mean(axis=1, keepdims=True), atol=1e-4)
