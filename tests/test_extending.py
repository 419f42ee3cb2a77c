"""A new method or codec is one class and one entry in its registry. These are defined here alone."""

import json
import shlex
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner
from reference import brute_force, kept_by_word, wordlike_matrix, words

import embexplore as ee
from embexplore.cli import cli
from embexplore.cli.options.models import Models
from embexplore.cli.options.reducing import Reducing
from embexplore.cli.serve import open_explorer
from embexplore.codecs import CODECS
from embexplore.codecs.codec import Codec
from embexplore.explorer.app import create_app
from embexplore.reduction import METHODS
from embexplore.reduction.method import LinearMethod, MatrixMethod
from embexplore.reduction.projection import Projection

MATRIX = wordlike_matrix(count=200, dims=12)
METRICS = ("cosine", "euclidean")


class LastColumns(LinearMethod):
    """Its widths do not nest: the last 3 columns are not the first 3 of the last 8."""

    name = "last"

    def projection(self, rows, options):
        return Projection(options.dims, np.eye(rows.dims)[:, -options.dims :])


class SquashedColumns(MatrixMethod):
    name = "squashed"

    def matrix(self, rows, options):
        return np.tanh(rows.matrix()[:, -options.dims :])


class Steps(Codec):
    """Whole steps of a size that is fitted to the rows."""

    name = "steps"

    @classmethod
    def sizes(cls, dims):
        return [dims]

    @classmethod
    def table_bytes_for(cls, dims, bytes_per_word):
        return 4

    @classmethod
    def fit(cls, rows, bytes_per_word):
        return cls(rows.dims, {"step": np.abs(rows.matrix()).max(keepdims=True)[0] / np.float32(100)})

    def encode(self, block):
        return {"steps": np.rint(block / self.tables["step"]).astype(np.int8)}

    def decode(self, codes):
        return codes["steps"] * self.tables["step"]


def expected_rows(method, dims, dtype):
    rows = np.tanh(MATRIX[:, -dims:]) if method == "squashed" else MATRIX[:, -dims:]
    step = np.abs(rows).max() / np.float32(100)
    return np.rint(rows / step) * step if dtype == "steps" else rows


def nearest(rows, metric):
    return [f"w{row}" for row in brute_force(rows, rows[7], metric, [7])[0][:10]]


@pytest.fixture(autouse=True)
def _registered(tmp_path, monkeypatch):
    for method in (LastColumns(), SquashedColumns()):
        monkeypatch.setitem(METHODS, method.name, method)
    monkeypatch.setitem(CODECS, Steps.name, Steps)
    monkeypatch.chdir(tmp_path)
    np.savez("model.npz", words=words(len(MATRIX)), vectors=MATRIX)


def as_json(line):
    result = CliRunner().invoke(
        cli, shlex.split(f"{line} -m model.npz --format json"), catch_exceptions=False
    )
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


each_toy = pytest.mark.parametrize(
    ("method", "dtype"),
    [("last", "float32"), ("squashed", "float32"), ("last", "steps"), ("squashed", "steps")],
)


@each_toy
def test_compare(method, dtype):
    reduced = as_json(f"compare w7 --method {method} --dims 5 --dtype {dtype}")["reduced"]
    for metric in METRICS:
        assert [hit["word"] for hit in reduced[metric]] == nearest(expected_rows(method, 5, dtype), metric)


@each_toy
def test_the_study_equals_a_brute_force_at_every_width(method, dtype):
    rounding = "--dtype steps" if dtype == "steps" else ""
    rows = as_json(f"study --method {method} --dims 4,6,9 {rounding} --sample all")["rows"]
    assert [row["dims"] for row in rows] == [4, 6, 9]
    for row in rows:
        after = expected_rows(method, row["dims"], dtype)
        for metric in METRICS:
            expected = kept_by_word(MATRIX, after, metric, 10).mean()
            assert row["neighbors_kept"][metric] == pytest.approx(expected)


@each_toy
@pytest.mark.parametrize("ending", [".npz", ".safetensors"])
def test_reduce_writes_what_comes_back(method, dtype, ending):
    as_json(f"reduce --method {method} --dims 5 --dtype {dtype} -o small{ending}")
    np.testing.assert_array_equal(ee.load(f"small{ending}").vectors, expected_rows(method, 5, dtype))


def test_the_advice_tries_them():
    choice = as_json("reduce --method last --dtype steps --bytes 7")["choice"]
    assert (choice["method"], choice["dims"], choice["total_bytes"]) == ("last", 7, 7 * len(MATRIX) + 4)


@each_toy
def test_the_explorer(method, dtype):
    with closing(open_explorer("w7", 10, Reducing(), Models("model.npz"))) as explorer:
        client = create_app(explorer).test_client()
        answer = client.get(f"/api/compare?method={method}&dims=5&dtype={dtype}").json
    for metric in METRICS:
        found = [hit["word"] for hit in answer["comparison"]["reduced"][metric]]
        assert found == nearest(expected_rows(method, 5, dtype), metric)
