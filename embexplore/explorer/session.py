"""The loaded spaces, and the few second spaces that were used last."""

import threading
from functools import lru_cache

from embexplore.analysis.compare import Comparison, compare
from embexplore.errors import EmbexploreError
from embexplore.explorer.derivation import Derivation
from embexplore.explorer.settings import Settings
from embexplore.queries.lookup import match_as_typed, query_for
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.space import Space
from embexplore.spaces.picking import skipped_words

# Each holds a few numbers or a short code for every word, and no copy of the vectors.
REDUCTIONS_KEPT = 4
SLOW_ENCODINGS_KEPT = 4
# A slow codec takes a second or two for a model this large. Past that, it is offered like a slow method.
MOST_NUMBERS_ENCODED_UNASKED = 10_000_000
_FAMILIAR_WORD = "mouse"


class NotFittedError(EmbexploreError):
    """An answer would need a slow fit, which only the user may start."""


class Session:
    def __init__(self, space: Space, against: Space | None = None) -> None:
        self.space = space
        self.against = None if against is None else pair_up(space, against)
        self.searched = space if self.against is None else self.against.before
        # Searches take turns: side by side they are no faster, and each needs its own memory.
        self.turn = threading.Lock()
        self._made = lru_cache(REDUCTIONS_KEPT)(self._make)
        # By derivation key, oldest first. No cache on disk has them.
        self._slowly_encoded: dict[str, Space] = {}

    def second(self, settings: Settings) -> Space | Pairing:
        """What the first space is compared with. It never starts a slow fit: `fit` does."""
        if (derivation := Derivation.of(settings)) is None:
            assert self.against is not None
            return self.against
        if unfitted := self.unfitted(settings):
            raise NotFittedError(f"{unfitted.title} is not fitted yet: fit it first.")
        return self._slowly_encoded.get(derivation.key) or self._made(derivation)

    def slow_part(self, settings: Settings) -> Derivation | None:
        """The settings' derivation as far as its last slow step, if it has one."""
        if (derivation := Derivation.of(settings)) is None:
            return None
        if self._encodes_slowly(derivation):
            return derivation
        if derivation.method and derivation.method.is_slow:
            return Derivation(derivation.method, derivation.options)
        return None

    def unfitted(self, settings: Settings) -> Derivation | None:
        """The slow fit that these settings wait for, if any."""
        derivation = self.slow_part(settings)
        return None if derivation is None or self._is_ready(derivation) else derivation

    def fitted_widths(self, derivation: Derivation) -> list[int]:
        """The widths that are ready, with the rest of the derivation as it is."""
        return [dims for dims in range(1, self.space.dims + 1) if self._is_ready(derivation.at_width(dims))]

    def fit(self, settings: Settings) -> None:
        """Do the slow part, however long that takes. It does not take a turn, so searches go on meanwhile."""
        if (derivation := self.slow_part(settings)) is None:
            return
        space = self._made(derivation)
        _ = space.caveat, space.rows.lengths  # The first answer would otherwise wait for these.
        if self._encodes_slowly(derivation):
            self._slowly_encoded[derivation.key] = space
            for key in list(self._slowly_encoded)[:-SLOW_ENCODINGS_KEPT]:
                del self._slowly_encoded[key]

    def compare(self, settings: Settings) -> Comparison:
        return compare(self.space, self.second(settings), settings.query, settings.k)

    def opening_word(self) -> str:
        """A word to start on. A file's very first rows tend to be punctuation and padding."""
        vocabulary = self.searched.vocabulary
        if match_as_typed(vocabulary, _FAMILIAR_WORD):
            return _FAMILIAR_WORD
        first = min(len(vocabulary) // 10, 1_000)
        rows = slice(first, first + 200)
        words = vocabulary[rows]
        with_angle = [
            word for word, vector in zip(words, self.searched.rows[rows], strict=True) if vector.any()
        ]
        skipped = skipped_words(self.searched)
        plain = [word for word in with_angle if word.isalpha() and len(word) > 3 and word not in skipped]
        return query_for(vocabulary, (plain or with_angle or words)[0])

    def _encodes_slowly(self, derivation: Derivation) -> bool:
        is_large = len(self.space) * self.space.dims > MOST_NUMBERS_ENCODED_UNASKED
        return is_large and derivation.codec is not None and derivation.codec.is_slow

    def _is_ready(self, derivation: Derivation) -> bool:
        if self._encodes_slowly(derivation):
            return derivation.key in self._slowly_encoded
        return derivation.method is None or derivation.method.is_ready(self.space.rows, derivation.options)

    def _make(self, derivation: Derivation) -> Space:
        if derivation.codec is not None:
            return self._made(derivation.without_rounding()).rounded(
                derivation.codec.name, bytes=derivation.asked_bytes
            )
        if derivation.method is not None:
            return Space(self.space.reduced(derivation.method, derivation.options, derivation.rescale))
        return self.space
