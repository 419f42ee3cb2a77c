"""A colour and a marker for each method. Blue and red belong to the metrics, so no method has them."""

from collections.abc import Iterable
from itertools import count

from embexplore.plots.style import AMBER, GREEN, INK, PURPLE, Style
from embexplore.reduction import METHODS

# Colour, marker and its size. svd and pca often coincide, so the first shows round the second.
_MARKS = [
    (GREEN, "o", 6.0),
    (AMBER, "D", 3.2),
    ("#767e8a", "X", 5.5),
    ("#8a9a16", "v", 5.0),
    (PURPLE, "P", 5.5),
    ("#d1569f", "p", 5.5),
    (INK, "h", 5.5),
    ("#1a9fb5", "<", 5.0),
    ("#7b4a2b", ">", 5.0),
]
_LINES = ["solid", "dashed", "dashdot"]  # For when the colours run out.


def method_styles(names: Iterable[str]) -> dict[str, Style]:
    """Our own methods look the same in every figure. Any other takes the first look that is free."""
    names = list(names)
    places = {name: place for place, name in enumerate(METHODS) if name in names}
    free = (place for place in count() if place not in places.values())
    return {name: _style(places[name] if name in places else next(free)) for name in names}


def _style(place: int) -> Style:
    turn, index = divmod(place, len(_MARKS))
    colour, marker, size = _MARKS[index]
    line = _LINES[turn % len(_LINES)]
    return {"color": colour, "marker": marker, "markersize": size, "linewidth": 1.4, "linestyle": line}
