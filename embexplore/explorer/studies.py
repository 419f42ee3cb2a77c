"""The Study view's work and routes: the default study, and examples under the page's settings."""

from dataclasses import replace
from typing import NamedTuple

from flask import Flask, Response, abort, request

from embexplore.codecs import DEFAULT_CODEC
from embexplore.display.result import Record
from embexplore.explorer.answers import file_bytes
from embexplore.explorer.commands import Commands
from embexplore.explorer.core import EXTENSION, JOB_VERBS, Explorer
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.study_record import study_record
from embexplore.explorer.watcher import Watcher
from embexplore.feedback import notice
from embexplore.reduction import DEFAULT_METHOD
from embexplore.survival.examples import examples
from embexplore.survival.results import Study
from embexplore.survival.study import study

_STUDY_SHARE = 0.9  # Of the progress bar. The examples take the rest.
_OWN_SETTINGS = ("k", "seed")  # The view has no other controls.


class _Findings(NamedTuple):
    number: int  # Counts the studies that have finished, so that the page knows one that was run again.
    study: Study
    record: Record


class Studies(JobRunner[None]):
    """Runs one study at a time, and keeps the latest that finished for each k and seed."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._finished: dict[tuple[int, int], _Findings] = {}
        self._count = 0

    def start(self, settings: Settings) -> None:
        # A second click, or a second window, must not throw away a study that is under way.
        if self.job is None or self.job.state != "running":
            super().start(settings)

    def status(self) -> Record:
        job = self.job
        status = {"state": "idle"} if job is None else job.status()
        finished = [
            {"k": str(k), "seed": str(seed), "number": findings.number}
            for (k, seed), findings in sorted(self._finished.items())
        ]
        return status | {"finished": finished}

    def finished(self, settings: Settings) -> _Findings:
        if (settings.k, settings.seed) not in self._finished:
            abort(409, "No study with these settings has finished: run it first.")
        return self._finished[settings.k, settings.seed]

    def work(self, settings: Settings, watcher: Watcher) -> None:
        session, k, seed = self._session, settings.k, settings.seed
        watcher.begin_stage("Measuring neighbours and pairs", 0, _STUDY_SHARE)
        measured = study(session.space, session.against, k=k, seed=seed)
        watcher.begin_stage("Finding examples", _STUDY_SHARE, 1)
        settings = self._without_slow_fit(settings)
        found = examples(session.space, session.second(settings), by="disagreement", k=k, seed=seed)
        record = study_record(measured, found, session.searched.vocabulary) | {
            "example_settings": settings.parameters(),
            "command": self._commands.study(settings),
            "notices": watcher.notices,
        }
        self._count += 1
        self._finished[k, seed] = _Findings(self._count, measured, record)

    def _without_slow_fit(self, settings: Settings) -> Settings:
        unfitted = self._session.unfitted(settings)
        if unfitted is None or settings.compression is None:
            return settings
        notice(f"{unfitted.title} is not fitted yet, so the examples use {DEFAULT_METHOD.name}.")
        quick = replace(settings.compression, method=DEFAULT_METHOD, codec=DEFAULT_CODEC, asked_bytes=None)
        return replace(settings, compression=quick)


def add_routes(app: Flask, explorer: Explorer) -> None:
    studies = explorer.add_jobs(Studies(explorer.session, explorer.commands))

    def settings() -> Settings:
        return explorer.start.changed_by(request.args, shown=_OWN_SETTINGS)

    @app.route("/api/study", methods=JOB_VERBS)
    def study_status() -> Record:
        return explorer.control(studies, settings)

    @app.get("/api/study/result")
    def study_result() -> Record:
        return studies.finished(settings()).record

    @app.get(f"/api/study.{EXTENSION}")
    def study_file(extension: str) -> Response:
        finished = studies.finished(settings()).study
        return explorer.download(f"study.{extension}", lambda: file_bytes(finished, extension))
