"""The Neighbours view's pictures and lists, in a real browser: which word opens, and what can be read."""

import math

import numpy as np
import pytest

import embexplore as ee
from embexplore.plots.saving import figure_bytes

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CENTRES = """marks => marks.map(mark => {
    const { e: x, f: y } = mark.getScreenCTM();
    return [mark.dataset.word ?? "", [x, y]];
})"""
# Words that are cut, or that reach beyond their cell.
CUT = """words => words.filter(word => word.scrollHeight > word.clientHeight + 2 || word.scrollWidth > word.clientWidth
    || word.getBoundingClientRect().right > word.parentNode.getBoundingClientRect().right + 1
).map(word => word.textContent)"""


def centres_of(page, side, kinds=""):
    """The query's marker is under the empty word."""
    return dict(page.eval_on_selector_all(f".side.{side} .mark{kinds}:not([data-beyond])", CENTRES))


def pointed(page):
    return page.locator(".readout.pointed bdi").all_inner_texts()


@pytest.fixture(scope="module")
def long_words(tmp_path_factory):
    stems = ["verdadeiramente", "espiritualidade", "hedgehog", "Donaudampfschifffahrt"]
    words = ["mouse", *(stem + letter for stem in stems for letter in "abcdefghijklmnop")]
    path = tmp_path_factory.mktemp("pictures") / "long.npz"
    ee.Space(words, np.random.default_rng(0).normal(size=(len(words), 8))).save(path)
    return str(path)


@pytest.mark.parametrize("picture", ["close", "whole", "neighborhood"])
def test_every_marker_points_at_its_own_word(visit, picture):
    explorer = visit("-k", "25", at=f"?picture={picture}")
    page = explorer.page
    centres = centres_of(page, "reduced", "[data-word]:not(.crowded)")
    assert len(centres) >= 20
    for word, centre in centres.items():
        page.mouse.move(*centre)
        assert page.get_attribute(".side.reduced .mark.pointed", "data-word") == word

    # The marker that is closest to another is the one that its rival's ring used to cover.
    word = min(centres, key=lambda one: sorted(math.dist(centres[one], xy) for xy in centres.values())[1])
    page.mouse.click(*centres[word])
    explorer.settle()
    assert page.input_value("#query") == word


def test_a_click_far_from_every_word_opens_nothing(visit):
    page = visit().page
    page.click(".side.original .plane", position={"x": 3, "y": 3})
    assert page.input_value("#query") == "mouse"


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_a_new_words_lists_start_at_the_top(visit, by):
    explorer = visit("-k", "80")
    link = explorer.page.locator(".list a").nth(60)

    def scrolls():
        return explorer.page.eval_on_selector_all(".list ol", "lists => lists.map(list => list.scrollTop)")

    link.hover()
    assert scrolls()[0] > 0
    if by == "mouse":
        link.click()
    else:
        link.press("Enter")
    explorer.settle()
    assert explorer.page.input_value("#query") != "mouse"
    assert scrolls()[0] == 0
    if by == "mouse":  # The keyboard's focus points at a word, which the other lists then show.
        assert scrolls() == [0] * 4


@pytest.mark.parametrize("target", [".list a", ".mark.both .marker"])
def test_a_first_tap_shows_a_words_figures_and_a_second_opens_it(visit, target):
    explorer = visit(**PHONE)
    page = explorer.page
    first, second = (page.locator(f".side.reduced {target}").nth(place) for place in (0, 1))
    words = [one.evaluate("one => one.closest('[data-word]').dataset.word") for one in (first, second)]
    for one, word in zip((first, second), words, strict=True):
        one.tap(force=True)
        assert pointed(page) == [word] * 2
        assert page.input_value("#query") == "mouse"
    second.tap(force=True)
    explorer.settle()
    assert page.input_value("#query") == words[1]
    assert pointed(page) == []
    assert "tap again" in page.inner_text("#caption")


