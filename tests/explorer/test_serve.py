import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from embexplore.cli import cli
from embexplore.explorer import server


def ask(address, path, method="GET", **headers):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def test_a_real_server_listens_on_loopback_and_checks_the_host(serve):
    with server.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"
    address = serve()
    assert ask(address, "/api/model")[1]["words"] == 400
    assert ask(address, "/api/model", Host="other.example")[0] == 403


def test_a_busy_port_gets_a_message_before_any_model_is_loaded():
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        outcome = CliRunner().invoke(cli, ["serve", "--port", str(port), "-m", "missing.bin"])
    assert outcome.exit_code != 0
    assert outcome.stderr == f"Error: --port {port} is in use: give another, or leave it out.\n"


def test_without_a_port_it_takes_the_usual_one_or_else_another(monkeypatch):
    with server.listen(0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as other:
            assert other.getsockname()[1] != port
    with server.listen(None) as usual:
        assert usual.getsockname()[1] == port


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--port", "70000"], "--port is 70000"),
        (["--dims", "17"], "--dims is 17"),
        (["--dtype", "int8", "--bytes", "3"], "--bytes is 3"),
        (["-k", "101"], "-k is 101"),
        (["mousetrp"], "'mousetrap'"),
        (["--against", "other.bin", "--dims", "2"], "--dims and --against"),
    ],
)
def test_a_bad_option_gets_one_line(model, arguments, named):
    outcome = CliRunner().invoke(cli, ["serve", "--no-open", "-m", model.path, *arguments])
    assert outcome.exit_code != 0
    (line,) = outcome.stderr.splitlines()
    assert named in line


def test_it_opens_the_browser_on_a_server_that_answers(model, monkeypatch):
    answers, opened = [], threading.Event()

    def open_browser(address):
        answers.append(ask(address, "/api/model")[0])
        opened.set()

    def interrupt(_seconds):
        opened.wait(30)
        raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", open_browser)
    monkeypatch.setattr("embexplore.cli.serve.sleep", interrupt)
    assert CliRunner().invoke(cli, ["serve", "--port", "0", "-m", model.path]).exit_code == 0
    assert answers == [200]


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_it_cleanly_during_a_study():
    # A shell makes its background jobs ignore the signal, and their children inherit that.
    start = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); from embexplore.cli import main; main()"
    command = [sys.executable, "-c", start, "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            status = ask(address, "/api/study", "POST")[1]
            while status["state"] == "running" and not status["fraction"]:
                time.sleep(0.02)
                status = ask(address, "/api/study")[1]
            assert status["state"] == "running"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()
