"""How packed's time and memory grow, as Markdown: ``python -m benchmarks.code_growth WORDS…``."""

import os
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import embexplore as ee
from benchmarks.markdown import print_row
from embexplore.writing import save

_BYTES = 40


def _synthetic(count: int) -> ee.Space:
    """Noisy copies of the sample's rows, which keeps a realistic spectrum."""
    centres, rng = ee.load().vectors, np.random.default_rng(0)
    matrix = rng.random((count, centres.shape[1]), dtype=np.float32)
    for block in np.array_split(matrix, 100):
        block += centres[rng.integers(len(centres), size=len(block))] - 0.5
    return ee.Space([f"w{row}" for row in range(count)], matrix)


def _measure(count: int, folder: Path) -> list[str]:
    space = _synthetic(count)
    tracemalloc.start()
    start = time.perf_counter()
    (path,) = save(space, folder / f"{count}.npz", dtype="packed", bytes_per_word=_BYTES)
    writing, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    ee.load(path)
    opening = time.perf_counter() - start
    return [
        f"{count:,}",
        f"{writing:.1f}",
        f"{peak / 1e6:.0f}",
        f"{opening:.1f}",
        f"{path.stat().st_size / 1e6:.0f}",
    ]


def main() -> None:
    print(
        "| Words | Fit and write, s | Memory for that, MB | First open, s | File, MB |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EMBEXPLORE_CACHE"] = str(Path(folder, "cache"))
        _measure(1000, Path(folder))  # Loads numba.
        for count in map(int, sys.argv[1:]):
            print_row(_measure(count, Path(folder)))


if __name__ == "__main__":
    main()
