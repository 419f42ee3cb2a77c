"""Converted models on disk: opening, listing, capping and clearing them.

An entry is a flat folder, ``entries/<request's key>-<random token>``, of ``.npy`` files and an
``entry.json``. It appears by one rename, and its name is never used again, so a process that still
holds an old entry cannot write into its successor.
"""

import json
import math
import mmap
import os
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO
from weakref import WeakSet

import numpy as np
from numpy.typing import DTypeLike, NDArray

from embexplore._support.paths import cache_folder as cache_folder
from embexplore._support.text import quote, visible
from embexplore.errors import FileError, OptionError
from embexplore.feedback import notice
from embexplore.loading.sources.request import HUB_PREFIX, Request, stamp
from embexplore.vectors.model import Model
from embexplore.vectors.store import Store
from embexplore.vectors.vocabulary import Vocabulary

# Raise this when a reader would give another result for the same file, or a kept array changes meaning.
VERSION = 2
RECORD = "entry.json"
PARTIAL = ".partial"
ENTRY_NAME = r"[0-9a-f]{16}-[0-9a-f]{12}"

_DEFAULT_CAP_GB = 20
_LEAST_ROOM_FOR_DERIVED = 256_000_000
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError)
_in_use: WeakSet["_EntryStore"] = WeakSet()


@dataclass(frozen=True)
class Entry:
    """A converted model, or a download."""

    source: str
    words: int
    dims: int
    bytes: int
    last_used: datetime
    kind: str  # "converted" or "download"
    path: Path


def entries_folder() -> Path:
    return cache_folder() / "entries"


def size_cap() -> int:
    """How many bytes the converted models may take together."""
    setting = os.environ.get("EMBEXPLORE_CACHE_GB") or str(_DEFAULT_CAP_GB)
    with suppress(ValueError, OverflowError):
        if float(setting) >= 0:
            return int(float(setting) * 1e9)
    raise OptionError(f"EMBEXPLORE_CACHE_GB must be a number of gigabytes, such as 20, not {quote(setting)}.")


def identity(request: Request) -> list[Any]:
    """What entries must share with a request to answer it, apart from their limit."""
    hub = request.location.startswith(HUB_PREFIX)
    location = request.location if hub else str(Path(request.location).absolute())
    labels = request.labels and str(Path(request.labels).absolute())
    return [*request._replace(location=location, labels=labels, name="", limit=None), VERSION]


def key(request: Request) -> str:
    text = ascii(identity(request)).encode()
    return f"{zlib.crc32(text):08x}{zlib.adler32(text):08x}"


def open_entry(request: Request) -> Model | None:
    """The cached model that answers this request, if there is a fresh and whole one."""
    for folder in _entries_for(request):
        with suppress(*_DAMAGE):
            record = _record(folder)
            whole_file_fits = record["limit"] is None and (request.limit or 0) >= record["words"]
            right_rows = record["limit"] == request.limit or whole_file_fits
            if right_rows and record["identity"] == identity(request) and _is_fresh(record):
                model = map_entry(folder, request.name)
                for message in record["warnings"]:
                    notice(f"{visible(request.name)}: {message}")
                return model
    return None


def map_entry(folder: Path, name: str) -> Model:
    record = _record(folder)
    matrix = map_array(folder / "matrix.npy")
    vocabulary = Vocabulary({part: map_array(folder / f"{part}.npy") for part in Vocabulary.ARRAY_NAMES})
    subwords = None
    if ngrams := record["ngrams"]:
        from embexplore.loading.subwords import Ngrams

        with (folder / ngrams["path"]).open("rb") as file:
            file.seek(ngrams["offset"])
            subwords = Ngrams(_map_rest(file, "<f4", ngrams["shape"]), *ngrams["lengths"])
    _touch(folder)
    store = _EntryStore(folder, room=max(_LEAST_ROOM_FOR_DERIVED, 2 * matrix.nbytes))
    return Model(vocabulary, matrix, name, record["format"], store, subwords, tuple(record["notes"]))


