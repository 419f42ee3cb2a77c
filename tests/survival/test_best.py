import numpy as np
import pytest
from reference import brute_force, kept_by_word, space_of, wordlike_matrix, words
from scipy import stats
from sklearn.decomposition import PCA

import embexplore as ee
from embexplore.survival.best import Best, Kept
from embexplore.survival.sampling import Sampler

METRICS = ("cosine", "euclidean")
MATRIX = wordlike_matrix(count=300)


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


def test_the_best_method_and_its_lead_equal_brute_force(space):
    methods = ["truncate", "pca", "svd"]
    result = ee.study(space, dims=[4, 12], method=methods, sample=60)
    best = result.to_dict()["best"]
    assert [(one["dims"], one["metric"]) for one in best] == [(d, m) for d in (4, 12) for m in METRICS]
    for one in best:
        kept = {
            name: kept_by_word(
                MATRIX, space.reduce(one["dims"], name).vectors, one["metric"], 10, queries=result.query_ids
            )
            for name in methods
        }
        first, second, _ = sorted(kept, key=lambda name: -kept[name].mean())
        gaps = kept[first] - kept[second]
        interval = stats.t.interval(0.95, 59, gaps.mean(), stats.sem(gaps) * np.sqrt(1 - 60 / 300))
        assert (one["method"], one["runner_up"]) == (first, second)
        assert (one["lead"]["low"], one["lead"]["high"]) == pytest.approx(interval)
        assert one["clear"] == (interval[0] > 0)


def test_a_lead_over_a_random_method_counts_each_seed_once(space):
    best = ee.study(space, dims=8, method=["svd", "random"], sample=100).best[0]
    drawn, gaps = Sampler(space, 0, 10).sample(100).queries.ids, []
    for seed in range(5):
        fits = [space.reduce(8), space.reduce(8, "random", seed=seed)]
        svd, random = (
            kept_by_word(MATRIX, fit.vectors, "cosine", 10, queries=drawn[seed::5]) for fit in fits
        )
        gaps.append((svd - random).mean())
    assert best.method == "svd"
    assert (best.lead.low, best.lead.high) == pytest.approx(
        stats.t.interval(0.95, 4, np.mean(gaps), stats.sem(gaps))
    )


def test_a_control_is_never_the_best_method(space):
    result = ee.study(space, dims=[4, 12], sample=60)
    assert {name for best in result.best for name in (best.method, best.runner_up)} <= {
        "svd",
        "pca",
        "random",
        None,
    }


@pytest.mark.parametrize("rivals", [("svd", "pca"), ("svd", "truncate")])
def test_the_interval_covers_the_whole_vocabulary_lead_95_times_in_100(space, rivals):
    kept = {name: kept_by_word(MATRIX, space.reduce(6, name).vectors, "cosine", 10) for name in rivals}
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        drawn = rng.choice(300, 100, replace=False)
        best = Best.of(6, "cosine", {name: [Kept(drawn, kept[name][drawn])] for name in rivals}, 300)
        covered.append(best.lead.low <= (kept[best.method] - kept[best.runner_up]).mean() <= best.lead.high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_across_metrics_equals_brute_force(space):
    result = ee.study(space, dims=6, method=["svd", "truncate"], measures="across", sample="all")
    after = space.reduce(6).vectors
    for old, new in (METRICS, METRICS[::-1]):
        expected = np.mean(
            [
                np.isin(
                    brute_force(MATRIX, MATRIX[row], old, [row])[0][:10],
                    brute_force(after, after[row], new, [row])[0][:10],
                )
                for row in range(300)
            ]
        )
        assert result.rows()[0][f"across_{old}_to_{new}"] == pytest.approx(expected)
        (best,) = [best for best in result.best if best.metric == f"{old}_to_{new}"]
        assert (best.method, best.kept) == ("svd", pytest.approx(expected))


def test_named_spaces_and_transformers_stand_beside_methods(space):
    mine = space_of(MATRIX[:, :5])
    result = ee.study(space, {"mine": mine, "theirs": PCA(7)}, method="svd", sample="all")
    assert [(row.method, row.dims) for row in result.results] == [
        ("svd", 5),
        ("svd", 7),
        ("mine", 5),
        ("theirs", 7),
    ]
    afters = [mine.vectors, PCA(7).fit_transform(MATRIX.astype(np.float64))]
    for row, after in zip(result.results[2:], afters, strict=True):
        assert row.neighbors_kept.cosine == pytest.approx(kept_by_word(MATRIX, after, "cosine", 10).mean())
    assert {result.best[0].method, result.best[0].runner_up} == {"svd", "mine"}


def test_dims_sets_a_named_transformers_width_and_method_takes_the_same_mapping(space):
    named = {"theirs": PCA(7), "plain": "svd", "mine": space.reduce(3)}
    result = ee.study(space, named, dims=[3, 4], sample=30)
    assert [(row.method, row.dims) for row in result.results] == [
        *[(name, dims) for name in ("theirs", "plain") for dims in (3, 4)],
        ("mine", 3),
    ]
    assert result.to_dict() == ee.study(space, method=named, dims=[3, 4], sample=30).to_dict()


def test_named_spaces_are_all_measured_on_the_words_that_all_have(space):
    first = ee.Space(words(300)[:250][::-1], MATRIX[:250][::-1, :5])
    second = ee.Space(words(300)[40:], MATRIX[40:, 5:11])
    result = ee.study(space, {"first": first, "second": second}, sample="all")
    shared = MATRIX[40:250]
    assert result.words == 210
    for row, after in zip(result.results, (shared[:, :5], shared[:, 5:11]), strict=True):
        assert row.neighbors_kept.euclidean == pytest.approx(
            kept_by_word(shared, after, "euclidean", 10).mean()
        )


def test_a_mapping_that_cannot_be_studied_is_refused(space):
    small = space.reduce(4)
    for given, options, message in [
        ({}, {}, "nothing to study"),
        ({"svd": small}, {"method": "svd"}, "Two reductions are called 'svd'"),
        ({"mine": small}, {"dims": 4}, "dims has no effect"),
        ({"mine": small}, {"method": "svd", "dtype": "int8"}, "dtype has no effect"),
        ({"mine": MATRIX}, {}, r"Space\(words, matrix\)"),
    ]:
        with pytest.raises(ee.OptionError, match=message):
            ee.study(space, given, **options)
