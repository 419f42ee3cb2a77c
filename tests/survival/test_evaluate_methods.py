import json
from itertools import permutations

import numpy as np
import pytest
from click.testing import CliRunner
from plot_checks import all_text, assert_legible, drawn, random_space
from scipy import stats
from sklearn.decomposition import PCA

import embexplore as ee
from embexplore.cli import cli

SPACE = random_space(400, 12)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """200 pairs that share no word, rated by a noisy cosine, and questions from 8 word pairs."""
    folder, rng = tmp_path_factory.mktemp("benchmarks"), np.random.default_rng(0)
    ratings = closeness(SPACE) + 0.2 * rng.normal(size=200)
    (folder / "p.txt").write_text("".join(f"w{i} w{200 + i} {x}\n" for i, x in enumerate(ratings)))
    (folder / "q.txt").write_text(
        "".join(f"w{a} w{a + 8} w{c} w{c + 8}\n" for a, c in permutations(range(8), 2))
    )
    np.savez(folder / "m.npz", words=SPACE.words, vectors=SPACE.vectors)
    return folder


def closeness(space):
    unit = space.vectors / np.linalg.norm(space.vectors, axis=1, keepdims=True)
    return (unit[:200] * unit[200:]).sum(axis=1)


@pytest.fixture(scope="module")
def result(files):
    return ee.evaluate(
        SPACE, method=["svd", "random"], dims=[8, 4], pairs=files / "p.txt", sample=100, seed=3
    )


def test_each_method_and_width_scores_as_it_does_alone(result, files):
    rows = result.rows()
    settings = [(None, 12), ("svd", 4), ("svd", 8), ("random", 4), ("random", 8)]
    assert [(row["method"], row["dims"]) for row in rows[::2]] == settings
    for place, (method, dims) in enumerate(settings[1:], 1):
        small = SPACE.reduce(dims, method, seed=3)
        alone = ee.evaluate(SPACE, small, pairs=files / "p.txt", sample=100, seed=3).rows()
        assert rows[2 * place : 2 * place + 2] == alone[2:]


def test_neighbours_kept_are_the_studys(result):
    (studied,) = ee.study(SPACE, method="svd", dims=4, sample=100, seed=3).results
    cosine, euclidean = result.rows()[2:4]
    assert euclidean["neighbors_kept"] == pytest.approx(studied.neighbors_kept.euclidean)
    assert cosine["neighbors_kept"] == pytest.approx(studied.neighbors_kept.cosine)
    margin = cosine["neighbors_kept_high"] - cosine["neighbors_kept"]
    assert margin == pytest.approx(studied.neighbors_kept.cosine_margin)


@pytest.mark.slow
def test_differences_agree_with_a_paired_bootstrap(result, files):
    ratings = np.loadtxt(files / "p.txt", usecols=2)
    picks = np.random.default_rng(0).integers(200, size=(2000, 200))

    def resampled(space):
        ranks = [stats.rankdata(values[picks], axis=1) for values in (closeness(space), ratings)]
        return stats.pearsonr(*ranks, axis=1).statistic

    original, svd, random = map(resampled, (SPACE, SPACE.reduce(8), SPACE.reduce(8, "random", seed=3)))
    record = result.to_dict()
    first, row = record["rows"][0], record["rows"][4]
    wanted = ("p.txt", "cosine", "random", 8, "svd", 8)
    keys = ("dataset", "metric", "method", "dims", "other_method", "other_dims")
    (between,) = [one for one in record["differences"] if tuple(one[key] for key in keys) == wanted]
    assert row["difference"] == pytest.approx(row["score"] - first["score"])
    assert between["difference"] == pytest.approx(record["rows"][8]["score"] - row["score"])
    widths = [
        row["high"] - row["low"],
        row["difference_high"] - row["difference_low"],
        between["high"] - between["low"],
    ]
    assert widths == pytest.approx(3.92 * np.std([svd, svd - original, random - svd], axis=1), rel=0.08)


