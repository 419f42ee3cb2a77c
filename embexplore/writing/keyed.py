"""gensim's ``KeyedVectors``, in memory and as a ``.kv`` file."""

import pickle
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.optional import require_gensim
from embexplore.spaces.base import BaseSpace
from embexplore.writing.entries import Entries, Format
from embexplore.writing.tensors import write_npy_header

_FEWEST_VALUES_APART = 10 * 2**20  # From this size, gensim too keeps the matrix in a file that can be mapped.


def to_gensim(space: BaseSpace) -> Any:
    """A ``KeyedVectors`` with every key of the space, and a copy of its vectors."""
    require_gensim("to_gensim", instead="save the space as .bin and open that where gensim is")
    entries = Entries.of(space)
    keyed = _keyed_vectors(entries, with_matrix=True)
    entries.note_changes(space, "a KeyedVectors")
    return keyed


def _keyed_vectors(entries: Entries, *, with_matrix: bool) -> Any:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(entries.rows.dims)
    keyed.index_to_key = list(chain.from_iterable(entries.key_batches()))
    keyed.key_to_index = {key: index for index, key in enumerate(keyed.index_to_key)}
    keyed.next_index = entries.rows.count
    if with_matrix:
        keyed.vectors = np.empty(entries.shape, entries.dtype)

        def place(block: Float32, ids: Ids) -> None:
            keyed.vectors[ids] = block

        entries.write_blocks(lambda _placed: None, place)
    return keyed


def _write(entries: Entries, files: Sequence[BinaryIO]) -> None:
    keyed = _keyed_vectors(entries, with_matrix=len(files) == 1)
    for matrix_file in files[1:]:
        write_npy_header(matrix_file, entries.stored_type, entries.shape)
        entries.write_blocks(matrix_file.write)
        del keyed.vectors
        vars(keyed)["__numpys"] = ["vectors"]  # What gensim's `load` looks for beside the file.
    pickle.dump(keyed, files[0], protocol=4)


def _matrix_path(path: Path, entries: Entries | None) -> Path | None:
    if entries and entries.rows.count * entries.rows.dims >= _FEWEST_VALUES_APART:
        return path.with_name(f"{path.name}.vectors.npy")
    return None


KV = Format("gensim .kv", _write, ("float32", "float16"), companion=_matrix_path)
