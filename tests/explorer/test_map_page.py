"""The Map view, in a browser."""

from itertools import combinations
from urllib.parse import parse_qsl, urlsplit

import pytest
import reference

import embexplore as ee
from embexplore.spaces.picking import skipped_words

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
LABELS = """labels => labels.map(label => {
  const { left, right, top, bottom } = label.getBoundingClientRect();
  return { text: label.textContent, kind: label.className, left, right, top, bottom,
           isCut: label.scrollWidth > label.clientWidth };
})"""
PIXELS_OF_COLOR = """([id, property]) => {
  const probe = document.querySelector("#map").appendChild(document.createElement("i"));
  probe.style.color = `var(${property})`;
  const wanted = getComputedStyle(probe).color.match(/\\d+/g).map(Number);
  probe.remove();
  const canvas = document.getElementById(id);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4)
    if (data[at + 3] > 128 && wanted.every((value, channel) => Math.abs(data[at + channel] - value) < 30)) count++;
  return count;
}"""


class Map:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.wait_for_selector("#map-colors[aria-busy=false]", timeout=120_000)
        self.page.wait_for_selector("#map-word[aria-busy=false]")
        return self

    def labels(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return self.page.eval_on_selector_all("#map-labels bdi", LABELS)

    def middle_of(self, text):
        label = next(one for one in self.labels() if one["text"] == text)
        return (label["left"] + label["right"]) / 2, (label["top"] + label["bottom"]) / 2

    def centre(self):
        box = self.page.locator("#map-surface").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def plain_word(self):
        """The labelled word that is nearest to the centre."""
        x, y = self.centre()
        labels = [one for one in self.labels() if one["kind"] == "plain" and one["text"].startswith("word")]
        return min(labels, key=lambda one: abs(one["left"] - x) + abs(one["top"] - y))["text"]

    def search(self, query):
        self.page.fill("#query", query)
        self.page.press("#query", "Enter")
        self.settle()

    def wait_for_card(self, word):
        self.page.locator("#map-word h2").get_by_text(word, exact=True).wait_for()

    def pixels(self, canvas, color):
        self.labels()
        return self.page.evaluate(PIXELS_OF_COLOR, [canvas, color])

    def address(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))


@pytest.fixture
def open_map(visit):
    return lambda *arguments, at="", **settings: Map(visit(*arguments, at=f"?view=map{at}", **settings).page)


def assert_readable(labels):
    assert len(labels) > 3
    assert not [one["text"] for one in labels if one["isCut"]]
    for a, b in combinations(labels, 2):
        is_apart = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_apart or a["bottom"] <= b["top"] + 1 or b["bottom"] <= a["top"] + 1, (a, b)


def test_colors_follow_the_slider_the_method_k_and_the_mode(open_map, model):
    view = open_map().settle()
    page = view.page
    assert page.inner_text("#map-caption").startswith("All 400 words")

    def mean_kept(dims, metric, k):
        return k * reference.kept_by_word(model.matrix, model.matrix[:, :dims], metric, k).mean()

    def mean_shown():
        view.settle()
        return float(page.inner_text("#map-coloring-text").rpartition(" ")[2].replace("−", "-"))

    page.select_option("#method", "truncate")
    page.fill("#slider", "2")
    assert mean_shown() == pytest.approx(mean_kept(2, "cosine", 10), abs=0.006)
    assert page.inner_text("#map-legend-title") == "Cosine neighbours kept after truncate, 2 dimensions"
    page.fill("#k", "4")
    page.press("#k", "Enter")
    page.get_by_role("button", name="Cosine's lead").click()
    assert mean_shown() == pytest.approx(mean_kept(2, "cosine", 4) - mean_kept(2, "euclidean", 4), abs=0.006)
    page.reload()
    page.wait_for_selector("#map-modes [value=lead][aria-pressed=true]")

    page.get_by_role("button", name="Euclidean keeps").click()
    view.settle()
    few_whole = view.pixels("map-dots", "--kept-4")
    page.fill("#slider", "16")
    assert mean_shown() == 4
    assert view.pixels("map-dots", "--kept-4") > 10 * few_whole + 1000


def test_the_slider_leaves_the_camera_alone_and_the_same_word_entered_again_is_flown_to(open_map):
    view = open_map(at="&dims=04&seed=x").settle()  # The server writes these settings in another way.
    assert view.page.inner_text("#map-coloring-text").startswith("Mean of these 400 words")
    place = view.middle_of("mouse")
    view.page.fill("#slider", "16")
    assert view.settle().middle_of("mouse") == place
    view.search("mouse")
    assert view.middle_of("mouse") == pytest.approx(view.centre(), abs=50) != place


def test_a_slow_fit_is_named_and_bad_settings_leave_no_stale_colors(open_map):
    view = open_map().settle()
    page = view.page
    page.fill("#k", "100")
    page.press("#k", "Enter")
    view.settle()
    assert "lower k" in page.inner_text("#map-coloring-text")
    assert page.inner_text("#map-legend-title") == "No colours yet"
    page.fill("#k", "17")
    page.select_option("#method", "learned")
    page.locator("#map-coloring").get_by_role("link", name="Neighbours view").click()
    page.wait_for_selector("#fit-offer:not([hidden])")


