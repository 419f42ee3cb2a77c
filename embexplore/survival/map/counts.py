"""The figures that colour the map: for each of its words, what a study counts for that word."""

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.parallel import spans
from embexplore.feedback import progress
from embexplore.queries.pairing import Pairing
from embexplore.queries.sets import WordQueries
from embexplore.search.hits import overlap
from embexplore.survival.map.layout import mapped_ids
from embexplore.survival.sampling import Sampler
from embexplore.survival.sweep import neighbor_lists

_WORDS_AT_ONCE = 2_500
_STORED_DEPTHS = (10, 30, 100)  # Original lists are kept at a few depths, which serve every k up to them.


class NeighborCounts:
    """`counts` is (3, words measured so far): of each word's `k` neighbours, how many cosine keeps, how many
    Euclidean distance keeps, and how many both pick in the second space. Neighbours come from all words.
    """

    def __init__(self, k: int) -> None:
        self.k = k
        self.counts: Ids = np.empty((3, 0), np.int64)

    def measure(self, pairing: Pairing) -> None:
        """Goes through the map's words in order. If it is stopped, the next call goes on from there."""
        Sampler(pairing.before, 0, self.k)  # It refuses lists that are too long for the vocabulary.
        words = WordQueries(pairing.before, mapped_ids(pairing.before))
        batches = spans(len(words), _WORDS_AT_ONCE)
        with progress("Colouring", len(batches)) as advance:
            for batch in batches:
                if batch.stop > self.counts.shape[1]:
                    self.counts = np.hstack([self.counts, self._count(pairing, words[batch])])
                advance(1)

    def _count(self, pairing: Pairing, words: WordQueries) -> Ids:
        with progress("Searching", pairing.before.dims + pairing.after.dims) as advance:
            before = self._original_lists(words)
            advance(pairing.before.dims)
            after = neighbor_lists(pairing.after, words, self.k)
        shares = np.vstack([overlap(before, after), overlap(*after)])
        return np.rint(shares * self.k).astype(np.int64)

    def _original_lists(self, words: WordQueries) -> Ids:
        depth = next((depth for depth in _STORED_DEPTHS if depth >= self.k), self.k)
        name = f"neighbors-{depth}-of-{words.ids[0]}-to-{words.ids[-1]}"
        lists = words.source.rows.remembered(name, lambda: neighbor_lists(words.source, words, depth))
        return lists[..., : self.k]
