"""The command line that gives the same result as the page."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from embexplore.display.shell import command_line, flags
from embexplore.explorer.settings import NO_RESCALING, Settings
from embexplore.vectors.vocabulary import Vocabulary

_PATH_OPTIONS = ("model", "labels", "against", "against_labels")
SOURCE_OPTIONS = (*_PATH_OPTIONS, "limit", "encoding", "against_encoding", "center", "normalize")
# Even inside double quotes, cmd or PowerShell gives these a meaning.
_SPECIAL_ON_WINDOWS = re.compile(r'["“”„%$!`\\]')


class Commands:
    """`sources` holds the options that `serve` loaded its models with, and `vocabulary` the first's words."""

    def __init__(
        self, sources: Mapping[str, Any], vocabulary: Vocabulary, *, windows: bool = os.name == "nt"
    ) -> None:
        self._sources = flags(
            **{name: _anchored(v) if name in _PATH_OPTIONS and v else v for name, v in sources.items()}
        )
        self._vocabulary = vocabulary
        self._windows = windows

    def compare(self, settings: Settings) -> str:
        options = [*self._sources, *_reduction_flags(settings), *flags(k=settings.k)]
        query = settings.query
        if not self._can_be_typed(query) and (row := self._vocabulary.row_of(query)) is not None:
            return self._line("compare", *flags(row=row), *options)
        if query.startswith("-"):
            return self._line("compare", *options, "--", query)
        return self._line("compare", query, *options)

    def study(self, settings: Settings) -> str:
        return self._line("study", *self._sources, *flags(k=settings.k, seed=settings.seed or None))

    def _can_be_typed(self, word: str) -> bool:
        return bool(word) and word.isprintable() and not (self._windows and _SPECIAL_ON_WINDOWS.search(word))

    def _line(self, *arguments: str) -> str:
        return command_line(arguments, windows=self._windows)


def _reduction_flags(settings: Settings) -> list[str]:
    return flags(
        dims=settings.dims,
        method=settings.method,
        rescale=None if settings.rescale == NO_RESCALING else settings.rescale,
        seed=settings.seed if settings.method == "random" else None,
    )


def _anchored(source: str) -> str:
    """A path that works from any folder. A model's name stays as it is."""
    path = Path(source)
    is_local = os.path.exists(source) or any(map(os.path.isfile, path.parents))  # noqa: PTH110
    return str(path.absolute()) if is_local else source
