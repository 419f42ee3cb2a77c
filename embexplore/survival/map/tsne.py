"""t-SNE of given neighbour lists, by openTSNE.

It runs in a process of its own, which is this file as a script. openTSNE holds the interpreter's lock for most
of each step, so in a thread it would stall the explorer's other answers.
"""

import io
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import IO

import numpy as np
from numpy.typing import NDArray

_EARLY_STEPS, _LATE_STEPS = 250, 500  # openTSNE's defaults.
_STEPS_PER_REPORT = 5
_REPORT = b"."
_SEED = 0

REPORTS = (_EARLY_STEPS + _LATE_STEPS) // _STEPS_PER_REPORT


def embed(
    neighbors: NDArray[np.int64], distances: NDArray[np.float64], report: Callable[[], None]
) -> NDArray[np.float64]:
    """Positions (words, 2), from lists (words, depth). `report` is called `REPORTS` times, and stops it by raising."""
    command = [sys.executable, "-P", __file__]  # -P keeps this folder's modules from hiding others.
    with tempfile.TemporaryFile() as lists, tempfile.TemporaryFile() as errors:
        np.savez(lists, neighbors=neighbors, distances=distances)
        lists.seek(0)
        with subprocess.Popen(command, stdin=lists, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout is not None
            try:
                while process.stdout.read(1) == _REPORT:
                    report()
                result = process.stdout.read()
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            details = errors.read().decode(errors="replace")
            raise RuntimeError(f"openTSNE ended with status {process.returncode}.\n{details}")
    return np.frombuffer(result, np.float64).reshape(-1, 2)


def _main(source: IO[bytes], output: IO[bytes]) -> None:
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    def report(*_step: object) -> None:
        output.write(_REPORT)
        output.flush()  # If the explorer has gone, this fails, and so the work ends with it.

    lists = np.load(io.BytesIO(source.read()))
    index = PrecomputedNeighbors(lists["neighbors"], lists["distances"])
    tsne = TSNE(
        early_exaggeration_iter=_EARLY_STEPS,
        n_iter=_LATE_STEPS,
        initialization="spectral",
        callbacks=report,
        callbacks_every_iters=_STEPS_PER_REPORT,
        random_state=_SEED,
    )
    positions = tsne.fit(affinities=PerplexityBasedNN(knn_index=index, perplexity=index.k / 3))
    output.write(b"\n" + np.asarray(positions, np.float64).tobytes())


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the explorer, which then ends this process.
    _main(sys.stdin.buffer, sys.stdout.buffer)
