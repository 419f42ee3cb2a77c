"""The TensorBoard projector keeps a bare matrix in one file, and its words in another beside it.

`text` reads a matrix in TSV. One in raw bytes is read here, through the ``.pbtxt`` that gives its shape.
"""

import re

import numpy as np

from embexplore.loading.contents import Contents, in_blocks, paired
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.wordlists import read_labels, words_for_rows

_TENSOR_FILE = re.compile(
    r"(?P<stem>.*?)(?P<role>_tensors?|^tensors?|^vectors|^vecs)?\.tsv(\.gz|\.bz2|\.xz)?", re.I
)


def recognises(source: Source) -> bool:
    head = source.peek(4096)
    return re.match(rb"\s*embeddings\s*\{", head) is not None and b'.bytes"' in head


def read(source: Source) -> Contents:
    text = source.read().decode("utf-8", "backslashreplace")
    shape = [int(size) for size in re.findall(r"tensor_shape:\s*(\d+)", text)]
    names = dict(re.findall(r'(tensor|metadata)_path:\s*"([^"]*)"', text))
    tensor = source.sibling(names["tensor"])
    if len(shape) != 2 or tensor is None:
        raise source.error(
            "is a projector's configuration. It must describe one tensor, with its shape, in a file beside it."
        )
    matrix = np.frombuffer(tensor.mapped(), "<f4").reshape(shape)
    metadata = source.sibling(names.get("metadata", "")) if source.reading.request.labels is None else None
    words = read_labels(metadata, shape[0], typed=False) if metadata else words_for_rows(source, shape[0])
    return Contents("projector", paired(words, in_blocks(matrix)), shape[0])


def metadata_beside(source: Source) -> Source | None:
    """``NAME_metadata.tsv`` for ``NAME.tsv`` or ``NAME_tensor.tsv``; ``metadata.tsv`` for ``tensors.tsv``."""
    match = _TENSOR_FILE.fullmatch(source.file_name)
    if match is None:
        return None
    stem, role = match["stem"], match["role"] or ""
    names = [
        f"{stem}{role}_metadata.tsv",
        *([f"{stem}_metadata.tsv"] if stem else ["metadata.tsv", "meta.tsv"]),
    ]
    return next(filter(None, map(source.sibling, names)), None)
