"""Words that differ between two models only because one model keeps them on the row of another word."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Ids
from embexplore.queries.lookup import is_borrowed, match_as_typed
from embexplore.queries.pairing import Pairing
from embexplore.survival.examples.gaps import Gaps, total_closeness
from embexplore.vectors.metrics import Metric
from embexplore.vectors.vocabulary import Vocabulary, fold

_EXPLAINED = 0.5  # The share of a word's gap that another spelling must close.


@dataclass(frozen=True)
class SharedRow:
    word: str
    shares_with: str
    model: str  # The one that has them on one row.


def borrowers(pairing: Pairing) -> dict[int, SharedRow]:
    """By shared row: the words that one model has only as an alias of a different word."""
    found: dict[int, SharedRow] = {}
    shared = pairing.before.vocabulary
    for model, rows in zip(pairing.given, pairing.given_ids or (), strict=False):
        if not model.vocabulary.alias_count:
            continue
        for row, (key, owner) in enumerate(zip(shared, model.vocabulary.take(rows), strict=True)):
            if key != owner and fold(_word(shared, key)) != fold(_word(model.vocabulary, owner)):
                found[row] = SharedRow(key, owner, model.name)
    return found


def merged_cases(pairing: Pairing, shared_ids: Ids, measured: Gaps, metric: Metric) -> dict[int, SharedRow]:
    """By place in `measured`: the words whose row, in one model, holds the meaning of another letter case.

    One model has 'EU' and 'eu' on one row, and the other tells them apart. If the other's 'eu' is near that row's
    neighbours and its 'EU' is not, then 'EU' has not changed. `shared_ids` gives the pairing's row for each row that
    was searched.
    """
    found: dict[int, SharedRow] = {}
    if pairing.given_ids is None:
        return found
    asked = shared_ids[measured.ids]
    for merging, other in ((0, 1), (1, 0)):
        merged, apart = pairing.given[merging], pairing.given[other]
        merged_rows, apart_rows = (pairing.given_ids[side][asked] for side in (merging, other))
        spellings = list(_other_cases(merged.vocabulary, apart.vocabulary, merged_rows, apart_rows))
        if not spellings:
            continue
        places, rows = np.array(spellings).T
        neighbors = pairing.given_ids[other][shared_ids[measured.lists[merging, places]]]
        theirs, ours = (
            total_closeness(apart.rows, metric, ids, neighbors) for ids in (rows, apart_rows[places])
        )
        gains, gaps = (theirs - ours) / neighbors.shape[1], measured.gaps[other, places]
        explained = (gaps > 0) & (gains >= _EXPLAINED * gaps)
        for place, row in zip(places[explained].tolist(), rows[explained].tolist(), strict=True):
            found[place] = SharedRow(
                pairing.before.vocabulary[asked[place]], apart.vocabulary[row], merged.name
            )
    return found


def _other_cases(
    merged: Vocabulary, apart: Vocabulary, merged_rows: Ids, apart_rows: Ids
) -> Iterator[tuple[int, int]]:
    """Where a word's row in `merged` has another letter case of it: the word's place, and that one's row in `apart`."""
    if not merged.alias_count:
        return
    places = {row: place for place, row in enumerate(merged_rows.tolist())}
    words = [_word(apart, key) for key in apart.take(apart_rows)]
    for key, merged_row in merged.items():
        if (place := places.get(merged_row)) is None:
            continue
        spelling = _word(merged, key)
        if spelling == words[place] or fold(spelling) != fold(words[place]):
            continue
        found = match_as_typed(apart, spelling)
        # As an alias of some different word, it would say nothing of what that spelling means.
        if found is not None and found.row != apart_rows[place] and not is_borrowed(apart, found):
            yield place, found.row


def _word(vocabulary: Vocabulary, key: str) -> str:
    """Without a tokenizer's mark."""
    return vocabulary.word_of(key) or key
