"""int8: each word as whole numbers from −127 to 127, and one float32 scale."""

import numpy as np

from embexplore._support.arrays import Float32
from embexplore.codecs.codec import Arrays, Codec


class Int8Codec(Codec):
    name = "int8"
    is_plain = True

    @classmethod
    def sizes(cls, dims: int) -> list[int]:
        return [dims + 4]

    def encode(self, block: Float32) -> Arrays:
        scales = np.abs(block).max(axis=1) / np.float32(127)
        steps = block / np.where(scales > 0, scales, np.float32(1))[:, None]
        np.clip(np.rint(steps, out=steps), -127, 127, out=steps)
        return {"vectors": steps.astype(np.int8), "scales": scales}

    def decode(self, codes: Arrays) -> Float32:
        rows: Float32 = codes["vectors"].astype(np.float32) * codes["scales"][:, None]
        return rows
