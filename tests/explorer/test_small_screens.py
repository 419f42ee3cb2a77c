"""Phones, short windows, zoom and wide fonts."""

import numpy as np
import pytest

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True}
LONG_WORD = "Donaudampfschifffahrtsgesellschaftskapitän" * 3
# Wider than most systems' own font. The spacing keeps the test hard where it is not installed.
WIDE_FONT = """() => Object.assign(document.documentElement.style, {
    fontFamily: "'DejaVu Sans', Verdana, sans-serif", letterSpacing: "0.02em" })"""
IS_UNCOVERED = """element => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every(y => element.contains(document.elementFromPoint((left + right) / 2, y)));
}"""


@pytest.fixture
def long_model(model, tmp_path):
    """Every word is long, and so are the names of its file and its folder."""
    path = tmp_path / ("folder" * 12) / f"{'model' * 15}.txt"
    path.parent.mkdir()
    lines = [
        f"{LONG_WORD}{row} {' '.join(map(str, vector))}\n" for row, vector in enumerate(model.matrix[:150])
    ]
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def sideways_scroll(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_a_phone_never_scrolls_sideways(visit, long_model):
    explorer = visit("-m", long_model, f"{LONG_WORD}1", **PHONE)
    page = explorer.page
    page.evaluate(WIDE_FONT)
    assert sideways_scroll(page) == 0
    page.locator(".side.reduced .list a").first.focus()
    page.keyboard.press("ArrowDown")
    assert sideways_scroll(page) == 0
    for query in (f"{LONG_WORD}1 - {LONG_WORD}2", f"{LONG_WORD}?", f"{LONG_WORD.upper()}3"):
        explorer.ask(query)
        assert sideways_scroll(page) == 0
    page.select_option("#dtype", "packed")
    page.select_option("#method", "learned")
    page.wait_for_selector("#fit-offer")
    assert sideways_scroll(page) == 0
    page.select_option("#method", "svd")
    for tab in page.locator("nav a").all():
        tab.click()
        assert tab.evaluate(IS_UNCOVERED)
        assert sideways_scroll(page) == 0


@pytest.mark.parametrize("is_against", [False, True])
def test_long_words_and_names_leave_the_studys_numbers_in_sight(visit, long_model, is_against):
    against = ["--against", long_model] if is_against else []
    page = visit("-m", long_model, *against, at="?view=study").page
    page.evaluate(WIDE_FONT)
    page.get_by_role("button", name="Run the study").click()
    assert page.wait_for_selector("#examples a").get_attribute("title").startswith(LONG_WORD)
    page.get_by_text("The full account").click()
    for width in (1366, 390):
        page.set_viewport_size({"width": width, "height": 700})
        page.wait_for_function(
            """() => [...document.querySelectorAll(":is(#examples, #summary) .table")]
                .every(box => box.scrollWidth <= box.clientWidth)""",
            timeout=5000,
        )
        assert sideways_scroll(page) == 0


def test_a_phone_shows_the_slider_with_what_it_changes(visit):
    page = visit(**PHONE).page
    assert page.locator(".side.reduced .list.cosine a").nth(4).evaluate(IS_UNCOVERED)
    page.locator(".side.reduced .plane").evaluate("plane => plane.scrollIntoView()")
    assert page.locator(".side.reduced .plane").evaluate(IS_UNCOVERED)
    assert page.locator("#slider").evaluate(IS_UNCOVERED)


@pytest.mark.parametrize(("width", "height"), [(900, 620), (844, 390)])
def test_nothing_covers_the_keyboards_focus(visit, long_model, width, height):
    """The model's long path makes the footer tall. On the narrower screen, the slider sticks to the top."""
    page = visit("-m", long_model, viewport={"width": width, "height": height}).page
    page.focus("#k")
    for key in ["Tab", *["ArrowDown"] * 9, "Tab", "Shift+Tab", *["ArrowUp"] * 9]:
        page.keyboard.press(key)
        assert page.locator(":focus").evaluate(IS_UNCOVERED), key


def test_each_step_of_zoom_enlarges_the_text(visit):
    page = visit().page
    zooms, sizes = np.array([1, 1.1, 1.25, 1.5, 2]), []
    for zoom in zooms:  # Zooming gives the page a smaller window, whose pixels are drawn larger.
        page.set_viewport_size({"width": round(1920 / zoom), "height": round(1080 / zoom)})
        sizes.append(zoom * page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)"))
    growth = np.array(sizes) / sizes[0]
    assert (growth - 1 >= 0.6 * (zooms - 1)).all()
