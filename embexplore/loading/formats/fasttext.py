"""fastText's ``.bin``: settings, a dictionary, then a matrix of word rows and n-gram rows."""

import mmap
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embexplore.loading import limits
from embexplore.loading.contents import Contents, WordBlock, check_width, row_spans
from embexplore.loading.sources.source import Source
from embexplore.loading.subwords import Ngrams

_MAGIC = b"\xba\x16\x4f\x2f"
_PREAMBLE_BYTES = 8  # the magic number and a version
_HEADER = struct.Struct("<i24x4i4x8x3i8x")
_SUPERVISED = 3
_ENTRY_TAIL = 10  # after a word: a zero byte, its count and its kind
_LONGEST_NGRAM = 100


class _Header(NamedTuple):
    dims: int
    model: int
    buckets: int
    shortest: int
    longest: int
    entries: int
    words: int
    labels: int


def recognises(source: Source) -> bool:
    """The oldest files have no magic number, only a header that adds up."""
    head = source.peek(_HEADER.size)
    if head.startswith(_MAGIC) or len(head) < _HEADER.size:
        return head.startswith(_MAGIC)
    header = _Header(*_HEADER.unpack(head))
    counts_agree = header.words > 0 and header.labels >= 0 and header.entries == header.words + header.labels
    return 0 < header.dims <= limits.WIDEST and 1 <= header.model <= _SUPERVISED and counts_agree


def read(source: Source) -> Contents:
    data = source.mapped()
    modern = data[:4] == _MAGIC
    position = _PREAMBLE_BYTES if modern else 0
    header = _Header(*_unpack(_HEADER.format, data, position))
    check_width(header.dims, source.error)
    position += _HEADER.size
    if modern:
        pruned = _unpack("<q", data, position)[0]
        raw_words, position = _dictionary(data, position + 8, header.entries)
        position += 8 * max(pruned, 0)
        quantised = _unpack("?", data, position)[0]
        position += 1
    else:
        raw_words, position = _dictionary(data, position, header.entries)
        quantised = False
    if quantised or header.model == _SUPERVISED:
        raise source.error(
            f"is a {'quantised' if quantised else 'supervised'} fastText model, which is not read. "
            "Use the .vec file that goes with it."
        )
    count, dims = _unpack("<2q", data, position)
    if dims != header.dims or not 0 <= header.words <= min(count, len(raw_words)):
        raise ValueError("its matrix does not match its header")
    if position + 16 + 4 * count * dims > len(data):
        raise EOFError
    matrix = np.frombuffer(data, "<f4", count * dims, position + 16).reshape(count, dims)
    ngrams = checked_ngrams(
        matrix[header.words :],
        header.shortest,
        header.longest,
        encoding=source.reading.request.encoding,
        bare_end_of_sentence=modern,  # The first fastText still gave </s> n-grams.
    )

    def block(span: slice) -> WordBlock:
        words = source.reading.decode(raw_words[span])
        return words, ngrams.blend_raw(raw_words[span], matrix[span]) if ngrams else matrix[span]

    blocks = source.reading.in_parallel(block, row_spans(header.words, max(dims, 128)))
    return Contents("fastText binary", blocks, header.words, ngrams=ngrams)


def checked_ngrams(table: NDArray[Any], shortest: int, longest: int, **rules: Any) -> Ngrams | None:
    """A model's n-grams, unless it was trained without them."""
    if not (isinstance(shortest, int) and isinstance(longest, int)) or longest > _LONGEST_NGRAM:
        raise ValueError("impossible n-gram lengths")
    return Ngrams(table, shortest, longest, **rules) if len(table) and longest >= max(shortest, 1) else None


def _dictionary(data: mmap.mmap, position: int, entries: int) -> tuple[list[bytes], int]:
    words = []
    for _ in range(entries):
        end = data.find(b"\0", position)
        if end < 0:
            raise EOFError
        words.append(data[position:end])
        position = end + _ENTRY_TAIL
    return words, position


def _unpack(layout: str, data: mmap.mmap, position: int) -> tuple[Any, ...]:
    if position + struct.calcsize(layout) > len(data):
        raise EOFError
    return struct.unpack_from(layout, data, position)
