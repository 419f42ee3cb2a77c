"""Times the explorer over HTTP, and watches its memory while the slider is dragged.

Usage: python -m benchmarks.explorer MODEL
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

from benchmarks.server import server

Figures = dict[str, float | None]


def measure(
    model: str, environment: Mapping[str, str] = os.environ, *, words: int = 40, widths: int = 60
) -> Figures:
    """Milliseconds for `words` new words and `widths` new widths, and the server's resident megabytes."""
    with server(model, environment) as (pid, port), closing(HTTPConnection("127.0.0.1", port)) as connection:
        about = _ask(connection, "model")
        query, word_times = about["start"]["query"], []
        seen, choices = {query}, random.Random(0)
        answer = _ask(connection, "compare", query=query)
        # Like a user who keeps clicking, though on the least similar word shown, which leads further afield.
        for _ in range(words):
            shown = [entry for entry in answer["comparison"]["words"] if entry["word"] not in seen]
            if not shown:
                break
            word = min(shown, key=lambda entry: entry["original"]["cosine"] or 1.0)["word"]
            seen.add(word)
            answer = _timed(word_times, connection, query=word)

        unseen = [dims for dims in range(1, about["dims"] + 1) if dims != about["start"]["dims"]]
        width_times: list[float] = []
        memory = [_resident_megabytes(pid)]
        for dims in choices.sample(unseen, min(widths, len(unseen))):
            _timed(width_times, connection, query=query, dims=dims)
            memory.append(_resident_megabytes(pid))
    half = len(memory) // 2
    return {
        "word_median_ms": statistics.median(word_times),
        "word_slowest_ms": max(word_times),
        "width_median_ms": statistics.median(width_times),
        "width_slowest_ms": max(width_times),
        "vectors_mb": about["words"] * about["dims"] * 4 / 1e6,  # Mapped, and counted in the three below.
        "memory_before_drag_mb": memory[0] or None,
        "memory_peak_first_half_mb": max(memory[:half]) or None,
        "memory_peak_second_half_mb": max(memory[half:]) or None,
    }


def _ask(connection: HTTPConnection, path: str, **parameters: object) -> Any:
    connection.request("GET", f"/api/{path}?{urlencode(parameters)}")
    answer = json.load(connection.getresponse())
    if "error" in answer:
        raise SystemExit(answer["error"])
    return answer


def _timed(times: list[float], connection: HTTPConnection, **parameters: object) -> Any:
    started = time.perf_counter()
    answer = _ask(connection, "compare", **parameters)
    times.append(1000 * (time.perf_counter() - started))
    return answer


def _resident_megabytes(pid: int) -> float:
    """0 where the system has no ps to ask."""
    if os.name != "posix" or shutil.which("ps") is None:
        return 0.0
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--words", type=int, default=40, help="how many new words to time")
    parser.add_argument("--widths", type=int, default=60, help="how many new widths to time")
    for name, value in measure(**vars(parser.parse_args())).items():
        print(f"{name:28}{'n/a' if value is None else f'{value:.0f}':>6}")
