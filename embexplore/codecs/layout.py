"""How an .npz or safetensors file holds a codec that is not plain. Writers and readers share these names.

None of them is a usual name for a matrix, and `HEADER` is a second matrix beside the codes. So a reader that
knows no codecs refuses the file, and does not take the codes for vectors.
"""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore.codecs.codec import Arrays

CODEC = "codec"  # Its name: a string in an .npz, and a metadata entry in safetensors.
HEADER = "header"  # [[version, dims]]
CODES = "codes."  # Before the name of each array with an entry for each row.
TABLES = "tables."  # Before the name of each table.
CHECKSUMS = "checksums"  # The CRC-32 of each of those arrays, in the order of their names.
NOTE_ENDING = ".codec.json"  # An .npy has no room for names, so they go in a file beside it.


def as_stored(array: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(array, array.dtype.newbyteorder("<"), order="C")


class Checksums:
    """Running CRC-32s of named arrays, which may come a block at a time."""

    def __init__(self) -> None:
        self.by_name: dict[str, int] = {}

    def add(self, arrays: Arrays) -> None:
        for name, array in arrays.items():
            self.by_name[name] = zlib.crc32(as_stored(array).data, self.by_name.get(name, 0))

    def as_array(self) -> NDArray[np.uint32]:
        return np.array([self.by_name[name] for name in sorted(self.by_name)], "<u4")
