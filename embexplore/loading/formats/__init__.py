"""The readers. The content of a file decides which one gets it.

A reader is a module with two functions, ``recognises(source)``, which only peeks, and ``read(source)``.
To add a format, write that module and name it in `_READERS`. Heavy imports go inside its functions.
"""

import posixpath
import re
from typing import Protocol

from embexplore.loading.contents import Contents
from embexplore.loading.formats import (
    fasttext,
    gensim_pickle,
    npy,
    npz,
    projector,
    safetensors,
    spacy,
    tabular,
    text,
    word2vec_binary,
)
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.parquet import shards_of
from embexplore.loading.tables.plain_data import is_json


class Reader(Protocol):
    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Contents: ...


_READERS: tuple[Reader, ...] = (
    spacy,
    npy,
    npz,
    safetensors,
    fasttext,
    gensim_pickle,
    projector,
    tabular,
    word2vec_binary,
    text,
)

# A folder with one of these is a model, whatever else is in it.
MAIN_FILES = (*safetensors.MAIN_FILES, "vocab/vectors")

_NOT_VECTORS = {
    rb"(\xef\xbb\xbf)?\s*\Z": "is empty. Download or save it again.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|!--|html|head|body|\?xml)": (
        "is a saved web page, not vectors. Download the file itself, from its direct link."
    ),
    rb"version https://git-lfs": "is a Git LFS pointer, not the vectors themselves. Run 'git lfs pull'.",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "is packed with zstd, 7-Zip or RAR. Unpack it first.",
    rb"\x89HDF": "is an HDF5 file, which is not read. Save the matrix as .npy and use --labels.",
    rb"SQLite format 3": "is an SQLite database, which is not read. Use the text or binary vectors.",
    rb"\xd0\xcf\x11\xe0": "is an Excel workbook or another Office file. Save it as CSV.",
}


def reader_for(source: Source) -> Reader | None:
    return next((reader for reader in _READERS if reader.recognises(source)), None)


def read(source: Source) -> Contents:
    reader = next((one for one in _READERS if one is not text and one.recognises(source)), None)
    reader = reader or _last_resort(source)
    request = source.reading.request
    if reader not in (tabular, text):
        if request.vector_column is not None:
            raise source.error("is not a table, so leave out --vector-column.")
        if request.word_column is not None and request.labels is None and reader is not projector:
            raise source.error("is not a table, so leave out --word-column.")
    return reader.read(source)


def _last_resort(source: Source) -> Reader:
    """The readers of tables can say best what is wrong, and they take vectors of one dimension."""
    for pattern, problem in _NOT_VECTORS.items():
        if re.match(pattern, source.peek(4096)) and not text.recognises(source):
            raise source.error(problem)
    return tabular if is_json(source) else text


def without_companions(names: list[str]) -> list[str]:
    """Leave out the files that look like vectors but are only a part of another."""
    word_files = {file for name in names if name.endswith(".npy") for file in npy.word_files(name)}

    def is_companion(name: str) -> bool:
        folder, file = posixpath.split(name)
        if file.endswith(".safetensors"):
            return posixpath.join(folder, safetensors.INDEX) in names
        if file.endswith((".npy", ".npz")):
            return any(name.startswith(f"{other}.") for other in names)
        if file.endswith(".parquet"):
            return shards_of(name, names)[0] != name
        if name in word_files:
            return True
        return file == "data.pkl" or ("metadata" in file and file.endswith(".tsv"))

    return [name for name in names if not is_companion(name)]
