"""Lets a block tidy up, or finish, before a signal ends the process.

Handlers are set only while the block runs. At other times SIGTERM keeps ending the process at once, where
a handler would have to wait for a long NumPy call to return.
"""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind the block, as Ctrl-C does, and then end the process as they would have.

    A signal that the program handles or ignores itself, as under ``nohup``, is left alone.
    """
    unhandled = [number for number in _ENDING if signal.getsignal(number) == signal.SIG_DFL]
    with _caught(unhandled, interrupt=True):
        yield


@contextmanager
def signals_postponed() -> Iterator[None]:
    """Ctrl-C, SIGTERM and SIGHUP wait for the end of a short block that must not stop halfway."""
    # None stands for a handler from outside Python, which could not be put back.
    numbers = [number for number in (signal.SIGINT, *_ENDING) if signal.getsignal(number) is not None]
    with _caught(numbers, interrupt=False):
        yield


@contextmanager
def _caught(numbers: Sequence[int], *, interrupt: bool) -> Iterator[None]:
    """Catch these signals during the block, and raise them again after it."""
    caught: list[int] = []

    def catch(number: int, _frame: FrameType | None) -> None:
        caught.append(number)
        if interrupt and len(caught) == 1:  # A second signal must not cut the tidying short.
            raise SystemExit(128 + number)

    try:
        with _handled(numbers, catch):
            yield
    finally:
        for number in caught:
            signal.raise_signal(number)


@contextmanager
def _handled(numbers: Sequence[int], handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # No other may set a handler.
            for number in numbers:
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
