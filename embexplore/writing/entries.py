"""What a writer is given, and what it says about itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore._support.text import quote
from embexplore.codecs import codec_named
from embexplore.errors import OptionError
from embexplore.feedback import notice, progress
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.rows import Rows, SubsetRows
from embexplore.vectors.vocabulary import Vocabulary

_KEYS_AT_ONCE = 2**14


@dataclass(frozen=True)
class Entries:
    """The vocabulary's first keys, one for each of `rows`. Aliases come after the words."""

    vocabulary: Vocabulary
    rows: Rows
    dtype: str = "float32"

    @classmethod
    def of(cls, space: BaseSpace, dtype: str = "float32", *, copy_aliases: bool = True) -> "Entries":
        rows, vocabulary = space.rows, space.vocabulary
        if copy_aliases and vocabulary.alias_count:
            rows = SubsetRows(rows, np.concatenate([np.arange(rows.count), vocabulary.arrays["alias_rows"]]))
        return cls(vocabulary, rows, dtype)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.count, self.rows.dims

    @property
    def stored_type(self) -> np.dtype[Any]:
        return np.dtype(self.dtype).newbyteorder("<")

    def head(self, count: int) -> "Entries":
        return Entries(
            self.vocabulary, SubsetRows(self.rows, np.arange(min(count, self.rows.count))), self.dtype
        )

    def key_batches(self, ids: Ids | None = None) -> Iterator[list[str]]:
        """Millions of strings at once take hundreds of megabytes."""
        ids = np.arange(self.rows.count) if ids is None else ids
        return (self.vocabulary.take(ids[span]) for span in spans(len(ids), _KEYS_AT_ONCE))

    def write_blocks(
        self, write: Callable[[Any], object], render: Callable[[Float32, Ids], Any] | None = None
    ) -> list[Float32]:
        """Hand `write` each block's little-endian values, or what `render` makes of them and their keys' ids.

        Blocks are made on all cores, and written in order. Returns their scales, if the dtype has any.
        """

        def prepare(span: slice) -> tuple[Any, Float32 | None]:
            with np.errstate(over="ignore"):
                block = self.rows[span]
            ids = np.arange(span.start, span.stop)
            if not np.isfinite(block).all():
                key = self.vocabulary.take(ids[~np.isfinite(block).all(axis=1)])[0]
                raise OptionError(
                    f"The vector of {quote(key)} grows past what float32 can hold: use --normalize."
                )
            codes = codec_named(self.dtype)(self.rows.dims).encode(block)
            values, scales = codes["vectors"], codes.get("scales")
            values = np.ascontiguousarray(values, self.stored_type)
            return render(values, ids) if render else values, scales

        blocks, all_scales = spans(self.rows.count, self.rows.block_size), []
        with progress("Writing", len(blocks)) as advance:
            for data, scales in in_parallel(prepare, blocks):
                write(data)
                all_scales += [] if scales is None else [scales]
                advance(1)
        return all_scales

    def note_changes(self, space: BaseSpace, holder: str) -> None:
        """Say what `holder` cannot keep as `space` has it."""
        if copies := self.rows.count - len(space):
            notice(
                f"Keys that share a vector each get a copy of it in {holder}: {self.rows.count:,} rows, "
                f"of which {copies:,} are copies. An .npz file keeps them shared."
            )
        if space.subwords is not None:
            notice(f"Subwords cannot be kept in {holder}, so it has no vectors for unknown words.")


class Format(NamedTuple):
    title: str
    write: Callable[[Entries, Sequence[BinaryIO]], None]  # To the named file, and then its companion.
    dtypes: tuple[str, ...] = ("float32",)
    unfit: str = ""  # A pattern that is found in the keys that it cannot hold.
    oversize: Callable[[Entries], str | None] = lambda _entries: None  # Why the keys as a whole do not fit.
    companion: Callable[[Path, Entries | None], Path | None] = lambda _path, _entries: None
    guessed: bool = False  # Whether a reader has to work out the layout from the first rows.
    copies_aliases: bool = True
