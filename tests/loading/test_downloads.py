"""Named models and the hub, against a server on loopback."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from loading.samples import assert_model, binary, refusal, text

from embexplore.loading import cache, load_model
from embexplore.loading.sources import catalog

NAME = "glove-twitter-25"
PATH = f"/{NAME}/{NAME}.gz"
PACKED = gzip.compress(text(header="5 3").encode())


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header(
            *(("X-Error-Code", "EntryNotFound") if body is None else ("ETag", f'"{hash(body)}"'))
        )
        self.end_headers()

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.do_HEAD()
        self.wfile.write(self.server.files.get(self.path, b""))

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.fetched = {PATH: PACKED}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim-data"))
        monkeypatch.setattr(catalog, "RELEASES", server.url)
        release = catalog.Release(5, 3, len(PACKED), hashlib.md5(PACKED).hexdigest(), "animals")
        monkeypatch.setitem(catalog.CATALOG, NAME, release)
        yield server
        server.shutdown()


def downloaded():
    return [model.name for model in catalog.named_models() if model.downloaded]


def test_a_name_is_downloaded_once_and_outlives_the_cap(server, put, notices, monkeypatch):
    assert len(catalog.named_models()) == 12
    assert downloaded() == []
    assert_model(load_model(NAME))
    assert f"{len(PACKED)} B" in notices[0]
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0")
    load_model(put(binary()))
    assert load_model(NAME).name == NAME
    assert server.fetched == [PATH]
    assert {entry.kind for entry in cache.clear()} == {"converted"}
    assert downloaded() == [NAME]
    assert [entry.source for entry in cache.clear(downloads=True)] == [NAME]
    assert downloaded() == []


def test_gensims_copy_is_used_and_its_script_is_not(server, put):
    folder = put({f"{NAME}.gz": PACKED, "__init__.py": "raise SystemExit"}, f"gensim-data/{NAME}")
    assert_model(load_model(NAME))
    cache.clear(downloads=True)
    assert server.fetched == []
    assert downloaded() == [NAME]
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    ("files", "mention"),
    [
        ({PATH: PACKED[:-1] + b"x"}, "checksum"),
        ({PATH: PACKED * 2}, "checksum"),
        ({}, "Not Found"),
    ],
)
def test_a_bad_download_leaves_nothing(server, cache_path, files, mention):
    server.files = files
    assert mention in refusal(NAME)
    assert [path for path in cache_path.rglob("*") if path.is_file() and path.suffix != ".lock"] == []
    server.files = {PATH: PACKED}
    assert_model(load_model(NAME))
