"""Figures as files or bytes. The same figure always gives the same bytes."""

from copy import deepcopy
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from embexplore._support.atomic import atomic_file, writable_path
from embexplore._support.checks import one_of
from embexplore._support.text import listing, quote
from embexplore.errors import OptionError
from embexplore.plots.style import styled

_ROLE = "the figure"

# Without a date. The PNG level is a third quicker than the usual one, for a tenth more bytes.
_FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


def check_figure_path(path: str | PathLike[str]) -> None:
    """Call it before long work, so that a bad name or place fails at once."""
    _format_of(path)
    writable_path(path, force=True, role=_ROLE)


def _format_of(path: str | PathLike[str]) -> str:
    path = Path(path)
    if (format := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        endings = listing([f".{known}" for known in _FORMATS], "or")
        raise OptionError(f"{quote(path.name)} names no figure format: end it in {endings}.")
    return format


def figure_bytes(figure: Figure, format: str) -> bytes:
    """The figure as "png", "svg" or "pdf"."""
    options = _FORMATS[one_of("format", format, _FORMATS)]
    buffer = BytesIO()
    with styled():
        figure.savefig(buffer, format=format, **deepcopy(options))
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write a PNG, SVG or PDF, as the name says. A file of that name is replaced, whole or not at all."""
    if not isinstance(figure, Figure):
        raise OptionError(
            f"is of type {type(figure).__name__}: give a Figure, as comparison.plot() returns.",
            option="figure",
        )
    content = figure_bytes(figure, _format_of(path))
    with atomic_file(path, force=True, role=_ROLE) as file:
        file.write(content)
