"""packed against faiss's quantisers and the limit, as Markdown: ``python -m benchmarks.codes --help``."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

import embexplore as ee
from benchmarks.held_out import NAMES, HeldOut, held_out, kept, nearest, unit
from benchmarks.markdown import print_row
from embexplore._support.parallel import in_parallel, spans
from embexplore.codecs import codec_named
from embexplore.codecs.rounded import RoundedRows

_PEERS = ("PQ", "OPQ", "RaBitQ")
_BITS = (1, 2, 4)


def _sizes(data: HeldOut) -> list[int]:
    return [bits * ((data.rows.shape[1] + 7) // 8) for bits in _BITS]


def _space(rows: np.ndarray) -> ee.Space:
    return ee.Space([str(row) for row in range(len(rows))], rows)


def _rounded(space: ee.Space, dtype: str, size: int | None = None) -> RoundedRows:
    return RoundedRows(space.rows, codec_named(dtype), size)


def _run_peer(folder: Path, name: str, peer: str, size: int) -> str:
    """faiss ships an old OpenBLAS that falls back to slow kernels on new processors. Give it NumPy's choice."""
    kernel = next((info["architecture"] for info in threadpool_info() if info.get("architecture")), None)
    environment = os.environ | ({"OPENBLAS_CORETYPE": kernel} if kernel else {})
    command = [sys.executable, "-m", "benchmarks.code_peers", str(folder / f"{name}.npz"), peer, str(size)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def _peer_kept(folder: Path, name: str, peer: str, size: int) -> float:
    """The peers are slow, so each runs once."""
    path = folder / "peers" / f"{name}-{peer}-{size}.json"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(_run_peer(folder, name, peer, size))
    return json.loads(path.read_text())["kept"]


def _ideal(rows: np.ndarray, size: int, power: float, seed: int) -> np.ndarray:
    """The rows with the noise that an ideal code would leave, if they were Gaussian with this spectrum.

    That is reverse water-filling, with each axis's error weighted by its variance to `power`.
    """
    mean = rows.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(rows.T))
    variances = variances.clip(1e-30)
    wants = (1 + power) * np.log2(variances) / 2
    levels = np.linspace(wants.max(), np.median(wants) - 10, 4000)
    level = np.interp(8 * size, (wants - levels[:, None]).clip(0).sum(axis=1), levels)
    share = 1 - 4.0 ** -(wants - level).clip(0)
    noise = np.random.default_rng(seed).normal(size=rows.shape) * np.sqrt(variances * share * (1 - share))
    return mean + ((rows - mean) @ axes * share + noise) @ axes.T


def _limit(data: HeldOut, truth: np.ndarray, size: int) -> float:
    rows = unit(data.rows)
    return max(
        np.mean([kept(truth, nearest(_ideal(rows, size, power, seed), data.queries)) for seed in range(2)])
        for power in (0, 0.5)
    )


def _against_peers(folder: Path, name: str, data: HeldOut) -> Iterable[list[str]]:
    truth, space = nearest(data.rows, data.queries), _space(unit(data.rows))
    for size in _sizes(data):
        peers = [_peer_kept(folder, name, peer, size) for peer in _PEERS]
        ours = kept(truth, nearest(_rounded(space, "packed", size).matrix(), data.queries))
        limit = _limit(data, truth, size)
        way = f"{(ours - max(peers)) / (limit - max(peers)):.0%}" if limit > max(peers) else "n/a"
        yield [str(size), *(f"{100 * share:.1f}" for share in (*peers, ours, limit)), way]


def _with_lengths(_folder: Path, _name: str, data: HeldOut) -> Iterable[list[str]]:
    truths = {metric: nearest(data.rows, data.queries, metric) for metric in ("cosine", "euclidean")}
    space = _space(data.rows)
    for dtype, size in [("binary", None), *(("packed", size) for size in _sizes(data)), ("int8", None)]:
        rows = _rounded(space, dtype, size)
        matrix = rows.matrix()
        shares = (kept(truth, nearest(matrix, data.queries, metric)) for metric, truth in truths.items())
        sizes = [str(rows.codec.bytes_per_word), f"{rows.codec.table_bytes / 1000:.0f}"]
        yield [dtype, *sizes, *(f"{100 * share:.1f}" for share in shares)]


def _times(folder: Path, name: str, data: HeldOut) -> Iterable[list[str]]:
    """Neither side's imports count, nor does numba's loading of its compiled code."""
    _rounded(_space(data.rows[:10]), "packed").matrix()
    for size in _sizes(data):
        seconds = []
        for _ in range(3):
            space = _space(unit(data.rows))
            start = time.perf_counter()
            rows = _rounded(space, "packed", size)
            list(in_parallel(rows.codes, spans(rows.count, rows.block_size)))
            seconds.append(time.perf_counter() - start)
        ours = float(np.median(seconds))
        pq, opq = (json.loads(_run_peer(folder, name, peer, size))["seconds"] for peer in ("PQ", "OPQ"))
        yield [str(size), f"{pq:.1f}", f"{opq:.1f}", f"{ours:.2f}", f"{opq / ours:.0f}×"]


_TABLES = {
    "peers": (_against_peers, ["Bytes", *_PEERS, "packed", "Limit", "Way to the limit"]),
    "lengths": (_with_lengths, ["dtype", "Bytes", "Tables, kB", "Cosine", "Euclidean"]),
    "times": (_times, ["Bytes", "PQ, s", "OPQ, s", "packed, s", "Against OPQ"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the data sets and the peers' results are kept")
    parser.add_argument("--sets", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--tables", nargs="+", choices=_TABLES, default=list(_TABLES))
    parser.add_argument("--english", help="the folder of spaCy's en_core_web_lg 3.5.0")
    parser.add_argument("--portuguese", help="the folder of spaCy's pt_core_news_md 3.8.0")
    options = parser.parse_args()
    for measure, headers in map(_TABLES.get, options.tables):
        print(f"\n| Set | {' | '.join(headers)} |\n|---|{'---|' * len(headers)}")
        for name in options.sets:
            data = held_out(name, options.folder, vars(options).get(name))
            for cells in measure(options.folder, name, data):
                print_row([name, *cells])


if __name__ == "__main__":
    main()
