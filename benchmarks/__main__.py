"""Time embexplore beside its peers, and print Markdown tables: python -m benchmarks --help"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_info

import embexplore as ee
from benchmarks import datasets, explorer, job, library
from benchmarks.cases import CASES, Answer, Case, agreement
from benchmarks.process import run

_MOST_ROUNDS = 7
_SECONDS_OF_ROUNDS = 15
_LEAST_AGREEMENT = 0.9


class Timing(NamedTuple):
    process: float
    work: float | None  # Inside the process, after imports and opening.
    peak_bytes: int


def _environment(folder: Path) -> dict[str, str]:
    """faiss ships an old OpenBLAS that falls back to slow kernels on new processors. Give it NumPy's choice."""
    kernel = next((info["architecture"] for info in threadpool_info() if info.get("architecture")), None)
    settings = {"EMBEXPLORE_MODEL": str(folder / "vectors.bin"), "PYTHONPATH": str(Path(__file__).parents[1])}
    return os.environ | settings | ({"OPENBLAS_CORETYPE": kernel} if kernel else {})


def _commands(name: str, case: Case, folder: Path, dims: int) -> dict[str, list[str]]:
    commands = {}
    if case.command:
        line = case.command.format(*job.queries(folder), widths=",".join(map(str, job.nine_widths(dims))))
        commands["command"] = [sys.executable, "-m", "embexplore", *line.split(), "--format", "json"]
    if hasattr(library, name):
        commands["library"] = [sys.executable, "-m", "benchmarks.library", name, str(folder)]
    if case.peer:
        commands["peer"] = [sys.executable, "-m", "benchmarks.peers", name, str(folder)]
    return commands


def _time_once(side: str, command: list[str], case: Case, folder: Path) -> tuple[Timing, Answer]:
    environment, output = _environment(folder), folder / "output.json"
    for stale in folder.glob("written.*"):
        stale.unlink()
    with tempfile.TemporaryDirectory(dir=folder) as empty_cache:
        seconds, peak, errors = run(
            command, environment | ({"EMBEXPLORE_CACHE": empty_cache} if case.cold else {}), output
        )
    work = None if side == "command" else float(errors.split()[-1])
    return Timing(seconds, work, peak), case.answer(output) if case.answer else []


def _read_through(path: Path) -> None:
    """So that the side that goes first does not pay for the disk on behalf of the others."""
    with path.open("rb") as file:
        while file.read(2**24):
            pass


def _time_case(name: str, case: Case, folder: Path, dims: int) -> tuple[dict[str, Timing], float | None]:
    """The sides take turns, so that all meet the same noise. Gives medians, and the least agreement."""
    commands = _commands(name, case, folder, dims)
    if case.cold:
        _read_through(folder / ("vectors.txt" if name == "open_text" else "vectors.bin"))
    rounds: dict[str, list[Timing]] = {side: [] for side in commands}
    answers = {}
    for _ in range(_MOST_ROUNDS):
        for side, command in commands.items():
            timing, answers[side] = _time_once(side, command, case, folder)
            rounds[side].append(timing)
        if sum(timing.process for timings in rounds.values() for timing in timings) > _SECONDS_OF_ROUNDS:
            break
    medians = {
        side: Timing(
            *(None if None in column else statistics.median(column) for column in zip(*timings, strict=True))
        )
        for side, timings in rounds.items()
    }
    theirs = answers.pop("peer", None)
    return medians, None if theirs is None else min(agreement(ours, theirs) for ours in answers.values())


def _contest(ours: float | None, theirs: float | None) -> list[str]:
    if ours is None:
        return ["", ""]
    if theirs is None:
        return [f"{ours:.3g}", ""]
    return [f"{ours:.3g} / {theirs:.3g}", f"**{theirs / ours:.1f}×**"]


def _row(case: Case, timings: dict[str, Timing], agreed: float | None) -> list[str]:
    command, inside, peer = (timings.get(side) for side in ("command", "library", "peer"))
    memory = " / ".join(f"{one.peak_bytes / 1e6:,.0f}" for one in (command or inside, peer) if one)
    return [
        case.title,
        case.peer or "none",
        *_contest(command and command.process, peer and peer.process),
        *_contest(inside and inside.work, peer and peer.work),
        memory,
        "" if agreed is None else f"{agreed:.1%}",
    ]


def _print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _benchmark(dataset: str, folder: Path, names: list[str]) -> list[str]:
    """Prints one table, and gives the cases whose answers differ."""
    os.chdir(folder)
    space = ee.load(folder / "vectors.bin")
    # Warm the cache with the fits and lengths, as a user's first run would.
    ee.load(folder / "vectors.bin", limit=job.ALL_WORDS_LIMIT)
    for method in ("pca", "svd"):
        ee.compare(space, space.reduce(job.DIMS, method), job.queries(folder)[0])

    print(f"\n### {dataset}: {len(space):,} × {space.dims}\n")
    headers = ["Work", "Peer", "Command, s", "Ratio", "Python, s", "Ratio", "Memory, MB", "Agree"]
    _print_row(headers)
    _print_row(["---", "---", *["---:"] * (len(headers) - 2)])
    differing = []
    for name, case in CASES.items():
        if name in names and dataset not in case.skipped:
            timings, agreed = _time_case(name, case, folder, space.dims)
            _print_row(_row(case, timings, agreed))
            differing += [f"{dataset}: {name}"] if agreed is not None and agreed < _LEAST_AGREEMENT else []
    if "explorer" in names and dataset != "synthetic":
        figures = explorer.measure(str(folder / "vectors.bin"))
        print(
            f"\nThe explorer's median answer: {figures['word_median_ms']:.0f} ms for a new word, "
            f"{figures['width_median_ms']:.0f} ms for a new width."
        )
    return differing


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time embexplore beside its peers."
    )
    parser.add_argument("--english", help="the folder of spaCy's en_core_web_lg 3.8.0")
    parser.add_argument("--data", nargs="+", choices=datasets.NAMES, default=datasets.NAMES)
    parser.add_argument("--work", nargs="+", choices=[*CASES, "explorer"], default=[*CASES, "explorer"])
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the prepared files here (20 GB in all)"
    )
    options = parser.parse_args()

    root = (options.keep or Path(tempfile.mkdtemp())).absolute()
    os.environ["EMBEXPLORE_CACHE"] = str(root / "cache")
    try:
        folders = {name: datasets.prepare(name, root, options.english) for name in options.data}
        differing = [
            case for name, folder in folders.items() for case in _benchmark(name, folder, options.work)
        ]
    finally:
        if options.keep is None:
            os.chdir(root.parent)
            shutil.rmtree(root, ignore_errors=True)
    if differing:
        raise SystemExit(f"The answers differ: {', '.join(differing)}")


if __name__ == "__main__":
    main()
