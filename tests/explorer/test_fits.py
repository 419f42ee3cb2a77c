"""A slow method, which the explorer knows only from the registry."""

import threading
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from embexplore.errors import OptionError
from embexplore.feedback import notice, progress
from embexplore.reduction import METHODS
from embexplore.reduction.method import Caveat, MatrixMethod


def mixed(matrix, dims, seed=0):
    """The widths do not nest."""
    return matrix @ np.random.default_rng([dims, seed]).normal(size=(matrix.shape[1], dims))


class Sluggish(MatrixMethod):
    """A fit stays a quarter of the way until `may_finish` is set."""

    name = "sluggish"
    is_slow = uses_seed = fits_neighbors = True

    def __init__(self):
        self.fitted = []
        self.may_finish = threading.Event()
        self.starts, self.ends = threading.Semaphore(0), threading.Semaphore(0)

    def cache_key(self, options):
        metrics = "-".join(metric.name for metric in options.metrics)
        return f"{super().cache_key(options)}-{max(10, options.k)}-{metrics}"

    def matrix(self, rows, options):
        if options.dims == 1:
            raise OptionError("One dimension is too few for sluggish: give more.")
        self.fitted.append(options)
        notice("Sluggish took its time.")
        try:
            with progress("Mixing", 4) as advance:
                advance(1)
                self.starts.release()
                while not self.may_finish.wait(0.01):
                    advance(0)
        finally:
            self.ends.release()
        return mixed(rows.matrix(), options.dims, options.seed)

    def caveat(self, before, after, options):
        return Caveat(f"It was <b>fitted</b> at {options.dims}.", {})


@pytest.fixture(autouse=True)
def sluggish(monkeypatch, tmp_path):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(tmp_path))
    monkeypatch.setitem(METHODS, Sluggish.name, Sluggish())
    return METHODS[Sluggish.name]


def test_no_get_starts_a_fit_and_the_original_is_still_answered(api, sluggish, true_neighbors):
    answer = api.compare(method="sluggish", dims=5, query="king")
    assert api.lists(method="sluggish", dims=5, query="king") == true_neighbors("king", 5)[:2]
    assert "reduced" not in str(answer["comparison"])
    assert list(answer["planes"]) == ["original"]
    assert (answer["fit"]["title"], answer["fit"]["fitted_widths"]) == ("sluggish at 5 dimensions", [])
    for extension in ("csv", "png"):
        response = api.client.get(f"/api/compare.{extension}?method=sluggish")
        assert response.status_code == 409
        assert "not fitted yet" in response.json["error"]
    assert api.client.get("/api/fit?method=sluggish").json == {"state": "idle"}
    assert sluggish.fitted == []


def test_a_fit_is_made_once_and_gives_the_lists_and_the_caveat(api, api_of, sluggish, model, true_neighbors):
    sluggish.may_finish.set()
    settings = {"method": "sluggish", "dims": 5, "seed": 3, "k": 12, "metric": "cosine"}
    assert api.finish("fit", **settings)["notices"] == ["Sluggish took its time."]
    assert api.lists(**settings) == true_neighbors("mouse", mixed(model.matrix, 5, 3), 12)
    assert api.compare(**settings)["caveat"] == "It was <b>fitted</b> at 5."
    assert api.checked_command(**settings).endswith("--method sluggish --metric cosine --seed 3 -k 12")

    later = api_of()
    assert later.finish("fit", **settings) == {"state": "idle"}
    rounded = later.compare(**settings, rescale="unit", dtype="int8")
    assert (
        rounded["caveat"] == "It was <b>fitted</b> at 5. Those figures are from before the rounding to int8."
    )
    (options,) = sluggish.fitted
    assert (options.k, [metric.name for metric in options.metrics]) == (12, ["cosine"])


def test_the_fitted_widths_are_those_that_share_the_other_options(api, sluggish):
    sluggish.may_finish.set()
    for settings in [{"dims": 9}, {"dims": 2}, {"dims": 3, "seed": 1}, {"dims": 4, "k": 20}]:
        api.finish("fit", method="sluggish", **settings)

    def widths(**settings):
        return api.compare(method="sluggish", **settings)["fit"]["fitted_widths"]

    assert (widths(), widths(k=5), widths(seed=1), widths(k=20)) == ([2, 9], [2, 9], [3], [4])
    assert widths(metric="euclidean") == []
    assert api.compare(method="pca")["fit"] is None


