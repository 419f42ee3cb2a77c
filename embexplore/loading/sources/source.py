"""What a reader reads from: a `Source` is one file wherever it lies, and a `Reading` opens them."""

import posixpath
import re
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Protocol, cast

from embexplore._support import text
from embexplore._support.ledger import Inputs, note_inputs
from embexplore._support.parallel import Item, Outcome, in_parallel
from embexplore._support.text import visible
from embexplore.errors import FileError
from embexplore.feedback import notice
from embexplore.loading import limits
from embexplore.loading.sources.escapes import decode_words
from embexplore.loading.sources.request import STANDARD_INPUT, Request, is_pipe
from embexplore.loading.sources.stamps import Stamps, settled_stamp
from embexplore.loading.sources.stream import CHUNK, INCOMPLETE, Stream

__all__ = ["CHUNK", "INCOMPLETE", "Folder", "Reading", "Source", "some"]

_COMPRESSORS = {rb"\x1f\x8b\x08": "gzip", rb"BZh[1-9](1AY&SY|\x17rE8P)": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_MOST_LISTED = 12


def some(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    return text.some([visible(name[:200]) for name in names], _MOST_LISTED) or "nothing"


class Reading(ExitStack):
    """One reading of a model or a list: the files that it has open or has looked at, and what it noticed."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.stamps: Stamps = {}
        self.notes: list[str] = []
        self.warnings: list[str] = []  # the notes that bear repeating on every later open
        self.escaped: set[str] = set()  # the words with bytes that did not decode
        self.used_labels = False
        self._opened: list[Path] = []
        self._vectors: Source | None = None

    def __exit__(self, *failure: Any) -> bool | None:
        suppressed = super().__exit__(*failure)
        if failure[0] is None:
            note_inputs(self.inputs())
        return suppressed

    def note(self, message: str, *, warn: bool = False) -> None:
        """Record something odd. With `warn`, words are missing or garbled."""
        self.notes.append(message)
        if warn:
            self.warnings.append(message)

    def give_notes(self) -> None:
        for message in self.notes:
            notice(f"{visible(self.request.name)}: {message}")

    def decode(self, raw_words: Sequence[bytes], encoding: str | None = None) -> list[str]:
        """Bytes that do not decode become escapes. Pass the words on as they are: they carry those bytes."""
        words, escaped = decode_words(raw_words, encoding or self.request.encoding)
        self.escaped.update(escaped)
        return words

    def in_parallel(self, work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Work whose threads stop when the reading ends, however early."""
        outcomes = in_parallel(work, items)
        self.callback(cast(Generator[Outcome, None, None], outcomes).close)
        return outcomes

    def watch(self, path: Path) -> None:
        """Make the result depend on this path, even on its absence."""
        name = str(path.absolute())
        if name not in self.stamps:
            self.stamps[name] = settled_stamp(name)

    def open(
        self,
        path: Path,
        folder: "Folder | None" = None,
        member: str = "",
        *,
        name: str | None = None,
        watch: bool = True,
    ) -> "Source":
        """A file on disk, or a pipe. Its siblings are in `folder`, where it is called `member`.

        Messages call it `name`, or else by its path.
        """
        if str(path) == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise FileError("Nothing is piped to standard input. Pipe a file in, or name one.")
            self._opened.append(Path("/dev/stdin"))  # It leads to the file after a shell's <.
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
        name, member = name or str(path), member or path.name
        if piped:
            return Source(self, file, name, folder=folder, member=member)
        self._opened.append(path.absolute())
        size = path.stat().st_size
        return Source(
            self, file, name, size=size, folder=folder, member=member, path=path.absolute(), on_disk=True
        )

    def released(self, path: Path) -> None:
        """A file that is let go during the search for the vectors was only looked at, and is no input."""
        if self._vectors is None and path in self._opened:
            self._opened.remove(path)

    def found_vectors(self, source: "Source") -> None:
        """This is a reading of a model. The guard hears of its files now, before the rows are read."""
        self._vectors = source
        note_inputs(self.inputs())

    def inputs(self) -> Inputs:
        paths = tuple(dict.fromkeys(self._opened))
        return Inputs(paths) if self._vectors is None else Inputs(paths, self._vectors.path, is_model=True)


class Folder(Protocol):
    """A folder on disk, an archive or a hub repository. Names are relative, with forward slashes."""

    def open(self, name: str) -> "Source | None": ...


class Source(Stream):
    """A stream that knows its reading, the files beside it, and what it was unpacked from."""

    def __init__(
        self,
        reading: Reading,
        file: IO[bytes],
        name: str,
        *,
        size: int | None = None,
        folder: Folder | None = None,
        member: str = "",
        path: Path | None = None,
        on_disk: bool = False,
        outer: "Source | None" = None,
    ) -> None:
        allowance = None if outer is None else outer.allowance or limits.unpacked_allowance(outer.size)
        super().__init__(file, name, reading, size=size, on_disk=on_disk, allowance=allowance)
        self.reading = reading
        self.folder = folder
        self.member = member  # its name in `folder`
        self.path = path  # of the file on disk that holds this and nothing else, compressed or not
        self.depth: int = 0 if outer is None else outer.depth + 1  # of packing around it
        if outer is not None:
            reading.callback(file.close)
            if self.depth > limits.DEEPEST_PACKING:
                raise outer.error(
                    f"is packed more than {limits.DEEPEST_PACKING} layers deep. Unpack it first."
                )

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.member)

    def sibling(self, name: str) -> "Source | None":
        """The file of this name beside this one."""
        if self.folder is None or Path(name).name != name or name in ("", ".."):
            return None
        return self.folder.open(posixpath.join(posixpath.dirname(self.member), name))

    def inner(
        self,
        file: IO[bytes],
        *,
        name: str | None = None,
        size: int | None = None,
        folder: Folder | None = None,
    ) -> "Source":
        """What this source unpacks to: all of it, or the member of an archive, which is its `folder`."""
        if name is None:
            return _Unpacked(self, file, self.position, rewinds=False)
        member = Source(
            self.reading, file, f"{self.name}/{name}", size=size, folder=folder, member=name, outer=self
        )
        member.check_size(size or 0)
        return member

    def decompressed(self) -> "Source":
        """This source, out of any gzip, bzip2 and xz around it."""
        module = next((name for magic, name in _COMPRESSORS.items() if re.match(magic, self.peek(10))), None)
        if module is None:
            return self
        unpack = import_module(module).open
        if not self.on_disk:
            return self.inner(unpack(self)).decompressed()
        file = self.seekable_file()
        return _Unpacked(self, unpack(file), file.tell, rewinds=True).decompressed()

    def verify(self) -> None:
        """Read on to the end of packed data, where its checksum is."""
        while self.depth and not self.on_disk and self.read(CHUNK):
            pass

    def release(self) -> None:
        """Close the file now, and not only when the reading ends."""
        self._file.close()
        self._ahead = b""
        if self.path is not None:
            self.reading.released(self.path)


class _Unpacked(Source):
    """All of another source, decompressed or recoded. Its name, place and progress are the other's."""

    def __init__(self, outer: Source, file: IO[bytes], position: Callable[[], int], *, rewinds: bool) -> None:
        super().__init__(
            outer.reading,
            file,
            outer.name,
            size=outer.size,
            folder=outer.folder,
            member=outer.member,
            path=outer.path,
            outer=outer,
        )
        self._outer_position = position
        self._rewinds = rewinds

    def position(self) -> int:
        return self._outer_position()

    @property
    def rewinds(self) -> bool:
        return self._rewinds or self.on_disk
