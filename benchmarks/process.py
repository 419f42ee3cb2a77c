"""Runs one process, and measures its time and memory."""

import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_POLL_SECONDS = 0.02


class Run(NamedTuple):
    seconds: float
    peak_bytes: int  # Resident memory, less mapped files where the system tells them apart.
    errors: str


def run(command: Sequence[str], environment: Mapping[str, str], output: Path) -> Run:
    peak, finished = 0, threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            while not finished.wait(_POLL_SECONDS):
                memory = process.memory_info()
                peak = max(peak, memory.rss - getattr(memory, "shared", 0))

    with output.open("wb") as stdout:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, env=environment) as child:
            watcher = threading.Thread(target=watch, args=[child.pid])
            watcher.start()
            errors = child.communicate()[1].decode(errors="replace")
            seconds = time.perf_counter() - started
    finished.set()
    watcher.join()
    if child.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{errors}")
    return Run(seconds, peak, errors)
