"""Scores on human benchmarks: both metrics, in every space, always on the same items."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from embexplore._support.checks import whole_number
from embexplore._support.text import counted, listing, quote, visible
from embexplore.feedback import notice, progress
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.survival.evaluate.benchmarks import Benchmark, Paths, WordPairs, read_benchmarks
from embexplore.survival.evaluate.lineup import Lineup, line_up, neighbors_kept
from embexplore.survival.evaluate.matching import find_words
from embexplore.survival.evaluate.scores import Evaluation, ScoredSpace
from embexplore.survival.evaluate.scoring import AnalogyScorer, PairScorer, Scorer
from embexplore.survival.sampling import DEFAULT_SAMPLE, SampleSize

_TAGGED = re.compile(r"(.+)-[nvjar]")  # a part of speech, as in MEN's "sun-n"


def evaluate(
    space: BaseSpace,
    reduced: BaseSpace | Pairing | Mapping[str, Any] | None = None,
    *,
    dims: int | Sequence[int] | None = None,
    method: Any = None,
    rescale: str | None = None,
    metric: str | None = None,
    dtype: str | None = None,
    bytes: int | None = None,
    pairs: Paths = None,
    analogies: Paths = None,
    rating_column: str | None = None,
    k: int = 10,
    sample: SampleSize = DEFAULT_SAMPLE,
    queries: Iterable[str] | None = None,
    seed: int = 0,
) -> Evaluation:
    """Score `space` and its reductions under cosine and Euclidean distance, with 95% intervals.

    The reductions are each `method` (one or a list, of names or scikit-learn transformers) at each of `dims`.
    `reduced` is one space that takes their place, or a mapping from names of your own to further spaces and
    transformers. `dtype` rounds them as such a file would. Beside the scores stands the share of the `k` nearest
    that each keeps, over a `sample` of words or over the listed `queries`.

    `pairs` names one or more files of two words and a rating, and `analogies` files of four words a line.
    Without either, the benchmarks are WordSim-353, SimLex-999 and the Google analogies.
    `rating_column` chooses the column of ratings in `pairs`, by its heading or by its number from 1.
    """
    benchmarks = read_benchmarks(pairs, analogies, rating_column=rating_column)
    lineup = line_up(
        space,
        reduced,
        dims=dims,
        method=method,
        rescale=rescale,
        metric=metric,
        dtype=dtype,
        bytes=bytes,
        k=k,
        seed=seed,
    )
    return evaluate_on(benchmarks, lineup, k=k, sample=sample, queries=queries, seed=seed)


def evaluate_on(
    benchmarks: Sequence[Benchmark],
    lineup: Lineup,
    *,
    k: int,
    sample: SampleSize,
    queries: Iterable[str] | None,
    seed: int,
) -> Evaluation:
    benchmarks = [_without_tags(one, lineup.pairing) for one in benchmarks]
    words = (word for one in benchmarks for item in one.items for word in item)
    found = find_words(lineup.pairing, lineup.spaces, words)
    scorers = [
        PairScorer(one, found) if isinstance(one, WordPairs) else AnalogyScorer(one, found)
        for one in benchmarks
    ]
    _note_thin_coverage(scorers)

    slow_count = sum(isinstance(scorer, AnalogyScorer) for scorer in scorers)  # Pairs take no time.
    with progress("Evaluating", 1 + slow_count) as advance:
        kept = neighbors_kept(lineup, whole_number("k", k, 1), sample, queries, seed)
        advance(1)
        scored = []
        for scorer in scorers:
            scored.append(scorer.score_all(lineup.spaces))
            if isinstance(scorer, AnalogyScorer):
                advance(1)
    return Evaluation(*_described(lineup), scored, kept)


def _note_thin_coverage(scorers: Sequence[Scorer]) -> None:
    if thin := [scorer for scorer in scorers if 2 * scorer.direct.sum() < scorer.total]:
        apart = "" if all(scorer.direct.all() for scorer in thin) else ", aliases and subwords apart"
        notice(
            f"The vocabulary covers under half of {listing([scorer.name for scorer in thin])}{apart}, "
            "so those scores may mislead. "
            "Load more words, or give benchmarks in the model's language with --pairs and --analogies."
        )


def _described(lineup: Lineup) -> tuple[tuple[str, ...], list[ScoredSpace]]:
    """The lines that say what was scored, and each space with its label."""
    original = lineup.pairing.before
    spaces = [ScoredSpace(None, original.dims, "original", original.caveat)]
    spaces += [
        ScoredSpace(one.method, one.dims, one.method, other.caveat) for one, other in lineup.others.items()
    ]
    if not lineup.pairing.is_reduction:
        first, second = spaces
        return lineup.pairing.headings, [first._replace(label="first"), second._replace(label="second")]
    if len(lineup.others) == 1:
        (other,) = lineup.others.values()
        return pair_up(original, other).headings, spaces
    headings = [f"{counted(len(original), 'word')} ({original.name}; {original.title})"]
    if rescale := next((one.rescale for one in lineup.others if one.rescale), None):
        headings.append(f"Each method's vectors are then given {rescale} lengths")
    return tuple(headings), spaces


def _without_tags(benchmark: Benchmark, pairing: Pairing) -> Benchmark:
    """Take the part of speech off the words, where all have one and the model knows more of them without."""
    words = [word for item in benchmark.items for word in item]
    if not all(map(_TAGGED.fullmatch, words)):
        return benchmark
    known = sum(pairing.before.vocabulary.row_of(word) is not None for word in words)
    if known >= sum(pairing.before.vocabulary.row_of(word[:-2]) is not None for word in words):
        return benchmark
    notice(f"{visible(benchmark.name)}: Took the part of speech off each word, as in {quote(words[0])}.")
    return replace(benchmark, items=[tuple(word[:-2] for word in item) for item in benchmark.items])