def test_the_table_compares_methods_at_one_width(result):
    lines = str(result).splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.split()[3] for line in lines if line.startswith("random − svd")] == ["4", "8"] * 2
    assert not [line for line in lines if line.startswith("svd − svd")]
    changes = lines[lines.index("Difference from the original, on the same items") :]
    first = next(line for line in changes if line.startswith("svd"))
    assert float(first.split()[-1].split("±")[0]) == pytest.approx(result.rows()[2]["difference"], abs=5e-4)
    assert first.endswith("*")


def test_named_spaces_and_transformers_face_the_same_items(files):
    part = ee.Space(SPACE.words[50:], SPACE.vectors[50:, :5])
    found = ee.evaluate(SPACE, {"mine": part, "sklearn": PCA(5)}, method="pca", pairs=files / "p.txt").rows()[
        ::2
    ]
    assert [(row["method"], row["dims"], row["covered"]) for row in found] == [
        (None, 12, 150),
        ("pca", 5, 150),
        ("mine", 5, 150),
        ("sklearn", 5, 150),
    ]
    assert found[1]["score"] == pytest.approx(found[3]["score"], abs=1e-3)


def test_rounding_alone_and_after_each_reduction(files):
    def methods(**options):
        return [row["method"] for row in ee.evaluate(SPACE, pairs=files / "p.txt", **options).rows()[2::2]]

    assert methods(dtype="binary") == ["binary"]
    assert methods(dtype="int8", dims=4, method=["svd", "pca"]) == ["svd+int8", "pca+int8"]


def test_full_width_svd_still_turns_the_vectors_that_are_then_rounded(files):
    asked = ee.evaluate(SPACE, dims=12, dtype="binary", pairs=files / "p.txt")
    given = ee.evaluate(SPACE, SPACE.reduce(12).rounded("binary"), pairs=files / "p.txt")
    assert asked.scores == given.scores


@pytest.mark.parametrize("options", [{"dims": 3}, {"method": "pca"}, {"dtype": "int8"}, {"bytes": 4}])
def test_options_that_would_go_unused_are_refused(files, options):
    with pytest.raises(ee.OptionError):
        ee.evaluate(SPACE, SPACE.reduce(4), pairs=files / "p.txt", **options)


@pytest.mark.slow
def test_the_figure_draws_the_rows(result):
    figure = result.plot()
    assert_legible(figure)
    assert "Neighbours kept" in all_text(figure)
    rows = [row for row in result.rows() if (row["method"], row["metric"]) == ("svd", "euclidean")]
    kept, scores = figure.axes[2:]
    assert drawn(kept, "svd")[:, 1] == pytest.approx([row["neighbors_kept"] for row in rows])
    assert drawn(scores, "svd")[:, 1] == pytest.approx([row["score"] for row in rows])
    original = result.rows()[1]["score"]
    ends = [original + row[key] for row in rows for key in ("difference_low", "difference_high")]
    assert drawn(scores, "svd interval")[:, 1] == pytest.approx(ends)


def run(files, line):
    arguments = [
        "evaluate",
        "-m",
        files / "m.npz",
        "--pairs",
        files / "p.txt",
        "--analogies",
        files / "q.txt",
    ]
    return CliRunner().invoke(cli, [*map(str, arguments), *line.split()], catch_exceptions=False)


@pytest.mark.slow
def test_the_command_takes_several_and_draws_them(files, monkeypatch):
    monkeypatch.chdir(files)
    printed = run(files, "--method svd --method whiten --dims 4,8 --plot f.svg --format json").stdout
    assert len(json.loads(printed)["rows"]) == 2 * 5 * 2
    assert (files / "f.svg").read_text("utf-8").startswith("<?xml")


@pytest.mark.parametrize(
    ("line", "message"), [("--plot f.png", "without a second space"), ("--method pca", "add --dims")]
)
def test_the_command_refuses_what_needs_a_reduction(files, line, message):
    assert message in run(files, line).stderr
