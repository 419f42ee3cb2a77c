"""A short pass through every view in Firefox."""

import pytest

import embexplore as ee

LISTS = """return [...document.querySelectorAll(".list ol")]
    .map(list => [...list.querySelectorAll("a")].map(a => a.dataset.word))"""
PAINTED_PIXELS = """const canvas = arguments[0];
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 3 && value > 128).length"""
ENTER, LEFT = "\ue007", "\ue012"  # As WebDriver spells these keys.


@pytest.fixture(autouse=True)
def _no_script_errors(firefox):
    errors = []
    handler = firefox.script.add_javascript_error_handler(lambda error: errors.append(error.text))
    yield
    firefox.get("about:blank")
    firefox.script.remove_javascript_error_handler(handler)
    assert errors == []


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

    find("#picture-choice [value=neighborhood]").click()
    assert find(".neighborhoods .side.reduced .mark text").rect["width"] > 10


def test_map(firefox, find, lists, serve, true_neighbors):
    firefox.get(serve() + "?view=map&query=king")
    find("#map-colors[aria-busy=false]")
    find("#map-word[aria-busy=false] h2")
    listed = firefox.find_elements("css selector", "#map-lists .cosine li")
    assert [item.text for item in listed] == true_neighbors("king", 8)[0]
    assert find("#map-labels bdi").rect["width"] > 10
    for canvas in ("#map-dots", "#map-lines"):
        assert firefox.execute_script(PAINTED_PIXELS, find(canvas)) > 100
    find("#map-in").click()
    find("#to-neighbors").click()
    assert lists() == true_neighbors("king", 8)


def test_a_shared_page(firefox, find, model, true_neighbors, tmp_path):
    space, path = ee.load(model.path), tmp_path / "shared.html"
    ee.compare_page(space, space.reduce(8), ["mouse"], widths=[4, 8]).save(path)
    firefox.get(path.as_uri())
    find(".side.reduced .list a")
    assert firefox.execute_script(LISTS) == true_neighbors("mouse", 8)
    find("#slider").send_keys(LEFT)
    assert firefox.execute_script(LISTS) == true_neighbors("mouse", 4)
    assert find(".side.reduced .plane").rect["height"] > 100


def test_study(firefox, find, serve):
    firefox.get(serve("--limit", "200") + "?view=study")
    find("#study-button:not(:empty)").click()
    assert find("#verdict h2").text
    find("#study-details summary").click()
    for curves in ("#curves", "#all-curves"):
        box = find(f"{curves} .cosine polyline").rect
        assert min(box["width"], box["height"]) > 50
