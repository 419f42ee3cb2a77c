"""What a reader hands over, and the rules that every model passes through, whatever its format."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32
from embexplore._support.text import counted, quote
from embexplore.errors import EmbexploreError
from embexplore.loading import limits
from embexplore.loading.distinct import DistinctWords
from embexplore.loading.sources.escapes import Spellings
from embexplore.loading.sources.source import CHUNK, Reading
from embexplore.loading.subwords import Ngrams
from embexplore.vectors.vocabulary import Vocabulary

WordBlock = tuple[Sequence[str], NDArray[Any]]  # some words, and their (words, dims) numbers of any type
Fail = Callable[[str], EmbexploreError]  # makes an error from a sentence that lacks only its subject


@dataclass(frozen=True)
class Contents:
    format: str
    blocks: Iterable[WordBlock]  # lazy, so that memory stays bounded and a limit stops the reading
    count: int | None = None  # of rows, where it is known for sure
    aliases: Mapping[str, int] = field(default_factory=dict)  # further keys, to rows of the file
    ngrams: Ngrams | None = None
    doubtful_spaces: re.Pattern[str] | None = None  # finds the spaces in a word that are worth a notice


@dataclass(frozen=True)
class Collected:
    """All of a model but its rows, once they have passed through a `Collector`."""

    format: str
    vocabulary: Vocabulary
    dims: int
    ngrams: Ngrams | None
    undecoded: Mapping[str, bytes]


def check_width(dims: int, fail: Fail) -> None:
    if not 1 <= dims <= limits.WIDEST:
        raise fail(
            f"has vectors of {dims:,} dimensions, and 1 to {limits.WIDEST:,} are allowed. "
            "There should be one row for each word."
        )


def check_matrix(shape: tuple[int, ...], dtype: np.dtype[Any], fail: Fail) -> None:
    if len(shape) != 2:
        raise fail(f"has the shape {shape}. It needs two axes: one row of numbers for each word.")
    if dtype.kind not in "fiub":
        raise fail(f"holds values of the type {dtype}. It needs real numbers, such as float32.")
    if shape[0]:
        check_width(shape[1], fail)


def row_spans(count: int, dims: int) -> Iterator[slice]:
    """Blocks of rows that are worth a call each, and still small. Lazy, since `count` may be a lie."""
    size = max(1, CHUNK // max(dims, 16) // 2)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def paired(words: Iterable[str], matrices: Iterable[NDArray[Any]]) -> Iterator[WordBlock]:
    """Give consecutive blocks of rows their words."""
    remaining = iter(words)
    return ((list(islice(remaining, len(matrix))), matrix) for matrix in matrices)


def in_blocks(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (matrix[span] for span in row_spans(*matrix.shape))


def scaled(
    blocks: Iterable[WordBlock], scales: NDArray[Any] | None, count: int, fail: Fail
) -> Iterator[WordBlock]:
    """Multiply each of `count` rows by its scale, if there are scales."""
    if scales is not None and (scales.shape not in ((count,), (count, 1)) or scales.dtype.kind != "f"):
        raise fail(f"has {count:,} vectors, but scales of the shape {scales.shape}. It needs one float each.")
    start = 0
    for words, matrix in blocks:
        if scales is not None:
            with np.errstate(all="ignore"):
                matrix = matrix.astype(np.float32) * scales[start : start + len(matrix)].reshape(-1, 1)
        start += len(matrix)
        yield words, matrix


class Collector:
    """Takes a file's rows, keeping the first row of each word, up to the limit."""

    def __init__(self, contents: Contents, reading: Reading, fail: Fail) -> None:
        self.dims = 0
        self.rows_read = 0
        self._contents = contents
        self._reading = reading
        self._fail = fail
        self._words = DistinctWords()
        self._spellings = Spellings()
        self._dropped = array("q")  # rows of the file
        self._repeated, self._escaped, self._spaced = _Tally(), _Tally(), _Tally()

    def rows(self) -> Iterator[Float32]:
        """The rows to keep, in blocks: float32, C order and finite."""
        limit = self._reading.request.limit
        for words, matrix in self._contents.blocks:
            while len(words):
                room = len(words) if limit is None else limit - len(self._words)
                yield self._take(words[:room], matrix[:room])
                if len(self._words) == limit:
                    return
                words, matrix = words[room:], matrix[room:]
        if not self._words:
            raise self._fail("is empty: it has no vectors.")

    def vocabulary(self) -> Vocabulary:
        """The words of the rows that were kept. Call it once, after `rows`."""
        self._note_oddities()
        aliases = self._contents.aliases
        rows = np.fromiter(aliases.values(), np.int64, len(aliases))
        kept = (rows < self.rows_read) & ~np.isin(rows, self._dropped)
        renumbered = zip(aliases, (rows - np.searchsorted(self._dropped, rows)).tolist(), strict=True)
        return self._words.into_vocabulary(dict(compress(renumbered, kept.tolist())))

    def collected(self) -> Collected:
        """The vocabulary and all that goes with it. Call it once, in place of `vocabulary`."""
        contents = self._contents
        return Collected(
            contents.format, self.vocabulary(), self.dims, contents.ngrams, self._spellings.undecoded
        )

    def _take(self, words: Sequence[str], matrix: NDArray[Any]) -> Float32:
        rows = self._checked(words, matrix)
        words = self._spellings.distinct(words)
        fresh = self._words.unseen(words)
        self._words.add(fresh)
        if self._reading.escaped:
            self._escaped.add([word for word in fresh if word in self._reading.escaped])
        if doubtful := self._contents.doubtful_spaces:
            self._spaced.add(list(filter(doubtful.search, fresh)))
        if len(fresh) < len(words):
            repeats = _repeated_rows(words, set(fresh))
            self._repeated.add([words[row] for row in repeats])
            self._dropped.extend(self.rows_read + row for row in repeats)
            rows = np.delete(rows, repeats, axis=0)
        self.rows_read += len(words)
        return rows

    def _checked(self, words: Sequence[str], matrix: NDArray[Any]) -> Float32:
        if not self.dims:
            self.dims = matrix.shape[1]
            check_width(self.dims, self._fail)
        if len(longest := max(words, key=len)) > limits.LONGEST_WORD:
            raise self._fail(
                f"has a word of {len(longest):,} characters, {quote(longest)}, and the limit is "
                f"{limits.LONGEST_WORD:,}. Shorten it."
            )
        with np.errstate(all="ignore"):
            rows = np.ascontiguousarray(matrix, np.float32)
        if not np.isfinite(rows).all():
            word = words[int(np.isfinite(rows).all(axis=1).argmin())]
            raise self._fail(
                f"has NaN, infinity or a number too large for float32 in the vector of {quote(word)}. "
                "Remove or repair that row."
            )
        return rows

    def _note_oddities(self) -> None:
        note, encoding = self._reading.note, self._reading.request.encoding
        if self._repeated.count:
            note(
                f"Left out {counted(self._repeated.count, 'row')} whose word came earlier, such as "
                f"{self._repeated.example}. A repeated word keeps its first row.",
                warn=True,
            )
        if self._escaped.count:
            note(
                f"Kept {counted(self._escaped.count, 'word')} with bytes that are not {encoding} as escapes, "
                f"such as {self._escaped.example}. If the file has another encoding, use --encoding.",
                warn=True,
            )
        if renamed := self._spellings.renamed:
            note(
                f"Numbered {counted(len(renamed), 'word')} whose bytes differ from an earlier word's but read "
                f"the same as escapes, such as {quote(renamed[0])}.",
                warn=True,
            )
        if self._spaced.count:
            note(f"Read {counted(self._spaced.count, 'word')} with spaces, such as {self._spaced.example}.")


def _repeated_rows(words: Sequence[str], fresh: set[str]) -> list[int]:
    """Every row but the first of each fresh word."""
    repeats = []
    for row, word in enumerate(words):
        if word in fresh:
            fresh.remove(word)
        else:
            repeats.append(row)
    return repeats


class _Tally:
    count = 0
    example = ""

    def add(self, words: list[str]) -> None:
        self.count += len(words)
        if words and not self.example:
            self.example = quote(words[0])
