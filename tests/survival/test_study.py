import numpy as np
import pandas as pd
import pytest
from reference import brute_force, hard_matrix, kept_by_word, neighbor_lists, space_of, wordlike_matrix
from scipy import optimize, stats
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness

import embexplore as ee
from embexplore._support.ranks import spearman
from embexplore.queries.sets import WordQueries
from embexplore.reduction.method import Caveat, MatrixMethod
from embexplore.survival.plan import ladder
from embexplore.survival.sampling import Sampler
from embexplore.survival.statistics import Contest, t_factor
from embexplore.survival.sweep import NestedSweep

METRICS = ("cosine", "euclidean")
MATRIX = wordlike_matrix(count=300)


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


@pytest.fixture(scope="module")
def small(space):
    return space.reduce(6)


@pytest.fixture(scope="module")
def census(space):
    return ee.study(space, dims=[3, 6], method="svd", sample="all", measures="all")


def unit(matrix):
    return matrix / np.linalg.norm(matrix.astype(np.float64), axis=1, keepdims=True)


@pytest.mark.parametrize("values_held", [0, 2**26])
def test_every_default_row_keeps_what_brute_force_keeps(space, values_held, monkeypatch):
    monkeypatch.setattr("embexplore.survival.sweep._MOST_VALUES_HELD", values_held)
    result = ee.study(space, dims=[4, 12], sample=50, within=15, seed=3)
    assert [(row.method, row.dims) for row in result.results] == [
        *[(method, dims) for method in ("svd", "svd+rescale", "pca") for dims in (4, 12)],
        *[("pca", 24), ("random", 4), ("random", 12)],
    ]
    for row in result.results[:-2]:
        after = space.reduce(row.dims, row.method.partition("+")[0], rescale=row.rescale).vectors
        cosine, euclidean = (kept_by_word(MATRIX, after, m, 10, 15, result.query_ids) for m in METRICS)
        kept = row.neighbors_kept
        assert (kept.cosine, kept.euclidean) == pytest.approx((cosine.mean(), euclidean.mean()))
        error = stats.sem(cosine - euclidean) * np.sqrt(1 - 50 / 300)
        assert (kept.low, kept.high) == pytest.approx(
            stats.t.interval(0.95, 49, (cosine - euclidean).mean(), error)
        )


def test_random_is_judged_over_five_seeds_with_fresh_words(space):
    (row,) = ee.study(space, dims=8, method="random", sample=100, seed=2).results
    drawn = Sampler(space, 2, 10).sample(100).queries.ids
    gaps = []
    for part in range(5):
        after = space.reduce(8, "random", seed=2 + part).vectors
        cosine, euclidean = (kept_by_word(MATRIX, after, m, 10, queries=drawn[part::5]) for m in METRICS)
        gaps.append((cosine - euclidean).mean())
    expected = stats.t.interval(0.95, 4, np.mean(gaps), stats.sem(gaps))
    assert (row.neighbors_kept.low, row.neighbors_kept.high) == pytest.approx(expected)


def test_pair_measures_equal_scipy_on_the_same_pairs(space, small, census):
    first, second = Sampler(space, 0, 10).pairs()
    assert (first != second).all()

    def values(matrix, metric):
        a, b = matrix.astype(np.float64)[first], matrix.astype(np.float64)[second]
        if metric == "euclidean":
            return np.linalg.norm(a - b, axis=2)
        return np.arccos((a * b).sum(axis=2) / np.linalg.norm(a, axis=2) / np.linalg.norm(b, axis=2))

    row, batches = census.results[1], {}
    for metric in METRICS:
        old, new = values(MATRIX, metric), values(small.vectors, metric)
        batches[metric] = np.array([stats.spearmanr(*pair).statistic for pair in zip(old, new, strict=True)])
        assert getattr(row.pair_correlation, metric) == pytest.approx(batches[metric].mean())
        best = optimize.minimize_scalar(lambda scale, old=old, new=new: np.linalg.norm(old - scale * new))
        assert row.extras["stress"][metric] == pytest.approx(best.fun / np.linalg.norm(old))
    interval = stats.ttest_rel(*batches.values()).confidence_interval()
    assert (row.pair_correlation.low, row.pair_correlation.high) == pytest.approx(tuple(interval), abs=1e-6)


def test_the_lengths_baseline_is_what_shuffled_directions_give(small, census):
    rng, lengths = np.random.default_rng(0), np.linalg.norm(small.vectors, axis=1, keepdims=True)
    shuffles = [pdist(rng.permutation(unit(small.vectors)) * lengths) for _ in range(5)]
    expected = np.mean([stats.spearmanr(pdist(MATRIX), shuffled).statistic for shuffled in shuffles])
    assert census.results[1].lengths_alone == pytest.approx(expected, abs=0.02)


