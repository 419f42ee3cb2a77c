"""gensim is installed only on the Pythons that it has wheels for."""

from importlib.util import find_spec
from pathlib import Path

from embexplore.errors import OptionError


def require_gensim(feature: str, *, instead: str) -> Path:
    """gensim's folder, found without importing it, which would take a second."""
    package = find_spec("gensim")
    if package is None or package.origin is None:
        raise OptionError(
            f"{feature} needs gensim, which comes with embexplore only on Python 3.11 to 3.13: "
            f"use one of those, or {instead}."
        )
    return Path(package.origin).parent
