import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from reference import SHAPES, hard_matrix, space_of, wordlike_matrix, words
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

import embexplore as ee
from embexplore._support import parallel
from embexplore.errors import OptionError
from embexplore.feedback import Listener, Meter, listening
from embexplore.reduction import METHODS, fit_options
from embexplore.reduction.learned import MOST_WORDS, fit, loss, neighbors
from embexplore.vectors.rows import MatrixRows
from embexplore.vectors.store import Store

pytestmark = pytest.mark.slow

MATRIX = wordlike_matrix(count=700, dims=48)
METRICS = ("cosine", "euclidean")


def lists_of(matrix, metric, k):
    distances = cdist(matrix.astype(np.float64), matrix.astype(np.float64), metric)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(np.nan_to_num(distances, nan=np.inf), axis=1, kind="stable")[:, :k]


def kept(before, after, metric, k=10):
    """The share of neighbours kept, by brute force, over the words that are not zero."""
    pairs = zip(lists_of(before, metric, k), lists_of(after, metric, k), strict=True)
    return np.mean([len(set(old) & set(new)) / k for old, new in pairs], where=before.any(axis=1))


def learned(matrix, dims, **options):
    return space_of(matrix).reduce(dims, "learned", **options).vectors


def svd(matrix, dims):
    return space_of(matrix).reduce(dims).vectors


@pytest.fixture(scope="module")
def small():
    return space_of(MATRIX).reduce(16, "learned")


@pytest.mark.parametrize("metric", METRICS)
def test_it_keeps_far_more_neighbours_than_svd(small, metric):
    assert small.vectors.shape == (700, 16)
    assert kept(MATRIX, small.vectors, metric) > kept(MATRIX, svd(MATRIX, 16), metric) + 0.15


@pytest.mark.parametrize(("metric", "other"), [METRICS, METRICS[::-1]])
def test_a_fit_for_one_metric_favours_it(metric, other):
    ours, theirs = (learned(MATRIX, 8, metric=name) for name in (metric, other))
    assert kept(MATRIX, ours, metric) > kept(MATRIX, theirs, metric) + 0.05


def test_a_fit_for_cosine_keeps_the_lengths():
    lengths = np.linalg.norm(learned(MATRIX, 8, metric="cosine"), axis=1)
    np.testing.assert_allclose(lengths, np.linalg.norm(MATRIX, axis=1), rtol=1e-5)


def test_it_fits_for_a_larger_k_and_shares_one_fit_below_its_own(small):
    assert (
        kept(MATRIX, learned(MATRIX, 16, k=40), "cosine", 40)
        > kept(MATRIX, small.vectors, "cosine", 40) + 0.05
    )
    np.testing.assert_array_equal(learned(MATRIX, 16, k=3), small.vectors)


def test_the_cache_key_names_all_that_the_fit_depends_on():
    def key(dims=8, **options):
        return METHODS["learned"].cache_key(fit_options(space_of(MATRIX).rows, dims, **options))

    assert key(k=1) == key()
    assert len({key(), key(9), key(seed=1), key(k=11), key(metric="cosine"), key(metric="euclidean")}) == 6


def test_the_result_depends_on_the_seed_and_not_on_the_threads(monkeypatch):
    matrix = wordlike_matrix(count=300)
    monkeypatch.setattr(loss, "_PAIRS_PER_TASK", 2**16)
    monkeypatch.setattr(loss, "_FEWEST_WORDS_PER_TASK", 1)
    results = []
    for workers in (1, 3):
        for module in (parallel, loss):
            monkeypatch.setattr(module, "worker_count", lambda workers=workers: workers)
        results.append(learned(matrix, 6))
    np.testing.assert_array_equal(*results)
    assert not np.array_equal(results[0], learned(matrix, 6, seed=1))


@pytest.mark.parametrize("dims", [1, 2, 7])
@pytest.mark.parametrize("shape", SHAPES)
def test_hard_vectors_stay_finite_and_keep_no_fewer_neighbours_than_svd(shape, dims):
    matrix = hard_matrix(shape, 150, 12, seed=0)
    dims = min(dims, matrix.shape[1])
    ours, theirs = learned(matrix, dims), svd(matrix, dims)
    assert np.isfinite(ours).all()
    # Where many distances tie, rounding decides brute force's order.
    slack = 0.03 if shape in ("ties", "twins") or dims == 1 else 1e-9
    for metric in METRICS:
        assert kept(matrix, ours, metric) >= kept(matrix, theirs, metric) - slack


@pytest.mark.parametrize("shape", ["zeros", "uneven", "far", "huge", "tiny"])
def test_hard_vectors_are_really_fitted(shape):
    matrix = hard_matrix(shape, 400, 24, seed=0)
    assert kept(matrix, learned(matrix, 10), "cosine") > kept(matrix, svd(matrix, 10), "cosine") + 0.1


def test_twins_stay_twins_and_zeros_stay_zero():
    matrix = MATRIX.copy()
    matrix[[5, 600]], matrix[[0, 300]] = matrix[17], 0
    ours = learned(matrix, 8)
    assert (ours[[5, 600]] == ours[17]).all()
    assert np.flatnonzero(~ours.any(axis=1)).tolist() == [0, 300]


