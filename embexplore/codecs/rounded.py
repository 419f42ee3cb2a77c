"""Rows as they come back from a file."""

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans
from embexplore.codecs.codec import Arrays, Codec
from embexplore.vectors.rows import Rows
from embexplore.vectors.store import Store


class RoundedRows(Rows):
    """`parent`, encoded and decoded. Rows that were already rounded in just this way stay as they are."""

    codec: Codec
    parent: Rows
    _kept: Arrays | None

    def __init__(self, parent: Rows, codec: type[Codec], bytes_per_word: int | None = None) -> None:
        size = codec.checked_size(parent.dims, bytes_per_word)
        self.asked_bytes = bytes_per_word  # None where the size was left to the codec.
        # Kept codes last only for this run, so nothing that follows from them may last longer.
        store = Store() if codec.is_slow else parent.store.within(f"{codec.name}-{size}")
        super().__init__(parent.count, parent.dims, store, source_dims=parent.source_dims)
        if isinstance(parent, RoundedRows) and parent.is_stored_as(codec, size):
            self.parent, self.codec, self._kept = parent.parent, parent.codec, parent._kept
        else:
            self.parent, self.codec = parent, codec.fit(parent, size)
            self._kept = self._encode_all() if codec.is_slow else None

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self.codec.decode(self.codes(which))

    def codes(self, which: slice | Ids) -> Arrays:
        if self._kept is None:
            return self.codec.encode(self.parent[which])
        return {name: array[which] for name, array in self._kept.items()}

    def is_stored_as(self, codec: type[Codec], bytes_per_word: int | None) -> bool:
        """Whether this is the codec, and the size too if one is given."""
        return type(self.codec) is codec and bytes_per_word in (None, self.codec.bytes_per_word)

    def _encode_all(self) -> Arrays:
        kept = {
            name: np.empty((self.count, *example.shape[1:]), example.dtype)
            for name, example in self.codec.example_codes().items()
        }
        blocks = self.parent.map_blocks(self.codec.encode, "Encoding")
        for codes, span in zip(blocks, spans(self.count, self.parent.block_size), strict=True):
            for name, array in codes.items():
                kept[name][span] = array
        return kept
