"""Keeps the cache under its cap, by dropping what was least recently used."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from embexplore._support.text import quote
from embexplore.errors import OptionError
from embexplore.loading.cache.layout import entry_folders, remove, size_of

_DEFAULT_CAP_GB = 20
_in_use: WeakKeyDictionary[object, Path] = WeakKeyDictionary()


def size_cap() -> int:
    """How many bytes the converted models may take together."""
    setting = os.environ.get("EMBEXPLORE_CACHE_GB") or str(_DEFAULT_CAP_GB)
    with suppress(ValueError, OverflowError):
        if float(setting) >= 0:
            return int(float(setting) * 1e9)
    raise OptionError(f"EMBEXPLORE_CACHE_GB must be a number of gigabytes, such as 20, not {quote(setting)}.")


def hold(folder: Path, holder: object) -> None:
    """This process will not evict the entry while `holder` lives."""
    _in_use[holder] = folder


def evict() -> None:
    """Drop the entries beyond the cap, but none that this process is using."""
    trim(entry_folders(), size_cap(), keep=set(_in_use.values()))


def trim(paths: Iterable[Path], room: int, *, keep: set[Path]) -> None:
    """Remove the paths that do not fit, once those to keep and the most recently used have their share."""
    ranked = []
    for path in paths:
        with suppress(OSError):
            ranked.append((path in keep, path.stat().st_mtime_ns, size_of(path), path))
    for kept, _, size, path in sorted(ranked, reverse=True):
        room -= size
        if room < 0 and not kept:
            with suppress(OSError):
                remove(path)
