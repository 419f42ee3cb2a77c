"""faiss's quantisers, one to a process: ``python -m benchmarks.code_peers SET.npz PEER BYTES`` prints JSON."""

import json
import sys
import time

import faiss
import numpy as np

from benchmarks.held_out import K, kept, nearest, unit


def measure(rows: np.ndarray, queries: np.ndarray, peer: str, size: int) -> dict[str, float]:
    """`size` is 1, 2 or 4 bits for each dimension, once the width is made up to a multiple of 8."""
    padding = ((0, 0), (0, -rows.shape[1] % 8))
    rows, queries = np.pad(unit(rows), padding), np.pad(unit(queries), padding)
    bits = 8 * size // rows.shape[1]
    # "np" leaves out polysemous training, which is slow and does nothing for this search.
    recipe = {"PQ": f"PQ{size}np", "OPQ": f"OPQ{size},PQ{size}np", "RaBitQ": f"RR,RaBitQ{bits}"}[peer]
    faiss.cvar.distance_compute_blas_threshold = 0  # Or it trains ten times slower on narrow parts.
    index = faiss.index_factory(rows.shape[1], recipe)
    if peer == "RaBitQ":
        faiss.downcast_index(index.index).qb = 0  # Queries are not rounded.
    start, cpu_start = time.perf_counter(), time.process_time()
    index.train(rows)
    index.add(rows)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    # The peer gets the better of its own search, and exact cosines with its decoded rows.
    truth = nearest(rows, queries)
    found = index.search(queries, K)[1], nearest(index.reconstruct_n(0, len(rows)), queries)
    return {
        "kept": max(kept(truth, lists) for lists in found),
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "bytes": index.sa_code_size(),
    }


if __name__ == "__main__":
    path, peer, size = sys.argv[1:]
    with np.load(path) as saved:
        print(json.dumps(measure(saved["rows"], saved["queries"], peer, int(size))))
