import json
import shlex
import threading
import time

import pytest
from click.testing import CliRunner

from embexplore.cli import cli
from embexplore.explorer import studies
from embexplore.feedback import notice, progress


@pytest.fixture
def endless(monkeypatch):
    """A study that stays a third of the way until it is stopped. Gives an event for each run's end."""
    ends = []

    def study(*_spaces, **_settings):
        ends.append(end := threading.Event())
        notice("This may take a while.")
        try:
            with progress("Studying", 3) as advance:
                advance(1)
                while not end.wait(0.01):
                    advance(0)
        finally:
            end.set()

    monkeypatch.setattr(studies, "study", study)
    return ends


def wait_for_runs(ends, count):
    for _ in range(3000):
        if len(ends) >= count:
            return
        time.sleep(0.01)
    pytest.fail("The study did not start.")


@pytest.mark.slow
@pytest.mark.parametrize("against", [False, True])
def test_the_study_and_its_downloads_are_the_commands(api_of, flat_model, against):
    arguments = ["--against", flat_model.path] if against else []
    api = api_of("--limit", "350", *arguments)
    client, status = api.client, api.study(k=5, seed=3)
    outcome = CliRunner().invoke(cli, [*shlex.split(status["command"])[1:], "--format", "json"])
    assert json.loads(outcome.stdout) == status["study"]
    assert (status["study"]["k"], status["study"]["seed"]) == (5, 3)
    assert client.get("/api/study.json?k=5&seed=3").text == outcome.stdout
    assert client.get("/api/study.png?k=5&seed=3").data.startswith(b"\x89PNG")
    assert client.get("/api/study.json?k=6&seed=3").status_code == 409


def test_too_few_words_get_a_message_and_no_verdict(api_of):
    status = api_of("--limit", "12").finish("study")
    assert status["state"] == "failed"
    assert "12 words" in status["message"]
    assert status["finished"] == []


def test_a_fault_in_a_study_reaches_the_page(api, monkeypatch, caplog):
    monkeypatch.setattr(studies, "study", lambda *_spaces, **_settings: 1 / 0)
    assert "its terminal has the details" in api.finish("study")["message"]
    assert "ZeroDivisionError" in caplog.text


def test_a_running_study_outlasts_another_start_and_words_are_answered_meanwhile(client, endless):
    client.post("/api/study?k=3")
    wait_for_runs(endless, 1)
    assert client.post("/api/study?k=4").json["settings"]["k"] == "3"
    assert [end.is_set() for end in endless] == [False]
    assert client.get("/api/compare").status_code == 200
    assert client.delete("/api/study").json["state"] == "idle"
    assert endless[0].wait(30)


@pytest.mark.slow
def test_bad_dimensions_in_the_other_view_do_not_block_a_study(api_of):
    api = api_of("--limit", "200")
    found = api.study(dims=999, k=4, seed=3)
    assert (found["study"]["k"], found["study"]["seed"], found["example_settings"]["dims"]) == (4, 3, "8")
    assert "seed is -1" in api.client.post("/api/study?seed=-1").json["error"]  # This view has that control.


def test_the_page_shows_progress_and_can_cancel(visit, endless):
    page = visit(at="?view=study").page
    button = page.get_by_role("button", name="Run the study")
    button.wait_for()
    assert endless == []  # An address alone starts nothing.
    button.press("Enter")
    page.wait_for_selector("#study-step:has-text('30%')")
    assert page.eval_on_selector("#study-progress progress", "bar => bar.value") == pytest.approx(0.3)
    assert "This may take a while." in page.inner_text("#notices")

    page.fill("#k", "5")
    page.press("#k", "Enter")
    page.wait_for_url("**k=5*")
    assert page.inner_text("#study-note") == "Running: 10 neighbours, seed 0."
    page.get_by_role("button", name="Cancel").press("Enter")
    button.wait_for()
    assert endless[0].wait(30)


