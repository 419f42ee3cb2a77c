"""The loaded spaces, and the few second spaces that were used last."""

import threading
from dataclasses import replace
from functools import lru_cache

from embexplore.analysis.compare import Comparison, compare
from embexplore.codecs.codec import Codec
from embexplore.errors import EmbexploreError
from embexplore.explorer.settings import FitRequest, Settings
from embexplore.queries.lookup import match_as_typed, query_for
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.space import Space

# Each holds a few numbers for every word, and no copy of the vectors.
REDUCTIONS_KEPT = 4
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
        self._reduced = lru_cache(REDUCTIONS_KEPT)(self._reduce)
        self._rounded = lru_cache(REDUCTIONS_KEPT)(self._round)

    def second(self, settings: Settings) -> Space | Pairing:
        """What the first space is compared with. It never starts a slow fit: `fit` does."""
        if unfitted := self.unfitted(settings):
            raise NotFittedError(f"{unfitted} is not fitted yet: fit it first.")
        if (compression := settings.compression) is None:
            assert self.against is not None
            return self.against
        request = settings.fit_request
        space = self.space if request is None else self._reduced(request, compression.rescale)
        return (
            self._rounded(space, compression.codec, compression.bytes_per_word)
            if compression.rounds
            else space
        )

    def unfitted(self, settings: Settings) -> FitRequest | None:
        """The slow fit that these settings wait for, if any."""
        request = settings.fit_request
        if request is None or request.method.is_ready(self.space.rows, request.options):
            return None
        return request

    def fitted_widths(self, request: FitRequest) -> list[int]:
        """The widths that are ready, with the request's other options as they are."""
        return [
            dims
            for dims in range(1, self.space.dims + 1)
            if request.method.is_ready(self.space.rows, replace(request.options, dims=dims))
        ]

    def fit(self, settings: Settings) -> None:
        """Make the reduction, however long that takes. It does not take a turn, so searches go on meanwhile."""
        if settings.compression and (request := settings.fit_request):
            # The caveat has measurements of its own, which the first answer would otherwise wait for.
            _ = self._reduced(request, settings.compression.rescale).caveat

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
        plain = [word for word in with_angle if word.isalpha() and len(word) > 3]
        return query_for(vocabulary, (plain or with_angle or words)[0])

    def _reduce(self, request: FitRequest, rescale: str | None) -> Space:
        return Space(self.space.reduced(request.method, request.options, rescale))

    @staticmethod
    def _round(space: Space, codec: type[Codec], bytes_per_word: int) -> Space:
        return space.rounded(codec.name, bytes=bytes_per_word)
