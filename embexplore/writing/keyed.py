"""gensim's ``KeyedVectors``, in memory and as a ``.kv`` file.

Each alias gets a row of its own. gensim would look up keys that share a row, but it leaves them out of
``save_word2vec_format`` and its benchmarks without a word.
"""

import math
import pickle
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from embexplore._support.optional import require_gensim
from embexplore.spaces.base import BaseSpace
from embexplore.writing import npy
from embexplore.writing.entries import Entries, Format, Write, is_floats

_FEWEST_VALUES_APART = 10 * 2**20  # From this size, gensim too keeps the matrix in a file that can be mapped.


def to_gensim(space: BaseSpace) -> Any:
    """A ``KeyedVectors`` with every key of the space, and a copy of its vectors."""
    require_gensim("to_gensim", instead="save the space as .bin and open that where gensim is")
    entries = Entries(space, KV.row_count(space))
    keyed = _keyed_vectors(entries)
    keyed.vectors = _matrix(entries)
    entries.note_changes("a KeyedVectors")
    return keyed


def _keyed_vectors(entries: Entries) -> Any:
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(entries.space.dims)
    keyed.index_to_key = list(entries.keys())
    keyed.key_to_index = {key: index for index, key in enumerate(keyed.index_to_key)}
    keyed.next_index = entries.count
    return keyed


def _matrix(entries: Entries) -> Any:
    matrix = np.empty(entries.shape, entries.codec.matrix_type)
    for block, ids in entries.matrix_blocks(lambda block, ids: (block, ids)):
        matrix[ids[0] : ids[-1] + 1] = block
    return matrix


def _is_large(entries: Entries) -> bool:
    return math.prod(entries.shape) >= _FEWEST_VALUES_APART


def _write(entries: Entries, file: BinaryIO) -> None:
    keyed = _keyed_vectors(entries)
    if _is_large(entries):
        del keyed.vectors
        vars(keyed)["__numpys"] = ["vectors"]  # What gensim's `load` looks for beside the file.
    else:
        keyed.vectors = _matrix(entries)
    pickle.dump(keyed, file, protocol=4)


def _companions(path: Path, entries: Entries | None) -> dict[Path, Write]:
    if entries and _is_large(entries):
        return {path.with_name(f"{path.name}.vectors.npy"): npy.write_matrix}
    return {}


KV = Format("gensim .kv", _write, holds=is_floats, companions=_companions)
