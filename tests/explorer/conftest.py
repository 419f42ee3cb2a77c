import json
import os
import shlex
import shutil
import time
from contextlib import ExitStack, closing
from dataclasses import fields
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from embexplore.cli import cli
from embexplore.cli.options.models import Models
from embexplore.cli.options.reducing import Reducing
from embexplore.cli.serve import command, open_explorer
from embexplore.explorer.app import create_app
from embexplore.explorer.commands import Commands
from embexplore.explorer.server import listen, serving

PLAIN_WORDS = ["mouse", "mousetrap", "Mousse", "king", "man", "woman"]
AWKWARD_WORDS = [
    "<script>window.hacked=1</script>",
    '"><img/src=x/onerror=window.hacked=1>',
    "it's",
    "-ing",
    "--help",
    "$HOME",
    "a&k=1#b+c%20",
    "=1+1",
    "__proto__",
    "日本",
    "right\u202eleft",
    "bell\x07",
]
BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"]
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# With no names to look up and no proxy, Firefox reaches only the addresses that the tests give it.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,  # No names are looked up over HTTPS either.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "ui.prefersReducedMotion": 1,
}


def write_model(path, words, matrix):
    records = (
        f"{word} ".encode() + row.astype("<f4").tobytes() for word, row in zip(words, matrix, strict=True)
    )
    path.write_bytes("{} {}\n".format(*matrix.shape).encode() + b"\n".join(records) + b"\n")
    return SimpleNamespace(path=str(path), words=words, matrix=matrix.astype(np.float32).astype(np.float64))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """400 words of uneven length, in 16 dimensions. The awkward words huddle together."""
    random = np.random.default_rng(0)
    words = [*AWKWARD_WORDS, *PLAIN_WORDS]
    words += [f"word{row}" for row in range(len(words), 400)]
    matrix = random.normal(size=(400, 16)) * np.linspace(1.5, 0.5, 16) * random.uniform(0.6, 1.6, (400, 1))
    matrix[: len(AWKWARD_WORDS)] = 2 + 0.4 * matrix[: len(AWKWARD_WORDS)]
    found = write_model(tmp_path_factory.mktemp("explorer") / "my model's.bin", words, matrix)
    found.awkward = AWKWARD_WORDS
    return found


@pytest.fixture(scope="session")
def flat_model(model, tmp_path_factory):
    """The first 300 of those words, in 2 dimensions."""
    matrix = np.random.default_rng(1).normal(size=(300, 2))
    return write_model(tmp_path_factory.mktemp("explorer") / "flat.bin", model.words[:300], matrix)


@pytest.fixture(scope="session")
def token_model(tmp_path_factory):
    """A byte-level token table, in which the piece "king" is the nearest to the whole word "mouse"."""
    words = ["Ġmouse", "king", "mouse", "Ġking", "Ġqueen", "Ġman", "Ġwoman", "Ġthe", "ked", "Ġof"]
    matrix = np.random.default_rng(2).normal(size=(len(words), 6))
    matrix[1] = 1.01 * matrix[0]
    return write_model(tmp_path_factory.mktemp("explorer") / "tokens.bin", words, matrix)


@pytest.fixture(scope="session")
def true_neighbors(model):
    """The four lists, by brute force. `after` is the second space's matrix, or a width for NumPy's SVD."""

    def lists(word, after, k=10):
        row = model.words.index(word)
        if isinstance(after, int):
            after = model.matrix @ np.linalg.svd(model.matrix, full_matrices=False).Vh[:after].T
        orders = []
        for matrix in (model.matrix, after):
            cosines = matrix @ matrix[row] / np.linalg.norm(matrix, axis=1)
            orders += map(np.argsort, (-cosines, np.linalg.norm(matrix - matrix[row], axis=1)))
        return [[model.words[other] for other in order if other != row][:k] for order in orders]

    return lists


@pytest.fixture
def explorers():
    """Each that the test has opened."""
    return []


@pytest.fixture
def app_of(model, explorers, monkeypatch):
    """Makes the application that `serve` would run with these arguments."""
    # The tests read its commands back with shlex, on Windows too.
    monkeypatch.setattr("embexplore.explorer.commands.Commands", partial(Commands, windows=False))
    with ExitStack() as stack:

        def make(*arguments):
            default = [] if "-m" in arguments else ["-m", model.path]
            with command.make_context("serve", [*default, *arguments]) as context:
                given = context.params
                reducing, models = (
                    kind(**{field.name: given[field.name] for field in fields(kind)})
                    for kind in (Reducing, Models)
                )
                explorer = open_explorer(" ".join(given["query"]) or None, given["k"], reducing, models)
            explorers.append(explorer)
            return create_app(stack.enter_context(closing(explorer)))

        yield make


@pytest.fixture
def client(app_of):
    return app_of().test_client()


