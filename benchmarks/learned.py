"""What the learned reduction keeps and costs, beside svd and umap-learn. It prints the tables of docs/learned.md.

    python -m benchmarks.learned times --english38 FOLDER
    python -m benchmarks.learned quality --english38 FOLDER --english35 FOLDER --portuguese FOLDER

The folders are those of spaCy's en_core_web_lg 3.8.0 and 3.5.0, and pt_core_news_md 3.8.0. A set whose folder is
not given is left out. Take the times first: `quality` leaves its fits in the cache.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import embexplore as ee
from benchmarks.markdown import print_table
from benchmarks.process import Run, run
from embexplore.reduction import METHODS, fit_options
from embexplore.search.hits import overlap
from embexplore.search.nearest import nearest
from embexplore.vectors.metrics import RIVALS

DIMS = 50
_QUERIES, _PAIRS, _REPEATS = 2000, 20_000, 3
_SEED = 1  # Not that of the sample on which a fit checks itself.
_HUMAN = ("WordSim-353", "SimLex-999", "Google analogies")
_TITLES = {
    "sample": "Bundled sample",
    "sample25": "Bundled sample, 25 dimensions",
    "gpt2": "GPT-2",
    "english38": "English 3.8",
    "english35": "English 3.5",
    "portuguese": "Portuguese",
    "bert": "BERT",
}
_SOURCES = {
    "sample": None,
    "sample25": None,
    "gpt2": "hf:openai-community/gpt2",
    "bert": "hf:google-bert/bert-base-uncased",
}
# For each set and measure: what the method must reach, and what it aims for.
_TARGETS = [
    ("sample", "k = 10", "90 / 88", "96 / 95"),
    ("sample25", "k = 10", "75 / 71", "88 / 85"),
    ("gpt2", "k = 10", "58 / 45", "75 / 70"),
    ("english38", "k = 10", "66 / 60", "80 / 78"),
    ("sample", "SimLex-999", "0.38", "0.40"),
    ("sample", "Google analogies", "0.68", "0.73"),
    ("sample", "Pair correlation", "0.74 by cosine", "0.88 by cosine"),
]
_LOAD = "import sys, embexplore as ee; space = ee.load(*sys.argv[1:])\n"
_FIT = _LOAD + "space.reduce({dims}, 'learned')"
_UMAP = f"""{_LOAD}
import os, time, numpy, umap
for _ in range(2):
    started = time.perf_counter()
    small = umap.UMAP(n_components={DIMS}, metric="cosine").fit_transform(space.vectors.copy())
print(time.perf_counter() - started)
numpy.save(os.environ["UMAP_RESULT"], small)
"""

Figures = dict[str, str]  # A measure's name, and its value as the tables show it.


def lists_of(space: ee.Space, k: int) -> np.ndarray:
    """The exact nearest words (metrics, queries, k) to a sample of the words."""
    queries = np.random.default_rng(_SEED).choice(len(space), min(_QUERIES, len(space)), replace=False)
    return np.array(
        [hits.ids for hits in nearest(space.rows, space.rows[queries], RIVALS, k, queries[:, None])]
    )


def kept(before: np.ndarray, after: np.ndarray, k: int) -> str:
    answered = before[0, :, 0] >= 0  # A zero vector has no neighbours by cosine.
    shares = overlap(before[:, answered, :k], after[:, answered, :k]).mean(axis=1)
    return " / ".join(f"{100 * share:.1f}" for share in shares)


def pair_keys(space: ee.Space) -> list[np.ndarray]:
    first, second = (
        space.rows[ids] for ids in np.random.default_rng(_SEED).integers(len(space), size=(2, _PAIRS))
    )
    return [np.nan_to_num(metric.keys(first, second)) for metric in RIVALS]


def sentence_lists(space: ee.Space) -> np.ndarray:
    """The nearest sentences to those of gensim's sample of news, each taken as the mean of its known words."""
    from gensim.test.utils import datapath

    text = Path(datapath("lee_background.cor")).read_text("utf-8").lower()
    sentences = [re.findall(r"[a-z]+", sentence) for sentence in dict.fromkeys(re.split(r"[.!?]\s+", text))]
    vectors = {word: space[word] for word in set().union(*sentences) if word in space}
    known = [[vectors[word] for word in sentence if word in vectors] for sentence in sentences]
    means = np.array([np.mean(words, axis=0) for words in known if len(words) >= 5])
    return lists_of(ee.Space([f"s{row}" for row in range(len(means))], means), 10)


def human_scores(space: ee.Space) -> Figures:
    rows = ee.evaluate(space).to_dict()["rows"]
    return {row["dataset"]: f"{row['score']:.3f}" for row in rows if row["metric"] == "cosine"}


