"""A colour and a marker for each method. Blue and red belong to the metrics, so no method has them."""

from collections.abc import Iterable
from itertools import count

from embexplore.plots.style import AMBER, GREEN, INK, PURPLE, Style
from embexplore.reduction import METHODS

_MARKS = [
    (GREEN, "o"),
    (AMBER, "D"),
    ("#767e8a", "X"),
    ("#7d8a12", "v"),
    (PURPLE, "P"),
    ("#d1569f", "p"),
    (INK, "h"),
    ("#1a9fb5", "<"),
    ("#7b4a2b", ">"),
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
    colour, marker = _MARKS[index]
    line = _LINES[turn % len(_LINES)]
    return {"color": colour, "marker": marker, "markersize": 4.5, "linewidth": 1.4, "linestyle": line}