class Api:
    """The explorer's API, with the steps that many tests take."""

    def __init__(self, client):
        self.client = client

    def compare(self, **parameters):
        response = self.client.get("/api/compare", query_string=parameters)
        assert response.status_code == 200, response.text
        return response.json

    def lists(self, **parameters):
        comparison = self.compare(**parameters)["comparison"]
        sides = [comparison[side] for side in ("original", "reduced") if side in comparison]
        return [[one["word"] for one in side[metric]] for side in sides for metric in ("cosine", "euclidean")]

    def checked_command(self, **parameters):
        """The command that the page shows, once it has given the page's result with no remark."""
        answer = self.compare(**parameters)
        outcome = CliRunner().invoke(cli, [*shlex.split(answer["command"])[1:], "--format", "json"])
        assert (outcome.exit_code, outcome.stderr) == (0, "")
        assert json.loads(outcome.stdout) == answer["comparison"]
        return answer["command"]

    def finish(self, job, **parameters):
        """Starts a "study" or a "fit", and gives its last status."""
        status = self.client.post(f"/api/{job}", query_string=parameters).json
        while status["state"] == "running":
            time.sleep(0.01)
            status = self.client.get(f"/api/{job}").json
        return status

    def study(self, **parameters):
        """Runs a study, and gives what it found."""
        status = self.finish("study", **parameters)
        assert status["state"] == "done", status
        return self.client.get("/api/study/result", query_string=parameters).json


@pytest.fixture
def api_of(app_of):
    return lambda *arguments: Api(app_of(*arguments).test_client())


@pytest.fixture
def api(api_of):
    return api_of()


@pytest.fixture
def serve(app_of):
    """Starts a real server, and gives its address."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(app_of(*arguments), listen(0)))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "firefox"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def no_browser(reason):
    if os.environ.get("EMBEXPLORE_REQUIRE_BROWSER") == "1":
        pytest.fail(f"EMBEXPLORE_REQUIRE_BROWSER is set, but {reason}.", pytrace=False)
    pytest.skip(f"browser test skipped: {reason}")


def program(variable, names):
    """The one that the environment variable names, or else the first of these on PATH."""
    named = os.environ.get(variable)
    path = next(filter(None, map(shutil.which, [named] if named else names)), None)
    if path is None:
        no_browser(f"no {names[0]} was found on PATH or in {variable}")
    return path


@pytest.fixture(scope="module")
def firefox():
    """Selenium drives it, since Playwright needs a build of its own."""
    path = program("EMBEXPLORE_FIREFOX", ["firefox", "firefox-esr"])
    driver_path = program("EMBEXPLORE_GECKODRIVER", ["geckodriver"])
    try:
        from selenium import webdriver
    except ImportError:
        no_browser("Selenium is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = path
    options.enable_bidi = True  # It reports the page's script errors.
    for argument in ("--headless", "--width=1366", "--height=850"):
        options.add_argument(argument)
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")  # Selenium downloads no driver,
        patch.setenv("SE_AVOID_STATS", "true")  # and reports nothing.
        patch.setenv("no_proxy", "localhost,127.0.0.1")
        with webdriver.Firefox(options, webdriver.FirefoxService(driver_path)) as driver:
            driver.implicitly_wait(30)
            yield driver


@pytest.fixture(scope="module")
def browser():
    path = program("EMBEXPLORE_BROWSER", BROWSER_NAMES)
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        no_browser("Playwright is not installed")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        except Error as error:
            no_browser(f"{path} does not start ({error.message.splitlines()[0]})")
        with closing(chromium):
            yield chromium


class Visit:
    """A page of the explorer, with the steps that many tests take."""

    def __init__(self, page, address):
        self.page = page
        self.address = address

    def settle(self):
        self.page.wait_for_selector("#neighbors[aria-busy=false]", state="attached")
        self.page.wait_for_selector(".plane.moving", state="detached")

    def ask(self, query):
        self.page.fill("#query", query)
        self.page.press("#query", "Enter")
        self.settle()

    def lists(self):
        self.settle()
        return self.page.eval_on_selector_all(
            ".list ol", "lists => lists.map(list => [...list.querySelectorAll('a')].map(a => a.dataset.word))"
        )


@pytest.fixture
def visit(browser, serve):
    """Opens the explorer. A script error, a breach of the security policy or a foreign request fails the test."""
    problems = []
    with ExitStack() as stack:

        def open_page(*arguments, at="", **settings):
            address = serve(*arguments)
            settings = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"} | settings
            page = stack.enter_context(closing(browser.new_context(**settings))).new_page()
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.on("request", lambda sent: address[:-1] in sent.url or problems.append(sent.url))
            page.goto(address + at)
            opened = Visit(page, address)
            if "view=" not in at:
                opened.settle()
            return opened

        yield open_page
    assert [problem for problem in problems if not problem.startswith("Failed to load resource")] == []
