"""Compression, archives and folders: from a location to the one file in it that holds the vectors."""

import os
import posixpath
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Protocol

from embexplore.errors import FileError
from embexplore.loading import formats, limits
from embexplore.loading.request import HUB_PREFIX, STANDARD_INPUT
from embexplore.loading.source import Folder, Reading, Source
from embexplore.text import counted, listing, visible

_COMPRESSORS = {rb"\x1f\x8b\x08": "gzip", rb"BZh[1-9](1AY&SY|\x17rE8P)": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_DEEPEST_SUBFOLDER = 2
_MOST_LISTED = 12


class Listable(Folder, Protocol):
    name: str

    def names(self) -> Iterator[str]: ...


def open_vectors(reading: Reading) -> Source:
    """The unpacked vector file at the request's location."""
    location = reading.request.location
    if location.startswith(HUB_PREFIX):
        from embexplore.loading.hub import open_repository

        return open_repository(reading, location)
    path = Path(location)
    if location != STANDARD_INPUT and os.path.isdir(path):  # noqa: PTH112 (never raises)
        source, member = _choose(DiskFolder(reading, path), ""), ""
    else:
        file = next((parent for parent in path.parents if os.path.isfile(parent)), path)  # noqa: PTH113
        source = reading.open(file, DiskFolder(reading, file.parent))
        member = "/".join(path.relative_to(file).parts)
    while True:
        with source.blamed():
            source = decompressed(source)
            archive = _as_archive(source)
            if archive is None:
                break
            source, member = _choose(archive, member), ""
    if member:
        raise source.error(f"is not an archive, so it has no {visible(member)} inside. Check the path.")
    return source


def decompressed(source: Source) -> Source:
    for magic, module in _COMPRESSORS.items():
        if re.match(magic, source.peek(10)):
            return decompressed(_decompressing(source, module))
    return source


def _decompressing(source: Source, module: str) -> Source:
    if not source.on_disk:
        return source.inner(import_module(module).open(source))
    file = source.seekable_file()
    inner = source.inner(import_module(module).open(file))
    inner.position, inner.rewinds = file.tell, True
    return inner


class DiskFolder:
    def __init__(self, reading: Reading, path: Path) -> None:
        self.name = visible(str(path))
        self._reading = reading
        self._path = path

    def names(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self._path):
            self._reading.watch(Path(parent))
            inside = Path(parent).relative_to(self._path)
            deeper = len(inside.parts) < _DEEPEST_SUBFOLDER
            folders[:] = sorted(folder for folder in folders if deeper and not _is_hidden(folder))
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
        member = self._source.inner(file, name=name, size=info.file_size)
        member.folder, member.member = self, name
        return member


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
        member = self._source.inner(file, name=name, size=info.size)
        member.folder, member.member = self, name
        return member


def _as_archive(source: Source) -> Listable | None:
    if source.peek(265)[257:] in (b"ustar\x0000", b"ustar  \x00"):
        return TarFolder(source)
    if source.peek(4) in (b"PK\x03\x04", b"PK\x05\x06") and not formats.npz.recognises(source):
        return ZipFolder(source)
    return None


def _choose(folder: Listable, member: str) -> Source:
    """The file called `member`, or else the only vector file under that name."""
    if member and (source := folder.open(member)):
        return source
    everything = list(islice(folder.names(), limits.MOST_FILES + 1))
    if len(everything) > limits.MOST_FILES:
        raise FileError(
            f"{folder.name} has more than {limits.MOST_FILES:,} files, too many to search. "
            f"Name the one that you mean, as in {folder.name}/vectors.txt."
        )
    everything = [name for name in everything if not any(map(_is_hidden, name.split("/")))]
    prefix = posixpath.join(member, "")
    names = [name for name in everything if name.startswith(prefix)]
    if member and not names:
        raise FileError(f"{folder.name} has no {visible(member)}. It holds {_some(everything)}.")
    found = [prefix + name for name in formats.MAIN_FILES if prefix + name in names][:1]
    found = found or formats.without_companions([name for name in names if _holds_vectors(folder, name)])
    if len(found) > 1:
        raise FileError(
            f"{folder.name} holds {counted(len(found), 'vector file')}: {_some(found)}. "
            f"Pick one, as in {folder.name}/{visible(found[0])}."
        )
    # A lone file is opened whatever it looks like, so that its reader says what is wrong with it.
    if len(found or names) == 1 and (source := folder.open((found or names)[0])):
        return source
    raise FileError(f"{folder.name} has no vector file. {_advice(names)}")


def _advice(names: list[str]) -> str:
    if "xl/workbook.xml" in names:
        return "It is an Excel workbook: save it as CSV."
    if any(name.endswith(("/data.pkl", "pytorch_model.bin")) for name in names):
        return "It holds a PyTorch checkpoint: save the weights as safetensors or .npy."
    return f"It holds {_some(names)}. Name a file of word vectors."


def _holds_vectors(folder: Folder, name: str) -> bool:
    source = folder.open(name)
    if source is None:
        return False
    try:
        with source.blamed():
            return formats.reader_for(decompressed(source)) is not None
    finally:
        source.release()


def _member_name(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")


def _is_hidden(name: str) -> bool:
    return name != ".." and name.startswith((".", "__MACOSX", "__pycache__"))


def _some(names: list[str]) -> str:
    shown = [visible(name) for name in names[:_MOST_LISTED]]
    more = [f"{len(names) - len(shown):,} more"] if len(names) > len(shown) else []
    return listing(shown + more) or "nothing"
