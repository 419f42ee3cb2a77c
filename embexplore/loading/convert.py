"""Reads a model from its files, into a cache entry or into memory."""

import io
import json
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from embexplore._support.arrays import Float32
from embexplore._support.text import visible
from embexplore.errors import OptionError
from embexplore.feedback import notice, progress
from embexplore.loading import cache, formats
from embexplore.loading.cache.staging import staging
from embexplore.loading.containers import open_vectors
from embexplore.loading.contents import Collector, Contents, in_blocks
from embexplore.loading.sources.request import Request, stamp
from embexplore.loading.sources.source import Reading, Source
from embexplore.loading.subwords import Ngrams
from embexplore.vectors.model import Model
from embexplore.vectors.vocabulary import Vocabulary

_NPY_HEADER_BYTES = 128  # what NumPy writes for any two-axis shape
_STEPS = 1000


class _Outcome(NamedTuple):
    contents: Contents
    vocabulary: Vocabulary
    dims: int
    reading: Reading


def read_into_cache(request: Request) -> Model:
    """Convert once. A cache that is full or cannot be written only costs time."""
    cache.size_cap()  # A bad setting should not wait for the end of a long read.
    try:
        with staging(cache.entries_folder(), cache.key(request), request.name) as partial:
            if model := cache.open_entry(request):
                return model
            cache.remove_stale(request)
            partial.mkdir()
            reading = _write_entry(partial, request)
            model = cache.map_entry(partial.rename(partial.with_suffix("")), request.name)
    except OSError as error:
        model = read_into_memory(request)
        notice(
            f"Cannot write to the cache in {visible(str(cache.cache_folder()))} ({error.strerror or error}), "
            "so the vectors are read anew each time. Set EMBEXPLORE_CACHE to another folder."
        )
        return model
    cache.evict()
    reading.give_notes()
    return model


def read_into_memory(request: Request) -> Model:
    buffer = io.BytesIO()
    contents, vocabulary, dims, reading = _read(request, buffer.write)
    matrix = np.frombuffer(buffer.getbuffer().toreadonly(), np.float32).reshape(-1, dims)
    reading.give_notes()
    notes = tuple(reading.notes)
    return Model(vocabulary, matrix, request.name, contents.format, subwords=contents.ngrams, notes=notes)


def _write_entry(folder: Path, request: Request) -> Reading:
    # Written, not mapped: a full disk is then an exception, where a mapping would kill the process.
    with (folder / "matrix.npy").open("wb") as file:
        file.seek(_NPY_HEADER_BYTES)
        contents, vocabulary, dims, reading = _read(request, file.write)
        file.seek(0)
        header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": (len(vocabulary), dims)}
        np.lib.format.write_array_header_1_0(file, header)
    for name, array in vocabulary.arrays.items():
        np.save(folder / f"{name}.npy", array)
    identity = cache.identity(request)
    record = {
        "identity": identity,
        "source": identity[0] if request.name in Path(identity[0]).as_posix() else request.name,
        "stamps": reading.stamps,
        "limit": request.limit if request.limit == len(vocabulary) else None,
        "words": len(vocabulary),
        "dims": dims,
        "format": contents.format,
        "ngrams": contents.ngrams and _keep_ngrams(folder, contents.ngrams),
        "notes": reading.notes,
        "warnings": reading.warnings,
    }
    (folder / cache.RECORD).write_text(json.dumps(record), "ascii")
    return reading


def _keep_ngrams(folder: Path, ngrams: Ngrams) -> dict[str, Any]:
    """Where the n-grams' table is to be found. It may be gigabytes, so it is copied only if it must be."""
    if ngrams.home is None:
        with (folder / "ngrams").open("wb") as file, progress("Keeping subwords", None):
            file.writelines(np.ascontiguousarray(block, "<f4").data for block in in_blocks(ngrams.table))
    path, offset = ngrams.home or ("ngrams", 0)
    lengths = [ngrams.shortest, ngrams.longest]
    return {"path": str(path), "offset": offset, "shape": ngrams.table.shape, "lengths": lengths}


def _read(request: Request, write: Callable[[Any], object]) -> _Outcome:
    """Pass the rows to `write`. An OSError is `write`'s own: trouble in reading is a FileError."""
    with Reading(request) as reading:
        layers = open_vectors(reading)
        source = layers[-1]
        with progress(f"Reading {visible(request.name)}", _STEPS if source.size else None) as advance:
            with source.blamed():
                contents = formats.read(source)
            if request.labels and not reading.used_labels:
                raise OptionError(f"{source.name} has its own words, so leave out --labels.")
            collector = Collector(contents, reading, source.error)
            shown = 0
            with closing(_rows(collector, source)) as blocks:
                for rows in blocks:
                    write(rows)
                    done = int(_STEPS * _share_done(collector.rows_read, contents, source))
                    advance(max(0, done - shown))
                    shown = max(shown, done)
            vocabulary = collector.vocabulary()
            if len(vocabulary) != request.limit:
                with source.blamed():
                    for layer in reversed(layers):
                        layer.verify()
        if any(stamp(path) != then for path, then in reading.stamps.items() if not Path(path).is_dir()):
            raise source.error("changed while it was being read. Wait until it is written, and try again.")
    return _Outcome(contents, vocabulary, collector.dims, reading)


def _rows(collector: Collector, source: Source) -> Generator[Float32, None, None]:
    with source.blamed():
        yield from collector.rows()


def _share_done(rows: int, contents: Contents, source: Source) -> float:
    of_file = rows / contents.count if contents.count else source.position() / (source.size or np.inf)
    return min(1, max(of_file, rows / (source.reading.request.limit or np.inf)))
