"""The first view, in a real browser."""

import csv
import itertools
import math
import re
from urllib.parse import parse_qs, quote, urlsplit

import numpy as np
import pytest

MARKS = """marks => marks.map(mark => {
    const { e: x, f: y } = mark.getScreenCTM();
    const inside = (kind) => {
        const area = mark.closest(".plane").querySelector(`.area.${kind}`);
        return area.isPointInFill(new DOMPoint(x, y).matrixTransform(area.getScreenCTM().inverse()));
    };
    return { word: mark.dataset.word, x, y, cosine: inside("cosine"), euclidean: inside("euclidean") };
})"""
LABELS = """labels => labels.map(label => label.getBoundingClientRect().toJSON()).filter(box => box.width)"""


def address_of(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def marks_of(page, side):
    found = page.eval_on_selector_all(f".side.{side} .mark:not([data-beyond])", MARKS)
    return {mark.get("word"): mark for mark in found}


def test_type_slide_click_and_go_back(visit, true_neighbors):
    explorer = visit()
    page = explorer.page
    assert explorer.lists() == true_neighbors("mouse", 8)

    page.fill("#query", "")
    page.type("#query", "kin")
    page.get_by_role("option", name="king").click()
    assert explorer.lists() == true_neighbors("king", 8)

    box = page.locator("#slider").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.47, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.21, box["y"] + box["height"] / 2, steps=8)
    assert explorer.lists() == true_neighbors("king", 4)  # Before the slider is let go.
    page.mouse.up()

    word = true_neighbors("king", 4)[2][0]
    page.locator(".side.reduced .list a").first.click()
    assert explorer.lists() == true_neighbors(word, 4)
    assert page.inner_text("#command").startswith(f"embexplore compare {word} ")
    assert address_of(page).items() >= {"query": word, "dims": "4"}.items()

    for query, dims in [("king", 4), ("king", 8), ("mouse", 8)]:
        page.go_back()
        assert explorer.lists() == true_neighbors(query, dims)
        assert (page.input_value("#query"), page.input_value("#slider")) == (query, str(dims))
    page.go_forward()
    assert explorer.lists() == true_neighbors("king", 8)


def test_a_bookmark_holds_every_setting(visit):
    first = visit("--seed", "5")
    first.page.select_option("#method", "random")
    first.page.select_option("#rescale", "unit")
    first.page.fill("#k", "4")
    first.ask("king - man + woman")
    second = visit("--dims", "3", at=f"?{urlsplit(first.page.url).query}")
    assert second.lists() == first.lists()
    assert [len(words) for words in second.lists()] == [4] * 4
    assert second.page.inner_text("#command").endswith(
        "--dims 8 --method random --rescale unit --seed 5 -k 4"
    )


def test_an_unknown_word_gets_a_message_and_the_page_recovers(visit, true_neighbors):
    explorer = visit()
    explorer.ask("mousetrp")
    assert "did you mean 'mousetrap'" in explorer.page.inner_text("#error")
    assert explorer.page.is_hidden("#command")
    explorer.ask("KING")
    assert explorer.page.inner_text("#error") == ""
    assert "using 'king'" in explorer.page.inner_text("#notices")
    assert explorer.lists() == true_neighbors("king", 8)


def test_a_click_on_a_piece_of_a_word_asks_about_that_piece(visit, token_model):
    explorer = visit("-m", token_model.path, "-k", "3")
    page = explorer.page
    with page.expect_download():
        page.get_by_role("button", name="CSV").click()
    assert page.inner_text("#notices").count("read as the token 'Ġmouse'") == 1
    for target in (".list.cosine a", ".mark text"):
        explorer.ask("mouse")
        page.locator(f".side.original {target}").filter(has_text=re.compile(r"(?<!Ġ)king")).click()
        assert explorer.lists()[0][0] == "Ġmouse"
        assert address_of(page)["query"] == "token:king"


def test_a_bad_address_gets_a_message_and_the_page_recovers(visit, true_neighbors):
    explorer = visit(at="?dims=999")
    assert "from 1 to 16" in explorer.page.inner_text("#error")
    explorer.page.fill("#slider", "3")
    assert explorer.lists() == true_neighbors("mouse", 3)


def test_a_server_that_has_gone_gets_a_message(visit):
    explorer = visit()
    explorer.page.route("**/api/**", lambda route: route.abort())
    explorer.ask("king")
    assert "has stopped" in explorer.page.inner_text("#error")


