"""From whatever the user names to a `Model`.

Opening a cached model is on the path of every command, so it needs only this module, `request` and
`cache`. The readers, and all that they import, wait until a file has to be read.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from embexplore._support.checks import whole_number
from embexplore._support.paths import user_path
from embexplore.loading import cache
from embexplore.loading.bundled import SAMPLE_NAME, bundled_file
from embexplore.loading.sources.request import HUB_PREFIX, STANDARD_INPUT, Request, codec_name, is_pipe
from embexplore.vectors.model import Model


def load_model(
    source: Any = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    word_column: str | None = None,
    vector_column: str | None = None,
) -> Model:
    """Open a file, folder, archive member, pipe, model name or gensim object; by default, the sample.

    `labels` names a file with one word for each row of a bare matrix. `limit` keeps the first words.
    In a table, `word_column` and `vector_column` choose a column by its heading, or by its number from 1.
    `vector_column` may also be a range, such as ``"d0:d299"``.
    """
    if limit is not None:
        limit = whole_number("limit", limit, 1)
    if source is not None and not isinstance(source, str | os.PathLike):
        from embexplore.loading.memory import model_from_gensim

        return model_from_gensim(source, labels=labels, limit=limit)

    location, name = _locate(source)
    label_file = None if labels is None else str(user_path(labels, "--labels"))
    columns = [None if column is None else str(column) for column in (word_column, vector_column)]
    request = Request(location, name, label_file, limit, codec_name(encoding), *columns)
    piped = is_pipe(location) or (label_file is not None and is_pipe(label_file))
    if not piped and (model := cache.open_entry(request)):
        return model

    from embexplore.loading.convert import read_into_cache, read_into_memory

    return read_into_memory(request) if piped else read_into_cache(request)


def model_from_arrays(words: Iterable[str], matrix: Any) -> Model:
    """A model of `words` and their (words, dims) `matrix`, under the same rules as a file."""
    from embexplore.loading.memory import model_from_rows

    return model_from_rows(words, matrix)


def _locate(source: str | os.PathLike[str] | None) -> tuple[str, str]:
    """Where the vectors are, and what to call them."""
    if source is None:
        return str(bundled_file("english-30k.npz")), SAMPLE_NAME
    if isinstance(source, str) and source.startswith(HUB_PREFIX):
        return source, source
    path = user_path(source, "--model")
    if str(path) == STANDARD_INPUT:
        return STANDARD_INPUT, "standard input"
    # Unlike Path's methods, these never raise on a name that is too long or out of bounds.
    if os.path.exists(path):  # noqa: PTH110
        return str(path), Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
    for archive in path.parents:
        if os.path.isfile(archive):  # noqa: PTH113
            return str(path), path.relative_to(archive.parent).as_posix()

    from embexplore.loading.sources.catalog import locate_by_name

    return str(locate_by_name(os.fspath(source))), os.fspath(source)
