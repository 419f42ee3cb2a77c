"""The words whose neighbours differ most between two spaces."""

import numpy as np

from embexplore._support.arrays import Ids, Mask
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.feedback import notice
from embexplore.queries.pairing import Pairing
from embexplore.search.hits import NO_ROW
from embexplore.spaces.base import BaseSpace
from embexplore.survival.examples.changes import CHANGED, Change, ChangedExamples
from embexplore.survival.examples.example import (
    furthest,
    may_show,
    second_title,
    shares_as_extreme,
    shares_of,
)
from embexplore.survival.examples.gaps import Gaps, measure_gaps
from embexplore.survival.examples.shared_rows import borrowers, merged_cases
from embexplore.survival.sampling import Sample, fewest_words
from embexplore.vectors.metrics import Metric
from embexplore.vectors.vocabulary import Vocabulary

_FEWEST_COMMON, _MOST_COMMON = 1000, 5000
_MANY_WORDS = 100_000  # From here on, to measure them all takes minutes.


def changed_examples(pairing: Pairing, drawn: Sample, metric: Metric, count: int, k: int) -> ChangedExamples:
    # A borrower's vector is another word's, so it would mislead as a neighbour too.
    borrowed = borrowers(pairing)
    shared_ids = np.delete(np.arange(len(pairing.before)), list(borrowed))
    if len(shared_ids) < fewest_words(k):
        raise OptionError(
            f"Only {counted(len(shared_ids), 'word')} have rows of their own in both models, which is too few "
            f"to measure lists of {k:,}: load at least {fewest_words(k):,} such words."
        )
    first, second = _on_rows(pairing, shared_ids)
    ids = np.flatnonzero(np.isin(shared_ids, drawn.queries.ids))
    ids = _with_angles(second, ids) if metric.needs_direction else ids
    if len(ids) >= _MANY_WORDS:
        notice(
            f"Ranking {len(ids):,} words takes minutes. To rank only the first N, load them with --limit N."
        )

    measured = measure_gaps(first, second, ids, metric, k)
    merged = merged_cases(pairing, shared_ids, measured, metric)
    ranked = measured.without(list(merged))
    rows, changes = shared_ids[ranked.ids], ranked.changes
    eligible = may_show(pairing.before, drawn)[rows] & (changes > 0)
    is_common = _common(pairing, shared_ids)[ranked.ids] & (drawn.kind != "listed")
    overall, common = furthest(changes, eligible, count), furthest(changes, eligible & is_common, count)
    shown = _described(first, second, ranked, np.concatenate([overall, common]))

    most_changed_first = np.argsort(-measured.changes, kind="stable").tolist()
    set_apart = [merged[place] for place in most_changed_first if place in merged]
    set_apart += [borrowed[row] for row in np.intersect1d(list(borrowed), drawn.queries.ids).tolist()]
    return ChangedExamples(
        by=CHANGED,
        k=k,
        after=second_title(pairing),
        measured=len(rows),
        examples=shown[: len(overall)],
        caveat=pairing.after.caveat,
        metric=metric.name,
        headings=pairing.headings,
        median_change=float(np.median(changes)) if len(changes) else None,
        common_words=int(is_common.sum()),
        common_examples=shown[len(overall) :],
        set_apart=set_apart,
    )


def _on_rows(pairing: Pairing, ids: Ids) -> tuple[BaseSpace, BaseSpace]:
    if len(ids) == len(pairing.before):
        return pairing.before, pairing.after
    vocabulary = Vocabulary.of(pairing.before.vocabulary.take(ids))
    return (
        pairing.before.subset(ids, vocabulary, keep_subwords=False),
        pairing.after.subset(ids, vocabulary, keep_subwords=False),
    )


def _with_angles(space: BaseSpace, ids: Ids) -> Ids:
    has_angle = space.rows.lengths[ids] > 0
    if zeros := np.count_nonzero(~has_angle):
        notice(f"No angle in the second space, so left out: {counted(int(zeros), 'zero vector')}.")
    return ids[has_angle]


def _common(pairing: Pairing, shared_ids: Ids) -> Mask:
    """The words that come earliest in both files, where those are a small part of all. Punctuation is no word."""
    is_common = np.zeros(len(shared_ids), np.bool_)
    count = min(len(shared_ids) // 4, _MOST_COMMON)
    if count < _FEWEST_COMMON:
        return is_common
    positions = shared_ids if pairing.given_ids is None else np.maximum(*pairing.given_ids)[shared_ids]
    earliest = np.argsort(positions, kind="stable")[:count]
    vocabulary = pairing.before.vocabulary
    words = [vocabulary.word_of(key) or "" for key in vocabulary.take(shared_ids[earliest])]
    is_common[earliest] = [any(map(str.isalpha, word)) for word in words]
    return is_common


def _described(first: BaseSpace, second: BaseSpace, ranked: Gaps, places: Ids) -> list[Change]:
    if not len(places):
        return []
    changes = ranked.changes
    agreement, cosine, euclidean = shares_of(
        first, second, ranked.ids[places], ranked.lists.shape[2]
    ).tolist()
    as_extreme = shares_as_extreme(changes, places).tolist()

    def neighbors(side: int, place: int) -> list[str]:
        ids = ranked.lists[side, place]
        return first.vocabulary.take(ids[ids != NO_ROW])

    return [
        Change(
            word=first.vocabulary[ranked.ids[place]],
            agreement=agreement[index],
            cosine_kept=cosine[index],
            euclidean_kept=euclidean[index],
            share_as_extreme=as_extreme[index],
            change=float(changes[place]),
            original=neighbors(0, place),
            reduced=neighbors(1, place),
        )
        for index, place in enumerate(places.tolist())
    ]
