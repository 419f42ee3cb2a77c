"""Maps what an entry holds. A mapping stays good after its entry is removed."""

import json
import math
import mmap
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def map_array(path: Path) -> NDArray[Any]:
    """A plain read-only array over one of our own ``.npy`` files. ValueError if it is cut short."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        flat = np.frombuffer(mapping, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if fortran else "C")


class PackedBytes(Mapping[str, bytes]):
    """Words and their bytes, kept as JSON in an array. Only writers ask for them, so they are parsed late."""

    def __init__(self, array: NDArray[np.uint8]) -> None:
        self.array = array

    @classmethod
    def of(cls, words: Mapping[str, bytes]) -> "PackedBytes":
        text = json.dumps({word: raw.hex() for word, raw in words.items()})
        return cls(np.frombuffer(text.encode("ascii"), np.uint8))

    @cached_property
    def _words(self) -> dict[str, bytes]:
        return {word: bytes.fromhex(digits) for word, digits in json.loads(self.array.tobytes()).items()}

    def __getitem__(self, word: str) -> bytes:
        return self._words[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)
