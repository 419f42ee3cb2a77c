"""`compare` among listed words, and along an axis."""

import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from reference import brute_force, space_of, wordlike_matrix
from scipy.stats import spearmanr

import embexplore as ee
from embexplore.analysis.plane import planes_of
from embexplore.cli import cli

METRICS = ("cosine", "euclidean")
ROWS = [1, *range(10, 600, 15)]  # The first is one of the axis's own words.
LISTED = [f"w{row}" for row in ROWS]
OTHERS = ROWS[1:]


@pytest.fixture(scope="module")
def space():
    return space_of(wordlike_matrix())


def point_of(matrix, plus, minus, metric):
    matrix = matrix.astype(np.float64)
    if metric == "cosine":
        matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix[plus] - matrix[minus]


def ranking(matrix, point, metric):
    """The listed rows, nearest first, and their scores."""
    return brute_force(matrix, point, metric, set(range(len(matrix))) - set(OTHERS))


def scores_by_row(matrix, metric):
    ids, scores = ranking(matrix, point_of(matrix, 1, 2, metric), metric)
    return scores[np.argsort(ids)]


@pytest.mark.parametrize("second", ["svd", "random", "binary", "another model"])
def test_both_ends_and_their_ranks_equal_brute_force(space, second):
    other = {
        "binary": lambda: space.rounded("binary"),
        "another model": lambda: space_of(wordlike_matrix(dims=9, seed=3)),
    }.get(second, lambda: space.reduce(5, second))()
    result = ee.compare(space, other, "w1 - w2", 6, among=LISTED).to_dict()
    assert (result["among"], result["opposite"]["query"]) == (len(ROWS), "w2 - w1")
    for end, plus, minus in ((result, 1, 2), (result["opposite"], 2, 1)):
        for metric in METRICS:
            (before, scores), (after, _) = (
                ranking(one.vectors, point_of(one.vectors, plus, minus, metric), metric)
                for one in (space, other)
            )
            entries = end["original"][metric]
            assert [entry["word"] for entry in entries] == [f"w{row}" for row in before[:6]]
            assert [entry["score"] for entry in entries] == pytest.approx(scores[:6])
            if second != "binary":  # Its many ties are parted by rounding alone in the reference.
                assert [entry["word"] for entry in end["reduced"][metric]] == [f"w{row}" for row in after[:6]]
                assert [e["rank_after"] for e in entries] == [
                    after.tolist().index(row) + 1 for row in before[:6]
                ]


@pytest.mark.parametrize("method", ["svd", "pca"])
@pytest.mark.parametrize("query", ["w7", "w1 - w2", "w1 - w2 + w3"])
def test_the_lists_are_those_of_near(space, method, query):
    small = space.reduce(5, method)
    result = ee.compare(space, small, query, among=iter(LISTED))
    for side, one in ((result.original, space), (result.reduced, small)):
        assert [side.cosine.words, side.euclidean.words] == [
            one.near(query, metric=metric, among=LISTED).words for metric in METRICS
        ]


def test_the_figures_on_the_whole_list_equal_scipy(space):
    small = space.reduce(3)
    result = ee.compare(space, small, "w1 - w2", 2, among=LISTED)
    record = result.to_dict()["axis"]
    for metric in METRICS:
        expected = spearmanr(*(scores_by_row(one.vectors, metric) for one in (space, small))).statistic
        assert record["order_kept"][metric] == pytest.approx(expected)
        assert f"{expected:.2f}" in result.explanation
    before, after = (scores_by_row(one.vectors, "cosine") for one in (space, small))
    changed = {f"w{row}" for row, product in zip(OTHERS, before * after, strict=True) if product < 0}
    assert len(changed) > 1
    assert set(record["changed_sides"]) == changed
    assert f"{len(changed)} words change sides" in result.explanation


def test_distance_is_blamed_on_length_only_where_it_follows_length(space):
    lengths = np.linalg.norm(space.vectors[OTHERS], axis=1)
    expected = spearmanr(scores_by_row(space.vectors, "euclidean"), lengths).statistic
    said = ee.compare(space, space.reduce(5), "w1 - w2", among=LISTED).explanation
    assert f"distance from 'w1 - w2' has a rank correlation of {expected:.2f} with its own length" in said

    unit = space.prepared(normalize=True)
    said = ee.compare(unit, unit.reduce(5, rescale="unit"), "w1 - w2", among=LISTED).explanation
    assert "short vectors" not in said


