"""Spreads NumPy work over the cores, one single-threaded BLAS call on each."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# More threads than this queue for the interpreter lock, and each holds buffers of its own.
_MOST_WORKERS = 8
_WORKER_NAME = "embexplore-worker"


@cache
def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def spans(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover ``range(count)``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


class _BlasLimit:
    """BLAS's thread count is process-wide, so overlapping users share one limit and the last restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._controller: Any = None
        self._limiter: Any = None

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if self._controller is None:
                from threadpoolctl import ThreadpoolController

                self._controller = ThreadpoolController()
            if not self._users:
                self._limiter = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limiter.restore_original_limits()


_blas_limit = _BlasLimit()


def in_parallel(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """``map(work, items)`` on several threads. It runs only a little ahead, so memory stays bounded."""
    nested = threading.current_thread().name.startswith(_WORKER_NAME)
    if nested or (isinstance(items, Sequence) and len(items) < 2):
        yield from map(work, items)
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Outcome]] = deque()
    with _blas_limit.held(), ThreadPoolExecutor(worker_count(), _WORKER_NAME) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * worker_count():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
