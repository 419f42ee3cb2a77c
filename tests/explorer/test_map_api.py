import base64
import csv
import time

import numpy as np
import pytest
from click.testing import CliRunner

import embexplore as ee
from embexplore.cli import cli
from embexplore.spaces.picking import skipped_words

COLUMNS = ["cosine_kept", "euclidean_kept", "agreement_after"]


def shares_of(status):
    return np.frombuffer(base64.b64decode(status["counts"]), np.uint8).reshape(3, -1) / status["k"]


def per_word(path, *arguments):
    """The rows that `study --per-word` writes, and its three columns that the map shows."""
    outcome = CliRunner().invoke(cli, ["study", *arguments, "--per-word", str(path)])
    assert outcome.exit_code == 0, outcome.output
    with path.open(encoding="utf-8-sig", newline="") as file:
        records = list(csv.DictReader(file))
    return [int(one["row"]) for one in records], [[float(one[name]) for one in records] for name in COLUMNS]


@pytest.mark.parametrize(
    ("method", "dims", "k"), [("svd", "4", "10"), ("pca", "9", "3"), ("truncate", "6", "25")]
)
def test_colors_equal_the_studys_figures_for_each_word(api, model, tmp_path, method, dims, k):
    arguments = ["-m", model.path, "--method", method, "--dims", dims, "-k", k, "--sample", "all"]
    rows, expected = per_word(tmp_path / "words.csv", *arguments)
    status = api.finish("map/colors", method=method, dims=dims, k=k)
    assert rows == list(range(400))
    assert shares_of(status) == pytest.approx(np.array(expected))
    assert status["where"] == f"after {method}, {dims} dimensions"


@pytest.fixture
def sample_api(api_of, monkeypatch):
    """The explorer on the bundled sample."""
    monkeypatch.setattr("embexplore.cli.options.models.Models.load", lambda self: ee.load())
    return api_of()


@pytest.mark.slow
def test_on_the_sample_they_do_too_and_svd_50_damages_names_most(sample_api, tmp_path):
    shares = shares_of(sample_api.finish("map/colors"))
    rows, expected = per_word(tmp_path / "words.csv", "--method", "svd", "--dims", "50", "--sample", "500")
    assert shares.shape == (3, 30_000)
    assert shares[:, rows] == pytest.approx(np.array(expected))

    layout = sample_api.client.post("/api/map/layout").json["layout"]
    positions = np.frombuffer(base64.b64decode(layout["positions"]), "<f4").reshape(-1, 2)
    around_john = np.argsort(np.linalg.norm(positions - positions[layout["words"].index("john")], axis=1))[
        :1000
    ]
    assert shares[0, around_john].mean() < 0.6 * shares[0].mean()


@pytest.mark.slow
def test_the_samples_layout_comes_with_the_first_answer_and_marks_the_skipped_words(sample_api):
    layout = sample_api.client.post("/api/map/layout").json["layout"]
    assert {layout["words"][index] for index in layout["skipped"]} == skipped_words(ee.load())


def word(api, **parameters):
    return api.client.get("/api/map/word", query_string=parameters)


def test_a_dot_and_a_query_get_the_true_neighbors_and_which_are_lost(api, model, true_neighbors):
    answer = word(api, row=model.words.index("king"), dims=3).json
    assert answer == word(api, query="king", dims=3).json
    lists = true_neighbors("king", 3)
    for metric, before, after in zip(("cosine", "euclidean"), lists[:2], lists[2:], strict=True):
        found = [(model.words[one["row"]], one["lost"]) for one in answer["neighbors"][metric]]
        assert found == [(one, one not in after) for one in before]


def test_a_dot_of_a_token_table_is_that_very_token(api_of, token_model):
    answer = word(api_of("-m", token_model.path, "-k", "2"), row=token_model.words.index("king")).json
    assert (answer["row"], answer["query"]) == (1, "token:king")


@pytest.mark.parametrize("row", ["400", "-1", "x", "", "9" * 5000])
def test_a_bad_row_is_refused(api, row):
    response = word(api, row=row)
    assert response.status_code == 400
    assert "from 0 to 399" in response.json["error"]


def test_colors_wait_for_a_slow_fit_and_do_not_start_it(api):
    settings = {"method": "learned", "dims": "7", "seed": "14"}
    status = api.client.post("/api/map/colors", query_string=settings).json
    assert (status["unfitted"], status["counts"]) == ("learned at 7 dimensions", "")
    assert api.client.get("/api/fit").json["state"] == "idle"
    assert word(api, **settings).json["is_measured"] is False
    assert api.client.delete("/api/map/colors").json["state"] == "idle"


@pytest.mark.slow
def test_they_come_with_its_caveat_once_it_is_fitted(api):
    settings = {"method": "learned", "dims": "6"}
    api.client.post("/api/map/colors", query_string=settings)
    api.finish("fit", **settings)
    while (status := api.client.get("/api/map/colors").json)["state"] == "running":
        time.sleep(0.01)
    assert shares_of(status).shape == (3, 400)
    assert status["caveat"] == api.compare(**settings)["caveat"] != ""


@pytest.mark.slow
def test_two_models_get_a_map_of_their_shared_words_which_is_kept(api_of, model, flat_model, tmp_path):
    arguments = ["-m", model.path, "--against", flat_model.path]
    api = api_of(*arguments)
    layout = api.finish("map/layout")["layout"]
    assert layout["rows"] == list(range(300))
    _, expected = per_word(tmp_path / "words.csv", *arguments, "--sample", "all")
    assert shares_of(api.finish("map/colors")) == pytest.approx(np.array(expected))
    assert api_of(*arguments).client.post("/api/map/layout").json["layout"] == layout
    assert len(api_of().finish("map/layout")["layout"]["rows"]) == 400
