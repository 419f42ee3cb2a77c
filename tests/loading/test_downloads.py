"""Named models, from a server on loopback."""

import gzip
import hashlib
import subprocess
import sys
from contextlib import contextmanager
from threading import Event

import pytest
from loading.samples import assert_model, binary, refusal, text
from loading.servers import FileServer

from embexplore.feedback import Listener, listening
from embexplore.loading import cache, load_model
from embexplore.loading.sources import catalog

NAME = "glove-twitter-25"
PATH = f"/{NAME}/{NAME}.gz"
PACKED = gzip.compress(text(header="5 3").encode())
RELEASE = catalog.Release(5, 3, len(PACKED), hashlib.md5(PACKED).hexdigest(), "animals")


@pytest.fixture
def server(monkeypatch, tmp_path):
    with FileServer().running() as server:
        server.files = {PATH: PACKED}
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
        monkeypatch.setattr(catalog, "RELEASES", server.url)
        monkeypatch.setitem(catalog.CATALOG, NAME, RELEASE)
        yield server


def downloaded():
    return [model.name for model in catalog.named_models() if model.downloaded]


def ranges(server):
    return [asked.range for asked in server.asked]


def leave(partial):
    catalog.partial_path(NAME).parent.mkdir(exist_ok=True)
    catalog.partial_path(NAME).write_bytes(partial)


def test_a_name_is_downloaded_once_and_outlives_the_cap(server, put, notices, monkeypatch):
    assert len(catalog.named_models()) == 12
    assert downloaded() == []
    assert_model(load_model(NAME))
    assert f"{len(PACKED)} B" in notices[0]
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0")
    load_model(put(binary()))
    assert load_model(NAME).name == NAME
    assert len(server.asked) == 1
    assert {entry.kind for entry in cache.clear()} == {"converted"}
    assert downloaded() == [NAME]
    assert [entry.source for entry in cache.clear(downloads=True)] == [NAME]
    assert downloaded() == []


def test_gensims_copy_is_used_and_its_script_is_not(server, put):
    folder = put({f"{NAME}.gz": PACKED, "__init__.py": "raise SystemExit"}, f"gensim-data/{NAME}")
    assert_model(load_model(NAME))
    cache.clear(downloads=True)
    assert server.asked == []
    assert downloaded() == [NAME]
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    ("files", "mention"),
    [({PATH: PACKED[:-1] + b"x"}, "checksum"), ({PATH: PACKED * 2}, "checksum"), ({}, "404 Not Found")],
)
def test_a_bad_download_leaves_nothing(server, cache_path, files, mention):
    server.files = files
    assert mention in refusal(NAME)
    assert len(server.asked) == 1
    assert [path for path in cache_path.rglob("*") if path.is_file() and path.suffix != ".lock"] == []
    server.files = {PATH: PACKED}
    assert_model(load_model(NAME))


def test_a_dropped_connection_is_taken_up_while_that_gets_further(server):
    server.cuts = [10, 20]
    assert_model(load_model(NAME))
    assert ranges(server) == [None, "bytes=10-", "bytes=30-"]
    assert server.sent == len(PACKED)


def test_the_next_run_resumes(server, notices):
    server.cuts = [30, 0]
    assert "incomplete" in (message := refusal(NAME))
    assert "30 B are kept" in message
    assert downloaded() == []
    assert_model(load_model(NAME))
    assert ranges(server)[-1] == "bytes=30-"
    assert server.sent == len(PACKED)
    assert f"Resuming the download of {NAME} after 30 B." in notices
    assert not catalog.partial_path(NAME).exists()


def test_the_cache_lists_a_cut_download_and_clears_it_only_when_asked(server):
    server.cuts = [30, 0]
    refusal(NAME)
    cache.clear()
    assert [(entry.kind, entry.bytes) for entry in cache.list_entries()] == [("partial download", 30)]
    cache.clear(downloads=True)
    assert not catalog.partial_path(NAME).exists()


def test_a_server_that_ignores_ranges_sends_it_all_again(server):
    server.obeys_range = False
    leave(PACKED[:30])
    assert_model(load_model(NAME))
    assert len(server.asked) == 1


def test_a_server_that_never_gets_further_is_given_up(server):
    server.obeys_range, server.cuts = False, [30] * 100
    assert "incomplete" in refusal(NAME)
    assert len(server.asked) == 2


@pytest.mark.parametrize("partial", [b"x" * 30, b"x" * len(PACKED), PACKED + b"x"])
def test_a_part_of_another_file_is_found_out_and_replaced(server, partial):
    leave(partial)
    assert_model(load_model(NAME))
    assert catalog.download_path(NAME).read_bytes() == PACKED
    assert ranges(server)[-1] is None


def test_a_file_that_has_become_shorter_than_the_part(server):
    leave(PACKED[:30])
    server.files = {PATH: PACKED[:20]}
    assert "incomplete" in refusal(NAME)
    assert downloaded() == []


def test_a_whole_part_needs_no_request(server):
    leave(PACKED)
    assert_model(load_model(NAME))
    assert server.asked == []


def test_ctrl_c_keeps_what_has_come(server):
    class Impatient(Listener):
        @contextmanager
        def progress(self, label, total):
            def advance(_amount):
                raise KeyboardInterrupt

            yield advance

    server.cuts = [30]
    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        load_model(NAME)
    assert_model(load_model(NAME))
    assert ranges(server) == [None, "bytes=30-"]


def test_a_folder_that_cannot_be_written(server, put, monkeypatch):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(put("a file")))
    assert "set EMBEXPLORE_CACHE" in refusal(NAME)


@pytest.mark.slow
def test_two_processes_share_one_download(server):
    """The server holds back the other process's bytes until this one is waiting for it."""
    asked, waiting = Event(), Event()
    server.before_sending = lambda: (asked.set(), waiting.wait(60))

    class Patient(Listener):
        def progress(self, label, total):
            if label.startswith("Waiting"):
                waiting.set()
            return super().progress(label, total)

    script = f"""
from embexplore.loading.sources import catalog
catalog.RELEASES, catalog.CATALOG[{NAME!r}] = {server.url!r}, catalog.{RELEASE!r}
catalog.locate_by_name({NAME!r})
"""
    with subprocess.Popen([sys.executable, "-c", script]) as other, listening(Patient()):
        assert asked.wait(60)
        assert_model(load_model(NAME))
    assert (other.returncode, waiting.is_set(), len(server.asked)) == (0, True, 1)
