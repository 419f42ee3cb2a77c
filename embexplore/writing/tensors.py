"""The formats of named arrays, which hold any codec: NumPy's ``.npz``, and safetensors."""

import math
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any, BinaryIO, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from embexplore._support.arrays import Ids
from embexplore._support.parallel import spans
from embexplore._support.text import byte_size, quote
from embexplore.codecs import layout
from embexplore.loading import limits
from embexplore.writing import npy
from embexplore.writing.entries import Entries, Format
from embexplore.writing.lines import NOT_UTF8

_LARGEST_STRING_ARRAY = 2_000_000_000  # bytes. GoogleNews takes 1.2 GB.
_CHARACTERS_AT_ONCE = 2**22
_LONGEST_HEADER = 100_000_000  # bytes, in the safetensors library
_ROOM_FOR_TENSORS = 2_000  # bytes of that header


class _Tensor(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    blocks: Callable[[], Iterator[NDArray[Any]]]

    @classmethod
    def of(cls, name: str, array: NDArray[Any]) -> "_Tensor":
        return cls(name, array.dtype, array.shape, lambda: iter([layout.as_stored(array)]))

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def _tensors(entries: Entries, matrix_name: str) -> list[_Tensor]:
    """All but the words. Write them in this order: the first makes the codes, and holds back only small ones."""
    codec = entries.rows.codec
    examples = codec.example_codes()
    widest, *others = sorted(examples, key=lambda name: -examples[name][0].size)
    held_back: dict[str, list[NDArray[Any]]] = {name: [] for name in others}
    checksums = layout.Checksums()

    def stored_name(name: str) -> str:
        if not codec.is_plain:
            return layout.CODES + name
        return matrix_name if name == "vectors" else name

    def widest_blocks() -> Iterator[NDArray[Any]]:
        for codes in entries.code_blocks(lambda codes, _ids: codes):
            if not codec.is_plain:
                checksums.add({stored_name(name): array for name, array in codes.items()})
            for name in others:
                held_back[name].append(codes[name])
            yield codes[widest]

    def per_row(name: str, blocks: Callable[[], Iterator[NDArray[Any]]]) -> _Tensor:
        return _Tensor(
            stored_name(name), examples[name].dtype, (entries.count, *examples[name].shape[1:]), blocks
        )

    tensors = [per_row(widest, widest_blocks), *(per_row(name, held_back[name].__iter__) for name in others)]
    if not codec.is_plain:
        tables = {layout.TABLES + name: table for name, table in codec.tables.items()}
        checksums.add(tables)
        shape = (len(examples) + len(tables),)
        tensors += [
            *(_Tensor.of(name, table) for name, table in tables.items()),
            _Tensor.of(layout.HEADER, np.array([[codec.version, codec.dims]], np.int64)),
            _Tensor(layout.CHECKSUMS, np.dtype(np.uint32), shape, lambda: iter([checksums.as_array()])),
        ]
    if len(entries.alias_rows):
        tensors.append(_Tensor.of("alias_rows", entries.alias_rows))
    return tensors


def _write_npz(entries: Entries, file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def member(name: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> IO[bytes]:
            # Numbers hardly compress, and padded strings do. A ZipInfo of our own means "stored".
            info = f"{name}.npy" if dtype.kind == "U" else zipfile.ZipInfo(f"{name}.npy")
            part = archive.open(info, "w", force_zip64=True)
            npy.write_header(part, dtype, shape)
            return part

        for name, ids in _keys_by_kind(entries).items():
            width = max(1, len(_longest(entries, ids)))
            with member(name, np.dtype(f"<U{width}"), (len(ids),)) as part:
                for span in spans(len(ids), max(1, _CHARACTERS_AT_ONCE // max(width, 64))):
                    part.write(np.array(entries.space.vocabulary.take(ids[span]), f"<U{width}").tobytes())
        tensors = _tensors(entries, "vectors")
        if not entries.codec.is_plain:
            tensors.append(_Tensor.of(layout.CODEC, np.array(entries.codec.name)))
        for tensor in tensors:
            with member(tensor.name, tensor.dtype, tensor.shape) as part:
                part.writelines(block.data for block in tensor.blocks())


def _keys_by_kind(entries: Entries) -> dict[str, Ids]:
    kinds = {"words": np.arange(entries.count), "aliases": entries.alias_ids}
    return {name: ids for name, ids in kinds.items() if len(ids)}


def _longest(entries: Entries, ids: Ids) -> str:
    return max(entries.keys(ids), key=len)


def _too_much_padding(entries: Entries) -> str | None:
    least_size = entries.count * min(entries.space.dims, entries.bytes_per_word or entries.space.dims)
    allowed = min(_LARGEST_STRING_ARRAY, limits.unpacked_allowance(least_size))
    for ids in _keys_by_kind(entries).values():
        longest = _longest(entries, ids)
        if (size := 4 * len(longest) * len(ids)) > allowed:
            return f"the word {quote(longest)}, since padding all words to its length takes {byte_size(size)}"
    return None


def _metadata(entries: Entries) -> dict[str, str]:
    metadata = {}
    for name, ids in _keys_by_kind(entries).items():
        keys = b",".join(orjson.dumps(batch)[1:-1] for batch in entries.key_batches(ids))
        metadata[name] = f"[{keys.decode()}]"
    if not entries.codec.is_plain:
        metadata[layout.CODEC] = entries.codec.name
    return metadata


def _write_safetensors(entries: Entries, file: BinaryIO) -> None:
    tensors = _tensors(entries, "embeddings")
    # The format allows no gaps. With the widest types first, every tensor is aligned.
    starts, end = {}, 0
    for tensor in sorted(tensors, key=lambda tensor: -tensor.dtype.itemsize):
        starts[tensor.name], end = end, end + tensor.size
    index = {
        tensor.name: {
            "dtype": f"{tensor.dtype.kind.upper()}{8 * tensor.dtype.itemsize}",
            "shape": tensor.shape,
            "data_offsets": [starts[tensor.name], starts[tensor.name] + tensor.size],
        }
        for tensor in tensors
    }
    header = orjson.dumps({"__metadata__": _metadata(entries), **index})
    header += b" " * (-len(header) % 8)
    file.writelines([len(header).to_bytes(8, "little"), header])
    for tensor in tensors:
        file.seek(8 + len(header) + starts[tensor.name])
        file.writelines(block.data for block in tensor.blocks())


def _too_long_a_header(entries: Entries) -> str | None:
    if (size := len(orjson.dumps(_metadata(entries)))) + _ROOM_FOR_TENSORS > _LONGEST_HEADER:
        return f"{byte_size(size)} of words, since its header is limited to {byte_size(_LONGEST_HEADER)}"
    return None


NPZ = Format(
    "NumPy .npz",
    _write_npz,
    holds=lambda _codec: True,
    unfit=r"\x00\Z",  # NumPy takes zero characters at the end of a string for padding.
    objection=_too_much_padding,
    shares_aliases=True,
)
SAFETENSORS = Format(
    "safetensors",
    _write_safetensors,
    holds=lambda _codec: True,
    unfit=NOT_UTF8,
    objection=_too_long_a_header,
    shares_aliases=True,
)
