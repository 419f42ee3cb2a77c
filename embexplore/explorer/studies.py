"""The Study view's work and routes: the default study, and examples under the page's settings."""

from dataclasses import replace
from typing import NamedTuple

from flask import Flask, Response, abort

from embexplore.codecs import DEFAULT_CODEC
from embexplore.display.result import Record
from embexplore.explorer.answers import file_bytes, study_record
from embexplore.explorer.commands import Commands
from embexplore.explorer.core import EXTENSION, JOB_VERBS, Explorer
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import Watcher
from embexplore.feedback import notice
from embexplore.reduction import DEFAULT_METHOD
from embexplore.survival.examples import examples
from embexplore.survival.results import Study
from embexplore.survival.study import study

_STUDY_SHARE = 0.9  # Of the progress bar. The examples take the rest.


class _Findings(NamedTuple):
    study: Study
    record: Record


class Studies(JobRunner[_Findings]):
    """Holds the latest study, running or finished."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._commands = commands

    def status(self) -> Record:
        if (job := self.job) is None:
            return {"state": "idle"}
        status = job.status() | {"command": self._commands.study(job.settings)}
        return status | job.outcome.record if job.outcome else status

    def finished(self, settings: Settings) -> Study | None:
        job = self.job
        if job is None or job.outcome is None:
            return None
        is_same = (job.settings.k, job.settings.seed) == (settings.k, settings.seed)
        return job.outcome.study if is_same else None

    def work(self, settings: Settings, watcher: Watcher) -> _Findings:
        session, k, seed = self._session, settings.k, settings.seed
        watcher.begin_stage("Measuring neighbours and pairs", 0, _STUDY_SHARE)
        measured = study(session.space, session.against, k=k, seed=seed)
        watcher.begin_stage("Finding examples", _STUDY_SHARE, 1)
        settings = self._without_slow_fit(settings)
        found = examples(session.space, session.second(settings), by="disagreement", k=k, seed=seed)
        record = study_record(measured, found, session.searched.vocabulary)
        return _Findings(measured, record | {"example_settings": settings.parameters()})

    def _without_slow_fit(self, settings: Settings) -> Settings:
        unfitted = self._session.unfitted(settings)
        if unfitted is None or settings.compression is None:
            return settings
        notice(f"{unfitted.title} is not fitted yet, so the examples use {DEFAULT_METHOD.name}.")
        quick = replace(settings.compression, method=DEFAULT_METHOD, codec=DEFAULT_CODEC, asked_bytes=None)
        return replace(settings, compression=quick)


def add_routes(app: Flask, explorer: Explorer) -> None:
    studies = explorer.add_jobs(Studies(explorer.session, explorer.commands))
    app.route("/api/study", methods=JOB_VERBS, endpoint="study")(lambda: explorer.control(studies))

    @app.get(f"/api/study.{EXTENSION}")
    def study_file(extension: str) -> Response:
        finished = studies.finished(explorer.settings())
        if finished is None:
            abort(409, "No study with these settings has finished: run it first.")
        return explorer.download(f"study.{extension}", lambda: file_bytes(finished, extension))
