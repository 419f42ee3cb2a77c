"""The words of a space, held as plain arrays so that a cached vocabulary opens without parsing."""

import re
import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Ids
from embexplore.vectors.tokens import WORDPIECE, TokenScheme, recognise_scheme

_UTF8 = ("utf-8", "surrogatepass")
_ACCENT = "[\u0300-\u036f]"
# A token table is recognised from some runs of keys, which touch few pages of a mapped file.
_SAMPLE_RUNS, _RUN_LENGTH = 16, 16


def fold(text: str) -> str:
    """The form that spellings share when they differ only in letter case or Unicode normal form."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(_ACCENT, "", unicodedata.normalize("NFD", text)))


class Vocabulary(Sequence[str]):
    """One word for each row, in row order. Aliases are further keys that find those rows."""

    ARRAY_NAMES = ("text", "offsets", "alias_rows", "hashes", "hash_order")

    def __init__(self, arrays: Mapping[str, NDArray[Any]], sources: tuple["Vocabulary", ...] = ()) -> None:
        self.arrays = arrays
        self.sources = sources  # If these are the words that two models share, the models' own vocabularies.
        self._text = arrays["text"].data  # Every key's UTF-8: the words, then the aliases.
        self._offsets = arrays["offsets"]
        # For one number at a time, a memoryview is several times as quick as an array.
        self._bounds, self._hashes, self._hash_order = (
            arrays[name].data for name in ("offsets", "hashes", "hash_order")
        )
        self._alias_rows = arrays["alias_rows"]
        self._size = len(self._offsets) - 1 - len(self._alias_rows)

    @classmethod
    def of(cls, words: Sequence[str], aliases: Mapping[str, int] | None = None) -> "Vocabulary":
        """Index distinct words, and aliases that map other keys to rows."""
        aliases, (encoding, errors) = aliases or {}, _UTF8
        encoded = [key.encode(encoding, errors) for keys in (words, aliases) for key in keys]
        offsets = np.zeros(len(encoded) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
        hashes = np.fromiter(map(zlib.crc32, encoded), np.uint32, len(encoded))
        order = np.argsort(hashes)
        return cls(
            {
                "text": np.frombuffer(b"".join(encoded), np.uint8),
                "offsets": offsets,
                "alias_rows": np.fromiter(aliases.values(), np.int64, len(aliases)),
                "hashes": hashes[order],
                "hash_order": order,
            }
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.arrays, self.sources)

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, row: int) -> str: ...
    @overload
    def __getitem__(self, row: slice) -> list[str]: ...
    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return self.take(np.arange(*row.indices(self._size)))
        return self._key(range(self._size)[row])

    def __iter__(self) -> Iterator[str]:
        return self._keys(0, self._size)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.row_of(key) is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence) or isinstance(other, str):
            return NotImplemented
        return self is other or (len(self) == len(other) and list(self) == list(other))

    def __repr__(self) -> str:
        more = ", …" if self._size > 5 else ""
        return f"<{self._size:,} words: {', '.join(map(repr, self[:5]))}{more}>"

    @property
    def alias_count(self) -> int:
        return len(self._alias_rows)

    def index(self, key: Any, start: int = 0, stop: int | None = None) -> int:
        row = self.row_of(key)
        if row is None or row not in range(self._size)[start:stop]:
            raise ValueError(f"{key!r} is not in the vocabulary")
        return row

    def take(self, rows: Ids) -> list[str]:
        bounds = zip(self._offsets[rows].tolist(), self._offsets[rows + 1].tolist(), strict=True)
        text, (encoding, errors) = self._text, _UTF8
        return [str(text[start:stop], encoding, errors) for start, stop in bounds]

    def items(self) -> Iterator[tuple[str, int]]:
        """Every key with its row: the words, then the aliases."""
        yield from zip(self, range(self._size), strict=True)
        aliases = self._keys(self._size, self._size + self.alias_count)
        yield from zip(aliases, self._alias_rows.tolist(), strict=True)

    def row_of(self, key: str) -> int | None:
        """The row of exactly this word or alias."""
        index = self._index_of(key)
        if index is None or index < self._size:
            return index
        return int(self._alias_rows[index - self._size])

    def rows_of_keys(self, indexes: Ids) -> Ids:
        """Keys are numbered as `items` gives them."""
        return np.append(np.arange(self._size), self._alias_rows)[indexes]

    def shared_keys(self, other: "Vocabulary") -> tuple[Ids, Ids]:
        """The numbers, here and in `other`, of the keys that both have, in this one's order."""
        if not len(other):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        places = np.minimum(
            other.arrays["hashes"].searchsorted(self.arrays["hashes"]), len(other.arrays["hashes"]) - 1
        )
        likely = other.arrays["hashes"][places] == self.arrays["hashes"]
        found = np.full(len(likely), -1)
        found[self.arrays["hash_order"][likely]] = other.arrays["hash_order"][places[likely]]
        for part in np.array_split(np.flatnonzero(found >= 0), 1 + len(found) // 2**16):
            for index, key, guess in zip(
                part.tolist(), self.take(part), other.take(found[part]), strict=True
            ):
                if key != guess:  # Two keys with one hash.
                    there = other._index_of(key)
                    found[index] = -1 if there is None else there
        return np.flatnonzero(found >= 0), found[found >= 0]

    def _index_of(self, key: str) -> int | None:
        hashes, wanted = self._hashes, zlib.crc32(key.encode(*_UTF8))
        position = bisect_left(hashes, wanted)
        while position < len(hashes) and hashes[position] == wanted:
            index: int = self._hash_order[position]
            if self._key(index) == key:
                return index
            position += 1
        return None

    @cached_property
    def token_scheme(self) -> TokenScheme | None:
        """How the keys mark whole words, if they are a tokenizer's tokens."""
        if self.sources:  # Where two schemes differ, what is shared is plain words.
            schemes = {source.token_scheme for source in self.sources}
            return schemes.pop() if len(schemes) == 1 else None
        if self._size <= _SAMPLE_RUNS * _RUN_LENGTH:
            return recognise_scheme(list(self), self)
        starts = np.arange(_SAMPLE_RUNS) * (self._size - _RUN_LENGTH) // (_SAMPLE_RUNS - 1)
        return recognise_scheme(self.take((starts[:, None] + np.arange(_RUN_LENGTH)).ravel()), self)

    def key_for(self, word: str) -> str | None:
        """The key of exactly this word: the word itself or, in a token table, its whole-word token."""
        keys = [word] if self.token_scheme is None else self.token_scheme.tokens_for(word)
        return next((key for key in keys if key in self), None)

    def word_of(self, key: str) -> str | None:
        """The reverse of `key_for`. None for a token that is only a piece of a word."""
        return key if self.token_scheme is None else self.token_scheme.word_of(key)

    def whole_words(self) -> Iterator[tuple[str, str]]:
        """Each word that a key stands for, with that key, in the order of `items`."""
        keys = self._keys(0, self._size + self.alias_count)
        if (scheme := self.token_scheme) is None:
            return ((key, key) for key in keys)
        return ((word, key) for key in keys if (word := scheme.word_of(key)) is not None)

    def key_like(self, word: str) -> str | None:
        """The key of a word that differs only in normal form, or else of the first that differs in case."""
        for form in ("NFC", "NFD"):
            if (key := self.key_for(unicodedata.normalize(form, word))) is not None:
                return key
        key = self._key_by_folded_word.get(fold(word))
        # An uncased WordPiece tokenizer strips accents. It is known by having no token for 'é'.
        if key is None and self.token_scheme == WORDPIECE and "é" not in self:
            return self._key_by_folded_word.get(without_accents(fold(word)))
        return key

    def own_words_like(self, word: str) -> list[str]:
        """Words with a row of their own that differ from `word` only in accents or case, in row order."""
        bare = without_accents(fold(word))
        rows = set(self._accented_rows.get(bare, ()))
        for spelling in (bare, bare.capitalize(), bare.upper()):
            if (index := self._index_of(spelling)) is not None and index < self._size:
                rows.add(index)
        return [self._key(row) for row in sorted(rows)]

    @cached_property
    def _key_by_folded_word(self) -> dict[str, str]:
        keys: dict[str, str] = {}
        for word, key in self.whole_words():
            folded = fold(word)
            keys.setdefault(folded, folded if folded == key else key)  # One string where one will do.
        return keys

    @cached_property
    def _accented_rows(self) -> dict[str, list[int]]:
        """The rows whose words go beyond ASCII, under those words without accents or case."""
        (beyond_ascii,) = np.nonzero(self.arrays["text"][: self._offsets[self._size]] > 127)
        ids = np.unique(self._offsets.searchsorted(beyond_ascii, side="right") - 1)
        rows: dict[str, list[int]] = {}
        for row, word in zip(ids.tolist(), self.take(ids), strict=True):
            rows.setdefault(without_accents(fold(word)), []).append(row)
        return rows

    def _key(self, index: int) -> str:
        return str(self._text[self._bounds[index] : self._bounds[index + 1]], *_UTF8)

    def _keys(self, first: int, last: int) -> Iterator[str]:
        text = bytes(self._text)
        bounds = pairwise(self._offsets[first : last + 1].tolist())
        return (text[start:stop].decode(*_UTF8) for start, stop in bounds)
