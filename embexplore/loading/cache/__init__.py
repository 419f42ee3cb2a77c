"""Converted models on disk, so that a file is read only once.

An entry is a flat folder of ``.npy`` files and a record. It appears by one rename, and its name is never
used again, so a process that still holds an old entry cannot write into its successor.

Each module imports only from those before it: `layout`, `arrays`, `record`, `eviction`, `derived`,
`entries`, `staging`, `writer`, `listing`. They may import from ``sources``, which never imports from here.
"""

from embexplore._support.paths import cache_folder
from embexplore.loading.cache.entries import open_entry
from embexplore.loading.cache.listing import Entry, clear, list_entries

__all__ = ["Entry", "cache_folder", "clear", "list_entries", "open_entry"]
