"""From a space to files that other tools can open.

Figures and reports need only `atomic`, so the rest is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embexplore.writing.keyed import to_gensim
    from embexplore.writing.maps import check_projection_target, save_projection
    from embexplore.writing.saving import check_target, dtypes_for, rows_written, save

__all__ = [
    "check_projection_target",
    "check_target",
    "dtypes_for",
    "rows_written",
    "save",
    "save_projection",
    "to_gensim",
]

_HOMES = {"check_projection_target": "maps", "save_projection": "maps", "to_gensim": "keyed"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'saving')}"), name)
