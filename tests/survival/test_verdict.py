import numpy as np
import pytest
from reference import space_of, wordlike_matrix

import embexplore as ee

MATRIX = wordlike_matrix(count=300)


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


@pytest.mark.slow
def test_the_default_study_fills_one_screen_and_the_rest_comes_on_request(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    result = ee.study(ee.load(limit=3000), sample=300)
    verdict, table, _ = str(result).split("\n\n")
    assert len(verdict.splitlines()) <= 6
    assert len(str(result).splitlines()) <= 24
    assert len(table.splitlines()) == 3 + 9
    for phrase in ("Pair correlation", "lengths restored", "Over random pairs"):
        assert phrase not in str(result)
        assert phrase in str(result.details())
    record = result.to_dict()
    assert "Over random pairs" in record["details"]
    assert "svd+rescale" in {row["method"] for row in record["rows"]}


@pytest.mark.parametrize("methods", [["svd", "pca"], ["svd", "pca", "random", "truncate", "whiten", "ppa"]])
@pytest.mark.parametrize("dims", [[12], [12, 16]])
def test_the_compact_table_has_every_figure_within_80_columns(space, methods, dims, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    result = ee.study(space, method=methods, dims=dims, sample=50)
    text = str(result)
    assert max(map(len, text.splitlines())) <= 80
    for row in result.results:
        mark = "*" if row.neighbors_kept.winner == "angles" else " "
        assert f"{mark}{100 * row.neighbors_kept.cosine:.1f} " in text
    for best in result.best:
        assert f"+{100 * best.lead.mean:.1f}±{100 * best.lead.margin:.1f}" in text


@pytest.mark.parametrize("method", ["svd", "truncate"])
def test_a_method_that_changes_nothing_at_full_width_is_no_setting(space, method):
    alone, beside = (ee.study(space, method=method, dims=dims, sample=100) for dims in ([6, 12], [6, 12, 24]))
    assert beside.verdict == alone.verdict
    assert len(beside.results) == 3


def test_two_models_are_said_to_be_alike_and_both_are_named(tmp_path):
    stretched = MATRIX * np.random.default_rng(0).uniform(0.3, 3, (300, 1))
    for name, matrix in [("old.npz", MATRIX), ("new.npz", stretched)]:
        space_of(matrix).save(tmp_path / name)
    result = ee.study(ee.load(tmp_path / "old.npz"), ee.load(tmp_path / "new.npz"))
    assert result.verdict.startswith(
        "The models 'old.npz' and 'new.npz' share 100% of a word's 10 nearest by cosine"
    )
    assert "more alike by cosine" in result.verdict
    assert "survive" not in str(result.details())


@pytest.mark.parametrize(
    "run",
    [
        lambda space: ee.study(space, space_of(MATRIX[:, :1])),
        lambda space: ee.study(space, space),
        lambda space: ee.study(space, dims=1),
        lambda space: ee.study(space, dtype="binary"),
    ],
)
def test_no_phrase_stumbles(space, run):
    text = " ".join(str(run(space).details()).split())
    for phrase in ("In vectors in memory", " 1 dimensions", "dimensions at 24 dimensions", "None"):
        assert phrase not in text