def test_pointing_draws_lines_to_the_true_neighbors_and_a_click_opens_them(open_map, true_neighbors):
    view = open_map(at="&query=nothing").settle()
    page = view.page
    assert "'nothing' is not among" in page.inner_text("#error")
    assert view.pixels("map-lines", "--cosine") == view.pixels("map-lines", "--euclidean") == 0

    word = view.plain_word()
    place = view.middle_of(word)
    page.mouse.move(*place)
    view.wait_for_card(word)
    cosine, _, cosine_after, _ = true_neighbors(word, 8)
    assert page.locator("#map-lists .cosine li").all_inner_texts() == cosine
    assert page.locator("#map-lists .cosine [data-lost]").count() == len(set(cosine) - set(cosine_after))
    assert min(view.pixels("map-lines", "--cosine"), view.pixels("map-lines", "--euclidean")) > 100
    assert_readable(view.labels())

    page.mouse.click(*place)
    page.wait_for_selector("#neighbors[aria-busy=false]")
    assert view.address()["query"] == word
    page.go_back()
    assert view.settle().labels()


def test_dragging_the_wheel_and_keys_move_the_map(open_map):
    view = open_map(at="&query=nothing").settle()
    page, word = view.page, view.plain_word()
    x, y = view.middle_of(word)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y - 30, steps=4)
    page.mouse.up()
    assert view.middle_of(word) == pytest.approx((x + 60, y - 30), abs=1)
    assert view.address()["view"] == "map"  # A drag is no click.

    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#map-word h2")
    page.keyboard.press("Escape")
    assert view.middle_of(word) == pytest.approx((x + 20, y - 30), abs=1)
    page.keyboard.press("0")
    whole = {one["text"] for one in view.labels()}
    assert view.middle_of(word) == pytest.approx((x, y), abs=1)

    page.mouse.move(*view.centre())
    page.mouse.wheel(0, -450)
    page.mouse.move(0, 0)
    assert len({one["text"] for one in view.labels()} - whole) > 5

    page.keyboard.press("ArrowUp")
    chosen = page.inner_text("#map-word h2")
    page.keyboard.press("Enter")
    page.wait_for_selector("#neighbors[aria-busy=false]")
    assert view.address()["query"] == chosen


def test_a_search_flies_to_the_word_or_says_why_it_has_no_dot(open_map, monkeypatch, tmp_path):
    monkeypatch.setattr("embexplore.survival.map.layout.MOST_WORDS", 200)
    reference.space_of(reference.wordlike_matrix(300)).save(tmp_path / "model.npz")
    view = open_map("-m", str(tmp_path / "model.npz")).settle()
    page = view.page
    assert page.inner_text("#map-caption").startswith("The first 200 of 300 words")
    view.search("w77")
    assert view.middle_of("w77") == pytest.approx(view.centre(), abs=40)
    assert page.locator("#map-lists [data-unmapped]").count() > 0
    view.search("w250")
    assert page.inner_text("#map-absence") == "Not on the map: it is word 251, and the map has the first 200."
    view.search("w1 + w2")
    assert "An expression has no dot" in page.inner_text("#map-absence")


def test_a_layout_can_be_cancelled_and_leaves_the_other_views_usable(open_map, tmp_path):
    reference.space_of(reference.wordlike_matrix(1500)).save(tmp_path / "model.npz")
    view = open_map("-m", str(tmp_path / "model.npz"))
    page = view.page
    page.wait_for_selector("#map-progress progress")
    page.click("#to-neighbors")
    page.wait_for_selector("#neighbors[aria-busy=false] .list a")
    page.click("#to-map")
    page.locator("#map-start").get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Lay out the map").wait_for()
    assert page.is_hidden("#map-progress")
    page.get_by_role("button", name="Lay out the map").click()
    assert_readable(view.settle().labels())


def test_words_stay_text(open_map, model):
    view = open_map("-k", "11").settle()
    for word in model.awkward[:2]:
        view.search(word)
        assert view.page.inner_text("#map-word h2") == word
        assert view.middle_of(word[:23] + "…")
    assert "right\\u202eleft" in view.page.locator("#map-lists li").all_inner_texts()
    assert view.page.locator("#map :is(img, script)").count() == 0
    assert view.page.evaluate("window.hacked") is None


def test_on_a_phone_with_a_wide_font_a_tap_points_and_a_pinch_zooms(open_map):
    view = open_map(at="&query=nothing", **PHONE).settle()
    page = view.page
    page.evaluate('document.body.style.fontFamily = \'"DejaVu Sans Mono", "Courier New", monospace\'')
    page.set_viewport_size({"width": 400, "height": 844})  # The labels are measured anew.
    view.labels()
    page.set_viewport_size(PHONE["viewport"])
    page.locator("#map-surface").scroll_into_view_if_needed()
    whole = view.labels()
    assert_readable(whole)

    x, y = view.centre()
    touch = page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 20), ("touchMove", 40), ("touchMove", 80), ("touchEnd", None)]:
        points = [{"x": x - gap, "y": y, "id": 0}, {"x": x + gap, "y": y, "id": 1}] if gap else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert {one["text"] for one in view.labels()} - {one["text"] for one in whole}

    word = view.plain_word()
    page.touchscreen.tap(*view.middle_of(word))
    view.wait_for_card(word)
    assert view.address()["view"] == "map"
    assert_readable(view.labels())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.touchscreen.tap(*view.middle_of(word))
    page.wait_for_selector("#neighbors[aria-busy=false]")
    assert view.address()["query"] == word


def test_the_samples_labels_never_overlap_and_skip_obscenities(open_map, monkeypatch):
    sample = ee.load()
    monkeypatch.setattr("embexplore.cli.options.models.Models.load", lambda self: sample)
    view = open_map()
    page = view.page
    page.locator("#map-coloring").get_by_role("button", name="Cancel").click()
    page.locator("#map-coloring").get_by_role("button", name="Continue").wait_for()
    view.search("ignorant")
    page.focus("#map-surface")
    for key in "-------+++++++++":
        page.keyboard.press(key)
        labels = view.labels()
        assert_readable(labels)
        assert not {one["text"] for one in labels if one["kind"] == "plain"} & skipped_words(sample)
