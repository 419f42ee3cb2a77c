"""The TensorBoard projector keeps a bare matrix in one TSV file, and its words in another beside it."""

import re

from embexplore.loading.sources.source import Source

_TENSOR_FILE = re.compile(
    r"(?P<stem>.*?)(?P<role>_tensors?|^tensors?|^vectors|^vecs)?\.tsv(\.gz|\.bz2|\.xz)?", re.I
)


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
