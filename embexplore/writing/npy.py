"""NumPy's ``.npy``: a bare matrix. Whatever else is needed to read it goes in files beside it."""

from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
import orjson

from embexplore.codecs import layout
from embexplore.writing.entries import Entries, Format, Write
from embexplore.writing.lines import NOT_UTF8, write_words


def write_header(file: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
    header = {"descr": dtype.newbyteorder("<").str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def write_matrix(entries: Entries, file: BinaryIO) -> None:
    (example,) = entries.rows.codec.example_codes().values()
    write_header(file, example.dtype, (entries.count, example.shape[1]))
    file.writelines(entries.matrix_blocks(lambda block, _ids: block.data))


def _write_words(entries: Entries, file: BinaryIO) -> None:
    if entries.space.vocabulary[0].startswith("\ufeff"):
        file.write("\ufeff".encode())  # Readers drop one such mark from the start of a file.
    write_words(entries, file)


def _write_note(entries: Entries, file: BinaryIO) -> None:
    facts = {layout.CODEC: entries.codec.name, "version": entries.codec.version, "dims": entries.space.dims}
    file.write(orjson.dumps(facts, option=orjson.OPT_APPEND_NEWLINE))


def _companions(path: Path, entries: Entries | None) -> dict[Path, Write]:
    companions: dict[Path, Write] = {}
    words = path.with_suffix(".words.txt")
    # Row numbers need no file, but an old one must not be left to name the new rows.
    if words.exists() or (entries and any(key != str(row) for row, key in enumerate(entries.keys()))):
        companions[words] = _write_words
    if entries and not entries.codec.is_plain:
        companions[path.with_suffix(layout.NOTE_ENDING)] = _write_note
    return companions


NPY = Format(
    "NumPy .npy",
    write_matrix,
    holds=lambda codec: codec.matrix_type is not None,
    unfit=rf"[\r\n]|{NOT_UTF8}",
    companions=_companions,
)