def test_words_stay_text(visit, model, true_neighbors):
    script = model.awkward[0]
    explorer = visit("-k", "11", at=f"?query={quote(script)}")
    page = explorer.page
    spelled = {word.replace("\u202e", "\\u202e").replace("\x07", "\\x07") for word in model.awkward[1:]}
    assert set(page.locator(".side.original .list.euclidean a bdi").all_text_contents()) == spelled
    assert page.title() == f"{script} · embexplore"

    for word in [*model.awkward[1:], script]:
        page.locator(".side.original .list.euclidean a").nth(explorer.lists()[1].index(word)).click()
        assert explorer.lists() == true_neighbors(word, 8, 11)
        assert address_of(page)["query"] == word
    page.fill("#query", "<scr")
    assert page.locator("#completions li").inner_text() == script
    explorer.ask("<img src=x onerror=window.hacked=1>")
    assert "<img src=x" in page.inner_text("#error")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("window.hacked") is None


def test_pointing_shows_a_word_in_all_four_lists_and_both_planes(visit, model, true_neighbors):
    explorer = visit("--dims", "3")
    page, everyone = explorer.page, true_neighbors("mouse", 3, 399)
    word = next(word for word in everyone[0] if word not in everyone[2][:10])
    page.hover(f".side.original .list.cosine a[data-word={word}]")

    assert page.locator(".list .pointed bdi").all_inner_texts() == [word] * 4
    ranks = [str(words.index(word) + 1) for words in everyone]
    assert page.locator(".list .pointed .rank").all_inner_texts() == ranks
    assert page.locator(".mark.pointed text:visible").all_text_contents() == [word] * 2

    query, vector = (model.matrix[model.words.index(one)] for one in ("mouse", word))
    angle = math.degrees(math.acos(query @ vector / np.linalg.norm(query) / np.linalg.norm(vector)))
    assert page.text_content(".side.original .readout").strip() == (
        f"{word} cosine rank {ranks[0]} angle {angle:.1f}° Euclidean rank {ranks[1]} "
        f"distance {np.linalg.norm(query - vector):.2f} length {np.linalg.norm(vector):.2f}"
    )
    page.hover("h1")
    assert page.locator(".pointed").count() == 0


def test_a_word_in_a_plane_can_be_pointed_at_and_clicked(visit, true_neighbors):
    explorer = visit()
    word = true_neighbors("mouse", 8)[0][0]
    label = explorer.page.locator(f".side.original .mark[data-word={word}] text")
    label.hover()
    assert explorer.page.locator(".list .pointed bdi").all_inner_texts() == [word] * 4
    label.click()
    assert explorer.lists() == true_neighbors(word, 8)


@pytest.mark.parametrize("dims", [2, 5])
def test_the_drawing_is_true(visit, model, dims):
    explorer = visit("--dims", str(dims))
    page = explorer.page
    page.get_by_role("button", name="Whole plane").click()
    lists = explorer.lists()

    marks = marks_of(page, "original")
    query, vector = marks.pop(None), model.matrix[model.words.index("mouse")]
    scales = [
        math.dist((mark["x"], mark["y"]), (query["x"], query["y"]))
        / np.linalg.norm(model.matrix[model.words.index(word)] - vector)
        for word, mark in marks.items()
    ]
    assert len(scales) >= 10
    assert max(scales) == pytest.approx(min(scales), rel=1e-3)

    page.get_by_role("button", name="Close-up").click()
    for (side, metric), words in zip(
        itertools.product(["original", "reduced"], ["cosine", "euclidean"]), lists, strict=True
    ):
        inside = {word for word, mark in marks_of(page, side).items() if mark[metric]}
        assert inside - {None, words[-1]} == set(words[:-1])  # The last lies on the edge.


@pytest.mark.parametrize(("width", "height", "k"), [(1366, 768, 10), (1024, 768, 40), (1920, 1080, 100)])
def test_labels_never_overlap_and_the_page_fits_the_window(visit, width, height, k):
    page = visit("-k", str(k), viewport={"width": width, "height": height}).page
    boxes = page.eval_on_selector_all(".mark text", LABELS)
    assert len(boxes) >= 20
    for a, b in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 1
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_words_glide_unless_motion_is_reduced(visit, motion, glides):
    explorer = visit(reduced_motion=motion)
    explorer.page.evaluate(
        """() => new MutationObserver(() => (window.glided ||= !!document.querySelector(".plane.moving")))
            .observe(document.body, { subtree: true, attributes: true })"""
    )
    explorer.page.fill("#slider", "6")
    explorer.settle()
    assert explorer.page.evaluate("window.glided") is glides