def test_spearman_shares_tied_ranks():
    a, b = np.random.default_rng(0).integers(5, size=(2, 100)).astype(float)
    assert spearman(a, a + b) == pytest.approx(stats.spearmanr(a, a + b).statistic)
    assert spearman(a, np.ones(100)) == 0


@pytest.mark.parametrize("metric", METRICS)
def test_extra_measures_equal_independent_ones(small, census, metric):
    extras = {name: values.get(metric) for name, values in census.results[1].extras.items()}
    before, after = (unit(m) if metric == "cosine" else m.astype(np.float64) for m in (MATRIX, small.vectors))
    assert extras["trustworthiness"] == pytest.approx(trustworthiness(before, after, n_neighbors=10))
    assert extras["continuity"] == pytest.approx(trustworthiness(after, before, n_neighbors=10))

    sizes = census.rnx_sizes
    kept = [kept_by_word(MATRIX, small.vectors, metric, size).mean() for size in sizes]
    assert extras["rnx"] == pytest.approx(
        [(299 * q - k) / (299 - k) for q, k in zip(kept, sizes, strict=True)]
    )

    for found, matrix in [(extras["hubness"], small.vectors), (census.hubness[metric], MATRIX)]:
        assert found == pytest.approx(
            stats.skew(np.bincount(np.ravel(neighbor_lists(matrix, metric, 10)), minlength=300))
        )

    by_word = kept_by_word(MATRIX, small.vectors, metric, 10)
    assert extras["position"] == pytest.approx(by_word.reshape(5, 60).mean(axis=1))
    table = pd.DataFrame(census.word_rows())
    assert table[table.dims == 6][f"{metric}_kept"].tolist() == pytest.approx(by_word)


def test_agreement_before_and_after(small, census):
    for found, matrix in [(census.agreement, MATRIX), (census.results[1].agreement, small.vectors)]:
        lists = zip(*(neighbor_lists(matrix, metric, 10) for metric in METRICS), strict=True)
        assert found == pytest.approx(np.mean([len(set(a) & set(b)) / 10 for a, b in lists]))


def test_it_prints_within_80_columns_and_fills_a_data_frame(census):
    for shown in (census, census.details()):
        assert max(map(len, str(shown).splitlines())) <= 80
    assert pd.DataFrame(census.rows()).rnx_cosine_10.tolist() == [
        row.extras["rnx"]["cosine"][3] for row in census.results
    ]


def test_distances_win_when_centring_moves_the_origin():
    result = ee.study(space_of(MATRIX + 1), dims=24, method="pca")
    assert result.results[0].neighbors_kept.winner == result.results[0].pair_correlation.winner == "distances"
    assert result.verdict.startswith("Distances survive better than angles")


def test_angles_win_when_only_lengths_change(space):
    stretched = space_of(MATRIX * np.random.default_rng(0).uniform(0.3, 3, (300, 1)))
    result = ee.study(space, {"stretched": stretched})
    assert result.results[0].neighbors_kept.winner == result.results[0].pair_correlation.winner == "angles"
    assert result.verdict.startswith("Angles survive better than distances")


def test_nobody_wins_a_rotation(space):
    result = ee.study(space, dims=24, method="svd")
    (row,) = result.results
    assert (row.neighbors_kept.cosine, row.neighbors_kept.euclidean) == (1, 1)
    assert row.neighbors_kept.winner == row.pair_correlation.winner == "neither"
    assert result.verdict.startswith("Neither")


def test_nobody_wins_when_both_are_destroyed():
    noise = np.random.default_rng(0).standard_normal((3000, 60))
    result = ee.study(space_of(noise), dims=2, method="svd", sample=500)
    assert result.results[0].neighbors_kept.winner == "neither"
    assert "both keep under 5% of neighbours" in result.verdict


@pytest.mark.parametrize(
    ("cosine", "euclidean", "winner"),
    [
        ([0.5, 0.51, 0.5], [0.4, 0.41, 0.41], "angles"),
        ([0.4, 0.41, 0.41], [0.5, 0.51, 0.5], "distances"),
        ([0.9, 0.2, 0.7], [0.4, 0.5, 0.4], "neither"),  # The interval holds zero.
        ([0.504] * 3, [0.5] * 3, "neither"),  # Certain, but too small.
        ([0.04] * 3, [0.01] * 3, "neither"),  # Both destroyed.
    ],
)
def test_the_winner_rule(cosine, euclidean, winner):
    assert Contest.of(np.array([cosine, euclidean]), destroyed_below=0.05).winner == winner


