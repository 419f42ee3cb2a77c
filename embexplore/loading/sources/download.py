"""Fetches one file. It appears only once it is whole and checked, and a cut download is resumed."""

import hashlib
import http.client
import urllib.error
import urllib.request
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from embexplore._support.text import byte_size, visible
from embexplore.errors import FileError
from embexplore.feedback import Advance, notice, separate_progress

_PATIENCE_SECONDS = 60
_PIECE_BYTES = 1 << 18

# A body in pieces, each with its offset in the file. Trouble with the server is a FileError.
Pieces = Generator[tuple[int, bytes], None, None]


class RemoteFile(NamedTuple):
    name: str
    size: int | None
    algorithm: str  # one of hashlib's
    checksum: str | None
    pieces: Callable[[int], Pieces]  # from this offset on, or from 0 if the server cannot do that


@contextmanager
def one_at_a_time(lock: Path, name: str, *, setting: str) -> Iterator[None]:
    """Keep other processes from downloading this file too. `setting` is the variable that moves it."""
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(lock).acquire(timeout=0))
            except Timeout:
                with separate_progress(f"Waiting for another process that is downloading {name}", None):
                    stack.enter_context(FileLock(lock))
            yield
    except OSError as error:
        raise FileError(
            f"Cannot save {name}: {error.strerror}. Make room, or set {setting} to a folder that you can "
            "write to."
        ) from error


def download(remote: RemoteFile, partial: Path, target: Path) -> None:
    """Fill `partial` from where it stops, check all of it, and rename it. Use `one_at_a_time` around it."""
    partial.parent.mkdir(parents=True, exist_ok=True)
    transfer = _Transfer(remote, partial)
    is_sound = transfer.complete()
    if not is_sound and transfer.resumed:
        notice(f"The two parts of {remote.name} do not fit together, so the download starts again.")
        partial.unlink()
        is_sound = _Transfer(remote, partial).complete()
    if not is_sound:
        partial.unlink()
        raise FileError(f"The download of {remote.name} failed its checksum and was discarded. Try again.")
    partial.replace(target)


class _Transfer:
    def __init__(self, remote: RemoteFile, partial: Path) -> None:
        self.resumed = False
        self._remote = remote
        self._partial = partial
        self._digest = self._new_digest()
        self._furthest = 0

    def complete(self) -> bool:
        """Fetch what is missing, and tell whether the whole has the right size and checksum."""
        name, size = self._remote.name, self._remote.size
        label = f"Downloading {name} ({byte_size(size)})" if size else f"Downloading {name}"
        self._partial.touch()
        with self._partial.open("r+b") as file, separate_progress(label, size) as advance:
            self._digest = hashlib.file_digest(file, self._new_digest)
            self._furthest = file.tell()
            if self._furthest:
                self.resumed = True
                notice(f"Resuming the download of {name} after {byte_size(self._furthest)}.")
                advance(self._furthest)
            if size is None or file.tell() < size:
                self._reconnect_while_it_helps(file, advance)
            return size in (None, file.tell()) and self._remote.checksum in (None, self._digest.hexdigest())

    def _reconnect_while_it_helps(self, file: BinaryIO, advance: Advance) -> None:
        while True:
            before = self._furthest
            try:
                self._receive(file, advance)
                return
            except FileError as error:
                if self._furthest > before:
                    self.resumed = True
                elif file.tell():
                    kept = byte_size(file.tell())
                    raise FileError(f"{error} The first {kept} are kept for the next try.") from error
                else:
                    file.close()
                    self._partial.unlink()
                    raise

    def _receive(self, file: BinaryIO, advance: Advance) -> None:
        size = self._remote.size
        with closing(self._remote.pieces(file.tell())) as pieces:
            for offset, piece in pieces:
                if offset < file.tell():
                    notice(f"The server cannot resume {self._remote.name}, so the download starts again.")
                    file.seek(0)
                    file.truncate()
                    self._digest = self._new_digest()
                file.write(piece)
                self._digest.update(piece)
                advance(max(0, file.tell() - self._furthest))
                self._furthest = max(self._furthest, file.tell())
                if size is not None and file.tell() > size:
                    return
        if size is not None and file.tell() < size:
            raise FileError(
                f"The download of {self._remote.name} ({byte_size(size)}) is incomplete: the server stopped "
                "sending. Try again."
            )

    def _new_digest(self) -> Any:
        return hashlib.new(self._remote.algorithm, usedforsecurity=False)


def range_header(start: int) -> dict[str, str]:
    return {"Range": f"bytes={start}-"} if start else {}


def with_offsets(body: Iterator[bytes], status: int, start: int) -> Pieces:
    """The pieces of the answer to a request for the bytes from `start` on."""
    offset = start if status == http.HTTPStatus.PARTIAL_CONTENT else 0
    for piece in body:
        yield offset, piece
        offset += len(piece)


def url_pieces(url: str, start: int) -> Pieces:
    request = urllib.request.Request(url, headers=range_header(start))
    try:
        with urllib.request.urlopen(request, timeout=_PATIENCE_SECONDS) as response:
            yield from with_offsets(iter(lambda: response.read1(_PIECE_BYTES), b""), response.status, start)
    except urllib.error.HTTPError as error:
        error.close()
        if start and error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            yield from url_pieces(url, 0)
            return
        raise FileError(
            f"Cannot download {url}: the server answered {error.code} {visible(error.reason)}. "
            "Try again later, or fetch it yourself and give its path."
        ) from error
    except (OSError, http.client.HTTPException) as error:
        reason = visible(str(getattr(error, "reason", error)))
        raise FileError(
            f"Cannot download {url} ({reason}). Check the connection, or fetch it yourself and give its path."
        ) from error
