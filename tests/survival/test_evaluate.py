import json
import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from reference import datapath
from scipy.stats import spearmanr

import embexplore as ee
from embexplore.cli.evaluate import command
from embexplore.reduction.method import Caveat
from embexplore.search import analogies as answers
from embexplore.spaces.base import BaseSpace
from embexplore.survival.evaluate import evaluate
from embexplore.survival.evaluate.benchmarks import read_benchmarks

METRICS = ("cosine", "euclidean")


def written(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path


def scores(result):
    return {(row["space"], row["metric"]): row["score"] for row in result.rows()}


def unit(vectors):
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths, lengths, 1)


def related(seed, dims, *, count=330, noise=0.5):
    """Twelve pairs of rows, anywhere in the matrix, that differ by nearly one offset, and their questions."""
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(count, dims)) * rng.uniform(0.5, 2, (count, 1))
    pairs = rng.permutation(count)[:24].reshape(12, 2)
    matrix[pairs[:, 1]] = matrix[pairs[:, 0]] + rng.normal(size=dims) + noise * rng.normal(size=(12, dims))
    return matrix, [(*first, *second) for first, second in permutations(pairs.tolist(), 2)]


def brute_force(space, original, questions, metric):
    """The share of questions that a float64 scan of all rows gets right."""
    rows, source, right = space.vectors.astype(float), original.vectors.astype(float), []
    for a, b, c, d in questions:
        if not all(one[[a, b, c, d]].any(axis=1).all() for one in (rows, source)):
            continue
        if metric == "cosine":
            point = unit(rows[b]) - unit(rows[a]) + unit(rows[c])
            keys = np.where(rows.any(axis=1), (unit(rows) * point).sum(axis=1), -np.inf)
        else:
            keys = -np.square(rows - space.project(source[b] - source[a] + source[c])).sum(axis=1)
        keys[[a, b, c]] = -np.inf
        right.append(keys.argmax() == d)
    return np.mean(right)


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """A space of the matrix, and a file of the questions. Rows come in many blocks."""
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)

    def make(matrix, questions):
        space = ee.Space([f"word-{row}" for row in range(len(matrix))], matrix)
        return space, written(tmp_path / "q.txt", [[space.words[row] for row in four] for four in questions])

    return make


@pytest.mark.parametrize("method", ["svd", "pca", "random"])
@pytest.mark.parametrize("rescale", [None, "original", "unit"])
@pytest.mark.parametrize("step", [1, 11], ids=["shared parts", "few questions"])
def test_analogies_match_a_brute_force_before_and_after(ask, method, rescale, step):
    matrix, questions = related(0, 12, noise=0.9)
    space, path = ask(matrix + 0.5, questions[::step])
    small = space.reduce(8, method, rescale=rescale)
    found = scores(evaluate(space, small, analogies=path))
    for role, one in (("original", space), ("reduced", small)):
        for metric in METRICS:
            assert found[role, metric] == brute_force(one, space, questions[::step], metric)
    assert 0.2 < found["original", "euclidean"] < 1


@pytest.mark.slow
@given(st.integers(0, 1000), st.integers(2, 9), st.sampled_from(["plain", "far", "twins", "tiny", "huge"]))
def test_analogies_are_exact_on_hard_data(ask, monkeypatch, seed, dims, kind):
    monkeypatch.setattr(answers, "nearest", None)  # These questions must take the search by parts.
    matrix, questions = related(seed, dims, noise=0.1)
    if kind == "twins":
        copies = np.random.default_rng(seed).permutation(len(matrix))[:44]
        matrix[copies[:22]], matrix[np.setdiff1d(copies[22:], questions)] = (
            matrix[[q[3] for q in questions[:22]]],
            0,
        )
    space, path = ask(
        {"far": matrix + 1e3, "tiny": matrix * 1e-30, "huge": matrix * 1e30}.get(kind, matrix), questions
    )
    found = scores(evaluate(space, analogies=path))
    for metric in METRICS:
        assert found["original", metric] == brute_force(space, space, questions, metric)


def test_the_standard_benchmarks_score_as_in_gensim():
    benchmarks = read_benchmarks()
    words = sorted({word.lower() for one in benchmarks for item in one.items for word in item})
    rng = np.random.default_rng(0)
    vectors = dict(zip(words, rng.normal(size=(len(words), 16)), strict=True))
    for a, b, _, _ in benchmarks[2].items:
        vectors[b.lower()] = vectors[a.lower()] + 0.5 + 0.4 * rng.normal(size=16)
    kv = pytest.importorskip("gensim.models").KeyedVectors(16)
    kept = [word for word in words if rng.random() < 0.6]
    kv.add_vectors(kept, [vectors[word] for word in kept])

    rows = [row for row in evaluate(ee.load(kv)).to_dict()["rows"] if row["metric"] == "cosine"]
    assert [row["total"] for row in rows] == [353, 999, 19_544]
    for row, file in zip(rows, ["wordsim353.tsv", "simlex999.txt"], strict=False):
        _, spearman, unknown_percent = kv.evaluate_word_pairs(datapath(file))
        assert row["score"] == pytest.approx(spearman[0], abs=1e-4)
        assert row["covered"] / row["total"] == pytest.approx(1 - unknown_percent / 100)
    accuracy, sections = kv.evaluate_word_analogies(datapath("questions-words.txt"))
    assert rows[2]["score"] == accuracy > 0.1
    assert [(one["section"], one["correct"], one["covered"]) for one in rows[2]["sections"]] == [
        (one["section"], len(one["correct"]), len(one["correct"] + one["incorrect"])) for one in sections[:-1]
    ]


