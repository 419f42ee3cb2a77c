"""binary: the sign of each coordinate, laid out as sentence-transformers' ``ubinary``."""

import numpy as np

from embexplore._support.arrays import Float32
from embexplore.codecs.codec import Arrays, Codec


class BinaryCodec(Codec):
    name = "binary"
    matrix_type = np.uint8

    @classmethod
    def sizes(cls, dims: int) -> list[int]:
        return [(dims + 7) // 8]

    def encode(self, block: Float32) -> Arrays:
        return {"bits": np.packbits(block > 0, axis=1)}

    def decode(self, codes: Arrays) -> Float32:
        """+1 and −1, so that both metrics rank the rows as the Hamming distance does."""
        return np.unpackbits(codes["bits"], axis=1, count=self.dims).astype(np.float32) * 2 - 1
