"""What a shared page holds, and how it is written. test_shared_page.py opens it in a browser."""

import csv
import io
import json
import re
from base64 import b64decode
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from reference import space_of, wordlike_matrix

import embexplore as ee
from embexplore.cli import cli
from embexplore.reduction import METHODS
from embexplore.reduction.method import MatrixMethod

LADDER = [2, 5, 8, 10, 16]  # For the model's 16 dimensions.


def data_of(html):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', html)[1])


def run(*arguments):
    return CliRunner().invoke(cli, ["compare", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def write(model, tmp_path):
    """Runs `compare --html` on the model, and gives the page's text."""

    def written(*arguments):
        outcome = run("-m", model.path, "--html", tmp_path / "page.html", *arguments)
        assert outcome.exit_code == 0, outcome.stderr
        return (tmp_path / "page.html").read_text("utf-8")

    return written


@pytest.fixture(scope="module")
def space():
    return space_of(wordlike_matrix(200, 16))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "widths"),
    [
        ([], LADDER),
        (["--method", "pca", "--rescale", "unit", "-k", "3"], LADDER),
        (["--method", "random", "--seed", "7"], LADDER),
        (["--method", "svd", "--dtype", "int8"], LADDER),
        (["--method", "svd", "--dtype", "packed"], LADDER),
        # 5 bytes is also what packed chooses at 8 dimensions, and 12 are too many for the narrow widths.
        (["--method", "svd", "--dtype", "packed", "--bytes", "5"], LADDER),
        (["--method", "svd", "--dtype", "packed", "--bytes", "12"], [8, 10, 16]),
    ],
)
def test_each_stored_answer_is_the_commands_at_that_width(write, model, options, widths):
    data = data_of(write("mouse", "king - man + woman", *options))
    assert (data["widths"], data["dims"]) == (widths, 8)
    assert [query["name"] for query in data["queries"]] == ["mouse", "king - man + woman"]
    for query in data["queries"]:
        for dims, answer in zip(widths, query["answers"], strict=True):
            printed = run(query["name"], "-m", model.path, *options, "--dims", dims, "--format", "json")
            assert answer["comparison"] == json.loads(printed.stdout)


def test_the_width_that_was_asked_for_joins_the_ladder_or_the_given_widths(write):
    assert data_of(write("mouse", "--dims", 7))["widths"] == sorted([7, *LADDER])
    assert data_of(write("mouse", "--dims", 7, "--widths", "12,3"))["widths"] == [3, 7, 12]


def test_a_second_model_or_rounding_alone_has_one_width(write, flat_model):
    assert data_of(write("mouse", "--against", flat_model.path))["widths"] == [2]
    data = data_of(write("mouse", "--dtype", "binary"))
    assert data["widths"] == [16]
    assert data["queries"][0]["answers"][0]["sizes"] == {"original": 64, "reduced": 2}


def test_a_chain_of_reductions_is_not_passed_off_as_one(space):
    for second in (space.reduce(10, "pca").reduce(5), space.rounded("int8").reduce(5)):
        assert ee.compare_page(space, second, "w1").widths == [5]
        with pytest.raises(ee.OptionError, match="one reduction"):
            ee.compare_page(space, second, "w1", widths=[3])


def test_a_slow_method_is_fitted_only_at_widths_that_are_named(write, monkeypatch):
    fitted = []

    class Slow(MatrixMethod):
        name = "slow"
        is_slow = True

        def matrix(self, rows, options):
            fitted.append(options.dims)
            return rows.matrix()[:, : options.dims]

    monkeypatch.setitem(METHODS, "slow", Slow())
    assert data_of(write("mouse", "--method", "slow", "--dims", 4))["widths"] == [4]
    assert data_of(write("mouse", "--method", "slow", "--dims", 4, "--widths", "7"))["widths"] == [4, 7]
    assert data_of(write("mouse", "--method", "slow", "--dims", 3))["widths"] == [3, 4, 7]
    assert fitted == [4, 7, 3]


def test_a_slow_codec_on_a_large_model_keeps_to_one_width(space, monkeypatch):
    monkeypatch.setattr("embexplore.explorer.sharing.ladder.MOST_NUMBERS_ENCODED_UNASKED", 100)
    assert ee.compare_page(space, space.reduce(4).rounded("packed"), "w1").widths == [4]


@pytest.mark.slow
def test_learned_has_its_caveat_at_each_width(write):
    (query,) = data_of(write("mouse", "--method", "learned", "--dims", 4, "--widths", 6))["queries"]
    caveats = [answer["caveat"] for answer in query["answers"]]
    assert len(set(caveats)) == 2
    assert all(caveats)


def test_an_axis_brings_its_other_end_once(space):
    listed = [f"w{row}" for row in range(10, 40)]
    page = ee.compare_page(space, space.reduce(8), ["w1 - w2", "w2 - w1", "w3", "w3"], 4, among=listed)
    queries = data_of(page.html)["queries"]
    assert [query["name"] for query in queries] == ["w1 - w2", "w2 - w1", "w3"]
    for query in queries:
        for dims, answer in zip(page.widths, query["answers"], strict=True):
            words = [entry["word"] for entry in answer["comparison"]["reduced"]["cosine"]]
            assert words == space.reduce(dims).near(query["name"], 4, among=listed).words
    assert "among 30 listed words" in page.html


def test_points_that_begin_alike_stay_apart(space):
    first, second = np.ones(16), np.r_[np.ones(8), -np.ones(8)]
    assert len(ee.compare_page(space, space.reduce(8), [first, second], widths=[8]).comparisons) == 2


