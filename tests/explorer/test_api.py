import base64
import gc
import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

from embexplore.cli import cli
from embexplore.explorer.commands import Commands
from embexplore.explorer.completion import Completer
from embexplore.explorer.session import REDUCTIONS_KEPT
from embexplore.explorer.settings import Settings
from embexplore.reduction.projection import ProjectedRows
from embexplore.vectors.vocabulary import Vocabulary


def compare(client, **parameters):
    response = client.get("/api/compare", query_string=parameters)
    assert response.status_code == 200, response.text
    return response.json


def run(command, *more):
    program, name, *arguments = shlex.split(command)
    outcome = CliRunner().invoke(cli, [name, *more, *arguments])
    assert (program, outcome.exit_code) == ("embexplore", 0), outcome.output
    return outcome.stdout


def test_the_lists_are_those_of_a_brute_force(api, true_neighbors):
    assert api.lists(query="king", dims=5, k=7) == true_neighbors("king", 5, 7)


def test_a_plane_holds_every_word_at_its_true_distance(client, model):
    (plane,) = compare(client, query="king")["planes"]["original"]
    others = np.frombuffer(base64.b64decode(plane["others"]), "<f8").reshape(-1, 2)
    points = np.array([*others, *([mark["x"], mark["y"]] for mark in plane["marks"]), plane["query_xy"]])
    drawn = np.linalg.norm(points - plane["query_xy"], axis=1)
    true = np.linalg.norm(model.matrix - model.matrix[model.words.index("king")], axis=1)
    np.testing.assert_allclose(np.sort(drawn), np.sort(true), atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "parameters"),
    [
        ([], {}),
        ([], {"query": "king - man + woman", "method": "pca", "dims": 3, "k": 4}),
        ([], {"query": "- man + 0.5 * woman"}),
        (["--seed", "7"], {"method": "random", "rescale": "original"}),
        (["--limit", "200", "--center", "--normalize", "--rescale", "unit"], {"query": "KING"}),
        (["--rescale", "unit"], {"rescale": "none"}),
    ],
)
def test_the_command_gives_the_same_result(app_of, arguments, parameters):
    answer = compare(app_of(*arguments).test_client(), **parameters)
    assert json.loads(run(answer["command"], "--format", "json")) == answer["comparison"]


@pytest.mark.parametrize("against", [False, True])
def test_the_command_works_for_awkward_words(app_of, model, flat_model, against):
    arguments = ["--against", flat_model.path] if against else []
    client = app_of(*arguments).test_client()
    for word in model.awkward:
        answer = compare(client, query=word)
        assert answer["command"].isprintable()
        assert answer["comparison"]["query"] == word
        assert json.loads(run(answer["command"], "--format", "json")) == answer["comparison"]


def test_the_command_works_from_another_folder(app_of, model, monkeypatch, tmp_path):
    monkeypatch.chdir(model.path.removesuffix("my model's.bin"))
    answer = compare(app_of("-m", "my model's.bin").test_client())
    monkeypatch.chdir(tmp_path)
    assert json.loads(run(answer["command"], "--format", "json")) == answer["comparison"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("cat", "cat -k 3"),
        ("it's", '"it\'s" -k 3'),
        ("cat - dog", '"cat - dog" -k 3'),
        ("-a.b", '-k 3 "--" "-a.b"'),
        ("%PATH%", "--row 1 -k 3"),
        ("*", '"*" -k 3'),
    ],
)
def test_commands_on_windows(query, expected):
    commands = Commands([], Vocabulary.of(["cat", "%PATH%", "*", "it's", "-a.b"]), windows=True)
    assert commands.compare(Settings(query, 3, 0)) == f"embexplore compare {expected}"


@pytest.mark.parametrize("extension", ["csv", "json"])
def test_a_table_downloads_as_the_command_prints_it(client, extension):
    parameters = {"query": "it's", "k": 12}
    response = client.get(f"/api/compare.{extension}", query_string=parameters)
    assert response.text == run(compare(client, **parameters)["command"], "--format", extension)
    assert response.headers["Content-Disposition"].startswith("attachment")


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["png", "svg", "pdf"])
def test_a_figure_downloads_as_the_command_draws_it(client, extension, tmp_path):
    path = tmp_path / f"figure.{extension}"
    run(compare(client, k=3)["command"], "--plot", str(path))
    assert client.get(f"/api/compare.{extension}?k=3").data == path.read_bytes()


