"""Converted models on disk, so that a file is read only once.

An entry is a flat folder of ``.npy`` files and a record. It appears by one rename, and its name is never
used again, so a process that still holds an old entry cannot write into its successor.

Each module imports only from those before it: `layout`, `arrays`, `record`, `eviction`, `derived`,
`entries`, `staging`, `writer`, `listing`. They may import from ``sources``, which never imports from here.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from embexplore._support.paths import cache_folder
from embexplore.loading.cache.entries import open_entry

if TYPE_CHECKING:
    from embexplore.loading.cache.listing import Entry, clear, list_entries

__all__ = ["Entry", "cache_folder", "clear", "list_entries", "open_entry"]


def __getattr__(name: str) -> Any:
    """A lookup needs nothing from `listing`, so that is imported only when it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.listing"), name)
