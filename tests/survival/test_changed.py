import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import cdist

import embexplore as ee
from embexplore.cli import cli
from embexplore.survival.examples import by_change

WORDS = [f"w{row}" for row in range(600)]


def clustered(seed, dims=24):
    """One meaning for each word, in 20 topics, as a model trained with this seed would have it."""
    meanings = np.random.default_rng(0)
    matrix = np.repeat(meanings.normal(size=(20, dims)), 30, axis=0) + 0.4 * meanings.normal(size=(600, dims))
    rng = np.random.default_rng(seed)
    turn, _ = np.linalg.qr(rng.normal(size=(dims, dims)))
    return ((matrix + 0.3 * rng.normal(size=matrix.shape)) @ turn).astype(np.float32)


def changed(first, second, **options):
    return ee.examples(first, second, by="changed", **options)


def saved(path, words, matrix, aliases=None):
    more = {"aliases": list(aliases), "alias_rows": list(aliases.values())} if aliases else {}
    np.savez(path, words=words, vectors=matrix, **more)
    return ee.load(path)


def brute_force(matrices, metric, k):
    distances = [cdist(one, one, metric) + np.diag([np.inf] * len(one)) for one in matrices]
    lists = [np.argsort(one, axis=1, kind="stable")[:, :k] for one in distances]
    gaps = [
        np.take_along_axis(one, other, 1).mean(axis=1) - np.take_along_axis(one, own, 1).mean(axis=1)
        for one, own, other in zip(distances, lists, lists[::-1], strict=True)
    ]
    return np.sqrt(np.abs(gaps[0] * gaps[1])), lists


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("queries", [None, WORDS[::7]], ids=["all", "listed"])
def test_the_ranking_equals_a_brute_force(metric, queries):
    space = ee.Space(WORDS, clustered(1))
    small = space.reduce(6)
    changes, lists = brute_force([space.vectors, small.vectors], metric, 5)
    rows = np.array([int(word[1:]) for word in queries or WORDS])
    result = changed(space, small, metric=metric, k=5, count=20, queries=queries)
    assert [one.word for one in result.examples] == [
        WORDS[row] for row in rows[np.argsort(-changes[rows])[:20]]
    ]
    assert (result.measured, result.median_change) == (
        len(rows),
        pytest.approx(np.median(changes[rows]), rel=1e-4),
    )
    for place, one in enumerate(result.examples, 1):
        row = int(one.word[1:])
        assert one.change == pytest.approx(changes[row], rel=1e-4)
        assert [one.original, one.reduced] == [[WORDS[i] for i in side[row]] for side in lists]
        assert getattr(one, f"{metric}_kept") == len(set(one.original) & set(one.reduced)) / 5
        assert one.share_as_extreme == pytest.approx(place / len(rows))


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_planted_words_come_first_though_others_lose_all_their_neighbours_too(metric):
    second, planted = clustered(2), np.arange(7, 600, 60)
    second[planted] = second[np.roll(planted, 1)]
    order = np.random.default_rng(0).permutation(600)
    models = ee.Space(WORDS, clustered(1)), ee.Space([WORDS[row] for row in order], 50 * second[order])
    found = changed(*models, metric=metric, k=3, count=600).examples
    assert {one.word for one in found[:10]} == {WORDS[row] for row in planted}
    lost_all = [one.change for one in found if not set(one.original) & set(one.reduced)]
    assert len(set(lost_all)) == len(lost_all) > 50


def test_nothing_changes_under_a_copy():
    space = ee.Space(WORDS, clustered(1))
    result = changed(space, ee.Space(WORDS, space.vectors))
    assert (result.examples, result.median_change) == ([], 0)
    assert "No measured word" in str(result)


@pytest.mark.parametrize("pruned_first", [False, True])
def test_a_word_on_another_words_row_is_set_apart(tmp_path, pruned_first):
    """The pruned model has 'w0' only as an alias of a word in another topic, which the full one lacks."""
    full = saved(tmp_path / "full.npz", WORDS[:-1], clustered(1)[:-1])
    pruned = saved(tmp_path / "pruned.npz", WORDS[1:], clustered(2)[1:], {"w0": 598})
    result = changed(*((pruned, full) if pruned_first else (full, pruned)), count=600)
    assert result.to_dict()["set_apart"] == [{"word": "w0", "shares_with": "w599", "model": "pruned.npz"}]
    assert not [one for one in result.examples if "w0" in (one.word, *one.original, *one.reduced)]
    assert result.measured == 598
    assert "'w0' with 'w599' in pruned.npz" in " ".join(str(result).split())


