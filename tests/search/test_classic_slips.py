"""Four mistakes that home-made neighbour searches make."""

import numpy as np
import pytest
from reference import space_of, wordlike_matrix

import embexplore as ee


def test_cosine_takes_no_square_root_and_can_be_negative():
    space = ee.Space(["a", "b"], [[3, 4], [-4, -3]])
    assert space.near("a").scores == [pytest.approx(-24 / 25)]


def test_rows_stay_as_stored_and_normalising_is_per_row():
    matrix = wordlike_matrix()
    space = space_of(matrix)
    np.testing.assert_array_equal(space.vectors, matrix)
    assert space.near("w0", 30).words != space.near("w0", 30, metric="euclidean").words

    unit = space.prepared(normalize=True)
    np.testing.assert_allclose(np.linalg.norm(unit.vectors, axis=1), 1, rtol=1e-6)
    assert unit.near("w0", 30).words == unit.near("w0", 30, metric="euclidean").words
    assert "rank alike" in ee.compare(unit, unit.reduce(5), "w0").explanation
    assert "rank alike" not in ee.compare(space, space.reduce(5), "w0").explanation


def test_a_query_by_coordinates_works_and_is_no_word():
    space = ee.Space(["near", "far"], [[1, 1], [5, 0]])
    found = space.near([1, 1], metric="euclidean")
    assert list(found) == [("near", 0.0), ("far", pytest.approx(17**0.5))]
    assert len(space) == 2


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_the_query_is_left_out_by_identity_not_by_place(metric):
    space = ee.Space(["twin", "query", "other"], [[1, 2], [1, 2], [2, 1]])
    assert space.near("query", metric=metric).words == ["twin", "other"]
