"""Servers on loopback: one for plain files, and one that answers as the Hugging Face hub does."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit


class Asked(NamedTuple):
    method: str
    path: str
    range: str | None
    token: str | None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.asked.append(Asked(self.command, path, self.headers["Range"], self.headers["Authorization"]))
        status, headers, body = server.answer(self.command, path)
        is_file = isinstance(body, bytes) and status == 200 and self.command == "GET"
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if is_file and server.obeys_range and self.headers["Range"]:
            start = int(re.fullmatch(r"bytes=(\d+)-", self.headers["Range"])[1])
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = (206, body[start:]) if start < len(body) else (416, b"")
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if is_file:
            server.before_sending()
            body = body[: server.cuts.pop(0)] if server.cuts else body
        if self.command == "GET":
            with suppress(ConnectionError):
                for start in range(0, len(body), 1 << 16):
                    server.sent += self.wfile.write(body[start : start + (1 << 16)])

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_arguments):
        pass


class FileServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {}
        self.asked = []
        self.sent = 0
        self.obeys_range = True
        self.cuts = []  # after how many bytes it hangs up, for each file that it sends next
        self.before_sending = lambda: None

    def answer(self, _method, path):
        return (200, {}, self.files[path]) if path in self.files else (404, {}, b"")

    @contextmanager
    def running(self):
        with self:
            threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
            yield self
            self.shutdown()


class Hub(FileServer):
    """Like the real one, it redirects to the bytes, and describes a file in the redirect's headers."""

    def __init__(self, storage):
        super().__init__()
        self.storage = storage
        self.repositories = {}
        self.renamed = {}
        self.refusal = lambda _method, _path: None

    def publish(self, repository, files, revision="main"):
        files = {name: body if isinstance(body, bytes) else body.encode() for name, body in files.items()}
        self.repositories.setdefault(repository, {})[revision] = files

    def refuse(self, status, headers=None, *, only=""):
        """Give this answer to each request whose method and path have `only` in them."""
        answer = status, headers or {}, b""
        self.refusal = lambda method, path: answer if only in f"{method} {path}" else None

    def answer(self, method, path):
        if refusal := self.refusal(method, path):
            return refusal
        for old, new in self.renamed.items():
            if old in path:
                return 307, {"Location": path.replace(old, new)}, b""
        listing = re.fullmatch(r"/api/(?:models/)?(.+?)(?:/revision/([^/]+))?", path)
        match = listing or re.fullmatch(r"/(.+?)/resolve/([^/]+)/(.+)", path)
        if match[1] not in self.repositories:
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        files = self.repositories[match[1]].get(unquote(match[2] or "main"))
        if files is None:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        commit = hashlib.sha1(b"".join(files.values())).hexdigest()
        if listing:
            siblings = [{"rfilename": name} for name in files]
            return 200, {}, {"id": match[1], "sha": commit, "siblings": siblings}
        name = unquote(match[3])
        if name not in files:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 302, {"X-Repo-Commit": commit, **self._stored(name, files[name])}, b"Found"

    def _stored(self, name, body):
        """Small files are kept in Git, with no SHA-256 or size to tell. The others are on Xet."""
        place = f"/{quote(name)}"
        self.storage.files[place] = body
        headers = {"Location": self.storage.url + place}
        if name.endswith((".json", ".md", "vocab.txt")):
            return headers | {"X-Linked-Etag": f'"{hashlib.sha1(body).hexdigest()}"'}
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        return headers | {"X-Linked-Etag": etag, "X-Linked-Size": len(body), "X-Xet-Hash": "e" * 64}