def test_pairs_match_scipy_under_both_metrics(tmp_path):
    rng = np.random.default_rng(1)
    space = ee.Space([f"w{row}" for row in range(50)], rng.normal(size=(50, 6)))
    left, right, ratings = np.arange(25), np.arange(25, 50), rng.integers(0, 5, 25)
    rows = [(f"W{a}", f"w{b}", rating) for a, b, rating in zip(left, right, ratings, strict=True)]
    small = space.reduce(3, "pca")
    result = evaluate(space, small, pairs=written(tmp_path / "p.tsv", [*rows, ("w1", "absent", 3)]))
    for role, one in (("original", space), ("reduced", small)):
        a, b = one.vectors[left].astype(float), one.vectors[right].astype(float)
        for metric, values in zip(
            METRICS, [(unit(a) * unit(b)).sum(1), -np.linalg.norm(a - b, axis=1)], strict=True
        ):
            assert scores(result)[role, metric] == pytest.approx(spearmanr(values, ratings)[0])
    frame = pd.DataFrame(result.rows())
    assert frame[["dataset", "covered", "total"]].drop_duplicates().to_numpy().tolist() == [["p.tsv", 25, 26]]


ROYALS = {"man": [1, 0, 0], "king": [1, 0, 1], "woman": [0, 1, 0], "queen": [0, 1, 0.8], "cat": [-1, 0, 0]}


def royals(**more):
    return ee.Space([*ROYALS, *more], [*ROYALS.values(), *more.values()])


@pytest.mark.parametrize(("rival", "score"), [("Queen", 1), ("KING", 1), ("duchess", 0)])
def test_a_word_in_another_case_is_the_same_word(tmp_path, rival, score):
    path = written(tmp_path / "q.txt", [["MAN", "king", "Woman", "queen"]])
    assert set(scores(evaluate(royals(**{rival: [-0.1, 1, 0.95]}), analogies=path)).values()) == {score}


def test_aliases_are_counted_apart_and_answers_go_by_row(tmp_path):
    aliases = {"aliases": ["Queen", "empress", "emperor"], "alias_rows": [3, 3, 1]}
    np.savez(tmp_path / "m.npz", words=list(ROYALS), vectors=list(ROYALS.values()), **aliases)
    rows = [["man", "king", "woman", last] for last in ("Queen", "empress", "emperor", "absent")]
    result = evaluate(ee.load(tmp_path / "m.npz"), analogies=written(tmp_path / "q.txt", rows))
    for one in result.scores:
        assert (one.covered, one.total, one.by_alias, one.score, one.direct_score) == (3, 4, 2, 2 / 3, 1)
    assert "q.txt covers 2 items by alias." in repr(result)


def test_subwords_may_ask_but_not_answer(tmp_path):
    space = ee.load(datapath("lee_fasttext_new.bin"))
    pairs = written(
        tmp_path / "p.txt", [("the", "of", 1), ("governmentish", "government", 3), ("in", "to", 2)]
    )
    analogies = written(
        tmp_path / "q.txt", [("the", "of", "governmentish", "in"), ("the", "of", "in", "governmentish")]
    )
    result = evaluate(space, space.reduce(4), pairs=pairs, analogies=analogies)
    assert {(one.dataset, one.covered, one.by_subwords) for one in result.scores} == {
        ("p.txt", 3, 1),
        ("q.txt", 1, 1),
    }


def test_two_models_are_scored_on_the_words_that_they_share(tmp_path):
    first, second = (
        royals(duchess=[0, 1, 1], dog=[-1, 1, 0]),
        ee.Space(list(ROYALS)[::-1], list(ROYALS.values())[::-1]),
    )
    path = written(tmp_path / "q.txt", [("man", "king", "woman", "queen"), ("man", "king", "cat", "dog")])
    result = evaluate(first, second, analogies=path)
    assert [(one.score, one.covered) for one in result.scores] == [(1, 1)] * 4
    assert "all 5 words" in result.scores[0].protocol


