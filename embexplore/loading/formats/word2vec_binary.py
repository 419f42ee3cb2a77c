"""word2vec's binary format: a line ``N D``, then each word, a space and D little-endian float32."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from embexplore._support.arrays import Float32
from embexplore._support.text import counted, quote
from embexplore.loading import limits
from embexplore.loading.contents import Contents, WordBlock, check_width
from embexplore.loading.formats.text import note_wrong_count
from embexplore.loading.sources.source import INCOMPLETE, Source

_HEADER = re.compile(rb" *(\d{1,18}) +(\d{1,18}) *\r?\n")
_TEXT_ROW_END = re.compile(rb"[ \t][-+]?([\d.,:]+([eE][-+]?\d+)?|nan|inf)\s*\Z")
_NOT_ASCII_TEXT = re.compile(rb"[^\t\r\n -~]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_REST_OF_A_PHRASE = re.compile(rb"[^\x00-\x1f]* ")
_SAMPLE_BYTES = 1 << 16


def recognises(source: Source) -> bool:
    """The text format has the same header, but its lines end in numbers."""
    head = source.peek(_SAMPLE_BYTES)
    if not (header := _HEADER.match(head)):
        return False
    body = head[header.end() :]
    lines = [line for line in body.split(b"\n") if line.strip()]
    lines = lines[:-1] if len(lines) > 1 else lines  # The last may be cut.
    if 2 * sum(bool(_TEXT_ROW_END.search(line.rstrip()[-64:])) for line in lines) >= len(lines):
        return False
    first_vector = body.partition(b" ")[2]
    printable_by_chance = bool(first_vector) and int(header[1]) * int(header[2]) <= 4
    return printable_by_chance or _NOT_ASCII_TEXT.search(first_vector[: 4 * int(header[2]) + 64]) is not None


def read(source: Source) -> Contents:
    header = _HEADER.match(source.peek(_SAMPLE_BYTES))
    assert header is not None
    check_width(int(header[2]), source.error)
    source.read(header.end())
    return Contents("word2vec binary", _blocks(source, promised=int(header[1]), dims=int(header[2])))


def _blocks(source: Source, *, promised: int, dims: int) -> Iterator[WordBlock]:
    size, count, rest = 4 * dims, 0, b""
    previous = np.zeros((1, dims), "<f4"), ""
    for chunk in source.chunks():
        data = rest + chunk
        raw_words, starts, position = [], [], 0
        while 0 <= (space := data.find(b" ", position)) < len(data) - size:
            raw_words.append(data[position:space].lstrip(b"\n"))  # The C tool ends each row with a newline.
            starts.append(space + 1)
            position = space + 1 + size
        rest = data[position:]
        if starts:
            rows = sliding_window_view(np.frombuffer(data, np.uint8), size)[starts].view("<f4")
            words = source.reading.decode(raw_words)
            if source.reading.escaped or _CONTROL.search(b"".join(raw_words)):
                _check_alignment(source, raw_words, [previous[1], *words], np.vstack([previous[0], rows]))
            previous = rows[-1:], words[-1]
            count += len(words)
            yield words, rows
        if len(rest) > size + 4 * limits.LONGEST_WORD:
            raise source.error(f"has no end to the word after {counted(count, 'vector')}. It is damaged.")
    if rest.strip():
        raise source.error(f"stops in the middle of a row, after {counted(count, 'vector')}. {INCOMPLETE}")
    note_wrong_count(source, promised, count)


def _check_alignment(source: Source, raw_words: list[bytes], earlier: list[str], rows: Float32) -> None:
    """Refuse rows that were cut in the wrong places, which leaves bits of numbers in the words.

    `earlier` and `rows` give the word and the vector that come before each raw word.
    """
    for index, (raw, word) in enumerate(zip(raw_words, earlier[1:], strict=True)):
        if word in source.reading.escaped or _CONTROL.search(raw):
            # gensim writes a key with a space as it is. Its second part then passes for numbers.
            with np.errstate(invalid="ignore"):
                sizes = np.abs(rows[index][rows[index] != 0])
                absurd = not ((sizes > 1e-18) & (sizes < 1e10)).all()
            if absurd and _REST_OF_A_PHRASE.match(rows[index].tobytes()[: len(raw)]):
                raise source.error(
                    f"seems to have a word with a space in it, starting {quote(earlier[index])}, which the "
                    "binary format cannot hold. Save the vectors as text instead."
                )
    if len(raw_words) > 2 and 2 * sum(bool(_CONTROL.search(raw)) for raw in raw_words) > len(raw_words):
        raise source.error(
            f"does not hold rows of {rows.shape[1]:,} float32 numbers, as its header says. Save it again."
        )
