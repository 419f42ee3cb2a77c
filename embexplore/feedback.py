"""Notices and progress. The library never prints: it tells whoever listens, or else ``logging``."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]


class Listener:
    """Logs notices and ignores progress. The command line and the explorer override both."""

    def notice(self, message: str) -> None:
        import logging

        logging.getLogger("embexplore").warning("%s", message)

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        yield lambda _amount: None

    def separate_progress(self, label: str, total: int | None) -> AbstractContextManager[Advance]:
        return self.progress(label, total)


class _Step:
    def __init__(self, label: str, total: int | None) -> None:
        self.label = label
        self.total = total
        self.done = 0


class Meter(Listener):
    """Folds nested steps into one fraction: an inner step fills the current unit of the one around it."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._highest = 0.0

    def show(self, label: str, fraction: float | None) -> None:
        """Called as the outermost step starts and moves on. `fraction` is None where its total is unknown."""

    def hide(self) -> None:
        """Called when the outermost step ends."""

    @contextmanager
    def progress(self, label: str, total: int | None) -> Iterator[Advance]:
        step = _Step(label, total)

        def advance(amount: int) -> None:
            step.done += amount
            fraction = 0.0
            for inner in reversed(self._steps):
                fraction = min(1.0, (inner.done + fraction) / inner.total) if inner.total else 0.0
            self._highest = max(self._highest, fraction)
            self.show(self._steps[0].label, self._highest if self._steps[0].total else None)

        self._steps.append(step)
        try:
            advance(0)
            yield advance
        finally:
            self._steps.remove(step)
            if not self._steps:
                self._highest = 0.0
                self.hide()

    @contextmanager
    def separate_progress(self, label: str, total: int | None) -> Iterator[Advance]:
        outer = self._steps, self._highest
        self._steps, self._highest = [], 0.0
        self.hide()
        try:
            with self.progress(label, total) as advance:
                yield advance
        finally:
            self._steps, self._highest = outer


_SILENT = Listener()
_listener: ContextVar[Listener] = ContextVar("listener", default=_SILENT)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's notices and progress to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def notice(message: str) -> None:
    _listener.get().notice(message)


def progress(label: str, total: int | None) -> AbstractContextManager[Advance]:
    """A long step, used as ``with progress(...) as advance``. Steps may nest."""
    return _listener.get().progress(label, total)


def separate_progress(label: str, total: int | None) -> AbstractContextManager[Advance]:
    """A step that is no share of the steps around it, such as a download, and is shown in their place."""
    return _listener.get().separate_progress(label, total)
