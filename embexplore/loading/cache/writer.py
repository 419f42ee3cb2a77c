"""Fills a new entry's folder. Files are written, not mapped: a full disk is then an error, and no crash."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from embexplore.feedback import progress
from embexplore.loading.cache import layout
from embexplore.loading.cache.arrays import PackedBytes
from embexplore.loading.cache.record import EntryRecord, full_location, identity, write_record
from embexplore.loading.contents import Collected, in_blocks
from embexplore.loading.sources.source import Reading
from embexplore.loading.subwords import Ngrams

_NPY_HEADER_BYTES = 128  # what NumPy writes for any two-axis shape


@contextmanager
def matrix_file(folder: Path) -> Iterator[BinaryIO]:
    """Takes float32 rows. `finish_entry` puts their shape in front, once it is known."""
    with (folder / layout.MATRIX).open("wb") as file:
        file.seek(_NPY_HEADER_BYTES)
        yield file


def keep_ngrams(folder: Path, ngrams: Ngrams) -> None:
    """The table may be gigabytes, but it is copied: the user's file may be trained anew at any time."""
    with (
        (folder / layout.NGRAMS).open("wb") as file,
        progress("Keeping subwords", len(ngrams.table)) as advance,
    ):
        _write_header(file, ngrams.table.shape)
        for block in in_blocks(ngrams.table):
            file.write(np.ascontiguousarray(block, np.float32).data)
            advance(len(block))


def finish_entry(folder: Path, collected: Collected, reading: Reading) -> EntryRecord:
    request, inputs, words = reading.request, reading.inputs(), len(collected.vocabulary)
    with (folder / layout.MATRIX).open("r+b") as file:
        _write_header(file, (words, collected.dims))
    for name, array in collected.vocabulary.arrays.items():
        np.save(folder / f"{name}.npy", array)
    if collected.undecoded:
        np.save(folder / layout.UNDECODED, PackedBytes.of(collected.undecoded).array)
    location = full_location(request)
    record = EntryRecord(
        identity=identity(request),
        source=location if request.name in Path(location).as_posix() else request.name,
        stamps=reading.stamps,
        files=[str(path) for path in inputs.paths],
        vector_file=None if inputs.vector_file is None else str(inputs.vector_file),
        limit=request.limit if request.limit == words else None,
        words=words,
        dims=collected.dims,
        format=collected.format,
        ngrams=None if collected.ngrams is None else collected.ngrams.settings,
        undecoded=len(collected.undecoded),
        notes=reading.notes,
        warnings=reading.warnings,
    )
    write_record(folder, record)
    return record


def _write_header(file: BinaryIO, shape: tuple[int, ...]) -> None:
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
