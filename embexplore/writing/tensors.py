"""The formats that hold the matrix in one piece, in any precision: NumPy's ``.npz``, and safetensors."""

import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any, BinaryIO

import numpy as np
import orjson

from embexplore._support.arrays import Ids
from embexplore._support.parallel import spans
from embexplore._support.text import byte_size, quote
from embexplore.codecs import CODECS
from embexplore.loading import limits
from embexplore.writing.entries import Entries, Format
from embexplore.writing.lines import NOT_UTF8

_LARGEST_STRING_ARRAY = 2_000_000_000  # bytes. GoogleNews takes 1.2 GB.
_CHARACTERS_AT_ONCE = 2**22
_LONGEST_HEADER = 100_000_000  # bytes, in the safetensors library
_TENSOR_TYPES = {"float32": "F32", "float16": "F16", "int8": "I8"}


def write_npy_header(file: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": shape})


def _write_npz(entries: Entries, files: Sequence[BinaryIO]) -> None:
    with zipfile.ZipFile(files[0], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def member(name: str, dtype: np.dtype[Any], *shape: int) -> IO[bytes]:
            # Numbers hardly compress, and padded strings do. A ZipInfo of our own means "stored".
            info = f"{name}.npy" if dtype.kind == "U" else zipfile.ZipInfo(f"{name}.npy")
            file = archive.open(info, "w", force_zip64=True)
            write_npy_header(file, dtype, shape)
            return file

        for name, ids in _string_arrays(entries):
            width = max(1, len(_longest(entries, ids)))
            with member(name, np.dtype(f"<U{width}"), len(ids)) as file:
                for span in spans(len(ids), max(1, _CHARACTERS_AT_ONCE // max(width, 64))):
                    file.write(np.array(entries.vocabulary.take(ids[span]), f"<U{width}").tobytes())
        with member("vectors", entries.stored_type, *entries.shape) as file:
            scales = entries.write_blocks(file.write)
        extras = {
            "scales": np.concatenate(scales) if scales else np.empty(0),
            "alias_rows": entries.vocabulary.arrays["alias_rows"],
        }
        for name, array in extras.items():
            if len(array):
                with member(name, array.dtype, len(array)) as file:
                    file.write(array.tobytes())


def _string_arrays(entries: Entries) -> Iterator[tuple[str, Ids]]:
    yield "words", np.arange(entries.rows.count)
    if entries.vocabulary.alias_count:
        yield "aliases", entries.rows.count + np.arange(entries.vocabulary.alias_count)


def _longest(entries: Entries, ids: Ids) -> str:
    return max((max(keys, key=len) for keys in entries.key_batches(ids)), key=len)


def _too_much_padding(entries: Entries) -> str | None:
    allowed = min(_LARGEST_STRING_ARRAY, limits.unpacked_allowance(entries.rows.count * entries.rows.dims))
    for _, ids in _string_arrays(entries):
        longest = _longest(entries, ids)
        if (size := 4 * len(longest) * len(ids)) > allowed:
            return f"the word {quote(longest)}, since padding all words to its length takes {byte_size(size)}"
    return None


def _safetensors_header(entries: Entries) -> bytes:
    count, dims = entries.shape
    # The scales go first, where they are aligned whatever the size of the matrix.
    start = 4 * count if entries.dtype == "int8" else 0
    offsets = [start, start + count * dims * entries.stored_type.itemsize]
    tensors = {
        "embeddings": {"dtype": _TENSOR_TYPES[entries.dtype], "shape": [count, dims], "data_offsets": offsets}
    }
    if start:
        tensors["scales"] = {"dtype": "F32", "shape": [count], "data_offsets": [0, start]}
    words = b",".join(orjson.dumps(keys)[1:-1] for keys in entries.key_batches())
    header = orjson.dumps({"__metadata__": {"words": f"[{words.decode()}]"}, **tensors})
    return header + b" " * (-len(header) % 8)


def _write_safetensors(entries: Entries, files: Sequence[BinaryIO]) -> None:
    file, header = files[0], _safetensors_header(entries)
    file.writelines([len(header).to_bytes(8, "little"), header])
    file.write(bytes(4 * entries.rows.count if entries.dtype == "int8" else 0))
    scales = entries.write_blocks(file.write)
    file.seek(8 + len(header))
    file.writelines(part.astype("<f4").tobytes() for part in scales)


def _too_long_a_header(entries: Entries) -> str | None:
    if (size := len(_safetensors_header(entries))) > _LONGEST_HEADER:
        return f"{byte_size(size)} of words, since its header is limited to {byte_size(_LONGEST_HEADER)}"
    return None


# NumPy takes zero characters at the end of a string for padding.
NPZ = Format("NumPy .npz", _write_npz, tuple(CODECS), r"\x00\Z", _too_much_padding, copies_aliases=False)
SAFETENSORS = Format("safetensors", _write_safetensors, tuple(CODECS), NOT_UTF8, _too_long_a_header)
