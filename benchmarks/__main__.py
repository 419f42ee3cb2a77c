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
from benchmarks.markdown import print_row
from benchmarks.process import run

_MOST_ROUNDS = 7
_SECONDS_OF_ROUNDS = 8
_LEAST_AGREEMENT = 0.9


class Timing(NamedTuple):
    process: float
    work: float | None  # Inside the process, after imports and opening.
    peak_bytes: int


class Side(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    times_its_work: bool = False


def _environment(folder: Path, earlier: Path | None = None) -> dict[str, str]:
    """For this checkout or, with a cache of its own, for an `earlier` one."""
    settings = {"EMBEXPLORE_MODEL": str(folder / "vectors.bin"), "PYTHONPATH": str(Path(__file__).parents[1])}
    if earlier:
        settings |= {"PYTHONPATH": str(earlier), "EMBEXPLORE_CACHE": str(folder.parent / "earlier-cache")}
    # faiss ships an old OpenBLAS that falls back to slow kernels on new processors. Give it NumPy's choice.
    kernel = next((info["architecture"] for info in threadpool_info() if info.get("architecture")), None)
    return os.environ | settings | ({"OPENBLAS_CORETYPE": kernel} if kernel else {})


def _sides(name: str, case: Case, folder: Path, dims: int, earlier: Path | None) -> dict[str, Side]:
    sides, environment = {}, _environment(folder)
    if case.command:
        line = case.command.format(*job.queries(folder), widths=",".join(map(str, job.nine_widths(dims))))
        command = [sys.executable, "-m", "embexplore", *line.split(), "--format", "json"]
        sides["command"] = Side(command, environment)
        if earlier and not case.is_new:
            sides["earlier"] = Side(command, _environment(folder, earlier))
    if hasattr(library, name):
        sides["library"] = Side(
            [sys.executable, "-m", "benchmarks.library", name, str(folder)], environment, True
        )
    if case.peer:
        sides["peer"] = Side([sys.executable, "-m", "benchmarks.peers", name, str(folder)], environment, True)
    return sides


def _time_once(side: Side, case: Case, folder: Path) -> tuple[Timing, Answer]:
    output = folder / "output.json"
    for stale in folder.glob("written.*"):
        stale.unlink()
    with tempfile.TemporaryDirectory(dir=folder) as empty_cache:
        environment = side.environment | ({"EMBEXPLORE_CACHE": empty_cache} if case.cold else {})
        seconds, peak, errors = run(side.command, environment, output)
    work = float(errors.split()[-1]) if side.times_its_work else None
    return Timing(seconds, work, peak), case.answer(output) if case.answer else []


def _read_through(path: Path) -> None:
    """So that the side that goes first does not pay for the disk on behalf of the others."""
    with path.open("rb") as file:
        while file.read(2**24):
            pass


def _time_case(
    name: str, case: Case, folder: Path, sides: dict[str, Side]
) -> tuple[dict[str, Timing], float | None]:
    """The sides take turns, so that all meet the same noise. Gives medians, and the least agreement."""
    if case.cold:
        _read_through(folder / ("vectors.txt" if name == "open_text" else "vectors.bin"))
    rounds: dict[str, list[Timing]] = {side: [] for side in sides}
    answers = {}
    for _ in range(_MOST_ROUNDS):
        for title, side in sides.items():
            timing, answers[title] = _time_once(side, case, folder)
            rounds[title].append(timing)
        if sum(timing.process for timings in rounds.values() for timing in timings) > _SECONDS_OF_ROUNDS:
            break
    medians = {
        side: Timing(
            *(None if None in column else statistics.median(column) for column in zip(*timings, strict=True))
        )
        for side, timings in rounds.items()
    }
    answers.pop("earlier", None)
    theirs = answers.pop("peer", None)
    return medians, None if theirs is None else min(agreement(ours, theirs) for ours in answers.values())


def _contest(ours: float | None, theirs: float | None) -> list[str]:
    if ours is None:
        return ["", ""]
    if theirs is None:
        return [f"{ours:.3g}", ""]
    return [f"{ours:.3g} / {theirs:.3g}", f"**{theirs / ours:.1f}×**"]


def _row(case: Case, timings: dict[str, Timing], agreed: float | None) -> list[str]:
    command, inside, peer, earlier = (timings.get(side) for side in ("command", "library", "peer", "earlier"))
    memory = " / ".join(f"{one.peak_bytes / 1e6:,.0f}" for one in (command or inside, peer) if one)
    return [
        case.title,
        case.peer or "none",
        *_contest(command and command.process, peer and peer.process),
        *_contest(inside and inside.work, peer and peer.work),
        memory,
        "" if agreed is None else f"{agreed:.1%}",
        f"{earlier.process / command.process:.2f}×" if earlier and command else "",
    ]


def _warm_up(folder: Path, environment: dict[str, str]) -> None:
    """Fill the cache with the models, the fits and the lengths, as a user's first runs would."""
    word = job.queries(folder)[0]
    lines = [f"compare {word} --method {method} --dims {job.DIMS}" for method in ("pca", "svd")]
    for line in (*lines, f"near --row 0 --limit {job.ALL_WORDS_LIMIT}", f"near {word} -m second.bin"):
        run([sys.executable, "-m", "embexplore", *line.split()], environment, folder / "output.json")


def _time_explorer(folder: Path, earlier: Path | None) -> None:
    model = str(folder / "vectors.bin")
    now = explorer.measure(model, _environment(folder))
    then = earlier and explorer.measure(model, _environment(folder, earlier))
    print()
    for new in ("word", "width"):
        took = now[f"{new}_median_ms"]
        gain = f" ({then[f'{new}_median_ms'] / took:.2f}×)" if then else ""
        print(f"The explorer's median answer for a new {new}: {took:.0f} ms{gain}.", flush=True)


def _benchmark(dataset: str, folder: Path, names: list[str], earlier: Path | None) -> list[str]:
    """Prints one table, and gives the cases whose answers differ."""
    os.chdir(folder)
    space = ee.load(folder / "vectors.bin")
    for checkout in {None, earlier}:
        _warm_up(folder, _environment(folder, checkout))

    print(f"\n### {dataset}: {len(space):,} × {space.dims:,}\n")
    headers = ["Work", "Peer", "Command, s", "Ratio", "Python, s", "Ratio", "Memory, MB", "Agree", "Gain"]
    print_row(headers)
    print_row(["---", "---", *["---:"] * (len(headers) - 2)])
    differing = []
    for name, case in CASES.items():
        if name in names and dataset not in case.skipped:
            timings, agreed = _time_case(name, case, folder, _sides(name, case, folder, space.dims, earlier))
            print_row(_row(case, timings, agreed))
            differing += [f"{dataset}: {name}"] if agreed is not None and agreed < _LEAST_AGREEMENT else []
    if "explorer" in names and dataset != "synthetic":
        _time_explorer(folder, earlier)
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
    parser.add_argument(
        "--earlier",
        type=lambda text: Path(text).absolute(),
        metavar="FOLDER",
        help="a checkout of an earlier version: also time its commands, and give the gain over them",
    )
    options = parser.parse_args()

    root = (options.keep or Path(tempfile.mkdtemp())).absolute()
    os.environ["EMBEXPLORE_CACHE"] = str(root / "cache")
    try:
        folders = {name: datasets.prepare(name, root, options.english) for name in options.data}
        differing = [
            case
            for name, folder in folders.items()
            for case in _benchmark(name, folder, options.work, options.earlier)
        ]
    finally:
        if options.keep is None:
            os.chdir(root.parent)
            shutil.rmtree(root, ignore_errors=True)
    if differing:
        raise SystemExit(f"The answers differ: {', '.join(differing)}")


if __name__ == "__main__":
    main()
