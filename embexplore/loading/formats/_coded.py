"""Vectors that are stored as a codec's codes, in an .npz, a safetensors file or an .npy."""

import json
import math
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import quote
from embexplore.codecs import CODECS, layout
from embexplore.codecs.codec import Arrays, Codec
from embexplore.loading.contents import check_width, row_spans
from embexplore.loading.sources.source import Source


class Stored(Protocol):
    """An array in a file. Its data is taken once, in either of the two ways."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def whole(self) -> NDArray[Any]: ...
    def blocks(self) -> Iterator[NDArray[Any]]: ...


class Mapped:
    """A mapped array, as a `Stored` one."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self.shape, self.dtype = array, array.shape, array.dtype

    def whole(self) -> NDArray[Any]:
        return self._array

    def blocks(self) -> Iterator[NDArray[Any]]:
        return (self._array[span] for span in row_spans(self.shape[0], math.prod(self.shape[1:])))


class CodedMatrix:
    """The matrix that a file's arrays stand for. `name` is the codec's, as the file gives it."""

    def __init__(self, source: Source, name: str, arrays: Mapping[str, Stored]) -> None:
        version, *rest = arrays[layout.HEADER].whole().ravel().tolist()
        codec = _codec(source, name, version)
        self._codes = {name: array for name, array in arrays.items() if name.startswith(layout.CODES)}
        tables = {name: array.whole() for name, array in arrays.items() if name.startswith(layout.TABLES)}
        self._expected = _checksums(arrays, sorted([*self._codes, *tables]))
        self._checksums = layout.Checksums()
        self._checksums.add(tables)
        self._verify()
        (dims,) = rest
        check_width(dims, source.error)
        self._codec = codec(dims, _without(layout.TABLES, tables))
        self._count = _checked_count(self._codec, _without(layout.CODES, self._codes))

    def __len__(self) -> int:
        return self._count

    def blocks(self) -> Iterator[NDArray[Any]]:
        widest = max(self._codes, key=lambda name: math.prod(self._codes[name].shape))
        others = {name: array.whole() for name, array in self._codes.items() if name != widest}
        start = 0
        for block in self._codes[widest].blocks():
            codes = {widest: block} | {name: array[start:][: len(block)] for name, array in others.items()}
            self._checksums.add(codes)
            yield from _decoded(self._codec, _without(layout.CODES, codes), len(block))
            start += len(block)
        self._verify()

    def _verify(self) -> None:
        for name, found in self._checksums.by_name.items():
            if found != self._expected.get(name, found):
                raise ValueError(f"{name} does not match its checksum")


def beside(source: Source, matrix: Stored) -> Iterator[NDArray[Any]]:
    """The blocks of an .npy, decoded if a note beside it names the codec that they belong to."""
    note = source.sibling(posixpath.splitext(source.file_name)[0] + layout.NOTE_ENDING)
    if note is None or matrix.dtype.kind == "f":  # Floats stand for themselves, whatever an old note says.
        return matrix.blocks()
    with note.blamed():
        facts = json.loads(note.read())
        check_width(facts["dims"], note.error)
        codec = _codec(note, facts[layout.CODEC], facts["version"])(facts["dims"])
        (name,) = codec.example_codes()
        _checked_count(codec, {name: matrix})
    return (rows for block in matrix.blocks() for rows in _decoded(codec, {name: block}, len(block)))


def _codec(source: Source, name: str, version: int) -> type[Codec]:
    if name not in CODECS or version != CODECS[name].version:
        raise source.error(
            f"stores its vectors as {quote(name)}, version {version}, which this embexplore does not know. "
            "Upgrade embexplore."
        )
    return CODECS[name]


def _checksums(arrays: Mapping[str, Stored], names: list[str]) -> dict[str, int]:
    """Someone who edits a file may leave them out."""
    if layout.CHECKSUMS not in arrays:
        return {}
    if arrays[layout.CHECKSUMS].shape != (len(names),):
        raise ValueError("its arrays do not match its checksums")
    return dict(zip(names, arrays[layout.CHECKSUMS].whole().tolist(), strict=True))


def _checked_count(codec: Codec, codes: Mapping[str, Stored]) -> int:
    """The number of rows, once the arrays are seen to be what the codec makes."""
    count = max((array.shape[0] for array in codes.values()), default=0)
    wanted = {name: ((count, *one.shape[1:]), one.dtype.name) for name, one in codec.example_codes().items()}
    if {name: (array.shape, array.dtype.name) for name, array in codes.items()} != wanted:
        raise ValueError(f"its codes do not have the shape of {codec.name}")
    return count


def _decoded(codec: Codec, codes: Arrays, count: int) -> Iterator[NDArray[Any]]:
    """In smaller blocks still, since vectors are much larger than their codes."""
    for span in row_spans(count, codec.dims):
        yield codec.decode({name: array[span] for name, array in codes.items()})


def _without(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): array for name, array in arrays.items()}
