"""The page's views. Nothing else lists them."""

from collections.abc import Callable
from typing import NamedTuple

from flask import Flask

from embexplore.explorer import neighbors, studies
from embexplore.explorer.core import Explorer
from embexplore.explorer.map import add_routes as add_map_routes


class View(NamedTuple):
    """Its files are in `static/`. The page holds `{name}.html` in a section whose id is the name."""

    name: str
    title: str
    script: str  # A module that exports `setUp(state, model)`. main.js says what else it may export.
    styles: list[str]
    add_routes: Callable[[Flask, Explorer], None]


# The page opens on the first.
VIEWS = [
    View(
        "neighbors",
        "Neighbours",
        "comparison.js",
        ["compare.css", "list.css", "plane.css"],
        neighbors.add_routes,
    ),
    View("map", "Map", "map.js", ["map.css"], add_map_routes),
    View("study", "Study", "study.js", ["study.css"], studies.add_routes),
]
