"""Gathers the distinct words of a file, in order, without holding millions of Python strings."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore.vectors.vocabulary import Vocabulary

_MOST_LOOSE = 400_000


class DistinctWords:
    """Recent words are loose strings. Earlier ones are packed, with their hashes to find repeats by."""

    def __init__(self) -> None:
        self._loose: dict[str, None] = {}
        self._packed: list[Vocabulary] = []
        self._hashes = np.empty(0, np.int64)

    def __len__(self) -> int:
        return len(self._loose) + len(self._hashes)

    def unseen(self, words: Sequence[str]) -> dict[str, None]:
        """Those of the words that have not been added, once each and in order."""
        fresh = dict.fromkeys(words)
        seen = fresh.keys() & self._loose.keys()
        if self._packed:
            hashes = np.fromiter(map(hash, words), np.int64, len(words))
            alike = self._hashes.take(self._hashes.searchsorted(hashes), mode="clip") == hashes
            suspects = set(compress(words, alike.tolist()))
            seen.update(word for word in suspects if any(word in part for part in self._packed))
        for word in seen:
            del fresh[word]
        return fresh

    def add(self, unseen: dict[str, None]) -> None:
        self._loose.update(unseen)
        if len(self._loose) >= _MOST_LOOSE:
            self._hashes = np.append(self._hashes, np.fromiter(map(hash, self._loose), np.int64))
            self._hashes.sort()
            self._packed.append(Vocabulary.of(list(self._loose)))
            self._loose.clear()

    def into_vocabulary(self, aliases: Mapping[str, int]) -> Vocabulary:
        """All the words, and the aliases that are not words. This uses the collection up."""
        last = Vocabulary.of(list(self._loose), {key: aliases[key] for key in self.unseen(list(aliases))})
        parts = [dict(part.arrays) for part in (*self._packed, last)]
        self._loose.clear()
        self._packed.clear()
        return last if len(parts) == 1 else _joined(parts)


def _joined(parts: list[dict[str, NDArray[Any]]]) -> Vocabulary:
    """One vocabulary from the arrays of consecutive ones, which are let go as they are copied."""
    first_keys = accumulate([len(part["hashes"]) for part in parts], initial=0)
    first_bytes = accumulate([len(part["text"]) for part in parts], initial=0)
    for part, first_key, first_byte in zip(parts, first_keys, first_bytes, strict=False):
        part["hash_order"] += first_key
        part["offsets"] = part["offsets"] + first_byte
    for part in parts[1:]:
        part["offsets"] = part["offsets"][1:]  # It starts where the one before it ends.
    arrays = {name: np.concatenate([part.pop(name) for part in parts]) for name in Vocabulary.ARRAY_NAMES}
    order = np.argsort(arrays["hashes"], kind="stable")
    for name in ("hashes", "hash_order"):
        arrays[name] = arrays[name][order]
    return Vocabulary(arrays)
