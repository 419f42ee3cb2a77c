"""The command line that gives the same result as the page."""

import os
from collections.abc import Sequence
from pathlib import Path

from embexplore.display.shell import can_be_typed, command_line, flags
from embexplore.explorer.settings import Settings, has_several_sizes
from embexplore.queries.lookup import match_as_typed
from embexplore.vectors.vocabulary import Vocabulary


class Commands:
    """`model_flags` are the arguments that load the models again, and `vocabulary` has the first's words."""

    def __init__(
        self, model_flags: Sequence[str], vocabulary: Vocabulary, *, windows: bool = os.name == "nt"
    ) -> None:
        self._model_flags = model_flags
        self._vocabulary = vocabulary
        self._windows = windows

    def compare(self, settings: Settings) -> str:
        options = [*self._model_flags, *_compression_flags(settings), *flags(k=settings.k)]
        query = settings.query
        if not can_be_typed(query, windows=self._windows) and (
            found := match_as_typed(self._vocabulary, query)
        ):
            return self._line("compare", *flags(row=found.row), *options)
        if query.startswith("-"):
            return self._line("compare", *options, "--", query)
        return self._line("compare", query, *options)

    def study(self, settings: Settings) -> str:
        return self._line("study", *self._model_flags, *flags(k=settings.k, seed=settings.seed or None))

    def _line(self, *arguments: str) -> str:
        return command_line(arguments, windows=self._windows)


def _compression_flags(settings: Settings) -> list[str]:
    """Only those that have an effect, since the command refuses or remarks on the others."""
    if (compression := settings.compression) is None:
        return []
    arguments = []
    if method := compression.method:
        arguments += flags(
            dims=compression.dims,
            method=method.name,
            rescale=compression.rescale,
            metric=compression.metric if method.fits_neighbors else None,
            seed=settings.seed if method.uses_seed else None,
        )
    if compression.rounds:
        arguments += flags(dtype=compression.codec.name)
        if has_several_sizes(compression.codec, compression.stored_dims):
            arguments += flags(bytes=compression.bytes_per_word)
    return arguments


def anchored(source: str | None) -> str | None:
    """A path that works from any folder. A model's name stays as it is."""
    if not source:
        return source
    path = Path(source)
    is_local = os.path.exists(source) or any(map(os.path.isfile, path.parents))  # noqa: PTH110
    return str(path.absolute()) if is_local else source
