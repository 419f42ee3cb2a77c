"""Reads a model from its files, into a cache entry or into memory."""

import io
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from embexplore._support.arrays import Float32
from embexplore._support.paths import cache_folder
from embexplore._support.text import visible
from embexplore.errors import OptionError
from embexplore.feedback import notice, progress
from embexplore.loading import formats
from embexplore.loading.cache import entries, eviction, writer
from embexplore.loading.cache.layout import entries_folder
from embexplore.loading.cache.record import key
from embexplore.loading.containers import open_vectors
from embexplore.loading.contents import Collected, Collector, Contents
from embexplore.loading.sources.request import Request, is_pipe
from embexplore.loading.sources.source import Reading, Source
from embexplore.loading.sources.stamps import changed_paths
from embexplore.loading.subwords import Ngrams
from embexplore.vectors.model import Model

_STEPS = 1000


def read_into_cache(request: Request) -> Model:
    """Convert once. A cache that is full or cannot be written only costs time."""
    from embexplore.loading.cache.staging import staging  # Its lock is slow to import, and writers need none.

    eviction.size_cap()  # A bad setting should not wait for the end of a long read.
    try:
        with staging(entries_folder(), key(request), request.name) as draft:
            if model := entries.open_entry(request):  # Another process has just made it.
                return model
            entries.remove_stale(request)
            draft.mkdir()
            with writer.matrix_file(draft) as file:
                collected, reading = _read(request, file.write, partial(writer.keep_ngrams, draft))
            record = writer.finish_entry(draft, collected, reading)
            model = entries.map_entry(draft.rename(draft.with_suffix("")), record, request.name)
    except OSError as error:
        model = read_into_memory(request)
        notice(
            f"Cannot write to the cache in {visible(str(cache_folder()))} ({error.strerror or error}), "
            "so the vectors are read anew each time. Set EMBEXPLORE_CACHE to another folder."
        )
        return model
    eviction.evict()
    reading.give_notes()
    return model


def read_into_memory(request: Request) -> Model:
    def keep_ngrams(ngrams: Ngrams) -> None:
        if not is_pipe(request.location):  # A pipe's are mapped from a temporary file of our own.
            ngrams.copy_into_memory()

    buffer = io.BytesIO()
    collected, reading = _read(request, buffer.write, keep_ngrams)
    reading.give_notes()
    return Model(
        collected.vocabulary,
        np.frombuffer(buffer.getbuffer().toreadonly(), np.float32).reshape(-1, collected.dims),
        request.name,
        collected.format,
        subwords=collected.ngrams,
        notes=tuple(reading.notes),
        files=reading.inputs(),
        undecoded=collected.undecoded,
    )


def _read(
    request: Request, keep_rows: Callable[[Any], object], keep_ngrams: Callable[[Ngrams], None]
) -> tuple[Collected, Reading]:
    """An OSError comes from keeping the result: trouble in reading is a FileError."""
    with Reading(request) as reading:
        layers = open_vectors(reading)
        source = layers[-1]
        with progress(f"Reading {visible(request.name)}", _STEPS if source.size else None) as advance:
            with source.blamed():
                contents = formats.read(source)
            reading.found_vectors(source)
            if request.labels and not reading.used_labels:
                raise OptionError(f"{source.name} has its own words, so leave out --labels.")
            collector = Collector(contents, reading, source.error)
            shown = 0
            with closing(_rows(collector, source)) as blocks:
                for rows in blocks:
                    keep_rows(rows)
                    done = int(_STEPS * _share_done(collector.rows_read, contents, source))
                    advance(max(0, done - shown))
                    shown = max(shown, done)
            collected = collector.collected()
            if len(collected.vocabulary) != request.limit:
                with source.blamed():
                    for layer in reversed(layers):
                        layer.verify()
        if contents.ngrams is not None:
            keep_ngrams(contents.ngrams)
        if any(not Path(path).is_dir() for path in changed_paths(reading.stamps)):
            raise source.error("changed while it was being read. Wait until it is written, and try again.")
    return collected, reading


def _rows(collector: Collector, source: Source) -> Generator[Float32, None, None]:
    with source.blamed():
        yield from collector.rows()


def _share_done(rows: int, contents: Contents, source: Source) -> float:
    of_file = rows / contents.count if contents.count else source.position() / (source.size or np.inf)
    return min(1, max(of_file, rows / (source.reading.request.limit or np.inf)))
