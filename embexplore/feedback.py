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
    """A long step, used as ``with progress(...) as advance``. Steps may nest; the outermost is shown."""
    return _listener.get().progress(label, total)
