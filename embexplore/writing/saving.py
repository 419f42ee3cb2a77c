"""Chooses a writer by the file's name, and refuses whatever would not come back as it went in."""

import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from embexplore._support.atomic import PathLike, atomic_files, writable_paths
from embexplore._support.ledger import VECTORS
from embexplore._support.optional import require_gensim
from embexplore._support.paths import user_path
from embexplore._support.text import counted, listing, quote, visible
from embexplore.codecs import CODECS, DEFAULT_CODEC, codec_named
from embexplore.codecs.codec import Codec
from embexplore.codecs.rounded import RoundedRows
from embexplore.errors import EmbexploreError, FileError, OptionError
from embexplore.feedback import Listener, listening
from embexplore.loading.sources.request import Request
from embexplore.spaces.base import BaseSpace
from embexplore.writing import keyed, lines, npy, parquet, tensors
from embexplore.writing.entries import Entries, Format, Write

_STREAMS = {".txt": lines.TEXT, ".vec": lines.TEXT, ".bin": lines.BINARY, ".csv": lines.CSV}
# An error suggests the first of these that would do.
_PLAIN = {
    ".npz": tensors.NPZ,
    ".safetensors": tensors.SAFETENSORS,
    ".parquet": parquet.PARQUET,
    ".kv": keyed.KV,
    ".npy": npy.NPY,
    **_STREAMS,
    ".tsv": lines.PROJECTOR,
}
_FORMATS = _PLAIN | {f"{ending}.gz": lines.gzipped(plain) for ending, plain in _STREAMS.items()}
_TRIAL_ROWS = 200  # More than a reader looks at to work out a layout.


def save(
    space: BaseSpace,
    path: PathLike,
    *,
    dtype: DTypeLike = DEFAULT_CODEC.name,
    bytes_per_word: int | None = None,
    force: bool = False,
) -> list[Path]:
    """Write every key and its vector, in the format that the name's ending asks for. Returns the files.

    A space that is already rounded to `dtype` is written as it is, unless another size is asked for.
    """
    codec = _codec_of(dtype)
    target = user_path(path, "The output")
    form = _checked_format(target, codec)
    if isinstance(space.rows, RoundedRows) and space.rows.is_stored_as(codec, bytes_per_word):
        bytes_per_word = space.rows.codec.bytes_per_word
    entries = Entries(space, form.row_count(space), codec, codec.checked_size(space.dims, bytes_per_word))
    writers = _writers(form, target, entries)
    with atomic_files(list(writers), force=force, role=VECTORS, inputs=space.model.files) as files:
        if problem := _problem(form, entries) or _misreading(form, entries, target):
            raise FileError(
                f"Cannot write {visible(str(target))}: {form.title} cannot hold {problem}. {_remedy(entries)}"
            )
        for write, file in zip(writers.values(), files, strict=True):
            write(entries, file)
    entries.note_changes(visible(target.name))
    return list(writers)


def check_target(path: PathLike, *, dtype: DTypeLike | None = None, force: bool = False) -> Path:
    """Fail now if `save` would refuse this name or `dtype`, or a file is in the way. Returns the path."""
    target = user_path(path, "The output")
    form = _checked_format(target, None if dtype is None else _codec_of(dtype))
    writable_paths(list(_writers(form, target, None)), force=force, role=VECTORS)
    return target


def dtypes_for(path: PathLike) -> tuple[str, ...]:
    """The names of the codecs that a file of this name can hold."""
    form = _format_of(user_path(path, "The output"))
    return tuple(name for name, codec in CODECS.items() if form.holds(codec))


def rows_written(space: BaseSpace, path: PathLike) -> int:
    """How many rows a file of this name would store. Some formats repeat a row for each of its aliases."""
    return _format_of(user_path(path, "The output")).row_count(space)


def _codec_of(dtype: DTypeLike) -> type[Codec]:
    if isinstance(dtype, type | np.dtype):
        with suppress(TypeError):
            dtype = np.dtype(dtype).name
    return codec_named(str(dtype))


def _checked_format(target: Path, codec: type[Codec] | None) -> Format:
    form = _format_of(target)
    if codec and not form.holds(codec):
        able = listing([ending for ending, other in _PLAIN.items() if other.holds(codec)], "or")
        raise OptionError(f"is {codec.name}, which {form.title} cannot hold: save as {able}.", option="dtype")
    if form is keyed.KV:
        require_gensim(f"Writing {quote(target.name)}", instead="save as .bin, which gensim also reads")
    return form


def _format_of(path: Path) -> Format:
    for ending, form in _FORMATS.items():
        if path.name.lower().endswith(ending):
            return form
    raise OptionError(
        f"The name {quote(path.name)} does not say which format to write: end it in "
        f"{listing(list(_PLAIN), 'or')}. Add .gz to compress {listing(list(_STREAMS), 'or')}."
    )


def _writers(form: Format, target: Path, entries: Entries | None) -> dict[Path, Write]:
    return {target: form.write, **form.companions(target, entries)}


def _problem(form: Format, entries: Entries) -> str | None:
    """What the format cannot hold, if anything."""
    if form.unfit:
        every_key = np.append(np.arange(len(entries.space)), entries.alias_ids)
        if unfit := list(filter(re.compile(form.unfit).search, entries.keys(every_key))):
            others = f" or {counted(len(unfit) - 1, 'other')}" if len(unfit) > 1 else ""
            return f"the word {quote(unfit[0])}{others}"
    return form.objection(entries)


def _remedy(entries: Entries) -> str:
    for ending, form in _PLAIN.items():
        if form.holds(entries.codec) and not _problem(
            form, replace(entries, count=form.row_count(entries.space))
        ):
            return f"Save as {ending} instead."
    return (
        f"No other format holds these words with {entries.codec.name}: change them, or choose another dtype."
    )


class _Deaf(Listener):
    def notice(self, message: str) -> None:
        pass


def _misreading(form: Format, entries: Entries, target: Path) -> str | None:
    """Try the first rows on the reader: words that all look like numbers, say, would pass for a column."""
    if not form.guessed:
        return None
    from embexplore.loading.convert import read_into_memory

    head = entries.head(_TRIAL_ROWS)
    written = list(head.keys())
    with tempfile.TemporaryDirectory() as folder, listening(_Deaf()):
        trial = Path(folder, f"trial{target.suffix}")
        for path, write in _writers(form, trial, head).items():
            with path.open("wb") as file:
                write(head, file)
        try:
            model = read_into_memory(Request(str(trial), trial.name))
            read = list(model.vocabulary) if model.matrix.shape[1] == entries.space.dims else []
        except EmbexploreError:
            read = []
    lost = [word for word, back in zip_longest(written, read) if word != back]
    return f"the word {quote(lost[0] or written[0])}, which would not be read back as it is" if lost else None
