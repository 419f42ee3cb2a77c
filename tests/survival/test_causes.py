import numpy as np
import pytest
from reference import hard_matrix, kept_by_word, neighbor_lists, space_of, wordlike_matrix
from scipy import stats

import embexplore as ee
from embexplore.queries.sets import WordQueries
from embexplore.survival import widening

MATRIX = wordlike_matrix(count=700)


def widened_list(before, after, point, small_point, k, excluded=()):
    """The control for one query, with every word ranked."""
    before, after = before.astype(np.float64), after.astype(np.float64)
    ids = np.setdiff1d(np.arange(len(before)), excluded)
    lengths, length = np.linalg.norm(before[ids], axis=1), np.linalg.norm(point.astype(np.float64))
    with np.errstate(invalid="ignore"):
        old = np.nan_to_num(before[ids] @ point / lengths / length)
        new = np.nan_to_num(after[ids] @ small_point / np.linalg.norm(after[ids], axis=1))
    cosines = np.empty(len(ids))
    cosines[np.argsort(-new, kind="stable")] = np.sort(old)[::-1]
    return ids[np.argsort(lengths**2 - 2 * lengths * length * cosines, kind="stable")[:k]]


def kept_under_the_control(after, queries, within=10):
    old = neighbor_lists(MATRIX, "euclidean", 10, queries)
    new = [widened_list(MATRIX, after, MATRIX[row], after[row], within, [row]) for row in queries]
    return np.array([np.isin(a, b).mean() for a, b in zip(old, new, strict=True)])


@pytest.mark.parametrize("shape", ["plain", "uneven", "zeros", "far", "plane", "huge", "tiny"])
def test_the_control_finds_the_words_that_ranking_them_all_finds(shape, monkeypatch):
    monkeypatch.setattr(widening, "_FIRST_DEPTH", 1)
    monkeypatch.setattr(widening, "_COSINES_AT_ONCE", 1)
    matrix = hard_matrix(shape, 1500, 12, seed=3)
    space, queries = space_of(matrix), np.flatnonzero(matrix[:, 0])[::25]
    reduced = [space.reduce(dims) for dims in ({4, 7} if space.dims > 7 else {2})]
    found = widening.widened_neighbors(space, reduced, WordQueries(space, queries), 7)
    for lists, small in zip(found, reduced, strict=True):
        after = small.vectors
        expected = [widened_list(matrix, after, matrix[row], after[row], 7, [row]) for row in queries]
        np.testing.assert_array_equal(np.sort(lists), np.sort(expected))


def test_the_parts_of_the_lead_equal_brute_force_and_add_up():
    space = space_of(MATRIX)
    result = ee.study(space, method="svd", dims=[6, 12, 24], controls=True, sample=80, within=12)
    assert [causes.dims for causes in result.causes] == [6, 12]
    for causes, record in zip(result.causes, result.to_dict()["causes"], strict=True):
        after, queries = space.reduce(causes.dims).vectors, result.query_ids
        stretch = np.linalg.norm(MATRIX, axis=1) / np.linalg.norm(after, axis=1)
        cosine, plain = (kept_by_word(MATRIX, after, m, 10, 12, queries) for m in ("cosine", "euclidean"))
        restored = kept_by_word(MATRIX, after * stretch[:, None], "euclidean", 10, 12, queries)
        widened = kept_under_the_control(after, queries, 12)
        steps = {
            "shortening": restored - plain,
            "narrowing": widened - restored,
            "remainder": cosine - widened,
        }
        for name, step in (steps | {"lead": cosine - plain}).items():
            interval = stats.t.interval(0.95, 79, step.mean(), stats.sem(step) * np.sqrt(1 - 80 / 700))
            assert (record[name]["low"], record[name]["high"]) == pytest.approx(interval)
        assert sum(part.mean for part in causes.parts.values()) == pytest.approx(causes.lead.mean)


def test_the_control_takes_query_vectors():
    space, asked = space_of(MATRIX), wordlike_matrix(count=20, seed=4)
    (causes,) = ee.study(space, method="svd", dims=8, controls=True, query_vectors=asked).causes
    small = space.reduce(8)
    shares = [
        np.isin(
            np.argsort(np.linalg.norm(MATRIX - point, axis=1))[:10],
            widened_list(MATRIX, small.vectors, point, small.project(point), 10),
        ).mean()
        for point in asked
    ]
    assert causes.angles_widened == pytest.approx(np.mean(shares))


def test_where_no_angle_changes_the_control_gives_every_neighbour_back():
    flat = np.hstack([MATRIX[:, :6], np.zeros((700, 3))])
    (causes,) = ee.study(space_of(flat), method="svd", dims=6, controls=True, sample=50).causes
    assert causes.angles_widened == 1
    assert causes.share(causes.narrowing) is None


def test_by_default_one_width_is_explained_and_the_words_quote_it():
    result = ee.study(ee.load(limit=5000), dims=[2, 40, 100], sample=500)
    (causes,) = result.causes
    assert causes.dims == 40
    assert f"Under svd at 40 dimensions, a word keeps {causes.cosine:.0%}" in result.verdict
    assert "because svd shortens words unevenly" in result.verdict
    details, centring = result.to_dict()["details"], result.by_method["pca"][-1].neighbors_kept
    assert f"takes distance to {causes.lengths_restored:.1%}" in details
    assert f"takes it to {causes.angles_widened:.1%}" in details
    assert f"costs cosine {1 - centring.cosine:.0%} of its neighbours and distance 0%" in details


def test_without_a_lead_nothing_is_explained():
    noise = np.random.default_rng(0).standard_normal((3000, 60))
    result = ee.study(space_of(noise), dims=2, sample=100)
    assert result.causes == []
    assert "because" not in result.verdict


@pytest.mark.parametrize("given", [{"method": "pca"}, {"rescale": "unit"}, {"dtype": "int8", "dims": 6}])
def test_the_controls_need_plain_svd(given):
    with pytest.raises(ee.OptionError, match="name svd"):
        ee.study(space_of(MATRIX), controls=True, **given)


@pytest.mark.slow
def test_the_intervals_of_the_parts_cover_95_times_in_100():
    space = space_of(wordlike_matrix(count=400, dims=12))
    options = {"method": "svd", "dims": 5, "controls": True}
    (truth,) = ee.study(space, sample="all", **options).causes
    covered = [
        part.low <= truth.parts[name].mean <= part.high
        for seed in range(70)
        for name, part in ee.study(space, sample=100, seed=seed, **options).causes[0].parts.items()
    ]
    assert 0.91 <= np.mean(covered) <= 0.99
