"""Fetches one file whose size and checksum are known. It appears only once it has passed both."""

import hashlib
import http.client
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from embexplore._support.text import byte_size, visible
from embexplore.errors import FileError
from embexplore.feedback import notice, progress
from embexplore.loading.cache.staging import staging

_PATIENCE_SECONDS = 60
_PIECE_BYTES = 1 << 18


def download(url: str, target: Path, *, size: int, md5: str) -> Path:
    name = target.stem
    try:
        with staging(target.parent, md5[:16], name) as partial:
            if target.exists():  # Another process has just fetched it.
                return target
            notice(f"Downloading {name} ({byte_size(size)}) to {visible(str(target.parent))}, once.")
            digest = hashlib.md5(usedforsecurity=False)
            with partial.open("wb") as file, progress(f"Downloading {name}", size) as advance:
                for piece in _pieces(url, size):
                    file.write(piece)
                    digest.update(piece)
                    advance(len(piece))
            if digest.hexdigest() != md5:
                raise FileError(f"The download of {url} failed its checksum and was discarded. Try again.")
            return partial.replace(target)
    except OSError as error:
        raise FileError(
            f"Cannot save {name} ({byte_size(size)}) in {visible(str(target.parent))}: {error.strerror}. "
            "Make room, or set EMBEXPLORE_CACHE to another folder."
        ) from error


def _pieces(url: str, size: int) -> Iterator[bytes]:
    """The body, stopping as soon as it is longer than it should be."""
    received = 0
    try:
        with urllib.request.urlopen(url, timeout=_PATIENCE_SECONDS) as response:
            while received <= size and (piece := response.read(_PIECE_BYTES)):
                received += len(piece)
                yield piece
    except (OSError, http.client.HTTPException) as error:
        reason = visible(str(getattr(error, "reason", error)))
        raise FileError(
            f"Cannot download {url} ({reason}). Check the connection, or fetch it yourself and give its path."
        ) from error
    if received < size:
        raise FileError(
            f"The download of {url} is incomplete: it stopped at {byte_size(received)} of {byte_size(size)}. "
            "Try again."
        )