@pytest.mark.parametrize("dims", [1, 2])
def test_few_dimensions_enlarge_the_disc(visit, true_neighbors, dims):
    page = visit("--dims", str(dims), "-k", "5").page
    centres = centres_of(page, "reduced")
    gaps = [math.dist(centres[word], centres[""]) for word in true_neighbors("mouse", dims, 5)[3]]
    assert max(gaps) > 30
    assert "query" in page.locator(".side.reduced .mark").first.get_attribute("class")  # Beneath the rest.


def test_tied_words_have_no_rank(visit):
    page = visit("--dims", "1").page
    assert page.locator(".side.reduced .list.cosine a .rank").all_inner_texts() == ["="] * 10
    assert page.locator(".tied").count() == 10
    assert "all 10 words by cosine are tied" in page.inner_text("#explanation")


def test_the_full_width_says_that_nothing_was_lost(visit):
    assert "Nothing was lost" in visit("--dims", "16").page.inner_text("#explanation")


@pytest.mark.parametrize("screen", [{}, PHONE])
def test_long_words_are_whole_in_a_wide_font(visit, long_words, screen):
    explorer = visit("-m", long_words, bypass_csp=True, **screen)
    page = explorer.page
    page.add_style_tag(content=':root { font-family: "DejaVu Sans", Verdana, monospace !important }')
    explorer.ask("hedgehoga")
    assert page.locator(".list a bdi").count() == 40
    assert page.eval_on_selector_all(".list a bdi", CUT) == []
    page.locator(".list a").first.focus()
    page.keyboard.press("ArrowDown")
    assert page.eval_on_selector_all(
        ".readout.pointed", "all => all.map(one => one.scrollWidth - one.clientWidth)"
    ) == [0, 0]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_choice_of_picture_is_in_the_address(visit):
    explorer = visit(at="?picture=nonsense")
    page = explorer.page

    def chosen():
        explorer.settle()
        return page.inner_text("#picture-choice [aria-pressed=true]"), page.locator(".bands").count()

    assert chosen() == ("Close-up", 0)
    page.get_by_role("button", name="Whole plane").click()
    page.get_by_role("button", name="Neighbourhood").click()
    page.locator(".list a").first.click()
    page.reload()
    assert chosen() == ("Neighbourhood", 2)
    page.go_back()
    page.go_back()
    assert chosen() == ("Whole plane", 0)


def test_the_neighborhood_is_the_figures(visit, model, api, true_neighbors):
    page = visit(at="?picture=neighborhood").page
    space = ee.load(model.path)
    figure = ee.plots.map(space, "mouse")
    for side, axes in zip(("original", "reduced"), figure.axes, strict=True):
        marks = api.compare()["neighborhoods"][side]["marks"]
        places = np.array([(mark["x"], mark["y"]) for mark in marks])
        in_figure = np.vstack([line.get_xydata() for line in axes.lines if line.get_label() != "query"])
        np.testing.assert_allclose(np.sort(in_figure, axis=0), np.sort(places, axis=0))
        centres = centres_of(page, side)
        on_screen = np.array([centres[mark["word"]] for mark in marks])
        scales = np.linalg.norm(on_screen[1:] - on_screen[0], axis=1) / np.linalg.norm(
            places[1:] - places[0], axis=1
        )
        assert scales.max() == pytest.approx(scales.min(), rel=1e-3)

    # A word that is in no list has its figures too.
    word = page.locator(".side.original .mark.nearby").first.get_attribute("data-word")
    page.mouse.move(*centres_of(page, "original")[word])
    ranks = [str(words.index(word) + 1) for words in true_neighbors("mouse", 8, 399)]
    assert page.locator(".list .pointed .rank").all_inner_texts() == ranks

    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    assert download.value.path().read_bytes() == figure_bytes(figure, "svg")


def test_old_lists_fade_as_soon_as_another_word_is_asked_about(visit):
    explorer = visit()
    page, held = explorer.page, []
    page.route("**/api/compare?*", lambda route: held.append(route))
    page.fill("#query", "king")
    page.press("#query", "Enter")
    assert "outdated" in page.get_attribute("#answer", "class")
