"""What all views share: the search box, the model's name, the controls and the messages."""

import re
import shutil
from urllib.parse import urlsplit

import pytest

import embexplore as ee
from embexplore.cli import COMMANDS
from embexplore.explorer.completion import Completer
from embexplore.explorer.server import listen, serving
from embexplore.spaces.picking import skipped_words


@pytest.fixture
def namesakes(model, flat_model, tmp_path):
    """Two models called vectors.bin, in folders that are both called out."""
    paths = [tmp_path / folder / "out" / "vectors.bin" for folder in ("wide", "flat")]
    for path, source in zip(paths, (model, flat_model), strict=True):
        path.parent.mkdir(parents=True)
        shutil.copy(source.path, path)
    return [str(path) for path in paths]


@pytest.mark.parametrize("options", [[], ["--center"]])
def test_two_models_of_one_name_are_named_with_their_folders(api_of, namesakes, options):
    api = api_of("-m", namesakes[0], "--against", namesakes[1], *options)
    names = ["wide/out/vectors.bin", "flat/out/vectors.bin"]
    described = api.client.get("/api/model").json
    assert [described["name"], described["against"]] == names
    planes = api.compare()["planes"]
    for name, side in zip(names, ("original", "reduced"), strict=True):
        assert name in planes[side][0]["heading"]
    refusal = api.client.get("/api/compare?query=word399").json["error"]
    assert f"is in {names[0]} but not in {names[1]}" in refusal


@pytest.mark.parametrize(
    "query", ["king man", "king - king", "0 * king", "mousetrp", "king+man", "king -", ""]
)
def test_no_message_advises_a_command(client, query):
    message = client.get("/api/compare", query_string={"query": query}).json["error"]
    assert set(re.findall(r"\w+", message)).isdisjoint(COMMANDS)


@pytest.mark.parametrize(("query", "command"), [("king man", "pair"), ("king - king", "near")])
def test_the_command_line_still_gets_that_advice(model, query, command):
    with pytest.raises(ee.QueryError, match=rf"\b{command}\b"):
        ee.load(model.path).near(query)


@pytest.mark.parametrize(
    ("shown", "hidden"),
    [
        ({"dims": 3}, {"seed": -1}),
        ({"dims": 3}, {"metric": "dot"}),
        ({"method": "none", "dtype": "int8"}, {"dims": 999, "rescale": "big"}),
        ({"dtype": "int8"}, {"bytes": 0}),
    ],
)
def test_a_bad_value_behind_a_hidden_control_blocks_nothing(api, shown, hidden):
    assert api.compare(**shown, **hidden) == api.compare(**shown)


def test_a_skipped_word_is_completed_only_when_typed_in_full(model):
    completer = Completer(ee.load(model.path).vocabulary, frozenset(["mouse"]))
    assert [word for _, word in completer.complete("mous")] == ["mousetrap", "Mousse"]
    assert [word for _, word in completer.complete("mouse")] == ["mouse", "mousetrap"]


@pytest.mark.slow
def test_a_misspelling_never_brings_up_a_skipped_word():
    sample = ee.load()
    skipped = max(skipped_words(sample), key=lambda word: (word in sample, len(word), word))
    with pytest.raises(ee.UnknownWordError) as refusal:
        sample.near(f"q{skipped[1:]}")
    assert f"'{skipped}'" not in str(refusal.value)


def test_leaving_the_search_box_asks_for_its_word(visit, true_neighbors):
    explorer = visit()
    page = explorer.page
    page.fill("#query", "king")
    page.click("#slider", position={"x": 2, "y": 10})
    page.fill("#slider", "4")
    assert explorer.lists() == true_neighbors("king", 4)
    page.fill("#query", "")
    page.click("h1")
    assert page.input_value("#query") == "king"


def test_a_bad_seed_stops_mattering_when_its_box_goes(visit, true_neighbors):
    explorer = visit(at="?method=random&seed=-1")
    assert "seed is -1" in explorer.page.inner_text("#error")
    explorer.page.select_option("#method", "svd")
    assert explorer.lists() == true_neighbors("mouse", 8)
    assert explorer.page.inner_text("#error") == ""


def test_a_page_that_outlives_its_server_names_the_new_model(browser, app_of, flat_model, namesakes):
    with browser.new_context() as context:
        page = context.new_page()
        with serving(app_of("-m", namesakes[0], "--dims", "1"), listen(0)) as address:
            page.goto(address)
            page.wait_for_selector("#neighbors[aria-busy=false]")
            assert page.inner_text("#model") == "out/vectors.bin · 400 words · 16 dimensions"
        with serving(app_of("-m", flat_model.path), listen(urlsplit(address).port)):
            page.fill("#query", "kin")
            page.get_by_role("option", name="king").click()
            page.wait_for_selector("#notices:has-text('restarted')")
            page.wait_for_selector("#command:has-text('compare king')")
            assert "flat.bin · 300 words" in page.inner_text("#model")