def test_the_options_set_the_start(app_of):
    arguments = ["king", "--dims", "3", "--method", "random", "-k", "4", "--seed", "9", "--rescale", "unit"]
    start = app_of(*arguments).test_client().get("/api/model").json["start"]
    assert start == {
        "query": "king",
        "k": "4",
        "seed": "9",
        "dims": "3",
        "method": "random",
        "rescale": "unit",
        "metric": "both",
        "dtype": "float32",
        "bytes": "auto",
    }


def test_it_opens_on_a_word_that_the_model_has(app_of, model):
    client = app_of("--limit", "12").test_client()
    assert compare(client)["comparison"]["query"] in model.words[:12]


def test_a_second_model_is_aligned_once_and_takes_no_reduction(app_of, flat_model):
    client = app_of("--against", flat_model.path).test_client()
    about = client.get("/api/model").json
    assert (about["words"], about["against"]) == (300, "flat.bin")
    assert "share 300 words" in about["notices"][0]
    assert compare(client)["notices"] == []
    assert client.get("/api/compare?dims=2").status_code == 400
    assert "not in flat.bin" in client.get("/api/compare?query=word399").json["error"]


def test_a_token_table_opens_on_a_whole_word_and_says_so(api_of, token_model):
    answer = api_of("-m", token_model.path).compare(k=3)
    assert answer["notices"] == ["'mouse' is read as the token 'Ġmouse'."]


def test_notices_come_once_with_their_answer(client):
    (notice,) = compare(client, query="KING")["notices"]
    assert "using 'king'" in notice
    assert compare(client, query="king")["notices"] == []


@pytest.mark.parametrize(
    ("address", "status", "named"),
    [
        ("compare?query=mousetrp", 404, "did you mean 'mousetrap'"),
        ("compare?query=", 400, "empty"),
        ("compare?query=king+-", 400, "operator"),
        ("compare?query=king+-+king", 400, "zero vector"),
        ("compare?query=%00%ff", 404, "\\x00"),
        (f"compare?query={'x' * 3000}", 400, "2,000 characters"),
        ("compare?dims=17", 400, "from 1 to 16"),
        ("compare?dims=0", 400, "from 1 to 16"),
        ("compare?dims=2.5", 400, "2.5"),
        (f"compare?dims={'9' * 5000}", 400, "too long"),
        ("compare?k=101", 400, "from 1 to 100"),
        ("compare?k=", 400, "whole number"),
        ("compare?method=random&seed=-1", 400, "seed is -1"),
        ("compare?method=tsne", 400, "tsne"),
        ("compare?method=learned&metric=dot", 400, "dot"),
        ("compare?dtype=int3", 400, "int3"),
        ("compare?rescale=big", 400, "big"),
        ("compare?model=other.bin", 400, "'model'"),
        ("compare.png?dims=x", 400, "'x'"),
        ("compare.exe", 404, "not found"),
        (f"complete?text={'x' * 3000}", 400, "too long"),
        ("study.csv", 409, "run it first"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_message(client, address, status, named):
    response = client.get(f"/api/{address}")
    assert response.status_code == status
    assert named in response.json["error"]


@pytest.mark.slow
def test_only_a_few_reductions_stay_in_memory(client):
    def alive():
        gc.collect()
        return sum(type(one) is ProjectedRows for one in gc.get_objects())

    before = alive()
    for dims in range(1, 17):
        compare(client, dims=dims)
    assert alive() - before < REDUCTIONS_KEPT


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mou", ["mousetrap", "Mousse", "mouse", "MOUSE"]),
        ("mouse", ["mouse", "mousetrap", "MOUSE"]),
        ("new y", ["new york"]),
        ("mouse - 2 * ne", ["mouse - 2 * new york"]),
        ("- mouss", ["- Mousse"]),
        ("STRASS", ["Straße"]),
        ("a.", ["a.b"]),
        ("mouse + ", []),
        ("", []),
        ("ouse", []),
    ],
)
def test_completions(text, expected):
    words = ["Straße", "mousetrap", "Mousse", "mouse", "new york", "a.b", "axb"]
    completer = Completer(Vocabulary.of(words, {"MOUSE": 3}))
    assert [kept + word for kept, word in completer.complete(text)] == expected


def test_completions_are_few_and_visible(client):
    assert len(client.get("/api/complete?text=word").json["completions"]) == 8
    (bell,) = client.get("/api/complete?text=bel").json["completions"]
    assert (bell["query"], bell["word"]) == ("bell\x07", "bell\\x07")
