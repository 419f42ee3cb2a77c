"""Scores on human benchmarks: both metrics, before and after, always on the same items."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from embexplore._support.text import listing, quote, visible
from embexplore.feedback import notice, progress
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.survival.evaluate.benchmarks import Benchmark, Paths, WordPairs, read_benchmarks
from embexplore.survival.evaluate.matching import find_words
from embexplore.survival.evaluate.scores import Evaluation
from embexplore.survival.evaluate.scoring import AnalogyScorer, PairScorer
from embexplore.vectors.metrics import RIVALS

_TAGGED = re.compile(r"(.+)-[nvjar]")  # a part of speech, as in MEN's "sun-n"


def evaluate(
    space: BaseSpace,
    reduced: BaseSpace | Pairing | None = None,
    *,
    pairs: Paths = None,
    analogies: Paths = None,
    rating_column: str | None = None,
) -> Evaluation:
    """Score `space`, and `reduced` too, under cosine and Euclidean distance.

    `pairs` names one or more files of two words and a rating, and `analogies` files of four words a line.
    Without either, the benchmarks are WordSim-353, SimLex-999 and the Google analogies.
    `rating_column` chooses the column of ratings in `pairs`, by its heading or by its number from 1.
    """
    return evaluate_on(read_benchmarks(pairs, analogies, rating_column=rating_column), space, reduced)


def evaluate_on(
    benchmarks: Sequence[Benchmark], space: BaseSpace, reduced: BaseSpace | Pairing | None
) -> Evaluation:
    pairing = pair_up(space, space if reduced is None else reduced)
    spaces = {"original": pairing.before} | ({} if reduced is None else {"reduced": pairing.after})
    benchmarks = [_without_tags(one, pairing) for one in benchmarks]
    found = find_words(pairing, (word for one in benchmarks for item in one.items for word in item))
    scorers = [
        PairScorer(one, found) if isinstance(one, WordPairs) else AnalogyScorer(one, found)
        for one in benchmarks
    ]
    if thin := [scorer for scorer in scorers if 2 * scorer.direct.sum() < scorer.total]:
        apart = "" if all(scorer.direct.all() for scorer in thin) else ", aliases and subwords apart"
        notice(
            f"The vocabulary covers under half of {listing([scorer.name for scorer in thin])}{apart}, "
            "so those scores may mislead. "
            "Load more words, or give benchmarks in the model's language with --pairs and --analogies."
        )

    scores = []
    runs = list(product(scorers, spaces.items(), RIVALS))
    with progress("Evaluating", sum(isinstance(scorer, AnalogyScorer) for scorer, _, _ in runs)) as advance:
        for scorer, (role, one), metric in runs:
            scores.append(scorer.score(role, one, metric))
            if isinstance(scorer, AnalogyScorer):  # Pairs take no time.
                advance(1)
    headings = (f"{space.name} ({space.title})",) if reduced is None else pairing.headings
    caveats = {role: one.caveat for role, one in spaces.items() if one.caveat is not None}
    return Evaluation(tuple(scores), headings, caveats)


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
