"""Collects the notices and the progress of one piece of work, and can stop it."""

from threading import Event

from embexplore._support.text import visible
from embexplore.feedback import Meter


class CancelledError(Exception):
    """The user, or the server's end, stopped the work."""


class Watcher(Meter):
    """Cancels the work, the next time that it moves on, once `stop` is set."""

    def __init__(self, stop: Event) -> None:
        super().__init__()
        self.notices: list[str] = []
        self.step = "Starting"
        self.fraction = 0.0
        self._stop = stop
        self._behind = self._share = 0.0

    def begin(self, step: str, *, share: float) -> None:
        """The progress that follows fills the next `share` of the whole."""
        self.step = step
        self._behind, self._share = self._behind + self._share, share

    def notice(self, message: str) -> None:
        if (shown := visible(message)) not in self.notices:
            self.notices.append(shown)

    def show(self, label: str, fraction: float | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        self.fraction = max(self.fraction, self._behind + self._share * (fraction or 0.0))
