"""safetensors: embexplore's own files, static embedding models, and a transformer's input embeddings."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore.arrays import Ids
from embexplore.loading.contents import Contents, check_matrix, paired, row_spans, scaled
from embexplore.loading.source import Source
from embexplore.loading.wordlists import given_labels, read_labels, read_lines
from embexplore.text import counted, listing, quote, visible

INDEX = "model.safetensors.index.json"
MAIN_FILES = ("model.safetensors", INDEX, "embeddings.safetensors", "0_StaticEmbedding/model.safetensors")

_STATIC_TABLES = ("embeddings", "embedding.weight")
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
)
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4", "I16": "<i2"}
_TYPES |= {"I8": "i1", "U8": "u1", "U32": "<u4", "U64": "<u8"}
_LONGEST_HEADER = 1 << 30
_MOST_PADDING = 0.25  # share of a transformer's rows that may lie past its vocabulary


def recognises(source: Source) -> bool:
    head = source.peek(9)
    is_tensors = head[8:] == b"{" and 2 <= int.from_bytes(head[:8], "little") <= _LONGEST_HEADER
    return is_tensors or source.file_name.endswith(".safetensors.index.json")


def read(source: Source) -> Contents:
    if source.file_name.endswith(".json"):
        source = _shard(source)
    with source.blamed():
        tensors = _Tensors(source)
        name = _table_name(source, tensors.entries)
        table, stored_type = tensors.array(name), tensors.entries[name]["dtype"]
        check_matrix(table.shape, table.dtype, source.error)
        if name != "embeddings" and "F" not in stored_type:
            raise source.error(f"has quantised embeddings ({stored_type}). Use the unquantised model.")

        # model2vec may let tokens share rows, and give each token a weight.
        extras = {
            extra: tensors.array(extra)
            for extra in tensors.entries
            if name == "embeddings" and extra in ("mapping", "weights", "scales")
        }
        rows = extras.get("mapping", np.arange(len(table)))
        if rows.ndim != 1 or rows.dtype.kind == "f" or ((rows < 0) | (rows >= len(table))).any():
            raise ValueError("its mapping names rows that it does not have")
        words, ids = _words(source, tensors.metadata, len(rows), padded=name not in _STATIC_TABLES)
        scales = extras.get("scales", extras.get("weights"))
        if scales is not None and len(scales) == len(rows):
            scales = scales[ids]
        blocks = paired(words, _gathered(table, rows[ids], bfloat=stored_type == "BF16"))
        return Contents("safetensors", scaled(blocks, scales, len(words), source.error), len(words))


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


def _gathered(table: NDArray[Any], rows: Ids, *, bfloat: bool) -> Iterator[NDArray[Any]]:
    for span in row_spans(len(rows), table.shape[1]):
        block = table[rows[span]]
        yield (block.astype(np.uint32) << 16).view(np.float32) if bfloat else block  # float32's upper half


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
    shown = [quote(name) for name in (found or names)[:8]]
    more = len(found or names) - len(shown)
    raise source.error(
        f"has {'several tensors' if found else 'no tensor'} of word embeddings by any known name: it holds "
        f"{listing(shown + [f'{more:,} more'] * (more > 0)) or 'nothing'}. Save the right one as 'embeddings'."
    )


def _words(source: Source, metadata: dict[str, str], count: int, *, padded: bool) -> tuple[list[str], Ids]:
    """The tokens that have a row among `count`, and their ids in rising order."""
    if (words := given_labels(source, count)) is not None:
        return words, np.arange(count)
    token_by_id, added = _tokens(source, metadata, count, padded=padded)
    if not all(
        type(id_) is int and id_ >= 0 and isinstance(token, str) for id_, token in token_by_id.items()
    ):
        raise ValueError("its vocabulary is not a list of strings")
    all_tokens = token_by_id | {id_: token for id_, token in added.items() if 0 <= id_ < count}
    fewest = count * (1 - _MOST_PADDING) if padded else count
    if max(token_by_id, default=0) >= count or len(all_tokens) < fewest:
        raise source.error(
            f"has {counted(count, 'vector')}, but its vocabulary has {counted(len(all_tokens), 'word')}. "
            "Use the vocabulary that belongs to it, or --labels FILE."
        )
    ids = sorted(all_tokens)
    return [str(all_tokens[id_]) for id_ in ids], np.array(ids, np.int64)


def _tokens(
    source: Source, metadata: dict[str, str], count: int, *, padded: bool
) -> tuple[dict[int, str], dict[int, str]]:
    """The vocabulary by id, and the tokens that were added to it, which may have no row."""
    if "words" in metadata:
        return dict(enumerate(json.loads(metadata["words"]))), {}
    if file := source.sibling("tokenizer.json"):
        with file.blamed():
            tokenizer = json.loads(file.read())
            added = {token["id"]: token["content"] for token in tokenizer.get("added_tokens") or ()}
            return _by_id(tokenizer["model"]["vocab"]), added
    if file := source.sibling("vocab.json"):
        with file.blamed():
            return _by_id(json.loads(file.read())), {}
    if file := source.sibling("vocab.txt"):
        return dict(enumerate(read_lines(file) if padded else read_labels(file, count))), {}
    raise source.error(
        "has no tokenizer.json, vocab.json or vocab.txt beside it. Add one, or give the words with --labels FILE."
    )


def _by_id(vocabulary: Any) -> dict[int, str]:
    """Most tokenizers map tokens to ids. Unigram ones list each token with its score."""
    if isinstance(vocabulary, dict):
        return {id_: token for token, id_ in vocabulary.items()}
    return dict(enumerate(entry if isinstance(entry, str) else entry[0] for entry in vocabulary))
