"""Makes something in the cache so that it appears whole or not at all, and only once."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from embexplore._support.signals import unwinding_on_signals
from embexplore.feedback import progress
from embexplore.loading.cache import layout


@contextmanager
def staging(folder: Path, key: str, name: str) -> Iterator[Path]:
    """An unused path, to fill and then rename. One process at a time gets past here with this `key`.

    The system frees the lock when a process dies, which is how `sweep` knows what was abandoned.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    sweep(folder)
    partial = folder / f"{key}-{os.urandom(6).hex()}{layout.PARTIAL}"
    with unwinding_on_signals(), ExitStack() as stack:
        try:
            stack.enter_context(_locked(folder, key, timeout=0))
        except Timeout:
            with progress(f"Waiting for another process that is opening {name}", None):
                stack.enter_context(_locked(folder, key, timeout=-1))
        try:
            yield partial
        finally:
            with suppress(OSError):
                layout.remove(partial)


def sweep(folder: Path) -> None:
    """Remove what killed processes left half made."""
    for partial in layout.children(folder, layout.ENTRY_NAME + layout.PARTIAL):
        with suppress(OSError), _locked(folder, partial.name.partition("-")[0], timeout=0):
            layout.remove(partial)


@contextmanager
def _locked(folder: Path, key: str, *, timeout: float) -> Iterator[None]:
    path = folder / f"{key}.lock"
    with FileLock(path, timeout=timeout):
        try:
            yield
        finally:
            # At worst a waiter then repeats another's work: each has a partial path of its own.
            with suppress(OSError):
                path.unlink()
