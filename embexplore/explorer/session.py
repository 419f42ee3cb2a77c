"""The loaded spaces, and the few reductions that were used last."""

import threading
from functools import lru_cache

from embexplore.analysis.compare import Comparison, compare
from embexplore.explorer.settings import NO_RESCALING, Settings
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.space import Space

# Each holds a few numbers for every word, and no copy of the vectors.
REDUCTIONS_KEPT = 4
_FAMILIAR_WORD = "mouse"


class Session:
    def __init__(self, space: Space, against: Space | None = None) -> None:
        self.space = space
        self.against = None if against is None else pair_up(space, against)
        self.searched = space if self.against is None else self.against.before
        # Searches take turns: side by side they are no faster, and each needs its own memory.
        self.turn = threading.Lock()
        self._reduced = lru_cache(REDUCTIONS_KEPT)(self._reduce)

    def second(self, settings: Settings) -> Space | Pairing:
        return self.against or self._reduced(settings.dims, settings.method, settings.seed, settings.rescale)

    def compare(self, settings: Settings) -> Comparison:
        return compare(self.space, self.second(settings), settings.query, settings.k)

    def opening_word(self) -> str:
        """A word to start on. A file's very first rows tend to be punctuation and padding."""
        vocabulary = self.searched.vocabulary
        if _FAMILIAR_WORD in vocabulary:
            return _FAMILIAR_WORD
        first = min(len(vocabulary) // 10, 1_000)
        rows = slice(first, first + 200)
        has_angle = [bool(vector.any()) for vector in self.searched.rows[rows]]
        candidates = zip(has_angle, vocabulary[rows], strict=True)
        return max(candidates, key=lambda one: (one[0], one[1].isalpha() and len(one[1]) > 3))[1]

    def _reduce(self, dims: int, method: str, seed: int, rescale: str) -> Space:
        return self.space.reduce(
            dims, method, seed=seed, rescale=None if rescale == NO_RESCALING else rescale
        )
