"""``hf:owner/name``: a Hugging Face repository, as a folder whose files are fetched when asked for."""

import io
import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from embexplore._support.text import counted, visible
from embexplore.errors import FileError
from embexplore.loading import limits
from embexplore.loading.sources.download import Pieces
from embexplore.loading.sources.folders import is_hidden
from embexplore.loading.sources.hub import client
from embexplore.loading.sources.hub.address import parse, stays_inside
from embexplore.loading.sources.hub.cache import HubCache
from embexplore.loading.sources.source import Reading, Source, some

MOST_PREVIEWS = 40  # Each is a request, and the hub limits those.


class Repository:
    """Where the hub fails, the files that Hugging Face's cache already has stand in for it.

    A mirror may serve files and yet not list them. It is then asked for each of the `usual_names`.
    """

    def __init__(self, reading: Reading, location: str, usual_names: Sequence[str]) -> None:
        self._reading = reading
        self._address = parse(location)
        self._usual_names = usual_names
        self._cache = HubCache(self._address)
        self.name = self._address.name
        self._paths: dict[str, Path | None] = {}
        self._failure: FileError | None = None  # After one, the hub is not asked again.
        self._listing: client.Listing | None = None
        try:
            self._listing = client.list_files(self._address)
        except FileError as error:
            self._listing_failure = error
        self._has_answered = self._listing is not None
        reading.enter_context(self._blaming_the_hub())

    def split_path(self) -> tuple[str, str]:
        """The file or folder that the location names, and the rest of its path if that leads into a file."""
        parts = self._address.path.split("/")
        for count in range(1, len(parts)):
            if self._path("/".join(parts[:count])):
                return "/".join(parts[:count]), "/".join(parts[count:])
        return self._address.path, ""

    def names(self) -> Iterator[str]:
        """The files in the folder that the location names or, if there are none, all."""
        names = self._listing.names if self._listing else self._names_without_listing()
        prefix = posixpath.join(self._address.path, "")
        return iter([name for name in names if name.startswith(prefix)] or names[: limits.MOST_FILES])

    def open(self, name: str) -> Source | None:
        path = self._path(name)
        if path is None:
            return None
        # Hugging Face's cache notes here which commit is current, so an update by any program is seen.
        self._reading.watch(self._cache.reference)
        return self._reading.open(path, self, name, name=self._full_name(name))

    def preview(self, name: str) -> Source | None:
        """A file to peek at, of which no more is downloaded than is read."""
        names = [other for other in self.names() if not any(map(is_hidden, other.split("/")))]
        if len(names) > MOST_PREVIEWS:
            raise FileError(
                f"{self.name} has {counted(len(names), 'file')}, too many to search: {some(names)}. "
                "Add a file or a folder to the path."
            )
        if self._listing is None:
            self._note_the_short_search(names)
            return self.open(name)
        if not stays_inside(name):
            return None
        path = self._cache.snapshot(self._listing.commit) / name
        if os.path.isfile(path):  # noqa: PTH113 (never raises)
            return self._reading.open(path, self, name, name=self._full_name(name), watch=False)
        stream = io.BufferedReader(_Stream(client.file_pieces(self._address, name, 0)))
        self._reading.enter_context(stream)
        return Source(self._reading, stream, self._full_name(name), folder=self, member=name)

    def _full_name(self, name: str) -> str:
        return f"{self.name}/{name}"

    def _path(self, name: str) -> Path | None:
        if not stays_inside(name) or (self._listing and name not in self._listing.names):
            return None
        if name not in self._paths:
            self._paths[name] = self._fetch(name)
        return self._paths[name]

    def _fetch(self, name: str) -> Path | None:
        if self._failure is None:
            try:
                version = client.find_file(self._address, name)
            except FileError as error:
                self._failure = error
            else:
                self._has_answered = True
                return None if version is None else self._cache.fetch(name, version)
        path = self._cache.snapshot() / name
        if os.path.isfile(path):  # noqa: PTH113 (never raises)
            return path
        if self._has_answered:
            raise self._failure
        self._reading.watch(path)
        return None  # Readers ask for files that a repository may well not have.

    def _names_without_listing(self) -> list[str]:
        for usual in self._usual_names:
            if self._path(name := posixpath.join(self._address.path, usual)):
                return [name]
        if self._failure is None:
            wanted = visible(self._address.path) or f"{self._usual_names[0]} or the like"
            raise FileError(
                f"{self._listing_failure} There is no list of its files, and no {wanted}: "
                f"name the vector file, as in {self.name}/vectors.txt."
            )
        snapshot = self._cache.snapshot()
        return sorted(path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*") if path.is_file())

    def _note_the_short_search(self, names: list[str]) -> None:
        note = f"The repository could not be listed, so the search covered only {some(names)}."
        if note not in self._reading.notes:
            self._reading.note(note, warn=True)

    @contextmanager
    def _blaming_the_hub(self) -> Iterator[None]:
        """A file that seems to be missing may only be out of reach."""
        try:
            yield
        except FileError as error:
            if self._failure is None or error is self._failure or all(self._paths.values()):
                raise
            if not any(self._paths.values()):
                raise self._failure from None
            raise FileError(f"{self._failure} The files in the cache were not enough: {error}") from error


class _Stream(io.RawIOBase):
    """The body of an answer, as a file. Closing it hangs up."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._ahead = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            _, self._ahead = next(self._pieces, (0, b""))
        count = min(len(buffer), len(self._ahead))
        buffer[:count], self._ahead = self._ahead[:count], self._ahead[count:]
        return count

    def close(self) -> None:
        self._pieces.close()
        super().close()
