"""Folders and archives, behind one interface. Nothing is ever unpacked to a path that a member names."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from embexplore._support.text import visible
from embexplore.loading.sources.source import Folder, Reading, Source

DEEPEST_SUBFOLDER = 2


class Listable(Folder, Protocol):
    name: str

    def names(self) -> Iterator[str]: ...


class DiskFolder:
    def __init__(self, reading: Reading, path: Path) -> None:
        self.name = visible(str(path))
        self._reading = reading
        self._path = path
        self.too_deep: list[str] = []  # the folders that `names` did not enter

    def names(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self._path):
            self._reading.watch(Path(parent))
            inside = Path(parent).relative_to(self._path)
            folders[:] = sorted(folder for folder in folders if not is_hidden(folder))
            if len(inside.parts) >= DEEPEST_SUBFOLDER:
                self.too_deep += [(inside / folder).as_posix() for folder in folders]
                folders.clear()
            yield from ((inside / file).as_posix() for file in sorted(files))

    def open(self, name: str) -> Source | None:
        path = self._path / name
        self._reading.watch(path)
        return self._reading.open(path, self, name) if os.path.isfile(path) else None  # noqa: PTH113


class ZipFolder:
    def __init__(self, source: Source) -> None:
        import zipfile

        self.name = source.name
        self._source = source
        self._zip = source.reading.enter_context(zipfile.ZipFile(source.seekable_file()))
        files = (info for info in self._zip.infolist() if not info.is_dir())
        self._members = {_member_name(info.filename): info for info in files}

    def names(self) -> Iterator[str]:
        return iter(self._members)

    def open(self, name: str) -> Source | None:
        if (info := self._members.get(name)) is None:
            return None
        try:
            file = self._zip.open(info)
        except RuntimeError as error:
            raise self._source.error(
                "needs a password, or a kind of compression that Python lacks. Unpack it first."
            ) from error
        return self._source.inner(file, name=name, size=info.file_size, folder=self)


class TarFolder:
    """A compressed tar has no index, so it is scanned only as far as each question needs."""

    def __init__(self, source: Source) -> None:
        import tarfile

        self.name = source.name
        self._source = source
        self._tar = source.reading.enter_context(tarfile.TarFile(fileobj=source.seekable_file(forwards=True)))

    def names(self) -> Iterator[str]:
        for info in self._tar:
            self._source.check_size(info.offset_data + info.size)
            if info.isfile():
                yield _member_name(info.name)

    def open(self, name: str) -> Source | None:
        if name not in self.names():
            return None
        info = next(info for info in self._tar if info.isfile() and _member_name(info.name) == name)
        file = self._tar.extractfile(info)
        assert file is not None
        return self._source.inner(file, name=name, size=info.size, folder=self)


def _member_name(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def is_hidden(name: str) -> bool:
    return name != ".." and name.startswith((".", "__MACOSX", "__pycache__"))
