"""The loaded spaces, and the few second spaces that were used last."""

import threading
from functools import lru_cache

from embexplore.analysis.compare import Comparison, compare
from embexplore.errors import EmbexploreError
from embexplore.explorer.recipe import Recipe
from embexplore.explorer.settings import Settings
from embexplore.queries.lookup import match_as_typed, query_for
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.space import Space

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
        self._slowly_encoded: dict[str, Space] = {}  # By recipe key, oldest first. No cache on disk has them.

    def second(self, settings: Settings) -> Space | Pairing:
        """What the first space is compared with. It never starts a slow fit: `fit` does."""
        if (recipe := Recipe.of(settings)) is None:
            assert self.against is not None
            return self.against
        if unfitted := self.unfitted(settings):
            raise NotFittedError(f"{unfitted.title} is not fitted yet: fit it first.")
        return self._slowly_encoded.get(recipe.key) or self._made(recipe)

    def slow_part(self, settings: Settings) -> Recipe | None:
        """The settings' recipe as far as its last slow step, if it has one."""
        if (recipe := Recipe.of(settings)) is None:
            return None
        if self._encodes_slowly(recipe):
            return recipe
        if recipe.method and recipe.method.is_slow:
            return Recipe(recipe.method, recipe.options)
        return None

    def unfitted(self, settings: Settings) -> Recipe | None:
        """The slow fit that these settings wait for, if any."""
        recipe = self.slow_part(settings)
        return None if recipe is None or self._is_ready(recipe) else recipe

    def fitted_widths(self, recipe: Recipe) -> list[int]:
        """The widths that are ready, with the rest of the recipe as it is."""
        return [dims for dims in range(1, self.space.dims + 1) if self._is_ready(recipe.at_width(dims))]

    def fit(self, settings: Settings) -> None:
        """Do the slow part, however long that takes. It does not take a turn, so searches go on meanwhile."""
        if (recipe := self.slow_part(settings)) is None:
            return
        space = self._made(recipe)
        _ = space.caveat, space.rows.lengths  # The first answer would otherwise wait for these.
        if self._encodes_slowly(recipe):
            self._slowly_encoded[recipe.key] = space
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
        plain = [word for word in with_angle if word.isalpha() and len(word) > 3]
        return query_for(vocabulary, (plain or with_angle or words)[0])

    def _encodes_slowly(self, recipe: Recipe) -> bool:
        is_large = len(self.space) * self.space.dims > MOST_NUMBERS_ENCODED_UNASKED
        return is_large and recipe.codec is not None and recipe.codec.is_slow

    def _is_ready(self, recipe: Recipe) -> bool:
        if self._encodes_slowly(recipe):
            return recipe.key in self._slowly_encoded
        return recipe.method is None or recipe.method.is_ready(self.space.rows, recipe.options)

    def _make(self, recipe: Recipe) -> Space:
        if recipe.codec is not None:
            return self._made(recipe.without_rounding()).rounded(recipe.codec.name, bytes=recipe.asked_bytes)
        if recipe.method is not None:
            return Space(self.space.reduced(recipe.method, recipe.options, recipe.rescale))
        return self.space
