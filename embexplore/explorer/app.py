"""The explorer's addresses. None of them takes a path."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, InternalServerError

from embexplore._support.text import visible
from embexplore.display.result import Record
from embexplore.errors import EmbexploreError, UnknownWordError
from embexplore.explorer import guard
from embexplore.explorer.answers import (
    MEDIA_TYPES,
    comparison_record,
    failure_message,
    file_bytes,
    original_record,
    shown,
)
from embexplore.explorer.choices import choices_record, sizes_record
from embexplore.explorer.commands import Commands
from embexplore.explorer.completion import Completer
from embexplore.explorer.fits import Fits
from embexplore.explorer.session import NotFittedError, Session
from embexplore.explorer.settings import Settings, check_text
from embexplore.explorer.studies import Studies
from embexplore.explorer.watcher import CancelledError, Watcher
from embexplore.feedback import listening

_STATIC = Path(__file__).with_name("static")
# Windows takes media types from its registry, where scripts may be plain text, which browsers refuse to run.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_EXTENSION = f"<any({', '.join(MEDIA_TYPES)}):extension>"
_STATUSES = {UnknownWordError: 404, NotFittedError: 409, EmbexploreError: 400}  # The first that applies.
_SECONDS_TO_FINISH = 0.5


class Explorer:
    """Answers the page. `start` holds the settings that a request leaves out."""

    def __init__(self, session: Session, start: Settings, commands: Commands, notices: list[str]) -> None:
        self._session = session
        self._start = start
        self._commands = commands
        self._notices = notices
        self._completer = Completer(session.searched.vocabulary)
        self._closing = Event()
        self._studies = Studies(session, commands)
        self._fits = Fits(session)

    def close(self) -> None:
        """Stop whatever is being worked out."""
        self._closing.set()
        self._studies.close()
        self._fits.close()
        if self._session.turn.acquire(timeout=_SECONDS_TO_FINISH):  # Wait for a search that is under way.
            self._session.turn.release()

    def model(self) -> Record:
        session = self._session
        return {
            "name": visible(session.space.name),
            "title": session.space.title,
            "words": len(session.searched),
            "dims": session.space.dims,
            "against": visible(session.against.after.name) if session.against else None,
            "start": self._start.parameters(),
            "notices": self._notices,
            **choices_record(session.space.dims),
        }

    def completions(self) -> Record:
        found = self._completer.complete(check_text("text", request.args.get("text", "")))
        return {
            "completions": [{"query": kept + word, "kept": kept, "word": shown(word)} for kept, word in found]
        }

    def comparison(self) -> Record:
        session, settings = self._session, self._settings()
        with self._working() as watcher:
            try:
                record = comparison_record(session.compare(settings))
            except NotFittedError:
                record = original_record(session.space, settings.query, settings.k)
        return record | {
            "fit": self._fits.describe(settings),
            "sizes": sizes_record(settings),
            "command": self._commands.compare(settings),
            "notices": list(dict.fromkeys([*record["notices"], *watcher.notices])),
        }

    def comparison_file(self, extension: str) -> Response:
        settings = self._settings()
        with self._working() as watcher:
            content = file_bytes(self._session.compare(settings), extension)
        return _download(content, f"compare.{extension}", watcher)

    def fit(self) -> Record:
        return self._control(self._fits)

    def study(self) -> Record:
        return self._control(self._studies)

    def study_file(self, extension: str) -> Response:
        study = self._studies.finished(self._settings())
        if study is None:
            abort(409, "No study with these settings has finished: run it first.")
        with self._working() as watcher:
            content = file_bytes(study, extension)
        return _download(content, f"study.{extension}", watcher)

    def _control(self, jobs: Fits | Studies) -> Record:
        """POST starts a job, DELETE cancels it, and each request gets its status."""
        if request.method == "POST":
            jobs.start(self._settings())
        elif request.method == "DELETE":
            jobs.cancel()
        return jobs.status()

    def _settings(self) -> Settings:
        return self._start.changed_by(request.args)

    @contextmanager
    def _working(self) -> Iterator[Watcher]:
        watcher = Watcher(self._closing)
        with self._session.turn, listening(watcher):
            yield watcher


def create_app(explorer: Explorer) -> Flask:
    app = Flask(__name__, static_folder=None)
    guard.protect(app, linked_page=lambda: _static("linked.html"))
    app.get("/", endpoint="page")(lambda: _static("index.html"))
    app.get("/static/<name>")(_static)
    app.get("/api/model")(explorer.model)
    app.get("/api/complete")(explorer.completions)
    app.get("/api/compare")(explorer.comparison)
    app.get(f"/api/compare.{_EXTENSION}")(explorer.comparison_file)
    app.route("/api/fit", methods=["GET", "POST", "DELETE"])(explorer.fit)
    app.route("/api/study", methods=["GET", "POST", "DELETE"])(explorer.study)
    app.get(f"/api/study.{_EXTENSION}")(explorer.study_file)
    for kind in (HTTPException, EmbexploreError, CancelledError, MemoryError):
        app.register_error_handler(kind, _failure)
    return app


def _static(name: str) -> Response:
    """The name is only compared with those of our own files."""
    path = {path.name: path for path in _STATIC.iterdir()}.get(name)
    if path is None or path.suffix not in _STATIC_TYPES:
        abort(404)
    return Response(path.read_bytes(), mimetype=_STATIC_TYPES[path.suffix])


def _download(content: bytes, name: str, watcher: Watcher) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename={name}",
        "Embexplore-Notices": json.dumps(watcher.notices),
    }
    return Response(content, mimetype=MEDIA_TYPES[name.rpartition(".")[2]], headers=headers)


def _failure(error: Exception) -> tuple[Record, int]:
    if isinstance(error, CancelledError):
        return {"error": "The explorer is stopping."}, 503
    if isinstance(error, HTTPException) and not isinstance(error, InternalServerError):
        return {"error": error.description}, error.code or 400
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return {"error": failure_message(error)}, status
