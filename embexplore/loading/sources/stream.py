"""The bytes of one file: peeking, reading within a limit, seeking, and saying what is wrong with them."""

import io
import mmap
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from embexplore._support.text import byte_size, visible
from embexplore.errors import EmbexploreError, FileError

CHUNK = 1 << 20  # bytes: small enough to stay in the processor's cache while it is worked on
INCOMPLETE = "The file is incomplete: download or copy it again."


class Stream(io.RawIOBase):
    """A stream that can be peeked at before it is read, and that refuses to swell without bound."""

    def __init__(
        self,
        file: IO[bytes],
        name: str,
        cleanup: ExitStack,
        *,
        size: int | None,
        on_disk: bool,
        allowance: int | None,
    ) -> None:
        self.name = visible(name)
        self.size = size
        self.on_disk = on_disk  # so that it can be mapped
        self.allowance = allowance  # the most bytes that it may give
        self._file: Any = file
        self._cleanup = cleanup
        self._ahead = b""
        self._taken = 0

    def position(self) -> int:
        """How much of `size` has been read."""
        return self._taken

    @property
    def rewinds(self) -> bool:
        """Whether it can seek, if only by decompressing again."""
        return self.on_disk

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            return self._count(self._file.readinto(buffer))
        count = min(len(buffer), len(self._ahead))
        buffer[:count] = self._ahead[:count]
        self._ahead = self._ahead[count:]
        return count

    def read(self, size: int = -1) -> bytes:
        """Exactly `size` bytes, or fewer at the end. A false promise of many costs no memory."""
        if size < 0:
            return b"".join(self.chunks())
        pieces = [self._ahead[:size]] if self._ahead else []
        self._ahead = self._ahead[size:]
        size -= sum(map(len, pieces))
        while size and (piece := self._file.read(min(size, 16 * CHUNK))):
            size -= self._count(len(piece))
            pieces.append(piece)
        return b"".join(pieces)

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay unread."""
        if len(self._ahead) < size:
            self._ahead = self.read(size)
        return self._ahead[:size]

    def chunks(self) -> Iterator[bytes]:
        return iter(lambda: self.read(CHUNK), b"")

    def seekable_file(self, *, forwards: bool = False) -> IO[bytes]:
        """All of an unread source, in a temporary file if need be. Seeking `forwards` needs that less."""
        if not (self.on_disk or (forwards and self.rewinds)):
            copy = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self, copy, CHUNK)
            self._file, self.size, self.on_disk = copy, copy.tell(), True
        self._file.seek(0)
        self._ahead, self._taken = b"", 0
        file: IO[bytes] = self._file
        return file

    def mapped(self) -> mmap.mmap:
        return mmap.mmap(self.seekable_file().fileno(), 0, access=mmap.ACCESS_READ)

    def check_size(self, size: int) -> None:
        if self.allowance is not None and size > self.allowance:
            raise self.error(
                f"unpacks to more than {byte_size(self.allowance)}, the limit for a file of its size. "
                "If it really holds vectors, unpack it first."
            )

    def error(self, problem: str) -> FileError:
        """An error whose sentence starts with this file's name."""
        return FileError(f"{self.name} {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn whatever a decoder raises on bad bytes into one line about this file."""
        try:
            yield
        except EmbexploreError:
            raise
        except Exception as error:
            reason = visible(str(error).partition("\n")[0][:120]) or type(error).__name__
            reason = f"it lacks {reason}" if isinstance(error, KeyError) else reason
            if isinstance(error, EOFError):
                raise self.error(f"stops too soon. {INCOMPLETE}") from error
            if isinstance(error, MemoryError):
                raise self.error(
                    "is damaged, or needs more memory than there is. Save it again, or try --limit."
                ) from error
            if isinstance(error, OSError) and error.errno:
                raise self.error(f"cannot be read: {error.strerror}. Check the file and the disk.") from error
            raise self.error(f"is damaged or incomplete ({reason}). Download or save it again.") from error

    def _count(self, size: int) -> int:
        self._taken += size
        self.check_size(self._taken)
        return size
