"""Every figure. Each function gives a matplotlib Figure, made without pyplot or a display."""

from __future__ import annotations

from typing import TYPE_CHECKING

from embexplore._support.checks import whole_number
from embexplore.analysis.compare import compare
from embexplore.plots.causes_figure import causes_figure as causes
from embexplore.plots.flow_figure import LONGEST_FLOW, flow_figure
from embexplore.plots.map_figure import word_map as map
from embexplore.plots.plane_figure import comparison_figure, slide_figure, toy
from embexplore.plots.rnx_figure import rnx_figure as rnx
from embexplore.plots.saving import save_figure as save
from embexplore.plots.shepard_figure import shepard
from embexplore.plots.spectrum_figure import spectrum
from embexplore.plots.survival_figure import study_figure as survival

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from embexplore.queries.pairing import Pairing
    from embexplore.queries.query import QueryLike
    from embexplore.spaces.base import BaseSpace

__all__ = ["causes", "flow", "map", "plane", "rnx", "save", "shepard", "spectrum", "survival", "toy"]


def plane(
    original: BaseSpace,
    reduced: BaseSpace | Pairing,
    query: QueryLike,
    k: int = 10,
    *,
    only: str | None = None,
) -> Figure:
    """The `k` nearest words by both metrics, before and after, at their true angles and distances.

    `only`, "before" or "after", gives that space alone, as a 16:9 slide.
    """
    comparison = compare(original, reduced, query, k)
    return comparison_figure(comparison) if only is None else slide_figure(comparison, only)


def flow(original: BaseSpace, reduced: BaseSpace | Pairing, query: QueryLike, k: int = 10) -> Figure:
    """The rank of each of the `k` nearest words, before and after, by both metrics."""
    whole_number("k", k, 1, LONGEST_FLOW, why="each word takes a line of the figure")
    return flow_figure(compare(original, reduced, query, k))