def test_a_comparison_gives_the_same_page(space):
    small, listed = space.reduce(8, "pca"), space.words[:50]
    page = ee.compare(space, small, "w1", 4, among=listed).page()
    assert page.html == ee.compare_page(space, small, "w1", 4, among=listed).html
    assert repr(page) == "<ComparisonPage of 'w1', at the widths 2, 5, 8, 10 and 16>"


def test_a_comparison_itself_stays_a_table_in_a_notebook(space):
    shown = ee.compare(space, space.reduce(8), "w1")._repr_html_()
    assert "<table" in shown
    assert "<iframe" not in shown


def test_arguments_are_queries_unless_operators_join_them(write):
    data = data_of(
        write("--widths", 8, "--row", 20, "mouse", "king", "-", "man", "+", "2", "*", "woman", "man")
    )
    assert [query["name"] for query in data["queries"]] == [
        "mouse",
        "king - man + 2 * woman",
        "man",
        "word20",
    ]


def test_every_query_is_also_printed(model, tmp_path):
    asked = ["king", "MOUSETRAP", "-m", model.path, "-k", 2, "--html", tmp_path / "page.html", "--widths", 8]
    lines = run(*asked, "--format", "json").stdout.splitlines()
    assert [json.loads(line)["query"] for line in lines] == ["king", "MOUSETRAP"]
    rows = list(csv.DictReader(io.StringIO(run(*asked, "--format", "csv").stdout)))
    assert [(row["query"], bool(row["remarks"])) for row in rows] == [("king", False)] * 8 + [
        ("MOUSETRAP", True)
    ] * 8
    assert run(*asked).stdout.count("The 2 nearest to") == 2


def whole_text(html):
    """With its modules unpacked."""
    return html + "".join(b64decode(code).decode() for code in re.findall(r"base64,([\w+/=]+)", html))


def test_the_page_holds_no_path_and_nothing_of_the_server(write, app_of, model, flat_model, tmp_path):
    listed = tmp_path / "list.txt"
    listed.write_text("king\nman\nunknown-word\n")
    namesake = tmp_path / "private-folder" / Path(model.path).name
    namesake.parent.mkdir()
    namesake.write_bytes(Path(flat_model.path).read_bytes())
    client = app_of().test_client()
    run_id = re.search(r'data-run="(\w+)"', client.get("/").text)[1]
    pages = [
        write("mouse", "--among", listed),
        write("mouse", "--against", flat_model.path),
        write("mouse", "--against", namesake),
        write("mouse", "--against", namesake, "--center"),
        ee.compare(ee.load(model.path), ee.load(namesake), "mouse").page()._repr_html_(),
        client.get("/api/compare.html").text,
    ]
    folders = [tmp_path.parent.name, "private-folder", Path(model.path).parent.name, Path(ee.__file__).parent]
    for text in map(whole_text, pages):
        assert [
            secret for secret in [*map(str, folders), run_id, "127.0.0.1", "/api/"] if secret in text
        ] == []


def test_the_explorer_gives_the_commands_page(write, app_of):
    client = app_of().test_client()
    response = client.get("/api/compare.html?query=king&method=random&seed=3&dims=6&k=4")
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert response.text == write("king", "--method", "random", "--seed", 3, "--dims", 6, "-k", 4)
    assert client.get("/api/compare.html?method=learned&dims=3").status_code == 409


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([f"word{row}" for row in range(51)], "at most 50 queries"),
        ([], "needs a query"),
        (["mouse", "-k", 101], "from 1 to 100"),
        (["mouse", "--widths", ",".join(map(str, range(1, 22)))], "1 to 20 widths"),
        (["mouse", "--widths", "0"], "--widths is 0"),
        (["mouse", "king", "--plot", "a.png"], "one query, not 2"),
    ],
)
def test_a_refusal_comes_before_the_model_is_opened(arguments, message, tmp_path):
    outcome = run(*arguments, "-m", tmp_path / "absent.bin", "--html", tmp_path / "page.html")
    assert outcome.exit_code != 0
    assert message in outcome.stderr
    assert list(tmp_path.iterdir()) == []


def test_widths_are_checked(model, space, tmp_path):
    assert "without --html" in run("mouse", "--widths", 5).stderr
    outcome = run("mouse", "-m", model.path, "--html", tmp_path / "page.html", "--widths", 17)
    assert "--widths is 17" in outcome.stderr
    with pytest.raises(ee.QueryError, match="at most 50"):
        ee.compare_page(space, space.reduce(4), count())


def test_a_failure_leaves_the_old_page(write, model, tmp_path):
    old = write("mouse")
    assert run("mouse", "absent-word", "-m", model.path, "--html", tmp_path / "page.html").exit_code != 0
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [("page.html", old)]


def test_no_input_is_replaced(model, flat_model, tmp_path):
    first, second, listed = tmp_path / "a.bin", tmp_path / "b.bin", tmp_path / "list.txt"
    contents = {
        first: Path(model.path).read_bytes(),
        second: Path(flat_model.path).read_bytes(),
        listed: b"king\n",
    }
    for path, content in contents.items():
        path.write_bytes(content)
    for path in contents:
        outcome = run("mouse", "-m", first, "--against", second, "--among", listed, "--html", path)
        assert "one of the files being read" in outcome.stderr
    page = ee.compare_page(ee.load(first), ee.load(second), "mouse")
    for path in (first, second):
        with pytest.raises(ee.OptionError, match="being read"):
            page.save(path)
    assert {path: path.read_bytes() for path in contents} == contents
