import numpy as np
import pytest
from reference import kept_by_word, space_of, wordlike_matrix

import embexplore as ee
from embexplore.survival.sampling import Sampler

MATRIX = wordlike_matrix(count=800, dims=32)


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


def whole_vocabulary_kept(after):
    return min(kept_by_word(MATRIX, after.vectors, metric, 10).mean() for metric in ("cosine", "euclidean"))


def test_keep_finds_about_the_fewest_dimensions_that_really_keep_it(space):
    advice = ee.shrink(space, keep=0.7)
    dims, method, dtype = advice.choice.recipe
    assert (advice.space.dims, dtype) == (dims, "float32")
    assert whole_vocabulary_kept(advice.space) >= 0.7 > whole_vocabulary_kept(space.reduce(dims - 2, method))
    assert min(kept.low for kept in advice.choice.kept.values()) >= 0.7


def test_figures_are_measured_after_rounding_on_words_that_the_search_did_not_use(space):
    advice = ee.shrink(space, keep=0.7, sample=100, seed=4)
    unused = Sampler(space, 4, 10).sample(200).queries.ids[100:]
    assert advice.options[0].recipe.dtype == "int8"
    for option in advice.options:
        dims, method, dtype = option.recipe
        rows = space.reduce(dims, method).vectors if method else MATRIX
        scales = np.abs(rows).max(axis=1, keepdims=True) / np.float32(127)
        stored = np.rint(rows / scales) * scales if dtype == "int8" else rows.astype(dtype)
        assert option.kept["cosine"].mean == pytest.approx(
            kept_by_word(MATRIX, stored, "cosine", 10, queries=unused).mean()
        )
        assert (
            option.recipe.bytes_per_word
            == {"float32": 4 * dims, "float16": 2 * dims, "int8": dims + 4}[dtype]
        )


def test_low_rank_vectors_shrink_to_their_rank():
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((400, 5)) @ rng.standard_normal((5, 40))
    assert ee.shrink(space_of(matrix), keep=0.99).choice.recipe[:2] == (5, "svd")


def test_the_method_is_chosen_on_merit():
    # Far from the origin, svd spends an axis on the mean and pca does not.
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((400, 4)) @ np.linalg.qr(rng.standard_normal((12, 4))).Q.T + 30 * rng.random(
        12
    )
    assert ee.shrink(space_of(matrix), keep=0.99, metric="euclidean").choice.recipe[:2] == (4, "pca")


def test_it_says_so_when_nothing_can(space):
    advice = ee.shrink(space, keep=0.95, method="pca")
    assert (advice.choice, advice.space) == (None, None)
    assert advice.summary.startswith("Nothing smaller in float32")
    assert "--dtype int8" in " ".join(str(advice).split())


def test_size_picks_the_best_that_fits(space):
    assert ee.shrink(space, size=0.5).choice.recipe == (32, None, "float16")
    advice = ee.shrink(space, size=0.5, dtype="float32")
    assert advice.choice.recipe.dims == 16
    assert advice.options[0].recipe.dtype == "float16"
    assert all(option.recipe.bytes_per_word <= 64 for option in advice.options)


@pytest.mark.parametrize(
    "arguments",
    [{}, {"keep": 90}, {"keep": 0.9, "size": 0.5}, {"size": 0.001}, {"keep": 0.9, "metric": "dot"}],
)
def test_bad_targets(space, arguments):
    with pytest.raises(ee.OptionError):
        ee.shrink(space, **arguments)


def test_values_past_float16_leave_it_out():
    assert {option.recipe.dtype for option in ee.shrink(space_of(MATRIX * 1e6), size=0.5).options} == {
        "float32",
        "int8",
    }