def test_a_server_that_is_stopped_during_a_study_says_so(visit, explorers, endless):
    page = visit(at="?view=study").page
    page.get_by_role("button", name="Run the study").click()
    page.wait_for_selector("#study-step:has-text('30%')")
    explorers[0].close()  # What Ctrl-C does first, while requests are still answered.
    assert "did not finish. The explorer has stopped" in page.inner_text("#error .message")


def test_finished_studies_are_kept_and_can_be_run_again(visit):
    page = visit("--limit", "200", "--dims", "4", at="?view=study").page

    def shows(k):
        page.wait_for_selector(f"#command:has-text('-k {k}')")
        assert f"word's {k} nearest" in page.inner_text("#curves")

    page.get_by_role("button", name="Run the study").click()
    shows(10)
    page.fill("#k", "5")
    page.press("#k", "Enter")
    page.wait_for_selector("#study-note:has-text('Below: 10 neighbours, seed 0.')")
    shows(10)
    page.get_by_role("button", name="Run the study").click()
    shows(5)
    page.get_by_role("link", name="10 neighbours, seed 0").click()
    shows(10)

    assert "svd, 4 dimensions" in page.inner_text("#examples")
    page.get_by_role("link", name="Neighbours", exact=True).click()
    page.fill("#slider", "6")
    page.get_by_role("link", name="Study").click()
    page.get_by_role("button", name="Run it again").click()
    page.wait_for_selector("#examples:has-text('svd, 6 dimensions')")
    assert page.locator("#study-finished li").count() == 2


def test_a_second_models_study_has_bars(visit, flat_model):
    explorer = visit("--against", flat_model.path, at="?view=study")
    page = explorer.page
    page.get_by_role("button", name="Run the study").click()
    page.wait_for_selector("#verdict h2")
    (row,) = page.request.get(f"{explorer.address}api/study.json").json()["rows"]
    kept = [f"{row['neighbors_kept'][metric]:.1%}" for metric in ("cosine", "euclidean")]
    assert page.locator("#curves .bar + dd").all_inner_texts() == kept
    assert page.inner_text("#curves h2") == "Neighbours shared"


def test_the_page_shows_the_verdict_the_curves_and_links_to_examples(visit, model, true_neighbors):
    explorer = visit("--dims", "4")
    page = explorer.page
    page.get_by_role("link", name="Study").click()
    page.get_by_role("button", name="Run the study").click()
    page.wait_for_selector("#verdict h2")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    study = json.loads(download.value.path().read_bytes())
    assert page.locator("#verdict > *").all_text_contents() == study["verdict"].split("\n\n")

    assert page.locator("#curves .name").all_text_contents() == ["svd", "pca", "random"]

    assert page.is_hidden("#account")
    page.get_by_text("The full account").click()
    assert page.locator("#account p").all_inner_texts() == study["details"].split("\n\n")
    page.wait_for_selector("#all-curves .name:text('svd, lengths restored')")
    first_row = page.locator("#report tr:has(td)").first.locator("td").all_inner_texts()
    assert first_row[:2] == ["2", f"{100 * study['rows'][0]['neighbors_kept']['cosine']:.1f}"]

    panel = page.locator("#curves figure svg").first
    drawn = panel.locator(".cosine polyline").get_attribute("points").split()
    floor, _, ceiling = panel.locator(".rule").evaluate_all("rules => rules.map(rule => rule.getBBox().y)")
    heights = [(floor - float(point.split(",")[1])) / (floor - ceiling) for point in drawn]
    kept = [row["neighbors_kept"]["cosine"] for row in study["rows"] if row["method"] == "svd"]
    assert heights == pytest.approx(kept, abs=1e-4)

    link = page.locator("#examples a").first
    word = link.inner_text()
    link.click()
    assert explorer.lists() == true_neighbors(word, 4)
    agreed = [len(set.intersection(*map(set, true_neighbors(one, 4)[:2]))) for one in [word, *model.words]]
    assert agreed[0] == min(agreed)
    page.go_back()
    page.wait_for_selector("#verdict h2")
