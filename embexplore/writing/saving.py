"""Chooses a writer by the file's name, and refuses whatever would not come back as it went in."""

import re
import tempfile
from contextlib import ExitStack, suppress
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from embexplore._support.atomic import PathLike, atomic_files, writable_path
from embexplore._support.checks import one_of
from embexplore._support.optional import require_gensim
from embexplore._support.paths import user_path
from embexplore._support.text import counted, listing, quote, visible
from embexplore.codecs import CODECS
from embexplore.errors import EmbexploreError, FileError, OptionError
from embexplore.feedback import Listener, listening
from embexplore.loading.sources.request import Request
from embexplore.spaces.base import BaseSpace
from embexplore.writing import keyed, lines, tensors
from embexplore.writing.entries import Entries, Format

_STREAMS = {".txt": lines.TEXT, ".vec": lines.TEXT, ".bin": lines.BINARY, ".csv": lines.CSV}
_PLAIN = {
    ".npz": tensors.NPZ,
    ".safetensors": tensors.SAFETENSORS,
    ".kv": keyed.KV,
    **_STREAMS,
    ".tsv": lines.PROJECTOR,
}
_FORMATS = _PLAIN | {f"{ending}.gz": lines.gzipped(plain) for ending, plain in _STREAMS.items()}
_TRIAL_ROWS = 200  # More than a reader looks at to work out a layout.


def save(
    space: BaseSpace, path: PathLike, *, dtype: DTypeLike = "float32", force: bool = False
) -> list[Path]:
    """Write every key and its vector, in the format that the name's ending asks for. Returns the files."""
    dtype = _dtype_name(dtype)
    target = check_target(path, dtype=dtype, force=force)
    form = _format_of(target)
    entries = Entries.of(space, dtype, copy_aliases=form.copies_aliases)
    paths = _paths(form, target, entries)
    with atomic_files(paths, force=force) as files:
        if problem := _problem(form, space, dtype) or _misreading(form, entries, target):
            ending = next(
                e for e, other in _PLAIN.items() if other is keyed.KV or _suits(other, space, dtype)
            )
            raise FileError(
                f"Cannot write {visible(str(target))}: {form.title} cannot hold {problem}. "
                f"Save as {ending} instead."
            )
        form.write(entries, files)
    entries.note_changes(space, visible(target.name))
    return paths


def check_target(path: PathLike, *, dtype: DTypeLike | None = None, force: bool = False) -> Path:
    """Fail now if `save` would refuse this name or `dtype`, or a file is in the way. Returns the path."""
    target = user_path(path, "The output")
    form = _format_of(target)
    if dtype is not None and (dtype := _dtype_name(dtype)) not in form.dtypes:
        able = listing([ending for ending, other in _PLAIN.items() if dtype in other.dtypes], "or")
        raise OptionError(f"is {dtype}, which {form.title} cannot hold: save as {able}.", option="dtype")
    if form is keyed.KV:
        require_gensim(f"Writing {quote(target.name)}", instead="save as .bin, which gensim also reads")
    for file in _paths(form, target, None):
        writable_path(file, force=force)
    return target


def dtypes_for(path: PathLike) -> tuple[str, ...]:
    """The precisions that a file of this name can hold."""
    return _format_of(user_path(path, "The output")).dtypes


def _dtype_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, type | np.dtype):
        with suppress(TypeError):
            dtype = np.dtype(dtype).name
    return one_of("dtype", dtype, CODECS)


def _format_of(path: Path) -> Format:
    for ending, form in _FORMATS.items():
        if path.name.lower().endswith(ending):
            return form
    raise OptionError(
        f"The name {quote(path.name)} does not say which format to write: end it in "
        f"{listing(list(_PLAIN), 'or')}. Add .gz to compress {listing(list(_STREAMS), 'or')}."
    )


def _paths(form: Format, target: Path, entries: Entries | None) -> list[Path]:
    companion = form.companion(target, entries)
    return [target, companion] if companion else [target]


def _suits(form: Format, space: BaseSpace, dtype: str) -> bool:
    return dtype in form.dtypes and _problem(form, space, dtype) is None


def _problem(form: Format, space: BaseSpace, dtype: str) -> str | None:
    """What the format cannot hold, if anything."""
    entries = Entries.of(space, dtype, copy_aliases=form.copies_aliases)
    if form.unfit:
        every_key = np.arange(len(space) + space.vocabulary.alias_count)
        if unfit := list(
            filter(re.compile(form.unfit).search, chain.from_iterable(entries.key_batches(every_key)))
        ):
            others = f" or {counted(len(unfit) - 1, 'other')}" if len(unfit) > 1 else ""
            return f"the word {quote(unfit[0])}{others}"
    return form.oversize(entries)


class _Deaf(Listener):
    def notice(self, message: str) -> None:
        pass


def _misreading(form: Format, entries: Entries, target: Path) -> str | None:
    """Try the first rows on the reader: words that all look like numbers, say, would pass for a column."""
    if not form.guessed:
        return None
    from embexplore.loading.convert import read_into_memory

    head = entries.head(_TRIAL_ROWS)
    written = list(chain.from_iterable(head.key_batches()))
    with tempfile.TemporaryDirectory() as folder, listening(_Deaf()):
        trial = Path(folder, f"trial{target.suffix}")
        with ExitStack() as stack:
            form.write(head, [stack.enter_context(path.open("wb")) for path in _paths(form, trial, head)])
        try:
            model = read_into_memory(Request(str(trial), trial.name))
            read = list(model.vocabulary) if model.matrix.shape[1] == head.rows.dims else []
        except EmbexploreError:
            read = []
    lost = [word for word, back in zip_longest(written, read) if word != back]
    return f"the word {quote(lost[0] or written[0])}, which would not be read back as it is" if lost else None