def test_an_alias_never_gets_another_words_vector_in_a_second_model(tmp_path):
    aliases = {"aliases": ["empress", "duke"], "alias_rows": [3, 1]}
    np.savez(tmp_path / "m.npz", words=list(ROYALS), vectors=list(ROYALS.values()), **aliases)
    path = written(tmp_path / "p.txt", [("man", "king", 1), ("man", "empress", 2), ("man", "duke", 3)])
    own = royals(empress=[5, 5, 5])
    np.savez(tmp_path / "n.npz", words=own.words, vectors=own.vectors, aliases=["duke"], alias_rows=[1])
    first, second = ee.load(tmp_path / "m.npz"), ee.load(tmp_path / "n.npz")
    assert {(one.covered, one.by_alias) for one in evaluate(first, second, pairs=path).scores} == {(2, 1)}


def test_zero_vectors_and_poor_coverage_are_told_and_give_no_score(tmp_path, caplog):
    pairs = written(tmp_path / "p.txt", [("man", "pad", 1), ("gato", "cão", 2), ("man", "king", 3)])
    result = evaluate(
        royals(pad=[0, 0, 0]),
        pairs=pairs,
        analogies=written(tmp_path / "q.txt", [("rei", "rainha", "tio", "tia")]),
    )
    assert [(one.score, one.covered) for one in result.scores] == [(None, 1)] * 2 + [(None, 0)] * 2
    assert "1 zero vector, like 'pad'" in caplog.text
    assert "under half of p.txt and q.txt" in caplog.text
    assert "n/a: too few items" in repr(result)


def test_aliases_do_not_hide_poor_coverage(tmp_path, caplog):
    aliases = {"aliases": ["rei", "gato"], "alias_rows": [1, 4]}
    np.savez(tmp_path / "m.npz", words=list(ROYALS), vectors=list(ROYALS.values()), **aliases)
    path = written(tmp_path / "p.txt", [("man", "rei", 1), ("man", "gato", 2), ("man", "woman", 3)])
    assert evaluate(ee.load(tmp_path / "m.npz"), pairs=path).scores[0].covered == 3
    assert "under half of p.txt, aliases and subwords apart" in caplog.text


def test_missing_words_are_named_and_two_pairs_give_no_correlation(tmp_path):
    unknown = ["sol", "lua", "rio", "mar", "céu"]
    rows = [("man", "king", 3), ("man", "cat", 1), *((word, "sol", 2) for word in unknown)]
    result = evaluate(royals(), pairs=written(tmp_path / "p.txt", rows))
    found = [(row["score"], row["covered"], row["missing_words"]) for row in result.to_dict()["rows"]]
    assert found == [(None, 2, unknown)] * 2
    assert "Not found for p.txt: 'sol', 'lua', 'rio' and 2 more." in repr(result)
    assert "missing_words" not in result.rows()[0]


def test_the_command_in_each_format(tmp_path):
    model = written(tmp_path / "m.txt", [(word, *map(float, vector)) for word, vector in ROYALS.items()])
    rows = [("man", "king", 3), ("man", "woman", 2), ("man", "cat", 1)]
    files = [written(tmp_path / name, rows) for name in ("p.txt", "a-benchmark-with-quite-a-long-name.txt")]
    arguments = ["-m", model, "--dims", "3", "--pairs", files[0], "--pairs", files[1]]

    def run(*more):
        return CliRunner().invoke(command, list(map(str, [*arguments, *more])), catch_exceptions=False).stdout

    found = json.loads(run("--format", "json"))["rows"]
    assert [
        (row["dataset"], row["space"], row["metric"], row["score"], row["covered"], row["total"])
        for row in found
    ] == [
        (file.name, space, metric, 1, 3, 3)
        for file in files
        for space in ("original", "reduced")
        for metric in METRICS
    ]
    assert run("--format", "csv").startswith("dataset,space,metric,score,covered,total,")
    assert "After: svd, 3 dimensions" in run()
    assert max(map(len, run().splitlines())) <= 80


def test_gensim_is_not_imported_to_find_its_files():
    pytest.importorskip("gensim")
    script = (
        "import sys, embexplore.cli.evaluate as e; e.read_benchmarks(); sys.exit('gensim' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_caveat_stands_beside_the_scores(tmp_path, monkeypatch):
    (tmp_path / "pairs").write_text("a b 1\nb c 2\nc d 3\n")
    space = ee.Space(list("abcd"), np.arange(12).reshape(4, 3) ** 2)
    reduced, caveat = space.reduce(2), Caveat("It was fitted to these lists.", {"fitted_k": 10})
    monkeypatch.setattr(BaseSpace, "caveat", property(lambda one: caveat if one.reduction else None))
    result = ee.evaluate(space, reduced, pairs=tmp_path / "pairs")
    assert caveat.text in str(result)
    assert [row.get("caveat") for row in result.to_dict()["rows"]] == [None, None, *[caveat._asdict()] * 2]
