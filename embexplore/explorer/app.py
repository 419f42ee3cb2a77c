"""The page, its files, and the addresses that all views use. None of them takes a path."""

from pathlib import Path

from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException, InternalServerError

from embexplore._support.text import visible
from embexplore.display.result import Record
from embexplore.errors import EmbexploreError, UnknownWordError
from embexplore.explorer import guard
from embexplore.explorer.answers import failure_message, shown
from embexplore.explorer.choices import choices_record
from embexplore.explorer.completion import Completer
from embexplore.explorer.core import JOB_VERBS, Explorer
from embexplore.explorer.session import NotFittedError
from embexplore.explorer.settings import check_text
from embexplore.explorer.sharing.routes import add_routes as add_sharing_routes
from embexplore.explorer.views import VIEWS
from embexplore.explorer.watcher import CancelledError
from embexplore.queries.naming import folder_of
from embexplore.spaces.picking import skipped_words

_STATIC = Path(__file__).with_name("static")
# Windows takes media types from its registry, where scripts may be plain text, which browsers refuse to run.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATUSES = {UnknownWordError: 404, NotFittedError: 409, EmbexploreError: 400}  # The first that applies.


def create_app(explorer: Explorer) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=_STATIC)
    completer = Completer(explorer.session.searched.vocabulary, skipped_words(explorer.session.searched))
    guard.protect(app, linked_page=lambda: Response(render_template("linked.html")))
    app.before_request(lambda: _refuse_earlier_page(explorer))
    app.get("/", endpoint="page")(lambda: render_template("index.html", views=VIEWS, run_id=explorer.run_id))
    app.get("/static/<name>")(_static)
    app.get("/api/model", endpoint="model")(lambda: _model(explorer))
    app.get("/api/complete", endpoint="complete")(lambda: _completions(completer))
    app.route("/api/fit", methods=JOB_VERBS, endpoint="fit")(lambda: explorer.control(explorer.fits))
    for view in VIEWS:
        view.add_routes(app, explorer)
    add_sharing_routes(app, explorer)
    for kind in (HTTPException, EmbexploreError, CancelledError, MemoryError):
        app.register_error_handler(kind, _failure)
    return app


def _refuse_earlier_page(explorer: Explorer) -> None:
    """A page that an earlier server sent would show this one's answers under its own model's name."""
    if request.endpoint == "complete":
        return  # The page reloads itself when it is refused, which must not happen in the middle of a word.
    if request.headers.get("Embexplore-Run", explorer.run_id) != explorer.run_id:
        abort(412, "The explorer was restarted: reload this page.")


def _static(name: str) -> Response:
    """The name is only compared with those of our own files."""
    path = {path.name: path for path in _STATIC.iterdir()}.get(name)
    if path is None or path.suffix not in _STATIC_TYPES:
        abort(404)
    return Response(path.read_bytes(), mimetype=_STATIC_TYPES[path.suffix])


def _model(explorer: Explorer) -> Record:
    session = explorer.session
    folder = None if session.against else folder_of(session.space)
    return {
        "name": visible(session.searched.name),
        "folder": None if folder is None else {"name": visible(folder.name), "path": visible(str(folder))},
        "title": session.space.title,
        "words": len(session.searched),
        "dims": session.space.dims,
        "against": visible(session.against.after.name) if session.against else None,
        "start": explorer.start.parameters(),
        "notices": explorer.notices,
        **choices_record(session.space.dims),
    }


def _completions(completer: Completer) -> Record:
    found = completer.complete(check_text("text", request.args.get("text", "")))
    return {
        "completions": [{"query": kept + word, "kept": kept, "word": shown(word)} for kept, word in found]
    }


def _failure(error: Exception) -> tuple[Record, int]:
    if isinstance(error, CancelledError):
        return {"error": "The explorer has stopped: run 'embexplore serve' again, and reload this page."}, 503
    if isinstance(error, HTTPException) and not isinstance(error, InternalServerError):
        return {"error": error.description}, error.code or 400
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return {"error": failure_message(error)}, status
