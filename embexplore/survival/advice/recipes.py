"""The ways to make vectors smaller, in families that each run from the smallest to the largest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from embexplore._support.text import counted
from embexplore.codecs import codec_named
from embexplore.codecs.codec import Codec
from embexplore.reduction.method import Method

# Each width of a slow method is a long fit, so a search tries only these. Later searches find them cached.
_STEPS = (10, 12, 16, 20, 25, 32, 40, 50, 64, 80)
_COARSE_WIDTHS = (2, 3, 4, 5, 6, 8, *(step * scale for scale in (1, 10, 100) for step in _STEPS))
# For a slow method's vectors, more bits a dimension than this gain less than more dimensions would.
_BITS_AFTER_SLOW_METHOD = 5.0
_BITS_AFTER_PROJECTION = 3.0
_LARGE_TABLES = 0.05  # Beside the codes of all words.


class Recipe(NamedTuple):
    dims: int
    method: str | None  # None keeps every dimension as it is.
    dtype: str
    bytes_per_word: int

    @property
    def has_chosen_size(self) -> bool:
        """Whether the codec comes in several sizes, so that it must be told this one."""
        return _has_any_size(codec_named(self.dtype), self.dims)

    def most_bytes(self, words: int) -> int:
        """The most that every word's code and the codec's tables can take, known without a fit."""
        tables = codec_named(self.dtype).table_bytes_for(self.dims, self.bytes_per_word)
        return words * self.bytes_per_word + tables

    def __str__(self) -> str:
        shape = (
            f"{self.method} to {counted(self.dims, 'dimension')}"
            if self.method
            else f"the full {counted(self.dims, 'dimension')}"
        )
        if self.has_chosen_size:
            return f"{shape}, {self.dtype} in {counted(self.bytes_per_word, 'byte')} a word"
        return f"{shape} in {self.dtype}"


class Family(NamedTuple):
    """One codec after one method. Each recipe is larger than the one before, and so keeps about as much or more."""

    codec: type[Codec]
    method: Method | None  # None where no recipe reduces.
    recipes: list[Recipe]

    @property
    def is_slow(self) -> bool:
        return self.method is not None and self.method.is_slow

    @property
    def has_quick_method(self) -> bool:
        return self.method is not None and not self.method.is_slow

    @property
    def title(self) -> str:
        return f"{self.method.name} + {self.codec.name}" if self.method else self.codec.name


@dataclass(frozen=True)
class Menu:
    """Makes the families for `words` vectors of one `width`, within what the user has fixed."""

    words: int
    width: int
    dims: int | None  # The only width to try, if there is one.
    must_reduce: bool  # A quick method or a rescaling that the user named applies even at full width.
    counts_tables: bool  # Whether the target is about the whole file, and not about one word's bytes.

    def quick_families(self, codec: type[Codec], method: Method) -> list[Family]:
        """A codec that comes in any size shares out its bits by itself. A projection only shrinks its tables."""
        if self.dims is not None:
            return [self._family(codec, method, [self.dims], always_reduces=True)]
        if not _has_any_size(codec, self.width):
            return [self._family(codec, method, range(1, self.width + 1), always_reduces=self.must_reduce)]
        projected = self._family_at(_BITS_AFTER_PROJECTION, codec, method)
        if self.must_reduce:
            return [projected]
        alone = self._family(codec, method, [self.width], always_reduces=False)
        return [alone, projected] if self._has_large_tables(codec) else [alone]

    def slow_family(self, codecs: Sequence[type[Codec]], method: Method, *, coarse: bool) -> Family:
        """With the one codec that suits it best. Unless `coarse`, only one of its recipes will be tried."""
        codec = min(codecs, key=self._mismatch)
        if _has_any_size(codec, self.width):
            return self._family_at(_BITS_AFTER_SLOW_METHOD, codec, method)
        widths = self._coarse_widths if coarse else range(1, self.width + 1)
        return self._family(codec, method, widths, always_reduces=True)

    @property
    def _coarse_widths(self) -> list[int]:
        return [*(dims for dims in _COARSE_WIDTHS if dims < self.width), self.width]

    def _family(
        self, codec: type[Codec], method: Method, widths: Sequence[int], *, always_reduces: bool
    ) -> Family:
        widest_by_size = {
            size: Recipe(dims, method.name if dims < self.width or always_reduces else None, codec.name, size)
            for dims in widths
            for size in codec.sizes(dims)
        }
        recipes = list(widest_by_size.values())
        return Family(codec, method if any(recipe.method for recipe in recipes) else None, recipes)

    def _family_at(self, bits: float, codec: type[Codec], method: Method) -> Family:
        """For a codec of any size: each size at the width that gives a dimension about this many bits."""
        recipes, widths = [], self._coarse_widths
        for size in codec.sizes(self.width):
            dims = min(widths, key=lambda dims: abs(math.log(8 * size / dims / bits)))
            if size in codec.sizes(dims):
                recipes.append(Recipe(dims, method.name, codec.name, size))
        return Family(codec, method, recipes)

    def _has_large_tables(self, codec: type[Codec]) -> bool:
        size = codec.default_size(self.width)
        share = codec.table_bytes_for(self.width, size) / (self.words * size)
        return self.counts_tables and share > _LARGE_TABLES

    def _mismatch(self, codec: type[Codec]) -> float:
        """How far the codec's size lies from the bits that a slow method's vectors need."""
        if _has_any_size(codec, self.width):
            return 0.0
        return abs(math.log(8 * codec.sizes(self.width)[0] / self.width / _BITS_AFTER_SLOW_METHOD))


def _has_any_size(codec: type[Codec], width: int) -> bool:
    return len(codec.sizes(width)) > 1
