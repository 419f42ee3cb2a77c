"""NumPy's ``.npy``: a bare matrix. Other readers use its parts."""

import io
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore.loading.contents import Contents, check_matrix, in_blocks, paired, row_spans
from embexplore.loading.formats import _coded
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.lines import read_lines
from embexplore.loading.tables.wordlists import one_for_each, read_labels, words_for_rows

_LONGEST_HEADER = 16_384


def recognises(source: Source) -> bool:
    return source.peek(6) == b"\x93NUMPY"


def read(source: Source) -> Contents:
    matrix = StoredArray(source).as_matrix()
    words = _words_beside(source, len(matrix)) if source.reading.request.labels is None else None
    words = words or words_for_rows(source, len(matrix))
    return Contents("NumPy .npy", paired(words, _coded.beside(source, matrix)), len(matrix))


def word_files(name: str) -> list[str]:
    """Where the words of the matrix in this file may be: as we write them, and as HistWords does."""
    stem = re.sub(r"\.npy(\.gz|\.bz2|\.xz)?\Z", "", name)
    return [f"{stem}.words.txt", re.sub(r"-w\Z", "", stem) + "-vocab.pkl"]


def _words_beside(source: Source, count: int) -> list[str] | None:
    ours, hist_words = word_files(source.file_name)
    if file := source.sibling(ours):
        return one_for_each(file, read_lines(file), count)
    if file := source.sibling(hist_words):
        return read_labels(file, count, typed=False)
    return None


class StoredArray:
    """An array whose header has been read. Its data can be taken once, in any one of these ways."""

    def __init__(self, source: Source) -> None:
        self._source = source
        header = io.BytesIO(source.peek(_LONGEST_HEADER))
        short = np.lib.format.read_magic(header) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if short else np.lib.format.read_array_header_2_0
        self.shape, self._fortran, self.dtype = read_header(header)
        self._offset = header.tell()
        if min(self.shape, default=0) < 0:
            raise ValueError(f"impossible shape {self.shape}")

    def __len__(self) -> int:
        return self.shape[0]

    def as_matrix(self) -> "StoredArray":
        if self.dtype.hasobject:
            raise self._source.error("holds pickled Python objects. Save a plain matrix of numbers instead.")
        check_matrix(self.shape, self.dtype, self._source.error)
        return self

    def blocks(self) -> Iterator[NDArray[Any]]:
        if self._fortran and len(self.shape) == 2:
            yield from in_blocks(self.mapped())
            return
        self._source.read(self._offset)
        for span in row_spans(len(self), math.prod(self.shape[1:]) * self.dtype.itemsize // 4):
            yield self._next((span.stop - span.start, *self.shape[1:]))

    def whole(self) -> NDArray[Any]:
        self._source.read(self._offset)
        return self._next(self.shape)

    def pickled(self) -> Source:
        """The pickle that an array of Python objects is stored as."""
        self._source.read(self._offset)
        return self._source

    def mapped(self) -> NDArray[Any]:
        return self._shaped(memoryview(self._source.mapped())[self._offset :], self.shape)

    def _next(self, shape: tuple[int, ...]) -> NDArray[Any]:
        return self._shaped(self._source.read(math.prod(shape) * self.dtype.itemsize), shape)

    def _shaped(self, data: bytes | memoryview, shape: tuple[int, ...]) -> NDArray[Any]:
        if len(data) < math.prod(shape) * self.dtype.itemsize:
            raise EOFError
        flat = np.frombuffer(data, self.dtype, math.prod(shape))
        return flat.reshape(shape, order="F" if self._fortran else "C")
