"""A shared page in a browser, opened as a file with no network; and the footer's downloads."""

import re
from contextlib import ExitStack, closing
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner

import embexplore as ee
from embexplore.cli import cli

LISTS = """() => ["original", "reduced"].flatMap(side => [...document.querySelectorAll(`.${side} .list ol`)])
    .map(list => [...list.querySelectorAll("a")].map(a => a.dataset.word))"""
AWKWARD = [
    "</script><script>window.hacked=1</script>",
    "<!--<script>",
    "</noscript><img src=x onerror=window.hacked=1>",
    "</style></iframe></details>",
    "\"'`${window.hacked=1}",
    "{{7*7}}",
    "&amp;",
    "__proto__",
    "right\u202eleft",
    "line\u2028break",
    'from "./dom.js"',
    "שלום",
]


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page's text as a file. A script error, or a request for anything else, fails the test."""
    problems = []
    with ExitStack() as stack:

        def open_text(text, at="", **settings):
            path = tmp_path / "opened.html"
            path.write_text(text, "utf-8")
            settings = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"} | settings
            page = stack.enter_context(closing(browser.new_context(offline=True, **settings))).new_page()
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            own = ("data:", path.as_uri())
            page.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
            page.goto(path.as_uri() + at)
            return page

        yield open_text
    assert problems == []


@pytest.fixture(scope="module")
def space(model):
    return ee.load(model.path)


def lists_of(comparison):
    return [found.words for side in comparison.sides.values() for found in (side.cosine, side.euclidean)]


def test_the_lists_equal_compares_at_each_width(opened, model, space, true_neighbors, tmp_path):
    path, queries = tmp_path / "page.html", ["mouse", "king", "king - man + woman"]
    assert (
        CliRunner().invoke(cli, ["compare", *queries, "-m", model.path, "--html", str(path)]).exit_code == 0
    )
    page = opened(path.read_text("utf-8"))
    assert page.evaluate(LISTS) == true_neighbors("mouse", 8)
    for query in queries:
        page.get_by_role("button", name=query, exact=True).click()
        page.press("#slider", "Home")
        for dims in (2, 5, 8, 10, 16):
            assert page.evaluate(LISTS) == lists_of(ee.compare(space, space.reduce(dims), query))
            assert f"svd, {dims} dimensions" in page.inner_text(".reduced h2")
            assert page.get_attribute("#slider", "aria-valuetext") == f"{dims} dimensions"
            page.press("#slider", "ArrowRight")


def test_only_stored_words_are_links_and_the_address_keeps_the_place(opened, space, true_neighbors):
    stored, other = true_neighbors("mouse", 8)[0][:2]
    html = ee.compare_page(space, space.reduce(8), ["mouse", stored]).html
    page = opened(html)
    first, second = (page.locator(".original .list a").nth(place) for place in (0, 1))
    assert second.get_attribute("href") is None
    second.click()
    page.locator(f".original .plane [data-word='{other}'] .marker").dispatch_event("click")
    assert page.evaluate(LISTS) == true_neighbors("mouse", 8)
    first.click()
    page.click("#stops span:text-is('5')")
    page.reload()
    assert page.evaluate(LISTS) == true_neighbors(stored, 5)
    page.go_back()
    assert page.evaluate(LISTS) == true_neighbors(stored, 8)
    assert opened(html, "?query=absent&dims=7").evaluate(LISTS) == true_neighbors("mouse", 8)


def test_the_neighbourhood_is_the_explorers(visit, opened):
    explorer = visit(at="?query=king&picture=neighborhood")
    with explorer.page.expect_download() as download:
        explorer.page.get_by_role("button", name="Page").click()
    page = opened(download.value.path().read_text("utf-8"))
    page.get_by_role("button", name="Neighbourhood").click()
    words = "marks => marks.filter(mark => mark.checkVisibility()).map(mark => mark.dataset.word).sort()"
    drawn = page.eval_on_selector_all(".original .figures [data-word]", words)
    assert len(drawn) >= 30
    assert drawn == explorer.page.eval_on_selector_all(".original .figures [data-word]", words)
    assert page.url.endswith("&picture=neighborhood")


def test_two_models_have_no_slider(opened, space, flat_model):
    flat = ee.load(flat_model.path)
    page = opened(ee.compare_page(space, flat, "mouse").html)
    assert page.evaluate(LISTS) == lists_of(ee.compare(space, flat, "mouse"))
    assert page.is_hidden("#slider")
    assert "rank in the second" in page.inner_text("#legend")


def test_a_width_with_no_answer_says_why_and_shows_no_lists(opened):
    matrix = np.random.default_rng(0).normal(size=(30, 6))
    matrix[0, :2] = 0
    space = ee.Space([f"w{row}" for row in range(30)], matrix)
    page = opened(ee.compare_page(space, space.reduce(4, "truncate"), "w0").html)
    page.press("#slider", "Home")
    assert "zero vector" in page.inner_text("#error")
    assert page.is_hidden("#answer")
    page.press("#slider", "End")
    assert (page.inner_text("#error"), page.is_visible("#answer")) == ("", True)


