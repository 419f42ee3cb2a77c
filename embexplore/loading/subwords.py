"""fastText's character n-grams, which give a vector to any string."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Ids

_FNV_OFFSET = 2166136261
_FNV_PRIME = np.uint32(16777619)
_END_OF_SENTENCE = b"</s>"


class Ngrams:
    """A (buckets, dims) table with a row for each hashed n-gram of `shortest` to `longest` characters.

    What is hashed is a word's bytes, in the `encoding` of the text that the model was trained on. fastText
    gives ``</s>`` no n-grams, which is `bare_end_of_sentence`; gensim treats it as any other word.
    """

    def __init__(
        self,
        table: NDArray[Any],
        shortest: int,
        longest: int,
        *,
        encoding: str = "utf-8",
        bare_end_of_sentence: bool = False,
    ) -> None:
        self.table = table
        self.shortest = shortest
        self.longest = longest
        self.encoding = encoding
        self.bare_end_of_sentence = bare_end_of_sentence

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that make these n-grams again from their table."""
        names = ("shortest", "longest", "encoding", "bare_end_of_sentence")
        return {name: getattr(self, name) for name in names}

    def copy_into_memory(self) -> None:
        """Stop depending on the file that the table may be mapped from."""
        self.table = np.array(self.table)

    def __call__(self, word: str) -> Float32 | None:
        """The vector of a word outside the vocabulary: the mean of its n-grams' rows."""
        try:
            raw = word.encode(self.encoding, "surrogateescape")  # as Python keeps a command line's odd bytes
        except UnicodeError:
            return None
        total = np.zeros((1, self.table.shape[1]), np.float32)
        count = self._add_ngrams([raw], total)[0]
        return total[0] / np.float32(count) if count and np.isfinite(total).all() else None

    def blend(self, words: Sequence[str], own_rows: NDArray[Any]) -> Float32:
        """`blend_raw`, for words that were stored as text."""
        return self.blend_raw([word.encode(self.encoding, "surrogatepass") for word in words], own_rows)

    def blend_raw(self, words: Sequence[bytes], own_rows: NDArray[Any]) -> Float32:
        """The vectors of words in the vocabulary: the mean of each one's own row and its n-grams' rows."""
        totals = np.array(own_rows, np.float32)
        counts = self._add_ngrams(words, totals)
        with np.errstate(all="ignore"):
            totals /= (counts + 1).astype(np.float32)[:, None]
        return totals

    def _add_ngrams(self, words: Sequence[bytes], totals: Float32) -> Ids:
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

    def _buckets(self, words: Sequence[bytes]) -> tuple[Ids, Ids]:
        """Each n-gram's word and table row, by word, then by start, then by length."""
        marked = [b"<%b>" % word for word in words]
        text = np.frombuffer(b"".join(marked), np.uint8)
        # Whatever the encoding, a character starts at each byte that is not one of UTF-8's 10xxxxxx.
        character_starts = np.flatnonzero((text & 0xC0) != 0x80)
        word_ends = np.searchsorted(character_starts, np.cumsum([len(word) for word in marked]))
        lengths = np.diff(word_ends, prepend=0)  # in characters
        owners = np.repeat(np.arange(len(words)), lengths)
        left = word_ends[owners] - np.arange(len(owners))  # characters up to the word's end

        sizes = np.arange(max(self.shortest, 1), min(self.longest, lengths.max()) + 1)
        is_ngram = sizes <= left[:, None]  # (characters, sizes)
        is_bracket = (left == 1) | (left == lengths[owners])
        is_ngram[np.ix_(is_bracket, sizes == 1)] = False
        if self.bare_end_of_sentence and _END_OF_SENTENCE in words:
            is_ngram[owners == words.index(_END_OF_SENTENCE)] = False

        starts, size_index = np.nonzero(is_ngram)
        bounds = np.append(character_starts, len(text))
        hashes = _hashes(text, bounds[starts], bounds[starts + sizes[size_index]])
        return owners[starts], hashes.astype(np.int64) % len(self.table)


def _hashes(text: NDArray[np.uint8], first: Ids, stop: Ids) -> NDArray[np.uint32]:
    """fastText's FNV-1a of each span of the text. Unlike the usual one, it extends each byte's sign."""
    signed = text.view(np.int8).astype(np.uint32)
    hashes = np.full(len(first), _FNV_OFFSET, np.uint32)
    for step in range((stop - first).max(initial=0)):
        mixed = (hashes ^ signed.take(first + step, mode="clip")) * _FNV_PRIME
        hashes = np.where(first + step < stop, mixed, hashes)
    return hashes
