"""Finds the entry that answers a request, and maps it as a model. This is all that a cached lookup runs."""

from contextlib import suppress
from pathlib import Path

from embexplore._support.ledger import Inputs, note_inputs
from embexplore._support.text import visible
from embexplore.feedback import notice
from embexplore.loading.cache import layout
from embexplore.loading.cache.arrays import PackedBytes, map_array
from embexplore.loading.cache.derived import EntryStore
from embexplore.loading.cache.record import DAMAGE, EntryRecord, answers, is_fresh, key, read_record
from embexplore.loading.sources.request import Request
from embexplore.vectors.model import Model, Subwords
from embexplore.vectors.vocabulary import Vocabulary


def open_entry(request: Request) -> Model | None:
    """The cached model that answers this request, if there is a fresh and whole one."""
    for folder in layout.entry_folders(key(request)):
        try:
            record = read_record(folder)
            if not answers(record, request):
                continue
            model, warnings = map_entry(folder, record, request.name), record["warnings"]
        except DAMAGE:
            continue
        note_inputs(model.files)
        for message in warnings:
            notice(f"{visible(request.name)}: {message}")
        return model
    return None


def map_entry(folder: Path, record: EntryRecord, name: str) -> Model:
    """The model maps the entry's own files only, so nothing that happens to the user's can change it."""
    layout.mark_used(folder)
    return Model(
        Vocabulary({part: map_array(folder / f"{part}.npy") for part in Vocabulary.ARRAY_NAMES}),
        map_array(folder / layout.MATRIX),
        name,
        record["format"],
        store=EntryStore(folder, (folder / layout.MATRIX).stat().st_size),
        subwords=_subwords(folder, record),
        notes=tuple(record["notes"]),
        files=_files(record),
        undecoded=PackedBytes(map_array(folder / layout.UNDECODED)) if record["undecoded"] else {},
    )


def remove_stale(request: Request) -> None:
    """Drop this request's entries that are damaged, or were made from earlier states of its files."""
    for folder in layout.entry_folders(key(request)):
        if not _is_usable(folder):
            with suppress(OSError):
                layout.remove(folder)


def _is_usable(folder: Path) -> bool:
    try:
        record = read_record(folder)
        map_entry(folder, record, "")
        return is_fresh(record)
    except DAMAGE:
        return False


def _subwords(folder: Path, record: EntryRecord) -> Subwords | None:
    if record["ngrams"] is None:
        return None
    from embexplore.loading.subwords import Ngrams

    return Ngrams(map_array(folder / layout.NGRAMS), **record["ngrams"])


def _files(record: EntryRecord) -> Inputs:
    vector_file = None if record["vector_file"] is None else Path(record["vector_file"])
    return Inputs(tuple(map(Path, record["files"])), vector_file, is_model=True)