@pytest.mark.slow
def test_intervals_cover_the_whole_vocabulary_value_95_times_in_100():
    space = space_of(wordlike_matrix(count=200, dims=8))
    small = space.reduce(4)
    kept = [kept_by_word(space.vectors, small.vectors, metric, 10).mean() for metric in METRICS]
    pairs = [stats.spearmanr(pdist(space.vectors, m), pdist(small.vectors, m)).statistic for m in METRICS]
    rows = [ee.study(space, small, sample=100, seed=seed).results[0] for seed in range(150)]
    for name, (cosine, euclidean) in [("neighbors_kept", kept), ("pair_correlation", pairs)]:
        contests = [getattr(row, name) for row in rows]
        # Without the finite-population correction, half the vocabulary would give over 99%.
        assert 0.90 <= np.mean([one.low <= cosine - euclidean <= one.high for one in contests]) <= 0.99


def test_the_seed_alone_decides_the_output(space):
    first, again, other = (ee.study(space, dims=5, sample=40, seed=seed).to_dict() for seed in (1, 1, 2))
    assert first == again != other


def test_listed_words_and_transformers(space):
    (row,) = ee.study(space, dims=5, method=PCA(), queries=[f"w{row}" for row in range(200, 0, -20)]).results
    after = PCA(5).fit_transform(MATRIX.astype(np.float64))
    assert row.neighbors_kept.cosine == pytest.approx(
        kept_by_word(MATRIX, after, "cosine", 10, queries=range(20, 201, 20)).mean()
    )


def test_zero_vectors_are_never_sampled():
    matrix = MATRIX.copy()
    matrix[::3] = 0
    result = ee.study(space_of(matrix), dims=1, method="truncate", measures="all")
    assert sorted(result.query_ids) == [row for row in range(300) if row % 3]


def test_a_small_vocabulary_gets_a_message_and_no_verdict():
    with pytest.raises(ee.OptionError, match=r"25 words is too small.*at least 41"):
        ee.study(space_of(MATRIX[:25]))


def test_the_ladder_runs_from_2_to_full_width():
    assert ladder(300) == [2, 5, 10, 25, 50, 100, 150, 200, 300]
    assert (ladder(3), ladder(2), ladder(1)) == ([2, 3], [1, 2], [1])


@pytest.mark.parametrize("by", ["cosine-wins", "euclidean-wins", "disagreement", "typical"])
def test_examples_are_the_extremes_and_say_how_rare(space, small, by):
    cosine, euclidean = (np.rint(10 * kept_by_word(MATRIX, small.vectors, metric, 10)) for metric in METRICS)
    agreed = np.array(
        [
            len(np.intersect1d(*(brute_force(MATRIX, MATRIX[i], m, [i])[0][:10] for m in METRICS)))
            for i in range(300)
        ]
    )
    oddness = sum(
        abs(values - np.median(values)) for values in (agreed, cosine, euclidean, cosine - euclidean)
    )
    reach = {
        "cosine-wins": cosine - euclidean,
        "euclidean-wins": euclidean - cosine,
        "disagreement": -agreed,
        "typical": -oddness,
    }[by]
    result = ee.examples(space, small, by=by, count=3)
    assert result.examples[0].word == f"w{reach.argmax()}"
    assert result.examples[0].share_as_extreme == pytest.approx(np.mean(reach >= reach.max()))
    assert result.cosine_keeps_more == pytest.approx(np.mean(cosine > euclidean))


@pytest.mark.parametrize("method", ["svd", "random", "truncate"])
@pytest.mark.parametrize("shape", ["plain", "twins", "zeros", "far", "uneven", "huge", "tiny", "padded"])
def test_widths_that_share_a_pass_give_the_lists_of_brute_force(shape, method):
    matrix = hard_matrix(shape, 2500, 90, seed=5)
    if shape == "padded":
        matrix[::7, :60] = 0
    space, queries = space_of(matrix), np.flatnonzero(matrix[:, 0])[::150]
    spaces = [
        space.reduce(dims, method, rescale=rescale)
        for dims, rescale in [(9, None), (64, None), (64, "original"), (75, None)]
    ]
    ((_, lists_by_space),) = NestedSweep(spaces).neighbors(WordQueries(space, queries), 5)
    for found, one in zip(lists_by_space, spaces, strict=True):
        for lists, metric in zip(found, METRICS, strict=True):
            np.testing.assert_array_equal(lists, neighbor_lists(one.vectors, metric, 5, queries))


def test_nobody_wins_a_rotation_of_binary_codes():
    codes = np.random.default_rng(0).integers(2, size=(1500, 32))
    result = ee.study(space_of(codes), method="svd", dims=32, sample=300)
    assert result.results[0].neighbors_kept.winner == result.results[0].pair_correlation.winner == "neither"
    assert "tie with a different vector" in result.verdict