@pytest.mark.parametrize(
    ("query", "opposite"),
    [
        ("w1 - w2 + w3 - w4", "w2 + w4 - w1 - w3"),
        ("- w1 + w2", "w1 - w2"),
        ("w1 - 0.5 * w2 - 0.5 * w3", "0.5 * w2 + 0.5 * w3 - w1"),
        ("w1 - w2 + w3", None),
        ("w1 + w2", None),
        ("w1", None),
        (np.ones(24), None),
    ],
)
def test_only_an_axis_has_an_opposite_and_it_can_be_typed(space, query, opposite):
    small = space.reduce(5)
    result = ee.compare(space, small, query, among=LISTED)
    if opposite is None:
        assert result.opposite is None
    else:
        assert result.opposite.query == opposite
        assert result.opposite.reduced.cosine.words == small.near(opposite, among=LISTED).words


def test_without_a_list_an_axis_is_an_ordinary_query(space):
    assert {"among", "axis", "opposite"}.isdisjoint(ee.compare(space, space.reduce(5), "w1 - w2").to_dict())


def test_a_short_list_says_that_its_ends_overlap_and_gives_no_correlation(space):
    result = ee.compare(space, space.reduce(5), "w1 - w2", among=["w5", "w6", "w7"])
    assert (result.k, result.axis.order_kept) == (3, None)
    assert "ends overlap" in repr(result)
    assert "correlation" not in repr(result)
    assert "ends overlap" not in repr(ee.compare(space, space.reduce(5), "w1 - w2", among=LISTED))


def test_a_list_of_only_the_querys_words_is_refused(space):
    with pytest.raises(ee.QueryError, match="list more words"):
        ee.compare(space, space.reduce(5), "w1 - w2", among=["w1", "w2"])


def test_the_plane_has_only_the_listed_words(space):
    (plane,), _ = planes_of(ee.compare(space, space.reduce(5), "w7", 3, among=LISTED))
    assert len(plane.marks) + len(plane.others) == len(ROWS)
    assert plane.others_are_all


@pytest.mark.slow
@pytest.mark.parametrize("count", [len(ROWS), 200])
def test_the_figure_draws_each_words_cosine(space, count):
    small = space.reduce(5)
    rows = OTHERS if count == len(ROWS) else list(range(10, 10 + count))
    figure = ee.compare(space, small, "w1 - w2", among=[f"w{row}" for row in rows]).plot()
    cosines = []
    for one in (space, small):
        point, vectors = point_of(one.vectors, 1, 2, "cosine"), one.vectors[rows]
        cosines.append(vectors @ point / np.linalg.norm(vectors, axis=1) / np.linalg.norm(point))
    order = np.argsort(-cosines[0])
    order = order if count <= 60 else np.r_[order[:30], order[-30:]]
    for line, expected in zip(figure.axes[0].lines[-2:], cosines, strict=True):
        assert line.get_xdata() == pytest.approx(expected[order], abs=1e-6)
    labels = [text.get_text() for text in figure.texts if text.get_horizontalalignment() == "right"]
    assert labels == [f"w{rows[place]}" for place in order]


@pytest.mark.slow
def test_the_command(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(cli, ["compare", *arguments], catch_exceptions=False)

    jobs = tmp_path / "jobs.csv"
    jobs.write_text("job,sector\nnurse,care\nengineer,industry\nnanny,care\ncaptain,sea\n")
    asked = ["she", "-", "he", "--among", str(jobs), "--list-column", "job", "-k", "2"]
    record = json.loads(run(*asked, "--format", "json").stdout)
    assert [entry["word"] for entry in record["original"]["cosine"]] == ["nurse", "nanny"]
    rows = list(csv.DictReader(io.StringIO(run(*asked, "--format", "csv").stdout)))
    assert [row["query"] for row in rows] == ["she - he"] * 8 + ["he - she"] * 8
    table = run(*asked, "--plot", str(tmp_path / "jobs.svg")).stdout
    assert "among 4 listed words" in table
    assert table.index("Towards 'she'") < table.index("nurse") < table.index("Towards 'he'")
    assert (tmp_path / "jobs.svg").exists()
    assert "without --among" in run("mouse", "--list-column", "job").stderr