@pytest.fixture(scope="module")
def awkward_page():
    space = ee.Space(AWKWARD, np.random.default_rng(0).normal(size=(len(AWKWARD), 6)))
    return ee.compare_page(space, space.reduce(3), AWKWARD, len(AWKWARD), widths=[2])


def test_awkward_words_stay_text(opened, awkward_page):
    page = opened(awkward_page.html)
    spelt = [word.replace("\u202e", "\\u202e").replace("\u2028", "\\u2028") for word in AWKWARD]
    assert page.locator("#queries button").all_text_contents() == spelt
    for place, comparison in enumerate(awkward_page.comparisons):
        page.locator("#queries button").nth(place).click()
        assert page.evaluate(LISTS) == lists_of(comparison)
        assert set(page.locator(".list ol bdi").all_text_contents()) == set(spelt) - {spelt[place]}
    assert page.evaluate("[window.hacked, document.scripts.length, document.images.length]") == [None, 3, 1]


def test_without_scripts_the_lists_are_a_table(opened, awkward_page):
    page = opened(awkward_page.html, java_script_enabled=False)
    assert page.locator("table").count() == 2 * len(AWKWARD)
    assert AWKWARD[2] in page.locator("table").first.inner_text()
    assert page.locator("img").count() == 1


def test_a_notebook_shows_the_view_and_keeps_its_history(opened, awkward_page):
    page = opened(f'<meta charset="utf-8">{awkward_page._repr_html_() * 2}')
    steps = page.evaluate("history.length")
    first, second = page.main_frame.child_frames
    first.locator("#queries button").nth(1).click()
    assert first.evaluate(LISTS) == lists_of(awkward_page.comparisons[1])
    assert second.evaluate(LISTS) == lists_of(awkward_page.comparisons[0])
    assert page.evaluate("[history.length, window.hacked, document.scripts.length]") == [steps, None, 0]


def test_a_notebook_that_removes_frames_still_has_the_lists(opened, awkward_page):
    page = opened(
        '<meta charset="utf-8">' + re.sub(r"(?s)<iframe.*?</iframe>", "", awkward_page._repr_html_())
    )
    page.click("summary")
    assert AWKWARD[3] in page.locator("table").first.inner_text()


@pytest.mark.parametrize(("theme", "widths"), [("light", range(7, 17)), ("dark", range(1, 17))])
def test_it_fits_a_phone_in_either_theme(opened, space, theme, widths):
    queries = [
        "mouse",
        "king - man + woman + mouse + mousetrap - Mousse + word20 - word21",
        *space.words[20:26],
    ]
    html = ee.compare_page(space, space.reduce(8), queries, 5, widths=widths).html
    page = opened(html, viewport={"width": 390, "height": 800}, color_scheme=theme)
    for place in (0, 1):
        page.locator("#queries button").nth(place).click()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    boxes = [stop.bounding_box() for stop in page.locator("#stops span:visible").all()]
    assert all(left["x"] + left["width"] <= right["x"] for left, right in pairwise(boxes))
    slider, result = (page.locator(one).first.bounding_box() for one in ("#slider", ".reduced .list li"))
    assert 0 < boxes[0]["y"] - slider["y"] < slider["height"]
    assert result["y"] - slider["y"] < 200
    red = "Number(getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0])"
    assert (page.evaluate(red) > 128) == (theme == "light")
    page.click("#theme")
    assert (page.evaluate(red) > 128) != (theme == "light")


def test_the_footers_button_downloads_the_view(visit, opened):
    explorer = visit(at="?query=king&method=random&seed=3&dims=5&k=4")
    with explorer.page.expect_download() as download:
        explorer.page.get_by_role("button", name="Page").click()
    assert download.value.suggested_filename == "king-random-5-k4-seed3.html"
    shown = explorer.page.evaluate(LISTS)
    page = opened(download.value.path().read_text("utf-8"))
    assert page.evaluate(LISTS) == shown
    assert "seed 3" in page.inner_text("#model")


def test_a_long_query_leaves_room_for_the_settings_in_a_downloads_name(visit):
    explorer = visit()
    explorer.ask(" + ".join(["mousetrap"] * 12))
    with explorer.page.expect_download() as download:
        explorer.page.click("button[value=csv]")
    assert download.value.suggested_filename.endswith("-svd-8-k10-seed0.csv")
    assert len(download.value.suggested_filename) < 70


@pytest.mark.parametrize("width", [390, 1366])
def test_a_failed_downloads_message_is_in_sight_until_the_next_try(visit, width):
    explorer = visit(viewport={"width": width, "height": 500})
    page = explorer.page

    def fail():
        page.route(
            "**/api/compare.csv*", lambda route: route.fulfill(status=500, json={"error": "No."}), times=1
        )
        page.click("button[value=csv]")
        return page.wait_for_selector("#export-failure .message")

    message = fail()
    assert message.inner_text() == "The CSV file was not downloaded. No."
    box = message.bounding_box()
    assert 0 <= box["y"] <= 500 - box["height"]
    with page.expect_download():
        page.click("button[value=csv]")
    assert page.locator(".message.error:visible, #error .message").count() == 0
    fail()
    explorer.ask("king")
    assert page.locator("#export-failure .message").count() == 0