def measure(space: ee.Space, dims: int, *, is_english: bool) -> dict[str, Figures]:
    """The figures of the original, of svd and of learned."""
    lists, keys = lists_of(space, 100), pair_keys(space)
    figures = {"original": {}, "svd": {}, "learned": {}}
    if is_english:
        figures["original"], sentences = human_scores(space), sentence_lists(space)
    for method in ("svd", "learned"):
        small, own = space.reduce(dims, method), figures[method]
        small_lists = lists_of(small, 100)
        own |= {f"k = {k}": kept(lists, small_lists, k) for k in (1, 10, 100)}
        correlations = [spearmanr(*pair).statistic for pair in zip(keys, pair_keys(small), strict=True)]
        own["Pair correlation"] = " / ".join(f"{value:.3f}" for value in correlations)
        if is_english:
            own |= human_scores(small) | {"Averaged text": kept(sentences, sentence_lists(small), 10)}
    return figures


def quality(sources: dict[str, str | None]) -> None:
    results = {}
    for name, source in sources.items():
        dims = 25 if name == "sample25" else DIMS
        results[name] = measure(ee.load(source), dims, is_english=name != "portuguese")

    targets = [
        [f"{_TITLES[name]}: {what}", results[name]["svd"][what], results[name]["learned"][what], must, aim]
        for name, what, must, aim in _TARGETS
        if name in results
    ]
    print_table(["", "svd", "learned", "Must", "Aim"], targets)
    for measures in (["k = 1", "k = 10", "k = 100", "Pair correlation"], [*_HUMAN, "Averaged text"]):
        rows = [
            [_TITLES[name], method, *(own.get(what, "") for what in measures)]
            for name, figures in results.items()
            for method, own in figures.items()
            if measures[0] in own
        ]
        print_table(["Vectors", "Method", *measures], rows)


def timed(script: str, source: str | None, folder: Path, **variables: str) -> Run:
    """One new process, start to end. The model is converted first, and compiled code is kept in `folder`."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")} | variables
    arguments = [source] if source else []
    subprocess.run([sys.executable, "-c", _LOAD, *arguments], env=environment, check=True)
    return run([sys.executable, "-c", script, *arguments], environment, folder / "output")


def times(english: str | None, root: Path) -> None:
    def folder(name: str) -> Path:
        (root / name).mkdir(exist_ok=True)
        return root / name

    def sample_fit(compiled: int, cache: int, dims: int = DIMS) -> Run:
        script = _FIT.format(dims=dims)
        return timed(script, None, folder(f"fit{compiled}"), EMBEXPLORE_CACHE=str(root / f"cache{cache}"))

    first = statistics.median_low(sample_fit(repeat, repeat) for repeat in range(_REPEATS))
    runs = {
        "learned, bundled sample: the first fit ever": first,
        "learned, bundled sample: its loops already compiled": sample_fit(0, _REPEATS),
        "learned, bundled sample: a second width, 25": sample_fit(0, 0, 25),
        "learned, bundled sample: from the cache": sample_fit(0, 0),
    }
    umap = timed(_UMAP, None, folder("umap"), UMAP_RESULT=str(root / "umap.npy"))
    # Its second fit in one process is the only one that compiles nothing, and is timed from within.
    again = float((root / "umap" / "output").read_text())
    runs["umap-learn, bundled sample: the first fit ever"] = umap._replace(seconds=umap.seconds - again)
    runs["umap-learn, bundled sample: a second fit in the same process"] = umap._replace(seconds=again)
    if english:
        rows = ee.load(english).rows
        if METHODS["learned"].is_ready(rows, fit_options(rows, DIMS)):
            raise SystemExit("That fit is cached already: set EMBEXPLORE_CACHE to an empty folder.")
        runs["learned, English 3.8: the first fit ever"] = large = timed(
            _FIT.format(dims=DIMS), english, folder("english")
        )
    table = [[name, f"{one.seconds:.1f}", f"{one.peak_bytes / 1e6:.0f}"] for name, one in runs.items()]
    print_table(["Fit", "Seconds", "Peak MB"], table)

    sample = ee.load()
    laid_out = ee.Space(sample.words, np.load(root / "umap.npy"))
    print(f"umap-learn keeps {kept(lists_of(sample, 10), lists_of(laid_out, 10), 10)} of the 10 nearest.\n")
    lead = (umap.seconds - again) / first.seconds
    ratios = [["Speed of a whole first fit, against umap-learn", f"{lead:.1f}×", "2×", "5×"]]
    if english:
        ratios.append(
            ["Time for English 3.8 over the sample", f"{large.seconds / first.seconds:.1f}×", "40×", "15×"]
        )
    print_table(["", "learned", "Must", "Aim"], ratios)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["quality", "times"])
    parser.add_argument("--sets", nargs="+", choices=list(_TITLES), default=list(_TITLES), help="for quality")
    for name in [name for name in _TITLES if name not in _SOURCES]:
        parser.add_argument(f"--{name}", metavar="FOLDER")
    arguments = parser.parse_args()
    sources = _SOURCES | {
        name: folder for name, folder in vars(arguments).items() if name in _TITLES and folder
    }
    if arguments.part == "quality":
        quality({name: sources[name] for name in arguments.sets if name in sources})
        return
    with tempfile.TemporaryDirectory() as root:
        times(arguments.english38, Path(root))


if __name__ == "__main__":
    main()
