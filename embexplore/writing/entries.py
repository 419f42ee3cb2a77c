"""What a writer is given, and what it says about itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore._support.text import quote
from embexplore.codecs import DEFAULT_CODEC
from embexplore.codecs.codec import Arrays, Codec
from embexplore.codecs.layout import as_stored
from embexplore.codecs.rounded import RoundedRows
from embexplore.errors import OptionError
from embexplore.feedback import notice, progress
from embexplore.spaces.base import BaseSpace

Rendered = TypeVar("Rendered")

_KEYS_AT_ONCE = 2**14


@dataclass(frozen=True)
class Entries:
    """The first `count` keys of a space, each with a row of its own. Aliases come after the words."""

    space: BaseSpace
    count: int
    codec: type[Codec] = DEFAULT_CODEC
    bytes_per_word: int | None = None

    @cached_property
    def rows(self) -> RoundedRows:
        """Made on first use, so that a format can refuse the words before a slow fit."""
        return RoundedRows(self.space.rows, self.codec, self.bytes_per_word)

    @property
    def shape(self) -> tuple[int, int]:
        return self.count, self.space.dims

    @property
    def alias_ids(self) -> Ids:
        """The numbers of the keys that share a row."""
        return len(self.space) + np.arange(self.space.vocabulary.alias_count)

    @property
    def alias_rows(self) -> Ids:
        return self.space.vocabulary.arrays["alias_rows"]

    def head(self, count: int) -> "Entries":
        return replace(self, count=min(count, self.count))

    def key_batches(self, ids: Ids | None = None) -> Iterator[list[str]]:
        """Millions of strings at once take hundreds of megabytes."""
        ids = np.arange(self.count) if ids is None else ids
        return (self.space.vocabulary.take(ids[span]) for span in spans(len(ids), _KEYS_AT_ONCE))

    def keys(self, ids: Ids | None = None) -> Iterator[str]:
        return chain.from_iterable(self.key_batches(ids))

    def code_blocks(self, render: Callable[[Arrays, Ids], Rendered]) -> Iterator[Rendered]:
        """What `render` makes of each block's little-endian codes and keys' ids: on all cores, and in order."""
        rows = self.rows

        def prepare(span: slice) -> Rendered:
            ids = np.arange(span.start, span.stop)
            with np.errstate(over="ignore", invalid="ignore"):
                codes = rows.codes(span if span.stop <= rows.count else self._rows_of(ids))
            self._check_finite(codes, ids)
            return render({name: as_stored(array) for name, array in codes.items()}, ids)

        blocks = spans(self.count, rows.block_size)
        with progress("Writing", len(blocks)) as advance:
            for rendered in in_parallel(prepare, blocks):
                yield rendered
                advance(1)

    def matrix_blocks(self, render: Callable[[NDArray[Any], Ids], Rendered]) -> Iterator[Rendered]:
        """The same, for a codec whose codes are one matrix."""

        def render_matrix(codes: Arrays, ids: Ids) -> Rendered:
            (matrix,) = codes.values()
            return render(matrix, ids)

        return self.code_blocks(render_matrix)

    def note_changes(self, holder: str) -> None:
        """Say what `holder` cannot keep as the space has it."""
        if copies := self.count - len(self.space):
            notice(
                f"Keys that share a vector each get a copy of it in {holder}: {self.count:,} rows, "
                f"of which {copies:,} are copies. An .npz, .safetensors or .parquet file keeps them shared."
            )
        if self.space.subwords is not None:
            notice(f"Subwords cannot be kept in {holder}, so it has no vectors for unknown words.")

    def _rows_of(self, ids: Ids) -> Ids:
        is_word = ids < len(self.space)
        return np.concatenate([ids[is_word], self.alias_rows[ids[~is_word] - len(self.space)]])

    def _check_finite(self, codes: Arrays, ids: Ids) -> None:
        for array in codes.values():
            if not (finite := np.isfinite(array)).all():
                key = self.space.vocabulary.take(ids[~finite.reshape(len(ids), -1).all(axis=1)])[0]
                raise OptionError(
                    f"The vector of {quote(key)} grows past what float32 can hold: use --normalize."
                )


Write = Callable[[Entries, BinaryIO], None]


def is_floats(codec: type[Codec]) -> bool:
    return codec.matrix_type is not None and issubclass(codec.matrix_type, np.floating)


class Format(NamedTuple):
    title: str
    write: Write
    holds: Callable[[type[Codec]], bool] = lambda codec: codec is DEFAULT_CODEC
    unfit: str = ""  # A pattern that is found in the keys that it cannot hold.
    # What else of these entries it cannot hold, if anything.
    objection: Callable[[Entries], str | None] = lambda _entries: None
    # The files that go beside it. With no entries: those that are sure to, whatever is written.
    companions: Callable[[Path, Entries | None], dict[Path, Write]] = lambda _path, _entries: {}
    guessed: bool = False  # Whether a reader has to work out the layout from the first rows.
    shares_aliases: bool = False

    def row_count(self, space: BaseSpace) -> int:
        return len(space) if self.shares_aliases else len(space) + space.vocabulary.alias_count
