"""What the cache's files are called, and finding, measuring and removing them."""

import os
import re
from contextlib import suppress
from pathlib import Path

from embexplore._support.paths import cache_folder

ENTRY_NAME = r"[0-9a-f]{16}-[0-9a-f]{12}"  # the request's key, and a random token
PARTIAL = ".partial"  # ends the name of whatever is still being written, or removed

# In an entry, beside one file for each of the vocabulary's arrays:
RECORD = "entry.json"
MATRIX = "matrix.npy"
NGRAMS = "ngrams.npy"
UNDECODED = "undecoded.npy"


def entries_folder() -> Path:
    return cache_folder() / "entries"


def entry_folders(key: str = "") -> list[Path]:
    """The whole entries: all of them, or those with this key."""
    return [folder for folder in children(entries_folder(), ENTRY_NAME) if folder.name.startswith(key)]


def children(folder: Path, pattern: str) -> list[Path]:
    try:
        return [child for child in folder.iterdir() if re.fullmatch(pattern, child.name)]
    except OSError:
        return []


def size_of(path: Path) -> int:
    files = path.iterdir() if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files)


def mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def remove(path: Path) -> None:
    """Delete a file or an entry. The rename makes an entry vanish whole, or fail whole."""
    import shutil

    with suppress(FileNotFoundError):
        if path.is_dir():
            shutil.rmtree(path.rename(path.with_suffix(PARTIAL)))
        else:
            path.unlink()
