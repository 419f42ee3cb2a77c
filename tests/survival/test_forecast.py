import numpy as np
import pytest
from reference import hard_matrix, kept_by_word, space_of, wordlike_matrix

import embexplore as ee
from embexplore.queries.sets import WordQueries
from embexplore.reduction import fit_options
from embexplore.survival.advice import forecast
from embexplore.survival.advice.measuring import Evaluator, SomeRows, SpaceMaker
from embexplore.survival.advice.recipes import Recipe
from embexplore.survival.advice.shortlists import Shortlists
from embexplore.survival.sweep import neighbor_lists

METRICS = ("cosine", "euclidean")


def shares_on_shortlists(matrix, depth):
    space = space_of(matrix)
    queries, small = WordQueries(space, np.flatnonzero(matrix.any(axis=1))[:60]), space.reduce(5, "random")
    shortlists = Shortlists(queries, neighbor_lists(space, queries, depth), 10, 12)
    exact = [kept_by_word(matrix, small.vectors, metric, 10, 12, queries.ids) for metric in METRICS]
    return shortlists.shares(small, small.vectors[shortlists.ids]), np.array(exact)


@pytest.mark.parametrize("shape", ["plain", "twins", "zeros", "far", "uneven"])
def test_shortlists_never_understate_and_are_exact_when_they_hold_every_row(shape):
    matrix = hard_matrix(shape, 200, 9, seed=1)
    short, exact = shares_on_shortlists(matrix, 24)
    assert (short.kept >= exact).all()
    assert short.kept.mean() > exact.mean()
    assert short.lost_to_tail.mean() > 0
    np.testing.assert_array_equal(shares_on_shortlists(matrix, 199)[0].kept, exact)


@pytest.mark.parametrize("rescale", [None, "original"])
@pytest.mark.parametrize("method", ["svd", "pca", "random", "truncate"])
def test_one_projection_gives_the_rows_of_every_width(method, rescale):
    space, ids = space_of(wordlike_matrix(count=300, dims=16)), np.arange(0, 300, 7)
    rows = SomeRows(SpaceMaker(space, fit_options(space.rows, None), rescale), ids, may_hold=True)
    for dims in (3, 11):
        expected = space.reduce(dims, method, rescale=rescale).rounded("float16").vectors[ids]
        np.testing.assert_allclose(rows.of(Recipe(dims, method, "float16", 2 * dims)), expected, rtol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("keep", [0.4, 0.7, 0.9])
def test_the_advice_is_that_of_exact_searches_in_fewer_of_them(keep, monkeypatch):
    space = ee.load(limit=3000)

    def advise():
        searched, kept = set(), Evaluator.kept
        with monkeypatch.context() as patch:
            patch.setattr(Evaluator, "kept", lambda self, one: searched.add((self, one)) or kept(self, one))
            return ee.shrink(space, keep=keep, dtype="int8", sample=600).choice.recipe.dims, len(searched)

    dims, searches = advise()
    monkeypatch.setattr(
        forecast.ShortlistForecast, "assured", lambda self, recipe, keep: self.evaluator.assured(recipe)
    )
    exact_dims, exact_searches = advise()
    assert abs(dims - exact_dims) <= 1
    assert searches < exact_searches


def test_rows_from_beyond_the_shortlists_do_not_inflate_the_advice():
    # Each word has 11 copies that only dimensions 20 to 22 set apart. Without those, the copies fill its lists.
    rng = np.random.default_rng(0)
    matrix = np.zeros((12, 60, 64), np.float32)
    matrix[..., :4] = rng.normal(size=(60, 4))
    matrix[..., 20:23] = 40 * rng.normal(size=(12, 1, 3))
    matrix = matrix.reshape(-1, 64)

    def kept(dims):
        return kept_by_word(matrix, matrix[:, :dims], "euclidean", 10).mean()

    smallest = next(dims for dims in range(18, 64) if kept(dims) >= 0.99)
    assert smallest > 20
    advice = ee.shrink(space_of(matrix), keep=0.98, method="truncate", dtype="float32", metric="euclidean")
    assert advice.choice.recipe.dims == smallest
