"""What a reader reads from: the bytes of one file, wherever it lies, and the files beside it."""

import io
import mmap
import posixpath
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Protocol, cast

from embexplore._support import text
from embexplore._support.parallel import Item, Outcome, in_parallel
from embexplore._support.text import byte_size, visible
from embexplore.errors import EmbexploreError, FileError
from embexplore.feedback import notice
from embexplore.loading import limits
from embexplore.loading.sources.request import STANDARD_INPUT, Request, is_pipe, stamp

CHUNK = 1 << 20  # bytes: small enough to stay in the processor's cache while it is worked on
INCOMPLETE = "The file is incomplete: download or copy it again."

_COMPRESSORS = {rb"\x1f\x8b\x08": "gzip", rb"BZh[1-9](1AY&SY|\x17rE8P)": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_MOST_LISTED = 12


def some(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    return text.some([visible(name[:200]) for name in names], _MOST_LISTED) or "nothing"


class Reading(ExitStack):
    """One reading of a model: the files that it has open or has looked at, and what it noticed."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.stamps: dict[str, list[int] | None] = {}
        self.notes: list[str] = []
        self.warnings: list[str] = []  # the notes that bear repeating on every later open
        self.escaped: set[str] = set()
        self.used_labels = False

    def note(self, message: str, *, warn: bool = False) -> None:
        """Record something odd. With `warn`, words are missing or garbled."""
        self.notes.append(message)
        if warn:
            self.warnings.append(message)

    def give_notes(self) -> None:
        for message in self.notes:
            notice(f"{visible(self.request.name)}: {message}")

    def decode(self, raw_words: Sequence[bytes], encoding: str | None = None) -> list[str]:
        """Bytes that do not decode become escapes, so that no two words merge."""
        encoding = encoding or self.request.encoding
        words = [raw.decode(encoding, "backslashreplace") for raw in raw_words]
        if "\\x" in "".join(words):
            pairs = zip(words, raw_words, strict=True)
            self.escaped.update(word for word, raw in pairs if word.count("\\x") > raw.count(b"\\x"))
        return words

    def in_parallel(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Work whose threads stop when the reading ends, however early."""
        outcomes = in_parallel(work, items)
        self.callback(cast(Generator[Outcome, None, None], outcomes).close)
        return outcomes

    def watch(self, path: Path) -> None:
        """Make the result depend on this path, even on its absence."""
        name = str(path.absolute())
        if name in self.stamps:
            return
        self.stamps[name] = now = stamp(name)
        if now:
            # A second change within one tick of the file system's clock would leave the same stamp.
            changed = max(now[-2:])
            tick = 0.02 if changed % 10**9 else 2.0
            if 0 <= (age := time.time() - changed / 1e9) < tick:
                time.sleep(tick - age)
                self.stamps[name] = stamp(name)

    def open(
        self, path: Path, folder: "Folder | None" = None, member: str = "", *, watch: bool = True
    ) -> "Source":
        """A file on disk, or a pipe. Its siblings are in `folder`, where it is called `member`."""
        if str(path) == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise FileError("Nothing is piped to standard input. Pipe a file in, or name one.")
            return Source(self, sys.stdin.buffer, "standard input")
        piped = is_pipe(str(path))
        if watch and not piped:
            self.watch(path)
        try:
            file = self.enter_context(path.open("rb"))
        except OSError as error:
            raise FileError(
                f"Cannot open {visible(str(path))}: {error.strerror}. Check the path and its permissions."
            ) from error
        source = Source(self, file, str(path), size=None if piped else path.stat().st_size)
        source.folder, source.member = folder, member or path.name
        source.on_disk = source.rewinds = not piped
        source.path = None if piped else path.absolute()
        return source


class Folder(Protocol):
    """A folder on disk, an archive or a hub repository. Names are relative, with forward slashes."""

    def open(self, name: str) -> "Source | None": ...


class Source(io.RawIOBase):
    """A stream that can be peeked at before it is read, and that refuses to swell without bound."""

    def __init__(self, reading: Reading, file: IO[bytes], name: str, *, size: int | None = None) -> None:
        self.reading = reading
        self.name = visible(name)
        self.size = size  # with `position`, how far along the reading is
        self.position: Callable[[], int] = lambda: self._taken
        self.folder: Folder | None = None
        self.member = ""
        self.path: Path | None = None  # if these very bytes are a file that will stay
        self.on_disk = False  # so that it can be mapped
        self.rewinds = False  # so that it can seek, if only by decompressing again
        self.depth = 0  # of packing around it
        self.allowance: int | None = None
        self._file: Any = file
        self._ahead = b""
        self._taken = 0

    def inner(self, file: IO[bytes], *, name: str | None = None, size: int | None = None) -> "Source":
        """What this source unpacks to: all of it, or the archive member with this name and size."""
        if self.depth >= limits.DEEPEST_PACKING:
            raise self.error(f"is packed more than {limits.DEEPEST_PACKING} layers deep. Unpack it first.")
        self.reading.callback(file.close)
        inner = Source(self.reading, file, self.name if name is None else f"{self.name}/{name}", size=size)
        if name is None:
            inner.size, inner.position = self.size, self.position
            inner.folder, inner.member = self.folder, self.member
        inner.depth = self.depth + 1
        inner.allowance = self.allowance or limits.unpacked_allowance(self.size)
        inner.check_size(size or 0)
        return inner

    def decompressed(self) -> "Source":
        """This source, out of any gzip, bzip2 and xz around it."""
        module = next((name for magic, name in _COMPRESSORS.items() if re.match(magic, self.peek(10))), None)
        if module is None:
            return self
        file = self.seekable_file() if self.on_disk else self
        inner = self.inner(import_module(module).open(file))
        if self.on_disk:
            inner.position, inner.rewinds = file.tell, True
        return inner.decompressed()

    def verify(self) -> None:
        """Read on to the end of packed data, where its checksum is."""
        while self.depth and not self.on_disk and self.read(CHUNK):
            pass

    def sibling(self, name: str) -> "Source | None":
        """The file of this name beside this one."""
        if self.folder is None or Path(name).name != name or name in ("", ".."):
            return None
        return self.folder.open(posixpath.join(posixpath.dirname(self.member), name))

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.member)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            return self._count(self._file.readinto(buffer))
        count = min(len(buffer), len(self._ahead))
        buffer[:count], self._ahead = self._ahead[:count], self._ahead[count:]
        return count

    def read(self, size: int = -1) -> bytes:
        """Exactly `size` bytes, or fewer at the end. A false promise of many costs no memory."""
        if size < 0:
            return b"".join(self.chunks())
        pieces, self._ahead = [self._ahead[:size]] if self._ahead else [], self._ahead[size:]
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
            copy = self.reading.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self, copy, CHUNK)
            self._file, self.size, self.on_disk = copy, copy.tell(), True
        self._file.seek(0)
        self._ahead, self._taken = b"", 0
        file: IO[bytes] = self._file
        return file

    def mapped(self) -> mmap.mmap:
        return mmap.mmap(self.seekable_file().fileno(), 0, access=mmap.ACCESS_READ)

    def release(self) -> None:
        """Close the file now, and not only when the reading ends."""
        self._file.close()
        self._ahead = b""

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