@pytest.mark.parametrize("count", [1, 2, 3, 5, 11, 12, 30])
def test_tiny_vocabularies(count):
    for dims in (1, 2, 4):
        small = space_of(MATRIX[:count]).reduce(dims, "learned")
        assert small.vectors.shape == (count, dims)
        assert np.isfinite([*small.vectors.ravel(), *small.caveat.figures.values()]).all()


def test_full_width_is_svds_rotation_and_says_so():
    small = space_of(MATRIX).reduce(48, "learned")
    np.testing.assert_array_equal(small.vectors, svd(MATRIX, 48))
    assert "these are svd's vectors" in small.caveat.text


@pytest.mark.parametrize("wrong", [MATRIX[::-1, :8], MATRIX[:, :8] * np.nan])
def test_a_fit_that_goes_wrong_gives_way_to_svd(monkeypatch, wrong):
    monkeypatch.setattr(fit, "_descended", lambda *_: wrong)
    np.testing.assert_array_equal(learned(MATRIX, 8), svd(MATRIX, 8))


def test_the_caveat_gives_what_was_not_fitted_beside_svd(small):
    text, figures = small.caveat
    for metric in METRICS:
        for ending, vectors in (("", small.vectors), ("_svd", svd(MATRIX, 16))):
            share, correlation = (
                figures[f"{metric}_{name}{ending}"] for name in ("wide_kept", "pair_correlation")
            )
            assert share == pytest.approx(kept(MATRIX, vectors, metric, 100), abs=1e-4)
            expected = spearmanr(pdist(MATRIX, metric), pdist(vectors, metric)).statistic
            assert correlation == pytest.approx(expected, abs=0.015)
            assert f"{share:.0%}" in text
            assert f"{correlation:.2f}" in text
    assert "10 nearest" in text
    assert "100 nearest" in text


def test_the_fit_its_caveat_and_the_true_neighbours_are_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(tmp_path / "cache"))
    matrix = wordlike_matrix(count=3000, dims=100)  # Large enough to be given a cache entry.
    ee.Space(words(len(matrix)), matrix).save(tmp_path / "model.txt")
    first = ee.load(tmp_path / "model.txt").reduce(8, "learned")

    monkeypatch.setattr(neighbors, "nearest_to_each_row", None)
    assert ee.load(tmp_path / "model.txt").reduce(9, "learned").dims == 9

    script = (
        "import sys, embexplore; small = embexplore.load(sys.argv[1]).reduce(8, 'learned');"
        "print(small.caveat.text, small.vectors.sum(), 'numba' in sys.modules)"
    )
    again = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.txt"], text=True)
    assert again.strip() == f"{first.caveat.text} {first.vectors.sum()!s} False"


@pytest.mark.slow
def test_the_first_fit_ever_equals_one_whose_loops_were_compiled_earlier(tmp_path):
    np.save(tmp_path / "rows.npy", wordlike_matrix(count=300))
    script = (
        "import sys, numpy, embexplore; rows = numpy.load(sys.argv[1]);"
        "print(embexplore.Space(map(str, range(len(rows))), rows).reduce(6, 'learned').vectors.tobytes().hex())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    command = [sys.executable, "-c", script, tmp_path / "rows.npy"]
    assert subprocess.check_output(command, env=environment) == subprocess.check_output(
        command, env=environment
    )


def test_other_methods_import_none_of_it():
    script = (
        "import sys, embexplore; embexplore.Space(['a', 'b'], [[1, 2], [3, 4]]).reduce(1).near('a');"
        "print([name for name in sys.modules if 'numba' in name or '.learned.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("count", "k", "remedy"),
    [(MOST_WORDS + 1, 10, "--limit 1000000"), (200_001, 50, "--limit 200000"), (999, 201, "-k")],
)
def test_too_large_a_job_is_refused_before_any_row_is_read(count, k, remedy):
    rows = MatrixRows(np.broadcast_to(np.float32(np.nan), (count, 4)), Store())
    with pytest.raises(OptionError, match=remedy):
        METHODS["learned"].fit(rows, fit_options(rows, 2, k=k))


def test_progress_moves_through_the_fit_and_is_not_full_before_its_last_round():
    fractions = []

    class Recorder(Meter):
        def show(self, label, fraction):
            fractions.append(fraction)

    with listening(Recorder()):
        learned(MATRIX, 8)
    assert len(set(fractions)) > 10
    assert fractions.index(1.0) > 0.8 * len(fractions)


class Interrupter(Listener):
    def __init__(self, calls):
        self.calls_left = calls

    @contextmanager
    def progress(self, label, total):
        def advance(_amount):
            self.calls_left -= 1
            if self.calls_left == 0:
                raise KeyboardInterrupt

        yield advance


@pytest.mark.parametrize("calls", [1, 30, 300])
def test_a_cancelled_fit_stops_at_once_and_leaves_nothing_behind(small, calls):
    space, interrupter = space_of(MATRIX), Interrupter(calls)
    with listening(interrupter), pytest.raises(KeyboardInterrupt):
        space.reduce(16, "learned")
    assert interrupter.calls_left == 0
    assert not METHODS["learned"].is_ready(space.rows, fit_options(space.rows, 16))
    np.testing.assert_array_equal(space.reduce(16, "learned").vectors, small.vectors)
