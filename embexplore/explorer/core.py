"""What every view's routes share: the loaded models, a request's settings, and the work under way."""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeVar

from flask import Response, request

from embexplore.display.result import Record
from embexplore.explorer.answers import MEDIA_TYPES
from embexplore.explorer.commands import Commands
from embexplore.explorer.fits import Fits
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import CancelledError, Watcher
from embexplore.feedback import listening

EXTENSION = f"<any({', '.join(MEDIA_TYPES)}):extension>"  # The end of a download's route.
JOB_VERBS = ["GET", "POST", "DELETE"]
_SECONDS_TO_FINISH = 0.5

Runner = TypeVar("Runner", bound=JobRunner[Any])


class Explorer:
    """One run of the server. `start` holds the settings that a request leaves out."""

    def __init__(self, session: Session, start: Settings, commands: Commands, notices: list[str]) -> None:
        self.session = session
        self.start = start
        self.commands = commands
        self.notices = notices
        self.run_id = secrets.token_hex(8)  # By this, an open page knows that the server was restarted.
        self._closing = Event()
        self._runners: list[JobRunner[Any]] = []
        self.fits = self.add_jobs(Fits(session))

    def add_jobs(self, runner: Runner) -> Runner:
        """Its work then stops with the server."""
        self._runners.append(runner)
        return runner

    def close(self) -> None:
        """Stop whatever is being worked out."""
        self._closing.set()
        for runner in self._runners:
            runner.close()
        if self.session.turn.acquire(timeout=_SECONDS_TO_FINISH):  # Wait for a search that is under way.
            self.session.turn.release()

    def settings(self, *others: str) -> Settings:
        """The request's. `others` names the parameters that its route reads by itself."""
        return self.start.changed_by(
            {name: text for name, text in request.args.items() if name not in others}
        )

    @contextmanager
    def working(self) -> Iterator[Watcher]:
        """Takes a turn at searching, and collects the notices."""
        watcher = Watcher(self._closing)
        with self.session.turn, listening(watcher):
            yield watcher

    def control(self, runner: JobRunner[Any], settings: Callable[[], Settings] | None = None) -> Record:
        """POST starts a job, DELETE cancels it, and each request gets its status."""
        if request.method == "POST":
            runner.start(self.settings() if settings is None else settings())
        elif request.method == "DELETE":
            runner.cancel()
        status = runner.status()
        if self._closing.is_set():  # The job then looks as if the user had cancelled it.
            raise CancelledError
        return status

    def download(self, name: str, make: Callable[[], bytes], media_type: str | None = None) -> Response:
        """Without a `media_type`, the name must end in one of `MEDIA_TYPES`."""
        with self.working() as watcher:
            content = make()
        headers = {
            "Content-Disposition": f"attachment; filename={name}",
            "Embexplore-Notices": json.dumps(watcher.notices),
        }
        media_type = media_type or MEDIA_TYPES[name.rpartition(".")[2]]
        return Response(content, mimetype=media_type, headers=headers)
