"""safetensors: embexplore's own files, static embedding models, and a transformer's input embeddings."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import counted, quote, visible
from embexplore.codecs import layout
from embexplore.loading.contents import Contents, check_matrix, paired, row_spans, scaled
from embexplore.loading.formats._coded import CodedMatrix, Mapped
from embexplore.loading.formats.npz import checked_aliases
from embexplore.loading.formats.tokenizers import USUAL_PADDING, tokens_beside
from embexplore.loading.sources.source import Source, some
from embexplore.loading.tables.wordlists import given_labels

INDEX = "model.safetensors.index.json"
MAIN_FILES = (
    "model.safetensors",
    INDEX,
    "embeddings.safetensors",
    "0_StaticEmbedding/model.safetensors",
    "0_WordEmbeddings/model.safetensors",
)

_STATIC_TABLES = ("embeddings", "embedding.weight", "emb_layer.weight")
# What transformers call their input embeddings, after any prefix, in order of preference.
_TOKEN_TABLES = (
    "shared",
    "word_embeddings",
    "wte",
    "embed_tokens",
    "tok_embeddings",
    "token_embedding",
    "embed_in",
    "word_embedding",
    "tokens_embed",  # GPT-1
    "backbone.embeddings",  # Mamba
    "backbone.embedding",  # Mamba, as its authors save it
    "rwkv.embeddings",
)
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "I16": "<i2"}
_TYPES |= {"I8": "i1", "U8": "u1", "U16": "<u2", "U32": "<u4", "U64": "<u8"}
_LONGEST_HEADER = 1 << 30


def recognises(source: Source) -> bool:
    head = source.peek(9)
    is_tensors = head[8:] == b"{" and 2 <= int.from_bytes(head[:8], "little") <= _LONGEST_HEADER
    return is_tensors or source.file_name.endswith(".safetensors.index.json")


def read(source: Source) -> Contents:
    if source.file_name.endswith(".json"):
        source = _shard(source)
    with source.blamed():
        tensors = _Tensors(source)
        is_coded = layout.CODEC in tensors.metadata and layout.HEADER in tensors.entries
        return _read_codes(source, tensors) if is_coded else _read_table(source, tensors)


def _read_codes(source: Source, tensors: "_Tensors") -> Contents:
    arrays = {name: Mapped(tensors.array(name)) for name in tensors.entries}
    matrix = CodedMatrix(source, tensors.metadata[layout.CODEC], arrays)
    words = [word for word in _words(source, tensors.metadata, len(matrix), padded=False) if word is not None]
    if len(words) != len(matrix):
        raise ValueError("some of its rows have no word")
    return Contents(
        "safetensors", paired(words, matrix.blocks()), len(matrix), _aliases(tensors, len(matrix))
    )


def _read_table(source: Source, tensors: "_Tensors") -> Contents:
    name = _table_name(source, tensors.entries)
    table, stored_type = tensors.array(name), tensors.entries[name]["dtype"]
    check_matrix(table.shape, table.dtype, source.error)
    if name != "embeddings" and "F" not in stored_type:
        raise source.error(f"has quantised embeddings ({stored_type}). Use the unquantised model.")

    def extra(*wanted: str) -> NDArray[Any] | None:
        present = [other for other in wanted if name == "embeddings" and other in tensors.entries]
        return (
            _as_numbers(tensors.array(present[0]), tensors.entries[present[0]]["dtype"]) if present else None
        )

    # model2vec may let tokens share rows, and give each token a weight.
    rows, scales = extra("mapping"), extra("scales", "weights")
    rows = np.arange(len(table)) if rows is None else rows
    if rows.ndim != 1 or rows.dtype.kind == "f" or ((rows < 0) | (rows >= len(table))).any():
        raise ValueError("its mapping names rows that it does not have")
    words = _words(source, tensors.metadata, len(rows), padded=name not in _STATIC_TABLES)
    ids = np.flatnonzero([word is not None for word in words])
    if scales is not None and len(scales) == len(rows):
        scales = scales[ids]
    spans = row_spans(len(ids), table.shape[1])
    matrices = (_as_numbers(table[rows[ids[span]]], stored_type) for span in spans)
    blocks = paired((word for word in words if word is not None), matrices)
    blocks = scaled(blocks, scales, len(ids), source.error)
    return Contents("safetensors", blocks, len(ids), _aliases(tensors, len(ids)))


def _aliases(tensors: "_Tensors", count: int) -> dict[str, int]:
    if "aliases" not in tensors.metadata or "alias_rows" not in tensors.entries:
        return {}
    return checked_aliases(json.loads(tensors.metadata["aliases"]), tensors.array("alias_rows"), count)


class _Tensors:
    """A mapped file: eight bytes of length, a JSON header, then the data."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._data = source.mapped()
        self._start = 8 + int.from_bytes(self._data[:8], "little")
        if self._start > len(self._data):
            raise EOFError
        self.entries = json.loads(self._data[8 : self._start])
        self.metadata = self.entries.pop("__metadata__", None) or {}

    def array(self, name: str) -> NDArray[Any]:
        entry = self.entries[name]
        if entry["dtype"] not in _TYPES:
            raise self._source.error(
                f"stores {quote(name)} as {quote(entry['dtype'])}, which is not read. Use a float32 version."
            )
        dtype, (first, stop) = np.dtype(_TYPES[entry["dtype"]]), entry["data_offsets"]
        if min(first, *entry["shape"], 0) < 0 or stop - first != math.prod(entry["shape"]) * dtype.itemsize:
            raise ValueError(f"the size of {name} does not match its shape")
        if self._start + stop > len(self._data):
            raise EOFError
        return np.ndarray(entry["shape"], dtype, self._data, self._start + first)