def map_array(path: Path) -> NDArray[Any]:
    """A plain read-only array over one of our own ``.npy`` files. ValueError if it is cut short."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
        return _map_rest(file, dtype, shape[::-1]).T if fortran else _map_rest(file, dtype, shape)


def _map_rest(file: BinaryIO, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.frombuffer(mapping, dtype, math.prod(shape), file.tell()).reshape(shape)


class _EntryStore(Store):
    """Keeps derived arrays beside the matrix, and drops the least recently used beyond `room` bytes."""

    def __init__(self, folder: Path, room: int) -> None:
        self.folder = folder
        self._room = room
        _in_use.add(self)

    def __reduce__(self) -> tuple[type[Store], tuple[Path, int]]:
        return type(self), (self.folder, self._room)  # Through __init__, so that a copy counts as in use.

    def has(self, name: str) -> bool:
        return self._path(name).exists()

    def _path(self, name: str) -> Path:
        return self.folder / f"derived.{name}.npy"

    def array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        path = self._path(name)
        with suppress(OSError, ValueError):
            array = map_array(path)
            _touch(path)
            return array
        array = compute()
        if array.nbytes <= self._room:
            with suppress(OSError):
                self._keep(path, array)
        return array

    def _keep(self, path: Path, array: NDArray[Any]) -> None:
        partial = path.with_name(f"derived.{os.urandom(6).hex()}{PARTIAL}")
        try:
            with partial.open("wb") as file:
                np.save(file, array, allow_pickle=False)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        for old in _beyond(self._room, children(self.folder, r"derived\..+"), keep={path}):
            old.unlink()
        evict()


def list_entries() -> list[Entry]:
    """The converted models and the downloads, most recently used first."""
    from embexplore.loading.sources.catalog import download_path, named_models

    def entry(path: Path, kind: str, source: str, words: int, dims: int) -> Entry:
        last_used = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        return Entry(source, words, dims, _size(path), last_used, kind, path)

    entries = []
    for folder in children(entries_folder(), ENTRY_NAME):
        with suppress(*_DAMAGE):
            record = _record(folder)
            entries.append(entry(folder, "converted", record["source"], record["words"], record["dims"]))
    for model in named_models():
        with suppress(OSError):
            entries.append(entry(download_path(model.name), "download", model.name, model.words, model.dims))
    return sorted(entries, key=lambda entry: entry.last_used, reverse=True)


def clear(*, downloads: bool = False) -> list[Entry]:
    """Remove the converted models, the downloads if asked, and nothing else. Gives what was removed."""
    from embexplore.loading.cache.staging import sweep

    entries = [entry for entry in list_entries() if downloads or entry.kind != "download"]
    for path in {*children(entries_folder(), ENTRY_NAME), *(entry.path for entry in entries)}:
        try:
            remove(path)
        except OSError as error:
            raise FileError(
                f"Cannot remove {visible(str(path))}: {error.strerror}. Is it open, or someone else's?"
            ) from error
    for folder in (entries_folder(), cache_folder() / "downloads"):
        sweep(folder)
    return entries


def evict() -> None:
    """Drop the least recently used entries beyond the cap, but none that this process is using."""
    in_use = {store.folder for store in _in_use}
    for folder in _beyond(size_cap(), children(entries_folder(), ENTRY_NAME), keep=in_use):
        with suppress(OSError):
            remove(folder)


def remove_stale(request: Request) -> None:
    """Drop this request's entries that are damaged, or were made from earlier states of its files."""
    for folder in _entries_for(request):
        with suppress(*_DAMAGE):
            if _is_fresh(_record(folder)) and map_entry(folder, request.name):
                continue
        with suppress(OSError):
            remove(folder)


def remove(path: Path) -> None:
    """Delete a file or an entry. The rename makes an entry vanish whole, or fail whole."""
    import shutil

    with suppress(FileNotFoundError):
        if path.is_dir():
            shutil.rmtree(path.rename(path.with_suffix(PARTIAL)))
        else:
            path.unlink()


def children(folder: Path, pattern: str) -> list[Path]:
    try:
        return [child for child in folder.iterdir() if re.fullmatch(pattern, child.name)]
    except OSError:
        return []


def _entries_for(request: Request) -> list[Path]:
    prefix = key(request)
    return [folder for folder in children(entries_folder(), ENTRY_NAME) if folder.name.startswith(prefix)]


def _beyond(room: int, paths: Iterable[Path], *, keep: set[Path]) -> list[Path]:
    """The paths that do not fit, once those to keep and the most recently used have their share."""
    ranked = []
    for path in paths:
        with suppress(OSError):
            ranked.append((path in keep, path.stat().st_mtime_ns, _size(path), path))
    surplus = []
    for kept, _, size, path in sorted(ranked, reverse=True):
        room -= size
        if room < 0 and not kept:
            surplus.append(path)
    return surplus


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def _record(folder: Path) -> Any:
    return json.loads((folder / RECORD).read_bytes())


def _is_fresh(record: Any) -> bool:
    return all(stamp(path) == then for path, then in record["stamps"].items())


def _touch(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)
