"""Notices and the progress bar, on standard error."""

import sys
import time

from embexplore._support.text import columns_taken, visible
from embexplore.display.terminal import terminal_width
from embexplore.feedback import Meter

_QUIET_SECONDS = 0.3  # A step that ends sooner shows nothing.
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0
_BAR_CELLS = 20


class Console(Meter):
    """On a terminal, one bar that redraws and then vanishes. In a log, a line every few seconds."""

    def __init__(self) -> None:
        super().__init__()
        self._given: set[str] = set()
        self._started: float | None = None
        self._due = 0.0
        self._drawn = 0

    def notice(self, message: str) -> None:
        if message not in self._given:
            self._given.add(message)
            self._erase()
            sys.stderr.write(f"Note: {visible(message)}\n")

    def show(self, label: str, fraction: float | None) -> None:
        now = time.monotonic()
        if self._started is None:
            self._started = now
            self._due = now + (_QUIET_SECONDS if sys.stderr.isatty() else _LOG_SECONDS)
        if now < self._due:
            return
        elapsed = now - self._started
        status = f"{elapsed:.0f} s" if fraction is None else f"{fraction:4.0%}"
        if fraction and elapsed > 2:
            status += f", {elapsed * (1 - fraction) / fraction:.0f} s left"
        if sys.stderr.isatty():
            self._draw(visible(label), fraction, status)
            self._due = now + _REDRAW_SECONDS
        else:
            sys.stderr.write(f"{visible(label)}: {status.strip()}\n")
            self._due = now + _LOG_SECONDS

    def hide(self) -> None:
        self._started = None
        self._erase()

    def _draw(self, label: str, fraction: float | None, status: str) -> None:
        if fraction is not None:
            filled = round(fraction * _BAR_CELLS)
            status = f"{'█' * filled}{'░' * (_BAR_CELLS - filled)} {status}"
        # A line that wraps cannot be redrawn.
        line = f"{label[: max(0, terminal_width(sys.stderr) - len(status) - 2)]} {status}"
        sys.stderr.write(f"\r{line}{' ' * (self._drawn - columns_taken(line))}\r")
        sys.stderr.flush()
        self._drawn = columns_taken(line)

    def _erase(self) -> None:
        if self._drawn:
            sys.stderr.write(f"\r{' ' * self._drawn}\r")
            sys.stderr.flush()
            self._drawn = 0
