"""Explore word vectors: cosine against Euclidean neighbours, before and after dimensionality reduction."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from embexplore.errors import EmbexploreError, FileError, OptionError, QueryError, UnknownWordError

if TYPE_CHECKING:
    from embexplore import plots, report
    from embexplore.analysis.compare import compare
    from embexplore.analysis.odd import odd
    from embexplore.analysis.pair import pair
    from embexplore.explorer.sharing import compare_page
    from embexplore.space import Space, load
    from embexplore.survival.advice.shrink import shrink
    from embexplore.survival.evaluate import evaluate
    from embexplore.survival.examples import examples
    from embexplore.survival.study import study

__all__ = [
    "EmbexploreError",
    "FileError",
    "OptionError",
    "QueryError",
    "Space",
    "UnknownWordError",
    "compare",
    "compare_page",
    "evaluate",
    "examples",
    "load",
    "odd",
    "pair",
    "plots",
    "report",
    "shrink",
    "study",
]

# Imported on first use, so that each command loads only what it runs.
_HOMES = {
    "Space": "space",
    "load": "space",
    "compare": "analysis.compare",
    "compare_page": "explorer.sharing",
    "odd": "analysis.odd",
    "pair": "analysis.pair",
    "evaluate": "survival.evaluate",
    "study": "survival.study",
    "examples": "survival.examples",
    "shrink": "survival.advice.shrink",
}


def __getattr__(name: str) -> Any:
    if name in ("plots", "report"):
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