def test_a_few_listed_words_get_examples_but_no_verdict(space, small):
    with pytest.raises(ee.OptionError, match="at least 10"):
        ee.study(space, small, queries=["w1", "w2"])
    assert [one.word for one in ee.examples(space, small, by="typical", queries=["w1"]).examples] == ["w1"]


@pytest.mark.parametrize("freedom", [1, 2, 4, 19, 1999, 3_000_000])
def test_the_t_factor_equals_scipys(freedom):
    assert t_factor(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


def test_rounding_alone_and_after_a_reduction(space):
    alone = ee.study(space, dtype=["float16", "binary"], sample="all").results
    (after,) = ee.study(space, dtype="int8", method="pca", dims=6, sample="all").results
    assert [(row.method, row.dims, row.bytes_per_word) for row in (*alone, after)] == [
        ("float16", 24, 48),
        ("binary", 24, 3),
        ("pca+int8", 6, 10),
    ]
    reduced = space.reduce(6, "pca").vectors
    scales = np.abs(reduced).max(axis=1, keepdims=True) / np.float32(127)
    stored = [MATRIX.astype(np.float16), np.where(MATRIX > 0, 1, -1), np.rint(reduced / scales) * scales]
    for row, rows in zip((*alone, after), stored, strict=True):
        for metric in METRICS:
            assert getattr(row.neighbors_kept, metric) == pytest.approx(
                kept_by_word(MATRIX, rows, metric, 10).mean()
            )


def test_query_vectors_go_through_the_reduction_and_leave_no_row_out(space):
    # Some are rows of the model, which must then find themselves.
    asked = np.vstack([MATRIX[:10], wordlike_matrix(count=30, seed=9)])
    result = ee.study(space, dims=[4, 9], method="truncate", query_vectors=asked, measures="all")
    assert (result.query_words[:2], "40 query vectors" in " ".join(str(result).split())) == (["0", "1"], True)
    for row in result.results:
        shares = {
            metric: [
                np.isin(
                    brute_force(MATRIX, point, metric)[0][:10],
                    brute_force(MATRIX[:, : row.dims], point[: row.dims], metric)[0][:10],
                ).mean()
                for point in asked
            ]
            for metric in METRICS
        }
        kept = row.neighbors_kept
        assert (kept.cosine, kept.euclidean) == pytest.approx([np.mean(shares[m]) for m in METRICS])
        assert (kept.low, kept.high) == pytest.approx(
            tuple(stats.ttest_rel(*shares.values()).confidence_interval())
        )


def test_query_vectors_need_a_map(space):
    with pytest.raises(ee.OptionError, match=r"TSNE has no map.*svd"):
        ee.study(space, dims=2, method=TSNE(), query_vectors=MATRIX)
    with pytest.raises(ee.QueryError, match="No map"):
        ee.study(space, space_of(MATRIX[:, :5]), query_vectors=MATRIX)


class Stretching(MatrixMethod):
    """Stands for a method that is fitted to the lists. Cosine would win it by far."""

    name = "fitted"
    fits_neighbors = True

    def matrix(self, rows, options):
        return rows.matrix() * np.random.default_rng(0).uniform(0.2, 5, (rows.count, 1))

    def caveat(self, before, after, options):
        return Caveat("It loses the lengths.", {})


def test_a_method_that_is_fitted_to_the_lists_has_no_say_in_the_verdict(space):
    alone = ee.study(space, dims=24, method=Stretching())
    (row,) = alone.results
    assert row.neighbors_kept.difference > 0.3
    assert row.neighbors_kept.winner is row.pair_correlation.winner is None
    assert alone.verdict.startswith("There is no verdict")
    beside = ee.study(space, dims=24, method=["svd", Stretching()])
    assert beside.verdict.startswith(ee.study(space, dims=24, method="svd").verdict.splitlines()[0])
    assert "It loses the lengths." in beside.verdict
    assert beside.to_dict()["rows"][1]["caveat"]["text"] == "It loses the lengths."
    assert "It loses the lengths." in " ".join(text.get_text() for text in beside.plot().texts)


def test_the_caveat_outlasts_later_steps(space):
    fitted = space.reduce(24, Stretching())
    for later in (fitted.reduce(5), fitted.rounded("int8"), fitted.prepared(center=True)):
        assert later.caveat.text.startswith(fitted.caveat.text)
    assert fitted.caveat.text in ee.study(space_of(MATRIX), fitted).verdict


@pytest.mark.slow
def test_the_ladder_leaves_out_widths_that_cannot_take_the_asked_size(space):
    result = ee.study(space, method="svd", dtype="packed", bytes=12, sample=20)
    assert [(row.dims, row.bytes_per_word) for row in result.results] == [(12, 12), (16, 12), (24, 12)]
