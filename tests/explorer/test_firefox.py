"""A short pass through every view in Firefox."""

import pytest

LISTS = """return [...document.querySelectorAll(".list ol")]
    .map(list => [...list.querySelectorAll("a")].map(a => a.dataset.word))"""
ENTER, LEFT = "\ue007", "\ue012"  # As WebDriver spells these keys.


@pytest.fixture
def find(firefox):
    """Waits for the first element that a selector matches."""
    return lambda selector: firefox.find_element("css selector", selector)


@pytest.fixture
def lists(firefox, find):
    def settled():
        find("#neighbors[aria-busy=false]")
        return firefox.execute_script(LISTS)

    return settled


def point_at(firefox, element):
    from selenium.webdriver import ActionChains

    ActionChains(firefox, duration=0).move_to_element(element).perform()


def test_neighbours(firefox, find, lists, serve, true_neighbors):
    firefox.get(serve())
    assert lists() == true_neighbors("mouse", 8)
    firefox.execute_script("arguments[0].select()", find("#query"))
    find("#query").send_keys("king", ENTER)
    find("#slider").send_keys(LEFT)
    assert lists() == true_neighbors("king", 7)

    word = true_neighbors("king", 7)[2][0]
    link = find(".side.reduced .list.cosine a")
    point_at(firefox, link)
    label = find(".side.reduced .mark.pointed text")
    assert label.get_attribute("textContent") == word
    assert label.rect["width"] > 10
    link.click()
    assert lists() == true_neighbors(word, 7)


def test_study(firefox, find, serve):
    firefox.get(serve("--limit", "200") + "?view=study")
    find("#study-button:not(:empty)").click()
    assert find("#verdict h2").text
    find("#study-details summary").click()
    for curves in ("#curves", "#all-curves"):
        box = find(f"{curves} .cosine polyline").rect
        assert min(box["width"], box["height"]) > 50
