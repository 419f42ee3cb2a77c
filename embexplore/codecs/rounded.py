"""Rows as they come back from a file."""

from embexplore._support.arrays import Float32, Ids
from embexplore.codecs.codec import Codec
from embexplore.vectors.rows import Rows


class RoundedRows(Rows):
    def __init__(self, parent: Rows, codec: type[Codec], bytes_per_word: int) -> None:
        store = parent.store.within(f"{codec.name}-{bytes_per_word}")
        super().__init__(parent.count, parent.dims, store, source_dims=parent.source_dims)
        self.parent = parent
        self.codec = codec.fit(parent, bytes_per_word)

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self.codec.round(self.parent[which])
