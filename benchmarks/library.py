"""Each job through embexplore's Python interface."""

from importlib import import_module
from pathlib import Path

import embexplore as ee
from benchmarks import job
from benchmarks.job import METRICS, Records, Work
from embexplore.display.result import Result

# embexplore imports these on first use. Like the peers' imports, they count only in the time of the command.
_LATE_IMPORTS = [
    "concurrent.futures.thread",
    "embexplore.analysis.compare",
    "embexplore.analysis.info",
    "embexplore.analysis.near",
    "embexplore.analysis.odd",
    "embexplore.analysis.pair",
    "embexplore.loading.cache.staging",
    "embexplore.loading.convert",
    "embexplore.space",
    "embexplore.survival.evaluate",
    "embexplore.survival.study",
    "embexplore.writing",
    "numkong",
    "threadpoolctl",
]


def _space(folder: Path, limit: int | None = None) -> ee.Space:
    return ee.load(folder / "vectors.bin", limit=limit)


def _records(*results: Result) -> Records:
    return (result.to_dict() for result in results)


def near(folder: Path) -> Work:
    space, word = _space(folder), job.queries(folder)[0]
    return lambda: _records(space.near(word))


def repeated(folder: Path) -> Work:
    space, words = _space(folder), job.queries(folder)[: job.REPEATS]
    return lambda: _records(*map(space.near, words))


def compare(folder: Path) -> Work:
    space, word = _space(folder), job.queries(folder)[0]
    return lambda: _records(ee.compare(space, space.reduce(job.DIMS, "pca"), word))


def pair(folder: Path) -> Work:
    space, words = _space(folder), job.queries(folder)[:2]
    return lambda: _records(ee.pair(space, *words))


def odd(folder: Path) -> Work:
    space, words = _space(folder), job.queries(folder)[:5]
    return lambda: _records(ee.odd(space, words))


def batch(folder: Path) -> Work:
    space, words = _space(folder), job.queries(folder)
    return lambda: _records(*space.near_many(words, metric=METRICS))


def all_words(folder: Path) -> Work:
    space = _space(folder, job.ALL_WORDS_LIMIT)
    return lambda: _records(*space.near_many(metric=METRICS))


def study(folder: Path) -> Work:
    space, words = _space(folder), job.queries(folder)
    return lambda: _records(ee.study(space, method="svd", dims=job.nine_widths(space.dims), queries=words))


def against(folder: Path) -> Work:
    space, second, words = _space(folder), ee.load(folder / "second.bin"), job.queries(folder)
    return lambda: _records(ee.study(space, second, queries=words))


def analogies(folder: Path) -> Work:
    space = _space(folder)
    return lambda: _records(ee.evaluate(space, analogies=folder / "analogies.txt"))


def open_text(folder: Path) -> Work:
    return lambda: _records(ee.load(folder / "vectors.txt").info())


def open_binary(folder: Path) -> Work:
    return lambda: _records(ee.load(folder / "vectors.bin").info())


def write_text(folder: Path) -> Work:
    space = _space(folder)
    return lambda: space.save(folder / "written.txt") and []


def reduce(folder: Path) -> Work:
    space = _space(folder)
    return lambda: space.reduce(job.WRITTEN_DIMS, "pca").save(folder / "written.bin") and []


if __name__ == "__main__":
    for module in _LATE_IMPORTS:
        import_module(module)
    job.run_job(globals())