def _as_numbers(array: NDArray[Any], stored_type: str) -> NDArray[Any]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    return (array.astype(np.uint32) << 16).view(np.float32) if stored_type == "BF16" else array


def _shard(index: Source) -> Source:
    """The one file of a sharded model that has the embeddings."""
    files = json.loads(index.read())["weight_map"]
    name = files[_table_name(index, files)]
    shard = index.sibling(name)
    if shard is None:
        raise index.error(
            f"puts the embeddings in {visible(name)}, which is missing. Download that file too."
        )
    return shard


def _table_name(source: Source, names: Iterable[str]) -> str:
    names = sorted(names)
    groups = [[name] for name in _STATIC_TABLES if name in names]
    groups += [[name for name in names if f".{name}".endswith(f".{end}.weight")] for end in _TOKEN_TABLES]
    found = next(filter(None, groups), [])
    if len(found) == 1:
        return found[0]
    raise source.error(
        f"has {'several tensors' if found else 'no tensor'} with a known name for word embeddings: it holds "
        f"{some(found or names)}. Save the right one as 'embeddings'."
    )


def _words(source: Source, metadata: dict[str, str], count: int, *, padded: bool) -> Sequence[str | None]:
    """The token of each id, up to `count` of them. None stands where an id has no token."""
    tokens: Any = given_labels(source, count)
    if tokens is None and "words" in metadata:
        tokens = json.loads(metadata["words"])
    elif tokens is None:
        tokens = tokens_beside(source, count, padded=padded)
    if not isinstance(tokens, list) or not all(token is None or isinstance(token, str) for token in tokens):
        raise ValueError("its vocabulary is not a list of strings")
    padding = max(USUAL_PADDING, count // 4) if padded else 0
    if not count - padding <= len(tokens) <= count:
        raise source.error(
            f"has {counted(count, 'vector')}, but its vocabulary has {counted(len(tokens), 'word')}. "
            "Use the vocabulary that belongs to it, or --labels FILE."
        )
    return tokens
