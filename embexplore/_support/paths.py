"""File names, as users give them, and the folder of our own files."""

import os
import sys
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


def same_file(first: Path, second: Path) -> bool:
    """Whether two names lead to one file, through any links, or will once it is made."""
    try:
        return first.samefile(second)
    except OSError:
        return _spelling(first) == _spelling(second)


def _spelling(path: Path) -> str:
    real = os.path.realpath(path)
    return real.lower() if sys.platform in ("win32", "darwin") else real


def cache_folder() -> Path:
    """``EMBEXPLORE_CACHE``, or else the system's usual place. It may not exist yet."""
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local",
        "darwin": "~/Library/Caches",
    }.get(sys.platform, os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    folder = os.environ.get("EMBEXPLORE_CACHE") or Path(usual, "embexplore")
    return Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (Path's own raises without a home)
