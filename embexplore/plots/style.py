"""The one look that every figure has, whatever the user's own matplotlib settings are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib

Style = dict[str, Any]  # Keyword arguments for an artist.

BLUE, RED, PURPLE, YELLOW = "#1f66b5", "#cf3528", "#7a2e9e", "#ffd21f"
INK, MUTED, RULE, GRID = "#1d2128", "#5c6470", "#a9afb8", "#e8eaed"
# For whatever is not a metric.
GREEN, AMBER = "#12806a", "#b86e00"

COLOURS = {"cosine": BLUE, "euclidean": RED, "both": PURPLE}
TINTS = {"cosine": "#e9f1fb", "euclidean": "#fdecea", "both": "#f2ebf8"}
SHAPES = {"cosine": "^", "euclidean": "s", "both": "D"}
METRIC_TITLES = {"cosine": "Cosine", "euclidean": "Euclidean"}

FONT = "DejaVu Sans"  # It comes with matplotlib.
TITLE, HEADING, BODY, SMALL = 15.0, 11.5, 10.0, 9.0  # Type sizes, in points.
SAVED_DPI = 200

_SETTINGS: dict[Any, Any] = {
    # Keys without a dot choose the backend and the like, which are the user's business.
    **{key: matplotlib.rcParamsDefault[key] for key in matplotlib.rcParamsDefault if "." in key},
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "axes.formatter.limits": (-4, 5),
    "axes.labelcolor": MUTED,
    "axes.labelsize": BODY,
    "axes.linewidth": 0.7,
    "font.family": FONT,
    "font.size": BODY,
    "grid.color": GRID,
    "grid.linewidth": 0.7,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "savefig.dpi": SAVED_DPI,
    "svg.hashsalt": "embexplore",  # The same ids on every run.
    "text.color": INK,
    "text.hinting": "none",  # A word is then as wide as it was measured, at any resolution.
    "text.parse_math": False,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {"color": RULE, "labelcolor": MUTED, "labelsize": SMALL, "major.size": 3}.items()
    },
}
_lock = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Our settings, for one thread at a time: matplotlib's settings and fonts are global."""
    with _lock, matplotlib.rc_context():
        current = matplotlib.rcParams
        current.update({key: value for key, value in _SETTINGS.items() if current[key] != value})
        yield
