"""What the tests of figures share. Everything is read back from the artists that matplotlib draws."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import embexplore as ee
from embexplore.plots.style import styled


def random_space(count=300, dims=12, *, seed=0, shift=0.3, words=()):
    """Vectors of uneven lengths, named `words` and then w0, w1, …"""
    rng = np.random.default_rng(seed)
    matrix = (rng.normal(size=(count, dims)) + shift) * rng.uniform(0.5, 2, (count, 1))
    return ee.Space([*words, *(f"w{row}" for row in range(count - len(words)))], matrix)


def drawn(axes, label):
    """(points, 2): all that the lines of that label pass through."""
    return np.concatenate(
        [np.empty((0, 2)), *(one.get_xydata() for one in axes.lines if one.get_label() == label)]
    )


def words_on(axes):
    return [text.get_text() for text in axes.texts]


def all_text(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text) if text.get_text())


def assert_legible(figure):
    """No text overlaps another or leaves the page."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    with styled():
        figure.draw_without_rendering()
        for axes in figure.axes:
            texts += axes.texts
            for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
                low, high = sorted(axis.get_view_interval())
                texts += [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
                texts += [axis.label, axis.get_offset_text()]
        boxes = [
            (one.get_text(), one.get_window_extent(renderer).padded(-0.5)) for one in texts if one.get_text()
        ]
    for text, box in boxes:
        assert figure.bbox.contains(*box.min), text
        assert figure.bbox.contains(*box.max), text
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
