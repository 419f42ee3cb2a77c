"""Rows as they come back from a file."""

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans
from embexplore.codecs.codec import Arrays, Codec
from embexplore.vectors.rows import Rows
from embexplore.vectors.store import Store


class _KeptCodes:
    """A slow codec's codes. A row is encoded when it is first asked for, so a few rows never wait for all."""

    def __init__(self, rows: Rows, codec: Codec) -> None:
        self._rows, self._codec = rows, codec
        self._is_encoded = np.zeros(rows.count, np.bool_)
        self._codes = {
            name: np.empty((rows.count, *example.shape[1:]), example.dtype)
            for name, example in codec.example_codes().items()
        }

    def __getitem__(self, which: slice | Ids) -> Arrays:
        """Threads may call it at once. At worst two of them encode a row, and both give it the same code."""
        ids = np.arange(*which.indices(self._rows.count)) if isinstance(which, slice) else which
        missing = np.unique(ids[~self._is_encoded[ids]])
        for span in spans(len(missing), self._rows.block_size):
            for name, array in self._codec.encode(self._rows[missing[span]]).items():
                self._codes[name][missing[span]] = array
            self._is_encoded[missing[span]] = True
        return {name: array[which] for name, array in self._codes.items()}


class RoundedRows(Rows):
    """`parent`, encoded and decoded. Rows that were already rounded in just this way stay as they are."""

    codec: Codec
    parent: Rows
    _kept: _KeptCodes | None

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
            self._kept = _KeptCodes(parent, self.codec) if codec.is_slow else None

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self.codec.decode(self.codes(which))

    def codes(self, which: slice | Ids) -> Arrays:
        return self.codec.encode(self.parent[which]) if self._kept is None else self._kept[which]

    def is_stored_as(self, codec: type[Codec], bytes_per_word: int | None) -> bool:
        """Whether this is the codec, and the size too if one is given."""
        return type(self.codec) is codec and bytes_per_word in (None, self.codec.bytes_per_word)