def test_a_late_answer_never_shows_and_requests_do_not_queue(visit, true_neighbors):
    explorer = visit()
    page, held = explorer.page, []
    page.route("**/api/compare?*", lambda route: held.append(route))

    def wait_for_request(count):
        for _ in range(3000):
            if len(held) >= count:
                return
            page.wait_for_timeout(10)
        pytest.fail("The page did not ask.")

    page.fill("#query", "king")
    page.press("#query", "Enter")
    wait_for_request(1)
    for dims in range(7, 2, -1):
        page.fill("#slider", str(dims))
    page.fill("#query", "woman")
    page.press("#query", "Enter")

    held[0].continue_()
    wait_for_request(2)
    assert page.inner_text("#command").startswith("embexplore compare mouse ")
    held[1].continue_()
    assert explorer.lists() == true_neighbors("woman", 3)
    assert len(held) == 2


def test_it_works_by_keyboard_alone(visit, true_neighbors):
    explorer = visit()
    page, keyboard = explorer.page, explorer.page.keyboard
    keyboard.press("/")
    keyboard.type("wom")
    page.wait_for_selector("#completions li:only-child")
    for key in ["ArrowDown", "Enter", "Tab", "ArrowLeft", "ArrowLeft"]:
        keyboard.press(key)
    assert explorer.lists() == true_neighbors("woman", 6)

    for key in ["Tab"] * 6 + ["ArrowRight", "ArrowRight", "ArrowDown"]:
        keyboard.press(key)
    word = true_neighbors("woman", 6)[2][1]
    assert page.locator(".list .pointed bdi").all_inner_texts() == [word] * 4
    keyboard.press("Enter")
    assert explorer.lists() == true_neighbors(word, 6)
    assert page.get_attribute(":focus", "data-word") == true_neighbors(word, 6)[2][0]
    keyboard.press("Tab")
    assert page.inner_text(":focus") == "Close-up"


def test_an_expression_has_a_plane_for_each_metric(visit):
    explorer = visit()
    explorer.ask("king - man + woman")
    assert explorer.page.locator(".plane").count() == 4
    assert explorer.page.locator(".mark.term").count() == 12
    explorer.ask("king")
    assert explorer.page.locator(".plane").count() == 2


def test_a_second_model_replaces_the_reduction(visit, flat_model):
    explorer = visit("--against", flat_model.path)
    page = explorer.page
    assert page.is_hidden("#slider")
    assert "share 300 words" in page.inner_text("#notices")
    assert "dimension 2" in page.text_content(".side.reduced .axes")
    distances = np.linalg.norm(flat_model.matrix - flat_model.matrix[flat_model.words.index("mouse")], axis=1)
    assert explorer.lists()[3] == [flat_model.words[row] for row in np.argsort(distances)[1:11]]


def test_the_table_and_the_figure_download(visit, true_neighbors):
    page = visit("king", "-k", "3").page
    with page.expect_download() as table:
        page.get_by_role("button", name="CSV").click()
    assert table.value.suggested_filename == "king-svd-8-k3-seed0.csv"
    rows = csv.DictReader(table.value.path().read_text("utf-8").splitlines())
    assert [row["word"] for row in rows] == [word for words in true_neighbors("king", 8, 3) for word in words]
    with page.expect_download() as figure:
        page.get_by_role("button", name="PNG").click()
    assert figure.value.path().read_bytes().startswith(b"\x89PNG")


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    page = visit(color_scheme="dark").page

    def is_dark():
        return page.evaluate(
            "+getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0] < 128"
        )

    assert is_dark()
    page.click("#theme")
    page.reload()
    assert not is_dark()


def test_a_link_from_another_page_waits_for_the_user(browser, serve):
    address, other = serve(), serve()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(other)
        page.evaluate("address => location.assign(address)", f"{address}?query=king")
        page.get_by_role("link", name="Open the explorer").click()
        page.wait_for_selector("#neighbors[aria-busy=false]")
        assert page.input_value("#query") == "king"
