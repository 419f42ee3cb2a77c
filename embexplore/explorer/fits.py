"""Slow fits. Only a POST starts one, and it runs in the background."""

from embexplore.display.result import Record
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import FitRequest, Settings
from embexplore.explorer.watcher import Watcher


class Fits(JobRunner[None]):
    """Holds the latest fit, running or finished."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def work(self, settings: Settings, watcher: Watcher) -> None:
        self._session.fit(settings)

    def start(self, settings: Settings) -> None:
        if (request := self._session.unfitted(settings)) is None:
            return
        latest = self.status()
        # A second click, or a second window, must not throw away a fit that is under way.
        if latest["state"] != "running" or latest["key"] != request.cache_key:
            super().start(settings)

    def status(self) -> Record:
        job = self.job
        if job is None or (request := job.settings.fit_request) is None:
            return {"state": "idle"}
        return job.status() | _names(request)

    def describe(self, settings: Settings) -> Record | None:
        """The slow fit that these settings stand for, if any, and its method's widths that are fitted."""
        request = settings.fit_request
        if request is None or not request.method.is_slow:
            return None
        return _names(request) | {"fitted_widths": self._session.fitted_widths(request)}


def _names(request: FitRequest) -> Record:
    """The page tells by the key whether two settings share a fit."""
    return {"key": request.cache_key, "title": str(request)}