def test_a_fit_runs_beside_answers_and_ends_by_a_cancel_or_another_fit(api, sluggish, true_neighbors):
    api.client.post("/api/fit?method=sluggish&dims=5")
    assert sluggish.starts.acquire(timeout=30)
    status = api.client.post("/api/fit?method=sluggish&dims=5&query=king").json
    assert (status["state"], status["step"], status["fraction"]) == ("running", "Mixing", 0.25)
    assert api.lists(query="king", dims=4) == true_neighbors("king", 4)
    assert len(api.lists(method="sluggish", dims=5)) == 2

    api.client.post("/api/fit?method=sluggish&dims=6")
    assert sluggish.starts.acquire(timeout=30)
    assert sluggish.ends.acquire(blocking=False)
    assert api.client.delete("/api/fit").json == {"state": "idle"}
    assert sluggish.ends.acquire(timeout=30)
    assert [options.dims for options in sluggish.fitted] == [5, 6]
    assert api.compare(method="sluggish")["fit"]["fitted_widths"] == []


def test_serve_fits_its_first_width_in_the_terminal(api_of, sluggish, model, true_neighbors):
    sluggish.may_finish.set()
    api = api_of("--method", "sluggish", "--dims", "6")
    assert api.lists() == true_neighbors("mouse", mixed(model.matrix, 6))


def test_serve_refuses_an_unknown_word_before_a_slow_fit(api_of, sluggish):
    with pytest.raises(LookupError, match="mousetrap"):
        api_of("mousetrp", "--method", "sluggish")
    assert sluggish.fitted == []


@pytest.mark.slow
def test_the_studys_examples_use_a_fit_but_never_start_one(api, sluggish):
    status = api.study(method="sluggish", dims=5)
    assert sluggish.fitted == []
    assert status["examples"]["after"] == "svd, 5 dimensions"
    assert status["example_settings"]["method"] == "svd"
    assert "sluggish at 5 dimensions is not fitted yet, so the examples use svd." in status["notices"]

    sluggish.may_finish.set()
    api.finish("fit", method="sluggish", dims=5)
    status = api.study(method="sluggish", dims=5)
    assert status["examples"]["after"] == "sluggish, 5 dimensions"
    assert str(status["example_blocks"]).count("It was <b>fitted</b> at 5.") == 1


def test_the_page_offers_a_fit_and_stays_usable_while_it_runs(visit, sluggish, model, true_neighbors):
    explorer = visit()
    page = explorer.page
    assert page.is_hidden("#seed")
    page.select_option("#method", "sluggish")
    page.fill("#slider", "5")
    assert explorer.lists() == [*true_neighbors("mouse", 5)[:2], [], []]
    assert page.inner_text("#fit-title") == "sluggish at 5 dimensions is not fitted yet"
    assert page.is_visible("#seed")
    assert page.get_by_role("button", name="CSV").is_disabled()
    page.locator(".list.euclidean a").first.press("ArrowRight")  # There is no third list to move to.
    assert sluggish.fitted == []

    page.get_by_role("button", name="Start the fit").click()
    page.wait_for_selector("#fit-step:has-text('Mixing: 25%')")
    page.select_option("#method", "svd")
    explorer.ask("king")
    assert explorer.lists() == true_neighbors("king", 5)
    page.get_by_role("link", name="Study").click()
    page.reload()
    page.get_by_role("link", name="Fitting sluggish at 5 dimensions").click()
    page.wait_for_selector("#fit-progress")
    sluggish.may_finish.set()
    page.wait_for_selector(".side.reduced")
    fitted = true_neighbors("king", mixed(model.matrix, 5))
    assert explorer.lists() == fitted
    assert page.inner_text("#caveat") == "It was <b>fitted</b> at 5."
    assert "took its time" in page.inner_text("#notices")

    page.fill("#slider", "6")
    assert explorer.lists()[2:] == [[], []]
    assert page.is_hidden("#caveat")
    assert page.locator("#fitted-marks span").count() == 1
    page.click("#fitted-links a")
    assert explorer.lists() == fitted
    assert parse_qs(urlsplit(page.url).query)["dims"] == ["5"]
    assert len(sluggish.fitted) == 1


def test_a_narrow_page_cancels_a_fit_and_shows_a_failure(visit, sluggish):
    explorer = visit(at="?method=sluggish&dims=5", viewport={"width": 390, "height": 844})
    page = explorer.page
    start = page.get_by_role("button", name="Start the fit")
    start.click()
    page.wait_for_selector("#fit-step:has-text('25%')")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("button", name="Cancel").click()
    assert sluggish.ends.acquire(timeout=30)

    page.fill("#slider", "1")
    page.wait_for_selector("#fit-title:has-text('at 1 dimension')")
    start.click()
    assert "too few for sluggish" in page.wait_for_selector("#fit-failure").inner_text()
    page.fill("#slider", "2")
    page.wait_for_selector("#fit-failure", state="hidden")
