"""NumPy's ``.npz``: a matrix and an array of strings, perhaps with scales and aliases."""

import re
from collections.abc import Sequence

from embexplore.loading.contents import Contents, paired, scaled
from embexplore.loading.formats import _pickles
from embexplore.loading.formats.npy import StoredArray
from embexplore.loading.source import Source
from embexplore.loading.wordlists import COLUMN_NAMES, given_labels, missing_labels
from embexplore.text import counted, listing, quote

MATRIX_NAMES = ("vectors", "embeddings", "embedding", "vector", "matrix")


def recognises(source: Source) -> bool:
    """A zip whose first member is an array, unless it is named as an archive of separate files."""
    head = source.peek(1024)
    first_member = head[30 : 30 + int.from_bytes(head[26:28], "little")]
    is_array = re.fullmatch(rb"[^/]+\.npy", first_member) is not None
    return head.startswith(b"PK\x03\x04") and is_array and not source.file_name.lower().endswith(".zip")


def read(source: Source) -> Contents:
    arrays = stored_arrays(source)
    matrices = [
        name for name, array in arrays.items() if len(array.shape) == 2 and array.dtype.kind in "fiub"
    ]
    matrix = arrays[pick(source, "matrix", matrices, MATRIX_NAMES, list(arrays))].as_matrix()
    count = len(matrix)
    words = given_labels(source, count)
    if words is None:
        texts = [name for name, array in arrays.items() if array.dtype.kind in "USO" and name != "aliases"]
        if not texts:
            raise missing_labels(source, count)
        words = _strings(source, arrays[pick(source, "array of words", texts, COLUMN_NAMES, list(arrays))])
    if len(words) != count:
        raise source.error(
            f"has {counted(len(words), 'word')} and {counted(count, 'vector')}. It needs one word for each."
        )
    scales = arrays["scales"].whole() if "scales" in arrays else None
    blocks = scaled(paired(words, matrix.blocks()), scales, count, source.error)
    return Contents("NumPy .npz", blocks, count, _aliases(source, arrays, count))


def stored_arrays(source: Source) -> dict[str, StoredArray]:
    from embexplore.loading.containers import ZipFolder

    archive = ZipFolder(source)
    members = {name[:-4]: archive.open(name) for name in archive.names() if name.endswith(".npy")}
    return {name: StoredArray(member) for name, member in members.items() if member}


def pick(source: Source, what: str, fitting: list[str], usual: Sequence[str], everything: list[str]) -> str:
    """The only name that fits, or else the one with a usual name."""
    named = [name for wanted in usual for name in fitting if name.lower() == wanted]
    if len(fitting) == 1 or named:
        return (named or fitting)[0]
    shown = listing([quote(name) for name in (fitting or everything)[:12]]) or "nothing"
    if fitting:
        raise source.error(f"has more than one {what}: {shown}. Call the right one {quote(usual[0])}.")
    raise source.error(f"has no {what}, only {shown}. It needs a row of numbers for each word.")


def _strings(source: Source, array: StoredArray) -> list[str]:
    if array.dtype.hasobject:  # pandas gives these
        return _pickles.as_words(_pickles.load(array.pickled()), source)
    if not array.dtype.itemsize:
        raise ValueError("strings of no length")
    strings = array.whole().ravel().tolist()
    return source.reading.decode(strings) if array.dtype.kind == "S" else list(map(str, strings))


def _aliases(source: Source, arrays: dict[str, StoredArray], count: int) -> dict[str, int]:
    if "aliases" not in arrays or "alias_rows" not in arrays:
        return {}
    aliases, rows = _strings(source, arrays["aliases"]), arrays["alias_rows"].whole()
    if rows.shape != (len(aliases),) or not all(
        type(row) is int and 0 <= row < count for row in rows.tolist()
    ):
        raise ValueError("alias_rows does not give a row for each alias")
    return dict(zip(aliases, rows.tolist(), strict=True))
