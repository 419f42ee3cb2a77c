"""float32 and float16: each number as it is, or rounded to half the bytes."""

import numpy as np

from embexplore._support.arrays import Float32
from embexplore.codecs.codec import Arrays, Codec
from embexplore.errors import OptionError
from embexplore.vectors.rows import Rows

_LARGEST_FLOAT16 = float(np.finfo(np.float16).max)


class Float32Codec(Codec):
    name = "float32"
    is_lossless = True
    is_plain = True
    matrix_type = np.float32

    @classmethod
    def sizes(cls, dims: int) -> list[int]:
        return [4 * dims]

    def encode(self, block: Float32) -> Arrays:
        return {"vectors": block}

    def decode(self, codes: Arrays) -> Float32:
        return codes["vectors"]


class Float16Codec(Codec):
    name = "float16"
    is_plain = True
    matrix_type = np.float16

    @classmethod
    def sizes(cls, dims: int) -> list[int]:
        return [2 * dims]

    @classmethod
    def can_hold(cls, rows: Rows) -> bool:
        return rows.length_range[1] <= _LARGEST_FLOAT16  # No coordinate exceeds its vector's length.

    def encode(self, block: Float32) -> Arrays:
        if _LARGEST_FLOAT16 < (largest := np.abs(block).max(initial=0)) < np.inf:
            raise OptionError(f"The value {largest:g} is too large for float16: use int8 or float32.")
        return {"vectors": block.astype(np.float16)}

    def decode(self, codes: Arrays) -> Float32:
        return codes["vectors"].astype(np.float32)
