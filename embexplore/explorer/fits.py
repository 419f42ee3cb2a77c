"""Slow fits, of a method or a codec. Only a POST starts one, and it runs in the background."""

from embexplore.display.result import Record
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import Watcher


class Fits(JobRunner[None]):
    """Holds the latest fit, running or finished."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def work(self, settings: Settings, watcher: Watcher) -> None:
        self._session.fit(settings)

    def start(self, settings: Settings) -> None:
        if (derivation := self._session.unfitted(settings)) is None:
            return
        latest = self.status()
        # A second click, or a second window, must not throw away a fit that is under way.
        if latest["state"] != "running" or latest["key"] != derivation.key:
            super().start(settings)

    def status(self) -> Record:
        job = self.job
        if job is None or (derivation := self._session.slow_part(job.settings)) is None:
            return {"state": "idle"}
        return job.status() | {"key": derivation.key, "title": derivation.title}

    def describe(self, settings: Settings) -> Record | None:
        """The slow fit that these settings stand for, if any. The page tells by its key if it is the latest."""
        if (derivation := self._session.slow_part(settings)) is None:
            return None
        widths = self._session.fitted_widths(derivation) if derivation.method else None
        return {"key": derivation.key, "title": derivation.title, "fitted_widths": widths}
