"""What was asked for, and how to tell later whether the files behind it have changed."""

import codecs
import stat
from pathlib import Path
from typing import NamedTuple

from embexplore._support.text import quote
from embexplore.errors import OptionError

HUB_PREFIX = "hf:"
STANDARD_INPUT = "-"


class Request(NamedTuple):
    location: str  # a path, "hf:owner/name" or "-"
    name: str
    labels: str | None = None
    limit: int | None = None
    encoding: str = "utf-8"
    word_column: str | None = None  # of the labels if there are any, and otherwise of the model
    vector_column: str | None = None


def codec_name(encoding: str | None) -> str:
    """The standard name of a text encoding."""
    if encoding is None:
        return "utf-8"
    try:
        b"\xff".decode(encoding, "backslashreplace")
    except (LookupError, ValueError, TypeError):
        raise OptionError(
            f"--encoding {quote(str(encoding))} is not a text encoding. Try utf-8, cp1252 or utf-16."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def is_pipe(location: str) -> bool:
    """Whether this can be read only once."""
    if location == STANDARD_INPUT:
        return True
    try:
        mode = Path(location).stat().st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def stamp(path: str) -> list[int] | None:
    """What differs after a file is changed or replaced, even with its old date. None if it is absent."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
