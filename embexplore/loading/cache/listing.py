"""Lists and clears the cache. It touches only what embexplore put there."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from embexplore._support.paths import cache_folder
from embexplore._support.text import visible
from embexplore.errors import FileError
from embexplore.loading.cache import layout
from embexplore.loading.cache.record import DAMAGE, read_record
from embexplore.loading.cache.staging import sweep
from embexplore.loading.sources import catalog

_CONVERTED, _DOWNLOAD, _PARTIAL_DOWNLOAD = "converted", "download", "partial download"


@dataclass(frozen=True)
class Entry:
    """A converted model, or a download."""

    source: str
    words: int
    dims: int
    bytes: int
    last_used: datetime
    kind: str  # "converted", "download" or "partial download"
    path: Path


def list_entries() -> list[Entry]:
    """The converted models and the downloads, most recently used first."""
    entries = []
    for folder in layout.entry_folders():
        with suppress(*DAMAGE):
            record = read_record(folder)
            entries.append(_entry(folder, _CONVERTED, record["source"], record["words"], record["dims"]))
    for model in catalog.named_models():
        paths = {
            _DOWNLOAD: catalog.download_path(model.name),
            _PARTIAL_DOWNLOAD: catalog.partial_path(model.name),
        }
        for kind, path in paths.items():
            with suppress(OSError):
                entries.append(_entry(path, kind, model.name, model.words, model.dims))
    return sorted(entries, key=lambda entry: entry.last_used, reverse=True)


def clear(*, downloads: bool = False) -> list[Entry]:
    """Remove the converted models, the downloads if asked, and nothing else. Gives what was removed."""
    chosen = [entry for entry in list_entries() if downloads or entry.kind == _CONVERTED]
    removed = [entry for entry in chosen if _remove_unless_arriving(entry)]
    for damaged in layout.entry_folders():
        _remove(damaged)
    for folder in (layout.entries_folder(), cache_folder() / "downloads"):
        sweep(folder)
    return removed


def _entry(path: Path, kind: str, source: str, words: int, dims: int) -> Entry:
    last_used = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return Entry(source, words, dims, layout.size_of(path), last_used, kind, path)


def _remove_unless_arriving(entry: Entry) -> bool:
    """A download that another process is still making is left to it."""
    if entry.kind != _PARTIAL_DOWNLOAD:
        _remove(entry.path)
        return True
    try:
        with FileLock(f"{entry.path}.lock", timeout=0):
            _remove(entry.path)
    except Timeout:
        return False
    return True


def _remove(path: Path) -> None:
    try:
        layout.remove(path)
    except OSError as error:
        raise FileError(
            f"Cannot remove {visible(str(path))}: {error.strerror}. Is it open, or someone else's?"
        ) from error
