"""Shepard diagrams: each pair's angle and distance after, against before."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embexplore._support.arrays import Float64
from embexplore._support.text import counted
from embexplore.plots.page import Panel, new_page, width_for
from embexplore.plots.style import COLOURS, INK, METRIC_TITLES, Style
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.survival.shepard import shepard_of

_SIDE = 300.0
_QUANTITIES = {"cosine": "angle", "euclidean": "distance"}
_TRIMMED = 0.0005  # A few extreme pairs would shrink all the others to a spot.


def shepard(original: BaseSpace, reduced: BaseSpace | Pairing, *, seed: int = 0) -> Figure:
    """The angles and distances of random pairs of words, in a space and in its reduction or any second space."""
    pairing = pair_up(original, reduced)
    found = shepard_of(pairing, seed=seed)
    with new_page(width_for(2, _SIDE)) as page:
        name = f" ({original.name})" if pairing.is_reduction else ""
        page.header(
            "How well pairs of words keep their order",
            f"{found.values['cosine'].shape[1]:,} random pairs (seed {seed}) of {len(pairing.before):,} words{name}. "
            f"{pairing.headings[0]}. {pairing.headings[1]}.",
            pairing.remarks(),
        )
        headings = [
            f"{METRIC_TITLES[metric]}: pair correlation {value:z.2f}"
            for metric, value in found.correlation.items()
        ]
        panels = page.panels(2, _SIDE, headings=headings)
        unseen = 0
        for panel, (metric, values) in zip(panels, found.values.items(), strict=True):
            unseen += _scatter(panel, values, metric, one_scale=pairing.is_reduction or metric == "cosine")
            page.name_axes(panel, *(f"{_QUANTITIES[metric]} {time}" for time in pairing.times))
        caption = (
            "Each dot is a pair of words, and one on a dashed line is unchanged. The thinner the cloud, the better "
            "pairs keep their order, which Spearman's correlation measures. Distance would score "
            f"{found.lengths_alone:z.2f} from the words' lengths alone, with their directions shuffled."
        )
        if unseen:
            caption += f" The frames leave out {counted(unseen, 'extreme dot')}."
        page.paragraph(caption)
    return page.figure


def _scatter(panel: Panel, values: Float64, metric: str, *, one_scale: bool) -> int:
    """Gives how many pairs fall outside the frame."""
    axes = panel.axes
    dots: Style = {"marker": "o", "markersize": 2.2, "markeredgewidth": 0, "alpha": 0.13, "rasterized": True}
    axes.plot(*values, linestyle="", color=COLOURS[metric], label=metric, **dots)
    lows, highs = np.quantile(values, [_TRIMMED, 1 - _TRIMMED], axis=1)
    if one_scale:
        lows[:], highs[:] = lows.min(), highs.max()
        axes.axline((lows[0], lows[0]), slope=1, color=INK, linewidth=0.8, dashes=(5, 3))
    margins = np.where(highs > lows, 0.08 * (highs - lows), 1.0)
    axes.set_xlim(lows[0] - margins[0], highs[0] + margins[0])
    axes.set_ylim(lows[1] - margins[1], highs[1] + margins[1])
    axes.grid(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 3, 5, 10]))
        if metric == "cosine":
            axis.set_major_formatter("{x:g}°")
    return int(((lows - margins > values.T) | (highs + margins < values.T)).any(axis=1).sum())
