"""What both sides of a benchmark share: the work's parameters, and how a job reports.

A job gets a data set's folder, does its imports and its opening, and returns the work. The work is timed on its
own, for the comparison inside Python. Its records go to standard output, in the shape of ``--format json``.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Records = Iterable[dict[str, Any]]
Work = Callable[[], Records]

K = 10
DIMS = 50
WRITTEN_DIMS = 150
SECOND_DIMS = 100
ALL_WORDS_LIMIT = 100_000
REPEATS = 1000
METRICS = ("cosine", "euclidean")


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")[:-1]


def queries(folder: Path) -> list[str]:
    return lines(folder / "queries.txt")


def nine_widths(width: int) -> list[int]:
    return [2, 5, 10, 25, 50, 100, width // 2, 2 * width // 3, width]


def run_job(jobs: dict[str, Any]) -> None:
    name, folder = sys.argv[1:]
    work = jobs[name](Path(folder))
    started = time.perf_counter()
    records = work()
    seconds = time.perf_counter() - started
    sys.stdout.writelines(json.dumps(record) + "\n" for record in records)
    print(seconds, file=sys.stderr)
