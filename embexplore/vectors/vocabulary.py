"""The words of a space, held as plain arrays so that a cached vocabulary opens without parsing."""

import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Ids

_UTF8 = ("utf-8", "surrogatepass")


def fold(text: str) -> str:
    """The form that spellings share when they differ only in letter case or Unicode normal form."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


class Vocabulary(Sequence[str]):
    """One word for each row, in row order. Aliases are further keys that find those rows."""

    ARRAY_NAMES = ("text", "offsets", "alias_rows", "hashes", "hash_order")

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = arrays
        self._text = arrays["text"].data  # Every key's UTF-8: the words, then the aliases.
        self._offsets = arrays["offsets"]
        self._alias_rows = arrays["alias_rows"]
        self._size = len(self._offsets) - 1 - len(self._alias_rows)

    @classmethod
    def of(cls, words: Sequence[str], aliases: Mapping[str, int] | None = None) -> "Vocabulary":
        """Index distinct words, and aliases that map other keys to rows."""
        aliases = aliases or {}
        encoded = [key.encode(*_UTF8) for keys in (words, aliases) for key in keys]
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

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[Mapping[str, NDArray[Any]]]]:
        return type(self), (self.arrays,)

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
        return f"<{self._size:,} words: {', '.join(map(repr, self[:5]))}{', …' * (self._size > 5)}>"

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
        return [str(self._text[start:stop], *_UTF8) for start, stop in bounds]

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
                    found[index] = -1 if (there := other._index_of(key)) is None else there
        return np.flatnonzero(found >= 0), found[found >= 0]

    def _index_of(self, key: str) -> int | None:
        hashes, wanted = self.arrays["hashes"], np.uint32(zlib.crc32(key.encode(*_UTF8)))
        position = int(hashes.searchsorted(wanted))
        while position < len(hashes) and hashes[position] == wanted:
            index = int(self.arrays["hash_order"][position])
            if self._key(index) == key:
                return index
            position += 1
        return None

    def key_like(self, text: str) -> str | None:
        """The key that differs from `text` only in normal form, or else the first that differs in case."""
        for form in ("NFC", "NFD"):
            if (key := unicodedata.normalize(form, text)) in self:
                return key
        index = self._index_by_folded_key.get(fold(text))
        return None if index is None else self._key(index)

    @cached_property
    def _index_by_folded_key(self) -> dict[str, int]:
        indexes: dict[str, int] = {}
        for index, key in enumerate(self._keys(0, self._size + self.alias_count)):
            indexes.setdefault(fold(key), index)
        return indexes

    def _key(self, index: int) -> str:
        return str(self._text[self._offsets[index] : self._offsets[index + 1]], *_UTF8)

    def _keys(self, first: int, last: int) -> Iterator[str]:
        text = bytes(self._text)
        bounds = pairwise(self._offsets[first : last + 1].tolist())
        return (text[start:stop].decode(*_UTF8) for start, stop in bounds)
