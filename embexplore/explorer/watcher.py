"""Collects the notices and the progress of one piece of work, and can stop it."""

from threading import Event

from embexplore._support.text import visible
from embexplore.feedback import Meter


class CancelledError(Exception):
    """The user, or the server's end, stopped the work."""


class Watcher(Meter):
    """Follows the library's steps, as a terminal does. Once `stop` is set, the work's next move cancels it."""

    def __init__(self, stop: Event) -> None:
        super().__init__()
        self.notices: list[str] = []
        self.step = "Starting"
        self.fraction: float | None = 0.0  # None where the step's length is unknown.
        self._stop = stop
        self._stage: tuple[float, float] | None = None

    def begin_stage(self, step: str, start: float, end: float) -> None:
        """Show all the steps that follow as one, which fills the bar from `start` to `end`."""
        self.step = step
        self._stage = (start, end)

    def notice(self, message: str) -> None:
        if (shown := visible(message)) not in self.notices:
            self.notices.append(shown)

    def show(self, label: str, fraction: float | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        if self._stage is None:
            self.step, self.fraction = visible(label), fraction
        elif fraction is not None:
            start, end = self._stage
            self.fraction = max(self.fraction or 0.0, start + (end - start) * fraction)
