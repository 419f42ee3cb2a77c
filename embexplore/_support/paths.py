"""File names, as users give them."""

import os
from pathlib import Path

from embexplore._support.text import quote
from embexplore.errors import OptionError


def user_path(path: str | os.PathLike[str], option: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"{option} takes the name of a file, not a {type(path).__name__}.")
    text = os.fspath(path)
    if not text or "\0" in text:
        raise OptionError(f"{option} takes the name of a file, not {quote(text)}.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)
