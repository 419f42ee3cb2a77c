"""From a location to the one file there that holds the vectors, through archives and compression."""

import os
import posixpath
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from embexplore._support.text import counted, visible
from embexplore.errors import FileError
from embexplore.loading import formats, limits
from embexplore.loading.sources.folders import (
    DEEPEST_SUBFOLDER,
    DiskFolder,
    Listable,
    TarFolder,
    ZipFolder,
    is_hidden,
)
from embexplore.loading.sources.request import HUB_PREFIX, STANDARD_INPUT
from embexplore.loading.sources.source import Reading, Source, some

# How PyTorch began its files before they became zips. They are pickles, but not of word vectors.
_OLD_PYTORCH = b"\x80\x02\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


def open_vectors(reading: Reading) -> list[Source]:
    """The layers around the vectors at the request's location. The last is the unpacked vector file."""
    source, member = _open_location(reading)
    layers = []
    while True:
        with source.blamed():
            layers.append(source := source.decompressed())
            archive = _as_archive(source)
            if archive is None:
                break
            source, member = _choose(archive, member), ""
    if member:
        raise source.error(f"is not an archive, so it has no {visible(member)} inside. Check the path.")
    return layers


def _open_location(reading: Reading) -> tuple[Source, str]:
    """A file, and the rest of the path if that leads on into it."""
    location = reading.request.location
    if location.startswith(HUB_PREFIX):
        from embexplore.loading.sources.hub import Repository

        repository = Repository(reading, location, formats.MAIN_FILES)
        name, rest = repository.split_path()
        return _choose(repository, name, preview=repository.preview), rest
    path = Path(location)
    if location != STANDARD_INPUT and os.path.isdir(path):  # noqa: PTH112 (never raises)
        return _choose(DiskFolder(reading, path), ""), ""
    file = next(filter(os.path.isfile, path.parents), path)
    return reading.open(file, DiskFolder(reading, file.parent)), "/".join(path.relative_to(file).parts)


def _as_archive(source: Source) -> Listable | None:
    if source.peek(265)[257:] in (b"ustar\x0000", b"ustar  \x00"):
        return TarFolder(source)
    if source.peek(4) in (b"PK\x03\x04", b"PK\x05\x06") and not formats.npz.recognises(source):
        return ZipFolder(source)
    return None


def _choose(
    folder: Listable, member: str, *, preview: Callable[[str], Source | None] | None = None
) -> Source:
    """The file called `member`, or else the only vector file under that name.

    `preview` opens a file only to peek at it, where that is cheaper than opening it: on the hub.
    """
    preview = preview or folder.open
    if member and (source := folder.open(member)):
        return source
    everything = list(islice(folder.names(), limits.MOST_FILES + 1))
    if len(everything) > limits.MOST_FILES:
        raise FileError(
            f"{folder.name} has more than {limits.MOST_FILES:,} files, too many to search. "
            f"Name the one that you mean, as in {folder.name}/vectors.txt."
        )
    everything = [name for name in everything if not any(map(is_hidden, name.split("/")))]
    prefix = posixpath.join(member, "")
    names = [name for name in everything if name.startswith(prefix)]
    if member and not names:
        raise FileError(f"{folder.name} has no {visible(member)}. It holds {some(everything)}.")
    found = [prefix + name for name in formats.MAIN_FILES if prefix + name in names][:1]
    found = found or formats.without_companions([name for name in names if _holds_vectors(preview(name))])
    if len(found) > 1:
        raise FileError(
            f"{folder.name} holds {counted(len(found), 'vector file')}: {some(found)}. "
            f"Pick one, as in {folder.name}/{visible(found[0])}."
        )
    if not found and isinstance(folder, DiskFolder) and folder.too_deep:
        raise FileError(
            f"{folder.name} has no vector file within {DEEPEST_SUBFOLDER} levels of folders, and the search "
            f"goes no deeper. Name the file or a folder nearer to it, as in "
            f"{folder.name}/{visible(folder.too_deep[0])}."
        )
    # A lone file is opened whatever it looks like, so that its reader says what is wrong with it.
    if len(found or names) == 1 and (source := folder.open((found or names)[0])):
        return source
    raise FileError(f"{folder.name} has no vector file. {_advice(names)}")


def _advice(names: list[str]) -> str:
    if "xl/workbook.xml" in names:
        return "It is an Excel workbook: save it as CSV."
    if any(name.endswith(("/data.pkl", "pytorch_model.bin")) for name in names):
        return f"It holds {some(names)}. Save the PyTorch checkpoint's weights as safetensors or .npy."
    return f"It holds {some(names)}. Name a file of word vectors, or an archive that has one."


def _holds_vectors(source: Source | None) -> bool:
    if source is None:
        return False
    try:
        with source.blamed():
            if source.peek(len(_OLD_PYTORCH)) == _OLD_PYTORCH:
                return False
            return formats.reader_for(source.decompressed()) is not None
    finally:
        source.release()
