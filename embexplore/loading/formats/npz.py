"""NumPy's ``.npz``: a matrix or a codec's arrays, perhaps with words, scales and aliases."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from embexplore._support.text import counted, quote
from embexplore.codecs import layout
from embexplore.loading.contents import Contents, paired, scaled
from embexplore.loading.formats import _pickles
from embexplore.loading.formats._coded import CodedMatrix
from embexplore.loading.formats.npy import StoredArray
from embexplore.loading.sources.folders import ZipFolder
from embexplore.loading.sources.source import Source, some
from embexplore.loading.tables import rule
from embexplore.loading.tables.wordlists import words_for_rows

MATRIX_NAMES = ("vectors", "embeddings", "embedding", "vector", "matrix")


def recognises(source: Source) -> bool:
    """A zip whose first member is an array, unless it is named as an archive of separate files."""
    head = source.peek(1024)
    first_member = head[30 : 30 + int.from_bytes(head[26:28], "little")]
    is_array = re.fullmatch(rb"[^/]+\.npy", first_member) is not None
    return head.startswith(b"PK\x03\x04") and is_array and not source.file_name.lower().endswith(".zip")


def read(source: Source) -> Contents:
    arrays = stored_arrays(source)
    if {"indptr", "indices"} <= arrays.keys():
        raise source.error("holds a sparse matrix. Make it dense first, or reduce it.")

    def names(kinds: str, axes: tuple[int, ...]) -> list[str]:
        return [
            name for name, array in arrays.items() if array.dtype.kind in kinds and len(array.shape) in axes
        ]

    matrix: StoredArray | CodedMatrix
    if layout.CODEC in arrays and any(name.startswith(layout.CODES) for name in arrays):
        matrix = CodedMatrix(source, str(arrays[layout.CODEC].whole()), arrays)
    else:
        matrix = arrays[pick(source, "matrix", names("fiub", (2,)), MATRIX_NAMES, list(arrays))].as_matrix()
    count = len(matrix)
    texts = [name for name in names("USO", (1, 2)) if name != "aliases"]
    words: Iterable[str]
    if source.reading.request.labels is not None or not texts:
        words = words_for_rows(source, count)
    else:
        strings = arrays[pick(source, "array of words", texts, rule.WORDS, list(arrays))]
        if (found := math.prod(strings.shape)) != count:
            raise source.error(
                f"has {counted(found, 'word')} and {counted(count, 'vector')}. It needs one word for each."
            )
        words = _strings(source, strings)
    scales = arrays["scales"].whole() if "scales" in arrays else None
    blocks = scaled(paired(words, matrix.blocks()), scales, count, source.error)
    return Contents("NumPy .npz", blocks, count, _aliases(source, arrays, count))


def stored_arrays(source: Source) -> dict[str, StoredArray]:
    archive = ZipFolder(source)
    members = {name[:-4]: archive.open(name) for name in archive.names() if name.endswith(".npy")}
    return {name: StoredArray(member) for name, member in members.items() if member}


def pick(source: Source, what: str, fitting: list[str], usual: Sequence[str], everything: list[str]) -> str:
    """The only name that fits, or else the one with a usual name."""
    named = ([name for name in fitting if rule.is_headed(name, pattern)] for pattern in usual)
    fitting = next(filter(None, named), fitting)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise source.error(
            f"has more than one {what}: {some(fitting)}. Call the right one {quote(usual[0])}."
        )
    raise source.error(f"has no {what}, only {some(everything)}. It needs a row of numbers for each word.")


def _strings(source: Source, array: StoredArray) -> Iterator[str]:
    """A block at a time: every string takes as much room as the longest."""
    if array.dtype.hasobject:  # pandas gives these
        words = _pickles.as_words(_pickles.load(array.pickled()), source)
        if len(words) != math.prod(array.shape):
            raise ValueError("its words do not match their shape")
        yield from words
        return
    for block in array.blocks():
        strings = block.ravel().tolist()
        yield from source.reading.decode(strings) if array.dtype.kind == "S" else map(str, strings)


def _aliases(source: Source, arrays: dict[str, StoredArray], count: int) -> dict[str, int]:
    if "aliases" not in arrays or "alias_rows" not in arrays:
        return {}
    return checked_aliases(_strings(source, arrays["aliases"]), arrays["alias_rows"].whole(), count)


def checked_aliases(keys: Iterable[str], alias_rows: NDArray[Any], count: int) -> dict[str, int]:
    rows = alias_rows.tolist()
    if not all(type(row) is int and 0 <= row < count for row in rows):
        raise ValueError("alias_rows names rows that it does not have")
    return dict(zip(keys, rows, strict=True))
