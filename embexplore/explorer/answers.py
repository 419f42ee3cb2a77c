"""The library's results as JSON for the page, and as files to download."""

import base64
import io
import json
from dataclasses import asdict, fields

import numpy as np

from embexplore._support.text import quote, visible
from embexplore.analysis.compare import Comparison, compare_from, viewpoints_in
from embexplore.analysis.explanation import explain_first_space
from embexplore.analysis.neighborhood import Neighborhood, nearest_ids, neighborhoods_of
from embexplore.analysis.plane import Plane, planes_of
from embexplore.analysis.side import Viewpoint
from embexplore.display.result import Record
from embexplore.display.spreadsheet import write_csv
from embexplore.errors import EmbexploreError
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.survival.results import Study
from embexplore.vectors.metrics import RIVALS

MEDIA_TYPES = {
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "csv": "text/csv",
    "json": "application/json",
}
FEWEST_DOTS, MOST_DOTS = 300, 2_500  # For the unnamed words of a plane.
_WIDEST_WITH_ALL_DOTS = 768


def shown(word: str) -> str:
    """A word as the page writes it: nothing in it may be invisible."""
    return visible(word) if word and word == word.strip(" ") else quote(word)


def answer_record(original: BaseSpace, reduced: BaseSpace | Pairing, query: str, k: int) -> Record:
    """`comparison_record` of a new comparison, with one pass over each space's vectors in all."""
    return _record(*_compared(original, reduced, query, k), MOST_DOTS)


def comparison_record(comparison: Comparison, *, most_others: int = MOST_DOTS) -> Record:
    """All that the Neighbours view draws. Each plane has at most `most_others` unnamed words."""
    viewpoints = viewpoints_in(comparison.pairing, comparison.asked, comparison.original.among)
    return _record(comparison, viewpoints, most_others)


def _compared(
    original: BaseSpace, reduced: BaseSpace | Pairing, query: str, k: int
) -> tuple[Comparison, list[Viewpoint]]:
    pairing = pair_up(original, reduced)
    viewpoints = viewpoints_in(pairing, pairing.resolve(query))
    return compare_from(pairing, viewpoints, k), viewpoints


def _record(comparison: Comparison, viewpoints: list[Viewpoint], most_others: int) -> Record:
    # The work of reducing a dot's vector grows with the square of the width.
    affordable = int(MOST_DOTS * (_WIDEST_WITH_ALL_DOTS / comparison.pairing.before.dims) ** 2)
    most_others = min(most_others, max(FEWEST_DOTS, affordable))
    planes = planes_of(comparison, most_others=most_others, viewpoints=viewpoints)
    nearest = nearest_ids(comparison, viewpoints[0])
    neighborhoods = neighborhoods_of(comparison, nearest)
    pictures: list[Plane | Neighborhood] = [*neighborhoods, *(plane for side in planes for plane in side)]
    words = {comparison.query, *(mark.word for picture in pictures for mark in picture.marks)}
    unlisted = np.array([row for row in nearest if row not in comparison.original.standings], np.int64)
    standings = zip(*(viewpoint.standings(unlisted) for viewpoint in viewpoints), strict=True)
    return {
        "comparison": comparison.to_dict(),
        "caveat": " ".join(visible(one.text) for one in comparison.remarks if one.kind == "caveat"),
        "notices": [visible(one.text) for one in comparison.remarks if one.kind != "caveat"],
        "planes": {
            name: [_plane_record(plane) for plane in side]
            for name, side in zip(comparison.sides, planes, strict=True)
        },
        "neighborhoods": {
            name: _neighborhood_record(neighborhood)
            for name, neighborhood in zip(comparison.sides, neighborhoods, strict=True)
        },
        # The neighbourhood's words that are in no list, in the form of the comparison's own.
        "unlisted_words": [comparison.word_record(before, after) for before, after in standings],
        "spellings": [[word, shown(word)] for word in sorted(words) if shown(word) != word],
    }


def original_record(space: BaseSpace, query: str, k: int) -> Record:
    """The first half of a comparison, for as long as its second space is not fitted."""
    with_itself, viewpoints = _compared(space, space, query, k)
    record = _record(with_itself, viewpoints, MOST_DOTS)
    comparison = record["comparison"]
    comparison["explanation"] = explain_first_space(with_itself)
    del (
        record["planes"]["reduced"],
        record["neighborhoods"]["reduced"],
        comparison["reduced"],
        comparison["kept"],
        comparison["agreement"]["reduced"],
    )
    for word in comparison["words"] + record["unlisted_words"]:
        del word["reduced"]
    for metric in RIVALS:
        for entry in comparison["original"][metric.name]:
            del entry["rank_after"]
    return record


def _plane_record(plane: Plane) -> Record:
    return {field.name: getattr(plane, field.name) for field in fields(plane)} | {
        "heading": visible(plane.heading),
        "marks": [mark._asdict() for mark in plane.marks],
        # x, y, x, y, … Writing thousands of numbers as text would take a tenth of the answer's time.
        "others": base64.b64encode(plane.others.astype("<f8").tobytes()).decode(),
    }


def _neighborhood_record(neighborhood: Neighborhood) -> Record:
    return asdict(neighborhood) | {
        "heading": visible(neighborhood.heading),
        "marks": [mark._asdict() for mark in neighborhood.marks],
    }


def failure_message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory: start the explorer with --limit, to load fewer words."
    if isinstance(error, EmbexploreError):
        return visible(error.without_hint)
    return "The explorer met a fault of its own: its terminal has the details."


def file_bytes(result: Comparison | Study, extension: str) -> bytes:
    """What the command writes with --format or --plot."""
    if extension == "json":
        return (json.dumps(result.to_dict(), allow_nan=False) + "\n").encode()
    if extension == "csv":
        table = io.StringIO()
        write_csv(result.rows(), table)
        return table.getvalue().encode(errors="backslashreplace")
    from embexplore.plots.saving import figure_bytes

    return figure_bytes(result.plot(), extension)


def neighborhood_bytes(comparison: Comparison, extension: str) -> bytes:
    """What `plot map` writes, given one word."""
    from embexplore.plots.neighborhood_figure import neighborhood_figure
    from embexplore.plots.saving import figure_bytes

    return figure_bytes(neighborhood_figure(comparison), extension)