@pytest.mark.parametrize("merged_first", [False, True])
def test_a_row_with_the_meaning_of_another_case_is_set_apart_and_a_true_shift_is_not(tmp_path, merged_first):
    """In both 'w0' and 'w100' the merged model has another topic. Only for 'w0' is it the capital's topic."""
    cased = saved(tmp_path / "cased.npz", [*WORDS, "W0", "W100"], clustered(1)[[*range(600), 300, 500]])
    matrix = clustered(2)
    matrix[[0, 100]] = matrix[[300, 400]] + 0.1
    merged = saved(tmp_path / "merged.npz", WORDS, matrix, {"W0": 0, "W100": 100})
    result = changed(*((merged, cased) if merged_first else (cased, merged)), count=600)
    assert [(one.word, one.shares_with, one.model) for one in result.set_apart] == [
        ("w0", "W0", "merged.npz")
    ]
    assert result.examples[0].word == "w100"
    assert "w0" not in [one.word for one in result.examples]


def test_another_case_that_is_itself_a_borrower_explains_nothing(tmp_path):
    pruned = saved(tmp_path / "pruned.npz", WORDS, clustered(1), {"W0": 300})
    matrix = clustered(2)
    matrix[0] = matrix[300] + 0.1
    result = changed(pruned, saved(tmp_path / "merged.npz", WORDS, matrix, {"W0": 0}))
    assert (result.set_apart, result.examples[0].word) == ([], "w0")


def test_zero_vectors_are_left_out_and_spoil_no_other_word(caplog):
    second = clustered(2)
    second[5] = 0
    result = changed(ee.Space(WORDS, clustered(1)), ee.Space(WORDS, second), count=600)
    assert result.measured == 599
    assert np.isfinite([one.change for one in result.examples]).all()
    assert "1 zero vector" in caplog.text


def test_common_words_are_early_in_both_files(monkeypatch):
    monkeypatch.setattr(by_change, "_FEWEST_COMMON", 100)
    words, second = ["...", *WORDS[1:]], clustered(2)
    planted = [0, 40, 70, 500]
    second[planted] = second[[200, 230, 260, 290]] + 0.1
    order = [*range(70), *range(71, 600), 70]
    result = changed(
        ee.Space(words, clustered(1)), ee.Space([words[i] for i in order], second[order]), count=4
    )
    assert {one.word for one in result.examples} == {"...", "w40", "w70", "w500"}
    assert result.common_examples[0].word == "w40"
    assert {one.word for one in result.common_examples}.isdisjoint({"...", "w70", "w500"})
    assert "Of 149 common words" in str(result)


@pytest.mark.parametrize("by", ["changed", "typical"])
def test_skipped_words_are_measured_but_shown_only_when_listed(monkeypatch, by):
    space = ee.Space(WORDS, clustered(1))
    small = space.reduce(4)
    first, second = ee.examples(space, small, by=by, count=2).examples
    monkeypatch.setattr("embexplore.spaces.picking.skipped_words", lambda _: {first.word})
    result = ee.examples(space, small, by=by, count=1)
    assert (result.examples, result.measured) == ([second], 600)
    assert ee.examples(space, small, by=by, queries=[first.word]).examples[0].word == first.word


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (saved(f"{seed}.npz", WORDS, clustered(seed)) for seed in (1, 2))

    def run(more):
        return CliRunner().invoke(
            cli, f"examples -m 1.npz --against 2.npz {more}".split(), catch_exceptions=False
        )

    printed = run("--by changed --metric euclidean --format json").stdout
    assert json.loads(printed) == json.loads(json.dumps(changed(first, second, metric="euclidean").to_dict()))
    assert json.loads(run("--by changed --sample 50 --format json").stdout)["measured"] == 50
    assert len(run("--by changed --count 3 --format csv").stdout.splitlines()) == 4
    assert max(map(len, run("--by changed").stdout.splitlines())) <= 80
    assert "--metric has no effect" in run("--metric cosine").stderr
