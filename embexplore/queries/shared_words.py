"""Which rows of two vocabularies stand for the same words."""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Ids
from embexplore.vectors.vocabulary import Vocabulary


class SharedWords(NamedTuple):
    first_ids: Ids
    second_ids: Ids
    vocabulary: Vocabulary  # One word for each pair of rows.


def shared_words(first: Vocabulary, second: Vocabulary) -> SharedWords:
    """Tokens are paired as they stand if both have one scheme. Otherwise only whole words are paired."""
    if first.token_scheme == second.token_scheme:
        first_ids, second_ids, shared = _paired_rows(first, second)
    else:
        (first_words, first_rows), (second_words, second_rows) = _as_words(first), _as_words(second)
        first_places, second_places, shared = _paired_rows(first_words, second_words)
        first_ids, second_ids = first_rows[first_places], second_rows[second_places]
    return SharedWords(first_ids, second_ids, Vocabulary(shared.arrays, sources=(first, second)))


def _as_words(vocabulary: Vocabulary) -> tuple[Vocabulary, Ids]:
    """The whole words of a token table, without their marks, and the row of each."""
    if vocabulary.token_scheme is None:
        return vocabulary, np.arange(len(vocabulary))
    words: list[str] = []
    aliases: dict[str, int] = {}
    places: dict[int, int] = {}  # by row
    for key, row in vocabulary.items():
        word = vocabulary.word_of(key)
        # A word beyond ASCII may have two tokens. Only the one that a query finds counts.
        if word is None or not (word.isascii() or vocabulary.key_for(word) == key):
            continue
        if row in places:
            aliases[word] = places[row]
        else:
            places[row] = len(words)
            words.append(word)
    return Vocabulary.of(words, aliases), np.array(list(places), np.int64)


def _paired_rows(first: Vocabulary, second: Vocabulary) -> SharedWords:
    """Rows matched one to one by any key, in the first's order, under the keys that find them in both."""
    keys, partner_keys = first.shared_keys(second)
    rows, partner_rows = first.rows_of_keys(keys), second.rows_of_keys(partner_keys)
    alias_counts = np.count_nonzero([keys >= len(first), partner_keys >= len(second)], axis=0)

    # For each row of the first: the key that names it, and its partner's row, or −1.
    names, partners = np.arange(len(first)), np.full(len(first), -1)
    taken = np.zeros(len(second), np.bool_)
    own = alias_counts == 0  # A word that has its own row in both is paired before any alias is.
    partners[rows[own]] = partner_rows[own]
    taken[partner_rows[own]] = True
    rest = np.argsort(alias_counts, kind="stable")[np.count_nonzero(own) :]
    for key, row, partner in zip(
        keys[rest].tolist(), rows[rest].tolist(), partner_rows[rest].tolist(), strict=True
    ):
        if partners[row] < 0 and not taken[partner]:
            names[row], partners[row], taken[partner] = key, partner, True

    (shared,) = np.nonzero(partners >= 0)
    if len(shared) == len(first) and not first.alias_count:
        return SharedWords(shared, partners, first)
    is_alias = (partners[rows] == partner_rows) & (names[rows] != keys)
    alias_rows = np.searchsorted(shared, rows[is_alias]).tolist()
    aliases = dict(zip(first.take(keys[is_alias]), alias_rows, strict=True))
    return SharedWords(shared, partners[shared], Vocabulary.of(first.take(names[shared]), aliases))
