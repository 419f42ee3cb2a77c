"""fastText's character n-grams, which give a vector to any string."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Ids

_FNV_OFFSET = 2166136261
_FNV_PRIME = np.uint32(16777619)


class Ngrams:
    """A (buckets, dims) table with a row for each hashed n-gram of `shortest` to `longest` characters."""

    def __init__(self, table: NDArray[Any], shortest: int, longest: int) -> None:
        self.home: tuple[Path, int] | None = None  # a file and an offset where the table lies as float32
        self.table = table
        self.shortest = shortest
        self.longest = longest

    def __call__(self, word: str) -> Float32 | None:
        """The vector of a word outside the vocabulary: the mean of its n-grams' rows."""
        total = np.zeros((1, self.table.shape[1]), np.float32)
        count = self._add_ngrams([word], total)[0]
        return total[0] / np.float32(count) if count and np.isfinite(total).all() else None

    def blend(self, words: Sequence[str], own_rows: NDArray[Any]) -> Float32:
        """The vectors of words in the vocabulary: the mean of each one's own row and its n-grams' rows."""
        totals = np.array(own_rows, np.float32)
        counts = self._add_ngrams(words, totals)
        with np.errstate(all="ignore"):
            totals /= (counts + 1).astype(np.float32)[:, None]
        return totals

    def _add_ngrams(self, words: Sequence[str], totals: Float32) -> Ids:
        """Add each word's n-gram rows one by one, in fastText's order so that they round alike."""
        owners, buckets = self._buckets(words)
        counts = np.bincount(owners, minlength=len(words))
        order = np.argsort(-counts)  # Words that still have n-grams are then always a leading slice.
        firsts, sums = (np.cumsum(counts) - counts)[order], totals[order]
        with np.errstate(all="ignore"):
            for place in range(counts.max(initial=0)):
                active = np.count_nonzero(counts > place)
                sums[:active] += self.table[buckets[firsts[:active] + place]]
        totals[order] = sums
        return counts

    def _buckets(self, words: Sequence[str]) -> tuple[Ids, Ids]:
        """Each n-gram's word and table row, by word, then by start, then by length."""
        text = np.frombuffer("".join(f"<{word}>" for word in words).encode("utf-8", "surrogatepass"), np.int8)
        bounds = np.append(np.flatnonzero(text & -64 != -128), len(text))  # of characters, in bytes
        lengths = np.array([len(word) + 2 for word in words])
        owners = np.repeat(np.arange(len(words)), lengths)
        left = np.cumsum(lengths)[owners] - np.arange(len(owners))  # characters up to the word's end
        sizes = np.arange(max(self.shortest, 1), min(self.longest, lengths.max()) + 1)
        is_bracket = (left == 1) | (left == lengths[owners])
        starts, size_index = np.nonzero((sizes <= left[:, None]) & ~((sizes == 1) & is_bracket[:, None]))
        first, stop = bounds[starts], bounds[starts + sizes[size_index]]

        signed = text.astype(np.uint32)  # fastText's FNV-1a extends each byte's sign.
        hashes = np.full(len(starts), _FNV_OFFSET, np.uint32)
        for step in range((stop - first).max(initial=0)):
            mixed = (hashes ^ signed.take(first + step, mode="clip")) * _FNV_PRIME
            hashes = np.where(first + step < stop, mixed, hashes)
        return owners[starts], hashes.astype(np.int64) % len(self.table)
